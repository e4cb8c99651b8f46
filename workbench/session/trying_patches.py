"""Judges anybody's patch. It is committed in a twin of the repository, which is then scanned, built and verified."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum

from filelock import FileLock

from workbench import jobs
from workbench.building.recording.recorder import NotRecordedError
from workbench.building.result import Outcome
from workbench.building.run import Build, BuildPlan
from workbench.buildsys.kinds import is_build_file
from workbench.buildsys.project import Vendor
from workbench.errors import WorkbenchError
from workbench.model import Finding, Style
from workbench.rules.api.context import Context
from workbench.rules.api.kernel_rule import project_sources
from workbench.sandbox.contents import Contents
from workbench.session.baselines import find_baseline
from workbench.session.verified import Verified
from workbench.session.verifying import Verifier
from workbench.session.workspace import Workspace
from workbench.storage.settings import FILE_NAME
from workbench.text.changes import Change
from workbench.triage.compile_check import Check, Shown
from workbench.vcs.applying import make_twin
from workbench.verify.patch_doubts import doubts_of_patch
from workbench.verify.verdict import Outcome as Results

_STEPS = (
    "Looking at the files without the patch",
    "Asking nvcc",
    "Building with the patch",
    "Looking for hazards",
    "Verifying",
)


class Judgement(StrEnum):
    SAME = "same"
    FAILS = "fails"  # to build, for either vendor
    DIFFERS = "differs"
    UNKNOWN = "unknown"


@dataclass
class PatchTrial:
    changes: Sequence[Change]
    build_summary: str = ""
    is_built: bool = False
    mended: Sequence[Finding] = ()  # problems that are gone
    caused: Sequence[Finding] = ()  # new problems. The old ones may have hidden them
    left: Sequence[Finding] = ()
    hazards: Sequence[Finding] = ()  # that it brings
    nvcc: Check | None = None  # none where it changes no source that nvcc gets
    changes_nvidias_commands: bool | None = False  # none where that is not known
    verified: Verified | None = None
    doubts: list[str] = field(default_factory=list)  # of the patch, beside the verdict's own

    @property
    def judgement(self) -> Judgement:
        results = self.verified.verdict.outcome if self.verified else Results.UNKNOWN
        if not self.is_built or (self.nvcc and self.nvcc.shown is Shown.CAUSES_ERROR):
            return Judgement.FAILS
        if results is Results.DIFFERS:
            return Judgement.DIFFERS
        return Judgement.SAME if results is Results.SAME and not self.doubts else Judgement.UNKNOWN

    @property
    def is_worth_a_look(self) -> bool:
        """Also a step on the way to a build."""
        breaks_nvidia = self.nvcc is not None and self.nvcc.shown is Shown.CAUSES_ERROR
        is_progress = bool(self.mended) and not self.is_built and not breaks_nvidia
        return is_progress or self.judgement in (Judgement.SAME, Judgement.UNKNOWN)


def _likeness(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.location and finding.location.path, finding.message


def _only_in(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """A second one of a kind counts."""
    left, found = list(map(_likeness, others)), []
    for each in findings:
        if _likeness(each) in left:
            left.remove(_likeness(each))
        else:
            found.append(each)
    return found


def _built(workspace: Workspace) -> Build:
    workspace.builder.confirm(plan := workspace.builder.plan())
    with (build := workspace.builder.start(plan)).cancelled_on_interrupt():
        jobs.wait_for(build.wait)
    return _built(workspace) if workspace.builder.may_have_raced(build) else build


def _hazards(workspace: Workspace) -> list[Finding]:
    jobs.wait_for(workspace.analyse().wait)
    return workspace.hazards()


def _nvidias_commands(workspace: Workspace) -> set[str] | None:
    try:
        project = workspace.builder.plan().project
        commands = workspace.observer.recording(project, workspace.setup, Vendor.NVIDIA).commands if project else None
    except NotRecordedError:
        return None
    return None if commands is None else {each.shown(str(workspace.repository.root)) for each in commands}


@dataclass
class PatchJudge:
    workspace: Workspace
    verifier: Verifier
    say: Callable[[str], None]

    def _step(self, number: int) -> None:
        jobs.report(_STEPS[number], number, len(_STEPS))
        self.say(f"{_STEPS[number]} ({number + 1} of {len(_STEPS)}).")

    @contextmanager
    def _twin(self, plan: BuildPlan, changes: Sequence[Change], *, is_patched: bool) -> Iterator[Workspace]:
        """It has the user's settings, except that a patch gets no folder to write to."""
        workspace, repository = self.workspace, self.workspace.repository
        settings, sandbox = workspace.configuration.settings, workspace.builder.sandboxes().kept("patch")
        contents = Contents.of_work_tree(repository.root, repository.tracked_paths(), has_git=False)
        sandbox.fill(contents.with_texts({each.path: each.after if is_patched else each.before for each in changes}))
        make_twin(repository, sandbox.root, sandbox.home / "git", [each.path for each in changes])
        with closing(Workspace(sandbox.root / workspace.scope, {})) as twin:
            twin.configuration.settings = replace(
                settings,
                build_command=settings.build_command and sandbox.relocated(settings.build_command),
                run_command=settings.run_command and sandbox.relocated(settings.run_command),
                check_command=settings.check_command and sandbox.relocated(settings.check_command),
                arch=plan.targets,
                style=workspace.style,
                baseline=find_baseline(workspace, ()).commit or None,
                writable=(),
            )
            twin.configuration.toolchain = workspace.configuration.require_toolchain()
            twin.refresh()
            yield twin

    def judge(self, changes: Sequence[Change], *, is_on_disk: bool = False) -> PatchTrial:
        """With `is_on_disk`, they are edits that the user's files have already."""
        workspace, plan = self.workspace, self.verifier.plan()
        if not changes:
            raise WorkbenchError("there is no uncommitted edit to check" if is_on_disk else "the patch changes nothing")
        if any(each.path == FILE_NAME for each in changes):
            raise WorkbenchError(f"{FILE_NAME} says how a patch is judged, so a patch may not change it")
        workspace.builder.check_confirmed(plan.build)
        (home := workspace.builder.sandboxes().home).mkdir(parents=True, exist_ok=True)
        with FileLock(home / "patch.lock"):
            has_build_file = any(is_build_file(each.path) for each in changes)
            self._step(0)
            with self._twin(plan.build, changes, is_patched=False) as twin:
                problems = self._known_problems(plan.build) if not is_on_disk else None
                problems = _built(twin).causes if problems is None else problems
                hazards = _hazards(twin if is_on_disk else workspace)
                commands = _nvidias_commands(twin) if has_build_file and workspace.style is Style.DUAL else set()
                self._step(1)
                nvcc = twin.compile_checks.of_changes(changes).nvcc
            self._step(2)
            with self._twin(plan.build, changes, is_patched=True) as twin:
                build = _built(twin)
                trial = PatchTrial(changes, build.summary, build.outcome is Outcome.BUILT, nvcc=nvcc)
                trial.mended, trial.caused = _only_in(problems, build.causes), _only_in(build.causes, problems)
                trial.left = [each for each in build.causes if each not in trial.caused]
                self._step(3)
                trial.hazards = _only_in(_hazards(twin), hazards)
                now = _nvidias_commands(twin) if commands else commands
                trial.changes_nvidias_commands = None if None in (now, commands) else now != commands
                if trial.judgement is not Judgement.FAILS and not self.verifier.is_confirmed(plan):
                    trial.doubts.append("running the project is not confirmed, which `hipwb verify` asks for")
                elif trial.judgement is not Judgement.FAILS:
                    self._step(4)
                    self._verify(twin, trial)
        return trial

    def _known_problems(self, plan: BuildPlan) -> Sequence[Finding] | None:
        """Of the last build, if that was of the files as they are."""
        builder = self.workspace.builder
        if not ((record := builder.record) and record.result and builder.is_current(record, plan)):
            return None
        if record.result.outcome is Outcome.FAILED:
            return builder.replay(record.home / "log", record.sources).causes
        return [] if record.result.outcome is Outcome.BUILT else None

    def _verify(self, twin: Workspace, trial: PatchTrial) -> None:
        with closing(Verifier(twin)) as verifier:
            verifier.confirm(plan := verifier.plan())
            jobs.wait_for((verification := verifier.start(plan)).wait)
            if not (verified := verifier.result):
                raise verification.error or WorkbenchError("the verification was cancelled")
            trial.verified = replace(
                verified, verdict=replace(verified.verdict, criteria=self.workspace.configuration.settings.criteria)
            )
            if verified.has_reference:
                context = Context(twin.setup, twin.tree)
                kernels, sources = verified.verdict.kernels, project_sources(context)
                trial.doubts += doubts_of_patch(trial.changes, kernels, twin.tree, sources, context.preprocessor)
                if verification.has_lost_its_check():
                    trial.doubts.append(
                        "the test fails where the baseline's kernels do nothing, and not where the patch's do"
                    )
            elif verified.verdict.is_same:
                trial.doubts.append("there is no CUDA baseline, so the patch was compared only with itself")
