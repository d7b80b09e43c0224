"""Runs each line of its input in the oldest DuckDB that fdl supports, and prints the first value of each."""

import sys
from pathlib import Path

import duckdb

packages = Path(duckdb.__file__).parent.parent
extension = packages / "duckdb_extension_ducklake/extensions/v1.5.2/ducklake.duckdb_extension"
connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
connection.load_extension(str(extension))
for line in sys.stdin:
    row = connection.execute(line).fetchone()
    if row:
        print(row[0])
