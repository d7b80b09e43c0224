"""The methods of `Repo` that take a table to a file and back."""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict, cast

from ._command import call
from ._records import Version


class ExportResult(TypedDict):
    """`base` is the id of the version that the rows are from."""

    base: str
    rows: int


class ImportResult(TypedDict):
    """`version` is None for a dry run, and if nothing changed. The counts are of rows."""

    version: Version | None
    table: str
    added: int
    removed: int
    updated: int
    created: bool


class Sheets:
    location: str

    def export_file(
        self, table: str, file: str | os.PathLike[str], *, ref: str | None = None, force: bool = False
    ) -> ExportResult:
        """Writes a table to an .xlsx, .csv or .parquet file. `force` replaces one that is there."""
        return cast(ExportResult, call("export", self.location, table, os.path.abspath(file), ref=ref, force=force))

    def import_file(
        self,
        table: str,
        file: str | os.PathLike[str],
        *,
        message: str | None = None,
        base: str | None = None,
        branch: str | None = None,
        key: str | Sequence[str] | None = None,
        dry_run: bool = False,
        ours: bool = False,
        theirs: bool = False,
        missing: Literal["delete", "keep"] | None = None,
        dates: Literal["dmy", "mdy"] | None = None,
        decimal: Literal["point", "comma"] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        as_typed: bool = False,
        author: str | None = None,
        check: bool = True,
    ) -> ImportResult:
        """Publishes what a file changed since `base`, by key. Ours is the branch, and theirs is the file."""
        done = call(
            "import",
            self.location,
            table,
            os.path.abspath(file),
            message=message,
            base=base,
            branch=branch,
            key=key,
            dry_run=dry_run,
            ours=ours,
            theirs=theirs,
            missing=missing,
            dates=dates,
            decimal=decimal,
            encoding=encoding,
            sheet=sheet,
            as_typed=as_typed,
            author=author,
            no_check=not check,
        )
        return cast(ImportResult, done)
