"""The one child that runs this process's commands. docs/architecture.md lists its messages."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import json
import os
import queue
import re
import subprocess
import tempfile
import threading
from typing import Any

from . import _extensions
from ._errors import Error

LAUNCHER = os.path.join(os.path.dirname(__file__), "runtime", "bin", "fdl")

Event = dict[str, Any]

_EVENT_MARK = b"\x1e"
_READ_BY_FDL = re.compile(r"(FDL|AWS|JAVA|JDK|XDG|GIT)_.*|.*_PROXY|HOME|TMPDIR|TZ", re.IGNORECASE)


class Worker:
    """A running `fdl worker`. Safe to share between threads."""

    def __init__(self, surroundings: dict[str, str]) -> None:
        self.surroundings = surroundings
        self.is_alive = True
        self._is_retired = False
        self._ids = itertools.count(1)
        self._inboxes: dict[int, queue.SimpleQueue[Event]] = {}
        self._lock = threading.Lock()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            # In a session of its own, Ctrl-C reaches only Python, which decides what it means.
            self._process = subprocess.Popen(
                [LAUNCHER, "worker", str(os.getpid())],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                env=os.environ | _extensions.environment(),
                start_new_session=True,
            )
        except OSError as problem:
            raise Error(f"fdl cannot be started: {problem}", "Install the wheel again.") from problem
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # A thread does the writing, so that Ctrl-C cannot leave half a request in the pipe.
        for work in (self._write, self._read):
            threading.Thread(target=work, name="fdl-worker", daemon=True).start()

    def start(self, request: Event) -> tuple[int, queue.SimpleQueue[Event]] | None:
        """Returns the call's id and its events, or None if this worker takes no more."""
        with self._lock:
            if self._is_retired or not self.is_alive or self._process.poll() is not None:
                return None
            number = next(self._ids)
            inbox = self._inboxes[number] = queue.SimpleQueue()
        self.send({"id": number, **request})
        return number, inbox

    def send(self, message: Event) -> None:
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def retire(self) -> None:
        """Has it end once its calls have."""
        with self._lock:
            self._is_retired = True
            if not self._inboxes:
                self._outbox.put(None)

    def stop(self) -> None:
        """Cancels its calls, and waits while they clean up."""
        self._outbox.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(10)

    def disown(self) -> None:
        """In a forked child, lets go of the parent's pipes."""
        for pipe in (self._process.stdin, self._process.stdout):
            if pipe is not None:
                pipe.close()
        self._process.returncode = 0

    def _write(self) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError), self._process.stdin as pipe:
            for line in iter(self._outbox.get, None):
                while line:
                    line = line[pipe.write(line) :]

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe, open(pipe.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                if line.startswith(_EVENT_MARK) and line.endswith(b"\n"):
                    self._deliver(json.loads(line[1:]))
        status = self._process.wait()
        self._outbox.put(None)
        with self._lock, self._stderr as stderr:
            self.is_alive = False
            stderr.seek(0)
            death = f"fdl's worker ended with status {status}\n{stderr.read(2000).decode(errors='replace')}".strip()
            for inbox in self._inboxes.values():
                inbox.put({"death": death})

    def _deliver(self, event: Event) -> None:
        with self._lock:
            self._inboxes[event["id"]].put(event)
            if "status" in event:
                del self._inboxes[event["id"]]
                if self._is_retired and not self._inboxes:
                    self._outbox.put(None)


_lock = threading.Lock()
_workers: list[Worker] = []


def start(request: Event) -> tuple[Worker, int, queue.SimpleQueue[Event]]:
    """Hands a request to the worker. A new one starts if that has died, or would not act as the command now does."""
    surroundings = {name: os.environ[name] for name in os.environ if _READ_BY_FDL.fullmatch(name)}
    with contextlib.suppress(FileNotFoundError):
        surroundings["."] = os.getcwd()
    with _lock:
        if _workers and _workers[-1].surroundings == surroundings and (call := _workers[-1].start(request)):
            return _workers[-1], *call
        _workers[:] = [worker for worker in _workers if worker.is_alive]
        for worker in _workers:
            worker.retire()
        worker = Worker(surroundings)
        _workers.append(worker)
        if call := worker.start(request):
            return worker, *call
    raise Error("fdl's worker ended as it started", "Run fdl --version, which tells why.")


@atexit.register
def _stop_all() -> None:
    for worker in _workers:
        worker.stop()


def _forget_in_child() -> None:
    global _lock
    _lock = threading.Lock()
    for worker in _workers:
        worker.disown()
    _workers.clear()


os.register_at_fork(after_in_child=_forget_in_child)
