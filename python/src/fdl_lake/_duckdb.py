"""Prepares the user's own DuckDB for a lake."""

from __future__ import annotations

import os
import tempfile
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ._errors import Error

# duckdb and botocore are imported late, since the `fdl` command starts through this package.
if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect() -> DuckDBPyConnection:
    """In a program that `fdl run` started, returns a connection that has the job's lake in use."""
    attach, data_path = job()
    return use(start(data_path, writing=True), attach)


def job() -> tuple[str, str]:
    """The ATTACH and the data path that `fdl run` handed to this program."""
    if "FDL_ATTACH" not in os.environ:
        raise Error("FDL_ATTACH is not set", "Start this program with: fdl run REPO -m MESSAGE -- PROGRAM")
    return os.environ["FDL_ATTACH"], os.environ["FDL_DATA_PATH"]


def start(location: str, *, writing: bool) -> DuckDBPyConnection:
    """Opens a DuckDB that can reach a location, and whose default database, `lake`, is yet to be attached."""
    import duckdb

    # A cursor ignores USE, so what pandas or dlt write through one would be lost in `memory`. DuckDB 1.5 starts
    # a cursor in the database that has the first one's name, and 2.0 in the oldest that is still attached.
    with tempfile.TemporaryDirectory() as folder:
        con = duckdb.connect(os.path.join(folder, "lake.duckdb"), config={"temp_directory": ".tmp", **settings()})
        con.execute("ATTACH ':memory:' AS placeholder; USE placeholder; DETACH lake")
    prepare(con, location, writing=writing)
    return con


def use(con: DuckDBPyConnection, attach: str) -> DuckDBPyConnection:
    con.execute(attach)
    con.execute("USE lake; DETACH placeholder")
    return con


def settings() -> dict[str, str]:
    """What DuckDB must be told as it starts."""
    return {"allow_unsigned_extensions": "true"} if _extension_dir() else {}


def prepare(con: DuckDBPyConnection, location: str, *, writing: bool) -> None:
    """Loads the extensions and makes the secret that a lake at this location needs."""
    _load(con, "ducklake")
    if writing:
        _load(con, "sqlite_scanner")
    scheme = location.partition("://")[0].lower()
    if scheme in ("s3", "http", "https"):
        _load(con, "httpfs")
    if scheme == "s3":
        secret = _s3_secret(location)
        # As parameters, the keys appear in no error message.
        options = ", ".join(f"{name} ?" for name in secret)
        con.execute(f"CREATE SECRET fdl (TYPE s3, SCOPE ?, {options})", [location, *secret.values()])


def give_token(con: DuckDBPyConnection, url: str, secret: str | None) -> None:
    """Runs the `CREATE SECRET` that `fdl url` prints, which it does only for an address that FDL_TOKEN is for."""
    address = urlsplit(url)
    if not secret or address.scheme not in ("http", "https"):
        return
    from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

    proxied = getproxies_environment().keys() & {"http", "all"} and not proxy_bypass_environment(address.hostname)
    if address.scheme == "http" and proxied:
        raise Error(
            "DuckDB would send FDL_TOKEN through a proxy, which could read it", f"Add {address.hostname} to no_proxy."
        )
    con.execute(secret.replace("'<token>'", "?", 1), [os.environ["FDL_TOKEN"].strip()])


def _extension_dir() -> str:
    return os.environ.get("FDL_EXTENSION_DIR", "").strip()


def _load(con: DuckDBPyConnection, name: str) -> None:
    import duckdb

    try:
        if folder := _extension_dir():
            con.load_extension(os.path.abspath(os.path.join(folder, f"{name}.duckdb_extension")))
        else:
            con.install_extension(name)
            con.load_extension(name)
    except duckdb.Error as problem:
        raise Error(
            f"DuckDB cannot load its {name} extension: {problem}",
            f"Connect to the internet once, or point FDL_EXTENSION_DIR at a folder that has {name}.duckdb_extension"
            f" for DuckDB {duckdb.__version__}.",
        ) from problem


def _s3_secret(location: str) -> dict[str, str]:
    import botocore.exceptions
    import botocore.session

    try:
        session = botocore.session.Session()
        # botocore does not read AWS_REGION.
        client = session.create_client("s3", region_name=os.environ.get("AWS_REGION") or None).meta
        credentials = session.get_credentials()
        keys = credentials and credentials.get_frozen_credentials()
    except (botocore.exceptions.BotoCoreError, ValueError) as problem:
        raise Error(f"The AWS settings cannot be used: {problem}", "Check the AWS_ variables and ~/.aws.") from problem
    secret = {"REGION": client.region_name.replace("aws-global", "us-east-1")}
    endpoint = urlsplit(client.endpoint_url)
    if not endpoint.netloc.endswith(".amazonaws.com") or "." in urlsplit(location).netloc:
        secret["ENDPOINT"] = endpoint.netloc + endpoint.path.rstrip("/")
        secret["URL_STYLE"] = "path"
        secret["USE_SSL"] = str(endpoint.scheme == "https")
    if keys:
        secret |= {"KEY_ID": keys.access_key, "SECRET": keys.secret_key, "SESSION_TOKEN": keys.token or ""}
    return secret
