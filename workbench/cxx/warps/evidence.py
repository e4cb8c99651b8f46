"""What in a kernel's IR stands for 32 lanes, whatever the GPU's width."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from workbench.cxx.warps.compiled import SHIFTS, CompiledKernel
from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.record import Mishap, Record
from workbench.model import Location

_FAMILIES = {"or": "add", "xor": "add", "sub": "add", "getelementptr": "add", "ashr": "lshr", "sdiv": "lshr"}
_ARITHMETIC = {*SHIFTS, *_FAMILIES, "add", "and", "mul", "udiv", "urem", "srem", "icmp"}


class Clue(Enum):
    TREE = auto()  # shuffles whose distances end at 16
    LAST_LANE = auto()  # shuffles that ask no further than lane 31
    SHUFFLE_WIDTH = auto()
    NUMBER = auto()  # a 32, or what follows from it, in arithmetic on a thread's number
    NARROW_MASK = auto()
    ROW = auto()  # of an array, with 32 elements
    BLOCK = auto()  # a launch's, with rows of 32 threads or half a wavefront
    ARGUMENT = auto()  # a launch's, which is 32
    GRID = auto()  # a launch's, which covers other data
    BUFFER = auto()  # which has a cell for each warp of 32
    REFUSED = auto()  # a launch, for its block's size


class Evidence(NamedTuple):
    clue: Clue | Mishap
    lines: list[Location]  # from the innermost call to the kernel


def _width_meant_by(instruction: Instruction) -> int | None:
    """If its constant had to do with warps."""
    if instruction.opcode not in _ARITHMETIC:
        return None
    constants = [found[1] for item in instruction.items if (found := re.search(r"(?:^|i\d+ )(-?\d+)$", item))]
    if not constants:
        return None
    constant = int(constants[-1])
    if instruction.opcode in SHIFTS:
        return 1 << constant if instruction.items[-1] == constants[-1] and constant < 8 else None
    if instruction.opcode == "getelementptr" and instruction.items[0].endswith("i8"):
        return constant // 4
    if (constant + 1).bit_count() == 1 and instruction.opcode in ("and", "icmp", "add", "or", "xor", "sub"):
        return abs(constant + 1)
    return constant & -constant if instruction.opcode == "and" else abs(constant)


def _numbers(narrow: CompiledKernel, wide: CompiledKernel) -> Iterator[Instruction]:
    """Half a wavefront is 32 too, but is 16 on the same line for the narrower GPU."""

    def place(kernel: CompiledKernel, instruction: Instruction) -> tuple[object, ...]:
        return _FAMILIES.get(instruction.opcode, instruction.opcode), *kernel.lines_of(instruction)[:1]

    halved = {place(narrow, each) for each in narrow.from_the_hardware if _width_meant_by(each) == 16}
    found = [each for each in wide.from_the_hardware if _width_meant_by(each) == 32 and place(wide, each) not in halved]
    bit_numbers = {tuple(each.locals) for each in found if each.opcode == "and" and wide.is_only_a_shift_amount(each)}
    return (each for each in found if tuple(each.locals) not in bit_numbers)


def _trees(record: Record) -> Iterator[Instruction]:
    steps = (each for each in record.shuffles if each.name != "shfl")
    runs = [next(group) for _, group in groupby(steps, key=lambda each: each.selector)]
    for index, step in enumerate(runs):
        around = {each.selector for each in runs[max(index - 1, 0) : index + 2]}
        if step.selector == 16 and 32 not in around:
            yield step.instruction


def _last_lanes(record: Record, kernel: CompiledKernel) -> Iterator[Instruction]:
    asking = sorted((each for each in record.shuffles if each.name == "shfl"), key=lambda each: each.selector)
    furthest = {tuple(kernel.lines_of(each.instruction)): each for each in asking}
    return (each.instruction for each in furthest.values() if each.selector == 31)


def evidence_in(narrow: CompiledKernel, wide: CompiledKernel, at_32: Record, at_64: Record) -> list[Evidence]:
    """The most telling first."""
    masks = wide.users_of(each.instruction for each in wide.crossings if (each.name, each.width) == ("ballot", 64))
    found: dict[Clue | Mishap, Iterator[Instruction] | list[Instruction]] = {
        Clue.TREE: _trees(at_64),
        Clue.LAST_LANE: _last_lanes(at_64, wide),
        Clue.NUMBER: _numbers(narrow, wide),
        Clue.NARROW_MASK: (each for each in masks if re.search(r"i64 .*\b4294967295$", each.text)),
        **{kind: [each] for kind, each in at_64.mishaps.items() if kind not in at_32.mishaps},
        Clue.SHUFFLE_WIDTH: (each.instruction for each in wide.crossings if each.width == 32 and not each.is_synced),
        Clue.ROW: (each for each in wide.from_the_hardware if re.match(r"getelementptr [^,]* x \[3[23] x", each.text)),
    }
    ran = ((clue, each) for clue, instructions in found.items() for each in instructions if each in at_64.executed)
    return [Evidence(clue, wide.lines_of(each)) for clue, each in ran]
