"""Calls each method on a real repository, and holds each result against the type that the method promises."""

import functools
import inspect
import re
import subprocess
import types
import typing
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from test_worker import killed_while_publishing
from typing_extensions import Unpack

import fdl_lake as fdl
from fdl_lake import _extensions

KEYED = {"title": "Towns", "tables": {"towns": {"key": ["name"]}}, "checks": {"small": "FROM towns WHERE people > 99"}}

# The members of a stored record that only fdl reads.
INTERNAL = {"fdl", "written_by", "catalog", "manifest", "ducklake", "assured", "checks", "forgets_snapshots"}
INTERNAL |= {"ids_from", "restored", "settled", "adopted", "pins"}


def fits(value, kind):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return any(fits(value, part) for part in parts)
    if origin is list:
        return isinstance(value, list) and all(fits(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, parts[1]) for item in value.values())
    if not typing.is_typeddict(kind):
        return kind is typing.Any or type(value) is kind
    members = typing.get_type_hints(kind)
    unnamed = INTERNAL if "seq" in members else set()
    return (
        isinstance(value, dict)
        and kind.__required_keys__ <= value.keys() <= members.keys() | unnamed
        and all(fits(value[name], members[name]) for name in value.keys() & members.keys())
    )


@pytest.fixture(autouse=True)
def results_fit_their_types(monkeypatch):
    def checked(method):
        @functools.wraps(method)
        def call(*arguments, **options):
            result = method(*arguments, **options)
            promised = typing.get_type_hints(method, localns={**vars(duckdb), "Unpack": Unpack})["return"]
            assert fits(result, promised), f"{method.__name__} gave {result}"
            return result

        return call

    for kind in (fdl.Repo, fdl.Work):
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            if not name.startswith("_"):
                monkeypatch.setattr(kind, name, checked(method))


def recount(repo, town, people, **how):
    write = repo.write(f"Recount {town}", **how)
    with write as con:
        con.execute("UPDATE towns SET people = ? WHERE name = ?", [people, town])
    return write.version["id"]


def people(repo, rev=None):
    return [row[0] for row in repo.read(rev).sql("SELECT people FROM towns ORDER BY name").fetchall()]


def test_a_result_with_a_missing_extra_or_wrong_member_does_not_fit():
    ref = {"name": "main", "ref": "refs/heads/main", "id": "0"}

    assert fits([ref, ref | {"default": True}], list[fdl.Ref])
    assert not any(fits(wrong, fdl.Ref) for wrong in ({"name": "main"}, ref | {"more": 1}, ref | {"id": 0}))


def test_every_verb_of_the_command_is_in_python_or_left_out():
    usage = subprocess.check_output(["fdl", "--help"], text=True).partition("Commands:")[2].partition("\n\n")[0]
    verbs = {verb.replace("-", "_") for verb in re.findall(r"^  ([a-z-]+)", usage, re.MULTILINE)}
    renamed = {"run": "write", "load": "append", "sql": "connect", "export": "export_file", "import": "import_file"}

    has = {*fdl.__all__, *dir(fdl.Repo), *dir(fdl.Work)}

    assert {verb for verb in verbs if renamed.get(verb, verb) not in has} == {"serve", "vgi", "help"}


def test_a_file_goes_out_and_comes_back(repo):
    exported = repo.export_file("towns", "towns.csv")
    Path("towns.csv").write_text("name,people\nGhent,5\nZürich,2\n", encoding="utf-8")

    assert repo.import_file("towns", "towns.csv", base=exported["base"], key="name")["updated"] == 1
    assert people(repo) == [5, 2]


def test_reading_history(repo):
    second = recount(repo, "Ghent", 5)

    (cell,) = repo.blame("towns", "name = 'Ghent'", column="people")
    assert (cell["version"], cell["before"], cell["value"]) == (second, "1", "5")
    assert [(table["name"], table["rows"]) for table in repo.show("v1")["tables"]] == [("towns", 2)]
    assert [list(row.values()) for row in repo.diff_rows("towns", "v1")] == [["-", "Ghent", 1], ["+", "Ghent", 5]]
    assert [(cell["old"], cell["new"]) for cell in repo.diff_cells("towns", "v1")] == [("1", "5")]
    assert repo.branches() == [{"name": "main", "ref": "refs/heads/main", "id": second, "default": True}]
    assert repo.url(base=Path("/srv/towns")) == f"/srv/towns/versions/{second}/ducklake.duckdb"
    assert repo.show(at=date.today() + timedelta(days=2))["id"] == second
    with pytest.raises(fdl.Error, match="No version existed"):
        repo.log(at=timedelta(days=1))
    con = repo.read()
    con.execute(repo.attach("v1", name="old") + repo.attach(name="tip", follow=True))
    assert con.sql("SELECT (SELECT sum(people) FROM old.towns), sum(people) FROM tip.towns").fetchone() == (3, 7)


def test_picking_undoing_and_going_back(repo):
    recount(repo, "Ghent", 10, new_branch="draft")
    fix = recount(repo, "Zürich", 20, branch="draft")
    own = recount(repo, "Ghent", 5)

    (conflict,) = repo.merge("draft", dry_run=True)["conflicts"]
    assert [(row["ours"], row["theirs"]) for row in conflict["rows"]] == [("5", "10")]
    for plan in (repo.cherry_pick("draft", dry_run=True), repo.undo("main", dry_run=True)):
        assert ([change["table"] for change in plan["changes"]], plan["conflicts"]) == (["main.towns"], [])
    assert len(repo.log(all=True)) == 4
    with pytest.raises(fdl.ConflictError):
        repo.cherry_pick("draft~1")
    with pytest.raises(TypeError, match="dryrun"):
        repo.undo("main", dryrun=True)

    assert (repo.cherry_pick("draft")["picked_from"], people(repo)) == (fix, [5, 20])
    assert (repo.undo("main~1", message="Too few")["undoes"], people(repo)) == (own, [1, 20])
    assert repo.revert(to="v2", branch="draft")["seq"] == 4
    assert repo.revert(to="v2", branch="draft") is None
    assert people(repo, "draft") == [10, 2]


@pytest.mark.parametrize("lands", [False, True])
def test_settling_publishes_once_though_the_revision_has_moved(repo, monkeypatch, lands):
    recount(repo, "Ghent", 10, new_branch="draft")
    recount(repo, "Zürich", 20, branch="draft")
    steps = [
        (lambda: repo.cherry_pick("draft"), [1, 20]),
        (lambda: repo.merge("draft"), [10, 20]),
        (lambda: repo.undo("main"), [1, 20]),
        (lambda: repo.revert(to="main~1"), [10, 20]),
    ]

    for seq, (step, expected) in enumerate(steps, 2):
        with killed_while_publishing(monkeypatch, repo, lands) as raised:
            step()
        assert raised.value.settle()["seq"] == raised.value.settle()["seq"] == seq
        assert people(repo) == expected

    work = repo.checkout("work.sqlite")
    with killed_while_publishing(monkeypatch, repo, lands) as raised:
        work.undo("main")
    raised.value.settle()
    assert (repo.show()["seq"], people(repo), work.status()["stale"]) == (6, [1, 20], False)


def test_declaring_and_checking(repo):
    assert repo.declare(KEYED)["seq"] == 2
    assert repo.declare(KEYED) is None
    recount(repo, "Ghent", 100, check=False)

    assert repo.declarations()["tables"] == [
        {"schema": "main", "name": "towns", "key": ["name"], "stores_files": False}
    ]
    assert repo.show()["declarations"]["title"] == "Towns"
    assert {check["outcome"] for check in repo.check("v2")} == {"passed"}
    assert [check["rows"] for check in repo.check() if check["outcome"] == "failed"] == [[["Ghent", "100"]]]

    Path("lake.toml").write_text("none = true")
    repo.declare(Path("lake.toml"))
    assert repo.check() == []


def test_compacting_expiring_and_pruning(repo):
    first, second = repo.show()["id"], recount(repo, "Ghent", 5)
    assert repo.compact("towns", all=True)["size"]["files"] == 1
    made = datetime.fromisoformat(repo.show("v1")["created_at"].replace("Z", "+00:00")).replace(microsecond=0)

    assert repo.expire(since=made, dry_run=True)["versions"] == []
    assert repo.expire("v1", dry_run=True)["versions"] == repo.expire("v1")["expired"] == [first]
    plan = repo.prune(keep=1, grace=timedelta(0))
    files = [Path(repo.location, file) for file in plan["files"]]
    assert plan["versions"] == [second]
    assert files and all(file.exists() for file in files)

    assert repo.prune(keep=1, grace=timedelta(0), dry_run=False)["deleted_files"] == len(files)
    assert not any(file.exists() for file in files)
    assert people(repo) == [5, 2]


def test_verifying_and_repairing(repo):
    (file,) = Path(repo.location).rglob("*.parquet")
    assert repo.verify(deep=True)["ok"]
    file.unlink()

    plan = repo.repair()
    assert [finding["problem"] for finding in repo.verify()["damage"]] == ["is missing"]
    assert len(repo.repair(dry_run=False)["steps"]) == len(plan["steps"]) > 0
    assert repo.verify()["ok"]

    tip = repo.show()["id"]
    Path(repo.location, "refs/heads/main").write_text("garbled")
    Path(repo.location, "refs.json").unlink()
    assert repo.repair()["undecided"][0]["candidates"][0] == tip
    with pytest.raises(fdl.DamageError, match="Only you can tell"):
        repo.repair(dry_run=False)
    repo.repair(refs={"main": tip}, dry_run=False)
    assert repo.show()["id"] == tip


def test_copying_and_adopting(repo):
    con = duckdb.connect(config=_extensions.settings(["ducklake"]))
    _extensions.load(con, ["ducklake"])
    con.execute(
        "ATTACH 'ducklake:plain.ducklake' AS lake; CREATE TABLE lake.towns AS SELECT 'Rye' AS name, 4 AS people"
    )
    con.close()

    assert repo.mirror(Path("copy"))["versions"] == 1
    assert fdl.open("copy").log() == repo.log()
    assert repo.site(base="https://example.org/towns/", rows=False)["index"] == "https://example.org/towns/index.html"
    assert "Add towns" in Path(repo.location, "index.html").read_text(encoding="utf-8")
    adopted = fdl.init("adopted", source=Path("plain.ducklake"), data_dir="files", message="Adopt")
    assert (adopted.show()["message"], people(adopted)) == ("Adopt", [4])
    assert "/adopted/files/" in adopted.attach()


def test_a_working_catalog_keeps_its_work(repo):
    with repo.checkout(Path("it's.sqlite")).connect() as con:
        con.sql("UPDATE towns SET people = 5 WHERE name = 'Ghent'")
    with pytest.raises(fdl.Error, match="uncommitted"):
        repo.checkout("it's.sqlite")
    work = fdl.open_work("it's.sqlite")
    con = work.connect()
    con.sql("INSERT INTO towns VALUES ('Rye', 4)")

    assert len(list(Path(repo.location).rglob("*.parquet"))) > 2
    assert [change["table"] for change in work.diff()] == ["main.towns"]
    assert work.diff_stat() == [{"table": "main.towns", "added": 1, "removed": 0, "updated": 1}]
    assert (len(work.diff_rows("towns")), len(work.diff_cells("towns"))) == (3, 3)
    assert work.declare(KEYED) == work.declarations()
    assert {check["outcome"] for check in work.check()} == {"passed"}
    waiting = work.commit("Recount", push=False, meta={"source": "census"})["version"]
    assert (work.status()["unpushed"], waiting["meta"]) == ([waiting["id"]], {"source": "census"})

    recount(repo, "Zürich", 20)
    with pytest.raises(fdl.RefusedError):
        work.push()
    assert work.pull()["moved"]
    assert work.push()["published"] == [repo.show()["id"]]
    assert people(repo) == [5, 4, 20]


def test_a_working_catalog_settles_conflicts_with_sql(repo):
    recount(repo, "Ghent", 10, new_branch="draft")
    recount(repo, "Ghent", 5)
    work = repo.checkout("work.sqlite")
    con = work.connect()

    with pytest.raises(fdl.ConflictError):
        work.merge("draft")
    assert work.merge("draft", commit=False)["conflicts"][0]["count"] == work.status()["merge"]["conflicts"] == 1
    assert [(row["base"], row["ours"], row["theirs"]) for row in work.conflicts()] == [("1", "5", "10")]
    con.sql("UPDATE towns SET people = 7 WHERE name = 'Ghent'")
    with pytest.raises(fdl.RefusedError, match="merge is open"):
        work.commit("Meet halfway")
    assert len(work.commit("Meet halfway", resolved=True)["version"]["parents"]) == 2

    recount(repo, "Zürich", 20, branch="draft")
    assert work.cherry_pick("draft", dry_run=True)["version"] is None
    assert people(repo, work.cherry_pick("draft")["version"]["id"]) == [7, 20]
    assert people(repo, work.undo("main")["version"]["id"]) == [7, 2]


def test_clones_sync_and_forks_are_fetched(repo):
    first = repo.log()[0]
    laptop, fork = fdl.clone(repo.location, "laptop", pin=first["pin"]), fdl.clone(repo.location, "fork", depth=1)
    laptop.append("ours", duckdb.sql("SELECT 1 AS n"))
    theirs = repo.append("theirs", duckdb.sql("SELECT 2 AS n"))
    fork.append("fix", duckdb.sql("SELECT 3 AS n"))

    assert laptop.status()["refs"] == [{"ref": "refs/heads/main", "action": "merge", "ahead": 1, "behind": 1}]
    assert laptop.sync(dry_run=True)["merges"] == []
    (merge,) = laptop.sync()["merges"]
    assert repo.read(f"main@{merge['pin']}").sql("FROM ours, theirs").fetchall() == [(1, 2)]
    assert repo.fetch("fork", "main", "pr/1", max_size="5MB")["received"]["versions"] == 1
    assert [version["message"] for version in repo.log("main..pr/1")] == ["Append to fix"]
    assert repo.move_branch("main", "main~1")["previous"] == merge["id"]
    assert repo.verify(pin=f"main@{theirs['pin']}")["ok"]
    with pytest.raises(fdl.DamageError, match="has the pin"):
        repo.read(f"main@{merge['pin']}")
