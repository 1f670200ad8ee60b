"""The routes. Each parses, calls the public API, and returns JSON; the page holds all the state."""

import asyncio
import io
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response, StreamingResponse
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

import uncipher
from uncipher.ciphers.registry import FAMILIES
from uncipher.study.models import bundled_languages
from uncipher.text.languages import language_name
from uncipher.text.reading import FORMATS
from uncipher.web import requests
from uncipher.web.examples import examples
from uncipher.web.guard import Guard
from uncipher.web.searches import BusyError, Searches

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_AT_ONCE = 3  # of the requests that aren't searches; others wait
_LETTERS = 9


def _json(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data, separators=(",", ":")), status, media_type="application/json")


def _refuse(_request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return _json({"error": f"{'.'.join(map(str, first['loc'][1:])) or 'the request'}: {first['msg']}"}, 422)
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 429 if isinstance(error, BusyError) else 400)


def create_app(port: int, model: uncipher.Model | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, port=port)
    for kind in (uncipher.InputError, BusyError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    folder, searches, room = Path(__file__).with_name("static"), Searches(model), asyncio.Semaphore(_AT_ONCE)
    files = {path.name: (path.read_bytes(), _TYPES[path.suffix]) for path in folder.iterdir() if path.suffix in _TYPES}

    async def computed(work: Callable[[], Any]) -> Response:
        async with room:
            return await asyncio.to_thread(lambda: _json(work()))

    @app.get("/api/about")
    async def about() -> Response:
        languages = [] if model else [[code, language_name(code)] for code in bundled_languages()]
        facts = {"ciphers": list(FAMILIES), "formats": FORMATS, "languages": languages, "searches": searches.count}
        facts |= {"titles": {name: family.title for name, family in FAMILIES.items()}}
        facts |= {"version": uncipher.__version__, "model": model and model.path.name, "limit": requests.MAX_CHARACTERS}
        return await computed(lambda: facts | {"examples": examples()})

    @app.post("/api/decode")
    async def decode(request: Request) -> Response:
        file = io.BytesIO(await request.body())
        try:
            return await computed(lambda: {"text": uncipher.read_text(file)})
        except uncipher.InputError as error:  # its advice is for the command
            raise uncipher.InputError(f"{str(error).partition(';')[0]}; save it as UTF-8 text") from error

    @app.post("/api/align")
    async def align(request: requests.Align) -> Response:
        return await computed(lambda: request.aligned().to_dict())

    @app.post("/api/letters")
    async def letters(request: requests.Letters) -> Response:
        return await computed(
            lambda: list(request.aligned().likely_letters(request.position, model).items())[:_LETTERS]
        )

    @app.post("/api/export")
    async def export(request: requests.Align) -> Response:
        def work() -> dict[str, Any]:
            aligned = request.aligned()
            key = {"key": aligned.key.to_toml(), "key_text": str(aligned.key)} if aligned.key else {}
            return {"plaintext": aligned.plaintext, "segmented": aligned.segmented(model), **key}

        return await computed(work)

    @app.post("/api/analyze")
    async def analyze(request: requests.Analyze) -> Response:
        return await computed(lambda: uncipher.analyze(**request.model_dump(), model=model).to_dict())

    @app.post("/api/solve")
    async def solve(request: requests.Solve) -> Response:
        lines = searches.run(request)
        first = await anext(lines)

        async def every_line() -> AsyncIterator[str]:
            yield first
            async for line in lines:
                yield line

        return _Lines(every_line(), lines.aclose)

    @app.post("/api/stop")
    async def stop(request: requests.Stop) -> Response:
        searches.stop(request.id)
        return _json({})

    @app.get("/{name:path}")
    async def page(name: str) -> Response:
        if (file := files.get(name or "index.html")) is None:
            raise HTTPException(404)
        return Response(file[0], media_type=file[1])

    return app


class _Lines(StreamingResponse):
    """Closes its source however the answer ends, so that a closed tab stops its search at once."""

    def __init__(self, lines: AsyncIterator[str], close: Callable[[], Awaitable[None]]) -> None:
        super().__init__(lines, media_type="application/x-ndjson")
        self._close = close

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await self._close()
