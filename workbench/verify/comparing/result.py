"""What comes of comparing two executions."""

from dataclasses import dataclass, field
from enum import StrEnum

from workbench.model import Location
from workbench.verify.events import LaunchedKernel
from workbench.verify.retarget.sites import Site


class Allowance(StrEnum):
    """Why something that is not equal is no difference."""

    TIMINGS = "timings"
    DEVICE = "device"  # its name and properties, as printed
    ROUNDING = "rounding"
    ORDER = "order"  # the same values or lines, otherwise arranged
    VARIATION = "variation"  # the reference itself gives others when its threads take another order
    LAYOUT = "layout"  # a value for each warp, or for each multiprocessor
    UNWRITTEN = "unwritten"


class Observed(StrEnum):
    """The most telling first."""

    COPY = "copy"
    FILE = "file"
    OUTPUT = "output"
    STATUS = "status"


@dataclass(frozen=True)
class Difference:
    observed: Observed
    expected: str
    found: str
    name: str = ""  # of a file
    index: int | None = None  # of a line, from 1, or of a byte
    location: Location | None = None  # of the call that copied it
    place: int = 0  # in device memory
    is_doubtful: bool = False  # the reference varies by itself nearby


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
    allowances: set[Allowance] = field(default_factory=set)
