"""Times Polars on an exported table, beside the same rows written by pyiceberg. It writes in the current folder."""

import os
import statistics
import time

import polars
from pyiceberg.catalog.sql import SqlCatalog

import fdl_lake as fdl

FILES, ROWS = 10, 1_000_000

repo = fdl.init("lake")
with repo.write("Load") as con:
    con.sql("CREATE TABLE t (id BIGINT, kind INTEGER, name VARCHAR, x DOUBLE)")
    for start in range(0, FILES * ROWS, ROWS):
        cells = "range, range % 100, 'n' || hash(range) % 5000, hash(range) % 1000000 / 7"
        con.sql(f"INSERT INTO t SELECT {cells} FROM range({start}, {start + ROWS})")

catalog = SqlCatalog("own", uri="sqlite:///catalog.db", warehouse=os.path.abspath("warehouse"))
catalog.create_namespace("main")
rows = repo.read().sql("FROM t ORDER BY id").to_arrow_table()
own = catalog.create_table("main.t", rows.schema)
for start in range(0, FILES * ROWS, ROWS):
    own.append(rows.slice(start, ROWS))

tables = [repo.iceberg()["t"], own.metadata_location]
for what, wanted in {"all rows": polars.lit(True), "a filter": polars.col("id") < ROWS // 2}.items():
    times = {table: [] for table in tables}
    for _ in range(15):
        for table in tables:
            start = time.perf_counter()
            polars.scan_iceberg(table).filter(wanted).collect()
            times[table].append(1000 * (time.perf_counter() - start))
    exported, written = (statistics.median(each) for each in times.values())
    print(
        f"Polars, {what}: exported / pyiceberg's own, ms {exported:8.1f} / {written:8.1f} = {exported / written:.2f}x"
    )
