"""Notices what git's hooks do to a person's files, so that a refused commit can be reported truthfully."""

import os

from workbench.text.file import digest
from workbench.text.tree import stamp_of
from workbench.vcs.command import nul_separated
from workbench.vcs.repository import Repository
from workbench.vcs.worktree import read_disk

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")


def has_hooks(repository: Repository) -> bool:
    """For a commit. Recent releases of git also take hooks from their settings."""
    folder = repository.root / repository.git("rev-parse", "--git-path", "hooks").rstrip("\n")
    is_set = repository.ask("config", "--get-regexp", r"^hook\.") is not None
    return is_set or any(os.access(folder / name, os.X_OK) for name in _HOOKS)


class HookWatch:
    """Made before a commit. Without hooks it costs nothing more."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._before = self._uncommitted() if has_hooks(repository) else None

    def _uncommitted(self) -> set[tuple[str, str, object]]:
        """Tracked files go by their content, since the pre-commit framework writes them anew."""
        repository = self._repository
        status = repository.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return {
            (path, state, stamp_of(repository.root / path) if state == "??" else self._content(path))
            for state, path in ((row[:2], row[3:]) for row in nul_separated(status))
        }

    def _content(self, path: str) -> str:
        return digest(read_disk(self._repository, path) or "")

    def changed_files(self) -> set[str]:
        return set() if self._before is None else {path for path, *_ in self._before ^ self._uncommitted()}
