"""Prepares the user's own DuckDB for a lake."""

from __future__ import annotations

import os
import tempfile
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from . import _extensions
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
        first = os.path.join(folder, "lake.duckdb")
        con = duckdb.connect(first, config={"temp_directory": ".tmp", **_extensions.settings()})
        con.execute("ATTACH ':memory:' AS placeholder; USE placeholder; DETACH lake")
    prepare(con, location, writing=writing)
    return con


def use(con: DuckDBPyConnection, attach: str) -> DuckDBPyConnection:
    con.execute(attach)
    con.execute("USE lake; DETACH placeholder")
    return con


def prepare(con: DuckDBPyConnection, location: str, *, writing: bool) -> None:
    """Loads the extensions and makes the secret that a lake at this location needs."""
    _extensions.load(con, "ducklake")
    if writing:
        _extensions.load(con, "sqlite_scanner")
    scheme = location.partition("://")[0].lower()
    if scheme in ("s3", "http", "https"):
        _extensions.load(con, "httpfs")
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
