"""Turns accepted findings into commits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress

from workbench import jobs
from workbench.analysis.registry import all_rules
from workbench.errors import StaleFixError, WorkbenchError
from workbench.model import Finding, Fix
from workbench.session.carrying import Chosen, fixes_of, places_of
from workbench.session.commit_writer import CommitWriter, FixCommits, planned
from workbench.session.compile_checks import needs_compile_check
from workbench.session.listing import successors, with_same_fix
from workbench.session.messages import edit_message
from workbench.session.workspace import Workspace
from workbench.text.changes import Change, are_current, compatible, paths_of, plan_changes
from workbench.triage.compile_check import CompileCheck
from workbench.vcs import worktree
from workbench.vcs.history import PortCommit
from workbench.vcs.series import can_make_series
from workbench.vcs.staging import versions_of

_RECENT = 20  # commits


def _chosen(findings: Iterable[Finding]) -> Chosen:
    return [(finding, finding.fix) for finding in findings if finding.fix]


class Committer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._writer = CommitWriter(workspace)

    def changes(self, findings: Sequence[Finding]) -> list[Change]:
        return planned(compatible(fixes_of(findings)), findings, self._workspace.tree)

    def preview(self, findings: Sequence[Finding]) -> list[Change]:
        changes = self.changes(findings)
        edited = [change for change in changes if change.path in self._workspace.edited_files]
        files = versions_of(self._workspace.repository, edited) if edited else []
        committed = {file.committed.path: file.committed for file in files}
        return [committed.get(change.path, change) for change in changes]

    def check_ready(self, findings: Sequence[Finding], *, allow_dirty: bool) -> None:
        workspace, fixes = self._workspace, fixes_of(findings)
        repository, paths = workspace.repository, paths_of(fixes)
        with workspace.lock:
            self._writer.check_can_commit(paths)
            worktree.check_writable(repository, sorted(paths))
            # Only a file that differs from HEAD can stand in a fix's way.
            if doubtful := (paths & repository.edited_files()) | (paths - workspace.tree.paths):
                touching = compatible(fix for fix in fixes if not doubtful.isdisjoint(fix.paths))
                changes = [each for each in plan_changes(touching, workspace.tree) if each.path in doubtful]
                self._writer.versions(changes, allow_dirty=allow_dirty)

    def accept(self, findings: Sequence[Finding], *, allow_dirty: bool) -> PortCommit:
        with suppress(StaleFixError):  # so that nobody waits for the locks meanwhile
            self._proven(_chosen(findings))
        with self._workspace.lock, self._workspace.repository.locked():
            self._check_not_taken(findings)
            chosen, check = self._proven(_chosen(findings := self._current(findings)))
            if not chosen:
                self._raise_objection(findings)
            run = FixCommits(self._writer, may_wait=False, allow_dirty=allow_dirty)
            run.add(chosen, check)
            if not run.made:
                raise WorkbenchError(
                    "there is no fix to accept here: change the source yourself, or reject the finding"
                )
            return self._conclude(run.carrier.changed, run.accepted)

    def _proven(self, chosen: Chosen) -> tuple[Chosen, CompileCheck | None]:
        if not self._workspace.configuration.settings.prove:
            return chosen, None
        fixes, check = self._workspace.compile_checks.sift([fix for _, fix in chosen])
        kept = set(map(id, fixes))
        return [each for each in chosen if id(each[1]) in kept], check

    def _raise_objection(self, findings: Sequence[Finding]) -> None:
        objections = self._workspace.compile_checks.objections
        if check := next((objections[fix] for fix in fixes_of(findings) if fix in objections), None):
            raise WorkbenchError(
                f"this fix is withdrawn, since it causes an error. {check.error}"
                if check.error
                else "nvcc generates other code with this fix, so it is for review: look, and accept it again"
            )

    def accept_by_rule(self, findings: Sequence[Finding], *, allow_dirty: bool) -> list[PortCommit]:
        with self._workspace.lock:
            self._catch_up()
            return self._accept_by_rule(findings, allow_dirty)

    def _accept_by_rule(self, findings: Sequence[Finding], allow_dirty: bool) -> list[PortCommit]:
        workspace = self._workspace
        run = FixCommits(self._writer, may_wait=can_make_series(workspace.repository), allow_dirty=allow_dirty)
        try:
            with workspace.scanner.paused() if workspace.scanner else nullcontext():
                findings = self._current(findings)
                self.check_ready(findings, allow_dirty=allow_dirty)
                try:
                    self._commit_each_rule(findings, run)
                finally:  # a cancel keeps what is done
                    run.flush()
                self._writer.look_again()
        finally:
            if run.made:
                self._conclude(run.carrier.changed, run.accepted)
        return run.made

    def _commit_each_rule(self, findings: Sequence[Finding], run: FixCommits) -> None:
        by_rule = defaultdict(list)
        for finding in findings:
            by_rule[finding.rule].append(finding)
        for done_so_far, rule in enumerate(each for each in all_rules().values() if each.name in by_rule):
            jobs.report(f"Checking and committing: {rule.title}", done_so_far, len(by_rule))
            chosen = self._after_commits(by_rule[rule.name], run)
            if self._workspace.configuration.settings.prove and any(needs_compile_check(fix) for _, fix in chosen):
                run.flush()  # the compilers read the files
            chosen, check = self._proven(chosen)
            with self._workspace.repository.locked():
                run.add(chosen, check)

    def commit_edit(self, change: Change, subject: str, finding: Finding | None) -> PortCommit:
        with self._workspace.lock:
            self._catch_up()
            self._writer.commit(versions_of(self._workspace.repository, [change]), edit_message(subject, finding))
            return self._conclude({change.path})

    def commit_changes(self, changes: Sequence[Change], message: str) -> PortCommit:
        """For changes that are no finding's fix, and that may delete files."""
        with self._workspace.lock, self._workspace.repository.locked():
            self._catch_up()
            paths = {each.path for each in changes}
            self._writer.check_can_commit(paths)
            if stale := [
                each.path
                for each in changes
                if worktree.read_disk(self._workspace.repository, each.path) != each.before
            ]:
                raise StaleFixError(f"{stale[0]} has changed meanwhile: try again")
            self._writer.commit(self._writer.versions(changes, allow_dirty=False), message)
            return self._conclude(paths)

    def commit_in_place(self, changes: Sequence[Change], message: str) -> None:
        """For an undo or a redo: changes to the committed files, which belong on the branch that has the fix."""
        workspace = self._workspace
        workspace.repository.check_ready_to_commit()
        files = versions_of(workspace.repository, changes, from_disk=False)
        self._writer.commit(files, message, None if workspace.is_branch_given else workspace.current_branch)
        self._conclude({each.path for each in changes})

    def _catch_up(self) -> None:
        """With commits and switches that were made from outside."""
        workspace = self._workspace
        if workspace.history.catch_up() or workspace.repository.branch() != workspace.current_branch:
            workspace.refresh()

    def _check_not_taken(self, findings: Sequence[Finding]) -> None:
        """By another hipwb, a moment ago."""
        workspace = self._workspace
        self._catch_up()
        ids = {finding.id for finding in findings}
        for commit in (each for each in workspace.history.commits[:_RECENT] if each.is_standing):
            if (
                ids
                and ids <= set(workspace.decisions.accepted_in(commit.id))
                and not self._still_applies(fixes_of(findings))
            ):
                raise WorkbenchError(f"{commit.author} has accepted this already, in {commit.id[:7]}")

    def _still_applies(self, fixes: list[Fix]) -> bool:
        return are_current(fixes, self._workspace.tree) and bool(plan_changes(compatible(fixes), self._workspace.tree))

    def _current(self, findings: Sequence[Finding]) -> Sequence[Finding]:
        """The same findings, recomputed if their files have changed. A fix that is no longer the same is refused."""
        workspace = self._workspace
        if are_current(fixes_of(findings), workspace.tree):
            return findings
        workspace.refresh()
        self._wait_for(findings, with_types=True)
        now = {finding.id: finding for finding in (*workspace.listed().unfixed, *workspace.problems())}
        current = [with_same_fix(finding, now.get(finding.id)) for finding in findings if finding.fix]
        # Where one is no longer the same, planning its old self raises the error that names the file.
        if not all(current):
            plan_changes(fixes_of(findings), workspace.tree)
        return [finding for finding in current if finding]

    def _after_commits(self, earlier: list[Finding], run: FixCommits) -> Chosen:
        chosen, left = run.carrier.carry(earlier, run.tree)
        if not left:
            return chosen
        if again := self._before_writing(left, run):
            return chosen + _chosen(again)
        run.flush()
        known = {finding.id for finding, _ in chosen}
        return chosen + _chosen(each for each in self._recomputed(left) if each.id not in known)

    def _before_writing(self, earlier: list[Finding], run: FixCommits) -> list[Finding]:
        """All of them as they will be, or none. That spares writing the files and the index twice."""
        workspace, ids, texts = self._workspace, {each.id for each in earlier}, run.waiting_texts
        found = workspace.scanner.found_again(ids, texts) if workspace.scanner and texts else []
        now = successors(earlier, workspace.compile_checks.all_corrected(found))
        return now if len(now) == len(earlier) and are_current(fixes_of(now), run.tree) else []

    def _recomputed(self, earlier: list[Finding]) -> list[Finding]:
        workspace, now = self._workspace, []
        for with_types in (False, True) if earlier else ():  # the second time, they are libclang's
            self._writer.look_again()
            self._wait_for(earlier, with_types=with_types)
            rule = earlier[0].rule
            now = successors(
                earlier, (each for each in (*workspace.listed().open, *workspace.problems()) if each.rule == rule)
            )
            if are_current(fixes_of(now), workspace.tree):
                break
        return now

    def _wait_for(self, findings: Sequence[Finding], *, with_types: bool) -> None:
        if self._workspace.scanner:
            self._workspace.scanner.wait_for(places_of(findings), with_types=with_types)

    def _conclude(self, changed: set[str], accepted: Sequence[Finding] = ()) -> PortCommit:
        self._writer.look_again()
        if self._workspace.scanner:
            self._workspace.scanner.settle({each.id for each in accepted}, changed)
        return self._workspace.history.commits[0]
