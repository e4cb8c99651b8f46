"""The repository as it would be without the port."""

import shutil
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.text.changes import Change
from workbench.text.paths import is_compat
from workbench.vcs.branch import trunks_of
from workbench.vcs.command import run_git
from workbench.vcs.diffs import NO_FILE, changes_in, tree_diff
from workbench.vcs.history import History
from workbench.vcs.repository import Repository


def _before_marked_commits(repository: Repository, history: History) -> str | None:
    first = history.commits[-1].id
    ported = {first, *repository.git("rev-list", "--ancestry-path", f"{first}..HEAD", "--").split()}
    others = repository.git("rev-list", "--topo-order", f"{first}..HEAD", "--").split()
    return next((each for each in others if each not in ported), repository.resolve(f"{first}^"))


def _before_rewritten_commits(repository: Repository, history: History) -> str | None:
    """Where the branch left the trunk, if what it adds is a port: hip_compat/, or files as an accept left them."""
    names = (
        f"{place}{name}" for name in sorted(trunks_of(repository)) for place in ("refs/heads/", "refs/remotes/origin/")
    )
    tips = list(filter(None, map(repository.resolve, names)))
    if not tips or (fork := repository.ask("merge-base", "HEAD", *tips)) in (None, repository.head()):
        return None
    diffs = tree_diff(repository, str(fork), "HEAD")
    accepted = {
        diff.new_blob for each in history.originals[-1:] for diff in tree_diff(repository, each.before, each.after)
    }
    is_port = any((is_compat(each.path) and each.old_mode == NO_FILE) or each.new_blob in accepted for each in diffs)
    return fork if is_port else None


def base_of_port(repository: Repository, history: History) -> str | None:
    """The latest commit in HEAD that no port commit leads to, such as upstream's last merged one."""
    find = _before_marked_commits if history.commits else _before_rewritten_commits
    return find(repository, history)


def changes_without_port(repository: Repository, history: History) -> list[Change]:
    if not (base := base_of_port(repository, history)):
        return []
    diffs = tree_diff(repository, "HEAD", base)
    return changes_in(repository, [each for each in diffs if {each.old_mode[:2], each.new_mode[:2]} <= {"10", "00"}])


def checkout_at_fork(repository: Repository, revision: str, home: Path) -> Path:
    """It is kept for the next time, when what has been learnt of it is still in the cache."""
    if not (commit := repository.resolve(revision)):
        raise WorkbenchError(f"{revision!r} names no commit here: fetch it first, or name another")
    fork, copy = repository.ask("merge-base", "HEAD", commit) or commit, home / "since"
    with repository.locked():
        if not (copy / ".git/index").exists() or run_git(copy, "rev-parse", "HEAD").strip() != fork:
            shutil.rmtree(copy, ignore_errors=True)
            object_format = repository.git("rev-parse", "--show-object-format").strip()
            run_git(home, "init", "--quiet", "--template=", f"--object-format={object_format}", str(copy))
            (copy / ".git/objects/info/alternates").write_text(f"{repository.common_folder / 'objects'}\n")
            (copy / ".git/shallow").write_text(f"{fork}\n")
            run_git(copy, "update-ref", "HEAD", fork)
            run_git(copy, "read-tree", "--reset", "-u", fork, env={"GIT_LFS_SKIP_SMUDGE": "1"})
    (folder := copy / repository.opened_folder).mkdir(parents=True, exist_ok=True)
    return folder
