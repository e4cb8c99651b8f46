"""Loops in a kernel's IR that spin for a lock, and whether the lanes of one wavefront compete there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.thread_values import THREADS
from workbench.ir.flow import ControlFlow, Loop, reachable
from workbench.ir.instruction import Instruction
from workbench.ir.syntax import LOCAL

_LANES = 64
_TAKES = re.compile(r"cmpxchg |atomicrmw (?:volatile )?(?:xchg|or) ")
_RENAMES = ("bitcast", "addrspacecast")
_MAX_DEPTH = 12


class Spin(NamedTuple):
    take: Instruction
    release: Instruction
    is_contended: bool


def spins_in(kernel: CompiledKernel) -> Iterator[Spin]:
    if not (takes := [each for each in kernel.function.instructions() if _TAKES.match(each.text)]):
        return
    flow = ControlFlow(kernel.function.blocks)
    for take in takes:
        loops = [each for each in flow.loops if kernel.home_of(take) in each.blocks]
        if loops and (release := _Attempt(kernel, flow, loops[-1], take).release()):
            yield Spin(take, release, _is_contended(kernel, take))


class _Attempt(NamedTuple):
    kernel: CompiledKernel
    flow: ControlFlow
    loop: Loop
    take: Instruction

    def release(self) -> Instruction | None:
        """If the loop ends on taking a lock, which is given back only behind it."""
        blocks, operands = self.kernel.function.blocks, [each.value for each in self.take.atomic_operands]
        assert self.take.access
        lock = self._computation(self.take.access.pointer.value)
        # A loop that retries an update, or probes a table, has other operands on each trip.
        if lock is None or None in map(self._computation, operands) or len(set(operands)) < len(operands):
            return None
        exits = (
            blocks[each][-1] for each in self.loop.blocks if not self.loop.blocks >= set(self.flow.successors[each])
        )
        if not any(self.take in self.kernel.sources_of(each) for each in exits):
            return None
        behind = reachable(self.loop.blocks, self.flow.successors.__getitem__)
        labels = sorted(behind, key=lambda label: (label not in self.loop.blocks, self.flow.order.index(label)))
        writes = (each for label in labels for each in blocks[label] if each.access and each.access.writes)
        own = (each for each in writes if each.access and self._computation(each.access.pointer.value) == lock)
        first = next((each for each in own if each is not self.take), None)
        return first if first and self.kernel.home_of(first) not in self.loop.blocks else None

    def _computation(self, value: str, depth: int = 0) -> str | None:
        """The same text wherever it is computed or loaded again. None where it changes with the loop's trips."""
        source = self.kernel.function.definitions.get(value)
        if source is None or depth > _MAX_DEPTH:
            return value
        if source.opcode in _RENAMES:
            return self._computation(source.source.value, depth)
        if source.opcode == "phi" or (source.access and source.access.is_atomic):
            return None if self.kernel.home_of(source) in self.loop.blocks else value
        parts = {each: self._computation(each, depth + 1) for each in source.locals}
        if None in parts.values():
            return None
        return str(hash(LOCAL.sub(lambda name: parts[name[0]] or "", source.text)))


def _is_contended(kernel: CompiledKernel, take: Instruction) -> bool:
    """Whether two lanes of a wavefront may come there together, for the same lock."""
    lanes = set(range(THREADS))
    for branch, side in kernel.conditions_of(kernel.home_of(take)):
        if values := kernel.values.of(branch.items[0].rpartition(" ")[2]):
            lanes = {lane for lane in lanes if bool(values[lane]) == side}
        elif any(_picks_one_lane(kernel, each) for each in kernel.sources_of(branch)):
            return False
    locks = _index_of(kernel, take) or (0,) * THREADS
    return len({(lane // _LANES, locks[lane]) for lane in lanes}) < len(lanes)


def _picks_one_lane(kernel: CompiledKernel, instruction: Instruction) -> bool:
    """By its number, as a leader is picked, or the lane whose turn it is."""
    if not re.match(r"icmp (?:samesign )?(?:eq|ne) ", instruction.text):
        return False
    known = filter(None, map(kernel.values.of, instruction.locals))
    is_of_a_number = any(len(set(values[:_LANES])) == _LANES for values in known)
    return is_of_a_number or any(each.call and "__lane_id" in each.call.name for each in kernel.sources_of(instruction))


def _index_of(kernel: CompiledKernel, take: Instruction) -> tuple[int, ...] | None:
    """Of the lock in its array, for each thread, where that follows from the thread's number."""
    assert take.access
    source = kernel.function.definitions.get(take.access.pointer.value)
    while source and source.opcode in (*_RENAMES, "getelementptr"):
        if values := next(filter(None, map(kernel.values.of, source.locals)), None):
            return values
        source = kernel.function.definitions.get(source.source.value)
    return None
