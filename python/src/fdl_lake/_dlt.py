"""Makes dlt safe in a job."""

import contextlib
import os
import tempfile
from collections.abc import Iterator


@contextlib.contextmanager
def during_job() -> Iterator[None]:
    """In its usual folder dlt would remember a load that was never published, and then skip those rows."""
    if "DLT_DATA_DIR" in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DLT_DATA_DIR"] = folder
        try:
            yield
        finally:
            os.environ.pop("DLT_DATA_DIR", None)
