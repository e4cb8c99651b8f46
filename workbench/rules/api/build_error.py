"""An error of a build, placed in the repository: what rules are asked about."""

import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.model import Location
from workbench.text.paths import is_compat
from workbench.toolchain.diagnostic import Diagnostic, Frame, Step, Tool

LEADS_HERE = (Step.HERE, Step.INSTANTIATION, Step.MACRO, Step.INCLUDE)
_HOST_COMPILER = re.compile(r"(?:.*-)?(?:g\+\+|gcc|c\+\+|cc)(?:-\d+)?")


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
    nvcc_says: str = ""  # where nvcc has been asked, and stops at the same line

    @property
    def message(self) -> str:
        return self.diagnostic.message

    @property
    def location(self) -> Location | None:
        """The nearest frame in the user's own source. A shim that only includes ROCm's header is passed over."""
        placed = ((each.location, each.frame.step) for each in self.frames if each.frame.step in LEADS_HERE)
        own = (place for place, step in placed if place and not (step is Step.INCLUDE and is_compat(place.path)))
        return next(own, None)

    @property
    def undefined_symbol(self) -> str:
        """Empty unless this is a linker's complaint about one."""
        return self.diagnostic.symbol if self.diagnostic.tool is Tool.LINKER and "undefined" in self.message else ""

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

    @property
    def is_from_host_compiler(self) -> bool:
        """By the command, or else by quotation marks that only gcc writes."""
        if "‘" in self.message:
            return True
        return bool(self.words) and _HOST_COMPILER.fullmatch(posixpath.basename(self.words[0])) is not None

    def is_from(self, program: str) -> bool:
        """For NVIDIA's programs, which put their name before what they say."""
        return self.message.startswith(f"{program}: ")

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
