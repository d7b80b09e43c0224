"""Iceberg's readers return the rows that DuckLake does, wherever the repository is."""

import contextlib
import grp
import json
import operator
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import polars
import pytest
from conftest import PASSWORD, USER, free_port, wait_for
from pyiceberg import expressions
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import UnauthorizedError
from pyiceberg.table import StaticTable
from random_lake import change, random_tables

import fdl_lake as fdl

COMPARISONS = {
    "=": (expressions.EqualTo, operator.eq),
    "<": (expressions.LessThan, operator.lt),
    ">=": (expressions.GreaterThanOrEqual, operator.ge),
}
# Each engine has its own order for NaN, and its own kind of literal for the other types.
ORDERED = ("INTEGER", "BIGINT", "DECIMAL", "DATE", "TIMESTAMP", "VARCHAR")


def duckdb_with_iceberg(minio):
    con = duckdb.connect(config={"autoinstall_known_extensions": False})
    for name in ("httpfs", "avro", "iceberg"):
        package = Path(__import__(f"duckdb_extension_{name}").__file__).parent
        con.load_extension(str(next(package.glob("extensions/*/*.duckdb_extension"))))
    # With no scope, this also keeps a reader that misses the catalog's endpoint from calling AWS.
    con.execute(
        f"CREATE SECRET (TYPE s3, KEY_ID '{USER}', SECRET '{PASSWORD}', ENDPOINT '{minio.removeprefix('http://')}',"
        " URL_STYLE 'path', USE_SSL false)"
    )
    return con


@contextlib.contextmanager
def serving(location, token=None):
    environment = os.environ | ({"FDL_TOKEN": token} if token else {})
    with subprocess.Popen(["fdl", "serve", location, "--port", "0"], stdout=subprocess.PIPE, env=environment) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.terminate()


@contextlib.contextmanager
def nginx(folder):
    port = free_port()
    paths = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    user = f"user root {grp.getgrgid(0).gr_name};" if os.getuid() == 0 else ""
    Path("nginx.conf").write_text(
        f"{user} daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {paths}"
        f" server {{ listen 127.0.0.1:{port}; root {folder}; }} }}"
    )
    with subprocess.Popen(["nginx", "-p", os.getcwd(), "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            wait_for(server, port)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def with_pyicebergs_fault(table, rows):
    """In any Iceberg table, pyiceberg 0.12 reads a null list of structs as empty. docs/iceberg.md says so."""
    nulls = [None, *("[]" if re.fullmatch(r"STRUCT.*\[]", sort.sql) else None for sort in table.columns.values())]
    return [tuple(null if cell is None else cell for cell, null in zip(row, nulls, strict=True)) for row in rows]


class Comparison:
    """Holds plain copies of a version's tables, so that no answer depends on DuckLake's own filters."""

    def __init__(self, repo, tables, minio, seeded):
        self.tables, self.minio, self.seeded = tables, minio, seeded
        self.con = repo.read()
        self.con.execute("SET TimeZone = 'UTC'")
        for table in tables:
            cells = [f'"{name}"::{sort.shown or sort.sql} AS "{name}"' for name, sort in table.columns.items()]
            self.con.execute(f"CREATE TEMP TABLE plain_{table.name} AS SELECT id, {', '.join(cells)} FROM {table.name}")

    def filters(self, table):
        """Each is in SQL, for pyiceberg and for Polars."""
        name = self.seeded.choice([name for name, sort in table.columns.items() if sort.sql[-1] not in "])"] or ["id"])
        yield f'"{name}" IS NULL', expressions.IsNull(name), polars.col(name).is_null()
        types = {name: sort.shown or sort.sql for name, sort in table.columns.items()} | {"id": "INTEGER"}
        ordered = [name for name, sql in types.items() if sql.startswith(ORDERED) and sql[-1] != "]"]
        for name in self.seeded.sample(ordered, min(3, len(ordered))):
            query = f'SELECT "{name}", "{name}"::VARCHAR FROM plain_{table.name} WHERE "{name}" IS NOT NULL ORDER BY id'
            if values := self.con.execute(query).fetchall():
                (value, text), sign = self.seeded.choice(values), self.seeded.choice(list(COMPARISONS))
                in_pyiceberg, in_polars = COMPARISONS[sign]
                sql = f'"{name}" {sign} $${text}$$::{types[name]}'
                yield sql, in_pyiceberg(name, value), in_polars(polars.col(name), value)

    def check(self, table, loaded, reader, source):
        """`loaded` is pyiceberg's table, and `source` how the DuckDB `reader` finds it."""
        reader.execute("SET TimeZone = 'UTC'")
        for sql, in_pyiceberg, in_polars in [("true", expressions.AlwaysTrue(), True), *self.filters(table)]:
            select = f"SELECT {table.shown()} FROM {{}} ORDER BY ALL"
            expected = self.con.execute(select.format(f"plain_{table.name} WHERE {sql}")).fetchall()
            self.con.register("by_polars", polars.scan_iceberg(loaded).filter(in_polars).collect().to_arrow())
            assert self.con.execute(select.format("by_polars")).fetchall() == expected, (table.name, sql)
            self.con.register("by_pyiceberg", loaded.scan(in_pyiceberg).to_arrow())
            found = self.con.execute(select.format("by_pyiceberg")).fetchall()
            assert found == with_pyicebergs_fault(table, expected), (table.name, sql)
            assert reader.execute(select.format(f"{source} WHERE {sql}")).fetchall() == expected, (table.name, sql)
        [(rows,)] = self.con.execute(f"SELECT count(*) FROM plain_{table.name}").fetchall()
        assert reader.execute(f"SELECT count(*) FROM {source}").fetchall() == [(rows,)]
        assert polars.scan_iceberg(loaded).select(polars.len()).collect().item() == rows
        assert loaded.scan().count() == rows

    def check_files(self, export):
        keys = {"s3.endpoint": self.minio, "s3.region": "us-east-1"}
        with duckdb_with_iceberg(self.minio) as reader:
            for table in self.tables:
                loaded = StaticTable.from_metadata(export[table.name], keys)
                self.check(table, loaded, reader, f"iceberg_scan('{export[table.name]}')")

    def check_catalog(self, url, token=None):
        catalog = RestCatalog("lake", uri=url, **({"token": token} if token else {}))
        assert sorted(catalog.list_tables("main")) == [("main", table.name) for table in self.tables]
        with duckdb_with_iceberg(self.minio) as reader:
            sign_in = f"TOKEN '{token}'" if token else "AUTHORIZATION_TYPE 'none'"
            reader.execute(f"ATTACH '' AS lake (TYPE iceberg, ENDPOINT '{url}', {sign_in}, DEFAULT_SCHEMA 'main')")
            for table in self.tables:
                self.check(table, catalog.load_table(f"main.{table.name}"), reader, f"lake.main.{table.name}")


def test_readers_agree_with_ducklake_everywhere(iceberg_seed, minio, bucket, tmp_path):
    seeded = random.Random(iceberg_seed)
    repo, tables = fdl.init("a lake"), random_tables(seeded)
    with repo.write("Create") as con:
        for table in tables:
            table.create(con)
    assert [table["mode"] for table in repo.iceberg().tables] == ["direct", "direct", "converted", "converted"]
    for _ in range(2):
        change(repo, tables, seeded)
        comparison = Comparison(repo, tables, minio, seeded)
        comparison.check_files(repo.iceberg())

    with serving(repo.location, token="secret") as url:
        comparison.check_catalog(url + "iceberg/main", token="secret")
        with pytest.raises(UnauthorizedError):
            RestCatalog("lake", uri=url + "iceberg/main")
    repo.mirror(bucket)
    repo.mirror("site/towns")
    # So nothing can be read from where it was written.
    shutil.rmtree(repo.location)
    comparison.check_files(fdl.open(bucket).iceberg())
    with nginx(tmp_path / "site") as url:
        comparison.check_catalog(fdl.open("site/towns").iceberg(base=url + "towns/").catalog)


def test_polars_reads_any_version_in_one_line(repo):
    with repo.write("Drop Ghent") as con:
        con.sql("DELETE FROM towns WHERE name = 'Ghent'; CREATE VIEW big AS FROM towns")
    assert polars.scan_iceberg(repo.iceberg()["towns"]).collect()["name"].to_list() == ["Zürich"]
    assert polars.scan_iceberg(repo.iceberg("v1")["main.towns"]).collect().height == 2
    export = repo.iceberg()
    assert list(export) == ["main.towns"]
    assert "nowhere" not in export
    with pytest.raises(fdl.Error, match="it is a view"):
        export["big"]


def test_the_printed_code_runs(repo, minio, bucket, capsys):
    with serving(repo.location) as url:
        printed = subprocess.check_output(["fdl", "url", repo.location, "--iceberg", "--base", url, "--json"])
        pyiceberg, in_polars, sql, _ = (engine["code"] for engine in json.loads(printed)["engines"])
        for code in (pyiceberg, in_polars):
            exec(code, {})
            assert "Zürich" in capsys.readouterr().out
        assert duckdb_with_iceberg(minio).execute(sql).fetchall() == [("Ghent", 1), ("Zürich", 2)]


@pytest.mark.parametrize("how", ["INSERT INTO t FROM '{}'", "CALL ducklake_add_data_files('lake', 't', '{}')"])
@pytest.mark.parametrize("sort", ["INTEGER", "UINTEGER"])
def test_a_delete_hits_only_one_of_two_files_with_the_same_rows(repo, how, sort):
    file = os.path.join(repo.location, "data", "batch.parquet")
    with repo.write("Load") as con:
        con.execute(f"CREATE TABLE t (n {sort}); COPY (SELECT range::{sort} AS n FROM range(100)) TO '{file}'")
        con.execute(f"{how.format(file)}; DELETE FROM t WHERE n < 30; {how.format(file)}")
    metadata = repo.iceberg()["t"]
    expected = sorted([*range(100), *range(30, 100)])
    assert sorted(polars.scan_iceberg(metadata).collect()["n"]) == expected
    assert sorted(StaticTable.from_metadata(metadata).scan().to_arrow()["n"].to_pylist()) == expected


def test_readers_skip_the_files_of_other_buckets(repo, minio):
    values = {
        "TINYINT": "range - 20",
        "BIGINT": "range * 1000000007",
        "VARCHAR": "'é' || range % 7 || range",
        "DATE": "DATE '1969-12-20' + range::INT",
        "TIMESTAMP": "make_timestamp(range * 1000001)",
        "TIMESTAMPTZ": "to_timestamp(range)",
    }
    with repo.write("Start") as con:
        for sort in values:
            con.execute(f"CREATE TABLE of_{sort} (id INT, v {sort}); INSERT INTO of_{sort} VALUES (-1, NULL)")
        for sort in values:
            con.execute(f"ALTER TABLE of_{sort} SET PARTITIONED BY (bucket(5, v))")
    with repo.write("Load") as con:
        for sort, value in values.items():
            con.execute(f"INSERT INTO of_{sort} SELECT range, {value} FROM range(40)")
            con.execute(f"DELETE FROM of_{sort} WHERE id = 21")
    export = repo.iceberg()
    with repo.read() as con, duckdb_with_iceberg(minio) as reader:
        con.execute("SET TimeZone = 'UTC'")
        for sort in values:
            metadata = export[f"of_{sort}"]
            loaded, scan = StaticTable.from_metadata(metadata), f"SELECT id FROM iceberg_scan('{metadata}')"
            assert loaded.scan().to_arrow().num_rows == len(reader.execute(scan).fetchall()) == 40
            assert reader.execute(f"{scan} WHERE v IS NULL").fetchall() == [(-1,)]
            assert loaded.scan(expressions.IsNull("v")).to_arrow()["id"].to_pylist() == [-1]
            for row, value in con.execute(f"SELECT id, v FROM of_{sort} WHERE id BETWEEN 18 AND 23").fetchall():
                found = loaded.scan(expressions.EqualTo("v", value))
                assert (len(found.plan_files()), found.to_arrow()["id"].to_pylist()) == (1, [row])
                assert reader.execute(f"{scan} WHERE v = ?", [value]).fetchall() == [(row,)]
                assert polars.scan_iceberg(loaded).filter(polars.col("v") == value).collect()["id"].to_list() == [row]
