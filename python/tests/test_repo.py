import functools
import http.server
import subprocess
import threading
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import fdl_lake as fdl
from fdl_lake._errors import failure


def test_branch_diff_and_merge(repo):
    assert repo.branch("draft")["ref"] == "refs/heads/draft"
    with repo.write("Recount", branch="draft") as con:
        con.sql("UPDATE towns SET people = people * 10")
    with repo.write("Correct Ghent") as con:
        con.sql("UPDATE towns SET people = 5 WHERE name = 'Ghent'")

    assert [change["table"] for change in repo.diff("v1", "draft")] == ["main.towns"]
    assert repo.diff_stat("v1") == [{"table": "main.towns", "added": 0, "removed": 0, "updated": 1}]
    assert len(repo.diff_cells("towns", "v1", "draft")) == 2
    with pytest.raises(fdl.ConflictError) as raised:
        repo.merge("draft")
    (conflict,) = raised.value.conflicts
    assert [(row["column"], row["ours"], row["theirs"]) for row in conflict["rows"]] == [("people", "5", "10")]

    merged = repo.merge("draft", ours=["towns"], message="Take the recount")

    assert repo.read(merged["id"]).sql("FROM towns ORDER BY name").fetchall() == [("Ghent", 5), ("Zürich", 20)]
    assert [version["message"] for version in repo.log(limit=1)] == ["Take the recount"]
    assert repo.merge("v1", into="draft") is None
    repo.delete_branch("draft")
    assert [branch["name"] for branch in repo.branches()] == ["main"]


def test_tags_and_times(repo):
    tag = repo.tag("first", "v1")
    with repo.write("Empty it") as con:
        con.sql("DELETE FROM towns")

    with pytest.raises(fdl.RefusedError, match="first"):
        repo.tag("first")
    with pytest.raises(fdl.Error, match="No version existed"):
        repo.read(at=datetime.now() - timedelta(days=1))
    assert repo.tags() == [tag]
    assert repo.read("first").sql("SELECT count(*) FROM towns").fetchone() == (2,)
    assert repo.delete_tag("first") == tag


def test_exit_codes_become_exceptions(repo):
    with pytest.raises(fdl.UsageError, match="rebase") as raised, repo.write("Sides", ours=True):
        pass
    assert "hint:" not in raised.value.message

    next(Path(repo.location).rglob("version.json")).write_text("{")
    with pytest.raises(fdl.DamageError) as raised:
        repo.log()
    assert "fdl repair" in raised.value.hint


def test_an_unknown_outcome_keeps_the_command_that_settles_it():
    unknown = failure(4, "", "Waiting\nerror: No answer\nhint: Push it.\n  fdl push /tmp/work.sqlite\n")

    assert isinstance(unknown, fdl.OutcomeUnknownError)
    assert (unknown.message, unknown.hint) == ("No answer", "Push it.\n  fdl push /tmp/work.sqlite")


def test_a_served_repository_is_read_with_its_token(repo, monkeypatch):
    monkeypatch.setenv("FDL_TOKEN", "a-token-for-this-test")
    with subprocess.Popen(["fdl", "serve", repo.location, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert fdl.open(url).read().sql("SELECT max(name) || sum(people) FROM towns").fetchone() == ("Zürich3",)
        finally:
            server.terminate()


def test_a_token_reaches_no_other_address_and_no_proxy(repo, monkeypatch):
    tokens = set()

    class Host(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *details):
            tokens.add(self.headers["Authorization"])

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Host, directory=repo.location)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{host.server_port}"
        secrets = "SELECT scope FROM duckdb_secrets()"
        try:
            monkeypatch.setenv("FDL_TOKEN", "a-token-for-this-test")
            monkeypatch.setenv("FDL_TOKEN_URL", url + "/another/")
            con = fdl.open(url).read()
            assert con.sql("SELECT sum(people) FROM towns").fetchone() == (3,)
            assert (tokens, con.sql(secrets).fetchall()) == ({None}, [])

            # Without its slash, the scope would take in longer names and ports too.
            monkeypatch.setenv("FDL_TOKEN_URL", url)
            assert fdl.open(url).read().sql(secrets).fetchall() == [([url + "/"],)]

            monkeypatch.setenv("http_proxy", url)
            with pytest.raises(fdl.Error, match="through the proxy"):
                fdl.open(url).read()
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            assert fdl.open(url).read().sql("SELECT sum(people) FROM towns").fetchone() == (3,)
        finally:
            host.shutdown()
