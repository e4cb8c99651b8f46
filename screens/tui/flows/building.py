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
    configuration = session.port.configuration
    if configuration.unconfirmed:
        body = f"This repository's {FILE_NAME} names what the workbench should run:\n\n  {configuration.unconfirmed}"
        if session.yes or await session.ask(Confirm("Run the repository's toolchain?", body, "allows it")):
            configuration.confirm()


async def choose_target(session: Session) -> str:
    configuration = session.port.configuration
    answer = await session.ask(
        Ask("GPU target", _TARGETS, "chooses", " ".join(configuration.targets) or DEFAULT_TARGET)
    )
    if not answer:
        return ""
    configuration.choose_targets(answer)
    await asyncio.to_thread(session.port.refresh)
    return f"Building for {', '.join(configuration.targets)} from now on."


async def build(session: Session) -> str:
    port = session.port
    await session.started.wait()
    if port.configuration.unconfirmed or port.configuration.toolchain is None:
        await confirm_settings(session)
        await asyncio.to_thread(port.analyse)
    port.configuration.require_toolchain()
    if port.builder.is_running:
        raise WorkbenchError("a build is running: x cancels it")
    if not (port.configuration.targets or await choose_target(session)):
        return ""
    if len(port.projects) > 1 and not port.configuration.settings.build_command and not await choose_project(session):
        return ""
    plan = port.builder.plan()
    if not port.builder.is_confirmed(plan):
        body = (
            f"  {plan.command}\n\nin {port.repository.root / plan.folder}\n\n"
            "This runs the repository's own code. You are asked again only if the command changes."
        )
        if not (session.yes or await session.ask(Confirm("Run the build?", body, "runs it"))):
            return ""
        port.builder.confirm(plan)
    await asyncio.to_thread(port.builder.start, plan)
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
    await asyncio.to_thread(session.port.builder.read_log, path.name, data)
    return ""
