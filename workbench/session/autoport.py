"""`hipwb port`: accept fixes, build, fix what the build reveals, and repeat."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from workbench import jobs
from workbench.building.records import BuildRecord
from workbench.building.result import Outcome
from workbench.building.run import Build, BuildPlan
from workbench.collab.decisions import Kind
from workbench.errors import WorkbenchError
from workbench.model import Finding, Impact
from workbench.rules.build_files.unreadable_file import UnreadableFile
from workbench.rules.handing_over.proposed_patch import ProposedPatch
from workbench.rules.runtime.hidden_name import HiddenName
from workbench.rules.runtime.supplied_intrinsic import SuppliedIntrinsic
from workbench.session.committer import Committer
from workbench.session.compile_checks import needs_compile_check
from workbench.session.costs import is_about_cost
from workbench.session.going_native import GoingNative
from workbench.session.undoing import Undoer
from workbench.session.workspace import Workspace
from workbench.text.changes import are_current
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.triage.logs.comparison import Comparison, compare
from workbench.vcs.history import PortCommit
from workbench.vcs.identity import name_of

MAX_ROUNDS = 12
_SECONDS_BETWEEN_REPORTS = 5
_SECONDS_BETWEEN_BUILD_REPORTS = 20


def needs_a_person(finding: Finding) -> bool:
    return is_about_cost(finding) or finding.rule == ProposedPatch.name


@dataclass
class AutoPort:
    workspace: Workspace
    committer: Committer
    undoer: Undoer
    review: bool  # accept fixes that ask for review too
    allow_dirty: bool
    say: Callable[[str], None]
    _joined: tuple[Build, BuildRecord] | None = None

    def check_ready(self) -> None:
        self.workspace.repository.check_ready_to_commit()

    def is_wanted(self, finding: Finding) -> bool:
        """Fixes for speed, which trade something, and patches that somebody has proposed are for a person."""
        is_open = finding.id not in self.workspace.decisions.rejected and not needs_a_person(finding)
        return is_open and (finding.is_safe or (self.review and finding.fix is not None))

    def scan(self) -> list[Finding]:
        """The fixes to accept."""
        scanner = self.workspace.analyse()
        while not jobs.wait_for(scanner.wait, lambda: scanner.progress().counted, _SECONDS_BETWEEN_REPORTS):
            self.say(str(scanner.progress()))
        findings = self.workspace.listed().open
        for finding in findings:
            if finding.rule == UnreadableFile.name and finding.impact is Impact.BUILD:
                raise WorkbenchError(finding.message)
        # While parsing is held, libclang's findings may be of a file's earlier text.
        return [
            each
            for each in filter(self.is_wanted, findings)
            if each.fix and are_current([each.fix], self.workspace.tree)
        ]

    def accept(self, findings: Sequence[Finding]) -> list[PortCommit]:
        is_checked = self.workspace.configuration.settings.prove
        if is_checked and any(each.fix and needs_compile_check(each.fix) for each in findings):
            self.say("Checking the fixes with the compilers, and committing them.")
        commits = self.committer.accept_by_rule(findings, allow_dirty=self.allow_dirty) if findings else []
        for commit in commits:
            self.say(f"{commit.id[:7]} {commit.subject}")
        corrected = self.workspace.compile_checks.all_corrected(list(findings))
        doubted = [now for now, earlier in zip(corrected, findings, strict=True) if now is not earlier]
        for each in doubted:
            self.say(f"{each.location}: {each.fix.look_at if each.fix else each.explanation.splitlines()[0]}")
        # With no commit there is no next round, in which those that are now for review would be taken.
        again = list(filter(self.is_wanted, doubted))
        return commits or (self.accept(again) if again else [])

    def accept_scanned(self) -> bool:
        """Whether there was any. One fix can uncover another, or overlap it."""
        rounds = 0
        # The token pass's fixes come first, or libclang would parse every file again after each round.
        scanner = self.workspace.analyse()
        for is_held in (True, False):
            with scanner.parsing(is_held=is_held):
                while rounds < MAX_ROUNDS and self.accept(found := self.scan()):
                    rounds += 1
                    if not is_held and all(map(_only_supplies_a_name, found)):
                        break
        return rounds > 0

    def _accept_supplies(self) -> None:
        """A fix that adds an include may need a shim for it, which is not worth a build to find out."""
        with self.workspace.analyse().parsing(is_held=True):
            self.accept([each for each in self.scan() if each.fix and not each.fix.edits])

    def join_running_build(self) -> None:
        """Such as that of a run that was killed. Nothing is committed under it, since it is reading the files."""
        builder = self.workspace.builder
        if record := builder.running_record():
            self.say(f"Joining the build that {name_of(record.author)} started: {record.command}")
            builder.join()
            if build := builder.latest:
                is_own = record.author == self.workspace.repository.user()
                with build.cancelled_on_interrupt() if is_own else nullcontext():
                    jobs.wait_for(build.wait, build.count.progress)
                self._joined = build, record

    def _joined_build(self, plan: BuildPlan) -> Build | None:
        """If it was just the build that is now wanted."""
        joined, self._joined = self._joined, None
        if joined and joined[0].outcome is not Outcome.CANCELLED and self.workspace.builder.is_current(joined[1], plan):
            return joined[0]
        return None

    def build(self, plan: BuildPlan) -> Build:
        self.join_running_build()
        if joined := self._joined_build(plan):
            return joined
        self.say(f"Building: {plan.command}")
        build = self.workspace.builder.start(plan)
        with build.cancelled_on_interrupt(), jobs.meanwhile(lambda: self._record_ahead(plan, build)) as recorded:
            while not jobs.wait_for(build.wait, build.count.progress, _SECONDS_BETWEEN_BUILD_REPORTS):
                self.say(f"Still building: {len(build.log):,} lines of output so far")
            if build.outcome is Outcome.BUILT:
                jobs.result_of(recorded)
        if not self.workspace.builder.may_have_raced(build):
            return build
        self.say("Its jobs may have disturbed each other, so the next build runs one at a time.")
        return self.build(plan)

    def _record_ahead(self, plan: BuildPlan, build: Build) -> None:
        if plan.project and not build.on_toolkit:
            GoingNative(self.workspace, self.committer, self.say).record_ahead(plan.project)

    def build_and_fix(self, plan: BuildPlan) -> Build:
        build, together = self.build(plan), True
        for _ in range(MAX_ROUNDS):
            if build.outcome is not Outcome.FAILED:
                break
            wanted = [
                tried
                for problem in self.workspace.problems()
                if self.is_wanted(problem) and (tried := self._tried(problem))
            ]
            wanted = wanted if together else wanted[:1]
            changes = self.committer.changes(
                [each for each in wanted if each.fix and are_current([each.fix], self.workspace.tree)]
            )
            if not (commits := self.accept(wanted)):
                break
            self._accept_supplies()
            before, build = build, self.build(plan)
            comparison = compare(
                before.reading.diagnostics, build.reading.diagnostics, before.reading.commands, changes
            )
            if build.outcome is Outcome.FAILED and comparison.is_worse:
                for commit in reversed(commits):
                    self.say(f"{self.undoer.undo(commit)}: it {comparison}")
                if len(wanted) == 1:
                    self._reject(wanted[0], comparison)
                # Of several, it is not known which did the harm.
                build, together = self.build(plan), len(wanted) == 1 and together
            elif self.accept_scanned():
                build = self.build(plan)
        if build.outcome is Outcome.FAILED:
            self.workspace.builder.trials.ask_nvcc(build)
        is_wanted = build.outcome is Outcome.BUILT and self.workspace.configuration.settings.native
        return self.go_native(plan, build) if is_wanted else build

    def go_native(self, plan: BuildPlan, build: Build) -> Build:
        """Once the port builds. Returns the build of the files as they are then."""
        self.workspace.refresh()
        step = GoingNative(self.workspace, self.committer, self.say)
        if plan.project and step.is_due and not self._waits_for_a_person():
            step.run(plan)
        return self.workspace.builder.latest or build

    def _waits_for_a_person(self) -> bool:
        """Native lines come last: they cut the headers to what is called, and code that is rewritten may call more."""
        self.scan()
        if hazard := next((each for each in self.workspace.hazards() if not each.fix), None):
            self.say(
                f"Native build lines wait for the hazard at {hazard.location}, which has no fix. "
                "Mend or reject it, and run `hipwb port` again."
            )
        return hazard is not None

    def _tried(self, problem: Finding) -> Finding | None:
        """The problem with its first fix that helps. A build file's fix has the next build for its trial."""
        fix = problem.fix
        if fix is None or problem.is_safe or not all(path.endswith(SOURCE_SUFFIXES) for path in fix.paths):
            return problem
        for choice in problem.choices:
            verdict = self.workspace.builder.verdict(problem, choice, wait=True)
            if not (verdict and (verdict.is_worse or verdict.is_in_vain)):
                return replace(problem, fix=choice)
            self.say(f"Left out: {choice.title}. {verdict}")
        return None

    def _reject(self, problem: Finding, comparison: Comparison) -> None:
        """So that another run does not commit and revert it again."""
        self.workspace.decide(Kind.REJECT, [problem], f"hipwb port took its fix back: it {comparison}")


def _only_supplies_a_name(finding: Finding) -> bool:
    """libclang has the whole toolkit anyway, so it would find nothing new after such a fix."""
    return finding.rule in (SuppliedIntrinsic.name, HiddenName.name) and not (finding.fix and finding.fix.edits)
