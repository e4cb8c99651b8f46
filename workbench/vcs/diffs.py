"""What differs between two of git's trees."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.text.changes import Change
from workbench.text.file import digest
from workbench.vcs.command import nul_separated
from workbench.vcs.filters import Filters
from workbench.vcs.repository import Repository

NO_FILE = "000000"  # a mode

_PATCH_ID_BYTES = 8
_POSITIONS = re.compile(r"^(?:index |@@ ).*\n", re.MULTILINE)


class FileDiff(NamedTuple):
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    path: str


def tree_diff(repository: Repository, old: str, new: str) -> list[FileDiff]:
    words = nul_separated(repository.git("diff-tree", "-r", "-z", "--no-renames", old, new))
    rows = zip((fields[1:].split() for fields in words[::2]), words[1::2], strict=True)
    return [FileDiff(fields[0], fields[1], fields[2], fields[3], path) for fields, path in rows]


def changes_in(repository: Repository, diffs: Sequence[FileDiff]) -> list[Change]:
    """With the texts in their checked-out form."""
    filters = Filters(repository, (diff.path for diff in diffs))
    old = repository.read_objects(diff.old_blob for diff in diffs)
    new = repository.read_objects(diff.new_blob for diff in diffs)
    return [
        Change(diff.path, filters.smudged(diff.path, before), filters.smudged(diff.path, after))
        for diff, before, after in zip(diffs, old, new, strict=True)
    ]


def changes_between(repository: Repository, old: str, new: str) -> list[Change]:
    return changes_in(repository, tree_diff(repository, old, new))


def renames(repository: Repository, old: str, new: str) -> dict[str, str]:
    words = nul_separated(repository.git("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new))
    return dict(zip(words[1::3], words[2::3], strict=True))


def patch_id(repository: Repository, old: str, new: str) -> str:
    """The same wherever the change is made, as git's is; but unlike git's, it counts white space."""
    options = ("-r", "--patch", "--unified=0", "--text", "--no-renames")
    return digest(_POSITIONS.sub("", repository.git("diff-tree", *options, old, new)), _PATCH_ID_BYTES)
