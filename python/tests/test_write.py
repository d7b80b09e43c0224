import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pandas
import pytest

import fdl_lake as fdl


def data_files(repo):
    return set(Path(repo.location).rglob("*.parquet"))


def messages(repo):
    return [version["message"] for version in repo.log()]


def test_the_main_job():
    df = pandas.DataFrame({"name": ["Ghent", "Zürich"], "people": [1, 2]})
    repo = fdl.init("l'été 2026")
    first = repo.write("--json\n\nLoad März", author="Ann <ann@example.com>", meta={"git": "a=b"}, tag="march")
    again = fdl.open("l'été 2026").write("Load again")

    for write in (first, again):
        with write as con:
            con.sql("CREATE OR REPLACE TABLE towns AS FROM df")

    assert repo.read("v1").sql("FROM towns").df().equals(df)
    (version,) = repo.log()
    assert version["message"] == "--json\n\nLoad März"
    assert version["author"] == {"name": "Ann", "email": "ann@example.com"}
    assert version["meta"] == {"git": "a=b"}
    assert "refs/tags/march" in version["refs"]
    assert first.version["id"] == version["id"]
    assert again.version is None


def test_what_a_cursor_writes_reaches_the_lake(repo):
    with repo.write("Add roads") as con, con:
        con.cursor().execute("CREATE TABLE roads AS SELECT 7 AS id")

    reader = repo.read()
    assert reader.cursor().sql("FROM roads").fetchall() == [(7,)]
    with pytest.raises(duckdb.Error, match="read-only"):
        reader.execute("DELETE FROM roads")


def test_a_block_that_does_not_finish_publishes_nothing(repo):
    files = data_files(repo)

    for stop in (ZeroDivisionError(), KeyboardInterrupt(), SystemExit(0)):
        with pytest.raises(type(stop)), repo.write("Stopped") as con:
            con.sql("INSERT INTO towns VALUES ('Bruges', 3)")
            raise stop
    with pytest.raises(fdl.Error, match="transaction open"), repo.write("Half") as con:
        con.execute("DELETE FROM towns; BEGIN; INSERT INTO towns VALUES ('Bruges', 3)")

    assert messages(repo) == ["Add towns"]
    assert data_files(repo) == files


def test_a_killed_python_publishes_nothing(repo):
    files = data_files(repo)
    job = """if True:
        import sys, fdl_lake
        with fdl_lake.open("towns").write("Killed") as con:
            con.sql("INSERT INTO towns VALUES ('Bruges', 3)")
            print(flush=True)
            sys.stdin.read()
    """
    with subprocess.Popen([sys.executable, "-c", job], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        python.stdout.readline()
        assert data_files(repo) > files
        python.kill()

    deadline = time.monotonic() + 60
    while data_files(repo) != files and time.monotonic() < deadline:
        time.sleep(0.1)
    assert data_files(repo) == files
    assert messages(repo) == ["Add towns"]


def test_a_ctrl_c_that_the_block_handles_does_not_stop_the_write(repo):
    job = f"""if True:
        import os, time, fdl_lake
        with fdl_lake.open("towns").write("Went on") as con:
            try:
                os.killpg(0, {signal.SIGINT.value})
                time.sleep(60)
            except KeyboardInterrupt:
                con.sql("DELETE FROM towns")
    """
    subprocess.run(
        [sys.executable, "-c", job],
        check=True,
        start_new_session=True,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    assert messages(repo) == ["Went on", "Add towns"]


def test_a_failed_check_comes_with_its_rows(repo):
    Path("lake.toml").write_text('[checks]\nsmall = "FROM towns WHERE people > 1"')

    with pytest.raises(fdl.CheckFailedError) as raised, repo.write("Declare", declare=Path("lake.toml")):
        pass

    # As it would arrive from a worker process.
    failure = pickle.loads(pickle.dumps(raised.value))
    assert [(check["name"], check["rows"]) for check in failure.checks] == [("small", [["Zürich", "2"]])]
    assert failure.hint.startswith("Nothing was published.")
    assert "fdl run" not in str(failure)
    assert messages(repo) == ["Add towns"]


def test_a_write_that_loses_a_race_is_refused_unless_it_rebases(repo):
    with repo.write("Patient", rebase=True) as patient:
        patient.sql("INSERT INTO towns VALUES ('Bruges', 3)")
        with pytest.raises(fdl.RefusedError, match="rebase"), repo.write("Loser") as loser:
            loser.sql("INSERT INTO towns VALUES ('Liège', 4)")
            with repo.write("Winner") as winner:
                winner.sql("INSERT INTO towns VALUES ('Mons', 5)")

    assert repo.read().sql("SELECT list(people ORDER BY people) FROM towns").fetchone() == ([1, 2, 3, 5],)


def test_a_write_that_cannot_start_says_why(repo, monkeypatch):
    with pytest.raises(fdl.Error, match="nowhere") as raised, fdl.open("nowhere").write("Lost"):
        pytest.fail("The block ran")
    assert "init" in raised.value.hint

    monkeypatch.setenv("FDL_EXTENSION_DIR", os.getcwd())
    with pytest.raises(fdl.Error, match="cannot load its ducklake extension"), repo.write("Lost"):
        pytest.fail("The block ran")

    with pytest.raises(fdl.Error, match="fdl run REPO"):
        fdl.connect()


def test_on_s3_the_keys_may_come_from_a_profile(bucket, monkeypatch, tmp_path):
    keys = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
    config = tmp_path / "config"
    config.write_text("[profile lake]\n" + "".join(f"{key.lower()} = {os.environ[key]}\n" for key in keys))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))
    for key in keys:
        monkeypatch.delenv(key)

    monkeypatch.setenv("AWS_PROFILE", "absent")
    with pytest.raises(fdl.Error, match="absent"), fdl.open(bucket).write("Lost"):
        pytest.fail("The block ran")

    monkeypatch.setenv("AWS_PROFILE", "lake")

    with fdl.init(bucket).write("Add towns") as con:
        con.sql("CREATE TABLE towns AS SELECT 'Ghent' AS name")

    assert fdl.open(bucket).read().sql("FROM towns").fetchall() == [("Ghent",)]


def test_an_empty_file_of_declarations_is_refused(repo):
    Path("lake.toml").write_bytes(b"")

    with pytest.raises(fdl.Error, match="declarations are empty"), repo.write("Declare", declare="lake.toml"):
        pytest.fail("The block ran")
