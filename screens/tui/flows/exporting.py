"""Exporting the branch for a pull request."""

import asyncio

from screens.description import description_of
from screens.tui.dialogs import Choose, Notice
from screens.tui.flows.session import Session
from screens.words import count

_WAYS = ("A commit for each topic: headers, each fix, the build", "One commit")


async def export(session: Session) -> str:
    port = session.port
    body = f"This makes a clean branch with the same files, and leaves {port.current_branch} alone."
    if (way := await session.ask(Choose("Export for a pull request", body, list(_WAYS)))) is None:
        return ""
    made = await session.commit(lambda: port.export(is_one_commit=bool(way)))
    await asyncio.to_thread(port.wait_for_analysis)
    file = port.save_description(text := await asyncio.to_thread(description_of, port, made))
    await session.ask(Notice(f"{made.branch}: {count(len(made.commits), 'commit')}", text))
    return f"Next: git push REMOTE {made.branch}. The description is in {file}"
