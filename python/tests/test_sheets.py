"""Takes tables through workbooks that another program edits and saves."""

import zipfile
from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import fdl_lake as fdl

pytestmark = pytest.mark.filterwarnings("ignore:Workbook contains no default style")

# Each type with values that a spreadsheet would spoil, then what is typed into a cell and the value that it means.
TYPES = {
    "VARCHAR": (["'007'", "'=1+1'", "''", "e' a\\r\\nb\\x01 😀 '", "'_x000D_'", "chr(39) || '=1'"], "008", "'008'"),
    "BOOLEAN": (["true", "false"], False, "false"),
    "TINYINT": (["-128"], 127, "127"),
    "BIGINT": (["9007199254740993", "-5"], "9223372036854775807", "9223372036854775807"),
    "UBIGINT": (["18446744073709551615"], 7.0, "7"),
    "HUGEINT": (["1e30"], 12, "12"),
    "FLOAT": (["0.1", "'nan'", "3.4e38"], 1.1, "1.1"),
    "DOUBLE": (["0.1::DOUBLE + 0.2", "'-0.0'", "'-inf'", "5e-324", "1.7976931348623157e308", "1.234"], 1e-7, "1e-7"),
    "DECIMAL(38,10)": (["'1234567890123456789.0123456789'", "1.1"], 0.1 + 0.2, "0.3"),
    "DATE": (["'2026-03-04'", "'1900-02-28'", "'0044-03-15 (BC)'", "'infinity'"], date(2026, 4, 3), "'2026-04-03'"),
    "TIME": (["'10:20:30.123456'", "'24:00:00'"], time(9, 30), "'09:30:00'"),
    "TIMETZ": (["'10:20:30+02'"], "08:00:00+00", "'08:00:00+00'"),
    "TIMESTAMP": (["'2026-03-04 10:20:30'", "'2026-03-04 10:20:30.123456'"], datetime(2026, 1, 2), "'2026-01-02'"),
    "TIMESTAMP_S": (["'9999-12-31 23:59:59'"], datetime(2026, 1, 2, 3, 4, 5), "'2026-01-02 03:04:05'"),
    "TIMESTAMP_MS": (["'2026-03-04 10:20:30.5'"], datetime(2026, 1, 2, 3, 4, 5, 6000), "'2026-01-02 03:04:05.006'"),
    "TIMESTAMP_NS": (["'2026-03-04 10:20:30.123456789'"], "2026-01-02T03:04", "'2026-01-02 03:04:00'"),
    "TIMESTAMPTZ": (["'2026-03-04 10:20:30+05:30'"], "2026-01-02 03:04+02", "'2026-01-02 01:04:00+00'"),
    "INTERVAL": (["'1 month'", "'3 days 00:00:00.5'"], "30 days", "'30 days'"),
    "UUID": (["'00000000-0000-0000-0000-000000000007'"], "A" * 32, "repeat('a', 32)"),
    "BLOB": (["'\\x00\\xFF'", "''", "'=1'"], "a\\x01", "'a\\x01'"),
    "JSON": (["'{\"a\": 1.0}'", "'null'", "'-5'"], "[1, 2]", "'[1, 2]'"),
    "VARCHAR[]": (["['a, b', 'NULL', NULL, '']", "[]"], "[x, 'y, z']", "['x', 'y, z']"),
    "STRUCT(a INT, b DOUBLE[])": (["{a: 1, b: [0.5]}"], "{a: 2, b: [1]}", "{a: 2, b: [1]}"),
    "MAP(VARCHAR, INT)": (["MAP {'k=': 1}"], "{k=2}", "MAP {'k': 2}"),
    "GEOMETRY": (["'POINT (1 2)'"], "POINT (3 4)", "'POINT (3 4)'"),
    "VARIANT": (["7", "'7'", "DATE '2026-03-04'"], None, "NULL"),
}


def row(key, values):
    cells = ", ".join(f'({value})::{kind} AS "{kind}"' for kind, value in zip(TYPES, values, strict=True))
    return f"SELECT {key} AS id, {cells}"


def rows(repo, table, rev=None):
    return repo.read(rev).sql(f"SELECT COLUMNS(*)::VARCHAR FROM {table} ORDER BY ALL").fetchall()


def edit(file, **cells):
    book = openpyxl.load_workbook(file)
    for name, value in cells.items():
        book.active[name] = value
    book.save("edited.xlsx")
    return "edited.xlsx"


def test_every_type_comes_back():
    repo = fdl.init("lake")
    held = [row(i, [[*values, *["NULL"] * 7][i] for values, _, _ in TYPES.values()]) for i in range(7)]
    meant = [meant for _, _, meant in TYPES.values()]
    with repo.write("Add", declare={"tables": {"t": {"key": ["id"]}}}) as con:
        con.execute("CREATE TABLE t AS " + " UNION ALL ".join(held))
        con.execute("CREATE TABLE meant AS " + " UNION ALL ".join([row(0, meant), *held[1:], row(7, meant)]))

    for file in ("t.csv", "t.parquet", "t.xlsx"):
        base = repo.export_file("t", file)["base"]
        assert repo.import_file("t", file, base=base)["version"] is None
    book = openpyxl.load_workbook("t.xlsx")
    sheet = book.active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:3]] == [("007", "s"), ("=1+1", "s")]
    assert (sheet["I7"].value, sheet["K2"].value) == (1.234, datetime(2026, 3, 4))
    assert sheet.column_dimensions["B"].number_format == "@"

    typed = [typed for _, typed, _ in TYPES.values()]
    for cell, value in zip(sheet[2][1:], typed, strict=True):
        cell.value = value
    sheet["L2"].number_format = "hh:mm"
    sheet.append([7, *typed])
    book.save("t.xlsx")
    done = repo.import_file("t", "t.xlsx")

    assert (done["added"], done["updated"], done["removed"]) == (1, 1, 0)
    assert rows(repo, "t") == rows(repo, "meant")
    assert repo.read().sql('SELECT variant_typeof("VARIANT") FROM t WHERE id = 2').fetchall() == [("DATE",)]


@pytest.fixture
def parts():
    repo = fdl.init("lake")
    with repo.write("Add", declare={"tables": {"parts": {"key": ["code"]}}}) as con:
        con.execute("CREATE TABLE parts (code VARCHAR, n BIGINT, price DECIMAL(9,2), since DATE, note VARCHAR)")
        con.execute("INSERT INTO parts VALUES ('007', 1, 1.5, '2026-03-04', '01'), ('b', 2, 2.5, NULL, NULL)")
    repo.export_file("parts", "parts.xlsx")
    return repo


def test_a_rearranged_workbook_merges_with_what_others_changed(parts):
    book = openpyxl.load_workbook("parts.xlsx")
    sheet = book.active
    sheet["B2"], sheet["A1"] = 10, " Code"
    sheet.insert_rows(3)
    sheet.insert_rows(1, 2)
    sheet.insert_cols(1)
    sheet["A1"] = "Parts, 2026"
    sheet.row_dimensions[6].hidden = True
    book.create_sheet("Notes", 0)["A1"] = "=1/0"
    book.epoch = CALENDAR_MAC_1904
    book.save("parts.xlsx")
    with parts.write("Others") as con:
        con.execute("UPDATE parts SET price = 9, n = 3 WHERE code = '007'")

    with pytest.raises(fdl.ConflictError) as refused:
        parts.import_file("parts", "parts.xlsx")
    assert [(r["column"], r["ours"], r["theirs"]) for r in refused.value.conflicts[0]["rows"]] == [("n", "3", "10")]
    parts.import_file("parts", "parts.xlsx", theirs=True)
    assert rows(parts, "parts") == [("007", "10", "9.00", "2026-03-04", "01"), ("b", "2", "2.50", None, None)]


def test_a_doubtful_cell_is_refused_by_name(parts):
    for cell, value, cause in [
        ("A2", 7, "is the number 7 where text belongs"),
        ("A3", "007", r"same key as that of cell A2"),
        ("B2", 1.5, "not exactly of the type BIGINT"),
        ("B2", 1234567890123456789, "only 15 digits"),
        ("B2", "1,234", "thousands or decimals"),
        ("B2", "=1+1", "formula with no value"),
        ("C2", "#DIV/0!", "has the error"),
        ("C2", 1.005, "not exactly of the type DECIMAL"),
        ("D2", "03/04/2026", "before the month or after it"),
        ("D2", datetime(2026, 3, 4, 12), "not exactly of the type DATE"),
        ("E2", 1, 'what a spreadsheet makes of "01"'),
        ("E3", date(2026, 9, 2), "date or a time where text belongs"),
        ("G3", "stray", "no name for that column"),
    ]:
        with pytest.raises(fdl.Error, match=f"Cell {cell} .*{cause}"):
            parts.import_file("parts", edit("parts.xlsx", **{cell: value}))
    assert len(parts.log()) == 1

    edited = edit("parts.xlsx", A2=7, B2="1,234", C2=1.25, D2="03/04/2026")
    parts.import_file("parts", edited, as_typed=True, decimal="point", dates="dmy")
    assert rows(parts, "parts")[0] == ("7", "1234", "1.25", "2026-04-03", "01")


def test_a_workbook_makes_a_table_with_the_types_of_its_cells():
    repo = fdl.init("lake")
    book = openpyxl.Workbook()
    for cells in (
        ["Stock"],
        ["code", "n", "price", "since", "seen", "sold", "mixed"],
        ["7", 1, 1.234, date(2026, 3, 4), datetime(2026, 3, 4, 5, 6), True, 1],
        ["8", None, 2, None, datetime(2026, 3, 4), False, "x"],
    ):
        book.active.append(cells)
    book.save("new.xlsx")

    assert repo.import_file("stock", "new.xlsx", key="code", decimal="comma")["created"]
    kinds = [kind for _, kind, *_ in repo.read().sql("DESCRIBE stock").fetchall()]
    assert kinds == ["VARCHAR", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "BOOLEAN", "VARCHAR"]
    assert rows(repo, "stock")[0] == ("7", "1", "1.234", "2026-03-04", "2026-03-04 05:06:00", "true", "1")
    assert repo.import_file("stock", "new.xlsx")["version"] is None


def test_a_bomb_or_a_damaged_workbook_is_refused(parts):
    whole = Path("parts.xlsx").read_bytes()
    Path("cut.xlsx").write_bytes(whole[:-100])
    with zipfile.ZipFile("parts.xlsx", "a", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/more.xml", bytes(30_000_000))
    Path("liar.xlsx").write_bytes(Path("parts.xlsx").read_bytes().replace((30_000_000).to_bytes(4, "little"), bytes(4)))

    for file, cause in (("cut", "cannot be read"), ("parts", "unpacks to 30.0 MB"), ("liar", "more.xml is damaged")):
        with pytest.raises(fdl.Error, match=cause):
            parts.import_file("parts", f"{file}.xlsx")
