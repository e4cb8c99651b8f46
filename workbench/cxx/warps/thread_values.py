"""Works out a kernel's integers for each thread of its first block, as far as they follow from the thread's number.

What a value is then shows in those numbers, however it was spelled: a lane's repeats, and a warp's holds for a while.
"""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.hardware import Hardware
from workbench.ir.interpreter.operations import constant_of, operation_of
from workbench.ir.interpreter.record import Launch
from workbench.ir.module import Function
from workbench.ir.syntax import Operand
from workbench.ir.types import Types

THREADS = 256
Values = tuple[int, ...]

_ASKS_FOR_A_PLACE = re.compile(r"_id|\.id\.")
_ZEROS = (0,) * THREADS


class Role(Enum):
    LANE = auto()
    WARP = auto()


class Numbering(NamedTuple):
    """Of threads, by warps of some width."""

    role: Role
    width: int


@cache
def numbering_of(values: Values) -> Numbering | None:
    def repeats(period: int) -> bool:
        return values[period:] == values[:-period]

    def holds_for(count: int) -> bool:
        return all(value == values[thread - thread % count] for thread, value in enumerate(values))

    for width in (32, 64):
        if repeats(width) and not repeats(width // 2) and not holds_for(32):
            return Numbering(Role.LANE, width)
        if holds_for(width) and len(set(values)) == THREADS // width:
            return Numbering(Role.WARP, width)
    return None


def varies_in_a_warp(values: Values) -> bool:
    return any(len(set(values[first : first + 32])) > 1 for first in range(0, THREADS, 32))


class ThreadValues:
    """For 64 lanes, and a block that has one dimension."""

    def __init__(self, kernel: Function, types: Types) -> None:
        self._types = types
        self._hardware = Hardware(Launch((1, 1, 1), (THREADS, 1, 1)), 64)
        self._known: dict[str, Values] = {}
        for instruction in kernel.instructions():
            if instruction.result and (values := self._computed(instruction)):
                self._known[instruction.result] = values

    def of(self, value: str, type: str = "i64") -> Values | None:
        if not re.fullmatch(r"-?\d+|true|false", value):
            return self._known.get(value)
        return (constant_of(Operand(type, value), self._types, int),) * THREADS

    def constant(self, value: str) -> int | None:
        return values[0] if (values := self.of(value)) and len(set(values)) == 1 else None

    def _computed(self, instruction: Instruction) -> Values | None:
        if (
            (call := instruction.call)
            and _ASKS_FOR_A_PLACE.search(call.name)
            and (query := self._hardware.query(call.name))
        ):
            axis = [self.constant(each.value) or 0 for each in call.arguments]
            return tuple(query(thread, *axis) for thread in range(THREADS))
        if self._known.keys().isdisjoint(instruction.locals) or not instruction.type(self._types).startswith("i"):
            return None
        if not (operation := operation_of(instruction, self._types)):
            return None
        operands = [self.of(each.value, each.type) for each in operation.operands]
        if instruction.opcode == "mul" and _ZEROS in operands:  # the block's number, times a size that is not known
            return _ZEROS
        known = [each for each in operands if each]
        return tuple(map(operation.compute, *known)) if len(known) == len(operands) else None
