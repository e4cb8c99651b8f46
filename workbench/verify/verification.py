"""Builds the original and the port, executes one command with each, and has them judged. It has its own thread."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from filelock import FileLock, Timeout

from workbench.errors import WorkbenchError
from workbench.triage.logs.reading import first_error
from workbench.verify.commands import NoCommandError
from workbench.verify.cuda_headers import cuda_headers
from workbench.verify.environment import Mode
from workbench.verify.events import Kind
from workbench.verify.execution import Execution
from workbench.verify.job import Job
from workbench.verify.judging import Judge, limit_met
from workbench.verify.like import CUDA, Like
from workbench.verify.llvm import Llvm
from workbench.verify.original import Original
from workbench.verify.run import CancelledError, Run, Stage
from workbench.verify.runtime_library import runtime_library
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


def _build(runs: Sequence[Run], original: Original | None, job: Job) -> list[bool]:
    """All at once, and the runtime beside them."""
    llvm = Llvm(job.toolchain)

    def build(run: Run) -> bool:
        if original and run.like.is_cuda:
            headers = cuda_headers(llvm, job.runtime_home)
            return original.build(run, headers) or (original.take_later_architecture() and original.build(run, headers))
        return run.build()

    with ThreadPoolExecutor(len(runs) + 1) as pool:
        runtime = pool.submit(runtime_library, llvm, job.runtime_home)
        try:
            built = list(pool.map(build, runs))
        except BaseException:
            runs[0].cancelled.set()
            raise
        runtime.result()
    return built


def run_attached(job: Job, run: Run, before_port: Mapping[str, str]) -> Execution | None:
    """On the user's own terminal. None where it does not build."""
    with _copies_held(job):
        original = Original(job.contents, before_port, job.folder) if run.like.is_cuda else None
        if not all(_build([run], original, job)):
            return None
        return run.execute(job.command or run.default_command(), Mode(), has_terminal=True)


class Verification:
    def __init__(self, job: Job, likes: Sequence[Like], before_port: Mapping[str, str] | None) -> None:
        """`before_port` is none for code that has no CUDA original."""
        self.job = job
        self.command = job.command
        self.verdict: Verdict | None = None  # also where it was cancelled
        self.error: Exception | None = None
        self.has_ended = False
        self._cancelled = cancelled = threading.Event()
        self._before_port = before_port
        references = [] if before_port is None else [Like(CUDA)]
        self.runs = [Run(job, like, cancelled) for like in (*references, *likes)]
        self.runs += (Run(job, Like.parse(each), cancelled, is_on_gpu=True) for each in job.toolchain.gpu_targets[:1])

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
        original = (
            None if self._before_port is None else Original(self.job.contents, self._before_port, self.job.folder)
        )
        _build(self.runs, original, self.job)
        ports = [run for run in self.runs if not run.like.is_cuda]
        if unbuilt := [run for run in ports if run.stage is Stage.NOT_BUILT]:
            return Verdict(self.job.limits, doubts=[Doubt(Reason.PORT_NOT_BUILT, str(unbuilt[0]))])
        try:
            self.command = self.command or ports[0].default_command()
        except NoCommandError as error:
            return Verdict(self.job.limits, doubts=[Doubt(Reason.NO_COMMAND, detail=str(error))])
        mode = Mode(start_time=int(time.time()))
        # One after another: each takes all cores, and two at once could meet in a file or on a port.
        for run in (each for each in self.runs if each.stage is not Stage.NOT_BUILT):
            incidents = run.execute(self.command, mode).events.incidents
            has_trapped = run.like.is_cuda and any(each.kind is Kind.TRAP for each in incidents)
            if original and has_trapped and original.take_later_architecture():
                if not all(_build([run], original, self.job)):
                    continue
                run.execute(self.command, mode)
            if (doubt := limit_met(run)) and doubt.reason is not Reason.NOT_MODELLED and run.like.is_cuda:
                break
        verdict = Judge(self.runs, self.command, mode, original.in_port if original else lambda line: line).verdict()
        if original:
            self._add_doubts_of(original, verdict)
        return verdict

    def _add_doubts_of(self, original: Original, verdict: Verdict) -> None:
        if (run := self.runs[0]).stage is Stage.NOT_BUILT:
            verdict.doubts.append(Doubt(Reason.ORIGINAL_NOT_BUILT, detail=first_error(run.build_log)))
            return
        verdict.borrowed = [hunk.location for hunk in sorted(original.borrowed)]
        # What the port has made of assembly would only be compared with itself.
        translated = (hunk for hunk in sorted(original.borrowed) if _ASSEMBLY.search(original.texts_of(hunk)))
        verdict.doubts += (Doubt(Reason.BORROWED_ASSEMBLY, location=hunk.location) for hunk in translated)
