"""What a verification has shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple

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
    NOT_FOUND = auto()  # a program that the command names, or one of its libraries
    BASELINE_FAILS = auto()
    SAYS_IT_FAILS = auto()  # in every run, but with exit status 0
    NO_KERNEL = auto()
    NOTHING_SEEN = auto()  # no result has reached the host
    STRAY_WRITE = auto()  # in every run
    MAY_CRASH = auto()  # by a fault that the baseline has too, and that NVIDIA's GPUs survive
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


class Progress(NamedTuple):
    """How far runs that did not end were the same."""

    copies: int
    launches: int


@dataclass(frozen=True)
class Doubt:
    reason: Reason
    run: str = ""
    detail: str = ""
    location: Location | None = None
    difference: Difference | None = None  # that can be neither excused nor called wrong
    progress: Progress | None = None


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
    parts: "dict[str, Verdict]" = field(default_factory=dict)  # of each test or program, where there are several

    @property
    def is_for_the_host_only(self) -> bool:
        return not self.divergences and {each.reason for each in self.doubts} == {Reason.NO_KERNEL}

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

    def is_explained_by(self, incident: Fault) -> bool:
        causes = (each.cause for each in self.divergences if each.cause)
        return any((each.kind, each.location) == (incident.kind, incident.location) for each in causes)


def united(kernels: Iterable[LaunchedKernel], *, adds_launches: bool) -> list[LaunchedKernel]:
    known: dict[tuple[str, Location | None], LaunchedKernel] = {}
    for each in kernels:
        if earlier := known.get(key := (each.name, each.location)):
            launches, work = earlier.launches + each.launches * adds_launches, earlier.work + each.work * adds_launches
            known[key] = replace(
                earlier,
                launches=launches,
                work=work,
                lines=earlier.lines | each.lines,
                reached=earlier.reached | each.reached,
            )
        known.setdefault(key, each)
    return list(known.values())


def of_all(command: str, parts: dict[str, Verdict]) -> Verdict:
    """A test that never uses the GPU says nothing either way."""
    counted = [each for each in parts.values() if not each.is_for_the_host_only] or list(parts.values())
    faults = {(each.incident.kind, each.incident.location): each for part in counted for each in part.faults}
    return replace(
        counted[0],
        command=command,
        parts=parts,
        divergences=next((each.divergences for each in counted if each.divergences), []),
        doubts=list(dict.fromkeys(each for part in counted for each in part.doubts)),
        faults=list(faults.values()),
        tolerances={each for part in counted for each in part.tolerances},
        kernels=united((each for part in counted for each in part.kernels), adds_launches=True),
    )
