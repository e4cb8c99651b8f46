"""Makes a commit all or nothing. What it will do is written down first, so any later start can finish or undo it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.storage.shared_files import make_folder, read_record, write_record
from workbench.text.changes import Change, carry
from workbench.text.file import encode
from workbench.vcs import snapshots
from workbench.vcs.diffs import tree_diff
from workbench.vcs.index import follow_commit
from workbench.vcs.repository import Repository
from workbench.vcs.trailers import MARKER
from workbench.vcs.worktree import read_disk, remove_draft, write_file

REFLOG_ACTION = "hipwb commit"  # tells the workbench's commit from one that a person made after a crash

_SECONDS_FOR_OTHERS_LOCKS = 1


class Ending(Enum):
    FINISHED = auto()
    UNDONE = auto()
    OVERTAKEN = auto()  # the branch has moved on without it


@dataclass(frozen=True)
class Settlement:
    subject: str
    ending: Ending
    stray: str | None = None  # a file that a hook added, for which the commit was taken back
    left: tuple[str, ...] = ()  # files that keep the fix, since its lines have been edited
    copies: Path | None = None  # a folder with what hooks made of the files that were put back


def _path(repository: Repository) -> Path:
    return repository.shared_folder / "commit.json"


@dataclass(frozen=True)
class Journal:
    parent: str
    origin: str  # the branch that was checked out
    branch: str
    is_new_branch: bool
    subject: str
    tree: str  # of the commit, unless a hook changes it
    on_disk: list[tuple[str, str | None, str | None]]  # each file's path, and its text before and after
    may_be_reworked: list[str]  # the files that hold none of the user's edits
    in_git: list[str] = field(default_factory=list)  # more files on disk: their texts are the parent's and the tree's
    message: str = ""  # empty in the first release's journals
    is_port_branch: bool = True
    earlier: list[str] = field(default_factory=list)  # of a series: its commits before the last

    def begin(self, repository: Repository) -> None:
        write_record(_path(repository), **vars(self))

    def settle(self, repository: Repository, *, is_recovery: bool = False) -> Settlement:
        """Finishes the commit if git has made it, and otherwise undoes all."""
        reference, stray = f"refs/heads/{self.branch}", None
        settlement = Settlement(self.subject, Ending.OVERTAKEN)
        if (tip := self._made(repository)) and repository.branch() == self.branch:
            # A hook may format the fix's own files. It may not bring in anybody's uncommitted work.
            reworked = (diff.path for diff in tree_diff(repository, self.tree, tip))
            if stray := next((path for path in reworked if path not in self.may_be_reworked), None):
                repository.git("update-ref", "-m", "hipwb: take back an unfinished commit", reference, self.parent, tip)
            else:
                self._finish(repository, tip)
                settlement = Settlement(self.subject, Ending.FINISHED)
        if repository.head() == self.parent:
            copies = None if is_recovery else repository.shared_folder / "hook-output" / str(time.time_ns())
            left = self._restore_files(repository, copies)
            self._restore_branch(repository)
            settlement = Settlement(
                self.subject, Ending.UNDONE, stray, left, copies if copies and copies.exists() else None
            )
        _path(repository).unlink()
        return settlement

    def _made(self, repository: Repository) -> str | None:
        reference = f"refs/heads/{self.branch}"
        if (tip := repository.resolve(reference)) in (None, self.parent):
            return None
        if self.message:
            reason = repository.ask(
                "log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", reference, "--"
            )
            return tip if reason and reason.startswith(REFLOG_ACTION) else None
        shown = repository.git("log", "-1", "--no-show-signature", "--format=%P%n%B", reference, "--")
        return tip if shown.startswith(f"{self.parent}\n") and MARKER in shown else None

    def _finish(self, repository: Repository, tip: str) -> None:
        follow_commit(repository, self.parent, tip)
        if self.message:
            snapshots.record(
                repository, [self.parent, *self.earlier, tip], self.branch * self.is_port_branch, self.message
            )

    def _restore_files(self, repository: Repository, copies: Path | None) -> tuple[str, ...]:
        """Other changes stay. A file whose fixed lines were changed goes to `copies`; without that it is left."""
        versions = (
            repository.read_objects(f"{root}:{path}" for path in self.in_git) for root in (self.parent, self.tree)
        )
        left = []
        for path, before, after in (*self.on_disk, *zip(self.in_git, *versions, strict=True)):
            remove_draft(repository, path)
            now = read_disk(repository, path)
            if now is None:
                write_file(repository, path, before if after is None else None)  # also removes folders that were made
            elif now == before:
                continue
            elif back := carry(Change(path, after, before), now):
                write_file(repository, path, back.after)
            elif copies:
                make_folder((copies / path).parent)
                (copies / path).write_bytes(encode(now))
                write_file(repository, path, before)
            else:
                left.append(path)
        return tuple(left)

    def _restore_branch(self, repository: Repository) -> None:
        if self.origin != self.branch and repository.branch() == self.branch:
            reason = f"checkout: moving from {self.branch} to {self.origin}"
            repository.git("symbolic-ref", "-m", reason, "HEAD", f"refs/heads/{self.origin}")
        if self.is_new_branch and repository.resolve(f"refs/heads/{self.branch}") == self.parent:
            repository.git("update-ref", "-d", f"refs/heads/{self.branch}")


def recover(repository: Repository) -> Settlement | None:
    """Settles a commit that was cut short."""
    path = _path(repository)
    if not path.exists():
        return None
    with repository.locked():  # its maker, and every git that it started, has ended
        if not path.exists():
            return None
        stored = read_record(path) or {}
        stored.pop("staged", None)  # the first release's plan for the index, which may have changed since
        try:
            journal = Journal(**stored)
        except TypeError:
            raise WorkbenchError(
                f"{path} is damaged or from a later release: check `git status`, then remove it"
            ) from None
        _remove_stale_locks(repository, journal.branch, path.stat().st_mtime_ns)
        return journal.settle(repository, is_recovery=True)


def _remove_stale_locks(repository: Repository, branch: str, since: int) -> None:
    names = [repository.git_folder / "index", repository.git_folder / "HEAD"]
    names += (repository.common_folder / name for name in (f"refs/heads/{branch}", "packed-refs"))
    for lock in (name.with_name(f"{name.name}.lock") for name in names):
        if lock.exists():
            time.sleep(_SECONDS_FOR_OTHERS_LOCKS)
            with suppress(FileNotFoundError):
                # An older one, or one that has just been taken, belongs to some other git.
                if since <= lock.stat().st_mtime_ns < time.time_ns() - _SECONDS_FOR_OTHERS_LOCKS * 10**9:
                    lock.unlink()
