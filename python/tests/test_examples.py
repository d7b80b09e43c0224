"""Runs the example projects with the real dbt-duckdb, dlt and Dagster."""

import importlib.resources
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import duckdb
import pytest

import fdl_lake as fdl

COUNTRIES = Path("data/iso3166.tab")
ZONES = "SELECT country, kind, zones FROM timezones.zones_by_country WHERE country LIKE 'Belgi%'"
NAMES = "SELECT count(*), any_value(name) FILTER (code = 'BE') FROM timezones.iana.country_names"


@pytest.fixture(autouse=True)
def examples(tmp_path):
    for name in ("dagster", "data", "dbt", "dlt"):
        shutil.copytree(Path(__file__).parents[2] / "examples" / name, name, ignore=shutil.ignore_patterns("target"))


def run(repo, folder, *arguments, status=0):
    line = ["fdl", "run", repo.location, "-m", "Nightly", "--", sys.executable, *arguments]
    done = subprocess.run(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    assert done.returncode == status, done.stdout
    return done.stdout


def dbt(repo, status=0):
    return run(repo, "dbt", "-c", "from dbt.cli.main import cli; cli()", "build", status=status)


def edit(file, old, new):
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def analyst(repo):
    """A DuckDB that has only what `fdl url` prints, and its extensions."""
    con = duckdb.connect(config={"autoinstall_known_extensions": False})
    for name in ("ducklake", "httpfs"):
        folder = importlib.resources.files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
        con.load_extension(str(folder / f"{name}.duckdb_extension"))
    printed = subprocess.run(["fdl", "url", repo.location, "--attach"], capture_output=True, text=True, check=True)
    assert "warning" not in printed.stderr
    if repo.location.startswith("s3:"):
        keys = "KEY_ID '{AWS_ACCESS_KEY_ID}', SECRET '{AWS_SECRET_ACCESS_KEY}'".format_map(os.environ)
        con.execute(printed.stderr.splitlines()[-1].replace("TYPE s3", f"TYPE s3, {keys}"))
    con.execute(printed.stdout)
    return con


def test_dbt_publishes_to_s3(bucket):
    repo = fdl.init(bucket)

    assert "Pushed v1" in dbt(repo)
    assert analyst(repo).sql(ZONES).fetchall() == [("Belgium", "continent", 1)]
    assert "Nothing changed since v1" in dbt(repo)


def test_dbt_publishes_only_what_changed_and_passed():
    repo = fdl.init("timezones")

    assert "Pushed v1" in dbt(repo)
    assert "Nothing changed since v1" in dbt(repo)

    edit(COUNTRIES, "BE\tBelgium", "BE\tBelgium\nBE\tBelgië")
    assert "FAIL 1 unique_countries_code" in dbt(repo, status=1)
    assert len(repo.log()) == 1

    edit(COUNTRIES, "BE\tBelgium\n", "")
    edit(Path("data/zone1970.tab"), "AD\t+4230", "BE\t+5103+00343\tEurope/Ghent\nAD\t+4230")
    assert "Pushed v2" in dbt(repo)
    assert analyst(repo).sql(ZONES).fetchall() == [("België", "continent", 2)]
    assert {change["table"] for change in repo.diff("v1")} == {"main.countries", "main.zones"}


def test_dlt_publishes_to_s3(bucket):
    repo = fdl.init(bucket)

    assert "Pushed v1" in run(repo, "dlt", "load.py")
    assert analyst(repo).sql(NAMES).fetchone() == (249, "Belgium")


def test_dlt_publishes_only_what_changed():
    repo = fdl.init("timezones")

    assert "Pushed v1" in run(repo, "dlt", "load.py")
    assert "Nothing changed since v1" in run(repo, "dlt", "load.py")

    edit(COUNTRIES, "Belgium", "België")
    assert "Pushed v2" in run(repo, "dlt", "load.py")
    assert analyst(repo).sql(NAMES).fetchone() == (249, "België")


def test_dlt_loads_again_what_was_never_published():
    repo = fdl.init("timezones")
    run(repo, "dlt", "load.py")
    edit(COUNTRIES, "Belgium", "België")

    run(repo, "dlt", "-c", "import runpy; runpy.run_path('load.py'); raise SystemExit(1)", status=1)

    assert "Pushed v2" in run(repo, "dlt", "load.py")
    assert analyst(repo).sql(NAMES).fetchone() == (249, "België")


def test_dlt_in_a_block_loads_again_what_was_never_published():
    import dlt

    repo = fdl.init("numbers")

    @dlt.resource
    def numbers(count, cursor=dlt.sources.incremental("n")):  # noqa: B008
        yield [{"n": n} for n in range(count)]

    def load(count, *, fail=False):
        with repo.write("Load") as con:
            dlt.pipeline("numbers", destination=dlt.destinations.duckdb(con), dataset_name="raw").run(numbers(count))
            if fail:
                raise ZeroDivisionError

    load(1)
    with pytest.raises(ZeroDivisionError):
        load(3, fail=True)
    load(3)

    assert repo.read().sql("SELECT list(n ORDER BY n) FROM raw.numbers").fetchone() == ([0, 1, 2],)
    assert "DLT_DATA_DIR" not in os.environ


def test_dagster_retries_a_failed_attempt_and_publishes_once(monkeypatch):
    import dagster

    repo = fdl.init("timezones")
    monkeypatch.setenv("LAKE", repo.location)
    monkeypatch.syspath_prepend("dagster")
    nightly = importlib.import_module("nightly")
    fetch = Mock(side_effect=[ConnectionError("The source is down"), nightly.fetch_countries()])
    monkeypatch.setattr(nightly, "fetch_countries", fetch)

    result = dagster.materialize([nightly.countries])

    assert fetch.call_count == 2
    (version,) = repo.log()
    assert version["meta"] == {"run": result.run_id}
    assert result.asset_materializations_for_node("countries")[0].metadata["version"].value == version["id"]
    assert repo.read().sql("SELECT count(*) FROM countries").fetchone() == (249,)
