"""One build of the project, in a copy, for one GPU that the CPU is to be like. Commands take turns with it."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from workbench import jobs
from workbench.emulator.like import Like
from workbench.emulator.runtime_library import RuntimeLibrary, runtime_library
from workbench.errors import WorkbenchError
from workbench.sandbox.contents import Contents
from workbench.sandbox.copy import remove
from workbench.toolchain.llvm import Llvm
from workbench.toolkit.installation import Toolkit
from workbench.triage.logs.lines import LogLines
from workbench.verify import environment
from workbench.verify.job import Job
from workbench.verify.locating import Locator
from workbench.verify.processes import Logged
from workbench.verify.retargeting import Retargeter
from workbench.verify.written import WrittenFiles


class TargetBuild:
    def __init__(self, job: Job, like: Like, cancelled: threading.Event, variant: str = "") -> None:
        """The variant "gpu" runs on a real one. Each variant has a copy of its own."""
        self.job, self.like, self.cancelled = job, like, cancelled
        self.is_on_gpu = variant == "gpu"
        self.is_building = False
        self.has_failed = False
        self.log = LogLines()
        self.sandbox = job.sandboxes.kept(f"runs/{like.name}{variant and f'-{variant}'}")
        self.executions = self.sandbox.home / "executions"
        self.written = WrittenFiles(self.sandbox, job.contents.root, like.name)
        self.turn = threading.RLock()
        self._llvm = Llvm(job.toolchain)
        self.locator = Locator(self._llvm, self.sandbox, set(job.contents.files))
        self.plan = plan = job.plan_build(like.target)
        if like.is_cuda and plan.project:
            self.plan = replace(plan, command=plan.project.own_command(plan.targets))
        self.toolkit: Toolkit | None = None
        self.variables: dict[str, str] = {}
        self._contents = job.contents
        self._key = ""
        self._is_untouched = True
        self._retargeter: Retargeter | None = None

    @cached_property
    def runtime(self) -> RuntimeLibrary:
        return runtime_library(self._llvm, self.job.sandboxes.shared_home)

    @property
    def retargeter(self) -> Retargeter:
        if not self._retargeter:
            own_folder = self.job.toolchain.launcher.there(self.sandbox.root) + "/"
            self._retargeter = Retargeter(
                self._llvm, self.runtime, self.like, self.sandbox.home / "kernels", own_folder
            )
        return self._retargeter

    @property
    def kernels_so_far(self) -> int:
        return len({each.name for each in list(self._retargeter.maps.values())}) if self._retargeter else 0

    def check_cancelled(self) -> None:
        jobs.stop_if_cancelled()
        if self.cancelled.is_set():
            raise jobs.JobCancelled

    def logged(self, log: LogLines, *, is_silenced: bool = True) -> Logged:
        """A scheduler's messages differ from run to run, and are not the program's."""
        launcher = self.job.toolchain.launcher
        return Logged(self.executions, launcher.silenced() if is_silenced else launcher, log, self.job.on_change)

    def wait_for(self, process: Logged) -> None:
        try:
            while not process.has_ended(0.02):
                self.check_cancelled()
        finally:
            process.cancel()

    def make(self, contents: Contents | None = None, macros: Sequence[str] = ()) -> bool:
        """Unless the copy holds such a build already."""
        job = self.job
        self.written.rescue()
        remove(self.executions)
        self.executions.mkdir(parents=True)
        self.toolkit = toolkit = job.toolkit(self.like)
        self._contents = toolkit.adapted(contents or job.contents) if toolkit else contents or job.contents
        self._is_untouched, self.has_failed = True, False
        self.variables = environment.for_building(job, self.like, toolkit, macros)
        self._key = self._contents.key(
            self.plan.folder, self.plan.command, self.variables, job.toolchain.fingerprint, toolkit and toolkit.folder
        )
        return self.sandbox.roll_back(self._key, self._contents) or self._make_afresh()

    def clean_for_execution(self) -> None:
        if not (self._is_untouched or self.sandbox.roll_back(self._key, self._contents) or self._make_afresh()):
            raise WorkbenchError(f"the copy for {self.like} was built once, and does not build again")
        self._is_untouched = False

    def _make_afresh(self) -> bool:
        sandbox, plan = self.sandbox, self.plan
        self.is_building, self.log, self._retargeter = True, LogLines(), None
        self.job.on_change()
        sandbox.fill(self._contents)
        if plan.project:
            plan.project.prepare(sandbox.root / plan.folder)
        remove(sandbox.home / "kernels")
        process = self.logged(self.log, is_silenced=False)
        script = sandbox.at_fixed_date(plan.script(sandbox.relocated(plan.command), self.toolkit))
        process.start(sandbox, script, plan.folder, self.variables)
        self.wait_for(process)
        if process.status == 0:
            sandbox.checkpoint(self._key)
        self.has_failed, self.is_building = process.status != 0, False
        self.job.on_change()
        return not self.has_failed
