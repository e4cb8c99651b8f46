"""A trip to the user's editor, and the commit that may follow."""

import asyncio
import os
import shlex
import shutil
import subprocess
from functools import partial
from pathlib import Path

from screens.tui.dialogs import Ask
from screens.tui.drawing.diff import diff_lines
from screens.tui.flows.session import Session
from workbench.errors import WorkbenchError
from workbench.model import Finding, Location
from workbench.text.changes import Change


def editor_command(file: Path, line: int) -> list[str]:
    chosen = (
        os.environ.get("EDITOR") or os.environ.get("VISUAL") or next(filter(shutil.which, ("editor", "nano")), "vi")
    )
    try:
        words = shlex.split(chosen)
    except ValueError:
        words = []
    if not words or not shutil.which(words[0]):
        raise WorkbenchError(f"the editor {chosen!r} was not found: set EDITOR to yours")
    name = Path(words[0]).name
    if name in ("code", "codium", "cursor"):
        return [*words, "--wait", "--goto", f"{file}:{line}"]
    return [*words, f"{file}:{line}"] if name in ("subl", "zed") else [*words, f"+{line}", str(file)]


async def edit(session: Session, location: Location | None, finding: Finding | None) -> str:
    port = session.port
    if location is None or (before := port.source(location.path)) is None:
        raise WorkbenchError("there is no line of this repository to edit here")
    command = editor_command(port.root / location.path, location.line or 1)
    await session.with_terminal(partial(subprocess.run, command, check=False))
    await asyncio.to_thread(port.refresh)
    after = port.source(location.path)
    if after is None or before.text == after.text:
        return ""
    change = Change(location.path, before.text, after.text)
    subject = f"Adapt {Path(location.path).name} for HIP"
    answer = await session.ask(
        Ask("Commit your edit, with this subject?", partial(diff_lines, [change]), "commits", subject)
    )
    if answer is None:
        return "Your edit is saved, and not committed."
    commit = await session.commit(partial(port.commit_edit, change, answer or subject, finding))
    return f"Committed {commit.id[:7]} on {port.branch_name}: {commit.subject}"
