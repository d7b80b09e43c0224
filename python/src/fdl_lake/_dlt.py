"""Knows when a job is under way, and prepares dlt for it without importing dlt."""

import contextlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator

_lock = threading.Lock()
_open_blocks = 0
_new_folder: str | None = None


def in_job() -> bool:
    """Whether `fdl run` started this program, or one of its write blocks is open."""
    return _open_blocks > 0 or "FDL_CATALOG" in os.environ


@contextlib.contextmanager
def during_job() -> Iterator[None]:
    """Does for a write block what `fdl run` does for its program. Blocks may overlap, in any threads."""
    global _open_blocks, _new_folder
    # If dlt is imported later, it loads _dlt_plugin, which installs the guard.
    if "dlt.pipeline" in sys.modules:
        from . import _dlt_guard

        _dlt_guard.start_job()
    with _lock:
        # A new folder holds nothing from a job that failed, so the guard never has to stop a pipeline there.
        if "DLT_DATA_DIR" not in os.environ:
            os.environ["DLT_DATA_DIR"] = _new_folder = _new_folder or tempfile.mkdtemp(prefix="fdl-dlt-")
        _open_blocks += 1
    try:
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if _open_blocks == 0 and _new_folder:
                if os.environ.get("DLT_DATA_DIR") == _new_folder:
                    del os.environ["DLT_DATA_DIR"]
                shutil.rmtree(_new_folder, ignore_errors=True)
                _new_folder = None
