"""The one object that every front end drives."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import TracebackType

from workbench.analysis.scanner import Progress, Scanner
from workbench.build.builder import Builder
from workbench.configuration import Configuration
from workbench.errors import StaleFixError, UncommittedEditsError, WorkbenchError
from workbench.listing import as_disputes, still_open, successors, with_same_fix
from workbench.messages import edit_message, fix_message, revert_message
from workbench.model import Finding, Fix, Impact, Style
from workbench.presence import Presence
from workbench.projects.flags import find_database, read_database
from workbench.projects.kinds import projects_in, scope_of
from workbench.projects.project import Project
from workbench.rules.context import Setup
from workbench.rules.policy import Policy
from workbench.rules.registry import all_rules
from workbench.source.changes import Change, compatible, plan_changes
from workbench.source.tree import Tree
from workbench.triage.investigation import Investigation
from workbench.triage.trying import Verdict
from workbench.vcs import branch, commits, history, journal, staging
from workbench.vcs.decisions import Decisions, Kind
from workbench.vcs.history import PortCommit
from workbench.vcs.repository import Repository

_RECENT = 20  # commits


class Port:
    """Opening runs nothing from the repository. `on_change` is called from any thread, and must be quick."""

    def __init__(self, path: Path, options: Mapping[str, object] | None = None) -> None:
        self.repository = Repository(path)
        self.recovery = journal.recover(self.repository)  # what became of a commit that was cut short
        self.configuration = Configuration(self.repository.root, options or {})
        self.branch_name = self.configuration.settings.branch
        branch.check_branch_name(self.repository, self.branch_name)
        if unknown := set(self.configuration.settings.ignore) - all_rules().keys():
            raise WorkbenchError(
                f"the ignore setting names {min(unknown)}, which is no rule: `hipwb scan` shows rules' names"
            )
        self.on_change: Callable[[], None] = lambda: None
        self.tree = Tree(self.repository.root, self.repository.tracked_files())
        self.scope = scope_of(self.tree, self.repository.opened_folder)
        self.scanner: Scanner | None = None
        self.builder = Builder(self.repository, self.configuration, lambda: self.setup, lambda: self.on_change())
        self._lock = threading.RLock()
        self._listed: tuple[object, list[Finding]] = (None, [])
        self.decisions = Decisions(self.repository)
        self.presence = Presence(self.repository.shared_folder / "people", self.repository.user(), self.scope)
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
        self.commits = history.port_commits(repository)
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

    def analyse(self, *, quick: bool = False) -> Scanner:
        """Asks the toolchain what it has, then starts the analysis, which goes on in the background."""
        self.configuration.probe()
        with self._lock:
            self.scanner = self.scanner or Scanner(self.setup, lambda: self.on_change(), quick=quick)
            self.refresh()
            return self.scanner

    def refresh(self) -> None:
        with self._lock:
            self._look()
            if self.scanner:
                self.scanner.update(self.setup)
            if self.builder.latest:
                self.builder.latest.problems.refresh()
        self.on_change()

    def turn_to(self, project: Project) -> None:
        with self._lock:
            if self.scanner:
                self.scanner.close()
            self.scope, self.scanner, self._listed = project.folder, None, (None, [])
            self.configuration.settings = replace(self.configuration.settings, build_system=project.kind)
            self._look()
        self.analyse()

    def progress(self) -> Progress | None:
        return self.scanner.progress() if self.scanner else None

    def _unfixed(self) -> list[Finding]:
        """Rejected ones too."""
        scanner = self.scanner
        if scanner and self._listed[0] != (version := scanner.version):
            self._listed = version, still_open(scanner.findings(), self.tree)
        return self._listed[1]

    def findings(self) -> list[Finding]:
        return [finding for finding in self._unfixed() if finding.id not in self.decisions.rejected]

    def rejected(self) -> list[Finding]:
        return [finding for finding in self._unfixed() if finding.id in self.decisions.rejected]

    def hazards(self) -> list[Finding]:
        return [finding for finding in self.findings() if finding.impact is Impact.WRONG_RESULT]

    def with_hazards(self, summary: str) -> str:
        """For a build that has passed: that alone must not be taken for a finished port."""
        count = len(self.hazards())
        return (
            summary.replace("built:", f"builds, with {count} hazard{'s' * (count != 1)} open:", 1) if count else summary
        )

    def disputes(self) -> list[Finding]:
        """Findings on which people decided the opposite while apart. Another decision settles one."""
        return as_disputes(self.decisions.disputed, self._unfixed()) if self.decisions.disputed else []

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
        found = [finding for finding in self._unfixed() if finding.id.startswith(id_prefix)]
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

    def _current(self, findings: Sequence[Finding]) -> list[Finding]:
        """The same findings, recomputed if their files have changed. A fix that is no longer the same is refused."""
        try:
            self.changes(findings)
        except StaleFixError:
            self.refresh()
            self._wait_for(findings)
            now = {finding.id: finding for finding in (*self._unfixed(), *self.problems())}
            current = [with_same_fix(finding, now.get(finding.id)) for finding in findings]
            if not all(current):
                raise
            return [finding for finding in current if finding]
        return list(findings)

    def check_ready(self, findings: Sequence[Finding], *, allow_dirty: bool) -> list[staging.Versions]:
        """Raises whatever would stop these fixes from being committed, and changes nothing."""
        self.repository.check_ready_to_commit()
        branch.check_can_enter(self.repository, self.branch_name)
        changes = self.changes(findings)
        commits.check_writable(self.repository, (change.path for change in changes))
        files = staging.spread(self.repository, changes)
        if not allow_dirty and (edited := [file.on_disk.path for file in files if file.has_edits]):
            raise UncommittedEditsError(edited)
        return files

    def accept(self, findings: Sequence[Finding], *, allow_dirty: bool = False) -> PortCommit:
        """Makes one commit of their fixes. Of two that overlap, the second stays open and is recomputed."""
        with self._lock, self.repository.locked():
            self._check_not_taken(findings)
            findings = self._current([finding for finding in findings if finding.fix])
            fixes = set(compatible(finding.fix for finding in findings if finding.fix))
            findings = [finding for finding in findings if finding.fix in fixes]
            files = self.check_ready(findings, allow_dirty=allow_dirty)
            if not files:
                raise WorkbenchError(
                    "there is no fix to accept here: change the source yourself, or reject the finding"
                )
            message = fix_message(findings, [file.committed for file in files], self.style)
            self._commit(files, message)
            self._record(Kind.ACCEPT, findings)
            if self.builder.latest:
                self.builder.latest.problems.fixed.update(
                    each.id for each in self.problems() if fixes.intersection(each.choices)
                )
            return self._committed()

    def _check_not_taken(self, findings: Sequence[Finding]) -> None:
        """By another hipwb, a moment ago."""
        newest = history.port_commits(self.repository)[:1]
        if newest and newest != self.commits[:1]:
            self.refresh()
        ids = {finding.id for finding in findings}
        for commit in (each for each in self.commits[:_RECENT] if each.is_standing):
            if ids and ids <= set(self.decisions.accepted_in(commit.id)) and not self._still_applies(findings):
                raise WorkbenchError(f"{commit.author} has accepted this already, in {commit.id[:7]}")

    def _still_applies(self, findings: Sequence[Finding]) -> bool:
        try:
            return bool(self.changes(findings))
        except StaleFixError:
            return False

    def _commit(self, files: Sequence[staging.Versions], message: str) -> None:
        self.presence.look()
        commits.commit(
            self.repository, self.branch_name, files, history.with_co_authors(message, self.presence.partners)
        )

    def accept_by_rule(self, findings: Sequence[Finding], *, allow_dirty: bool = False) -> list[PortCommit]:
        """One commit for each rule, in the rules' order. Nothing is committed if a file cannot be."""
        with self._lock, self.scanner.parsing(is_held=True) if self.scanner else nullcontext():
            findings = self._current(findings)
            self.check_ready(findings, allow_dirty=allow_dirty)
            made: list[PortCommit] = []
            for rule in all_rules():
                batch = [finding for finding in findings if finding.rule == rule]
                if made and batch:
                    batch = self._after_commits(batch)
                if self.changes(batch):
                    made.append(self.accept(batch, allow_dirty=allow_dirty))
            return made

    def _after_commits(self, earlier: Sequence[Finding]) -> list[Finding]:
        now = successors(earlier, [*self.findings(), *self.problems()])
        try:
            self.changes(now)
        except StaleFixError:  # they are libclang's, and it has not seen the commits yet
            self._wait_for(now)
            return successors(earlier, [*self.findings(), *self.problems()])
        return now

    def _wait_for(self, findings: Sequence[Finding]) -> None:
        if self.scanner:
            with self.scanner.parsing(is_held=False):
                self.scanner.wait(path for finding in findings if finding.fix for path in finding.fix.paths)

    def commit_edit(self, change: Change, subject: str, finding: Finding | None = None) -> PortCommit:
        """Commits what a person has just done to a file, without the edits that it had before."""
        with self._lock:
            files = staging.spread(self.repository, [change])
            self._commit(files, edit_message(subject, finding))
            return self._committed()

    def _committed(self) -> PortCommit:
        self.refresh()
        if self.scanner:
            self.scanner.wait(())
        return self.commits[0]

    def decide(self, kind: Kind, findings: Sequence[Finding], text: str = "") -> None:
        with self._lock:
            self._record(kind, findings, text)
        self.on_change()

    def _record(self, kind: Kind, findings: Sequence[Finding], text: str = "") -> None:
        about = f"{findings[0].location}: {findings[0].message}" if len(findings) == 1 else ""
        self.decisions = self.decisions.with_record(kind, [finding.id for finding in findings], text, about)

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
            inverse = [
                Change(each.path, each.after, each.before) for each in history.changes_of(self.repository, commit.id)
            ]
            files = staging.spread(self.repository, inverse, from_disk=False)
            self._commit(files, revert_message(commit))
            if reopened := self.decisions.accepted_in(commit.id):
                kept = [each for each in reopened if each not in self.decisions.rejected]
                self.decisions = self.decisions.with_record(Kind.REOPEN, kept)
            if self.builder.latest:
                self.builder.latest.problems.fixed.clear()
            self._committed()
            return f'Reverted "{commit.subject}"'

    def can_resume(self) -> bool:
        """Whether the port's branch has commits on top of the one that is checked out."""
        return self.current_branch is not None and branch.port_is_ahead(self.repository, self.branch_name)

    def resume(self) -> None:
        with self._lock:
            self.repository.check_ready_to_commit()
            branch.switch_to(self.repository, self.branch_name)
            self.refresh()
