"""What a port has to do with other people: those on this checkout, and those behind the remote."""

from workbench.collab import sync
from workbench.collab.decisions import REFERENCE
from workbench.errors import WorkbenchError
from workbench.model import Finding
from workbench.session.workspace import Workspace
from workbench.vcs.journal import Ending, Settlement

_ENDINGS = {Ending.FINISHED: "finished", Ending.UNDONE: "undone", Ending.OVERTAKEN: "left, as the branch has moved"}


def recovery_notice(settlement: Settlement | None) -> str | None:
    if settlement is None:
        return None
    left = f", except in {', '.join(settlement.left[:3])}, where its lines were edited" * bool(settlement.left)
    return f'The commit "{settlement.subject}" had been cut short, and is now {_ENDINGS[settlement.ending]}{left}.'


def notices(workspace: Workspace) -> list[str]:
    """What a person should hear on opening."""
    unreadable = (
        f"The decision record {name} in {REFERENCE} is damaged or from a later release. It is kept, and not counted."
        for name in workspace.decisions.unreadable[:3]
    )
    return [*filter(None, [recovery_notice(workspace.recovery)]), *unreadable]


def fetch_decisions(workspace: Workspace, *, even_if_known: bool) -> str:
    """A clone does not bring them. They are asked for where somebody has ported, and none is known here."""
    repository = workspace.repository
    is_wanted = even_if_known or (workspace.history.commits and workspace.decisions.tip is None)
    if not (is_wanted and repository.git("remote")):
        return ""
    try:
        remote = sync.choose_remote(repository, workspace.current_branch or workspace.branch_name, None)
        if not sync.receive_decisions(repository, remote):
            return ""
    except WorkbenchError as error:
        return f"Others' rejections could not be fetched ({error}): `hipwb sync` may ask for a password."
    workspace.decisions = workspace.decisions.current()
    return f"Fetched the decisions from {remote}."


def look_at_others(workspace: Workspace) -> None:
    """Takes in what other apps on this checkout have done, short of commits."""
    workspace.presence.look()
    workspace.decisions = workspace.decisions.current()
    workspace.builder.join()
    workspace.changed()


def is_owned_by(workspace: Workspace, finding: Finding, person: str) -> bool:
    """`person` is part of a name or an address, or `me`."""
    owners = workspace.decisions.owners(finding.id)
    if person == "me":
        return workspace.presence.me.author in owners
    return any(person.lower() in each.lower() for each in owners)


def sync_port(workspace: Workspace, remote: str | None) -> list[str]:
    """Returns what happened."""
    repository, branch = workspace.repository, workspace.branch_name
    remote = sync.choose_remote(repository, branch, remote)
    try:
        said = sync.sync(repository, branch, remote)
        if said and workspace.can_resume() and not workspace.edited_files:
            workspace.resume()
            said.append(f"Switched to {branch}.")
    finally:
        workspace.refresh()
    if disputed := len(workspace.decisions.disputed):
        said.append(
            f"Opposite decisions were made on {disputed} finding{'s' * (disputed != 1)}: accept or reject to settle."
        )
    return said or [f"Nothing differs from {remote}."]
