"""Reads and writes git's index, and keeps the bits with which a person has told git to overlook a file."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from workbench.text.changes import Change, carry
from workbench.vcs.command import by_path, nul_terminated
from workbench.vcs.diffs import NO_FILE, FileDiff, changes_in, tree_diff
from workbench.vcs.filters import Filters
from workbench.vcs.repository import Repository
from workbench.vcs.threads import in_batches

NEW_FILE_MODE = "100644"
SCRIPT_MODE = "100755"


class IndexEntry(NamedTuple):
    mode: str
    blob: str
    skips_worktree: bool
    is_assumed_unchanged: bool


def index_entries(repository: Repository, paths: Iterable[str]) -> dict[str, IndexEntry]:
    listed = by_path(repository.about_index("ls-files", "--stage", "-v", "-z"))
    rows = ((path, listed[path]) for path in paths if path in listed)
    return {path: IndexEntry(row[2:8], row[9:-2], row[0] in "Ss", row[0].islower()) for path, row in rows}


def stage(repository: Repository, files: Sequence[tuple[Change, str]], env: Mapping[str, str] | None = None) -> None:
    """Each change's result, with a mode. The texts are in their checked-out form."""
    filters = Filters(repository, (change.path for change, _ in files))
    texts = [filters.cleaned(change.path, change.after) or "" for change, _ in files]
    blobs = chain.from_iterable(in_batches(repository.store_blobs, texts))
    rows = (
        (NO_FILE if change.after is None else mode, blob, change.path)
        for (change, mode), blob in zip(files, blobs, strict=True)
    )
    _update(repository, rows, env)


def _update(repository: Repository, rows: Iterable[tuple[str, str, str]], env: Mapping[str, str] | None = None) -> None:
    listing = nul_terminated(f"{mode} {blob}\t{path}" for mode, blob, path in rows)
    repository.git("update-index", "-z", "--index-info", stdin=listing, env=env)


def follow_commit(repository: Repository, parent: str, commit: str) -> None:
    """Brings a new commit's changes into the index as it is now. What is staged on the same lines stays."""
    diffs = tree_diff(repository, parent, commit)
    entries = index_entries(repository, (diff.path for diff in diffs))
    rows, with_staged_work = [], []
    for diff in diffs:
        entry = entries.get(diff.path)
        if _holds(entry, diff.old_mode, diff.old_blob):
            has_own_mode = entry and entry.mode != diff.old_mode and diff.new_mode != NO_FILE
            rows.append((entry.mode if entry and has_own_mode else diff.new_mode, diff.new_blob, diff.path))
        elif entry and not _holds(entry, diff.new_mode, diff.new_blob):
            with_staged_work.append(diff)
    _update(repository, rows)
    merged = _merged(repository, with_staged_work, entries)
    if merged:
        stage(repository, [(change, entries[change.path].mode) for change in merged])
    written = [*(path for mode, _, path in rows if mode != NO_FILE), *(each.path for each in merged)]
    _restore_bits(repository, {path: entries[path] for path in written if path in entries})
    repository.ask("update-index", "-q", "--refresh")


def _holds(entry: IndexEntry | None, mode: str, blob: str) -> bool:
    return entry.blob == blob if entry else mode == NO_FILE


def _merged(repository: Repository, diffs: Sequence[FileDiff], entries: Mapping[str, IndexEntry]) -> list[Change]:
    if not diffs:
        return []
    filters = Filters(repository, (diff.path for diff in diffs))
    staged = repository.read_objects(entries[diff.path].blob for diff in diffs)
    pairs = zip(changes_in(repository, diffs), staged, strict=True)
    return [merged for change, text in pairs if (merged := carry(change, filters.smudged(change.path, text)))]


def _restore_bits(repository: Repository, earlier: Mapping[str, IndexEntry]) -> None:
    """Git clears them when an entry is replaced."""
    by_option = {
        "--skip-worktree": [path for path, entry in earlier.items() if entry.skips_worktree],
        "--assume-unchanged": [path for path, entry in earlier.items() if entry.is_assumed_unchanged],
    }
    for option, paths in by_option.items():
        if paths:
            repository.git("update-index", option, "-z", "--stdin", stdin=nul_terminated(paths))
