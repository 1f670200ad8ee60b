"""A real scheduler and two workers, as processes on loopback."""

import io
import os
import socket
import time

import distributed
import pytest

import uncipher
from benchmarks.dask import Dask
from tests import codes
from tests.fatal import FatalText
from tests.samples import HARBOUR, LETTER
from uncipher.core import cluster as clusters


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """Its tests run in order: they start the workers, and at last kill them."""
    with Dask(tmp_path_factory.mktemp("dask")) as started:
        yield started


def test_an_unreachable_scheduler_is_a_clear_error(command, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = command("solve", "--text", "Gur xrl", "--cluster", address)
    assert status == 2
    assert err.startswith(f"uncipher: can't reach a Dask scheduler at {address}")


def test_so_is_one_with_no_workers(dask, monkeypatch):
    monkeypatch.setattr(clusters, "WORKER_SECONDS", 0.2)
    with pytest.raises(uncipher.InputError, match="has no workers"):
        uncipher.solve("Gur xrl", cluster=dask.address)
    dask.add_workers(2)


@pytest.mark.parametrize(
    ("cipher", "key", "method"),
    [("homophonic", None, "auto"), ("quagmire", "spring,cat", "auto"), ("simple", None, "em")],
)
def test_restarts_give_what_they_give_here(dask, cipher, key, method):
    text = uncipher.encipher(LETTER[:400], cipher, key, seed=1).ciphertext
    options = {"cipher": cipher, "lang": "en", "method": method, "seed": 5, "time_limit": 120}
    assert uncipher.solve(text, cluster=dask.address, **options) == uncipher.solve(text, **options)


def test_counts_give_the_same_model_and_the_same_key(dask, corpus, small_model, tmp_path):
    trained = uncipher.train_model(corpus, tmp_path / "model", order=6, word_order=4, cluster=dask.address)
    assert trained.digest == small_model.digest
    texts = codes.text(codes.simple()), codes.text(codes.PLAIN)
    there, here = (uncipher.solve_words(*map(io.StringIO, texts), cluster=where) for where in (dask.address, None))
    assert there.key.to_dict() == here.key.to_dict()


def test_a_batch_loses_nothing_with_a_worker_and_needs_no_shared_disk(dask, small_model, tmp_path):
    (tmp_path / "own.model").write_bytes(small_model.path.read_bytes())
    options = {"model": uncipher.load_model(tmp_path / "own.model"), "cipher": "simple"}
    (tmp_path / "own.model").unlink()
    texts = [uncipher.encipher(HARBOUR[5 * i :][:150], "simple", seed=i).ciphertext for i in range(80)]
    results = []
    for result in uncipher.solve_many(texts, cluster=dask.address, **options):
        results.append(result)
        if len(results) == 5:
            dask.processes[1].kill()
    assert results == list(uncipher.solve_many(texts, threads=1, **options))


@pytest.mark.parametrize(("victim", "message"), [(2, "all its workers have gone"), (0, "failed")])
def test_losing_the_last_worker_or_the_scheduler_is_an_error_and_not_a_hang(dask, monkeypatch, victim, message):
    monkeypatch.setattr(clusters, "DESERTED_SECONDS", 1)
    if victim == 0:
        dask.add_workers(1)
    with clusters.workers(None, dask.address) as executor:
        future = executor.submit(time.sleep, 600)
        dask.processes[victim].kill()
        with pytest.raises(uncipher.InputError, match=message):
            future.result(60)


@pytest.fixture(scope="module")
def nursed(tmp_path_factory):
    """A worker under a nanny, as `dask worker` starts it by default. The first death fails a task, to save time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
        with Dask(tmp_path_factory.mktemp("nursed")) as started:
            started.add_workers(1, nanny=True, memory_limit="8GiB")
            yield started


def test_a_text_that_kills_its_workers_gets_an_error_and_the_others_go_on(nursed, small_model):
    text = uncipher.encipher(HARBOUR[:150], "simple", seed=1).ciphertext
    options = {"model": small_model, "method": "ilp", "time_limit": 120}  # ilp starts a process of its own
    killed, solved = uncipher.solve_many([FatalText("abc"), text], cluster=nursed.address, **options)
    assert "was killed" in str(killed)
    assert (solved.plaintext, solved.proved) == (uncipher.solve(text, **options | {"method": "astar"}).plaintext, True)


def test_a_paused_workers_tasks_move_to_another_and_with_no_other_fail(nursed, monkeypatch):
    def limit_memory(limit, dask_worker):
        dask_worker.memory_manager.memory_limit = limit

    def hold_tasks(dask_worker):
        dask_worker.state.running = False  # a pause that the scheduler hasn't heard of, so it still sends tasks

    monkeypatch.setattr(clusters, "PAUSED_SECONDS", 1)
    monkeypatch.setattr(clusters, "WORKER_SECONDS", 2)
    with distributed.Client(nursed.address, set_as_default=False) as client:
        first = list(client.run(hold_tasks))
        with clusters.workers(None, nursed.address) as executor:
            held = executor.submit(os.getpid)
            while not client.processing()[first[0]]:
                time.sleep(0.05)
            nursed.add_workers(1, memory_limit="8GiB")
            client.wait_for_workers(2, 60)
            client.run(limit_memory, 2**20, workers=first)
            assert held.result(60) == nursed.processes[-1].pid
            client.run(limit_memory, 2**20)
            while any(worker["status"] == "running" for worker in clusters._known_workers(client).values()):
                time.sleep(0.05)
            with pytest.raises(uncipher.InputError, match="paused for want of memory"):
                executor.submit(os.getpid).result(60)
    with pytest.raises(uncipher.InputError, match="higher --memory-limit"):
        uncipher.solve("Gur xrl", cluster=nursed.address)
