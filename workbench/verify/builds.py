"""The builds of one verification, and the verdict on one command that is executed with each."""

import re
import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from workbench.emulator.like import CUDA, Like
from workbench.sandbox.sandbox import refusal_of
from workbench.text.lists import named
from workbench.triage.logs.reading import first_error
from workbench.verify.baseline import Baseline
from workbench.verify.baseline_build import BaselineBuild
from workbench.verify.commands import programs_made
from workbench.verify.environment import Mode
from workbench.verify.events import Kind
from workbench.verify.job import Job, Limits
from workbench.verify.judging import Judge, limit_met
from workbench.verify.run import Run, Stage
from workbench.verify.target_build import TargetBuild
from workbench.verify.unfinished import compare_beginnings, copies_in_order
from workbench.verify.verdict import Doubt, Reason, Verdict

_ASSEMBLY = re.compile(r"\b(?:__)?asm(?:__)?\b")

_NOT_FOUND = 127  # the exit status of the shell, and of the loader


class BaselineTrapsError(Exception):
    """And it may not if it is compiled for a later architecture."""


def why_not_built(run: Run) -> str:
    return refusal_of(refused) if (refused := run.sandbox.refused()) else first_error(run.build_log)


class Builds:
    def __init__(self, job: Job, built: Sequence[Run], baseline: Baseline, reference: BaselineBuild | None) -> None:
        self.mode = Mode(start_time=int(time.time()))
        self._job, self._built, self._baseline, self._reference = job, built, baseline, reference
        self._other_release: TargetBuild | None = None
        self._is_other_release_built = False
        self._building_release = threading.Lock()

    def fresh_runs(self, limits: Limits) -> list[Run]:
        return [each if each.stage is Stage.NOT_BUILT else Run(each.build, limits) for each in self._built]

    def _execute(self, command: str, runs: Sequence[Run], mode: Mode) -> None:
        """One after another: each takes all cores, and two at once could meet on a port."""
        for run in (each for each in runs if each.stage is not Stage.NOT_BUILT):
            execution = run.execute(command, mode)
            if not (self._reference and run.like.is_cuda):
                continue
            if self._reference.has_later_architecture and any(
                each.kind is Kind.TRAP for each in execution.events.incidents
            ):
                raise BaselineTrapsError
            doubt = limit_met(run)
            if doubt and doubt.reason is Reason.OUT_OF_TIME and (copies := copies_in_order(execution)):
                mode = replace(mode, last_copy=copies)
            elif doubt and doubt.reason is not Reason.NOT_MODELLED:
                return

    def judge(self, command: str, runs: Sequence[Run]) -> Verdict:
        job, baseline, reference = self._job, self._baseline, self._reference
        in_port = reference.in_port if reference else lambda line: line

        def judged(runs: Sequence[Run], mode: Mode) -> Verdict:
            self._execute(command, runs, mode)
            return Judge(runs, command, mode, job.criteria, in_port, self._as_other_release).verdict()

        verdict = judged(runs, self.mode)
        executions = [each.execution for each in runs if each.execution and not each.is_on_gpu]
        compare_beginnings(
            verdict,
            executions,
            lambda copies: judged(self.fresh_runs(runs[-1].limits), replace(self.mode, last_copy=copies)),
        )
        if not verdict.divergences and {each.status for each in executions} == {_NOT_FOUND}:
            programs = [f"./{each}" for each in programs_made(runs[-1].build.plan, runs[-1].sandbox)]
            verdict.doubts.append(Doubt(Reason.NOT_FOUND, detail=named(programs) or "no program"))
        verdict.criteria, verdict.input_bytes = job.criteria, job.input_file.stat().st_size if job.input_file else 0
        verdict.on_toolkit = job.plan_build(runs[-1].like.target).on_toolkit
        if baseline.why_missing:
            verdict.doubts.insert(0, Doubt(Reason.NO_BASELINE, detail=baseline.why_missing))
        if reference:
            self._add_what_is_known_of(reference, verdict)
        return verdict

    def _as_other_release(self) -> Run | None:
        with self._building_release:
            if not self._other_release:
                self._other_release = other = TargetBuild(
                    self._job, Like(CUDA), self._built[0].build.cancelled, "release"
                )
                self._is_other_release_built = bool(self._reference and self._reference.build_as_other_release(other))
        return Run(self._other_release) if self._is_other_release_built else None

    def _add_what_is_known_of(self, reference: BaselineBuild, verdict: Verdict) -> None:
        baseline, run = self._baseline, self._built[0]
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
        if baseline.later_commits and len(verdict.divergences) == len(self._built) - 1:
            verdict.doubts.insert(0, Doubt(Reason.BASELINE_OUTDATED, difference=next(iter(verdict.differences), None)))
            verdict.divergences.clear()
