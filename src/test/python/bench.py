"""Times fdl_lake beside pyiceberg and deltalake, in one process. It writes in the current folder."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path

import deltalake
import pyarrow
from pyiceberg.catalog.sql import SqlCatalog

import fdl_lake as fdl
from fdl_lake import _duckdb, _worker

ROWS = pyarrow.table({"id": range(1000), "name": [f"n{i}" for i in range(1000)], "x": [i / 3 for i in range(1000)]})


def medians(turns, **works):
    """The works take turns. Returns the milliseconds of each."""
    times = {name: [] for name in works}
    for _ in range(turns):
        for name, work in works.items():
            start = time.perf_counter()
            work()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(each) for name, each in times.items()}


def report(what, measured, baseline):
    print(f"{what:58} {measured:8.1f} / {baseline:8.1f} = {measured / baseline:6.2f}x", flush=True)


def write_block(repo):
    with repo.write("Append") as con:
        con.sql("INSERT INTO t FROM ROWS")


def in_a_process(*words):
    return json.loads(subprocess.check_output([_worker.LAUNCHER, *words, "--json"]))


def footprint():
    """The worker's megabytes and open files. Only Linux tells."""
    folder = Path("/proc", str(_worker._workers[-1]._process.pid))
    pages = int((folder / "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6, len(list((folder / "fd").iterdir()))


appended, written = fdl.init("appended"), fdl.init("written")
written.append("t", ROWS)
catalog = SqlCatalog("bench", uri="sqlite:///iceberg.db", warehouse=Path("iceberg").absolute().as_uri())
catalog.create_namespace("main")
iceberg = catalog.create_table("main.t", ROWS.schema)
appends = {
    "append": lambda: appended.append("t", ROWS),
    "pyiceberg": lambda: iceberg.append(ROWS),
    "deltalake": lambda: deltalake.write_deltalake("delta", ROWS, mode="append"),
}

medians(20, **appends, write=lambda: write_block(written))
early = medians(20, **appends, write=lambda: write_block(written))
for own in ("append", "write"):
    for other in ("pyiceberg", "deltalake"):
        report(f"{own} / {other}, calls 21 to 40, ms", early[own], early[other])

reads = {
    "log": written.log,
    "log in a process": lambda: in_a_process("log", "written"),
    "read": lambda: written.read().close(),
    "read in a process": lambda: _duckdb.read("written", in_a_process("url", "written", "--as=lake")).close(),
}
medians(10, log=reads["log"], read=reads["read"])
took = medians(7, **reads)
for name in ("log", "read"):
    report(f"{name} / the same with a Java process of its own, ms", took[name], took[name + " in a process"])

# pyiceberg slows with its history, so the early figure stays the harder baseline.
medians(940, append=appends["append"])
late = medians(20, **appends)
report("append, calls 981 to 1,000 / pyiceberg, calls 41 to 60, ms", late["append"], late["pyiceberg"])
assert appended.read().sql("SELECT count(*) FROM t").fetchone() == (1000 * ROWS.num_rows,)

before = footprint()
for turn in range(40):
    medians(48, log=lambda: appended.log(limit=5), branches=written.branches)
    medians(1, append=appends["append"], write=lambda: write_block(written), read=reads["read"])
    written.diff_stat("main~1")
    if turn == 19:
        halfway = footprint()
for name, *sizes in zip(("memory, MB", "open files"), before, halfway, footprint(), strict=True):
    print(
        f"the worker's {name} after about 1,100, 3,100 and 5,100 calls: " + ", ".join(f"{size:.0f}" for size in sizes)
    )
