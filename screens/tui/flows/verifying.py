"""Starting a verification, with the question that comes once before it."""

import asyncio
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from screens.tui.dialogs import Ask, Choose, Confirm
from screens.tui.flows.building import find_toolchain, has_one_project
from screens.tui.flows.session import Session
from screens.words import risk_of
from workbench.model import Finding
from workbench.verify.comparing.result import Difference

if TYPE_CHECKING:
    from workbench.session.verifying import VerifyPlan

_DEFAULT_RUN = "its tests, or else each program that it builds. To name another command, cancel and press R."
_MAX_SUGGESTED_TOLERANCE = 0.05
_CRITERIA = {
    "tolerance": ("Allow a tolerance", "Numbers may differ by this fraction of their size, such as 1e-3."),
    "ignore_lines": ("Ignore some lines", "Lines that match this regular expression are not compared."),
    "check_command": (
        "Judge by a command",
        "It runs after each run, gets the output as its input, and exits with 0 if the results are right.",
    ),
    "baseline": ("Compare with another commit", "The commit or branch that has the code before the port."),
}


async def choose_run_command(session: Session) -> str:
    port = session.port
    body = (
        "A shell command, to be run in the project's folder. Give it a small input, since a CPU is slow. With none, "
        "the tests are run, or else each program. To keep it, set run_command."
    )
    last = port.verified(even_if_outdated=True)
    earlier = port.environment().settings.run_command or (last and last.invocation.run_command) or ""
    if (answer := await session.ask(Ask("What to run", body, "verifies", earlier))) is None:
        return ""
    port.choose_run_command(answer)
    return await verify(session)


def _suggestions(differences: Sequence[Difference]) -> dict[str, str]:
    """By setting: a value that would excuse them."""
    relative = max((each.relative for each in differences), default=0)
    line = next((each.found.strip("“…”") for each in differences if each.found.startswith("“")), "")
    opening = re.match(r"\D{3,40}|.{0,40}", line)
    return {
        "tolerance": f"{1.5 * relative:.0e}" if 0 < relative < _MAX_SUGGESTED_TOLERANCE else "",
        "ignore_lines": re.escape(opening[0].strip()).replace("\\ ", " ") if opening else "",
    }


async def choose_criterion(session: Session) -> str:
    port = session.port
    last, settings = port.verified(even_if_outdated=True), port.environment().settings
    body = "The verdict and the description will name it. To keep it, put the setting in .hipwb.toml."
    choices = [f"{title} ({setting})" for setting, (title, _) in _CRITERIA.items()]
    if (chosen := await session.ask(Choose("What counts as the same?", body, choices))) is None:
        return ""
    setting, (title, explanation) = list(_CRITERIA.items())[chosen]
    earlier = "" if setting == "ignore_lines" else str(getattr(settings, setting) or "")
    suggested = _suggestions(last.verdict.differences if last else ()).get(setting) or earlier
    if (answer := await session.ask(Ask(title, f"{explanation} No answer unsets it.", "verifies", suggested))) is None:
        return ""
    port.choose_criterion(setting, answer)
    return await verify(session)


async def agreed_plan(session: Session) -> "VerifyPlan | None":
    port = session.port
    await find_toolchain(session)
    if not await has_one_project(session):
        return None
    plan = await asyncio.to_thread(port.plan_verify)
    if not await asyncio.to_thread(port.may_verify, plan):
        command = f"  {plan.command}" if plan.command else _DEFAULT_RUN
        command += f"\n  {plan.check}" if plan.check else ""
        body = (
            f"This builds copies of the project with\n\n  {plan.build.command}\n\n"
            f"and runs, on the CPU,\n\n{command}\n\n"
            f"That is the repository's own code.{risk_of(port.why_unconfined())} "
            "You are asked again only if a command changes."
        )
        if not (session.yes or await session.ask(Confirm("Run the baseline and the port?", body, "runs them"))):
            return None
        port.confirm_verify(plan)
    return plan


async def verify(session: Session, previewed: Sequence[Finding] = ()) -> str:
    if plan := await agreed_plan(session):
        await asyncio.to_thread(session.port.start_verify, plan, previewed)
        session.port.on_change()
    return ""
