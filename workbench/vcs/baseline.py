"""The repository as it would be without the port."""

import glob
import posixpath
import shutil
from collections.abc import Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.text.changes import Change
from workbench.text.paths import COMPAT_FOLDER, SOURCE_SUFFIXES, are_nested, is_compat
from workbench.vcs.branch import trunks_of
from workbench.vcs.command import nul_separated, run_git
from workbench.vcs.diffs import NO_FILE, changes_in, tree_diff
from workbench.vcs.history import History
from workbench.vcs.repository import Repository
from workbench.vcs.trailers import PORTED_FROM, ported_from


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
    return changes_back_to(repository, base) if (base := base_of_port(repository, history)) else []


def changes_back_to(repository: Repository, base: str) -> list[Change]:
    diffs = tree_diff(repository, "HEAD", base)
    return changes_in(repository, [each for each in diffs if {each.old_mode[:2], each.new_mode[:2]} <= {"10", "00"}])


def is_shallow(repository: Repository) -> bool:
    return repository.ask("rev-parse", "--is-shallow-repository") == "true"


def compat_folders(repository: Repository, revision: str, scope: str) -> set[str]:
    """Those that serve a project."""
    folders = nul_separated(repository.git("ls-tree", "-r", "-d", "-z", "--name-only", revision))
    named = (each for each in folders if posixpath.basename(each) == COMPAT_FOLDER)
    return {each for each in named if are_nested(posixpath.dirname(each), scope)}


def _commits(repository: Repository, *words: str) -> list[str]:
    """Newest first."""
    return repository.git("--literal-pathspecs", "log", "--no-show-signature", "--format=%H", "-s", *words).split()


def exported_commits(repository: Repository, revision: str) -> list[str]:
    return _commits(repository, "--topo-order", f"--grep=^ *{PORTED_FROM}: [0-9a-f]", revision, "--")


def recorded_base(repository: Repository, commit: str) -> str:
    """What an exported commit says that it was made from, if it does."""
    return "".join(ported_from(repository.git("log", "-1", "--no-show-signature", "--format=%B", commit, "--"))[:1])


def unmarked_port(repository: Repository, revision: str, scope: str) -> tuple[str, str] | None:
    """The first and the last commit of a port that was exported, squashed or made by hand."""
    places = [scope or ".", *compat_folders(repository, revision, scope)]
    sources = [f":(glob){glob.escape(each)}/**/*{suffix}" for each in places for suffix in SOURCE_SUFFIXES]
    search = ("log", "--no-show-signature", "--format=%H", "-s", "--first-parent", "-Ship/hip_runtime", revision, "--")
    with_hip = repository.git(*search, *(each.replace(")./", ")") for each in sources)).split()
    own = set(_commits(repository, "--full-history", revision, "--", *places))
    exported = [each for each in exported_commits(repository, revision) if each in own]
    if exported and not (with_hip and repository.is_ancestor(with_hip[-1], f"{exported[-1]}^")):
        return exported[-1], exported[0]
    return (with_hip[-1], with_hip[-1]) if with_hip else None


def commits_since(repository: Repository, commit: str, paths: Sequence[str]) -> int:
    """That change any of the paths."""
    return len(_commits(repository, "--no-merges", f"{commit}..HEAD", "--", *paths)) if paths else 0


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
