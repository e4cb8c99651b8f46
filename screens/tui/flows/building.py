"""Starting a build, with the questions that come once before it; or opening a log."""

import asyncio
import shlex
import threading
from pathlib import Path

from screens.tui.dialogs import Ask, Confirm
from screens.tui.flows.orienting import choose_project
from screens.tui.flows.session import Session
from screens.words import printable, risk_of
from workbench import jobs
from workbench.building.result import Outcome
from workbench.building.run import Build, BuildPlan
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
        body = f"This repository's {FILE_NAME} names what the workbench should run, or may change:\n\n  {settings}"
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


async def choose_options(session: Session) -> str:
    port = session.port
    comparison = port.comparison()
    off = (
        f"\n\nOff in the last build: {', '.join(comparison.options_off)}"
        if comparison and comparison.options_off
        else ""
    )
    body = (
        "NAME=VALUE for CMake or make, and the targets to build, between spaces. "
        f"To keep them, use the settings configure_options and targets.{off}"
    )
    settings = port.environment().settings
    answer = await session.ask(Ask("Build options", body, "chooses", shlex.join(settings.build_options)))
    if answer is None:
        return ""
    await asyncio.to_thread(port.choose_options, answer)
    return "The next build has these options." if answer else "The next build has no options."


def _compare(session: Session, plan: BuildPlan, build: Build) -> None:
    """In a thread of its own, which quitting does not wait for."""
    port = session.port
    try:
        port.learn_flags(plan)
        build.wait()
        if port.may_have_raced(build):
            session.app.notify("Building again, one job at a time.")
            (build := port.start_build(plan)).wait()
        if build.outcome is Outcome.BUILT:
            port.kernels.measure()
            port.compare_builds(plan)
    except (WorkbenchError, OSError) as error:
        session.app.notify(printable(str(error)), severity="error", markup=False)


async def find_toolchain(session: Session) -> None:
    port = session.port
    await session.started.wait()
    if port.environment().unconfirmed or port.environment().toolchain is None:
        await confirm_settings(session)
        await asyncio.to_thread(port.analyse)
    port.probe_toolchain(is_required=True)


async def has_one_project(session: Session) -> bool:
    """Of several, the person is asked for one."""
    port = session.port
    return bool(len(port.projects) <= 1 or port.environment().settings.build_command or await choose_project(session))


async def is_agreed(session: Session, plan: BuildPlan) -> bool:
    port = session.port
    if not await asyncio.to_thread(port.is_confirmed, plan):
        body = (
            f"  {plan.command}\n\nin a copy of {port.root / plan.folder}\n\n"
            f"This runs the repository's own code.{risk_of(port.why_unconfined())} "
            "You are asked again only if the command changes."
        )
        if not (session.yes or await session.ask(Confirm("Run the build?", body, "runs it"))):
            return False
        port.confirm_build(plan)
    return True


async def agreed_plan(session: Session) -> BuildPlan | None:
    port = session.port
    await find_toolchain(session)
    if not (port.environment().targets or await choose_target(session)):
        return None
    if not await has_one_project(session):
        return None
    plan = await asyncio.to_thread(port.plan_build)
    return plan if await is_agreed(session, plan) else None


async def build(session: Session) -> str:
    port = session.port
    if port.is_building():
        raise WorkbenchError("a build is running: x cancels it")
    if not (plan := await agreed_plan(session)):
        return ""
    started = await asyncio.to_thread(port.start_build, plan)
    threading.Thread(target=_compare, args=[session, plan, started], name="compare builds", daemon=True).start()
    port.on_change()
    return ""


async def go_native(session: Session) -> str:
    """Its builds stream into the log like any other."""
    port = session.port
    await find_toolchain(session)
    plan = await asyncio.to_thread(port.plan_build)
    if not (await asyncio.to_thread(port.can_go_native) and port.is_confirmed(plan)):
        raise WorkbenchError("there is no translator to replace, or the port has not built yet: b builds")

    def work() -> str:
        why_not = port.go_native(plan, jobs.report)
        port.kernels.measure()
        port.compare_builds(plan)
        return why_not

    why_not = await session.commit(work)
    return f"The port keeps its translator, since {why_not}." if why_not else "The port has native build lines now."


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
