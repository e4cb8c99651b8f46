"""Builds the baseline and the port, executes one command with each, and has them judged. It has its own thread."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from filelock import FileLock, Timeout

from workbench.emulator.like import CUDA, Like
from workbench.emulator.llvm import Llvm
from workbench.emulator.runtime_library import runtime_library
from workbench.errors import WorkbenchError
from workbench.sandbox.sandbox import refusal_of
from workbench.triage.logs.reading import first_error
from workbench.verify.baseline import Baseline
from workbench.verify.baseline_build import BaselineBuild
from workbench.verify.commands import NoCommandError
from workbench.verify.environment import Mode
from workbench.verify.events import Kind
from workbench.verify.execution import Execution
from workbench.verify.job import Job
from workbench.verify.judging import Judge, limit_met
from workbench.verify.piped_input import start_keeping
from workbench.verify.run import CancelledError, Run, Stage
from workbench.verify.verdict import Doubt, Reason, Verdict

_ASSEMBLY = re.compile(r"\b(?:__)?asm(?:__)?\b")


@contextmanager
def _copies_held(job: Job) -> Iterator[None]:
    job.home.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(job.home / "lock", timeout=0):
            yield
    except Timeout:
        raise WorkbenchError("another run of this repository is going on: wait for it, or cancel it") from None


def _build(runs: Sequence[Run], reference: BaselineBuild | None, job: Job) -> list[bool]:
    """All at once, and the runtime beside them."""
    llvm = Llvm(job.toolchain)

    def build(run: Run) -> bool:
        if reference and run.like.is_cuda:
            return reference.build(run) or (reference.take_later_architecture() and reference.build(run))
        return run.build()

    with ThreadPoolExecutor(len(runs) + 1) as pool:
        runtime = pool.submit(runtime_library, llvm, job.sandboxes.shared_home)
        try:
            built = list(pool.map(build, runs))
        except BaseException:
            runs[0].cancelled.set()
            raise
        runtime.result()
    return built


def why_not_built(run: Run) -> str:
    return refusal_of(refused) if (refused := run.sandbox.refused()) else first_error(run.build_log)


def run_attached(job: Job, run: Run, baseline: Baseline) -> Execution | None:
    """On the user's own terminal. None where it does not build."""
    with _copies_held(job):
        reference = BaselineBuild(job.contents, baseline.texts, job.folder) if run.like.is_cuda else None
        if not all(_build([run], reference, job)):
            return None
        return run.execute(job.command or run.default_command(), Mode(), has_terminal=True)


def vary_baseline(job: Job, baseline: Baseline, likes: Sequence[Like]) -> list[Execution]:
    """Its results as it was verified, then at another time, in another order, and on each of those devices."""
    run, reference = Run(job, Like(CUDA), threading.Event()), BaselineBuild(job.contents, baseline.texts, job.folder)
    mode = Mode(start_time=int(time.time()))
    later = replace(mode, start_time=mode.start_time + 100_003, is_clock_varied=True, is_cycle_counter_varied=True)
    devices = (replace(mode, sized_like=each, described_like=each) for each in likes)
    with _copies_held(job):
        if not (job.command and all(_build([run], reference, job))):
            raise WorkbenchError(f"the baseline does not build: {why_not_built(run)}")
        return [run.execute(job.command, each) for each in (mode, later, replace(mode, is_reversed=True), *devices)]


class Verification:
    def __init__(self, job: Job, likes: Sequence[Like], baseline: Baseline) -> None:
        self.job = job
        self.command = job.command
        self.verdict: Verdict | None = None  # also where it was cancelled
        self.error: Exception | None = None
        self.has_ended = False
        self._cancelled = cancelled = threading.Event()
        self._baseline = baseline
        references = [Like(CUDA)] * baseline.has_cuda
        self.runs = [Run(job, like, cancelled) for like in (*references, *likes)]
        self.runs += (Run(job, Like.parse(each), cancelled, "gpu") for each in job.toolchain.gpu_targets[:1])

    def start(self, on_verdict: Callable[[Verdict], None]) -> None:
        self._thread = threading.Thread(target=self._work, args=[on_verdict], name="verify", daemon=True)
        self._thread.start()

    def wait(self, seconds: float | None = None) -> bool:
        self._thread.join(seconds)
        return self.has_ended

    def cancel(self) -> None:
        self._cancelled.set()

    def _work(self, on_verdict: Callable[[Verdict], None]) -> None:
        try:
            with _copies_held(self.job):
                verdict = self._verify()
            on_verdict(verdict)
            self.verdict = verdict
        except CancelledError:
            pass
        except Exception as error:  # whoever waits for it says so
            self.error = error
        self.has_ended = True
        self.job.on_change()

    def _verify(self) -> Verdict:
        job, baseline = self.job, self._baseline
        if job.input_descriptor is not None and job.input_file:
            start_keeping(job.input_descriptor, job.input_file)
        reference = BaselineBuild(job.contents, baseline.texts, job.folder) if baseline.has_cuda else None
        _build(self.runs, reference, self.job)
        ports = [run for run in self.runs if not run.like.is_cuda]
        if unbuilt := [run for run in ports if run.stage is Stage.NOT_BUILT]:
            return Verdict(
                self.job.limits, doubts=[Doubt(Reason.PORT_NOT_BUILT, str(unbuilt[0]), why_not_built(unbuilt[0]))]
            )
        try:
            self.command = self.command or ports[0].default_command()
        except NoCommandError as error:
            return Verdict(self.job.limits, doubts=[Doubt(Reason.NO_COMMAND, detail=str(error))])
        mode = Mode(start_time=int(time.time()))
        # One after another: each takes all cores, and two at once could meet in a file or on a port.
        for run in (each for each in self.runs if each.stage is not Stage.NOT_BUILT):
            incidents = run.execute(self.command, mode).events.incidents
            has_trapped = run.like.is_cuda and any(each.kind is Kind.TRAP for each in incidents)
            if reference and has_trapped and reference.take_later_architecture():
                if not all(_build([run], reference, self.job)):
                    continue
                run.execute(self.command, mode)
            if (doubt := limit_met(run)) and doubt.reason is not Reason.NOT_MODELLED and run.like.is_cuda:
                break
        in_port = reference.in_port if reference else lambda line: line
        other_release = partial(self._as_other_release, reference)
        verdict = Judge(self.runs, self.command, mode, job.criteria, in_port, other_release).verdict()
        verdict.criteria, verdict.input_bytes = job.criteria, job.input_file.stat().st_size if job.input_file else 0
        verdict.on_toolkit = job.plan_build(ports[0].like.target).on_toolkit
        if baseline.why_missing:
            verdict.doubts.insert(0, Doubt(Reason.NO_BASELINE, detail=baseline.why_missing))
        if reference:
            self._add_what_is_known_of(reference, verdict)
        return verdict

    def _as_other_release(self, reference: BaselineBuild | None) -> Run | None:
        run = Run(self.job, Like(CUDA), self._cancelled, "release")
        return run if reference and reference.build_as_other_release(run) else None

    def _add_what_is_known_of(self, reference: BaselineBuild, verdict: Verdict) -> None:
        baseline, run = self._baseline, self.runs[0]
        if run.stage is Stage.NOT_BUILT:
            verdict.doubts.insert(0, Doubt(Reason.BASELINE_NOT_BUILT, detail=why_not_built(run)))
            return
        verdict.baseline, verdict.resized, verdict.edited = baseline.commit, [*baseline.resized], [*baseline.edited]
        verdict.shared_libraries = reference.libraries()
        verdict.borrowed = [hunk.location for hunk in sorted(reference.borrowed)]
        # Such lines would only be compared with themselves.
        for hunk in sorted(reference.borrowed):
            if _ASSEMBLY.search(reference.texts_of(hunk)):
                verdict.doubts.append(Doubt(Reason.BORROWED_ASSEMBLY, location=hunk.location))
            elif reference.is_about_code(hunk) and not baseline.is_generated(hunk.location, len(range(*hunk.ported))):
                verdict.doubts.append(Doubt(Reason.BORROWED_EDIT, location=hunk.location))
        # Where both widths differ alike, the cause may be the project's own later work.
        if baseline.later_commits and len(verdict.divergences) == len(self.runs) - 1:
            verdict.doubts.insert(0, Doubt(Reason.BASELINE_OUTDATED, difference=next(iter(verdict.differences), None)))
            verdict.divergences.clear()
