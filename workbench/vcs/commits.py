"""Commits changes and nothing else, or leaves everything as it was.

`git commit` runs on an index of its own that holds HEAD and the changes. So the user's identity, hooks and signing
apply, while what they have staged stays staged.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from workbench.errors import StaleFixError, WorkbenchError
from workbench.text.changes import Change
from workbench.vcs.branch import check_can_enter, enter
from workbench.vcs.command import GitError, nul_terminated, with_settings
from workbench.vcs.diffs import patch_id
from workbench.vcs.hooks import HookWatch
from workbench.vcs.index import stage
from workbench.vcs.journal import REFLOG_ACTION, Ending, Journal, Settlement, recover
from workbench.vcs.repository import Repository
from workbench.vcs.staging import Versions
from workbench.vcs.threads import in_batches
from workbench.vcs.trailers import reverted_commit, with_patch_id
from workbench.vcs.worktree import check_writable, read_disk, write_file

REFLOG_SETTINGS = {"core.logAllRefUpdates": "true"}

_MAX_NAMED = 5


@contextmanager
def ready_to_commit(repository: Repository) -> Iterator[None]:
    with repository.locked():
        recover(repository)
        repository.check_ready_to_commit()
        yield


def commit(
    repository: Repository, branch: str, files: Sequence[Versions], message: str, *, is_port_branch: bool = True
) -> None:
    with ready_to_commit(repository), tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": f"{folder}/index"}
        # A copy keeps the index's record of unchanged files, which spares git from reading them all.
        shutil.copy2(repository.git_folder / "index", own_index["GIT_INDEX_FILE"])
        repository.git("read-tree", "--reset", "HEAD", env=own_index)
        stage(repository, [(file.committed, file.mode) for file in files], own_index)
        tree = repository.git("write-tree", env=own_index).strip()
        if not reverted_commit(message):
            message = with_patch_id(message, patch_id(repository, repository.head(), tree))

        def run() -> None:
            try:
                _run_commit(repository, message, own_index)
            except GitError:
                if not _stage_reformatted(repository, files, own_index):
                    raise
                _run_commit(repository, message, own_index)

        move_on(repository, branch, files, tree, message, run, is_port_branch=is_port_branch)


def move_on(
    repository: Repository,
    branch: str,
    files: Sequence[Versions],
    tree: str,
    message: str,
    move_head: Callable[[], object],
    *,
    earlier: Sequence[str] = (),
    is_port_branch: bool = True,
) -> None:
    """Writes the files and has HEAD moved, under a journal. `earlier` are the commits before the last of a series.

    Call it inside `ready_to_commit`.
    """
    check_can_enter(repository, branch)
    check_writable(repository, (file.on_disk.path for file in files))
    to_write = _to_write(repository, (file.on_disk for file in files))
    in_git = {file.on_disk.path for file in files if file.is_stored_as_is}
    journal = Journal(
        parent=repository.head(),
        origin=repository.branch() or branch,
        branch=branch,
        is_new_branch=repository.resolve(f"refs/heads/{branch}") is None,
        subject=message.partition("\n")[0],
        tree=tree,
        on_disk=[each for each in to_write if each[0] not in in_git],
        in_git=[path for path, _, _ in to_write if path in in_git],
        may_be_reworked=[file.committed.path for file in files if not file.has_edits],
        message=message,
        is_port_branch=is_port_branch,
        earlier=list(earlier),
    )
    hooks, refusal = HookWatch(repository), None
    journal.begin(repository)
    try:
        enter(repository, branch)
        in_batches(partial(_write, repository, in_git), to_write)
        try:
            move_head()
        except GitError as error:
            refusal = error
    finally:
        settlement = journal.settle(repository)
    if settlement.ending is not Ending.FINISHED:
        raise WorkbenchError(f"{_cause(refusal, settlement)}; {_aftermath(settlement, hooks)}")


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
    environment = {**index, "GIT_REFLOG_ACTION": REFLOG_ACTION, **with_settings(REFLOG_SETTINGS)}
    repository.git("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message, env=environment)


def _stage_reformatted(repository: Repository, files: Sequence[Versions], index: Mapping[str, str]) -> bool:
    """Under the pre-commit framework a formatter fails when it changes a file. A person adds that, and retries."""
    changes = (file.on_disk for file in files if not file.has_edits)
    paths = [change.path for change in changes if read_disk(repository, change.path) not in (change.after, None)]
    if paths:
        repository.git("update-index", "--add", "-z", "--stdin", stdin=nul_terminated(paths), env=index)
    return bool(paths)


def _cause(refusal: GitError | None, settlement: Settlement) -> str:
    if settlement.stray:
        return (
            f"a git hook added {settlement.stray} to the commit, so it was taken back: "
            "commit or stash your own work first"
        )
    if refusal is None:
        return "a git hook moved the branch during the commit: check `git status`"
    culprit = "git could not write" if "space left" in refusal.reason else "a git hook or signing refused"
    return f"{culprit} the commit ({refusal.reason or 'no reason given'}): mend that and try again"


def _aftermath(settlement: Settlement, hooks: HookWatch) -> str:
    if settlement.ending is Ending.OVERTAKEN:
        return "the files hold the fix"
    changed = sorted(hooks.changed_files())
    more = f" and {len(changed) - _MAX_NAMED} more" * (len(changed) > _MAX_NAMED)
    notes = [
        *[f"the fix is taken back, but a hook has changed {', '.join(changed[:_MAX_NAMED])}{more}"] * bool(changed),
        *[f"what a hook made of the fixed lines is kept in {settlement.copies}"] * bool(settlement.copies),
    ]
    return ", and ".join(notes) or "nothing was changed"
