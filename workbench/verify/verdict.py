"""What a verification has shown."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from workbench.emulator.like import Like
from workbench.model import Location
from workbench.storage.settings import Criteria
from workbench.verify.comparing.result import Difference, Parting, Tolerance
from workbench.verify.events import Fault, LaunchedKernel
from workbench.verify.job import Limits


class Outcome(StrEnum):
    SAME = "same"
    DIFFERS = "differs"
    UNKNOWN = "unknown"


class Reason(Enum):
    """Why it cannot be told."""

    PORT_NOT_BUILT = auto()
    BASELINE_NOT_BUILT = auto()
    NO_COMMAND = auto()
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()
    NOT_MODELLED = auto()
    FAILS_EVERYWHERE = auto()
    BASELINE_FAILS = auto()
    SAYS_IT_FAILS = auto()  # in every run, but with exit status 0
    NO_KERNEL = auto()
    NOTHING_SEEN = auto()  # no result has reached the host
    STRAY_WRITE = auto()  # in every run
    UNSTEADY = auto()  # two executions of one run give different results
    NOT_COMPARABLE = auto()
    BORROWED_ASSEMBLY = auto()
    BORROWED_EDIT = auto()  # a person's
    NO_BASELINE = auto()
    BASELINE_OUTDATED = auto()  # it differs, but the sources have moved on since the port
    REFUSED_WRITE = auto()
    OUT_OF_INPUT = auto()
    FLOODED = auto()
    STOPS_EVERYWHERE = auto()  # by a crash or a trap, but with exit status 0
    KERNEL_MISSING = auto()
    CHECK_FAILS = auto()  # on the baseline


@dataclass(frozen=True)
class Doubt:
    reason: Reason
    run: str = ""
    detail: str = ""
    location: Location | None = None
    difference: Difference | None = None  # that can be neither excused nor called wrong


@dataclass(frozen=True)
class Divergence:
    """How one run differs from the reference. Its lines are the port's."""

    reference: str
    run: str
    differences: tuple[Difference, ...]
    cause: Fault | None = None
    parting: Parting | None = None
    parted_at: Location | None = None
    kernel: LaunchedKernel | None = None  # the port's
    cross_lane: tuple[Location, ...] = ()  # in that kernel, the likeliest cause first


@dataclass(frozen=True)
class FaultInRuns:
    incident: Fault
    runs: tuple[str, ...]
    is_in_baseline: bool


@dataclass
class Verdict:
    limits: Limits
    command: str | None = None
    models: list[Like] = field(default_factory=list)  # that it has been executed like
    gpu: Like | None = None  # a real one that it has been executed on
    divergences: list[Divergence] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    faults: list[FaultInRuns] = field(default_factory=list)  # apart from the divergences' causes
    tolerances: set[Tolerance] = field(default_factory=set)
    kernels: list[LaunchedKernel] = field(default_factory=list)  # of the port
    borrowed: list[Location] = field(default_factory=list)  # the port's lines that stood in for the baseline's
    criteria: Criteria = field(default_factory=Criteria)
    baseline: str = ""  # a commit
    resized: list[Location] = field(default_factory=list)  # uncommitted edits that the baseline got too
    edited: list[str] = field(default_factory=list)  # sources with other uncommitted edits, which count as the port's
    input_bytes: int = 0  # piped to each run
    on_toolkit: bool = False  # the build files are not ported, so no hip_compat/ was tried
    shared_libraries: list[str] = field(default_factory=list)  # ROCm's, which the baseline has used too

    @property
    def outcome(self) -> Outcome:
        return Outcome.DIFFERS if self.divergences else Outcome.UNKNOWN if self.doubts else Outcome.SAME

    @property
    def differences(self) -> list[Difference]:
        """The sure ones first."""
        sure = (each for divergence in self.divergences for each in divergence.differences)
        return [*sure, *(each.difference for each in self.doubts if each.difference)]

    @property
    def is_same(self) -> bool:
        return self.outcome is Outcome.SAME
