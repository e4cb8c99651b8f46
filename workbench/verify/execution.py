"""One execution of a command, when it has ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from workbench.verify.events import Events
from workbench.verify.like import Like


class Ending(Enum):
    EXITED = auto()
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()


@dataclass(frozen=True)
class Execution:
    like: Like
    is_on_gpu: bool  # a real one
    root: str  # of the copy, as the command has seen it
    status: int
    ending: Ending
    seconds: float
    output: Sequence[str]
    events: Events
    files: Mapping[str, Path]  # those that it wrote, by their paths from the root

    @property
    def digests(self) -> list[int]:
        """Of its copies, which several host threads may make in any order."""
        return sorted(each.digest for each in self.events.copies)

    def without_copy(self, line: str) -> str:
        """Each run has its own folder, which make, CTest and `__FILE__` print."""
        return line.replace(self.root, ".")
