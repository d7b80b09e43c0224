"""Starts the `fdl` command that the wheel holds."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from . import _extensions
from ._errors import Error, failure

LAUNCHER = os.path.join(os.path.dirname(__file__), "runtime", "bin", "fdl")

Option = bool | int | str | os.PathLike[str] | Sequence[str] | None

_log = logging.getLogger("fdl_lake")


def main() -> None:
    os.execve(LAUNCHER, [LAUNCHER, *sys.argv[1:]], os.environ | _extensions.environment())


def words(name: str, *arguments: str | None, **options: Option) -> list[str]:
    """Spells a command so that no value can be taken for an option."""
    line = [LAUNCHER, name, "--json"]
    for option, value in options.items():
        flag = "--" + option.replace("_", "-")
        if value is True:
            line.append(flag)
        elif isinstance(value, Sequence) and not isinstance(value, str):
            line += [f"{flag}={each}" for each in value]
        elif value is not None and value is not False:
            line.append(f"{flag}={value}")
    return [*line, "--", *(argument for argument in arguments if argument is not None)]


class Command:
    """A running fdl."""

    def __init__(self, line: list[str]) -> None:
        self._notes = b""
        pipe = subprocess.PIPE
        try:
            # In a session of its own, Ctrl-C reaches only Python, which decides what it means.
            environment = os.environ | _extensions.environment()
            self._process = subprocess.Popen(
                line, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
            )
        except OSError as problem:
            raise Error(
                f"fdl cannot be started: {problem}", "Shorten a very long argument, or install the wheel again."
            ) from problem

    def wait_for(self, mark: str) -> str | None:
        """Returns the rest of the first line of stderr that starts with `mark`, or None if fdl ends first."""
        assert self._process.stderr is not None
        for line in self._process.stderr:
            if line.startswith(mark.encode()):
                return line.decode().removeprefix(mark)
            self._notes += line
        return None

    def finish(self, answer: bytes = b"") -> Any:
        """Sends the last input, and returns the result or raises the failure."""
        try:
            stdout, stderr = self._process.communicate(answer)
        except BaseException:
            self._process.terminate()
            self._process.wait()
            raise
        notes = (self._notes + stderr).decode(errors="replace")
        if self._process.returncode != 0:
            raise failure(self._process.returncode, stdout.decode(errors="replace"), notes)
        for note in notes.splitlines():
            _log.log(logging.WARNING if note.startswith("warning: ") else logging.INFO, "%s", note)
        return json.loads(stdout)


def call(name: str, *arguments: str | None, **options: Option) -> Any:
    return Command(words(name, *arguments, **options)).finish()
