"""Keeps the values that live across a wait in the block's frame: an array for each, with an element for each thread."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count

from workbench.emulator.retarget.abi import MAX_BLOCK_THREADS, THREAD
from workbench.ir.instruction import Instruction, phi
from workbench.ir.module import Blocks
from workbench.ir.syntax import LOCAL
from workbench.ir.types import Types, aligned

FRAME = "%hipwb.frame"

_CACHE_LINE = 64
_THREADS_IN_ARRAY = MAX_BLOCK_THREADS + 16  # or all arrays would compete for the same sets of the cache


def _renamed(instruction: Instruction, names: Mapping[str, str]) -> Instruction:
    return Instruction(instruction.result, LOCAL.sub(lambda name: names.get(name[0]) or name[0], instruction.text))


class Frame:
    """Each value is stored where it is defined, and loaded where it is used. The optimiser drops the needless loads."""

    def __init__(self, blocks: Blocks, values: Collection[str], types: Types) -> None:
        self._blocks = blocks
        self._types = types
        self._slots: dict[str, tuple[str, int]] = {}
        self._numbers = count()
        self.size = 0
        for instruction in (each for block in blocks.values() for each in block):
            if instruction.result and instruction.result in values:
                type = instruction.type(types)
                self._slots[instruction.result] = type, self.size
                self.size += aligned(types.size_of(type) * _THREADS_IN_ARRAY, _CACHE_LINE)

    def _define(self, text: str, into: list[Instruction]) -> str:
        into.append(Instruction(name := f"{FRAME}.{next(self._numbers)}", text))
        return name

    def _address(self, value: str, into: list[Instruction]) -> str:
        type, offset = self._slots[value]
        array = self._define(f"getelementptr inbounds i8, ptr {FRAME}, i64 {offset}", into)
        return self._define(f"getelementptr inbounds {type}, ptr {array}, i64 {THREAD}", into)

    def _load(self, value: str, into: list[Instruction]) -> str:
        return self._define(f"load {self._slots[value][0]}, ptr {self._address(value, into)}", into)

    def _store(self, value: str | None, into: list[Instruction]) -> None:
        if value is not None and value in self._slots:
            into.append(Instruction(None, f"store {self._slots[value][0]} {value}, ptr {self._address(value, into)}"))

    def rewritten(self) -> Blocks:
        before_leaving: dict[str, list[Instruction]] = defaultdict(list)
        blocks = {label: self._rewritten(block, before_leaving) for label, block in self._blocks.items()}
        for label, loads in before_leaving.items():
            blocks[label][-1:-1] = loads
        return blocks

    def _rewritten(self, block: list[Instruction], before_leaving: dict[str, list[Instruction]]) -> list[Instruction]:
        phis = [each for each in block if each.opcode == "phi"]
        rewritten = []
        for each in phis:
            # A block that leads here by two edges must bring the same value on both.
            loaded = {
                (value, label): self._load(value, before_leaving[label]) if value in self._slots else value
                for value, label in dict.fromkeys(each.incoming)
            }
            rewritten.append(phi(each.result, each.type(self._types), [(loaded[e], e[1]) for e in each.incoming]))
        for each in phis:
            self._store(each.result, rewritten)
        at_hand = {each.result: each.result for each in block if each.result in self._slots}
        for instruction in block[len(phis) :]:
            if used := [value for value in instruction.locals if value in self._slots]:
                at_hand |= {
                    value: self._load(value, rewritten) for value in dict.fromkeys(used) if value not in at_hand
                }
                rewritten.append(_renamed(instruction, at_hand))
            else:
                rewritten.append(instruction)
            self._store(instruction.result, rewritten)
        return rewritten
