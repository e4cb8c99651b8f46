"""What comes of comparing two executions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import TypeVar

from workbench.emulator.retarget.sites import Site
from workbench.model import Location
from workbench.verify.events import LaunchedKernel


class Tolerance(StrEnum):
    """Why something that is not equal is no difference. An experiment on the baseline shows each but the last three."""

    TIMINGS = "timings"  # it changes with the clock, and no kernel's result does
    DEVICE = "device"  # the baseline gives it too, on a device with the port's properties
    VERSION = "version"  # it changes with CUDA's release
    ROUNDING = "rounding"
    ORDER = "order"  # the same values or lines, otherwise arranged
    VARIATION = "variation"  # the baseline gives that very value too
    LAYOUT = "layout"  # a value for each warp
    UNWRITTEN = "unwritten"
    GIVEN = "tolerance"
    IGNORED_LINES = "ignored-lines"
    CHECK = "check"


class Varied(Enum):
    """What an experiment on the baseline has changed."""

    ORDER = auto()
    ROUNDING = auto()
    FRESH_MEMORY = auto()
    CYCLE_COUNTER = auto()
    CLOCK = auto()
    DEVICE = auto()
    RELEASE = auto()


# What changes in these experiments is no result, as they count only where the kernels' results stay the same.
INCIDENTAL = {Varied.CLOCK: Tolerance.TIMINGS, Varied.DEVICE: Tolerance.DEVICE, Varied.RELEASE: Tolerance.VERSION}

Result = TypeVar("Result")
Witnesses = Sequence[tuple[Varied, Result]]  # what each experiment has given


def results_of(witnesses: Witnesses[Result], *kinds: Varied) -> list[Result]:
    return [result for kind, result in witnesses if kind in kinds]


@dataclass(frozen=True)
class Mismatch:
    """The first element, byte or line that is not excused. A doubtful one is given only where there is no other."""

    index: int
    expected: str = ""
    found: str = ""
    is_doubtful: bool = False  # the baseline varies too much by itself to tell
    is_near: bool = False  # more experiments on rounding may explain it
    relative: float = 0  # the least tolerance that excuses it and those beside it, if any does


def worst(mismatches: Iterable[Mismatch | None]) -> Mismatch | None:
    doubtful = None
    for each in filter(None, mismatches):
        if not each.is_doubtful:
            return each
        doubtful = doubtful or each
    return doubtful


class Observed(StrEnum):
    """The most telling first."""

    COPY = "copy"
    FILE = "file"
    OUTPUT = "output"
    STATUS = "status"
    LAUNCHES = "launches"
    CHECK = "check"  # the user's own


@dataclass(frozen=True)
class Difference:
    observed: Observed
    expected: str
    found: str
    name: str = ""  # of a file
    index: int | None = None  # of a line, from 1, or of a byte
    location: Location | None = None  # of the call that copied it
    place: int = 0  # in device memory
    is_doubtful: bool = False  # these three are a `Mismatch`'s
    is_near: bool = False
    relative: float = 0


@dataclass(frozen=True)
class Parting:
    """The first write in which two runs differ."""

    kernel: LaunchedKernel  # of the run that `site` is in
    site: Site
    block: int
    thread: int
    expected: str | None  # none where that run writes nothing there
    found: str | None


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    tolerances: set[Tolerance] = field(default_factory=set)
    unwritten: list[Difference] = field(default_factory=list)  # excused, but the host may have used it
    is_unsteady: bool = False  # the baseline gives other results each time, with nothing varied
