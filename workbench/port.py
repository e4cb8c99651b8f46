"""The one object that every front end drives. It answers with data, itself or through a public part."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench import jobs
from workbench.analysis.depth import Depth
from workbench.analysis.scanner import Progress, Scanner
from workbench.building.nvidia import NvidiaCheck
from workbench.building.observer import BuildComparison
from workbench.building.run import Build, BuildPlan
from workbench.buildsys.kinds import all_projects
from workbench.buildsys.project import Project
from workbench.collab.decisions import Discussion, Kind
from workbench.collab.presence import Company, Cursor, Person
from workbench.cxx.tokens import SourceFile
from workbench.errors import WorkbenchError
from workbench.model import Finding, Fix, Style
from workbench.session import sharing
from workbench.session.committer import Committer
from workbench.session.compile_checks import needs_compile_check
from workbench.session.configuration import Environment
from workbench.session.listing import Listed
from workbench.session.messages import compile_check_text
from workbench.session.undoing import Undoer
from workbench.session.verified import Verified
from workbench.session.workspace import Workspace
from workbench.text.changes import Change
from workbench.text.redaction import Redactor
from workbench.triage.investigation import Investigation
from workbench.triage.trying import Verdict
from workbench.vcs.baseline import checkout_at_fork
from workbench.vcs.diffs import changes_between
from workbench.vcs.history import PortCommit

# A part that a scan does not need is imported when it is first used.
if TYPE_CHECKING:
    from workbench.emulator.like import Like
    from workbench.session.autoport import AutoPort
    from workbench.session.exporting import Export
    from workbench.session.going_native import GoingNative
    from workbench.session.kernels import Kernels
    from workbench.session.overview import Overview
    from workbench.session.patches import Patches
    from workbench.session.verifying import Verifier, VerifyPlan
    from workbench.verify.execution import Execution
    from workbench.verify.run import Run
    from workbench.verify.verification import Verification

__all__ = ["Kind", "Port"]


class Port:
    """Opening runs nothing from the repository."""

    def __init__(self, path: Path, options: Mapping[str, object] | None = None) -> None:
        self.on_change: Callable[[], None] = lambda: None  # it is called from any thread, and must be quick
        self._workspace = workspace = Workspace(path, options or {})
        workspace.on_change = lambda: self.on_change()
        self._committer = Committer(workspace)
        self._undoer = Undoer(workspace, self._committer)

    @cached_property
    def _verifier(self) -> "Verifier":
        from workbench.session.verifying import Verifier

        return Verifier(self._workspace)

    @cached_property
    def kernels(self) -> "Kernels":
        """What the last build's kernels cost."""
        from workbench.session.kernels import Kernels

        return Kernels(self._workspace)

    @cached_property
    def patches(self) -> "Patches":
        """Judging what an assistant, or anybody, has written."""
        from workbench.session.patches import Patches

        return Patches(self._workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.verification():
            self._verifier.close()
        self._workspace.close()

    # The repository

    @property
    def root(self) -> Path:
        return self._workspace.repository.root

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def scope(self) -> str:
        """The folder that is worked on, from the root."""
        return self._workspace.scope

    @property
    def projects(self) -> list[Project]:
        return self._workspace.projects

    @property
    def style(self) -> Style:
        return self._workspace.style

    @property
    def branch_name(self) -> str:
        """The port's branch."""
        return self._workspace.branch_name

    @property
    def current_branch(self) -> str | None:
        return self._workspace.current_branch

    @property
    def edited_files(self) -> set[str]:
        return self._workspace.edited_files

    @property
    def commits(self) -> list[PortCommit]:
        """Newest first."""
        return self._workspace.history.commits

    def changes_of(self, commit: PortCommit) -> list[Change]:
        return changes_between(self._workspace.repository, f"{commit.id}^", commit.id)

    def source(self, path: str) -> SourceFile | None:
        """A tracked file, as it is on disk."""
        tree = self._workspace.tree
        return tree.get(path) if path in tree.paths else None

    def notices(self) -> list[str]:
        """What a person should hear on opening."""
        return sharing.notices(self._workspace)

    def refresh(self) -> None:
        self._workspace.refresh()

    def take_in(self, saved: Collection[str]) -> None:
        """As `refresh`, given the changed files' absolute paths: their analysis starts before git is asked."""
        self._workspace.take_in(saved)

    def watch(self, stop: threading.Event, on_error: Callable[[Exception], None]) -> None:
        """Follows saved files, git, and other apps on the checkout, until `stop` is set."""
        from workbench.session import watching

        watching.follow_changes(self._workspace, stop, on_error)

    def all_projects(self) -> list[Project]:
        return all_projects(self._workspace.tree, "")

    def turn_to(self, project: Project) -> None:
        self._workspace.turn_to(project)

    def can_resume(self) -> bool:
        """Whether the port's branch has commits on top of the one that is checked out."""
        return self._workspace.can_resume()

    def resume(self) -> None:
        self._workspace.resume()

    # Settings and the toolchain

    def environment(self) -> Environment:
        return self._workspace.configuration.environment()

    def confirm_settings(self) -> None:
        self._workspace.configuration.confirm()

    def probe_toolchain(self, *, is_required: bool = False) -> None:
        configuration = self._workspace.configuration
        (configuration.require_toolchain if is_required else configuration.probe)()

    def choose_targets(self, answer: str) -> None:
        self._workspace.configuration.choose_targets(answer)
        self.refresh()

    def choose_options(self, answer: str) -> None:
        """For configuring and building, as NAME=VALUE between spaces."""
        self._workspace.configuration.choose_options(answer)
        self.refresh()

    def choose_criterion(self, setting: str, answer: str) -> None:
        """For verifying: one of `Criteria`'s fields, as a person has typed it. With no answer it is unset."""
        self._workspace.configuration.choose_criterion(setting, answer)

    def choose_run_command(self, command: str) -> None:
        """For verifying. With none, the project's tests are run, or else its one program."""
        self._workspace.configuration.choose_run_command(command)

    # Findings

    def analyse(self, *, quick: bool = False) -> Scanner:
        """Asks the toolchain what it has, then starts the analysis, which goes on in the background."""
        return self._workspace.analyse(quick=quick)

    def wait_for_analysis(self, *, quick: bool = False, seconds: float | None = None, with_types: bool = True) -> bool:
        """False where the time is up first."""
        scanner = self._workspace.scanner or self.analyse(quick=quick)
        return jobs.wait_for(partial(scanner.wait, with_types=with_types), lambda: scanner.progress().counted, seconds)

    def progress(self) -> Progress | None:
        return scanner.progress() if (scanner := self._workspace.scanner) else None

    def look_at(self, path: str) -> None:
        """The file in front of the user is analysed first."""
        if scanner := self._workspace.scanner:
            scanner.look_at(path)

    def depths(self, paths: Iterable[str] | None = None) -> dict[str, Depth]:
        """By default of every analysed file."""
        scanner = self._workspace.scanner
        return scanner.depth_of(scanner.paths() if paths is None else paths) if scanner else {}

    def shallow_files(self) -> dict[str, Depth]:
        """The sources that libclang has failed on, or that include a header which it does not find."""
        return scanner.shallow_units() if (scanner := self._workspace.scanner) else {}

    def why_not_parsed(self) -> str | None:
        return scanner.why_not_parsed() if (scanner := self._workspace.scanner) else None

    def listed(self) -> Listed:
        """The same object for as long as no finding and no decision changes."""
        return self._workspace.listed()

    def findings(self) -> list[Finding]:
        return self.listed().open

    def rejected(self) -> list[Finding]:
        return self.listed().rejected

    def hazards(self) -> list[Finding]:
        return self._workspace.hazards()

    def disputes(self) -> list[Finding]:
        """Findings on which people decided the opposite while apart. Another decision settles one."""
        return self._workspace.disputes()

    def find(self, id_prefix: str) -> Finding:
        """A finding of the scan, or a problem of the last build or log."""
        return self._workspace.find(id_prefix)

    def overview(self) -> "Overview":
        from workbench.session.overview import overview_of

        return overview_of(self._workspace)

    # Deciding

    def changes(self, findings: Sequence[Finding]) -> list[Change]:
        """What their fixes do to the files on disk."""
        return self._committer.changes(findings)

    def preview(self, findings: Sequence[Finding]) -> list[Change]:
        """What accepting them would commit: where a file has uncommitted edits, those are not in it."""
        return self._committer.preview(findings)

    def check_ready(self, findings: Sequence[Finding], *, allow_dirty: bool) -> None:
        """Raises whatever would stop these fixes from being committed, and changes nothing."""
        self._committer.check_ready(findings, allow_dirty=allow_dirty)

    def signs_commits(self) -> bool:
        return self._workspace.repository.signs_commits()

    def accept(self, findings: Sequence[Finding], *, allow_dirty: bool = False) -> PortCommit:
        """Makes one commit of their fixes. Of two that overlap, the second stays open and is recomputed."""
        return self._committer.accept(findings, allow_dirty=allow_dirty)

    def accept_by_rule(self, findings: Sequence[Finding], *, allow_dirty: bool = False) -> list[PortCommit]:
        """One commit for each rule, in the rules' order. Nothing is committed if a file cannot be."""
        return self._committer.accept_by_rule(findings, allow_dirty=allow_dirty)

    def commit_edit(self, change: Change, subject: str, finding: Finding | None = None) -> PortCommit:
        """Commits what a person has just done to a file, without the edits that it had before."""
        return self._committer.commit_edit(change, subject, finding)

    def decide(self, kind: Kind, findings: Sequence[Finding], text: str = "") -> None:
        self._workspace.decide(kind, findings, text)

    def discussion(self, finding: Finding) -> Discussion:
        return self._workspace.decisions.discussion(finding.id)

    def is_rejected(self, finding: Finding) -> bool:
        return finding.id in self._workspace.decisions.rejected

    def is_disputed(self, finding: Finding) -> bool:
        return finding.id in self._workspace.decisions.disputed

    def undo(self, commit: PortCommit | None = None) -> str:
        """Takes back a commit's fix, or else the latest fix or rejection, and says what it did."""
        return str(self._undoer.undo(commit))

    def redo(self) -> str:
        return str(self._undoer.redo())

    def unattended(self, *, review: bool, allow_dirty: bool = False, say: Callable[[str], None]) -> "AutoPort":
        """The loop of `hipwb port`."""
        from workbench.session.autoport import AutoPort

        return AutoPort(self._workspace, self._committer, self._undoer, review, allow_dirty, say)

    # Building

    def adopt_last_build(self) -> None:
        """Its targets and options, where none are given."""
        self._workspace.adopt_last_build()

    def plan_build(self, *, for_nvidia: bool = False) -> BuildPlan:
        return self._workspace.builder.plan_for_nvidia() if for_nvidia else self._workspace.builder.plan()

    def is_confirmed(self, plan: BuildPlan) -> bool:
        return self._workspace.builder.is_confirmed(plan)

    def why_unconfined(self) -> str:
        """Empty where builds and runs cannot change the user's files."""
        return self._workspace.builder.why_unconfined()

    def confirm_build(self, plan: BuildPlan) -> None:
        self._workspace.builder.confirm(plan)

    def start_build(self, plan: BuildPlan) -> Build:
        return self._workspace.builder.start(plan)

    def learn_flags(self, plan: BuildPlan) -> None:
        """Records the CUDA build's commands, whose flags libclang then takes."""
        self._workspace.learn_flags(plan)

    def compare_builds(self, plan: BuildPlan) -> BuildComparison:
        """Records what is not known yet of both builds' commands. Their differences become findings."""
        return self._workspace.compare_builds(plan)

    def comparison(self) -> BuildComparison | None:
        """None where the build files have changed since the last one."""
        return self._workspace.comparison

    def check_nvidia(self, plan: BuildPlan, on_line: Callable[[str], None]) -> NvidiaCheck:
        """Builds with nvcc in a scratch copy, and compares the commands with those before the port."""
        return self._workspace.check_nvidia(plan, on_line)

    def can_go_native(self) -> bool:
        """Whether the port has just been built, carries a translator, and has not been tried without it."""
        return self._going_native(print).is_due

    def go_native(self, plan: BuildPlan, say: Callable[[str], None]) -> str:
        """Commits native build lines if they are shown to do the same. Else it returns why they are not."""
        return self._going_native(say).run(plan)

    def _going_native(self, say: Callable[[str], None]) -> "GoingNative":
        from workbench.session.going_native import GoingNative

        return GoingNative(self._workspace, self._committer, say)

    def join_build(self) -> None:
        """On opening: follows a build that is running, or shows one that was made of these very sources."""
        self._workspace.builder.join(is_opening=True)

    def read_log(self, title: str, data: bytes) -> Build:
        return self._workspace.builder.read_log(title, data)

    def latest_build(self) -> Build | None:
        return self._workspace.builder.latest

    def previous_build(self) -> Build | None:
        return self._workspace.builder.previous

    def is_building(self) -> bool:
        return self._workspace.builder.is_running

    def is_build_current(self) -> bool:
        """Whether the latest build was of the files as they are."""
        return self._workspace.is_build_current

    def may_have_raced(self, build: Build) -> bool:
        """Whether its jobs may have disturbed each other. The next build then has one."""
        return self._workspace.builder.may_have_raced(build)

    def build_summary(self, build: Build) -> str:
        return build.result.summary(len(self.hazards()))

    def problems(self) -> list[Finding]:
        return self._workspace.problems()

    def verdict(self, problem: Finding, fix: Fix, *, wait: bool = False) -> Verdict | None:
        """How a problem's fix fared on a scratch copy. None for a finding of the scan."""
        return self._workspace.builder.verdict(problem, fix, wait=wait)

    def proof(self, fix: Fix) -> str:
        """What the compilers have shown of it so far. The first call has it proven, in the background."""
        if not (self._workspace.configuration.settings.prove and needs_compile_check(fix)):
            return ""
        return (
            compile_check_text(proof)
            if (proof := self._workspace.compile_checks.known(fix))
            else "Compiling it on a scratch copy…"
        )

    def prove_soon(self, groups: Iterable[Sequence[Finding]]) -> None:
        """In the background, so that accepting one of these groups need not wait."""
        for findings in groups if self._workspace.configuration.settings.prove else ():
            self._workspace.compile_checks.start_soon(findings)

    def investigate(self, problem: Finding) -> Investigation:
        return self._workspace.builder.investigate(problem)

    def cache_folder(self) -> Path:
        """For what may be thrown away. It is outside the work tree."""
        return self._workspace.builder.cache_folder

    # Running

    def adopt_last_run(self) -> None:
        """The command that was last verified, and what it was judged by, where no command is given."""
        self._workspace.adopt_last_run()

    def plan_verify(self) -> "VerifyPlan":
        return self._verifier.plan()

    def may_verify(self, plan: "VerifyPlan") -> bool:
        return self._verifier.is_confirmed(plan)

    def confirm_verify(self, plan: "VerifyPlan") -> None:
        self._verifier.confirm(plan)

    def start_verify(
        self, plan: "VerifyPlan", previewed: Sequence[Finding] = (), *, stdin: int | None = None
    ) -> "Verification":
        """Runs the baseline and the port in copies, in the background.

        The copies get the previewed fixes, and every run gets what the file descriptor `stdin` gives.
        """
        if previewed and not all(each.fix for each in previewed):
            raise WorkbenchError("there is no fix to verify here: choose a finding that has one")
        return self._verifier.start(plan, self.changes(previewed), stdin)

    def verification(self) -> "Verification | None":
        return self._verifier.latest if "_verifier" in vars(self) else None

    def verified(self, *, even_if_outdated: bool = False) -> Verified | None:
        """The last verdict, whichever it was, if it is of the files as they are."""
        outdated = self._verifier.result if even_if_outdated and self.verification() else None
        return outdated if outdated and outdated.is_of_a_preview else self._workspace.verified or outdated

    def run(self, like: "Like", command: str, on_change: "Callable[[Run], None]") -> "tuple[Run, Execution | None]":
        """In a copy, on this process's terminal. There is no execution where the copy does not build."""
        return self._verifier.run(like, command, on_change)

    # Handing over

    def export(
        self,
        name: str | None = None,
        *,
        is_one_commit: bool = False,
        has_trailers: bool = False,
        has_gpu_check: bool = False,
    ) -> "Export":
        """Makes a clean branch with the same files as this one, which it leaves alone. A GPU check is one more."""
        from workbench.session import exporting

        expected = self._verifier.expected() if has_gpu_check else None
        return exporting.export(
            self._workspace, name, is_one_commit=is_one_commit, has_trailers=has_trailers, expected=expected
        )

    def is_exported(self) -> bool:
        """Whether the branch was exported as it is now."""
        from workbench.session import exporting

        return exporting.is_exported(self._workspace)

    def write_patches(self, export: "Export", folder: Path) -> list[str]:
        from workbench.session.exported_files import write_patches

        return write_patches(self._workspace, export, folder)

    def redactor(self) -> Redactor:
        """For any text that is to leave this machine."""
        return self._workspace.redactor()

    def save_description(self, text: str, file: Path | None = None) -> Path:
        """Where it was written: a file that a person has changed, or that git tracks, is never replaced."""
        from workbench.session.exported_files import save_description

        return save_description(self._workspace, text, file)

    def build_recipe(self) -> str:
        """The commands with which anybody builds the port, without the workbench."""
        workspace = self._workspace
        return workspace.build_recipe(workspace.setup.targets, workspace.configuration.settings.build_options)

    def checkout_of(self, revision: str) -> Path:
        """The opened folder as it was where HEAD parted from that revision, in a copy."""
        return checkout_at_fork(self._workspace.repository, revision, self.cache_folder())

    # Other people

    def fetch_decisions(self, *, even_if_known: bool = False) -> str:
        """For a fresh clone. Returns what a person should hear."""
        return sharing.fetch_decisions(self._workspace, even_if_known=even_if_known)

    def arrive(self) -> Cursor | None:
        """Makes this app known to others. Returns where an earlier one of this person's was cut off."""
        return self._workspace.presence.arrive()

    def leave(self) -> None:
        self._workspace.presence.leave()

    def company(self, *, afresh: bool = False) -> Company:
        if afresh:
            self._workspace.presence.look()
        return self._workspace.presence.company

    def follow(self, person: Person | None) -> None:
        self._workspace.presence.follow(person)

    def move_to(self, cursor: Cursor) -> None:
        self._workspace.presence.move_to(cursor, self.scope)

    def is_owned_by(self, finding: Finding, person: str) -> bool:
        """`person` is part of a name or an address, or `me`."""
        return sharing.is_owned_by(self._workspace, finding, person)

    def sync(self, remote: str | None = None) -> list[str]:
        """Returns what happened."""
        return sharing.sync_port(self._workspace, remote)
