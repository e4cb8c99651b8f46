"""Exporting the branch for a pull request."""

import asyncio

from screens.description import description_of
from screens.tui.dialogs import Choose, Notice
from screens.tui.flows.session import Session
from screens.words import count

_WAYS = (
    "A commit for each topic: headers, each fix, the build",
    "One commit",
    "A commit for each topic, and a script that tests on an AMD GPU",
)


async def export(session: Session) -> str:
    port = session.port
    body = f"This makes a clean branch with the same files, and leaves {port.current_branch} alone."
    body += " To make the pull request smaller, first press Esc and then P." * port.can_go_native()
    ways = _WAYS if (verified := port.verified()) and verified.has_reference else _WAYS[:2]
    if (way := await session.ask(Choose("Export for a pull request", body, list(ways)))) is None:
        return ""
    await asyncio.to_thread(port.wait_for_analysis)  # the description lists what is left
    made = await session.commit(lambda: port.export(is_one_commit=way == 1, has_gpu_check=way == 2))
    file = port.save_description(text := await asyncio.to_thread(description_of, port, made))
    await session.ask(Notice(f"{made.branch}: {count(len(made.commits), 'commit')}", text))
    return f"Next: git push REMOTE {made.branch}. The description is in {file}"
