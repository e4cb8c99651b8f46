"""Makes the branch for a pull request."""

from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.session.topics import topics_of
from workbench.session.workspace import Workspace
from workbench.vcs import references
from workbench.vcs.baseline import base_of_port, compat_folders, is_shallow
from workbench.vcs.branch import check_branch_name
from workbench.vcs.diffs import tree_diff
from workbench.vcs.regrouping import regrouped
from workbench.vcs.trailers import PORTED_FROM, without_trailers

_EXPORTS = "refs/hipwb/exports"  # each branch as it was exported, which tells whether a person has added to it


@dataclass(frozen=True)
class ExportedCommit:
    id: str
    subject: str
    reason: str
    paths: list[str]


@dataclass(frozen=True)
class Export:
    branch: str
    base: str
    commits: list[ExportedCommit]  # oldest first
    uncommitted: list[str]  # files whose edits are not in it


def _check_can_write(workspace: Workspace, name: str) -> None:
    repository, reference = workspace.repository, f"refs/heads/{name}"
    check_branch_name(repository, name)
    if (
        name == workspace.current_branch
        or repository.git("for-each-ref", "--format=%(worktreepath)", reference).strip()
    ):
        raise WorkbenchError(
            f"the branch {name} is checked out: export from the port's branch, or name another with --to"
        )
    if repository.resolve(reference) not in (None, repository.resolve(f"{_EXPORTS}/{name}")):
        raise WorkbenchError(f"the branch {name} holds commits that no export made: name another with --to")


def export(workspace: Workspace, name: str | None, *, is_one_commit: bool, has_trailers: bool) -> Export:
    repository = workspace.repository
    with workspace.lock, repository.locked():
        repository.check_ready_to_commit()
        workspace.refresh()
        head, base = repository.head(), base_of_port(repository, workspace.history)
        if is_shallow(repository) and (base is None or compat_folders(repository, base, workspace.scope)):
            raise WorkbenchError("this shallow clone holds no commit from before a port: run `git fetch --unshallow`")
        if base is None or not tree_diff(repository, base, head):
            way_out = (
                f"run `git switch {workspace.branch_name}`" if workspace.can_resume() else "run `hipwb port` first"
            )
            raise WorkbenchError(f"{workspace.current_branch} holds no port to export: {way_out}")
        _check_can_write(workspace, name := name or f"{workspace.current_branch}-export")
        topics = topics_of(workspace, base, is_one_commit=is_one_commit, has_trailers=has_trailers)
        made = regrouped(repository, base, head, topics)
        if lost := tree_diff(repository, head, tip := made[-1][0]):
            raise WorkbenchError(f"the export would differ in {lost[0].path}, so it was not made: please report this")
        branch = f"refs/heads/{name}", repository.resolve(f"refs/heads/{name}") or ""
        references.move(repository, f"{_EXPORTS}/{name}", tip, repository.resolve(f"{_EXPORTS}/{name}"), branch)
    commits = []
    for commit, topic in made:
        subject, reason, *_ = (*without_trailers(topic.message).split("\n\n"), "")
        paths = [each.path for each in tree_diff(repository, f"{commit}^", commit)]
        reason = "" if reason.startswith(("Co-authored-by", PORTED_FROM)) else " ".join(reason.split())
        commits.append(ExportedCommit(commit, " ".join(subject.split()), reason, paths))
    return Export(name, base, commits, sorted(workspace.edited_files))
