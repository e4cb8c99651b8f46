"""Finds a patch's own changes, and fits them, or their inverse, onto the files as they are now committed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from workbench.text.changes import Change, merge
from workbench.text.paths import is_compat
from workbench.vcs.diffs import NO_FILE, changes_between, patch_id, renames, tree_diff
from workbench.vcs.filters import Filters
from workbench.vcs.history import History, LogEntry, Patch, patch_id_of
from workbench.vcs.repository import Repository


@dataclass(frozen=True)
class Source:
    """Two trees between which nothing but the patch was done."""

    before: str
    after: str
    commit: str  # the one that was made for it


@dataclass(frozen=True)
class Fit:
    changes: list[Change]  # to the committed files
    conflicts: list[str]  # the files in which other changes are in the way
    is_partly_made: bool


def source_of(repository: Repository, patch: Patch, accepted: Iterable[str]) -> Source | None:
    """None where a person's work may be mixed in. `accepted` are commits that a decision names as made for it."""
    if patch.original:
        return Source(patch.original.before, patch.original.after, patch.original.commit)
    if (commit := patch.commit) is None or repository.resolve(f"{commit.id}^") is None:
        return None
    whole, accepted = Source(f"{commit.id}^", commit.id, commit.id), list(accepted)
    if commit.id in accepted or (patch.id and patch.id == patch_id(repository, whole.before, whole.after)):
        return whole
    for earlier in accepted:
        if repository.resolve(f"{earlier}^"):
            return Source(f"{earlier}^", earlier, earlier)
    return whole if not (patch.id or accepted) and _looks_untouched(repository, commit) else None


def _looks_untouched(repository: Repository, commit: LogEntry) -> bool:
    """For a commit with neither a patch id nor a record. A fix makes files only in hip_compat/, and removes none."""
    diffs = tree_diff(repository, f"{commit.id}^", commit.id)
    return commit.author_time == commit.commit_time and all(
        diff.old_mode == diff.new_mode or (diff.old_mode == NO_FILE and is_compat(diff.path)) for diff in diffs
    )


def fit(repository: Repository, old: str, new: str) -> Fit:
    """The change from one tree to another, made to HEAD. It follows files that have been renamed."""
    changes = changes_between(repository, old, new)
    committed = repository.committed_entries(change.path for change in changes)
    if any(change.before is not None and change.path not in committed for change in changes):
        moved = renames(repository, old, "HEAD")
        changes = [Change(moved.get(change.path, change.path), change.before, change.after) for change in changes]
        committed = repository.committed_entries(change.path for change in changes)
    filters = Filters(repository, (change.path for change in changes))
    stored = repository.read_objects(committed.get(change.path, ("", "missing"))[1] for change in changes)
    texts = [filters.smudged(change.path, text) for change, text in zip(changes, stored, strict=True)]
    merges = [(change.path, text, merge(change, text)) for change, text in zip(changes, texts, strict=True)]
    return Fit(
        [Change(path, text, merged.text) for path, text, merged in merges if merged.text != text],
        [path for path, _, merged in merges if merged.has_conflict],
        any(merged.is_partly_made for *_, merged in merges),
    )


def candidates(history: History, branch: str | None) -> Iterator[Patch]:
    """The patches that may be in HEAD, newest first: the standing ones, and those whose commits a squash has taken."""
    named = {patch.id for patch in (*history.standing, *(patch for patch, _ in history.undone))}
    latest = {patch_id_of(each): each for each in history.originals}
    unlisted = [
        Patch(key, None, each)
        for each in reversed(history.originals)
        if (key := patch_id_of(each)) and key not in named and latest[key] is each
    ]
    own = [patch for patch in unlisted if patch.original and patch.original.branch == branch]
    for patch in history.standing:
        while own and _is_later(own[0], patch, history.originals):
            yield own.pop(0)
        yield patch
    yield from own
    yield from (patch for patch in unlisted if patch.original and patch.original.branch != branch)


def _is_later(unlisted: Patch, other: Patch, order: Sequence[object]) -> bool:
    if other.original:
        return order.index(unlisted.original) > order.index(other.original)
    return bool(unlisted.original and other.commit and unlisted.original.time >= int(other.commit.author_time))
