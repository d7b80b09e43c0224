"""An exception for each exit code of the command."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from ._records import Check, Conflict


class Error(Exception):
    """fdl failed. `message` says why, and `hint` what to do next."""

    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class UsageError(Error):
    """An argument is wrong."""

    exit_code = 2


class RefusedError(Error):
    """The branch has moved, the changes conflict or the name is taken. Nothing was published."""

    exit_code = 3


class ConflictError(RefusedError):
    """Two sets of changes cannot be combined."""

    conflicts: Sequence[Conflict] = ()


class OutcomeUnknownError(Error):
    """The version may have been published. Call `settle` instead of writing again."""

    exit_code = 4
    _settle: Callable[[], Any] | None = None

    def settle(self) -> Any:
        """Finishes the call, publishing it unless it already is, and returns its result. It may be repeated."""
        if self._settle is None:
            raise Error("This outcome cannot be settled from here", self.hint)
        return self._settle()

    def settle_by(self, finish: Callable[[], Any]) -> None:
        self._settle = finish
        self.hint = f"Call settle() on this error: it finds out, and never publishes twice.\n{self.hint}".strip()

    def __reduce__(self) -> tuple[Any, ...]:
        # What settles it stays in this process.
        return type(self), (self.message, self.hint)


class DamageError(Error):
    """A stored file is missing, cannot be read or fails its hash."""

    exit_code = 5


class CheckFailedError(Error):
    """A declared check failed. Nothing was published."""

    exit_code = 6
    checks: Sequence[Check] = ()


class InputsUnchanged(Error):
    """A `write` with `if_inputs_changed` had nothing to do, so its block did not run."""

    exit_code = 0


_BY_CODE = {kind.exit_code: kind for kind in (UsageError, RefusedError, OutcomeUnknownError, DamageError)}


def failure(status: int, stdout: str, stderr: str) -> Error:
    """Reads what a failed command printed."""
    report = re.search(r"^error: (.*)\nhint: (.*)", stderr, re.MULTILINE | re.DOTALL)
    if report is None:
        stopped = f"fdl ended with status {status}\n{stderr}".strip()
        return Error(stopped, "If it was publishing, the log tells whether it finished.")
    message, hint = report[1], report[2].strip()
    if status in (RefusedError.exit_code, CheckFailedError.exit_code):
        # The later lines are commands for a working catalog that is gone.
        hint = hint.partition("\n")[0]
        details = json.loads(stdout or "{}")
        if "checks" in details:
            failed = CheckFailedError(message, hint)
            failed.checks = details["checks"]
            return failed
        if "conflicts" in details:
            conflict = ConflictError(message, hint)
            conflict.conflicts = details["conflicts"]
            return conflict
    return _BY_CODE.get(status, Error)(message, hint)
