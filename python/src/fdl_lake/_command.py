"""Runs the `fdl` command that the wheel holds: in the worker, or in place of this process."""

import contextlib
import json
import logging
import os
import queue
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import _extensions, _worker
from ._errors import Error, OutcomeUnknownError, failure

Option = bool | int | str | os.PathLike[str] | Sequence[str] | None

_CANCEL_SECONDS = 3
_log = logging.getLogger("fdl_lake")


def main() -> None:
    os.execve(_worker.LAUNCHER, [_worker.LAUNCHER, *sys.argv[1:]], os.environ | _extensions.environment())


def words(name: str, *arguments: str | None, **options: Option) -> list[str]:
    """Spells a command so that no value can be taken for an option."""
    line = [name, "--json"]
    for option, value in options.items():
        flag = "--" + option.replace("_", "-")
        if value is True:
            line.append(flag)
        elif isinstance(value, Sequence) and not isinstance(value, str):
            line += [f"{flag}={each}" for each in value]
        elif value is not None and value is not False:
            line.append(f"{flag}={value}")
    return [*line, "--", *(str(argument) for argument in arguments if argument is not None)]


class Call:
    """A request that the worker is running. `sent` has the versions that it has begun to publish."""

    def __init__(self, **request: Any) -> None:
        self.sent: list[str] = []
        self._end: _worker.Event | None = None
        self._worker, self._id, self._inbox = _worker.start(request)

    def signal(self, word: str) -> None:
        self._worker.send({"id": self._id, "signal": word})

    def job(self) -> _worker.Event | None:
        """Waits for the working catalog of a `run`. Returns None if the call ends first."""
        try:
            return self._wait(None)
        except BaseException as stop:
            self._cancel(stop)
            raise

    def finish(self, settle: Callable[[], Any] | None = None, *, accept: Sequence[int] = ()) -> Any:
        """Returns the result or raises the failure. An exit code in `accept` is a result too."""
        # A run that is abandoned early may still announce its job.
        while self.job():
            pass
        assert self._end is not None
        error: Error
        if "death" in self._end and self.sent:
            error = OutcomeUnknownError(f"{self._end['death']}\nIt was publishing {self.sent[-1]}")
        elif "death" in self._end:
            error = Error(self._end["death"], "It published no version. The next call starts another worker.")
        elif self._end["status"] == 0 or (self._end["status"] in accept and self._end["stdout"]):
            for note in self._end["stderr"].splitlines():
                _log.log(logging.WARNING if note.startswith("warning: ") else logging.INFO, "%s", note)
            return json.loads(self._end["stdout"])
        else:
            error = failure(self._end["status"], self._end["stdout"], self._end["stderr"])
        if isinstance(error, OutcomeUnknownError) and settle:
            error.settle_by(settle)
        raise error

    def _wait(self, seconds: float | None) -> _worker.Event | None:
        while self._end is None:
            event = self._inbox.get(timeout=seconds)
            if "attach" in event:
                return event
            if "publishing" in event:
                self.sent.append(event["publishing"])
            else:
                self._end = event
        return None

    def _cancel(self, stop: BaseException) -> None:
        """The worker begins no publish after this, but one that is under way may still land."""
        self.signal("cancel")
        with contextlib.suppress(queue.Empty):
            while self._wait(_CANCEL_SECONDS):
                pass
        if self.sent:
            done = self._end is not None and self._end.get("status") == 0
            note = f"fdl {'had already' if done else 'may have'} published {self.sent[-1]}"
            _log.warning("%s", note)
            stop.args = (*stop.args, note)


def call(name: str, *arguments: str | None, **options: Option) -> Any:
    """Runs a command that is safe to repeat."""
    return Call(words=words(name, *arguments, **options)).finish(lambda: call(name, *arguments, **options))
