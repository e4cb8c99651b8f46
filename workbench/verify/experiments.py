"""Finds out whether the baseline explains what the port does otherwise, by varying one thing at a time in it.

An experiment is made only while a difference of its kind is left, and only once for all runs of the port.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from workbench.storage.settings import Criteria
from workbench.verify.comparing.copies import Tracers, bytes_of
from workbench.verify.comparing.data import may_be_unwritten
from workbench.verify.comparing.executions import Evidence, compare_executions
from workbench.verify.comparing.layouts import Stores, stores_of
from workbench.verify.comparing.result import INCIDENTAL, Comparison, Difference, Observed, Tolerance, Varied
from workbench.verify.environment import Mode
from workbench.verify.events import Copy, Kind
from workbench.verify.execution import Ending, Execution
from workbench.verify.run import Run

_FIRST_SEEDS, _MORE_SEEDS = (1, 2), (3, 4, 5, 6)
_SECONDS_TO_IDLE = 3  # a program may wait for ever for a kernel that does nothing
_PLACE_OFFSET_BITS = 40  # as in runtime/core/memory.h
_ON_THE_HOST = (Observed.FILE, Observed.OUTPUT, Observed.STATUS)

Execute = Callable[[Mode], Execution]


def _is_complete(execution: Execution) -> bool:
    is_stopped = any(each.is_limit_of_model or each.kind is Kind.CRASH for each in execution.events.incidents)
    return execution.ending is Ending.EXITED and not is_stopped


def _work_of(execution: Execution) -> object:
    events = execution.events
    return [(each.name, each.launches, each.grid) for each in events.kernels], [each.size for each in events.copies]


def _stores(execute: Execute, mode: Mode, copy: Copy) -> list[Stores]:
    allocation = copy.place >> _PLACE_OFFSET_BITS << _PLACE_OFFSET_BITS
    traced = execute(replace(mode, is_traced=True, watched=allocation, watches_allocation=True))
    return stores_of(copy, traced.events.traces)


class Experiments:
    def __init__(
        self, reference: Run, command: str, mode: Mode, criteria: Criteria, as_other_release: Callable[[], Run | None]
    ) -> None:
        """`as_other_release` builds the baseline so, if its sources ask for CUDA's release."""
        assert reference.execution is not None
        self.reference, self.command, self.criteria = reference, command, criteria
        self.modes: dict[Run, Mode] = {}  # for each run of the port: the baseline's that it was compared with
        self._mode = mode
        self._executions = {mode: reference.execution}
        self._as_other_release = cache(as_other_release)
        self._repeats: dict[Mode, Execution] = {}

    def execute(self, mode: Mode) -> Execution:
        if mode not in self._executions:
            seconds = math.ceil(self._executions[self._mode].seconds) + _SECONDS_TO_IDLE if mode.is_idle else 0
            self._executions[mode] = self.reference.execute(self.command, mode, seconds=seconds)
        return self._executions[mode]

    def repeat(self, mode: Mode) -> Execution:
        if mode not in self._repeats:
            self._repeats[mode] = self.reference.execute(self.command, mode)
        return self._repeats[mode]

    def is_steady(self, mode: Mode) -> bool:
        """Otherwise what varies may be the inputs, and then no experiment says anything."""
        return self.repeat(mode).device_results == self.execute(mode).device_results

    def as_other_release(self, mode: Mode) -> Execution | None:
        run = self._as_other_release()
        return (run.execution or run.execute(self.command, mode)) if run else None

    def compare(self, run: Run) -> Comparison:
        """Work that is sized by the device is compared with the baseline's on a device of the port's size."""
        assert run.execution is not None
        first, sized = self.execute(self._mode), replace(self._mode, sized_like=run.like)
        self.modes[run], comparison = self._mode, None
        if run.is_on_gpu or _work_of(first) == _work_of(run.execution):
            comparison = _Inquiry(self, run, self._mode).conclude()
            if comparison.is_unsteady or not any(each.observed is Observed.COPY for each in comparison.differences):
                return comparison
        resized = self.execute(sized)
        has_failed = resized.status != first.status or not _is_complete(resized)
        if has_failed or resized.device_results == first.device_results:
            return comparison or _Inquiry(self, run, self._mode).conclude()
        self.modes[run], comparison = sized, _Inquiry(self, run, sized).conclude()
        comparison.tolerances.add(Tolerance.DEVICE)
        return comparison


class _Inquiry:
    """Into one run of the port."""

    def __init__(self, experiments: Experiments, run: Run, mode: Mode) -> None:
        assert run.execution is not None
        self._experiments, self._run, self._mode, self._found = experiments, run, mode, run.execution
        self._base = experiments.execute(mode)
        self._made: set[Mode] = set()
        self._lacks_witness = False
        self._take(Evidence(self._base))

    def _take(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._comparison = compare_executions(evidence, self._found, self._experiments.criteria)

    def _left(self, *kinds: Observed) -> list[Difference]:
        differences = () if self._comparison.is_unsteady else self._comparison.differences
        return [each for each in differences if each.observed in kinds]

    def _add(self, varied: Varied, execution: Execution) -> None:
        is_unchanged = execution.device_results == self._base.device_results
        is_known_steady = any(each.device_results == self._base.device_results for _, each in self._evidence.witnesses)
        if not _is_complete(execution):
            self._lacks_witness = True
        elif not (is_unchanged or is_known_steady or self._experiments.is_steady(self._mode)):
            self._comparison.is_unsteady = True
        elif is_unchanged or varied not in INCIDENTAL:
            self._take(replace(self._evidence, witnesses=(*self._evidence.witnesses, (varied, execution))))

    def _vary(self, varied: Varied, mode: Mode) -> None:
        if mode not in self._made:
            self._made.add(mode)
            self._add(varied, self._experiments.execute(mode))

    def _vary_rounding(self, kinds: tuple[Observed, ...], seeds: tuple[int, ...], *, only_if_near: bool) -> None:
        if any(each.map.rounds for each in self._base.events.kernels):
            for seed in seeds:
                is_wanted = any(each.is_near or not only_if_near for each in self._left(*kinds))
                if is_wanted and not self._lacks_witness:
                    self._vary(Varied.ROUNDING, replace(self._mode, rounding_seed=seed))

    def _has_fresh_memory(self) -> bool:
        known, pattern = {each.digest for each in self._base.events.copies}, self._found.like.unwritten
        copies = {each.digest: each for each in self._found.events.copies if each.digest not in known}
        return any(may_be_unwritten(bytes_of(each, each.stride), pattern) for each in copies.values())

    def _vary_kernels(self, *kinds: Observed) -> None:
        mode = self._mode
        if self._left(*kinds) and self._has_fresh_memory():
            self._vary(Varied.FRESH_MEMORY, replace(mode, filled_like=self._found.like))
        if self._left(*kinds):
            self._vary(Varied.ORDER, replace(mode, is_reversed=True))
        self._vary_rounding(kinds, _FIRST_SEEDS, only_if_near=False)
        if self._left(Observed.COPY) and not self._evidence.tracers:
            of_port = cache(partial(self._run.execute, self._experiments.command))
            own = replace(mode, sized_like=None)
            tracers = Tracers(partial(_stores, self._experiments.execute, mode), partial(_stores, of_port, own))
            self._take(replace(self._evidence, tracers=tracers))
        self._vary_rounding(kinds, _MORE_SEEDS, only_if_near=True)
        if self._left(*kinds) and any(each.map.reads_cycle_counter for each in self._base.events.kernels):
            self._vary(Varied.CYCLE_COUNTER, replace(mode, is_cycle_counter_varied=True))

    def _idle_change(self, before: Mode, after: Mode) -> tuple[Execution, Execution]:
        """What is printed although no kernel runs cannot be a result of theirs.

        Only so is the warp's size varied: in a full run, host code that miscounts warps would excuse itself.
        """
        one, other = (self._experiments.execute(replace(each, is_idle=True)) for each in (before, after))
        return one, other

    def _vary_host(self) -> None:
        mode, like, texts = self._mode, self._found.like, (Observed.FILE, Observed.OUTPUT)
        described = replace(mode, sized_like=like, described_like=like)
        at_width = replace(described, reported_lanes=like.lanes)
        if self._left(*texts) and not self._found.is_on_gpu:
            self._take(replace(self._evidence, redescribed=(self._idle_change(mode, at_width),)))
        if self._left(*texts):
            self._vary(Varied.CLOCK, replace(mode, is_clock_varied=True))
        if any(not each.is_doubtful for each in self._left(Observed.COPY)):
            return
        if self._left(*texts):
            # The first execution also compiled the kernels, so by chance it may print the faster clock's timings.
            self._add(Varied.CLOCK, self._experiments.repeat(mode))
        if self._left(*texts) and self._found.is_on_gpu:
            self._vary(Varied.DEVICE, described)
        elif self._left(*texts):
            execution = self._experiments.execute(described)
            if (execution.status, execution.device_results) == (self._base.status, self._base.device_results):
                changes = (self._base, execution), self._idle_change(described, at_width)
                self._take(replace(self._evidence, redescribed=changes))

    def conclude(self) -> Comparison:
        self._vary_kernels(Observed.COPY)
        self._vary_host()
        if self._found.is_on_gpu or self._found.device_results != self._base.device_results:
            self._vary_kernels(*_ON_THE_HOST)
        elif self._left(Observed.OUTPUT) and self._base.events.printed:
            self._vary(Varied.ORDER, replace(self._mode, is_reversed=True))
        is_only_text = self._left(Observed.FILE, Observed.OUTPUT) and not self._left(Observed.COPY, Observed.STATUS)
        if is_only_text and (execution := self._experiments.as_other_release(self._mode)):
            self._add(Varied.RELEASE, execution)
        differences = self._comparison.differences
        if self._lacks_witness:
            # Where the kernels agree, only an experiment could have told a timing from a result.
            may_be_timings = self._found.device_results == self._base.device_results
            for at, each in enumerate(differences):
                if each.is_near or (may_be_timings and each.observed in (Observed.FILE, Observed.OUTPUT)):
                    differences[at] = replace(each, is_doubtful=True)
        return self._comparison
