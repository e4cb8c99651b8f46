"""One execution of a command, when it has ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from workbench.emulator.like import Like
from workbench.verify.events import Events


class Ending(Enum):
    EXITED = auto()
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()
    OUT_OF_INPUT = auto()  # it has read all that was kept of a longer input
    FLOODED = auto()  # its output is over the log's limit


@dataclass(frozen=True)
class Check:
    """How the user's own check of the results has ended."""

    status: int
    last_line: str

    def __str__(self) -> str:
        return f"exit status {self.status}" + f": {self.last_line}" * bool(self.last_line)


@dataclass(frozen=True)
class Execution:
    like: Like
    is_on_gpu: bool  # a real one
    prefix: str  # of its copy's paths, which differs from run to run
    status: int
    ending: Ending
    seconds: float
    output: Path
    events: Events
    files: Mapping[str, Path]  # those that it wrote, by their paths from the root
    files_folder: Path
    refused: Sequence[str]  # the paths outside the copy that it has tried to change

    @property
    def has_exited(self) -> bool:
        return self.ending is Ending.EXITED

    @property
    def device_results(self) -> tuple[list[int], list[int]]:
        """The digests of its copies and of what its kernels printed. Host threads may make them in any order."""
        return sorted(each.digest for each in self.events.copies), sorted(self.events.printed)
