"""The command's JSON, as plain dictionaries. Each may have more members than are named here."""

from typing import Any, TypedDict

Change = dict[str, Any]
"""One change to a definition or to data. Its members depend on its `kind`."""

Key = dict[str, str | None]
"""A row's key or, if its table has none, all its values. They are text, as the values of cells are."""


class _Name(TypedDict):
    name: str


class Author(_Name, total=False):
    email: str


class _Record(TypedDict):
    id: str
    seq: int
    parents: list[str]
    created_at: str
    author: Author
    message: str


class Input(TypedDict):
    """A version of another repository that a job has read."""

    name: str
    repository: str
    version: str
    seq: int
    pin: str


class Version(_Record, total=False):
    """A version's record. Only `Repo.log` and `Repo.show` are sure to give `refs` and `expired`."""

    pin: str
    repaired: bool
    changes: list[Change]
    size: dict[str, int]
    meta: dict[str, str]
    inputs: list[Input]
    rebuilt: list[str]
    picked_from: str
    undoes: str
    reverted_to: str
    refs: list[str]
    expired: bool


class _Default(TypedDict, total=False):
    default: bool


class Ref(_Default):
    """A branch or tag. Only the default branch has `default`, and only in `Repo.branches`."""

    name: str
    ref: str
    id: str


class _Redefined(TypedDict, total=False):
    definition: list[Change]


class RowCounts(_Redefined):
    table: str
    added: int
    removed: int
    updated: int


class CellChange(TypedDict):
    change: str
    key: Key
    column: str
    old: str | None
    new: str | None


class CellOrigin(TypedDict):
    """A cell, and the version that gave it its value. `name` is that version's, such as `v3`."""

    key: Key
    column: str
    value: str | None
    change: str
    before: str | None
    version: str
    name: str
    author: Author
    created_at: str
    message: str


class ConflictRow(TypedDict):
    kind: str
    key: Key
    column: str | None
    base: str | None
    ours: str | None
    theirs: str | None


class OpenConflict(TypedDict):
    """One that is not about rows has a `detail` and no `key`."""

    table: str
    kind: str
    key: Key | None
    column: str | None
    base: str | None
    ours: str | None
    theirs: str | None
    detail: str | None


class Conflict(TypedDict):
    table: str
    reason: str
    detail: str
    rows: list[ConflictRow]
    count: int


class Check(TypedDict):
    name: str
    outcome: str
    detail: str
    columns: list[str]
    rows: list[list[str | None]]
    count: int


class MergeResult(TypedDict):
    """What a merge, cherry-pick or undo did, or would do. `version` is None unless it published one."""

    version: Version | None
    up_to_date: bool
    changes: list[Change]
    conflicts: list[Conflict]


class _Merging(TypedDict, total=False):
    merge: str


class TableRules(_Merging):
    schema: str
    name: str
    key: list[str]
    stores_files: bool


class _About(TypedDict, total=False):
    iceberg: dict[str, Any]
    warnings: dict[str, str]
    ignore: list[str]
    retention: dict[str, str]
    title: str
    description: str
    license: str
    source: str


class Declarations(_About):
    allow_breaking: bool
    tables: list[TableRules]
    checks: dict[str, str]


class _Comment(TypedDict, total=False):
    comment: str


class Column(_Comment):
    name: str
    type: str
    nullable: bool


class Table(_Comment):
    schema: str
    name: str
    rows: int
    files: int
    bytes: int
    columns: list[Column]


class ShowResult(Version, total=False):
    """An expired version has no `tables`, and one that declares nothing has no `declarations`."""

    tables: list[Table]
    declarations: Declarations


class OpenMerge(TypedDict):
    source: str
    conflicts: int
    kind: str


class Status(TypedDict):
    repository: str
    branch: str | None
    base: str | None
    tip: str | None
    stale: bool
    unpushed: list[str]
    dirty: bool
    changes: list[Change]
    merge: OpenMerge | None


class PushResult(TypedDict):
    branch: str | None
    published: list[str]
    rebases: int


class _Pushed(TypedDict, total=False):
    branch: str | None
    rebases: int


class CommitResult(_Pushed):
    """`version` is None if nothing changed. A commit that is not pushed has no `branch` or `rebases`."""

    version: Version | None
    published: list[str]


class PullResult(TypedDict):
    version: Version | None
    moved: bool
    unpushed: list[str]


class ExpirePlan(TypedDict):
    dry_run: bool
    versions: list[str]
    unreachable: list[str]
    files: list[str]
    bytes: int
    resumes: bool


class ExpireResult(TypedDict):
    dry_run: bool
    expired: list[str]
    spared: list[str]
    deleted_files: int
    bytes: int
    failures: dict[str, str]


class _NotFreed(TypedDict):
    young_bytes: int
    pinned_bytes: int
    stray_files: list[str]
    stray_bytes: int
    stray_versions: list[str]
    retired: list[str]
    retired_bytes: int


class PrunePlan(ExpirePlan, _NotFreed):
    """What a prune would free, and what it would not."""


class PruneResult(ExpireResult, _NotFreed):
    """What a prune freed, and what it did not."""


class Finding(TypedDict):
    path: str
    problem: str
    versions: list[str]


class VerifyResult(TypedDict):
    ok: bool
    deep: bool
    versions: int
    files: int
    bytes: int
    damage: list[Finding]
    warnings: list[Finding]


class RepairStep(TypedDict):
    path: str
    action: str


class UndecidedRef(TypedDict):
    """A ref that cannot be read, and the versions that it may have named, the likeliest first."""

    ref: str
    candidates: list[str]


class _Copies(TypedDict, total=False):
    copies: str


class RepairResult(_Copies):
    """`copies` is the folder that keeps what the repair replaced, if it replaced anything."""

    dry_run: bool
    steps: list[RepairStep]
    undecided: list[UndecidedRef]


class MirrorResult(TypedDict):
    location: str
    versions: int
    files: int
    bytes: int
    updated: list[str]
    only_in_target: list[str]
    warnings: list[str]


class MovedBranch(Ref):
    """`previous` is the version that it named before."""

    previous: str


class Copied(TypedDict):
    versions: int
    files: int
    bytes: int


class _Left(TypedDict, total=False):
    note: str


class Standing(_Left):
    """One ref of a clone against its origin. `action` is none, bring, send, merge or, with a `note`, leave."""

    ref: str
    action: str
    ahead: int
    behind: int


class CloneStatus(TypedDict):
    repository: str
    origin: str
    refs: list[Standing]


class SyncResult(TypedDict):
    """`refs` tells how they stood before. `read_only` means that the origin could not take the clone's work."""

    origin: str
    dry_run: bool
    refs: list[Standing]
    merges: list[Version]
    received: Copied
    sent: Copied
    read_only: bool
    warnings: list[str]


class FetchResult(TypedDict):
    branch: str
    version: Version
    moved: bool
    received: Copied


class SiteResult(TypedDict):
    index: str
    pages: int
    written: int
    removed: int
