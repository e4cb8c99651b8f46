"""Starting a verification, with the question that comes once before it."""

import asyncio
from collections.abc import Sequence

from screens.tui.dialogs import Ask, Confirm
from screens.tui.flows.building import find_toolchain, has_one_project
from screens.tui.flows.session import Session
from workbench.model import Finding


async def choose_run_command(session: Session) -> str:
    port = session.port
    body = (
        "A shell command, to be run in the project's folder. Give it a small input, since a CPU is slow. With none, "
        "the tests are run, or else the one program. The run_command setting keeps it."
    )
    last = port.verified(even_if_outdated=True)
    earlier = port.environment().settings.run_command or (last and last.invocation.run_command) or ""
    if (answer := await session.ask(Ask("What to run", body, "verifies", earlier))) is None:
        return ""
    port.choose_run_command(answer)
    return await verify(session)


async def verify(session: Session, previewed: Sequence[Finding] = ()) -> str:
    port = session.port
    await find_toolchain(session)
    if not await has_one_project(session):
        return ""
    plan = await asyncio.to_thread(port.plan_verify)
    if not port.may_verify(plan):
        command = f"  {plan.command}" if plan.command else "its tests, or else its one program (R changes that)."
        body = (
            f"This builds copies of the project with\n\n  {plan.build.command}\n\n"
            f"and runs, on the CPU,\n\n{command}\n\n"
            "That is the repository's own code. You are asked again only if a command changes."
        )
        if not (session.yes or await session.ask(Confirm("Run the original and the port?", body, "runs them"))):
            return ""
        port.confirm_verify(plan)
    await asyncio.to_thread(port.start_verify, plan, previewed)
    port.on_change()
    return ""
