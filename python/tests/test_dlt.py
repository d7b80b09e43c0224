"""A dlt pipeline that keeps its folder must not skip the rows of a night that was not published."""

import contextlib
import os
import shutil
import subprocess
import sys

import dlt
import pytest
from dlt.pipeline.exceptions import PipelineStepFailed

import fdl_lake as fdl

# Uses dlt's own destination, and never imports fdl_lake.
JOB = """
import dlt, duckdb, importlib.resources, os, sys
from dlt.destinations.impl.ducklake.configuration import DuckLakeCredentials

settings = {"autoinstall_known_extensions": False, "extension_directory": os.path.abspath("extensions")}
for name in ("ducklake", "sqlite_scanner"):
    folder = importlib.resources.files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
    duckdb.connect(config=settings).install_extension(str(folder / f"{name}.duckdb_extension"))

@dlt.resource
def numbers(cursor=dlt.sources.incremental("n")):
    yield [{"n": n} for n in range(int(sys.argv[1]))]

catalog = "sqlite:///" + os.environ["FDL_CATALOG"]
lake = DuckLakeCredentials("lake", catalog=catalog, storage=os.environ["FDL_DATA_PATH"])
lake.global_config = settings
destination = dlt.destinations.ducklake(lake, override_data_path=True)
dlt.pipeline("numbers", destination=destination, dataset_name="raw").run(numbers)
sys.exit(int(sys.argv[2]))
"""


class NightFailed(Exception):
    pass


@dlt.resource
def numbers(count, cursor=dlt.sources.incremental("n")):  # noqa: B008
    yield [{"n": n} for n in range(count)]


def kept_pipeline(con=None):
    destination = dlt.destinations.duckdb(con) if con else "duckdb"
    return dlt.pipeline("numbers", pipelines_dir=os.path.abspath("kept"), destination=destination, dataset_name="raw")


@contextlib.contextmanager
def failed_night(repo):
    with pytest.raises(NightFailed), repo.write("Load") as con:
        yield con
        raise NightFailed


def loaded(repo):
    return [n for (n,) in repo.read().sql("SELECT n FROM raw.numbers ORDER BY n").fetchall()]


def test_a_job_that_never_imports_fdl_loads_again(tmp_path):
    repo = fdl.init("numbers")
    environment = {**os.environ, "DLT_DATA_DIR": str(tmp_path / "kept")}

    for count, status in (("1", 0), ("3", 1), ("4", 0)):
        line = ["fdl", "run", repo.location, "-m", "Load", "--", sys.executable, "-c", JOB, count, str(status)]
        done = subprocess.run(line, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr

    assert loaded(repo) == [0, 1, 2, 3]


def test_a_pipeline_made_before_the_blocks_loads_again():
    repo = fdl.init("numbers")
    pipeline = kept_pipeline()

    with failed_night(repo) as con:
        pipeline.run(numbers(1), destination=dlt.destinations.duckdb(con))
    with repo.write("Load") as con:
        pipeline.run(numbers(2), destination=dlt.destinations.duckdb(con))
    with failed_night(repo) as con:
        pipeline.run(numbers(4), destination=dlt.destinations.duckdb(con))
    with repo.write("Load") as con:
        pipeline.run(numbers(5), destination=dlt.destinations.duckdb(con))

    assert loaded(repo) == [0, 1, 2, 3, 4]


def test_pending_packages_load_unless_they_follow_an_unpublished_load():
    repo = fdl.init("numbers")
    kept_pipeline().extract(numbers(1))
    with repo.write("Load") as con:
        kept_pipeline(con).run()
    with failed_night(repo) as con:
        kept_pipeline(con).run(numbers(2))
        kept_pipeline(con).extract(numbers(3))

    with pytest.raises(fdl.Error, match="would skip rows") as raised, repo.write("Load") as con:
        kept_pipeline(con).run(numbers(4))

    assert kept_pipeline().has_pending_data
    shutil.move(raised.value.hint.split()[3], "aside")
    with repo.write("Load") as con:
        kept_pipeline(con).run(numbers(4))
    assert loaded(repo) == [0, 1, 2, 3]


def test_a_half_loaded_package_stops_the_next_night():
    repo = fdl.init("numbers")
    with failed_night(repo) as con:
        columns = "n BIGINT, _dlt_load_id VARCHAR, _dlt_id VARCHAR, missing BIGINT NOT NULL"
        con.execute(f"CREATE SCHEMA raw; CREATE TABLE raw.numbers ({columns})")
        with pytest.raises(PipelineStepFailed, match="NOT NULL constraint"):
            kept_pipeline(con).run(numbers(2))

    with pytest.raises(fdl.Error, match="would skip rows"), repo.write("Load") as con:
        kept_pipeline(con).run(numbers(2))


def test_a_source_that_reads_its_cursor_early_sees_the_lakes():
    repo = fdl.init("numbers")
    with failed_night(repo) as con:
        kept_pipeline(con).run(numbers(2))
        assert kept_pipeline(con).state["sources"]

    with repo.write("Load") as con:
        assert not kept_pipeline(con).state.get("sources")


def test_a_pipeline_that_lost_its_folder_with_its_block_says_so(repo):
    with repo.write("Nothing") as con:
        pipeline = dlt.pipeline("numbers", destination=dlt.destinations.duckdb(con))

    with pytest.raises(fdl.Error, match="has lost its folder"), repo.write("Load") as con:
        pipeline.run(numbers(1), destination=dlt.destinations.duckdb(con))


def test_many_tables_load_with_the_default_workers(bucket):
    repo = fdl.init(bucket)
    tables = [dlt.resource([{"n": n}], name=f"table_{n}") for n in range(8)]

    with repo.write("Load") as con:
        info = kept_pipeline(con).run(tables)

    assert {job.job_file_info.retry_count for job in info.load_packages[0].jobs["completed_jobs"]} == {0}
    assert repo.read().sql("SELECT n FROM raw.table_7").fetchall() == [(7,)]


def test_outside_a_job_dlt_is_left_alone():
    program = "import dlt, sys; dlt.pipeline('alone'); print(sorted(m for m in sys.modules if '._dlt_' in m))"

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['fdl_lake._dlt_plugin']\n"
