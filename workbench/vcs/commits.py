"""Commits changes and nothing else, or leaves everything as it was.

`git commit` runs on an index of its own that holds HEAD and the changes. So the user's identity, hooks and signing
apply, while what they have staged stays staged.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TypeVar

from workbench.errors import StaleFixError, WorkbenchError
from workbench.text.changes import Change
from workbench.vcs.branch import check_can_enter, enter
from workbench.vcs.journal import Journal, recover, write_file
from workbench.vcs.repository import GitError, Repository
from workbench.vcs.staging import Versions, read_disk

_NO_FILE = "0"
_THREADS = 4
_SMALLEST_SHARE = 200
T = TypeVar("T")
R = TypeVar("R")


def _in_shares(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> list[R]:
    """Many items are shared among threads, which mostly wait for git or for the disk."""
    size = max(-(-len(items) // _THREADS), _SMALLEST_SHARE)
    if len(items) <= size:
        return [work(items)]
    with ThreadPoolExecutor(_THREADS) as threads:
        return list(threads.map(work, (items[start : start + size] for start in range(0, len(items), size))))


def check_writable(repository: Repository, paths: Iterable[str]) -> None:
    root, folders = str(repository.root), set()
    for path in paths:
        file = f"{root}/{path}"
        places = [file]
        if (parent := os.path.dirname(file)) not in folders:
            folders.add(parent)
            if os.path.realpath(parent) != parent:
                raise _through_a_link(path)
            while not os.path.exists(parent):
                parent = os.path.dirname(parent)
            if not os.path.isdir(parent):
                raise WorkbenchError(
                    f"{path} cannot be made because {os.path.basename(parent)} is a file: rename that file"
                )
            places.append(parent)
        for place in places:
            with suppress(FileNotFoundError):
                if stat.S_ISLNK(mode := os.lstat(place).st_mode):
                    raise _through_a_link(path)
                # Root may write anywhere, but a file marked read-only was marked for a reason.
                if not (mode & stat.S_IWUSR and os.access(place, os.W_OK)):
                    name = os.path.relpath(place, root)
                    raise WorkbenchError(f"{name} is read-only: make it writable (chmod u+w) and try again")


def _through_a_link(path: str) -> WorkbenchError:
    return WorkbenchError(f"{path} is reached through a symbolic link: make it an ordinary file or folder")


def index_rows(repository: Repository, files: Sequence[tuple[Change, str]]) -> str:
    """Stores the files, and returns the input with which `git update-index` stages them."""
    blobs = chain.from_iterable(_in_shares(repository.store_blobs, [change.after or "" for change, _ in files]))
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
        own_index = {"GIT_INDEX_FILE": f"{folder}/index"}
        # A copy keeps the index's record of unchanged files, which spares git from reading them all.
        shutil.copy2(repository.git_folder / "index", own_index["GIT_INDEX_FILE"])
        repository.git("read-tree", "--reset", "HEAD", env=own_index)
        rows = index_rows(repository, [(file.committed, file.committed_mode) for file in files])
        repository.git("update-index", "-z", "--index-info", stdin=rows, env=own_index)
        if any(file.has_edits or file.staged_mode != file.committed_mode for file in files):
            rows = index_rows(repository, [(file.staged, file.staged_mode) for file in files])
        to_write = _to_write(repository, (file.on_disk for file in files))
        as_committed = {
            file.on_disk.path for file in files if file.on_disk is file.committed and "\n" not in file.on_disk.path
        }
        journal = Journal(
            parent=repository.head(),
            origin=repository.branch() or branch,
            branch=branch,
            is_new_branch=repository.resolve(f"refs/heads/{branch}") is None,
            subject=message.partition("\n")[0],
            tree=repository.git("write-tree", env=own_index).strip(),
            on_disk=[each for each in to_write if each[0] not in as_committed],
            in_git=[path for path, _, _ in to_write if path in as_committed],
            staged=rows,
            may_be_reworked=[file.committed.path for file in files if not file.has_edits],
        )
        journal.begin(repository)
        try:
            enter(repository, branch)
            _in_shares(partial(_write, repository, as_committed), to_write)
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


def _write(repository: Repository, in_git: set[str], files: Sequence[tuple[str, str | None, str | None]]) -> None:
    for path, _, text in files:
        write_file(repository, path, text, is_in_git=path in in_git)


def _run_commit(repository: Repository, message: str, index: Mapping[str, str]) -> None:
    try:
        repository.git("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message, env=index)
    except GitError as error:
        cause = "git could not write" if "space left" in error.reason else "a git hook or signing refused"
        raise WorkbenchError(
            f"{cause} the commit ({error.reason or 'no reason given'}): mend that and try again; nothing was changed"
        ) from None
