"""Works out what a change means for each of a file's three versions: committed, staged and on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.text.changes import Change, carry
from workbench.text.file import encode
from workbench.vcs.filters import Filters, as_stored
from workbench.vcs.index import NEW_FILE_MODE, SCRIPT_MODE, index_entries
from workbench.vcs.repository import Repository
from workbench.vcs.worktree import read_disk


@dataclass(frozen=True)
class Versions:
    """One change, as it falls on the committed file and on the one on disk. It is known to fit the staged one too."""

    committed: Change
    on_disk: Change
    mode: str
    has_edits: bool  # the user's own, uncommitted
    is_stored_as_is: bool  # git has the very texts that are on disk


def _with_stored_line_ends(repository: Repository, path: str, text: str | None, committed: str | None) -> str | None:
    if text is None or text == committed or (committed and "\r\n" in committed):
        return text
    return as_stored(repository, path, text)


def _with_crlf(change: Change) -> Change:
    before, after = (text and text.replace("\n", "\r\n") for text in (change.before, change.after))
    return Change(change.path, before, after)


def _carried(change: Change, onto: str | None) -> Change:
    if carried := carry(change, onto):
        return carried
    if change.before is None:
        raise WorkbenchError(f"{change.path} is in the way, and is not committed: move it aside, or commit it")
    raise WorkbenchError(f"this changes lines of {change.path} that are not committed yet: commit or stash them first")


def _is_blob_of(blob: str, text: str | None) -> bool:
    data = encode(text or "")
    kind = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
    return text is not None and kind(b"blob %d\0%b" % (len(data), data)).hexdigest() == blob


def _texts(repository: Repository, blobs: dict[str, str | None]) -> dict[str, str | None]:
    """By id, given a guess at each. Mostly the guess is right, and git need not be asked."""
    known = {blob: guess for blob, guess in blobs.items() if _is_blob_of(blob, guess)}
    others = list(blobs.keys() - known.keys())
    return known | dict(zip(others, repository.read_objects(others), strict=True))


def versions_of(repository: Repository, changes: Sequence[Change], *, from_disk: bool = True) -> list[Versions]:
    """Takes changes to the files on disk (a fix), or else changes to the committed ones (an undo)."""
    paths = {change.path for change in changes}
    in_head, in_index = repository.committed_entries(paths), index_entries(repository, paths)
    filters = Filters(repository, (change.path for change in changes))
    guesses = {
        each[change.path][1]: change.before for each in (in_head, in_index) for change in changes if change.path in each
    }
    texts = _texts(repository, guesses)
    found = []
    for change in changes:
        path = change.path
        committed, staged = (texts[each[path][1]] if path in each else None for each in (in_head, in_index))
        disk = change.before if from_disk and change.before is not None else read_disk(repository, path)
        if disk == change.after and change.before is None:
            disk = None  # a leftover that is just what would be written
        if path in filters.paths:
            stored_disk, cleaned = disk, filters.cleaned(path, disk)
            committed, staged = (
                disk if each == cleaned else filters.smudged(path, each) for each in (committed, staged)
            )
        else:
            stored_disk = _with_stored_line_ends(repository, path, disk, committed)
        stored, on_disk = change, change
        if disk is None and path in in_index and in_index[path].skips_worktree:
            on_disk, stored_disk = Change(path, None, None), staged
        elif not from_disk or change.before is None:
            on_disk = _carried(change if disk == stored_disk else _with_crlf(change), disk)
        elif stored_disk != disk:
            stored = Change(path, stored_disk, _with_stored_line_ends(repository, path, change.after, committed))
        _carried(stored, staged)
        in_commit = _carried(stored, committed)
        mode = in_head[path][0] if path in in_head else SCRIPT_MODE if in_commit.makes_script else NEW_FILE_MODE
        is_stored_as_is = on_disk is in_commit and path not in filters.paths and "\n" not in path
        found.append(Versions(in_commit, on_disk, mode, not committed == staged == stored_disk, is_stored_as_is))
    return found
