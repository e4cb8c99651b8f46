"""Comes to a verdict on runs that have executed the command, and executes it again where that tells more."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from workbench.emulator.retarget.sites import Action
from workbench.model import Location
from workbench.sandbox.sandbox import refusal_of
from workbench.storage.settings import Criteria
from workbench.verify.comparing.executions import Evidence, compare_executions, heeded_lines
from workbench.verify.comparing.result import Comparison, Difference, Observed, Parting, Tolerance
from workbench.verify.comparing.traces import first_parting
from workbench.verify.environment import Mode
from workbench.verify.events import STRAYS, Fault, Kind, LaunchedKernel
from workbench.verify.execution import Ending, Execution
from workbench.verify.experiments import Experiments
from workbench.verify.faults import describe
from workbench.verify.own_failures import own_failure
from workbench.verify.run import Run
from workbench.verify.verdict import Divergence, Doubt, FaultInRuns, Progress, Reason, Verdict, united

_STOPS = (Kind.DEADLOCK, Kind.REFUSAL, Kind.TRAP, Kind.CRASH)
_FATAL = (Kind.DEADLOCK, Kind.TRAP, Kind.CRASH)
_BY_VENDOR = (Kind.LONG_SHIFT, Kind.FLOAT_OUT_OF_RANGE)
_RACES = (Kind.SHARED_RACE, Kind.GLOBAL_RACE, Kind.STREAM_RACE, Kind.HOST_RACE)
_HARMLESS_ON_AMD = (Kind.LANE_RACE, Kind.NEGATIVE_TO_UNSIGNED)
_CROSS_LANE = (Action.NARROWED_BALLOT, Action.BALLOT, Action.SHUFFLE)
_HANG_FACTOR = 20  # a run that is stopped after so many times the reference's time would not have ended
_LIMITS = {
    Ending.OUT_OF_TIME: Reason.OUT_OF_TIME,
    Ending.OUT_OF_MEMORY: Reason.OUT_OF_MEMORY,
    Ending.OUT_OF_INPUT: Reason.OUT_OF_INPUT,
    Ending.FLOODED: Reason.FLOODED,
}


def _execution(run: Run) -> Execution:
    assert run.execution is not None
    return run.execution


def _is_stray_write(incident: Fault) -> bool:
    """The emulator drops it, where a GPU would damage other data."""
    return incident.kind in STRAYS and incident.action is not Action.READ


def _may_crash(incident: Fault) -> bool:
    return bool(incident.details.get("is_far")) or incident.kind is Kind.USE_AFTER_RESET


def _is_race(incident: Fault) -> bool:
    return incident.kind in _RACES and not incident.is_in_library


def limit_met(run: Run) -> Doubt | None:
    execution = _execution(run)
    incident = next((each for each in execution.events.incidents if each.is_limit_of_model), None)
    if incident and incident.kind is Kind.NOT_MODELLED:
        return Doubt(Reason.NOT_MODELLED, str(run), incident.details["what"], incident.location)
    reason = Reason.OUT_OF_MEMORY if incident else _LIMITS.get(execution.ending)
    return reason and Doubt(reason, str(run))


def _own_kernels(run: Run) -> set[str]:
    """Without libraries', and without the arguments of templates, which may hold the width."""
    return {each.name.partition("<")[0] for each in _execution(run).events.kernels if each.location}


class Judge:
    def __init__(
        self,
        runs: Sequence[Run],
        command: str,
        mode: Mode,
        criteria: Criteria,
        in_port: Callable[[Location], Location],
        as_other_release: Callable[[], Run | None],
    ) -> None:
        """`in_port` tells where a line of the baseline is now."""
        self._runs = [run for run in runs if run.execution]
        self._command = command
        self._mode = mode
        self._criteria = criteria
        self._in_port = in_port
        models = [run.like for run in self._runs if not run.is_on_gpu]
        gpu = next((run.like for run in self._runs if run.is_on_gpu), None)
        self._verdict = Verdict(runs[0].limits, command, models, gpu)
        # Without a baseline, the run that passes is right. If both do, code is mostly written for 32 lanes.
        self._reference = min(
            self._runs,
            key=lambda run: (not run.like.is_cuda, run.is_on_gpu, bool(_execution(run).status), run.like.lanes),
        )
        self._expected = _execution(self._reference)
        self._experiments = Experiments(self._reference, command, mode, criteria, as_other_release)

    def _located(self, run: Run, location: Location | None) -> Location | None:
        return self._in_port(location) if location and run.like.is_cuda else location

    def _incidents(self, run: Run) -> list[Fault]:
        found = (each for each in _execution(run).events.incidents if not each.is_limit_of_model)
        return [self._in_ports_lines(each) for each in found] if run.like.is_cuda else list(found)

    def _in_ports_lines(self, incident: Fault) -> Fault:
        related = tuple(replace(each, location=self._in_port(each.location)) for each in incident.related)
        return replace(incident, location=incident.location and self._in_port(incident.location), related=related)

    def _only_in(self, run: Run, other: Run) -> list[Fault]:
        """The arguments of a template may hold the width."""
        shared = {(each.kind, each.kernel.partition("<")[0]) for each in self._incidents(other)}
        found = (each for each in self._incidents(run) if each.kind not in _HARMLESS_ON_AMD)
        return [each for each in found if (each.kind, each.kernel.partition("<")[0]) not in shared]

    def _is_broken(self, run: Run) -> bool:
        """Whatever its results in the emulator were."""
        if not (self._reference.like.is_cuda or run.is_on_gpu) and any(
            map(_is_race, self._only_in(self._reference, run))
        ):
            return True
        own = self._only_in(run, self._reference)
        return any(
            each.kind in (*_STOPS, Kind.DROPPED_ATOMIC) or _is_stray_write(each) or _may_crash(each) or _is_race(each)
            for each in own
        )

    def _causes(self, run: Run) -> list[Fault]:
        own = self._only_in(run, self._reference)
        others = [] if self._reference.like.is_cuda else self._only_in(self._reference, run)
        kinds = [*STRAYS, Kind.UNWRITTEN_READ, Kind.CALL_IN_HOST_FUNCTION, Kind.SHARED_RACE, Kind.GLOBAL_RACE]
        # What the vendor's arithmetic causes shows at both widths.
        results = [_execution(each).device_results for each in self._runs if not each.is_on_gpu]
        if self._reference.like.is_cuda and results.count(self._expected.device_results) == 1:
            kinds += _BY_VENDOR
        return [*own, *others, *(each for each in self._incidents(run) if each.kind in kinds)]

    def _compare(self, run: Run) -> Comparison:
        found, check = _execution(run), self._criteria.check_command
        is_stopped = found.status != self._expected.status and any(each.kind in _STOPS for each in self._causes(run))
        launches = sum(each.launches for each in self._expected.events.kernels)
        if launches and not (found.events.kernels or run.is_on_gpu or is_stopped):
            return Comparison([Difference(Observed.LAUNCHES, f"{launches:,}", "0")])
        if not (is_stopped or check):
            return self._experiments.compare(run)
        comparison = compare_executions(Evidence(self._expected), found, self._criteria)
        if check and not is_stopped:
            status = [each for each in comparison.differences if each.observed is Observed.STATUS]
            if (checked := run.check(check, self._expected)).status:
                failure = Difference(Observed.CHECK, "passed", f"failed ({checked})")
                return replace(comparison, differences=[failure, *comparison.differences])
            return Comparison(status, {Tolerance.CHECK} if status != comparison.differences else comparison.tolerances)
        return comparison

    def _trace(self, run: Run, watched: int) -> Parting | None:
        modes = self._experiments.modes.get(run, self._mode), self._mode
        theirs, ours = (replace(each, is_traced=True, watched=watched) for each in modes)
        expected, found = self._experiments.execute(theirs), run.execute(self._command, ours)
        return first_parting(expected.events.traces, found.events.traces, watched)

    def _cross_lane(self, run: Run, kernel: LaunchedKernel) -> tuple[Location, ...]:
        sites = (site for action in _CROSS_LANE for site in kernel.map.sites if site.action is action)
        return tuple(dict.fromkeys(line for site in sites for line in run.locator.all_in_repository(site.stack)))

    def _divergence(self, run: Run, differences: Sequence[Difference]) -> Divergence:
        causes, kernels = self._causes(run), _execution(run).events.kernels
        cause, parting, parted_at = next(iter(causes), None), None, None
        copies = [each for each in differences if each.observed is Observed.COPY]
        # Where the kernels' results were found right, no write of theirs is to blame.
        is_in_kernels = copies or self._expected.device_results[1] != _execution(run).device_results[1]
        is_unseen = differences and not self._expected.events.copies
        if (is_in_kernels or is_unseen) and not (cause and cause.kind in _STOPS) and not run.is_on_gpu:
            parting = self._trace(run, copies[0].place if copies else 0)
        if parting:
            owner = run if parting.found is not None else self._reference
            parted_at = self._located(owner, owner.locator.in_repository(parting.site.stack))
            order = [each.name for each in kernels]
            earlier = order[: order.index(parting.kernel.name) + 1] if parting.kernel.name in order else order
            cause = next((each for each in causes if each.kernel in ("", *earlier)), None)
        name = parting.kernel.name if parting else cause.kernel if cause else ""
        kernel = next((each for each in kernels if each.name == name), None)
        cross_lane = self._cross_lane(run, kernel) if kernel else ()
        names = str(self._reference), str(run)
        return Divergence(*names, tuple(differences), cause, parting, parted_at, kernel, cross_lane)

    def _first_unsteady(self, run: Run) -> Location | None:
        """Where the host gets the first result that a second run of the reference does not give."""
        mode = self._experiments.modes[run]
        again = {each.digest for each in self._experiments.repeat(mode).events.copies}
        changed = (each.location for each in self._experiments.execute(mode).events.copies if each.digest not in again)
        return self._located(self._reference, next(changed, None))

    def _judge(self, run: Run) -> None:
        verdict = self._verdict
        if doubt := limit_met(run):
            is_hang = (
                doubt.reason is Reason.OUT_OF_TIME and _execution(run).seconds > _HANG_FACTOR * self._expected.seconds
            )
            if is_hang and not self._expected.status:
                ending = Difference(Observed.STATUS, "0", f"none after {_execution(run).seconds:.0f} s")
                verdict.divergences.append(Divergence(str(self._reference), str(run), (ending,)))
            else:
                verdict.doubts.append(doubt)
            return
        comparison = self._compare(run)
        verdict.tolerances |= comparison.tolerances
        sure = [each for each in comparison.differences if not each.is_doubtful]
        if sure and not any(each.observed in (Observed.COPY, Observed.CHECK) for each in sure):
            sure[:0] = comparison.unwritten
        is_broken = self._is_broken(run)
        has_other_status = any(each.observed is Observed.STATUS for each in sure)
        missing = set() if run.is_on_gpu else _own_kernels(self._reference) - _own_kernels(run)
        if comparison.is_unsteady and not (is_broken or has_other_status):
            verdict.doubts.append(Doubt(Reason.UNSTEADY, str(self._reference), location=self._first_unsteady(run)))
        elif sure or is_broken:
            if verdict.divergences:  # tracing once has found the line
                verdict.divergences.append(Divergence(str(self._reference), str(run), tuple(sure)))
            else:
                verdict.divergences.append(self._divergence(run, sure))
        elif comparison.differences:
            first = comparison.differences[0]
            detail = f"{first.name or first.observed}: {first.expected} and {first.found}"
            verdict.doubts.append(Doubt(Reason.NOT_COMPARABLE, str(run), detail, first.location, first))
        elif missing:
            verdict.doubts.append(Doubt(Reason.KERNEL_MISSING, str(run), min(missing)))

    def _judge_failures(self, others: Sequence[Run]) -> None:
        """A check that fails in the baseline too must not hide what the port has broken."""
        verdict, copies = self._verdict, self._expected.events.copies
        if limits := [*filter(None, map(limit_met, others))]:
            verdict.doubts += limits
            return
        has_crashed = any(each.kind in _FATAL for each in self._incidents(self._reference))
        is_comparable = copies and not (has_crashed or self._criteria.check_command)
        for run in others if is_comparable else ():
            self._judge(run)
        if not verdict.divergences:
            progress = Progress(len(copies), copies[-1].launches) if is_comparable and not verdict.doubts else None
            verdict.doubts.insert(0, Doubt(Reason.FAILS_EVERYWHERE, progress=progress))

    def _faults(self) -> list[FaultInRuns]:
        faults: dict[tuple[Kind, Location | None], FaultInRuns] = {}
        for run in self._runs:
            for incident in self._incidents(run):
                if not self._verdict.is_explained_by(incident):
                    key = incident.kind, incident.location
                    fault = faults.get(key, FaultInRuns(incident, (), run.like.is_cuda))
                    latest = (
                        incident if incident.kind in _BY_VENDOR else fault.incident
                    )  # a fix needs the port's column
                    faults[key] = replace(fault, incident=latest, runs=tuple(dict.fromkeys((*fault.runs, str(run)))))
        # NVIDIA's arithmetic is no fault where the port does not count on it.
        return [
            each
            for each in faults.values()
            if not (each.incident.kind in _BY_VENDOR and each.is_in_baseline and len(each.runs) == 1)
        ]

    def _shows_nothing_of_kernels(self) -> bool:
        """Whether the reference gives all the same with its kernels switched off, as one that only times them does."""
        idle = self._experiments.execute(replace(self._mode, is_idle=True))
        return not compare_executions(Evidence(self._expected), idle, self._criteria).differences

    def _doubts_of_sameness(self) -> Iterator[Doubt]:
        executions = [_execution(run) for run in self._runs if not run.is_on_gpu]
        if not any(each.events.has_gpu_work or each.events.copies for each in executions if each.status == 0):
            yield Doubt(Reason.FAILS_EVERYWHERE if all(each.status for each in executions) else Reason.NO_KERNEL)
        elif not any(each.events.has_gpu_work for each in executions):
            yield Doubt(Reason.NO_KERNEL)
        elif not any(each.events.copies for each in executions) and self._shows_nothing_of_kernels():
            yield Doubt(Reason.NOTHING_SEEN)
        # The runs agree, but then the fault may be the emulator's. A check of the user's own has the last word.
        lines = heeded_lines(self._expected.output, self._expected, self._criteria.ignore_lines).values()
        if not self._criteria.check_command and (failure := own_failure(lines)):
            yield Doubt(Reason.SAYS_IT_FAILS, detail=failure)
        for incident in (each.incident for each in self._verdict.faults if each.incident.kind in _FATAL):
            yield Doubt(Reason.STOPS_EVERYWHERE, detail=describe(incident), location=incident.location)
        for incident in (each.incident for each in self._verdict.faults if _is_stray_write(each.incident)):
            yield Doubt(Reason.STRAY_WRITE, location=incident.location)
        on_amd = (each for run in self._runs if not run.like.is_cuda for each in self._incidents(run))
        if survived := next((each for each in on_amd if _may_crash(each) and not _is_stray_write(each)), None):
            yield Doubt(Reason.MAY_CRASH, detail=describe(survived), location=survived.location)

    def verdict(self) -> Verdict:
        verdict, others = self._verdict, [run for run in self._runs if run is not self._reference]
        refused = dict.fromkeys(path for run in self._runs for path in _execution(run).refused)
        verdict.doubts += [Doubt(Reason.REFUSED_WRITE, detail=refusal_of(list(refused)))] if refused else []
        check = self._criteria.check_command
        if doubt := limit_met(self._reference):
            verdict.doubts.append(replace(doubt, location=self._located(self._reference, doubt.location)))
        elif all(_execution(run).status for run in self._runs):
            self._judge_failures(others)
        elif self._expected.status:
            verdict.doubts.append(Doubt(Reason.BASELINE_FAILS, detail=str(self._expected.status)))
        elif check and (checked := self._reference.check(check, self._expected)).status:
            verdict.doubts.append(Doubt(Reason.CHECK_FAILS, str(self._reference), str(checked)))
        else:
            for run in others:
                self._judge(run)
        verdict.faults = self._faults()
        if not (verdict.divergences or verdict.doubts):
            verdict.doubts += self._doubts_of_sameness()
        ported = [_execution(run).events.kernels for run in self._runs if not run.like.is_cuda]
        names = {each.name for each in max(ported, key=len, default=[])}
        verdict.kernels = united(
            (each for kernels in ported for each in kernels if each.name in names), adds_launches=False
        )
        return verdict
