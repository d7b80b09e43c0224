"""Spells Python's values as the command reads them."""

import math
import os
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

Place = str | os.PathLike[str]
"""A path or, for a repository, an address such as `s3://bucket/prefix/`."""

Time = str | date | timedelta
"""A datetime, which is local if it has no zone; a date's start; a time that long ago; or text such as `yesterday`."""

Tables = bool | str | Sequence[str]
"""Where one side wins a conflict: everywhere if True, else in the tables that are named."""


def place(value: Place) -> str:
    """Makes a path absolute, so that it outlasts a change of folder."""
    path = os.path.expanduser(value)
    return path if "://" in path else os.path.abspath(path)


def time(value: Time | None) -> str | None:
    if isinstance(value, timedelta):
        return f"{math.ceil(value.total_seconds())}s"
    return value.isoformat() if isinstance(value, date) else value


def since(value: Time | None) -> str | None:
    """The command takes a whole second for its end, which would leave out the versions made during it."""
    return value.isoformat(timespec="microseconds") if isinstance(value, datetime) else time(value)


def pairs(members: Mapping[str, str] | None) -> list[str]:
    return [f"{key}={value}" for key, value in (members or {}).items()]


def require_known(given: Mapping[str, Any], known: type) -> None:
    """Python does not check the names in `**arguments` against their TypedDict."""
    if unknown := given.keys() - known.__annotations__.keys():
        raise TypeError(f"Unexpected argument {min(unknown)!r}")
