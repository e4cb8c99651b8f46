"""Turns accepted findings into commits, and takes commits back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import Protocol

from workbench.analysis.registry import all_rules
from workbench.analysis.scanner import Scanner
from workbench.building.builder import Builder
from workbench.collab.decisions import Decisions, Kind
from workbench.collab.presence import Presence
from workbench.cxx.tree import Tree
from workbench.errors import UncommittedEditsError, WorkbenchError
from workbench.model import Finding, Fix, Style
from workbench.session.listing import Listed, successors, with_same_fix
from workbench.session.messages import edit_message, fix_message, revert_message
from workbench.text.changes import Change, are_current, compatible, each_once, plan_changes
from workbench.text.rebasing import Trail
from workbench.vcs import branch, commits, history, staging
from workbench.vcs.history import History, PortCommit
from workbench.vcs.repository import Repository

_RECENT = 20  # commits

Chosen = list[tuple[Finding, Fix]]  # each with its fix, as that applies to the files now


class OpenPort(Protocol):
    """What committing needs of a port."""

    repository: Repository
    branch_name: str
    style: Style
    tree: Tree
    history: History
    decisions: Decisions
    presence: Presence
    builder: Builder
    scanner: Scanner | None

    def refresh(self) -> None: ...
    def listed(self) -> Listed: ...
    def problems(self) -> list[Finding]: ...
    def decide(self, kind: Kind, findings: Sequence[Finding], text: str = "") -> None: ...


def _chosen(findings: Iterable[Finding]) -> Chosen:
    return [(finding, finding.fix) for finding in findings if finding.fix]


def _fixes(findings: Iterable[Finding]) -> list[Fix]:
    return each_once(finding.fix for finding in findings if finding.fix)


def _paths(fixes: Iterable[Fix]) -> set[str]:
    return {path for fix in fixes for path in fix.paths}


class Committer:
    def __init__(self, port: OpenPort) -> None:
        self._port = port
        self._is_looked_at = True  # whether the port has seen the latest commit

    def check_ready(self, findings: Sequence[Finding], *, allow_dirty: bool) -> None:
        repository, tree, fixes = self._port.repository, self._port.tree, _fixes(findings)
        repository.check_ready_to_commit()
        branch.check_can_enter(repository, self._port.branch_name)
        paths = _paths(fixes)
        commits.check_writable(repository, sorted(paths))
        # Only a file that differs from HEAD can stand in a fix's way.
        if doubtful := (paths & repository.edited_files()) | (paths - tree.paths):
            touching = compatible(fix for fix in fixes if not doubtful.isdisjoint(fix.paths))
            self._spread([each for each in plan_changes(touching, tree) if each.path in doubtful], allow_dirty)

    def accept(self, findings: Sequence[Finding], *, allow_dirty: bool) -> PortCommit:
        self._check_not_taken(findings)
        accepted, changes = self._commit_fixes(_chosen(self._current(findings)), allow_dirty)
        if not changes:
            raise WorkbenchError("there is no fix to accept here: change the source yourself, or reject the finding")
        return self._conclude({each.path for each in changes}, accepted)

    def accept_by_rule(self, findings: Sequence[Finding], *, allow_dirty: bool) -> list[PortCommit]:
        port, trail = self._port, Trail()
        made: list[PortCommit] = []
        accepted: list[Finding] = []
        changed: set[str] = set()
        try:
            with port.scanner.paused() if port.scanner else nullcontext():
                findings = self._current(findings)
                self.check_ready(findings, allow_dirty=allow_dirty)
                by_rule = defaultdict(list)
                for finding in findings:
                    by_rule[finding.rule].append(finding)
                for rule in (each for each in all_rules().values() if each.name in by_rule):
                    batch = by_rule[rule.name]
                    chosen = self._after_commits(batch, trail if rule.mechanical else None) if made else _chosen(batch)
                    with port.repository.locked():
                        taken, done = self._commit_fixes(chosen, allow_dirty)
                    if done:
                        trail.add(done)
                        made.append(port.history.commits[0])
                        accepted += taken
                        changed.update(each.path for each in done)
                    del done  # two versions of every file
                self._look_again()
        finally:
            if made:
                self._conclude(changed, accepted)
        return made

    def commit_edit(self, change: Change, subject: str, finding: Finding | None) -> PortCommit:
        self._commit(staging.spread(self._port.repository, [change]), edit_message(subject, finding))
        return self._conclude({change.path})

    def revert(self, commit: PortCommit) -> None:
        port = self._port
        inverse = [
            Change(each.path, each.after, each.before) for each in history.changes_of(port.repository, commit.id)
        ]
        self._commit(staging.spread(port.repository, inverse, from_disk=False), revert_message(commit))
        if reopened := port.decisions.accepted_in(commit.id):
            kept = [each for each in reopened if each not in port.decisions.rejected]
            port.decisions = port.decisions.with_record(Kind.REOPEN, kept)
        if port.builder.latest:
            port.builder.latest.problems.fixed.clear()
        self._conclude({each.path for each in inverse})

    def _check_not_taken(self, findings: Sequence[Finding]) -> None:
        """By another hipwb, a moment ago."""
        port = self._port
        if port.history.catch_up():
            port.refresh()
        ids = {finding.id for finding in findings}
        for commit in (each for each in port.history.commits[:_RECENT] if each.is_standing):
            if ids and ids <= set(port.decisions.accepted_in(commit.id)) and not self._still_applies(_fixes(findings)):
                raise WorkbenchError(f"{commit.author} has accepted this already, in {commit.id[:7]}")

    def _still_applies(self, fixes: list[Fix]) -> bool:
        return are_current(fixes, self._port.tree) and bool(plan_changes(compatible(fixes), self._port.tree))

    def _current(self, findings: Sequence[Finding]) -> Sequence[Finding]:
        """The same findings, recomputed if their files have changed. A fix that is no longer the same is refused."""
        port = self._port
        if are_current(_fixes(findings), port.tree):
            return findings
        port.refresh()
        self._wait_for(findings, with_types=True)
        now = {finding.id: finding for finding in (*port.listed().unfixed, *port.problems())}
        current = [with_same_fix(finding, now.get(finding.id)) for finding in findings if finding.fix]
        # Where one is no longer the same, planning its old self raises the error that names the file.
        if not all(current):
            plan_changes(_fixes(findings), port.tree)
        return [finding for finding in current if finding]

    def _after_commits(self, earlier: list[Finding], trail: Trail | None) -> Chosen:
        """A rename stays right wherever its place has moved. Any other fix may have been settled, or have changed."""
        carried = [(finding, trail and trail.carried(fix)) for finding, fix in _chosen(earlier)]
        left = [finding for finding, fix in carried if not fix]
        chosen = [(finding, fix) for finding, fix in carried if fix]
        known = {finding.id for finding, _ in chosen}
        return chosen + _chosen(each for each in self._recomputed(left) if each.id not in known)

    def _recomputed(self, earlier: list[Finding]) -> list[Finding]:
        port, now = self._port, []
        for with_types in (False, True) if earlier else ():  # the second time, they are libclang's
            self._look_again()
            self._wait_for(earlier, with_types=with_types)
            rule = earlier[0].rule
            now = successors(earlier, (each for each in (*port.listed().open, *port.problems()) if each.rule == rule))
            if are_current(_fixes(now), port.tree):
                break
        return now

    def _wait_for(self, findings: Sequence[Finding], *, with_types: bool) -> None:
        if self._port.scanner:
            places = {finding.location.path for finding in findings if finding.location}
            self._port.scanner.wait_for(places | _paths(_fixes(findings)), with_types=with_types)

    def _spread(self, changes: Sequence[Change], allow_dirty: bool) -> list[staging.Versions]:
        files = staging.spread(self._port.repository, changes)
        if not allow_dirty and (edited := [file.on_disk.path for file in files if file.has_edits]):
            raise UncommittedEditsError(edited)
        return files

    def _commit_fixes(self, chosen: Chosen, allow_dirty: bool) -> tuple[list[Finding], list[Change]]:
        """Returns the findings that went in, and what became of the files: nothing, if no commit was needed."""
        port = self._port
        fixes = compatible(fix for _, fix in chosen)
        kept = set(map(id, fixes))
        findings = [finding for finding, fix in chosen if id(fix) in kept]
        if not (changes := plan_changes(fixes, port.tree)):
            return [], []
        port.repository.check_ready_to_commit()
        branch.check_can_enter(port.repository, port.branch_name)
        files = self._spread(changes, allow_dirty)
        self._commit(files, fix_message(findings, changes, port.style))
        port.decide(Kind.ACCEPT, findings)
        if port.builder.latest and (problems := port.problems()):
            applied = set(fixes)
            port.builder.latest.problems.fixed.update(
                each.id for each in problems if applied.intersection(each.choices)
            )
        return findings, changes

    def _commit(self, files: Sequence[staging.Versions], message: str) -> None:
        port = self._port
        port.presence.look()
        commits.commit(
            port.repository, port.branch_name, files, history.with_co_authors(message, port.presence.partners)
        )
        port.history.catch_up()
        self._is_looked_at = False

    def _look_again(self) -> None:
        if not self._is_looked_at:
            self._port.refresh()
            self._is_looked_at = True

    def _conclude(self, changed: set[str], accepted: Sequence[Finding] = ()) -> PortCommit:
        self._look_again()
        if self._port.scanner:
            self._port.scanner.settle({each.id for each in accepted}, changed)
        return self._port.history.commits[0]
