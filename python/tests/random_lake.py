"""Seeded tables of every type, with every kind of change that DuckLake and fdl can make to their files."""

import os
from dataclasses import dataclass

import pyarrow.parquet

TIMES = ["1969-12-31 23:59:59", "2020-01-01 00:00:00", "2021-06-30 12:00:01"]
FRACTIONS = [*TIMES, "2022-12-31 23:59:59.25"]


@dataclass
class Sort:
    """A type, its values as text, the type that Iceberg shows, and those that it can be changed to."""

    sql: str
    values: list
    shown: str = ""
    wider: tuple = ()


SORTS = {
    sort.sql: sort
    for sort in [
        Sort("BOOLEAN", ["true", "false"]),
        Sort("TINYINT", ["-128", "0", "9", "127"], "INTEGER", ("INTEGER", "BIGINT")),
        Sort("SMALLINT", ["-32768", "0", "10"], "INTEGER", ("BIGINT",)),
        Sort("INTEGER", ["-2147483648", "-1", "9", "10", "2147483647"], wider=("BIGINT", "DOUBLE", "DECIMAL(30,3)")),
        Sort("BIGINT", ["-1", "9", "10", "9223372036854775807"], wider=("DECIMAL(30,3)",)),
        Sort("UTINYINT", ["0", "128", "255"], "INTEGER", ("UINTEGER", "INTEGER")),
        Sort("USMALLINT", ["0", "32768", "65535"], "INTEGER", ("BIGINT",)),
        Sort("UINTEGER", ["0", "2147483648", "4294967295"], "BIGINT", ("UBIGINT",)),
        Sort("UBIGINT", ["0", "10", "18446744073709551615"], "DECIMAL(20,0)"),
        Sort("HUGEINT", ["-1", "0", "1024"], "VARCHAR"),
        Sort("FLOAT", ["-inf", "-0.7", "0.1", "nan"], wider=("DOUBLE",)),
        Sort("DOUBLE", ["-0.7", "0.1", "1e300", "inf", "nan"]),
        Sort("DECIMAL(5,2)", ["-999.99", "0", "9.5", "10.25"], wider=("DECIMAL(12,2)", "DECIMAL(30,3)")),
        Sort("DECIMAL(12,2)", ["-1.28", "1.28", "9999999999.99"]),
        Sort("DECIMAL(30,3)", ["-1.001", "9.5", "12345678901234567890123.456"]),
        Sort("DATE", ["1500-01-01", "1969-12-31", "2020-01-01", "2021-06-30"], wider=("TIMESTAMP",)),
        Sort("TIME", ["00:00:00", "12:30:00.5"], "VARCHAR"),
        Sort("TIMETZ", ["00:00:00+00", "12:30:00+00"], "VARCHAR"),
        Sort("TIMESTAMP", FRACTIONS),
        Sort("TIMESTAMP_S", TIMES, "TIMESTAMP"),
        Sort("TIMESTAMP_MS", FRACTIONS, "TIMESTAMP", ("TIMESTAMP",)),
        Sort("TIMESTAMPTZ", ["2020-01-01 00:00:00+00", "2020-01-01 03:00:00.5+05:30"]),
        Sort("INTERVAL", ["1 month", "30 days", "00:00:01"], "VARCHAR"),
        Sort("VARCHAR", ["", "a", "a b", "B", "é", "\uff5e", "😀", "NULL", "50%", "z" * 300]),
        Sort("JSON", ['{"a":1}', "[]", "null"], "VARCHAR"),
        Sort("BLOB", ["", "abc", r"\x00\xFF"]),
        Sort("UUID", ["00000000-0000-0000-0000-000000000001", "ffffffff-0000-4000-8000-00000000000a"]),
        Sort("VARIANT", ["1", "text"], "VARCHAR"),
        Sort("GEOMETRY", ["POINT (1 2)", "LINESTRING (0 0, 1 1)"], "VARCHAR"),
        Sort("INTEGER[]", ["[]", "[1, NULL, 3]"]),
        Sort("UINTEGER[][]", ["[[], NULL]", "[[4294967295]]"], "BIGINT[][]"),
        Sort("MAP(VARCHAR, INTEGER)", ["{}", "{a=1, b=NULL}"]),
        Sort("STRUCT(a INTEGER, b VARCHAR[])", ["{'a': 1, 'b': [x]}", "{'a': NULL, 'b': NULL}"]),
        Sort("STRUCT(t TIME)[]", ["[]", "[{'t': '12:00:00'}, NULL]"], "STRUCT(t VARCHAR)[]"),
    ]
}
# DuckLake cannot add a file that has one of the others.
ADDABLE = set(SORTS) - {"HUGEINT", "TIMESTAMP_S", "VARIANT", "GEOMETRY", "TIMETZ", "INTERVAL", "JSON"}
PARTITIONS = {"INTEGER": "bucket(3, {})", "DATE": "year({})", "VARCHAR": "{}", "BOOLEAN": "{}", "TINYINT": "{}"}
NAMES = ["name", "Größe", "two words", "file_path", "pos"]


class RandomTable:
    def __init__(self, name, sorts, random):
        self.name, self.random = name, random
        self.columns = {f"c{i}": SORTS[sort] for i, sort in enumerate(sorts)}
        self.spare_names = [*(f"d{i}" for i in range(40)), *random.sample(NAMES, 3)]
        self.rows = 0

    def create(self, con):
        columns = ", ".join(f'"{name}" {sort.sql}' for name, sort in self.columns.items())
        con.execute(f"CREATE TABLE {self.name} (id INTEGER, {columns})")
        self.insert(con)
        self.insert(con)

    def value(self, sort):
        text = self.random.choice([None, *sort.values, *sort.values])
        return f"NULL::{sort.sql}" if text is None else f"$${text}$$::{sort.sql}"

    def new_rows(self):
        rows = []
        for _ in range(self.random.randint(2, 5)):
            cells = [f'{self.value(sort)} AS "{name}"' for name, sort in self.columns.items()]
            rows.append(f"SELECT {self.rows} AS id, {', '.join(cells)}")
            self.rows += 1
        return " UNION ALL ".join(rows)

    def insert(self, con):
        con.execute(f"INSERT INTO {self.name} BY NAME {self.new_rows()}")

    def delete(self, con):
        con.execute(f"DELETE FROM {self.name} WHERE id % 5 = {self.random.randrange(5)}")

    def update(self, con):
        name, sort = self.random.choice(list(self.columns.items()))
        con.execute(f'UPDATE {self.name} SET "{name}" = {self.value(sort)} WHERE id % 4 = {self.random.randrange(4)}')

    def add_file(self, con, data):
        if all(sort.sql in ADDABLE for sort in self.columns.values()):
            file = os.path.join(data, f"{self.name} {self.rows}{self.random.choice(['', 'é', '%41', '+'])}.parquet")
            con.execute(f"COPY ({self.new_rows()}) TO '{file}'")
            if self.random.random() < 0.5 and not any(sort.sql == "UUID" for sort in self.columns.values()):
                pyarrow.parquet.write_table(pyarrow.parquet.ParquetFile(file).read(), file)
            con.execute(f"CALL ducklake_add_data_files('lake', '{self.name}', '{file}')")

    def partition(self, con):
        for name, sort in self.columns.items():
            if sort.sql in PARTITIONS:
                key = PARTITIONS[sort.sql].format(f'"{name}"')
                con.execute(f"ALTER TABLE {self.name} SET PARTITIONED BY ({key})")
                self.insert(con)
                con.execute(f"ALTER TABLE {self.name} RESET PARTITIONED BY")
                return

    def alter(self, con):
        old, sort = self.random.choice(list(self.columns.items()))
        new, kind = self.spare_names.pop(), self.random.choice(["drop", "rename", "widen", "widen", "add"])
        if kind == "rename":
            con.execute(f'ALTER TABLE {self.name} RENAME "{old}" TO "{new}"')
            self.columns = {new if name == old else name: kept for name, kept in self.columns.items()}
        elif kind == "widen" and sort.wider:
            self.columns[old] = SORTS[self.random.choice(sort.wider)]
            con.execute(f'ALTER TABLE {self.name} ALTER "{old}" SET TYPE {self.columns[old].sql}')
        else:
            if kind == "drop":
                con.execute(f'ALTER TABLE {self.name} DROP "{old}"')
                del self.columns[old]
                # The same name, but another column.
                new = old
            added = SORTS[self.random.choice(["INTEGER", "VARCHAR", "DATE", "DECIMAL(5,2)"])]
            default = self.random.choice(["", f" DEFAULT '{self.random.choice(added.values[1:4])}'"])
            con.execute(f'ALTER TABLE {self.name} ADD "{new}" {added.sql}{default}')
            self.columns[new] = added

    def shown(self):
        """The cells as the text of the types that Iceberg shows."""
        cells = [f'"{name}"::{sort.shown or sort.sql}::VARCHAR' for name, sort in self.columns.items()]
        return ", ".join(["id", *cells])


def random_tables(random):
    """Between them they have each type. The first two need no conversion until they are changed."""
    direct = [name for name, sort in SORTS.items() if not sort.shown or name in ("TINYINT", "SMALLINT")]
    others = [name for name in SORTS if name not in direct]
    random.shuffle(direct)
    random.shuffle(others)
    groups = [direct[:7], direct[7:14], direct[14:] + others[:3], others[3:]]
    return [RandomTable(f"t{number}", sorts, random) for number, sorts in enumerate(groups)]


def change(repo, tables, random):
    """Publishes a few versions. The last may be a merge or a compaction."""
    data = os.path.join(repo.location, "data")
    with repo.write("Change rows") as con:
        con.execute(f"CALL lake.set_option('write_deletion_vectors', {random.random() < 0.15})")
        con.execute(f"CALL lake.set_option('hive_file_pattern', {random.random() < 0.5})")
        for table in tables:
            steps = [table.insert, table.delete, table.update, lambda con, table=table: table.add_file(con, data)]
            for step in random.sample(steps, 3):
                step(con)
    with repo.write("Change definitions", check=False) as con:
        for table in tables:
            random.choice([table.alter, table.alter, table.partition])(con)
    kind = random.choice(["merge", "compact", ""])
    if kind == "merge":
        with repo.write("On a branch", new_branch="side") as con:
            for table in tables:
                table.insert(con)
        with repo.write("Meanwhile") as con:
            for table in tables:
                table.delete(con)
        repo.merge("side")
        repo.delete_branch("side")
    elif kind == "compact":
        repo.compact()
