"""Starting a verification, with the question that comes once before it."""

import asyncio
from collections.abc import Sequence

from screens.tui.dialogs import Confirm
from screens.tui.flows.building import find_toolchain, has_one_project
from screens.tui.flows.session import Session
from workbench.model import Finding


async def verify(session: Session, previewed: Sequence[Finding] = ()) -> str:
    port = session.port
    await find_toolchain(session)
    if not await has_one_project(session):
        return ""
    plan = await asyncio.to_thread(port.plan_verify)
    if not port.may_verify(plan):
        command = f"  {plan.command}" if plan.command else "its tests, or else its one program (see run_command)."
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
