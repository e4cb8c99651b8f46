"""One build of the project, for one GPU that the CPU is to be like, and the executions of a command with it."""

import shutil
import threading
import time
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from workbench.toolchain.launcher import Launcher
from workbench.triage.logs.lines import LogLines
from workbench.verify import environment
from workbench.verify.build_copy import BuildCopy, Contents, is_product
from workbench.verify.commands import default_command
from workbench.verify.environment import Mode
from workbench.verify.events import read_events
from workbench.verify.execution import Ending, Execution
from workbench.verify.job import Job
from workbench.verify.like import Like
from workbench.verify.llvm import Llvm
from workbench.verify.locating import Locator
from workbench.verify.processes import Attached, Logged, memory_under
from workbench.verify.retargeting import Retargeter
from workbench.verify.runtime_library import RuntimeLibrary, runtime_library

_POLL_SECONDS = 0.003
_SECONDS_BETWEEN_MEMORY_CHECKS = 0.5
_TIMEOUT_STATUSES = (124, 137)
_RUNTIME_BYTES = 200 * 2**20


class Stage(Enum):
    WAITING = auto()
    BUILDING = auto()
    RUNNING = auto()
    REPEATING = auto()  # backwards, to see what varies by itself
    TRACING = auto()
    ENDED = auto()
    NOT_BUILT = auto()


class CancelledError(Exception):
    pass


class Run:
    def __init__(self, job: Job, like: Like, cancelled: threading.Event, *, is_on_gpu: bool = False) -> None:
        self.like = like
        self.is_on_gpu = is_on_gpu  # a real one
        self.limits = job.limits
        self.stage = Stage.WAITING
        self.seconds_so_far = 0  # of the execution that is going on
        self.build_log = LogLines()
        self.output = LogLines()  # of the first execution
        self.execution: Execution | None = None  # the first
        self.copy = BuildCopy(job.home / f"{like.name}{'-gpu' * is_on_gpu}", job.contents.root.name)
        self._job = job
        self._llvm = Llvm(job.toolchain)
        self.locator = Locator(self._llvm, self.copy.root, {*job.contents.tracked, *job.contents.untracked})
        self.cancelled = cancelled
        self._plan = job.plan_build(like.target)
        self._contents = job.contents
        self._variables: dict[str, str] = {}
        self._key = ""
        self._executions = self.copy.home / "executions"

    def __str__(self) -> str:
        return f"this machine's {self.like.name}" if self.is_on_gpu else str(self.like)

    @property
    def kernels_so_far(self) -> int:
        return len(self._retargeter.maps) if "_retargeter" in vars(self) else 0

    @cached_property
    def _runtime(self) -> RuntimeLibrary:
        return runtime_library(self._llvm, self._job.runtime_home)

    @cached_property
    def _retargeter(self) -> Retargeter:
        return Retargeter(self._llvm, self._runtime, self.like, self.copy.home / "kernels")

    def enter(self, stage: Stage) -> None:
        self.stage = stage
        self._job.on_change()

    def _in_copy(self, command: str) -> str:
        """A command of the user's own may name the work tree."""
        there = self._job.toolchain.launcher.there
        root, copy = there(self._job.contents.root), there(self.copy.root)
        return command.replace(f"{root}/", f"{copy}/")

    def build_log_at_home(self) -> list[str]:
        """As if it had been built in the work tree."""
        there = self._job.toolchain.launcher.there
        return [line.replace(there(self.copy.root), there(self._job.contents.root)) for line in self.build_log]

    def _logged(self, log: LogLines, launcher: Launcher) -> Logged:
        return Logged(self._executions, launcher, log, self._job.on_change)

    def build(self, contents: Contents | None = None, cuda_headers: Path | None = None) -> bool:
        """Unless the copy holds such a build already."""
        job = self._job
        shutil.rmtree(self._executions, ignore_errors=True)
        self._executions.mkdir(parents=True)
        self._contents = contents or job.contents
        self.execution, self.output = None, LogLines()
        self._variables = environment.for_building(job.toolchain, self.like, job.options, cuda_headers)
        self._key = self._contents.key(
            self._plan.folder, self._plan.command, self._variables, job.toolchain.fingerprint
        )
        return self.copy.reset(self._key) or self._build_afresh()

    def _build_afresh(self) -> bool:
        self.enter(Stage.BUILDING)
        self.copy.fill(self._contents)
        shutil.rmtree(self.copy.home / "kernels", ignore_errors=True)
        vars(self).pop("_retargeter", None)
        self.build_log = LogLines()
        process = self._logged(self.build_log, self._job.toolchain.launcher)
        process.start(self._in_copy(self._plan.command), self.copy.root / self._plan.folder, self._variables)
        try:
            while not process.has_ended(0.05):
                self._check_cancelled()
        finally:
            process.cancel()
        if process.status == 0:
            self.copy.note_built(self._key)
        self.enter(Stage.WAITING if process.status == 0 else Stage.NOT_BUILT)
        return process.status == 0

    def _check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

    def default_command(self) -> str:
        known = {*self._contents.tracked, *self._contents.untracked}
        made = [path for path in self.copy.files() if path not in known]
        return default_command(self._plan, self.copy.root, made, self._job.toolchain.launcher)

    def execute(self, command: str, mode: Mode, *, has_terminal: bool = False) -> Execution:
        job, runtime, is_first = self._job, self._runtime, self.execution is None
        if not (is_first or self.copy.reset(self._key)):
            self._build_afresh()
        self.enter(Stage.RUNNING if is_first else Stage.TRACING if mode.is_traced else Stage.REPEATING)
        folder = self._executions / f"run-{time.time_ns()}"
        for name in ("requests", "answers", "code", "processes"):
            (folder / name).mkdir(parents=True)
        libraries = [*([] if self.is_on_gpu else runtime.stand_ins), *["repeatable.so"] * mode.is_compared]
        script = environment.preloading(
            self._in_copy(command), runtime, job.toolchain, libraries, job.limits.seconds, has_terminal=has_terminal
        )
        there = job.toolchain.launcher.there(folder)
        variables = self._variables | environment.for_running(self.like, mode, there, job.limits.memory_bytes)
        output = self.output if is_first else LogLines()
        launcher = job.toolchain.launcher
        # A scheduler's messages differ from run to run, and are not the program's.
        process = Attached(launcher) if has_terminal else self._logged(output, launcher.silenced())
        started = time.monotonic()
        process.start(script, self.copy.root / job.folder, variables)
        try:
            is_within_memory = self._serve(process, folder, mode)
        finally:
            process.cancel()
            process.has_ended(0 if has_terminal else 10)
        seconds = time.monotonic() - started
        is_late = process.status in _TIMEOUT_STATUSES and seconds >= job.limits.seconds
        ending = Ending.OUT_OF_TIME if is_late else Ending.EXITED if is_within_memory else Ending.OUT_OF_MEMORY
        self.locator.find_runtime_sources(folder / "code")
        events = read_events(folder / "processes", self._retargeter.maps, self.locator, self.like.lanes)
        status, files = 137 if process.status is None else process.status, self._keep_written(folder / "files")
        root = job.toolchain.launcher.there(self.copy.root)
        execution = Execution(self.like, self.is_on_gpu, root, status, ending, seconds, output, events, files)
        self.execution = self.execution or execution
        self.enter(Stage.ENDED)
        return execution

    def _serve(self, process: Logged | Attached, folder: Path, mode: Mode) -> bool:
        """Until it ends. False where it has grown past its limit."""
        started = time.monotonic()
        next_check = started + _SECONDS_BETWEEN_MEMORY_CHECKS
        while not process.has_ended(_POLL_SECONDS):
            self._check_cancelled()
            self._retargeter.serve(folder, is_traced=mode.is_traced)
            if time.monotonic() > next_check:
                if memory_under(process.leader) > self._job.limits.memory_bytes + _RUNTIME_BYTES:
                    return False
                next_check = time.monotonic() + _SECONDS_BETWEEN_MEMORY_CHECKS
                self.seconds_so_far = int(time.monotonic() - started)
                self._job.on_change()
        return True

    def _keep_written(self, folder: Path) -> dict[str, Path]:
        """Elsewhere, since the next execution starts from a clean copy. CTest's own notes are no result."""
        written = (path for path in self.copy.written_since_build(self._key) if "/Testing/" not in f"/{path}")
        kept = {}
        for path in written:
            if (file := self.copy.root / path).is_file() and "CMakeFiles/" not in path and not is_product(file):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                kept[path] = Path(shutil.copyfile(file, folder / path))
        return kept
