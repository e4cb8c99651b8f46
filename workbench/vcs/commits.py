"""Commits changes and nothing else, or leaves everything as it was.

`git commit` runs on an index of its own that holds HEAD and the changes. So the user's identity, hooks and signing
apply, while what they have staged stays staged.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from workbench.errors import StaleFixError, WorkbenchError
from workbench.source.changes import Change
from workbench.source.text import encode
from workbench.vcs.branch import check_can_enter, enter
from workbench.vcs.repository import GitError, Repository, nul_separated
from workbench.vcs.staging import Versions, read_disk

_NO_FILE = "0"


def check_writable(repository: Repository, paths: Iterable[str]) -> None:
    for path in paths:
        file = repository.root / path
        if file.resolve() != file:
            raise WorkbenchError(f"{path} is reached through a symbolic link: make it an ordinary file or folder")
        folder = next(parent for parent in file.parents if parent.exists())
        if not folder.is_dir():
            raise WorkbenchError(f"{path} cannot be made because {folder.name} is a file: rename that file")
        for place in (file, folder):
            # Root may write anywhere, but a file marked read-only was marked for a reason.
            if place.exists() and not (os.access(place, os.W_OK) and place.stat().st_mode & stat.S_IWUSR):
                name = os.path.relpath(place, repository.root)
                raise WorkbenchError(f"{name} is read-only: make it writable (chmod u+w) and try again")


def _write(repository: Repository, path: str, text: str | None) -> None:
    file = repository.root / path
    if text is None:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(file.parent)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.hipwb-{os.getpid()}")
    try:
        draft.write_bytes(encode(text))
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _stage(repository: Repository, files: Sequence[tuple[Change, str]], scratch: Path, env: Mapping[str, str]) -> None:
    drafts = [scratch / str(number) for number in range(len(files))]
    for draft, (change, _) in zip(drafts, files, strict=True):
        draft.write_bytes(encode(change.after or ""))
    listing = "".join(f"{draft}\n" for draft in drafts)
    blobs = repository.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()
    rows = "".join(
        f"{_NO_FILE if change.after is None else mode} {blob}\t{change.path}\0"
        for (change, mode), blob in zip(files, blobs, strict=True)
    )
    repository.git("update-index", "-z", "--index-info", stdin=rows, env=env)


def commit(repository: Repository, branch: str, files: Sequence[Versions], message: str) -> str:
    """Returns the new commit's id."""
    with FileLock(repository.git_folder / "hipwb.lock"), tempfile.TemporaryDirectory() as folder, ExitStack() as undo:
        repository.check_ready_to_commit()
        check_can_enter(repository, branch)
        check_writable(repository, (file.on_disk.path for file in files))
        scratch, parent = Path(folder), repository.head()
        own_index = {"GIT_INDEX_FILE": str(scratch / "index")}
        # A copy keeps the index's record of unchanged files, which spares git from reading them all.
        shutil.copy2(repository.git_folder / "index", own_index["GIT_INDEX_FILE"])
        repository.git("read-tree", "--reset", "HEAD", env=own_index)
        _stage(repository, [(file.committed, file.committed_mode) for file in files], scratch, own_index)
        planned_tree = repository.git("write-tree", env=own_index).strip()
        enter(repository, branch, undo)
        for change in (file.on_disk for file in files):
            if read_disk(repository, change.path) not in (change.before, change.after):
                raise StaleFixError(f"{change.path} has changed since this fix was computed: look at the fix again")
            if read_disk(repository, change.path) != change.after:
                undo.callback(_write, repository, change.path, change.before)
                _write(repository, change.path, change.after)
        try:
            repository.git("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message, env=own_index)
        except GitError as error:
            raise WorkbenchError(
                f"a git hook or signing refused the commit ({error.reason or 'no reason given'}): "
                "mend that and try again; nothing was changed"
            ) from None
        undo.callback(repository.git, "update-ref", "-m", "hipwb: take back an unfinished commit", "HEAD", parent)
        reworked = _reworked_by_hooks(repository, files, planned_tree)
        _stage(repository, [(file.staged, file.staged_mode) for file in files], scratch, {})
        undo.pop_all()
        if reworked:
            repository.git("reset", "--quiet", "--", *(f":(literal){path}" for path in reworked))
        repository.ask("update-index", "-q", "--refresh")
        return repository.head()


def _reworked_by_hooks(repository: Repository, files: Sequence[Versions], planned_tree: str) -> list[str]:
    """A hook may format the fix's own files. It may not bring in anybody's uncommitted work."""
    paths = nul_separated(repository.git("diff-tree", "-r", "-z", "--name-only", planned_tree, "HEAD"))
    allowed = {file.committed.path for file in files if not file.has_edits}
    if stray := [path for path in paths if path not in allowed]:
        raise WorkbenchError(
            f"a git hook added {stray[0]} to the commit, so it was taken back: commit or stash your own work first"
        )
    return paths
