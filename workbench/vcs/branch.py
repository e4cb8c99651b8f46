"""Getting onto the port's branch without moving any other."""

from workbench.errors import WorkbenchError
from workbench.vcs.history import History
from workbench.vcs.repository import Repository

DEFAULT_BRANCH = "hip-port"


def check_branch_name(repository: Repository, name: str) -> None:
    if name.startswith("-") or name == "HEAD" or repository.ask("check-ref-format", f"refs/heads/{name}") is None:
        raise WorkbenchError(f"{name!r} is not a valid branch name: choose another")


def port_branch(repository: Repository, history: History, setting: str | None) -> str:
    """A port stays on the branch that it began on. From another branch, the latest port is the one to go on with."""
    current = repository.branch()
    begun = [each.branch for each in history.originals if each.branch]
    if current and (
        current in begun or (history.commits and _has_own_commit(repository, current, history.commits[0].id))
    ):
        return current
    latest = begun[-1] if begun and repository.resolve(f"refs/heads/{begun[-1]}") else None
    return setting or latest or DEFAULT_BRANCH


def trunks_of(repository: Repository) -> set[str]:
    remote_heads = repository.git("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD").split()
    return {"main", "master", *remote_heads} - {DEFAULT_BRANCH}


def _has_own_commit(repository: Repository, name: str, commit: str) -> bool:
    """For a port that has no record here: it was cloned, renamed or rebased. The trunk is never a port's branch."""
    trunks = trunks_of(repository)
    return name not in trunks and not any(repository.is_ancestor(commit, f"refs/heads/{each}") for each in trunks)


def port_is_ahead(repository: Repository, name: str) -> bool:
    """Whether the port was begun earlier and has since been left for the commit that it grew from."""
    tip, head = repository.resolve(f"refs/heads/{name}"), repository.head()
    return tip not in (None, head) and repository.is_ancestor(head, f"refs/heads/{name}")


def switch_to(repository: Repository, name: str) -> None:
    repository.git("switch", "--quiet", name)


def check_can_enter(repository: Repository, name: str) -> None:
    if repository.resolve(f"refs/heads/{name}") not in (None, repository.head()):
        raise WorkbenchError(
            f"the branch {name} already holds other commits: run `git switch {name}` to go on there, "
            "or start afresh with --branch NAME"
        )
    if (
        repository.branch() != name
        and repository.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{name}").strip()
    ):
        raise WorkbenchError(
            f"the branch {name} is checked out in another work tree: work there, or pass --branch NAME"
        )


def enter(repository: Repository, name: str) -> None:
    """Puts HEAD on the branch, made here if need be."""
    origin = repository.branch()
    if origin == name:
        return
    reference = f"refs/heads/{name}"
    if repository.resolve(reference) is None:
        repository.git("update-ref", "-m", f"branch: Created from {origin}", reference, repository.head(), "")
    repository.git("symbolic-ref", "-m", f"checkout: moving from {origin} to {name}", "HEAD", reference)
