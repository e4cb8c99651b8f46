"""Diagnostics placed in the repository, with repeats counted once."""

import re
from collections.abc import Iterable
from dataclasses import replace

from workbench.rules.api.build_error import LEADS_HERE, BuildError, PlacedFrame, command_words
from workbench.text.paths import UNIT_SUFFIXES
from workbench.toolchain.diagnostic import Diagnostic, Frame, Step, Tool
from workbench.triage.logs.locating import Locator

MAX_ERRORS = 2000


def _identity(diagnostic: Diagnostic) -> tuple[object, ...]:
    place = diagnostic.place
    where = (place.path.rpartition("../")[2].removeprefix("./"), place.line, place.column) if place else None
    asked_from = [(frame.path, frame.line) for frame in diagnostic.steps(Step.INSTANTIATION)[-1:]]
    return re.sub(r"0x[0-9a-f]+|gfx\w+", "", diagnostic.message), diagnostic.symbol, where, *asked_from


def _sharing_notes(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """clang tells how it got to a line only with that line's first error, and may list candidates with another."""
    shared: list[Diagnostic] = []
    for diagnostic in diagnostics:
        place, earlier = diagnostic.place, shared[-1] if shared else None
        is_same_line = (
            place and earlier and earlier.place and (place.path, place.line) == (earlier.place.path, earlier.place.line)
        )
        if (
            earlier
            and is_same_line
            and not diagnostic.steps(Step.INSTANTIATION)
            and (way := earlier.steps(Step.INSTANTIATION))
        ):
            if not earlier.steps(Step.CANDIDATE):
                shared[-1] = replace(earlier, frames=[*earlier.frames, *diagnostic.steps(Step.CANDIDATE)])
            diagnostic = replace(diagnostic, frames=[diagnostic.frames[0], *way, *diagnostic.frames[1:]])
        shared.append(diagnostic)
    return shared


def place_errors(diagnostics: list[Diagnostic], locator: Locator) -> list[BuildError]:
    """In the log's order. Messages that only report another's failure are kept where there is no other."""
    causes = _sharing_notes([diagnostic for diagnostic in diagnostics if not diagnostic.is_consequence])
    recipes = [each for each in diagnostics if each.is_consequence and each.tool is Tool.BUILD_SYSTEM and each.place]
    # A Makefile may ask a program such as nvidia-smi for a value, and go on without. A recipe would end with 127.
    if recipes and not any("Error 127" in each.message for each in recipes):
        causes = [each for each in causes if not each.message.endswith(": command not found")] or causes
    repeats: dict[tuple[object, ...], list[Diagnostic]] = {}
    for diagnostic in causes or recipes[:1] or diagnostics[:1]:
        key = _identity(diagnostic)
        if key in repeats or len(repeats) < MAX_ERRORS:
            repeats.setdefault(key, []).append(diagnostic)
    return [_placed(same, recipes, locator) for same in repeats.values()]


def _placed(same: list[Diagnostic], recipes: Iterable[Diagnostic], locator: Locator) -> BuildError:
    diagnostic = same[0]
    frames: list[PlacedFrame] = []
    ambiguous = None
    for frame in diagnostic.frames:
        places = locator.locate(frame, diagnostic.folder)
        if len(places) > 1 and frame.step in LEADS_HERE and not any(each.location for each in frames):
            ambiguous = ambiguous or (frame.path, tuple(places))
        frames.append(PlacedFrame(frame, places[0] if len(places) == 1 else None))
    # Where the file itself is in doubt, the one that includes it is no answer.
    if ambiguous:
        frames = [replace(each, location=None) if each.frame.step in LEADS_HERE else each for each in frames]
    named = [Frame(Step.HERE, word, 0) for word in command_words(diagnostic.command) if word.endswith(UNIT_SUFFIXES)]
    units = [each.location.path for each in reversed(frames) if each.location and each.frame.step in LEADS_HERE]
    units += [places[0].path for frame in named[:50] if len(places := locator.locate(frame, diagnostic.folder)) == 1]
    failed = next((each for each in recipes if each.log_line >= diagnostic.log_line), None)
    recipe = locator.locate(failed.frames[0], failed.folder) if failed else []
    return BuildError(
        diagnostic,
        tuple(frames),
        tuple(each.log_line for each in same),
        unit=next((path for path in units if path.endswith(UNIT_SUFFIXES)), None),
        recipe=recipe[0] if len(recipe) == 1 else None,
        ambiguous=ambiguous,
    )
