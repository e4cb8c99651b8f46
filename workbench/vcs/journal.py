"""Makes a commit all or nothing. What it will do is written down first, so any later start can finish or undo it."""

import os
import stat
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.storage.shared_files import read_record, write_record
from workbench.text.changes import Change, carry
from workbench.text.file import encode
from workbench.vcs.repository import Repository, nul_separated
from workbench.vcs.staging import read_disk

_SECONDS_FOR_OTHERS_LOCKS = 1


def write_file(repository: Repository, path: str, text: str | None, *, is_in_git: bool = False) -> None:
    """All or nothing. ext4 sends a file that replaces another to the disk at once, unless its space was reserved.

    That wait is worthwhile only for a text that git does not have.
    """
    file, draft = f"{repository.root}/{path}", _draft_of(repository, path)
    if os.path.lexists(draft):
        os.unlink(draft)  # a link there would be written through
    if text is None:
        Path(file).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(os.path.dirname(file))
        return
    mode = None
    try:
        mode = stat.S_IMODE(os.stat(file).st_mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(file), exist_ok=True)
    with open(draft, "wb") as stream:
        if (data := encode(text)) and is_in_git:
            os.posix_fallocate(stream.fileno(), 0, len(data))
        stream.write(data)
        if mode is not None:
            os.fchmod(stream.fileno(), mode)
    os.replace(draft, file)


def _draft_of(repository: Repository, path: str) -> str:
    folder, name = os.path.split(f"{repository.root}/{path}")
    return f"{folder}/.{name}.hipwb-draft"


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
    staged: str  # for `git update-index --index-info`
    may_be_reworked: list[str]  # the files that hold none of the user's edits
    in_git: list[str] = field(default_factory=list)  # more files on disk: their texts are the parent's and the tree's

    def begin(self, repository: Repository) -> None:
        write_record(_path(repository), **vars(self))

    def settle(self, repository: Repository) -> str | None:
        """Finishes the commit if git has made it, and otherwise undoes all. Returns why it was taken back, if so."""
        reference, refusal = f"refs/heads/{self.branch}", None
        tip = repository.resolve(reference)
        is_made = (
            tip is not None and repository.ask("log", "-1", "--no-show-signature", "--format=%P", tip) == self.parent
        )
        is_made = (
            is_made and repository.ask("log", "-1", "--grep=^Hipwb-Format:", "--format=%H", reference, "--") == tip
        )
        is_here = repository.branch() == self.branch
        if tip and is_made and is_here:
            reworked = nul_separated(repository.git("diff-tree", "-r", "-z", "--name-only", self.tree, tip))
            # A hook may format the fix's own files. It may not bring in anybody's uncommitted work.
            if stray := [path for path in reworked if path not in self.may_be_reworked]:
                refusal = (
                    f"a git hook added {stray[0]} to the commit, so it was taken back: "
                    "commit or stash your own work first"
                )
                repository.git("update-ref", "-m", "hipwb: take back an unfinished commit", reference, self.parent, tip)
            else:
                self._finish(repository, reworked)
        if repository.head() == self.parent:
            self._undo(repository)
        _path(repository).unlink()
        return refusal

    def _finish(self, repository: Repository, reworked: list[str]) -> None:
        repository.git("update-index", "-z", "--index-info", stdin=self.staged)
        if reworked:
            repository.git("reset", "--quiet", "--", *(f":(literal){path}" for path in reworked))
        repository.ask("update-index", "-q", "--refresh")

    def _undo(self, repository: Repository) -> None:
        versions = (
            repository.read_objects(f"{root}:{path}" for path in self.in_git) for root in (self.parent, self.tree)
        )
        for path, before, after in (*self.on_disk, *zip(self.in_git, *versions, strict=True)):
            Path(_draft_of(repository, path)).unlink(missing_ok=True)
            now = read_disk(repository, path)
            # The user may have edited the file since. Where that touches the fix's lines, all stays as they left it.
            if now != before and (back := carry(Change(path, after, before), now)):
                write_file(repository, path, back.after)
            elif now is None:
                write_file(repository, path, None)  # for the folders that were made
        if self.origin != self.branch and repository.branch() == self.branch:
            reason = f"checkout: moving from {self.branch} to {self.origin}"
            repository.git("symbolic-ref", "-m", reason, "HEAD", f"refs/heads/{self.origin}")
        if self.is_new_branch and repository.resolve(f"refs/heads/{self.branch}") == self.parent:
            repository.git("update-ref", "-d", f"refs/heads/{self.branch}")


def recover(repository: Repository) -> str | None:
    """Settles a commit that was cut short, and says so."""
    path = _path(repository)
    if not path.exists():
        return None
    with repository.locked():  # its maker, and every git that it started, has ended
        if not path.exists():
            return None
        try:
            journal = Journal(**read_record(path) or {})
        except TypeError:
            raise WorkbenchError(
                f"{path} is damaged or from a later release: check `git status`, then remove it"
            ) from None
        _remove_stale_locks(repository, journal.branch, path.stat().st_mtime_ns)
        journal.settle(repository)
        is_made = repository.ask("log", "-1", "--no-show-signature", "--format=%s") == journal.subject
        outcome = (
            "undone"
            if repository.head() == journal.parent
            else "finished"
            if is_made
            else "left, as the branch has moved"
        )
        return f'The commit "{journal.subject}" had been cut short, and is now {outcome}.'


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
