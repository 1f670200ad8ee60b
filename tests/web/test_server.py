import signal
import subprocess
import sys
import urllib.request

HOST_PROGRAM = """
import asyncio, logging, signal, sys, uncipher, uncipher.web.server

uncipher.web.server._warm_up = lambda model: None
signal.signal(signal.SIGINT, signal.default_int_handler)
logging.basicConfig(filename=sys.argv[1], filemode="w", level=logging.INFO, format="%(message)s")

async def cell():
    uncipher.serve(0, browser=False)

asyncio.new_event_loop().run_until_complete(cell())
logging.info("the host's line")
logging.getLogger("uvicorn.error").info("a line of the host's own server")
"""


def test_it_serves_inside_an_event_loop_and_leaves_logging_alone(tmp_path):
    command = [sys.executable, "-c", HOST_PROGRAM, tmp_path / "log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as host:
        try:
            address = host.stdout.readline().split()[4]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=60) as page:
                assert b"uncipher" in page.read()
            host.send_signal(signal.SIGINT)
            assert (host.communicate(timeout=60), host.returncode) == (("", ""), 0)
        finally:
            host.kill()
    assert (tmp_path / "log").read_text() == "the host's line\na line of the host's own server\n"
