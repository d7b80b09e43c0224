import contextlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pyarrow
import pytest

import fdl_lake as fdl
from fdl_lake import _worker

RYE = pyarrow.table({"name": ["Rye"], "people": pyarrow.array([3], pyarrow.int32())})


def worker():
    return _worker._workers[-1]._process


def count(repo):
    return repo.read().sql("SELECT count(*) FROM towns").fetchone()[0]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    state = subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return state.stdout.strip()[:1] in ("", "Z")


def append_in_child(repo):
    repo.append("towns", RYE)
    return worker().pid


def test_one_worker_serves_every_call_and_a_child_gets_its_own(repo):
    first = worker().pid
    repo.append("towns", RYE)
    with repo.write("Fork inside") as con:
        con.sql("INSERT INTO towns VALUES ('Mons', 4)")
        if (child := os.fork()) == 0:
            os._exit(len(repo.log()))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
    with multiprocessing.get_context("fork").Pool(1) as pool:
        theirs = pool.apply(append_in_child, (repo,))

    assert count(repo) == 5
    assert worker().pid == first != theirs
    until(lambda: has_ended(theirs))


def test_the_worker_ends_with_a_killed_parent_whose_child_lives_on(repo):
    job = """if True:
        import ctypes, sys, fdl_lake
        fdl_lake.open("towns").log()
        # Python's own fork would close the worker's pipes in the child.
        if ctypes.PyDLL(None).fork():
            print(fdl_lake._worker._workers[0]._process.pid, flush=True)
        sys.stdin.read()
    """
    with subprocess.Popen([sys.executable, "-c", job], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        pid = int(python.stdout.readline())
        python.kill()
        python.wait()
        until(lambda: has_ended(pid))


def test_ctrl_c_cancels_the_call_and_not_the_worker(repo):
    first = worker().pid
    endless = {"checks": {"slow": "FROM range(1_000_000_000_000) WHERE range < 0 OR hash(range) = 1"}}
    signal.signal(signal.SIGINT, signal.default_int_handler)

    with pytest.raises(KeyboardInterrupt), repo.write("Slow", declare=endless) as con:
        con.sql("INSERT INTO towns VALUES ('Mons', 4)")
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()

    until(lambda: not _worker._workers[-1]._inboxes)
    assert (count(repo), worker().pid) == (2, first)
    assert len(list(Path(repo.location).rglob("*.parquet"))) == 1


@contextlib.contextmanager
def killed_while_publishing(monkeypatch, repo, lands):
    """Kills the worker once it has announced a version: at once, or when the branch has moved."""
    ref = Path(repo.location, "refs/heads/main")
    deliver = _worker.Worker._deliver

    def kill(self, event):
        deliver(self, event)
        if "publishing" in event:
            if lands:
                until(lambda: event["publishing"] in ref.read_text())
            self._process.kill()
            self._deliver = lambda later: None

    with monkeypatch.context() as patched, pytest.raises(fdl.OutcomeUnknownError, match="settle") as raised:
        patched.setattr(_worker.Worker, "_deliver", kill)
        yield raised


@pytest.mark.parametrize("lands", [False, True])
def test_a_call_whose_worker_dies_is_settled_and_publishes_once(repo, monkeypatch, lands):
    with killed_while_publishing(monkeypatch, repo, lands) as appending:
        repo.append("towns", RYE)
    assert appending.value.settle()["seq"] == 2
    assert appending.value.settle()["seq"] == 2

    with killed_while_publishing(monkeypatch, repo, lands) as writing, repo.write("Mons", tag="mons") as con:
        con.sql("INSERT INTO towns VALUES ('Mons', 4)")
    made = writing.value.settle()

    assert made["id"] == writing.value.settle()["id"] == repo.tags()[0]["id"]
    assert (count(repo), len(repo.log())) == (4, 3)


def test_a_worker_that_dies_earlier_has_published_nothing(repo):
    with pytest.raises(fdl.Error, match="published no version"), repo.write("Lost") as con:
        con.sql("INSERT INTO towns VALUES ('Mons', 4)")
        worker().kill()

    assert count(repo) == 2


def test_a_read_tells_its_version_and_a_job_can_be_retried_on_its_new_branch(repo):
    for people in (10, 20):
        with repo.write("Recount", new_branch="draft") as con:
            con.execute("UPDATE towns SET people = ?", [people])
    for taken in ("draft", "main"):
        with pytest.raises(fdl.RefusedError, match="already exists"), repo.write("Another job", new_branch=taken):
            pass

    con = repo.read("draft")

    assert fdl.version_of(con)["seq"] == 3
    assert con.sql("SELECT getvariable('fdl_version'), max(people) FROM towns").fetchone() == (
        fdl.version_of(con)["id"],
        20,
    )
    assert len(repo.log()) == 1


def test_a_repository_that_is_made_again_is_read_anew(repo):
    subprocess.run(["/bin/rm", "-r", repo.location], check=True)
    subprocess.run(["fdl", "init", repo.location, "--data-dir", "other"], check=True)

    repo.append("towns", RYE)

    assert count(repo) == 1
    assert not Path(repo.location, "data").exists()


def test_an_open_connection_gets_renewed_keys(bucket, monkeypatch, tmp_path):
    keys = {"AccessKeyId": os.environ["AWS_ACCESS_KEY_ID"], "SecretAccessKey": os.environ["AWS_SECRET_ACCESS_KEY"]}
    source = tmp_path / "keys.json"

    def offer(**changed):
        soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 5))
        source.with_suffix(".new").write_text(json.dumps({"Version": 1, "Expiration": soon, **keys, **changed}))
        source.with_suffix(".new").replace(source)

    (tmp_path / "config").write_text(f"[default]\ncredential_process = /bin/cat {source}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    offer()
    repo = fdl.init(bucket)
    repo.append("towns", RYE)
    con = repo.read()
    assert con.sql("SELECT name FROM towns").fetchall() == [("Rye",)]

    offer(AccessKeyId="the-next-key")

    until(lambda: "the-next-key" in str(con.sql("SELECT secret_string FROM duckdb_secrets()").fetchall()))
