"""`hipwb port`: accept fixes, build, fix what the build reveals, and repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workbench.building import Build, BuildPlan, Outcome
from workbench.errors import WorkbenchError
from workbench.model import Finding, Impact
from workbench.port import Port
from workbench.rules.build_files.unreadable_file import UnreadableFile

MAX_ROUNDS = 12


@dataclass
class AutoPort:
    port: Port
    review: bool  # accept fixes that ask for review too
    allow_dirty: bool
    say: Callable[[str], None]

    def is_wanted(self, finding: Finding) -> bool:
        is_open = finding.id not in self.port.decisions.rejected
        return is_open and (finding.is_safe or (self.review and finding.fix is not None))

    def scan(self) -> list[Finding]:
        """The fixes to accept."""
        self.port.analyse().wait()
        findings = self.port.findings()
        for finding in findings:
            if finding.rule == UnreadableFile.name and finding.impact is Impact.BUILD:
                raise WorkbenchError(finding.message)
        return list(filter(self.is_wanted, findings))

    def accept(self, findings: Sequence[Finding]) -> bool:
        commits = self.port.accept_by_rule(findings, allow_dirty=self.allow_dirty) if findings else []
        for commit in commits:
            self.say(f"{commit.id[:7]} {commit.subject}")
        return bool(commits)

    def accept_scanned(self) -> None:
        """One fix can uncover another, or overlap it."""
        for _ in range(MAX_ROUNDS):
            if not self.accept(self.scan()):
                return

    def build(self, plan: BuildPlan) -> Build:
        self.say(f"Building: {plan.command}")
        build = self.port.builder.start(plan)
        build.finished.wait()
        return build

    def build_and_fix(self, plan: BuildPlan) -> Build:
        build = self.build(plan)
        for _ in range(MAX_ROUNDS):
            if build.outcome is not Outcome.FAILED or not self.accept(
                list(filter(self.is_wanted, self.port.problems()))
            ):
                break
            self.accept_scanned()
            build = self.build(plan)
        return build
