"""Prepares the user's own DuckDB for a lake."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import threading
import time
import weakref
from typing import TYPE_CHECKING, Any, cast

from . import _extensions
from ._command import Call
from ._errors import Error
from ._records import Input, Version

# duckdb is imported late, since the `fdl` command starts through this package.
if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Some sources renew keys only 15 seconds before they expire.
_SECONDS_BETWEEN_LOOKS = 2

_versions: weakref.WeakKeyDictionary[DuckDBPyConnection, Version] = weakref.WeakKeyDictionary()


def version_of(con: DuckDBPyConnection) -> Version:
    """The version that a connection from `Repo.read` shows. In SQL, its id is `getvariable('fdl_version')`."""
    if con not in _versions:
        raise Error("This connection shows no one version", "Give one that Repo.read returned.")
    return _versions[con]


def read(location: str, found: dict[str, Any]) -> DuckDBPyConnection:
    """Attaches what `fdl url` has found."""
    con = use(start(location, writing=False), found["attach"])
    con.execute(f"SET VARIABLE fdl_version = '{found['version']['id']}'")
    _versions[con] = found["version"]
    return con


def connect() -> DuckDBPyConnection:
    """In a program that `fdl run` started, returns a connection that has the job's lake in use."""
    attach, data_path = job()
    con = start(data_path, writing=True)
    reach_inputs(con, job_inputs())
    return use(con, attach)


def job() -> tuple[str, str]:
    """The ATTACH and the data path that `fdl run` handed to this program."""
    if "FDL_ATTACH" not in os.environ:
        raise Error("FDL_ATTACH is not set", "Start this program with: fdl run REPO -m MESSAGE -- PROGRAM")
    return os.environ["FDL_ATTACH"], os.environ["FDL_DATA_PATH"]


def job_inputs() -> list[Input]:
    return cast(list[Input], json.loads(os.environ.get("FDL_INPUTS", "[]")))


def reach_inputs(con: DuckDBPyConnection, inputs: list[Input]) -> None:
    for other in inputs:
        prepare(con, other["repository"], writing=False)


def start(location: str, *, writing: bool) -> DuckDBPyConnection:
    """Opens a DuckDB that can reach a location, and whose default database, `lake`, is yet to be attached."""
    import duckdb

    # A cursor ignores USE, so what pandas or dlt write through one would be lost in `memory`. DuckDB 1.5 starts
    # a cursor in the database that has the first one's name, and 2.0 in the oldest that is still attached.
    with tempfile.TemporaryDirectory() as folder:
        first = os.path.join(folder, "lake.duckdb")
        settings = _extensions.settings(_extensions.needed(location, writing=writing))
        con = duckdb.connect(first, config={"temp_directory": ".tmp", **settings})
        con.execute("ATTACH ':memory:' AS placeholder; USE placeholder; DETACH lake")
    prepare(con, location, writing=writing)
    return con


def use(con: DuckDBPyConnection, attach: str) -> DuckDBPyConnection:
    con.execute(attach)
    con.execute("USE lake; DETACH placeholder")
    return con


def prepare(con: DuckDBPyConnection, location: str, *, writing: bool) -> None:
    """Loads the extensions that a lake at this location needs, and reaches its store as the command does."""
    access = _access(location) if "://" in location else None
    # A proxy must be set before an extension is downloaded.
    for name, value in access["settings"].items() if access else ():
        _run_privately(con, f"SET GLOBAL {name} = '" + value.replace("'", "''") + "'")
    _extensions.load(con, _extensions.needed(location, writing=writing))
    if access:
        for statement in access["setup"]:
            _run_privately(con, statement)
        if access["expires"]:
            arguments = (weakref.ref(con), location, access["setup"])
            threading.Thread(target=_renew_keys, args=arguments, name="fdl-keys", daemon=True).start()


def _access(location: str) -> dict[str, Any]:
    return cast(dict[str, Any], Call(access=location).finish())


def _run_privately(con: DuckDBPyConnection, statement: str) -> None:
    """DuckDB's error can quote the statement, keys and all, so it must not even be this one's context."""
    import duckdb

    with contextlib.suppress(duckdb.Error):
        con.execute(statement)
        return
    raise Error("DuckDB did not accept the store's settings", "Check the endpoint, the region and the credentials.")


def _renew_keys(alive: weakref.ref[DuckDBPyConnection], location: str, applied: list[str]) -> None:
    """Hands a DuckDB its store's new keys, until it is closed or dropped."""
    import duckdb

    while alive() is not None:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        try:
            if con := alive():
                with con.cursor() as own:
                    for statement in (setup := _access(location)["setup"]):
                        if statement not in applied:
                            _run_privately(own, statement)
                applied = setup
        except duckdb.ConnectionException:
            return
        except Error:
            # The old keys may last a while. A statement that they fail says so.
            time.sleep(30)
        con = None
