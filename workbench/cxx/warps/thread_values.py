"""Works out a kernel's integers for each thread of its first block, as far as they follow from the thread's number.

What a value is then shows in those numbers, however it was spelled: a lane's repeats, and a warp's holds for a while.
"""

import operator
import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from workbench.cxx.ir.instruction import Instruction
from workbench.cxx.ir.module import Function
from workbench.cxx.ir.syntax import operand_of

THREADS = 256
Values = tuple[int, ...]

_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    **dict.fromkeys(("udiv", "sdiv"), lambda one, other: one // (other or 1)),
    **dict.fromkeys(("urem", "srem"), lambda one, other: one % (other or 1)),
    **dict.fromkeys(("lshr", "ashr"), lambda one, other: one >> other % 64),
    "shl": lambda one, other: one << other % 64,
    **{name: getattr(operator, name) for name in ("eq", "ne")},
    **{f"{sign}{name}": getattr(operator, name) for sign in "su" for name in ("lt", "le", "gt", "ge")},
}
_SAME_VALUE = ("zext", "sext", "trunc", "freeze")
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

    def __init__(self, kernel: Function) -> None:
        self._known: dict[str, Values] = {}
        for instruction in kernel.instructions():
            if instruction.result and (values := self._computed(instruction)):
                self._known[instruction.result] = values

    def of(self, value: str) -> Values | None:
        value = {"true": "1", "false": "0"}.get(value, value)
        return (int(value),) * THREADS if re.fullmatch(r"-?\d+", value) else self._known.get(value)

    def constant(self, value: str) -> int | None:
        return values[0] if (values := self.of(value)) and len(set(values)) == 1 else None

    def _computed(self, instruction: Instruction) -> Values | None:
        opcode = instruction.opcode
        if call := instruction.call:
            return _of_the_hardware(call.name, [each.value for each in call.arguments])
        if opcode in _SAME_VALUE:
            return self.of((operand_of(instruction.items[0]) if opcode == "freeze" else instruction.source).value)
        if opcode != "select" and opcode != "icmp" and opcode not in _OPERATIONS:
            return None
        operands = [self.of(item.rpartition(" ")[2]) for item in instruction.items]
        if opcode == "mul" and _ZEROS in operands:  # the block's number, times a size that is not known
            return _ZEROS
        known = [each for each in operands if each]
        if len(known) < len(operands):
            return None
        if opcode == "select":
            return tuple(one if chosen else other for chosen, one, other in zip(*known, strict=True))
        name = next(word for word in instruction.text.split() if word in _OPERATIONS)
        unsigned = [tuple(value % 2**32 for value in each) for each in known] if name[0] == "u" else known
        return tuple(int(_OPERATIONS[name](*pair)) for pair in zip(*unsigned, strict=True))


def _of_the_hardware(function: str, arguments: list[str]) -> Values | None:
    if function == "__ockl_get_local_id":
        return tuple(range(THREADS)) if arguments == ["0"] else _ZEROS
    if "__lane_id" in function:
        return tuple(thread % 64 for thread in range(THREADS))
    return _ZEROS if function == "__ockl_get_group_id" else None
