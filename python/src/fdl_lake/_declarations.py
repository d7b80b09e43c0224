"""Hands declarations to the command, which reads them from a TOML file."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

from ._errors import UsageError

Declared = str | os.PathLike[str] | Mapping[str, Any]
"""The path of a TOML file, or a dictionary with the same members."""


@contextlib.contextmanager
def as_file(declared: Declared | None) -> Iterator[str | None]:
    if not isinstance(declared, Mapping):
        yield None if declared is None else os.fspath(declared)
        return
    import tomli_w

    with tempfile.NamedTemporaryFile(suffix=".toml") as file:
        try:
            file.write(tomli_w.dumps(declared).encode())
        except TypeError as problem:
            raise UsageError(f"The declarations cannot be read: {problem}", "Use text, lists and booleans.") from None
        file.flush()
        yield file.name
