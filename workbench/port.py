"""The one object that every front end drives."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from types import TracebackType

from workbench.analysis.registry import all_rules
from workbench.analysis.scanner import Progress, Scanner
from workbench.building.builder import Builder
from workbench.buildsys.flags import find_database, read_database
from workbench.buildsys.kinds import projects_in, scope_of
from workbench.buildsys.project import Project
from workbench.collab.decisions import Decisions, Kind
from workbench.collab.presence import Presence
from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.model import Finding, Fix, Impact, Style
from workbench.rules.api.context import Setup
from workbench.rules.api.policy import Policy
from workbench.session.committer import Committer
from workbench.session.configuration import Configuration
from workbench.session.listing import Listed, Listing, as_disputes
from workbench.text.changes import Change, compatible, plan_changes
from workbench.triage.investigation import Investigation
from workbench.triage.trying import Verdict
from workbench.vcs import branch, journal, staging
from workbench.vcs.history import History, PortCommit
from workbench.vcs.repository import Repository

_SECONDS_FOR_A_SAVE = 0.5  # for so long, a saved file has the processors to itself


class Port:
    """Opening runs nothing from the repository. `on_change` is called from any thread, and must be quick."""

    def __init__(self, path: Path, options: Mapping[str, object] | None = None) -> None:
        self.repository = repository = Repository(path)
        self.recovery = journal.recover(repository)  # what became of a commit that was cut short
        self.configuration = Configuration(repository.root, options or {})
        self.branch_name, ignored = self.configuration.settings.branch, self.configuration.settings.ignore
        branch.check_branch_name(repository, self.branch_name)
        if ignored and (unknown := set(ignored) - all_rules().keys()):
            raise WorkbenchError(
                f"the ignore setting names {min(unknown)}, which is no rule: `hipwb scan` shows rules' names"
            )
        self.on_change: Callable[[], None] = lambda: None
        self.tree = Tree(repository.root, repository.tracked_files())
        self.scope = scope_of(self.tree, repository.opened_folder)
        self.history = History(repository)
        self.decisions = Decisions(repository)
        self.presence = Presence(repository.shared_folder / "people", repository.user(), self.scope)
        self.builder = Builder(repository, self.configuration, lambda: self.setup, lambda: self.on_change())
        self.scanner: Scanner | None = None
        self._lock = threading.RLock()
        self._listing = Listing()
        self._committer = Committer(self)
        self._look()

    def __enter__(self) -> "Port":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self.builder.close()
        if self.scanner:
            self.scanner.close()

    def _look(self) -> None:
        """Reads all that git, and other programs, may have changed."""
        repository, settings = self.repository, self.configuration.settings
        submodules = repository.submodules()
        self.tree = self.tree.with_paths(repository.tracked_files())
        self.current_branch = repository.branch()
        self.edited_files = repository.edited_files()
        self.decisions = self.decisions.current()
        self.history.catch_up()
        begun_in = (commit.style for commit in self.commits if commit.style and not commit.is_reverted)
        self.style = settings.style or next(begun_in, Style.DUAL)
        database = find_database(repository.root, self.scope, settings.compile_commands)
        flags = read_database(database, repository.root) if database else {}
        targets, toolchain = self.configuration.targets, self.configuration.toolchain
        policy = Policy.from_settings(settings, self.scope, submodules)
        self.projects = projects_in(self.tree, self.scope, settings.build_system)
        is_torch = {project.kind for project in self.projects} == {"torch"}
        self.setup = Setup(
            repository.root, self.tree.paths, self.scope, self.style, targets, toolchain, flags, policy, is_torch
        )

    @property
    def commits(self) -> list[PortCommit]:
        return self.history.commits

    def analyse(self, *, quick: bool = False) -> Scanner:
        """Asks the toolchain what it has, then starts the analysis, which goes on in the background."""
        self.configuration.probe()
        with self._lock:
            if self.scanner:
                self.refresh()
            else:
                self.setup = replace(
                    self.setup, targets=self.configuration.targets, toolchain=self.configuration.toolchain
                )
                scanner = Scanner(self.setup, self.tree, lambda: self.on_change(), quick=quick)
                scanner.update(self.setup, self.tree)
                self.scanner = scanner
                self.on_change()
            return self.scanner

    def refresh(self) -> None:
        with self._lock:
            self._look()
            if self.scanner:
                self.scanner.update(self.setup, self.tree)
            if self.builder.latest:
                self.builder.latest.problems.refresh()
        self.on_change()

    def take_in(self, saved: Collection[str]) -> None:
        """As `refresh`, given the changed files' absolute paths: their analysis starts before git is asked."""
        paths = {path.removeprefix(f"{self.repository.root}/") for path in saved}
        with self._lock:
            is_started = self.scanner is not None and self.scanner.take_in(paths)
        if self.scanner and is_started:
            self.scanner.wait(_SECONDS_FOR_A_SAVE)
        self.refresh()

    def turn_to(self, project: Project) -> None:
        with self._lock:
            if self.scanner:
                self.scanner.close()
            self.scope, self.scanner = project.folder, None
            self.configuration.settings = replace(self.configuration.settings, build_system=project.kind)
            self._look()
        self.analyse()

    def progress(self) -> Progress | None:
        return self.scanner.progress() if self.scanner else None

    def listed(self) -> Listed:
        return self._listing.of(self.scanner, self.tree, self.decisions.rejected)

    def findings(self) -> list[Finding]:
        return self.listed().open

    def rejected(self) -> list[Finding]:
        return self.listed().rejected

    def hazards(self) -> list[Finding]:
        return list(takewhile(lambda finding: finding.impact is Impact.WRONG_RESULT, self.findings()))

    def with_hazards(self, summary: str) -> str:
        """For a build that has passed: that alone must not be taken for a finished port."""
        count = len(self.hazards())
        return (
            summary.replace("built:", f"builds, with {count} hazard{'s' * (count != 1)} open:", 1) if count else summary
        )

    def disputes(self) -> list[Finding]:
        """Findings on which people decided the opposite while apart. Another decision settles one."""
        return as_disputes(self.decisions.disputed, self.listed().unfixed) if self.decisions.disputed else []

    def problems(self) -> list[Finding]:
        return self.builder.latest.problems.findings if self.builder.latest else []

    def verdict(self, problem: Finding, fix: Fix, *, wait: bool = False) -> Verdict | None:
        """How a problem's fix fared on a scratch copy. None for a finding of the scan."""
        build = self.builder.latest
        return self.builder.trials.verdict(build, problem, fix, wait=wait) if build and problem.log_lines else None

    def investigate(self, problem: Finding) -> Investigation:
        if self.builder.latest is None:
            raise WorkbenchError("there is no build or log to investigate")
        return self.builder.trials.investigate(self.builder.latest, problem, self.builder.cache_folder)

    def find(self, id_prefix: str) -> Finding:
        """A finding of the scan, or a problem of the last build or log."""
        found = [finding for finding in self.listed().unfixed if finding.id.startswith(id_prefix)]
        found = found or [each for each in self.disputes() if each.id.startswith(id_prefix)]
        if not found and self.builder.latest is None:
            self.builder.recall()
        found += (problem for problem in self.problems() if problem.id.startswith(id_prefix))
        if len(found) != 1 or not id_prefix:
            cause = "several findings have" if found else "no open finding has"
            raise WorkbenchError(f"{cause} the id {id_prefix!r}: `hipwb scan` lists the ids")
        return found[0]

    def changes(self, findings: Sequence[Finding]) -> list[Change]:
        """What their fixes do to the files on disk."""
        return plan_changes(compatible(finding.fix for finding in findings if finding.fix), self.tree)

    def preview(self, findings: Sequence[Finding]) -> list[Change]:
        """What accepting them would commit: where a file has uncommitted edits, those are not in it."""
        changes = self.changes(findings)
        edited = [change for change in changes if change.path in self.edited_files]
        committed = (
            {each.committed.path: each.committed for each in staging.spread(self.repository, edited)} if edited else {}
        )
        return [committed.get(change.path, change) for change in changes]

    def check_ready(self, findings: Sequence[Finding], *, allow_dirty: bool) -> None:
        """Raises whatever would stop these fixes from being committed, and changes nothing."""
        with self._lock:
            self._committer.check_ready(findings, allow_dirty=allow_dirty)

    def accept(self, findings: Sequence[Finding], *, allow_dirty: bool = False) -> PortCommit:
        """Makes one commit of their fixes. Of two that overlap, the second stays open and is recomputed."""
        with self._lock, self.repository.locked():
            return self._committer.accept(findings, allow_dirty=allow_dirty)

    def accept_by_rule(self, findings: Sequence[Finding], *, allow_dirty: bool = False) -> list[PortCommit]:
        """One commit for each rule, in the rules' order. Nothing is committed if a file cannot be."""
        with self._lock:
            return self._committer.accept_by_rule(findings, allow_dirty=allow_dirty)

    def commit_edit(self, change: Change, subject: str, finding: Finding | None = None) -> PortCommit:
        """Commits what a person has just done to a file, without the edits that it had before."""
        with self._lock:
            return self._committer.commit_edit(change, subject, finding)

    def decide(self, kind: Kind, findings: Sequence[Finding], text: str = "") -> None:
        with self._lock:
            about = f"{findings[0].location}: {findings[0].message}" if len(findings) == 1 else ""
            self.decisions = self.decisions.with_record(kind, [finding.id for finding in findings], text, about)
        self.on_change()

    def undo(self, commit: PortCommit | None = None) -> str:
        """Takes back a commit, or else the latest commit or rejection, and says what it did."""
        with self._lock:
            self._look()
            standing = [each for each in self.commits if each.is_standing]
            rejection = None if commit else self.decisions.last_rejection()
            if rejection and (not standing or self.repository.is_ancestor(standing[0].id, rejection.head)):
                self.decisions = self.decisions.with_record(Kind.REOPEN, rejection.findings)
                self.on_change()
                return "Reopened what was last rejected"
            commit = commit or next(iter(standing), None)
            if commit not in standing or commit is None:
                raise WorkbenchError("there is nothing to undo: no standing port commit or rejection is on this branch")
            self._committer.revert(commit)
            return f'Reverted "{commit.subject}"'

    def can_resume(self) -> bool:
        """Whether the port's branch has commits on top of the one that is checked out."""
        return self.current_branch is not None and branch.port_is_ahead(self.repository, self.branch_name)

    def resume(self) -> None:
        with self._lock:
            self.repository.check_ready_to_commit()
            branch.switch_to(self.repository, self.branch_name)
            self.refresh()
