import json

import pytest
from starlette.testclient import TestClient

import uncipher
from tests.samples import SENTENCE
from uncipher.web import guard, searches
from uncipher.web.app import create_app

CIPHER, KEY = uncipher.encipher(SENTENCE, "simple", seed=1)


@pytest.fixture(scope="module")
def client():
    return TestClient(create_app(8765), "http://127.0.0.1:8765")


def last_line(response):
    return json.loads(response.text.splitlines()[-1])


def test_a_search_honours_its_locks(client):
    assert last_line(client.post("/api/solve", json={"text": CIPHER}))["result"]["readings"][0]["preview"] == SENTENCE
    locks = [{"position": 0, "symbol": CIPHER[0], "letter": "s"}]
    line = last_line(client.post("/api/solve", json={"text": CIPHER, "locks": locks, "time_limit": 0.3}))
    assert all(reading["preview"][0] == "S" for reading in line["result"]["readings"])


def test_a_file_is_decoded_as_the_command_would(client):
    assert client.post("/api/decode", content="Ärger\r\n".encode("utf-16")).json() == {"text": "Ärger\n"}
    assert "isn't text" in client.post("/api/decode", content=b"\x89PNG\r\n\x1a\n\0\0\0\r").json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8765", "origin": "http://localhost:8765"}, 200),
        ({"host": "example.test:8765"}, 403),
        ({"host": "127.0.0.1:1"}, 403),
        ({"origin": "http://example.test"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_its_own_host_and_origin_are_answered(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
    response = client.post("/api/analyze", json={"text": CIPHER}, headers=headers)
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["content-security-policy"]


def test_the_size_of_a_request_and_the_number_of_searches_are_bounded(client, monkeypatch):
    assert client.post("/api/solve", json={"text": "ab" * 500_001}).status_code == 422
    assert client.post("/api/decode", content=iter([b"of no stated length"])).status_code == 411
    monkeypatch.setattr(guard, "MAX_BYTES", 500)
    assert client.post("/api/decode", content=b"a" * 501).status_code == 413
    monkeypatch.setattr(searches, "MAX_SEARCHES", 0)
    assert client.post("/api/solve", json={"text": CIPHER}).status_code == 429


def test_no_request_can_name_a_file(client, small_model, tmp_path):
    KEY.save(tmp_path / "key")
    model, key = str(small_model.path), KEY.to_dict()
    for route, fields in [
        ("solve", {"model": model}),
        ("solve", {"lang": model}),
        ("analyze", {"lang": model}),
        ("align", {"key": str(tmp_path / "key")}),
        ("letters", {"key": key | {"lang": model}, "position": 0}),
        ("export", {"key": key | {"lang": model}, "word_breaks": False}),
    ]:
        assert "error" in last_line(client.post(f"/api/{route}", json={"text": CIPHER, **fields})), route
    assert {client.get(path).status_code for path in ("/%2e%2e/app.py", "/app.py", f"/{model}", "/docs")} == {404}


@pytest.mark.parametrize(
    "fields",
    [{"text": " "}, {"format": "runes"}, {"key": {"cipher": "simple"}}, {"key": {"colour": 1}}, {"position": 999}],
    ids=str,
)
def test_bad_input_is_a_message(client, fields):
    response = client.post("/api/letters", json={"text": CIPHER, "position": 0, **fields})
    assert (response.status_code, list(response.json())) == (400, ["error"])
