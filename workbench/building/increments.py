"""What has changed since the last build, and how many jobs the next one runs."""

import os

from workbench.building.records import BuildRecord
from workbench.building.result import Outcome
from workbench.building.run import Sources
from workbench.cxx.tree import Tree
from workbench.text.paths import is_about_building
from workbench.vcs.diffs import tree_diff
from workbench.vcs.repository import Repository


def changed_files(repository: Repository, before: Sources, now: Sources) -> list[str] | None:
    """None where that commit is gone."""
    if before.head != now.head and not repository.resolve(before.head):
        return None
    committed = [each.path for each in tree_diff(repository, before.head, now.head)] if before.head != now.head else []
    return sorted({*committed, *(path for path, _ in before.edited.items() ^ now.edited.items())})


def changed_since(record: BuildRecord, repository: Repository, tree: Tree, now: Sources) -> list[str] | None:
    """None where its products cannot be trusted: it failed, or another build has written here since."""
    if not (result := record.result) or result.outcome is not Outcome.BUILT:
        return None
    ended = (record.home / "result.json").stat().st_mtime_ns
    is_touched = any((stamp := tree.stamp(path)) and stamp[1] > ended for path in repository.untracked_files())
    changed = None if is_touched else changed_files(repository, record.sources, now)
    return changed and [each for each in changed if not is_about_building(each)]


def parallel_environment(jobs: int) -> dict[str, str]:
    """A person's own MAKEFLAGS come last, and win."""
    return {"MAKEFLAGS": f"-j{jobs} {os.environ.get('MAKEFLAGS', '')}".strip()} if jobs > 1 else {}
