"""Makes a commit all or nothing. What it will do is written down first, so any later start can finish or undo it."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.source.changes import Change, carry
from workbench.source.text import encode
from workbench.storage.shared_files import read_record, write_record
from workbench.vcs.repository import Repository, nul_separated
from workbench.vcs.staging import read_disk

_SECONDS_FOR_OTHERS_LOCKS = 1


def write_file(repository: Repository, path: str, text: str | None) -> None:
    file = repository.root / path
    if text is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        _draft_of(file).unlink(missing_ok=True)  # a link there would be written through
        _draft_of(file).write_bytes(encode(text))
        if file.exists():
            shutil.copymode(file, _draft_of(file))
        _draft_of(file).replace(file)
        return
    file.unlink(missing_ok=True)
    with suppress(OSError):
        os.removedirs(file.parent)


def _draft_of(file: Path) -> Path:
    return file.with_name(f".{file.name}.hipwb-draft")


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

    def begin(self, repository: Repository) -> None:
        write_record(_path(repository), **asdict(self))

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
        for path, before, after in self.on_disk:
            _draft_of(repository.root / path).unlink(missing_ok=True)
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
