"""Commits changes and nothing else, or leaves everything as it was.

`git commit` runs on an index of its own that holds HEAD and the changes. So the user's identity, hooks and signing
apply, while what they have staged stays staged.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from workbench.errors import StaleFixError, WorkbenchError
from workbench.source.changes import Change
from workbench.source.text import encode
from workbench.vcs.branch import check_can_enter, enter
from workbench.vcs.journal import Journal, recover, write_file
from workbench.vcs.repository import GitError, Repository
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


def index_rows(repository: Repository, files: Sequence[tuple[Change, str]], scratch: Path) -> str:
    """Stores the files, and returns the input with which `git update-index` stages them."""
    drafts = [scratch / str(number) for number in range(len(files))]
    for draft, (change, _) in zip(drafts, files, strict=True):
        draft.write_bytes(encode(change.after or ""))
    listing = "".join(f"{draft}\n" for draft in drafts)
    blobs = repository.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()
    return "".join(
        f"{_NO_FILE if change.after is None else mode} {blob}\t{change.path}\0"
        for (change, mode), blob in zip(files, blobs, strict=True)
    )


def commit(repository: Repository, branch: str, files: Sequence[Versions], message: str) -> str:
    """Returns the new commit's id."""
    with repository.locked(), tempfile.TemporaryDirectory() as folder:
        recover(repository)
        repository.check_ready_to_commit()
        check_can_enter(repository, branch)
        check_writable(repository, (file.on_disk.path for file in files))
        scratch = Path(folder)
        own_index = {"GIT_INDEX_FILE": str(scratch / "index")}
        # A copy keeps the index's record of unchanged files, which spares git from reading them all.
        shutil.copy2(repository.git_folder / "index", own_index["GIT_INDEX_FILE"])
        repository.git("read-tree", "--reset", "HEAD", env=own_index)
        rows = index_rows(repository, [(file.committed, file.committed_mode) for file in files], scratch)
        repository.git("update-index", "-z", "--index-info", stdin=rows, env=own_index)
        if any(file.has_edits or file.staged_mode != file.committed_mode for file in files):
            rows = index_rows(repository, [(file.staged, file.staged_mode) for file in files], scratch)
        journal = Journal(
            parent=repository.head(),
            origin=repository.branch() or branch,
            branch=branch,
            is_new_branch=repository.resolve(f"refs/heads/{branch}") is None,
            subject=message.partition("\n")[0],
            tree=repository.git("write-tree", env=own_index).strip(),
            on_disk=_to_write(repository, (file.on_disk for file in files)),
            staged=rows,
            may_be_reworked=[file.committed.path for file in files if not file.has_edits],
        )
        journal.begin(repository)
        try:
            enter(repository, branch)
            for path, _, text in journal.on_disk:
                write_file(repository, path, text)
            _run_commit(repository, message, own_index)
        finally:
            refusal = journal.settle(repository)
        if refusal:
            raise WorkbenchError(refusal)
        return repository.head()


def _to_write(repository: Repository, changes: Iterable[Change]) -> list[tuple[str, str | None, str | None]]:
    wanted = []
    for change in changes:
        now = read_disk(repository, change.path)
        if now not in (change.before, change.after):
            raise StaleFixError(f"{change.path} has changed since this fix was computed: look at the fix again")
        if now != change.after:
            wanted.append((change.path, change.before, change.after))
    return wanted


def _run_commit(repository: Repository, message: str, index: Mapping[str, str]) -> None:
    try:
        repository.git("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message, env=index)
    except GitError as error:
        cause = "git could not write" if "space left" in error.reason else "a git hook or signing refused"
        raise WorkbenchError(
            f"{cause} the commit ({error.reason or 'no reason given'}): mend that and try again; nothing was changed"
        ) from None
