"""Plans runs and verifications, gets consent for them, and knows whether the last verdict still holds."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import psutil

from workbench.analysis.passes import Report, reported
from workbench.building.run import BuildPlan, Sources
from workbench.compat.layout import is_hip
from workbench.cxx.tokens import SourceFile
from workbench.errors import WorkbenchError
from workbench.rules.api.context import Context, Invocation
from workbench.session.verified import Verified
from workbench.session.workspace import Workspace
from workbench.storage import consent
from workbench.storage.cache import user_cache
from workbench.text.changes import Change
from workbench.text.paths import SOURCE_SUFFIXES, is_compat, is_inside
from workbench.vcs.baseline import changes_without_port
from workbench.verify.build_copy import Contents, inputs_among
from workbench.verify.execution import Execution
from workbench.verify.findings import as_exercised, findings_of
from workbench.verify.job import Job, Limits
from workbench.verify.kernels import all_kernels
from workbench.verify.like import DEFAULT_TARGETS, Like, at_both_widths
from workbench.verify.run import Run
from workbench.verify.verdict import Verdict
from workbench.verify.verification import Verification, run_attached

SECONDS_TO_VERIFY = 240  # for each run
SECONDS_TO_RUN = 900


@dataclass(frozen=True)
class VerifyPlan:
    build: BuildPlan
    command: str | None  # none for the project's tests, or else its one program


class Verifier:
    def __init__(self, workspace: Workspace) -> None:
        self.latest: Verification | None = None
        self.result: Verified | None = None  # of the latest, even if the files have changed meanwhile
        self._workspace = workspace

    def plan(self) -> VerifyPlan:
        targets = self._workspace.configuration.targets or (DEFAULT_TARGETS[64],)
        return VerifyPlan(self._workspace.builder.plan(targets), self._workspace.configuration.settings.run_command)

    def _question(self, plan: VerifyPlan) -> str:
        return f"running {plan.build.folder or '.'}"

    def is_confirmed(self, plan: VerifyPlan) -> bool:
        is_given = consent.is_given(self._workspace.repository.root, self._question(plan), plan.command)
        return is_given and self._workspace.builder.is_confirmed(plan.build)

    def confirm(self, plan: VerifyPlan) -> None:
        self._workspace.builder.confirm(plan.build)
        consent.give(self._workspace.repository.root, self._question(plan), plan.command)

    def _job(self, command: str | None, folder: str, seconds: int, on_change: Callable[[], None]) -> Job:
        workspace = self._workspace
        repository, settings, builder = workspace.repository, workspace.configuration.settings, workspace.builder
        untracked = inputs_among(repository.root, repository.untracked_files())
        memory = settings.memory_limit * 2**20 if settings.memory_limit else psutil.virtual_memory().total * 2 // 3
        home = builder.scratch_home() / "runs"
        is_shared = not settings.launcher and home.is_relative_to(user_cache())
        return Job(
            Contents(repository.root, repository.tracked_paths(), untracked),
            workspace.configuration.require_toolchain(),
            lambda target: builder.plan((target,)),
            command,
            folder,
            Limits(settings.time_limit or seconds, memory),
            home,
            user_cache() / "runtimes" if is_shared else home,
            settings.configure_options,
            on_change,
        )

    def _before_port(self) -> dict[str, str]:
        """The earlier texts of the files that have changed since, by commits or by edits."""
        workspace = self._workspace
        edited = sorted(workspace.edited_files)
        texts = dict(zip(edited, workspace.repository.read_objects(f"HEAD:{path}" for path in edited), strict=True))
        texts |= {each.path: each.after for each in changes_without_port(workspace.repository, workspace.history)}
        return {path: text for path, text in texts.items() if text is not None}

    def _has_original(self, before_port: dict[str, str]) -> bool:
        """Not where the code was HIP from the start."""
        tree, scope = self._workspace.tree, self._workspace.scope
        paths = (path for path in tree.paths if path.endswith(SOURCE_SUFFIXES) and not is_compat(path))
        sources = (SourceFile(path, before_port[path]) if path in before_port else tree.get(path) for path in paths)
        return not any(each and is_inside(each.path, scope) and is_hip(each) for each in sources)

    def run(self, like: Like, command: str, on_change: Callable[[Run], None]) -> tuple[Run, Execution | None]:
        workspace = self._workspace
        workspace.builder.check_confirmed(self.plan().build)
        job = self._job(command, workspace.repository.opened_folder, SECONDS_TO_RUN, lambda: on_change(run))
        run = Run(job, like, threading.Event())
        return run, run_attached(job, run, self._before_port())

    def start(self, plan: VerifyPlan, previewed: Sequence[Change] = ()) -> Verification:
        """With previewed changes, the verdict is not of the files as they are, and is not kept."""
        workspace = self._workspace
        if self.is_running:
            raise WorkbenchError("a verification is running: wait for it, or cancel it")
        if not self.is_confirmed(plan):
            raise WorkbenchError("what is to be run is not confirmed: pass --yes to run it")
        job = self._job(plan.command, plan.build.folder, SECONDS_TO_VERIFY, workspace.changed)
        job = replace(job, contents=job.contents.with_changes(previewed))
        before_port = {each.path: each.before for each in previewed if each.before is not None} | self._before_port()
        likes = at_both_widths(plan.build.targets)
        verification = Verification(job, likes, before_port if self._has_original(before_port) else None)
        self.latest, self.result = verification, None
        if not previewed:
            workspace.keep_verdict(None)
        invocation = Invocation(job.options, plan.command)
        verification.start(partial(self._take_in, workspace.sources(), invocation, bool(previewed)))
        return verification

    def _take_in(self, sources: Sources, invocation: Invocation, is_of_a_preview: bool, verdict: Verdict) -> None:
        workspace = self._workspace
        (workspace.scanner or workspace.analyse()).wait()
        tree, hazards = workspace.tree, workspace.hazards()
        found = list(findings_of(verdict, hazards, tree))
        ids = {replace(each, id=""): each for each in reported(found, Context(workspace.setup, tree))}
        findings = [ids[each] for each in found if each in ids]
        kernels = all_kernels(verdict.kernels, tree, workspace.scope)
        exercised = (new for each in hazards if (new := as_exercised(each, verdict, tree)) is not each)
        report = Report((*findings, *exercised))
        self.result = Verified(sources, verdict, kernels, findings, report, invocation, is_of_a_preview)
        if not is_of_a_preview:
            workspace.keep_verdict(self.result)

    @property
    def is_running(self) -> bool:
        return self.latest is not None and not self.latest.has_ended

    def close(self) -> None:
        if self.latest:
            self.latest.cancel()
            self.latest.wait(5)
