"""Working with others: claims, following, syncing, and copying things out."""

import asyncio
from collections.abc import Sequence

from screens.tui.dialogs import Choose
from screens.tui.flows.session import Session
from screens.words import count, printable_lines
from workbench.collab.decisions import Kind
from workbench.errors import WorkbenchError
from workbench.model import Finding, Location
from workbench.text.diff import unified
from workbench.text.file import encode
from workbench.vcs.identity import name_of

_MAX_ERROR_LINES = 40


async def claim(session: Session, findings: Sequence[Finding]) -> str:
    port = session.port
    if not findings:
        raise WorkbenchError("no finding is selected")
    is_mine = all(port.is_owned_by(finding, "me") for finding in findings)
    await asyncio.to_thread(port.decide, Kind.RELEASE if is_mine else Kind.CLAIM, findings)
    return f"{'Released' if is_mine else 'Claimed'} {count(len(findings), 'finding')}. The filter @me shows yours."


async def follow(session: Session) -> str:
    company = session.port.company(afresh=True)
    if leader := company.leader:
        session.port.follow(None)
        session.port.on_change()
        return f"No longer following {name_of(leader.author)}."
    others = [each for each in company.others if each.follows != company.me.instance]
    if not others:
        raise WorkbenchError("there is nobody to follow: another hipwb on this checkout shows up here")
    names = [name_of(each.author) for each in others]
    index = 0 if len(others) == 1 else await session.ask(Choose("Follow whom?", "", names))
    if index is None:
        return ""
    session.port.follow(others[index])
    session.port.on_change()
    return f"Following {names[index]}. F, or moving, stops it."


async def sync(session: Session) -> str:
    """Git may ask for a password, on the terminal."""
    work = session.port.sync
    return " ".join(await (asyncio.to_thread(work) if session.app.is_headless else session.with_terminal(work)))


async def copy(session: Session, what: str, findings: Sequence[Finding], location: Location | None) -> str:
    """Nothing tells whether the terminal took it, so it is always saved too."""
    port, build = session.port, session.port.latest_build()
    if what == "location":
        text = str(location or "")
    elif what == "diff":
        text = unified(await asyncio.to_thread(port.preview, findings))
    else:
        first = findings[0] if findings else None
        lines = (
            build.log[first.log_lines[0] : first.log_lines[0] + _MAX_ERROR_LINES]
            if build and first and first.log_lines
            else []
        )
        ends = (index for index, line in enumerate(lines) if index and ("error:" in line or " generated" in line))
        text = "\n".join(lines[: next(ends, None)]) or (f"{first.location}: {first.message}" if first else "")
    if not text:
        raise WorkbenchError(f"there is no {what} to copy here")
    file = port.cache_folder() / f"copied-{what}.txt"
    file.write_bytes(encode(text))
    # What is pasted may reach a terminal. A diff keeps its tabs, or it would not apply.
    session.app.copy_to_clipboard("\t".join(map(printable_lines, text.replace("\r\n", "\n").split("\t"))))
    return f"Copied the {what}, if the terminal allows it. It is also in {file}"
