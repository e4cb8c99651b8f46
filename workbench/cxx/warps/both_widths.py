"""Whether a kernel goes wrong at 64 lanes, by interpreting its launches at both widths.

A difference alone is no fault: a sum for each warp rightly follows the width. It is one where the kernel or its launch
also counts on 32.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.evidence import Clue, Evidence, evidence_in
from workbench.ir.instruction import Instruction
from workbench.ir.interpreter.comparing import Difference, covers_other_data, difference, left_half_empty
from workbench.ir.interpreter.machine import TooLongError, interpret
from workbench.ir.interpreter.memory import Inputs
from workbench.ir.interpreter.operations import constant_of
from workbench.ir.interpreter.record import MAX_BLOCK_THREADS, Launch, Mishap, Record
from workbench.ir.interpreter.values import MADE_UP_SIZE, UnsupportedError
from workbench.ir.interpreter.wavefronts import VOTES
from workbench.ir.syntax import Operand, operand_of

_PICKS_AN_EXTREME = re.compile(r"atomicrmw [uf]?m(?:in|ax)|@\S*(?:_f|\.[su]?)m(?:in|ax)|fcmp [ou][gl][te] \S+ %\S+ %")
_MAX_LAUNCHES = 2
Launches = Mapping[int, Launch]  # one launch, by the GPU's width


class Outcome(IntEnum):
    """Of several launches, the last of these counts."""

    SAME = auto()  # every store and vote was exercised
    FOLLOWS_THE_WIDTH = auto()  # it differs, and nothing stands for 32 lanes
    UNKNOWN = auto()
    WRONG = auto()


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    evidence: Sequence[Evidence] = ()
    difference: Difference | None = None


def _inputs_for(kernel: CompiledKernel) -> Iterator[Inputs]:
    yield Inputs()
    if _PICKS_AN_EXTREME.search(kernel.function.body):  # which half of the lanes may hold by chance
        yield Inputs(has_extremes_high=True)
    landmarks = {0.0, 1.0}
    for test in (each for each in kernel.function.instructions() if each.opcode in ("icmp", "fcmp")):
        type, text = operand_of(test.items[0]).type, test.items[1]
        if re.match(r"-?\d", text) and test not in kernel.from_the_hardware:
            landmarks.add(constant_of(Operand(type, text), kernel.module.types, lambda _: 0))
    yield Inputs(sorted(each for each in landmarks if abs(each) < 2**32))


class BothWidths:
    def __init__(self, narrow: CompiledKernel, wide: CompiledKernel) -> None:
        self._narrow, self._wide = narrow, wide

    def judge(self, launches: Sequence[Launches]) -> Judgement:
        judgements = [self._of_launch(each) for each in launches[:_MAX_LAUNCHES] or self._made_up_launches()]
        worst = max(judgements, key=lambda each: each.outcome, default=Judgement(Outcome.UNKNOWN))
        is_all_seen = 0 < len(launches) <= _MAX_LAUNCHES
        return worst if worst.outcome is Outcome.WRONG or is_all_seen else Judgement(Outcome.UNKNOWN)

    def _made_up_launches(self) -> list[Launches]:
        """None where the block's shape would be a guess too."""
        if re.search(r"__ockl_get_local_id\(i32 (?:noundef )?[12]|workitem\.id\.[yz]", self._wide.function.body):
            return []
        bound = self._wide.module.attribute(self._wide.function, "amdgpu-flat-work-group-size") or "1,1024"
        launch = Launch((1, 1, 1), (min(int(bound.partition(",")[2]), MADE_UP_SIZE), 1, 1))
        return [{32: launch, 64: launch}]

    def _of_launch(self, launches: Launches) -> Judgement:
        if 0 < launches[32].threads <= MAX_BLOCK_THREADS < launches[64].threads:
            return Judgement(Outcome.WRONG, [Evidence(Clue.REFUSED, list(launches[64].lines))])
        if not all(0 < each.threads <= MAX_BLOCK_THREADS and all(each.grid) for each in launches.values()):
            return Judgement(Outcome.UNKNOWN)
        for attempt in (launches, {lanes: each.shrunk() for lanes, each in launches.items()}):
            try:
                return self._on_each_input(attempt)
            except TooLongError:
                continue
            except (UnsupportedError, LookupError, TypeError, ValueError):  # IR of a form that is not read
                break
        return Judgement(Outcome.UNKNOWN)

    def _on_each_input(self, launches: Launches) -> Judgement:
        wide, differs = self._wide, False
        pending = {each for each in wide.function.instructions() if each.access and each.access.writes}
        votes = {each.instruction for each in wide.crossings if each.name in VOTES and launches[64].threads > 32}
        for inputs in _inputs_for(wide):
            at_32, at_64 = (
                interpret(kernel.module, kernel.function, launches[lanes], lanes, inputs)
                for lanes, kernel in ((32, self._narrow), (64, wide))
            )
            found = difference(at_32, at_64)
            evidence = [*self._faults(launches, at_32, at_64)]
            if found:
                evidence = [*evidence_in(self._narrow, wide, at_32, at_64), *_in_launch(launches), *evidence]
            if evidence:
                return Judgement(Outcome.WRONG, evidence, found)
            differs = differs or bool(found)
            pending -= at_64.executed if at_64.outputs else set()
            votes -= at_64.split_votes
        if differs:
            return Judgement(Outcome.FOLLOWS_THE_WIDTH)
        return Judgement(Outcome.UNKNOWN if self._matters(pending, at_64) or votes else Outcome.SAME)

    def _matters(self, stores: set[Instruction], record: Record) -> bool:
        """An unrolled loop's remainder is seldom reached, but its lines are."""
        reached = {tuple(self._wide.lines_of(each)) for each in record.executed if each.access}
        instructions = (each for each in self._wide.function.instructions() if each in stores)
        return not record.outputs or any(tuple(self._wide.lines_of(each)) not in reached for each in instructions)

    def _faults(self, launches: Launches, at_32: Record, at_64: Record) -> Iterator[Evidence]:
        """What is wrong whatever the results."""
        if Mishap.OUTSIDE in at_64.mishaps.keys() - at_32.mishaps.keys():
            yield Evidence(Mishap.OUTSIDE, self._wide.lines_of(at_64.mishaps[Mishap.OUTSIDE]))
        narrow, wide = launches[32], launches[64]
        strides_by_grid = (
            "__ockl_get_num_groups" in self._wide.function.body or "global_size" in self._wide.function.body
        )
        if not narrow.is_grid_known or (strides_by_grid and not (at_32.is_whole and at_64.is_whole)):
            return
        if covers_other_data(at_32, at_64):
            yield Evidence(Clue.GRID, list(wide.lines))
        elif not wide.asks_for_width and (store := left_half_empty(at_32, at_64)):
            yield Evidence(Clue.BUFFER, self._narrow.lines_of(store))


def _in_launch(launches: Launches) -> Iterator[Evidence]:
    narrow, wide = launches[32], launches[64]
    if wide.block[0] % 64 == 32:
        yield Evidence(Clue.BLOCK, list(wide.lines))
    if any(one == other == 32 for one, other in zip(narrow.arguments, wide.arguments, strict=True)):
        yield Evidence(Clue.ARGUMENT, list(wide.lines))
