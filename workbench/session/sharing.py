"""What a port has to do with other people: those on this checkout, and those behind the remote."""

from workbench.collab import sync
from workbench.collab.decisions import REFERENCE
from workbench.model import Finding
from workbench.port import Port


def notices(port: Port) -> list[str]:
    """What a person should hear on opening."""
    unreadable = (
        f"The decision record {name} in {REFERENCE} is damaged or from a later release. It is kept, and not counted."
        for name in port.decisions.unreadable[:3]
    )
    return [*filter(None, [port.recovery]), *unreadable]


def look_at_others(port: Port) -> None:
    """Takes in what other apps on this checkout have done, short of commits."""
    port.presence.look()
    port.decisions = port.decisions.current()
    port.builder.join()
    port.on_change()


def is_owned_by(port: Port, finding: Finding, person: str) -> bool:
    """`person` is part of a name or an address, or `me`."""
    owners = port.decisions.owners(finding.id)
    return (
        port.presence.me.author in owners if person == "me" else any(person.lower() in each.lower() for each in owners)
    )


def sync_port(port: Port, remote: str | None) -> list[str]:
    """Returns what happened."""
    remote = sync.choose_remote(port.repository, port.branch_name, remote)
    try:
        said = sync.sync(port.repository, port.branch_name, remote)
        if said and port.can_resume() and not port.edited_files:
            port.resume()
            said.append(f"Switched to {port.branch_name}.")
    finally:
        port.refresh()
    if disputed := len(port.decisions.disputed):
        said.append(
            f"Opposite decisions were made on {disputed} finding{'s' * (disputed != 1)}: accept or reject to settle."
        )
    return said or [f"Nothing differs from {remote}."]
