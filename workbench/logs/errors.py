"""Diagnostics placed in the repository, with repeats counted once."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from workbench.logs.diagnostic import Diagnostic, Frame, Step, Tool
from workbench.logs.locating import Locator
from workbench.model import Location
from workbench.source.tree import UNIT_SUFFIXES

MAX_ERRORS = 2000
_LEADS_HERE = (Step.HERE, Step.INSTANTIATION, Step.MACRO, Step.INCLUDE)


@dataclass(frozen=True)
class PlacedFrame:
    frame: Frame
    location: Location | None  # None outside the repository

    @property
    def shown(self) -> Location:
        return self.location or Location(self.frame.path, self.frame.line, self.frame.column)


@dataclass(frozen=True)
class BuildError:
    diagnostic: Diagnostic
    frames: tuple[PlacedFrame, ...]
    log_lines: tuple[int, ...]  # of each time that it was reported
    unit: str | None = None  # the tracked file that was being compiled
    recipe: Location | None = None  # the line of the build file that ran the command
    ambiguous: tuple[str, tuple[Location, ...]] | None = None  # a path in the log, and the files that fit it equally
    works_with: tuple[str, ...] = ()  # flags with which an investigation saw the file compile

    @property
    def message(self) -> str:
        return self.diagnostic.message

    @property
    def location(self) -> Location | None:
        """The nearest frame in the user's own source."""
        return next((each.location for each in self.frames if each.location and each.frame.step in _LEADS_HERE), None)

    @property
    def is_in_library(self) -> bool:
        return self.diagnostic.place is not None and self.frames[0].location is None and not self.ambiguous

    @property
    def words(self) -> list[str]:
        return command_words(self.diagnostic.command)

    @property
    def targets(self) -> list[str]:
        """The one that failed, where the log says so; else those on the command line."""
        named = re.findall(r"gfx[0-9a-f]+", self.diagnostic.target) or re.findall(
            r"gfx[0-9a-f]+", self.diagnostic.command
        )
        return list(dict.fromkeys(named))

    def steps(self, *kinds: Step) -> list[PlacedFrame]:
        return [each for each in self.frames if each.frame.step in kinds]

    def moved(self, move: Callable[[Location], Location]) -> "BuildError":
        frames = tuple(replace(each, location=each.location and move(each.location)) for each in self.frames)
        return replace(self, frames=frames, recipe=self.recipe and move(self.recipe))


def command_words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:  # a command that the log cut off inside quotes
        return command.split()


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
        if len(places) > 1 and frame.step in _LEADS_HERE and not any(each.location for each in frames):
            ambiguous = ambiguous or (frame.path, tuple(places))
        frames.append(PlacedFrame(frame, places[0] if len(places) == 1 else None))
    # Where the file itself is in doubt, the one that includes it is no answer.
    if ambiguous:
        frames = [replace(each, location=None) if each.frame.step in _LEADS_HERE else each for each in frames]
    named = [Frame(Step.HERE, word, 0) for word in command_words(diagnostic.command) if word.endswith(UNIT_SUFFIXES)]
    units = [each.location.path for each in reversed(frames) if each.location and each.frame.step in _LEADS_HERE]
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
