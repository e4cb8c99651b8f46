"""Works out what a change means for each of a file's three versions: committed, staged and on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.text.changes import Change, carry
from workbench.text.file import decode, encode
from workbench.vcs.repository import Repository

NEW_FILE_MODE = "100644"


@dataclass(frozen=True)
class Versions:
    """One change, as it falls on each version of its file."""

    committed: Change
    staged: Change
    on_disk: Change
    committed_mode: str
    staged_mode: str
    has_edits: bool  # the user's own, uncommitted


def _as_stored(repository: Repository, path: str, text: str | None, committed: str | None) -> str | None:
    """Text on disk as git would store it, after core.autocrlf and attributes."""
    if text is None or text == committed or (committed and "\r\n" in committed):
        return text
    blob = repository.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=text).strip()
    return repository.read_objects([blob])[0]


def _carried(change: Change, onto: str | None) -> Change:
    carried = carry(change, onto)
    if carried is None:
        raise WorkbenchError(
            f"this changes lines of {change.path} that are not committed yet: commit or stash them first"
        )
    return carried


def _is_blob_of(blob: str, text: str | None) -> bool:
    data = encode(text or "")
    kind = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
    return text is not None and kind(b"blob %d\0%b" % (len(data), data)).hexdigest() == blob


def _texts(repository: Repository, blobs: dict[str, str | None]) -> dict[str, str | None]:
    """By id, given a guess at each. Mostly the guess is right, and git need not be asked."""
    known = {blob: guess for blob, guess in blobs.items() if _is_blob_of(blob, guess)}
    others = list(blobs.keys() - known.keys())
    return known | dict(zip(others, repository.read_objects(others), strict=True))


def read_disk(repository: Repository, path: str) -> str | None:
    try:
        with open(f"{repository.root}/{path}", "rb", buffering=0) as file:
            return decode(file.read())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


def spread(repository: Repository, changes: Sequence[Change], *, from_disk: bool = True) -> list[Versions]:
    """Takes changes to the files on disk (a fix), or else changes to the committed ones (a revert)."""
    in_head, in_index = repository.committed_entries(), repository.staged_entries()
    guesses = {
        each[change.path][1]: change.before for each in (in_head, in_index) for change in changes if change.path in each
    }
    texts = _texts(repository, guesses)
    found = []
    for change in changes:
        path = change.path
        committed, staged = (texts[each[path][1]] if path in each else None for each in (in_head, in_index))
        disk = change.before if from_disk else read_disk(repository, path)
        stored_disk = _as_stored(repository, path, disk, committed)
        if not from_disk:
            stored, on_disk = change, _carried(_with_line_ends_of(change, disk, stored_disk), disk)
        elif stored_disk == disk:
            stored, on_disk = change, change
        else:
            stored, on_disk = Change(path, stored_disk, _as_stored(repository, path, change.after, committed)), change
        found.append(
            Versions(
                committed=_carried(stored, committed),
                staged=_carried(stored, staged),
                on_disk=on_disk,
                committed_mode=in_head[path][0] if path in in_head else NEW_FILE_MODE,
                staged_mode=in_index[path][0] if path in in_index else NEW_FILE_MODE,
                has_edits=not committed == staged == stored_disk,
            )
        )
    return found


def _with_line_ends_of(change: Change, disk: str | None, stored_disk: str | None) -> Change:
    if disk == stored_disk:
        return change
    before, after = (text and text.replace("\n", "\r\n") for text in (change.before, change.after))
    return Change(change.path, before, after)
