import datetime
import decimal
from concurrent.futures import ThreadPoolExecutor

import pandas
import polars
import pyarrow
import pytest

import fdl_lake as fdl


def rows(repo, query):
    return repo.read().sql(query).fetchall()


def test_append_overwrite_and_upsert_take_any_frame():
    repo = fdl.init("towns")
    first = repo.append("towns", pandas.DataFrame({"name": ["Ghent"], "people": [1]}), message="Add Ghent")
    repo.append("towns", polars.DataFrame({"people": [2], "name": ["Rye"]}))
    batches = pyarrow.table({"name": ["Lewes", "Bodø"], "people": [3, 4]}).to_reader(max_chunksize=1)
    repo.append("towns", batches)
    repo.upsert("towns", pandas.DataFrame({"name": ["Rye", "Oslo"], "people": [20.0, None]}), key=["name"])

    assert first["message"] == "Add Ghent"
    assert rows(repo, "FROM towns ORDER BY name") == [
        ("Bodø", 4),
        ("Ghent", 1),
        ("Lewes", 3),
        ("Oslo", None),
        ("Rye", 20),
    ]
    assert repo.upsert("towns", polars.DataFrame({"name": ["Rye"], "people": [20]}), key="name") is None
    assert repo.append("towns", pandas.DataFrame({"name": ["Rye"], "people": [1]}).head(0)) is None

    only = pandas.DataFrame({"name": ["Mons"], "people": [5]})
    assert repo.overwrite("towns", only)["seq"] == 5
    assert repo.overwrite("towns", only) is None
    assert rows(repo, "FROM towns") == [("Mons", 5)]


def test_ordinary_frames_load_with_their_values():
    repo = fdl.init("lake")
    when = pandas.Timestamp("2026-03-01 10:00:00.000001", tz="Asia/Kolkata").as_unit("ns")
    frame = pandas.DataFrame(
        {
            "kind": pandas.Categorical(["a", "b", None]),
            "nothing": [None] * 3,
            "zoned": [when] * 3,
            "plain": [pandas.Timestamp("2026-03-01 10:00:00.000000001")] * 3,
            "price": [decimal.Decimal("1.50")] * 3,
            "tags": [["x"], [], None],
        },
        index=pandas.Index([7, 8, 9], name="id"),
    )
    repo.append("t", frame.iloc[:1])
    repo.append("t", frame.iloc[1:])
    repo.append(
        "p", polars.DataFrame({"kind": ["a"], "n": [None], "s": [{"k": "b"}]}).cast({"kind": polars.Categorical})
    )

    assert rows(
        repo, "SELECT id, kind, nothing, epoch_us(zoned), plain::TEXT, price::TEXT, tags FROM t ORDER BY id"
    ) == [
        (number, kind, None, when.value // 1000, "2026-03-01 10:00:00.000000001", "1.50", tags)
        for number, kind, tags in [(7, "a", ["x"]), (8, "b", []), (9, None, None)]
    ]
    assert rows(repo, "FROM p") == [("a", None, {"k": "b"})]


def test_what_would_lose_a_value_is_refused_by_its_column(repo):
    nanosecond = pandas.Timestamp("2026-03-01 10:00:00.000000001", tz="UTC")
    for table, column, values in [
        ("new", "at", [nanosecond]),
        ("new", "took", [datetime.timedelta(microseconds=1)]),
        ("new", "day", [datetime.date(2026, 1, 1), datetime.datetime(2026, 1, 1, 13, 30)]),
        ("new", "noon", [datetime.time(12, tzinfo=datetime.timezone.utc)]),
        ("new", "empty", [{}]),
        ("new", "mixed", [1, "a"]),
        ("new", "huge", [decimal.Decimal("1" * 50)]),
        ("towns", "people", [1.5]),
        ("towns", "people", [2**40]),
        ("towns", "people", ["007"]),
        ("towns", "size", [1]),
    ]:
        with pytest.raises(fdl.Error, match=column):
            repo.append(table, pandas.DataFrame({column: values}))
    with pytest.raises(fdl.Error, match="repeated"):
        repo.upsert("towns", pandas.DataFrame({"name": ["Rye", "Rye"]}), key="name")
    with pytest.raises(fdl.UsageError, match="no frame"):
        repo.append("towns", [1, 2])

    assert len(repo.log()) == 1


def test_racing_threads_create_one_table_and_never_double_a_key():
    repo = fdl.init("lake")

    def work(number):
        repo.append("log", pyarrow.table({"n": [number]}))
        repo.upsert("last", pyarrow.table({"id": [1], "n": [number]}), key="id")

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, range(3)))

    assert rows(repo, "FROM log ORDER BY n") == [(0,), (1,), (2,)]
    assert rows(repo, "SELECT id FROM last") == [(1,)]


def test_a_consumer_keeps_its_place_in_the_changes(repo):
    place = repo.log(limit=1)[0]["id"]
    assert repo.changes("towns", None, place).order("people").fetchall() == [
        ("Ghent", 1, "insert"),
        ("Zürich", 2, "insert"),
    ]
    repo.upsert("towns", pandas.DataFrame({"name": ["Ghent", "Rye"], "people": [10, 3]}), key="name")
    with repo.write("Drop Zürich") as con:
        con.sql("DELETE FROM towns WHERE name = 'Zürich'")

    changes = repo.changes("towns", place)

    assert [str(kind) for kind in changes.types] == ["VARCHAR", "INTEGER", "VARCHAR"]
    assert changes.fetchall() == [
        ("Ghent", 1, "update_preimage"),
        ("Ghent", 10, "update_postimage"),
        ("Zürich", 2, "delete"),
        ("Rye", 3, "insert"),
    ]
    with pytest.raises(fdl.Error, match="Unknown"):
        repo.changes("towns", 1)
    assert repo.changes("towns", "main").filter("people > 0").fetchall() == []
