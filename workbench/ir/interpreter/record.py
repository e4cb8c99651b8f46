"""What the interpreter is given, and what it has seen."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.values import MADE_UP_SIZE, Value
from workbench.model import Location

Dimensions = tuple[int, int, int]
MAX_BLOCK_THREADS = 1024


class Buffer(NamedTuple):
    """An argument that the host has allocated."""

    size: int
    is_cleared: bool


@dataclass(frozen=True)
class Launch:
    grid: Dimensions
    block: Dimensions
    shared_bytes: int | None = None
    arguments: tuple[Value | Buffer | None, ...] = ()  # None: to be made up
    lines: tuple[Location, ...] = ()  # none for a launch that is made up
    is_grid_known: bool = False  # it is constant, or computed from what the arguments are computed from
    asks_for_width: bool = False  # the launching function does

    @property
    def threads(self) -> int:
        """Of a block."""
        return math.prod(self.block)

    def shrunk(self) -> "Launch":
        """With less work for each thread."""
        counts = (None if isinstance(each, Buffer) else each for each in self.arguments)
        arguments = (min(each, MADE_UP_SIZE) if isinstance(each, int) else each for each in counts)
        return replace(self, arguments=tuple(arguments), is_grid_known=False)


class Mishap(Enum):
    OUTSIDE = auto()  # an access outside its array or buffer
    UNWRITTEN = auto()  # a read of shared memory that nobody has written
    SWITCHED_OFF = auto()  # a shuffle from a lane that is not running
    LONG_SHIFT = auto()  # by the value's width or more


class Output(NamedTuple):
    type: str
    value: Value
    store: Instruction
    block: int


class Shuffled(NamedTuple):
    instruction: Instruction
    name: str
    selector: int  # the largest of the lanes'


@dataclass
class Record:
    outputs: dict[int, Output] = field(default_factory=dict)  # by address
    reach: dict[tuple[int, int], int] = field(default_factory=dict)  # by block and buffer: the last offset touched
    buffers: dict[int, Buffer] = field(default_factory=dict)
    mishaps: dict[Mishap, Instruction] = field(default_factory=dict)  # the first of each kind
    shuffles: list[Shuffled] = field(default_factory=list)
    executed: set[Instruction] = field(default_factory=set)
    split_votes: set[Instruction] = field(default_factory=set)  # in which the halves of a wavefront voted differently
    is_whole: bool = False  # every block has run; else the first and the last
