"""Fixes that change which GPUs a project is built for."""

import re
from collections.abc import Sequence

from workbench.model import Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_argument


def retarget(context: Context, error: BuildError, failing: str, working: Sequence[str]) -> Fix | None:
    """Takes the failing target out of a list of several, or else puts a working one in its place."""
    word = find_argument(context, error, re.escape(failing), rf"--\w+-(?:arch|target)={re.escape(failing)}")
    if word is None:
        return None
    look_at = f"The program will no longer run on {failing}."
    listed = {each.text for each in word.project.find(r"gfx[0-9a-f]+")}
    flag = find_argument(context, error, rf"--\w+-(?:arch|target)={re.escape(failing)}")
    if len(listed) > 1 and (flag or word.follows_a_space):
        return Fix(f"Stop building for {failing}", Safety.REVIEW, ((flag or word).removed(),), look_at=look_at)
    known = [target for target in working if context.toolchain is None or target in context.toolchain.known_targets]
    # Of those that work, one that the user asked for, or else the nearest successor.
    chosen = next((target for target in (*context.targets, *known) if target in known), None)
    if chosen is None:
        return None
    edit = word.replaced(word.text.replace(failing, chosen))
    return Fix(f"Build for {chosen} in place of {failing}", Safety.REVIEW, (edit,), look_at=look_at)
