"""Starting a build, with the questions that come once before it; or opening a log."""

import asyncio
from pathlib import Path

from screens.tui.dialogs import Ask, Confirm
from screens.tui.flows.orienting import choose_project
from screens.tui.flows.session import Session
from workbench.errors import WorkbenchError
from workbench.rules.api.context import DEFAULT_TARGET
from workbench.storage.settings import FILE_NAME
from workbench.triage.logs.lines import read_log_file

_TARGETS = (
    "Which GPU should the code be built for? Name one or more.\n\n"
    "  gfx908   MI100        gfx1030  Radeon RX 6800, 6900\n"
    "  gfx90a   MI200        gfx1100  Radeon RX 7900\n"
    "  gfx942   MI300"
)


async def confirm_settings(session: Session) -> None:
    if settings := session.port.environment().unconfirmed:
        body = f"This repository's {FILE_NAME} names what the workbench should run:\n\n  {settings}"
        if session.yes or await session.ask(Confirm("Run the repository's toolchain?", body, "allows it")):
            session.port.confirm_settings()


async def choose_target(session: Session) -> str:
    port = session.port
    answer = await session.ask(
        Ask("GPU target", _TARGETS, "chooses", " ".join(port.environment().targets) or DEFAULT_TARGET)
    )
    if not answer:
        return ""
    await asyncio.to_thread(port.choose_targets, answer)
    return f"Building for {', '.join(port.environment().targets)} from now on."


async def build(session: Session) -> str:
    port = session.port
    await session.started.wait()
    if port.environment().unconfirmed or port.environment().toolchain is None:
        await confirm_settings(session)
        await asyncio.to_thread(port.analyse)
    port.probe_toolchain(is_required=True)
    if port.is_building():
        raise WorkbenchError("a build is running: x cancels it")
    if not (port.environment().targets or await choose_target(session)):
        return ""
    if len(port.projects) > 1 and not port.environment().settings.build_command and not await choose_project(session):
        return ""
    plan = port.plan_build()
    if not port.is_confirmed(plan):
        body = (
            f"  {plan.command}\n\nin {port.root / plan.folder}\n\n"
            "This runs the repository's own code. You are asked again only if the command changes."
        )
        if not (session.yes or await session.ask(Confirm("Run the build?", body, "runs it"))):
            return ""
        port.confirm_build(plan)
    await asyncio.to_thread(port.start_build, plan)
    port.on_change()
    return ""


async def open_log(session: Session, path: Path | None = None) -> str:
    if path is None:
        answer = await session.ask(Ask("Open a log", "The path of a build's log, from CI or a bug report:", "opens it"))
        if not answer:
            return ""
        path = Path(answer)
    await session.started.wait()
    data = await asyncio.to_thread(read_log_file, path)
    await asyncio.to_thread(session.port.read_log, path.name, data)
    return ""
