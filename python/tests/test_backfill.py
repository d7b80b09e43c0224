"""Runs docs/backfills.md with the real dbt and dlt."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fdl_lake as fdl

ROOT = Path(__file__).parents[2]
TABLES = ["totals", "daily", "(SELECT id, day, shop, amount FROM raw.orders)"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples/backfill", "project", ignore=shutil.ignore_patterns("target"))
    monkeypatch.chdir("project")
    for name, start in {"python": "", "dbt": "-c 'from dbt.cli.main import cli; cli()'"}.items():
        Path(name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {start} "$@"\n', encoding="utf-8")
        Path(name).chmod(0o755)
    return os.environ | {"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}


def rows(location):
    con = fdl.open(location).read()
    return [con.sql(f"FROM {table} ORDER BY ALL").fetchall() for table in TABLES]


def test_a_merged_backfill_has_the_tables_of_one_build(project):
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/backfills.md").read_text(encoding="utf-8"), re.DOTALL)
    steps = [step.split("\n", 1) for block in blocks for step in re.split(r"(?m)^\$ ", block)[1:]]
    steps += [["fdl init once", ""], ["fdl run once -m All -- ./nightly.sh 1 12", ""]]
    for command, shown in steps:
        done = subprocess.run(shlex.split(command), env=project, capture_output=True, encoding="utf-8")
        assert done.returncode == (3 if shown.startswith("error") else 0), done.stdout + done.stderr
        pattern = re.sub(r"\b[0-9a-f]{8}\b", r"\\w{8}", re.escape(shown)).replace("…\\\n", ".*")
        assert re.search(pattern, done.stdout + done.stderr, re.DOTALL), done.stdout + done.stderr

    assert rows("shops") == rows("once")
    merged = fdl.open("shops").show()
    assert len(merged["parents"]) == 2
    assert {table["schema"] for table in merged["tables"]} == {"main", "raw"}


def test_a_block_merges_reads_inputs_and_rehearses(repo, bucket):
    raw = fdl.init(bucket)
    with raw.write("Raw") as con:
        con.execute("CREATE TABLE t AS SELECT 7 AS n")

    def job(**how):
        write = repo.write("Copy", inputs={"raw": raw.location + "@v1"}, **how)
        with write as con:
            con.execute("CREATE OR REPLACE TABLE t AS FROM raw.t")
        return write

    rehearsal = job(dry_run=True, declare={"checks": {"none": "FROM t"}, "warnings": {"some": "FROM t"}})
    assert (rehearsal.version, len(repo.log())) == (None, 1)
    assert "create_table" in [change["kind"] for change in rehearsal.changes]
    assert {(check["outcome"], check["count"]) for check in rehearsal.checks} == {("failed", 0), ("warned", 1)}
    assert job(new_branch="draft").version["inputs"][0]["pin"] == raw.log()[0]["pin"]
    with pytest.raises(fdl.InputsUnchanged):
        job(branch="draft", if_inputs_changed=True)
    assert repo.merge("draft", ff_only=True) is not None
    repo.append("towns", repo.read().table("towns"), branch="draft")
    assert len(job(merge="draft").version["parents"]) == 2
    assert len(repo.prune(keep_daily=1)["versions"]) == 2

    program = "import fdl_lake; fdl_lake.connect().execute('CREATE TABLE again AS FROM raw.t')"
    line = ["fdl", "run", repo.location, "-m", "Again", f"--input=raw={bucket}", "--", sys.executable, "-c", program]
    subprocess.run(line, check=True)
    assert repo.read().table("again").fetchall() == [(7,)]
