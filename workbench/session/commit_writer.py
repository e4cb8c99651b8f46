"""Writes commits on the port's branch, and keeps the workspace in step with them."""

from collections.abc import Container, Iterable, Sequence
from itertools import chain

from workbench.cxx.tree import Tree
from workbench.errors import UncommittedEditsError, WorkbenchError
from workbench.model import Finding, Fix
from workbench.session.carrying import Carrier, Chosen, is_renaming
from workbench.session.messages import compile_check_text, fix_message
from workbench.session.tidying import tidied
from workbench.session.workspace import Workspace
from workbench.text.changes import Change, compatible, is_supplied, paths_of, plan_changes
from workbench.text.file import TextFile
from workbench.triage.compile_check import CompileCheck
from workbench.vcs import branch, commits, worktree
from workbench.vcs.filters import Filters
from workbench.vcs.history import PortCommit
from workbench.vcs.series import Series, fits_a_series
from workbench.vcs.staging import Versions, versions_of
from workbench.vcs.trailers import with_co_authors


def planned(fixes: Sequence[Fix], findings: Sequence[Finding], tree: Tree) -> list[Change]:
    """A rename moves no line, so thousands of them need no formatter."""
    changes = plan_changes(fixes, tree)
    return changes if is_renaming(findings) else tidied(changes, tree)


class CommitWriter:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._is_looked_at = True  # whether the workspace has seen the latest commit

    def check_can_commit(self, paths: set[str]) -> None:
        repository = self.workspace.repository
        repository.check_ready_to_commit()
        branch.check_can_enter(repository, self.workspace.branch_name)
        worktree.check_checked_out(repository, sorted(paths))

    def versions(self, changes: Sequence[Change], *, allow_dirty: bool) -> list[Versions]:
        files = versions_of(self.workspace.repository, changes)
        if not allow_dirty and (edited := [file.on_disk.path for file in files if file.has_edits]):
            raise UncommittedEditsError(edited)
        return files

    def with_partners(self, message: str) -> str:
        self.workspace.presence.look()
        return with_co_authors(message, self.workspace.presence.partners)

    def commit(self, files: Sequence[Versions], message: str, on_branch: str | None = None) -> None:
        workspace = self.workspace
        name, message = on_branch or workspace.branch_name, self.with_partners(message)
        commits.commit(workspace.repository, name, files, message, is_port_branch=name == workspace.branch_name)
        self.take_in(files)

    def take_in(self, committed: Iterable[Versions]) -> None:
        workspace = self.workspace
        # The next fix may add to a header that this one has made.
        if made := [file.committed.path for file in committed if file.committed.before is None]:
            workspace.tree = workspace.tree.with_paths([*workspace.tree.paths, *made])
        workspace.history.catch_up()
        self._is_looked_at = False

    def look_again(self) -> None:
        if not self._is_looked_at:
            self.workspace.refresh()
            self._is_looked_at = True


class FixCommits:
    """The commits of one accept. Where they `may_wait`, they are made together, at the latest by `flush`."""

    def __init__(self, writer: CommitWriter, *, may_wait: bool, allow_dirty: bool) -> None:
        self.made: list[PortCommit] = []
        self.accepted: list[Finding] = []
        self.carrier = Carrier(writer.workspace.scanner)
        self._writer, self._workspace = writer, writer.workspace
        self._may_wait, self._allow_dirty = may_wait, allow_dirty
        self._series: Series | None = None
        self._waiting: list[Chosen] = []  # for each commit of the series
        self._tree: Tree | None = None

    @property
    def tree(self) -> Tree:
        """With the changes that wait."""
        return self._tree or self._workspace.tree

    @property
    def waiting_texts(self) -> dict[str, str]:
        return {path: file.on_disk.after or "" for path, file in self._series.files.items()} if self._series else {}

    def add(self, chosen: Chosen, check: CompileCheck | None) -> None:
        """One commit, unless no file would change. Of two fixes that overlap, the second is left out."""
        workspace, writer, tree = self._workspace, self._writer, self.tree
        fixes = compatible(fix for _, fix in chosen)
        kept = set(map(id, fixes))
        chosen = [each for each in chosen if id(each[1]) in kept]
        findings = [finding for finding, _ in chosen]
        if not (changes := planned(fixes, findings, tree)):
            return
        waiting = self._series.files if self._series else {}
        if self._series:  # it makes the other checks when it is committed
            worktree.check_checked_out(workspace.repository, sorted(paths_of(fixes).difference(waiting)))
        else:
            writer.check_can_commit(paths_of(fixes))
        files = writer.versions([each for each in changes if each.path not in waiting], allow_dirty=self._allow_dirty)
        self._check_supplied(fixes, files, waiting)
        checked = compile_check_text(check) if check else ""
        message = fix_message(findings, workspace.style, checked, workspace.redactor().command)
        self.carrier.add(chosen, changes, tree)
        if self._may_wait and all(map(fits_a_series, files)):
            self._series = self._series or Series(workspace.repository)
            self._series.add(changes, files, writer.with_partners(message))
            self._waiting.append(chosen)
            self._tree = tree.with_texts({each.path: each.after or "" for each in changes})
            return
        if self._series:
            self.flush()
            files = writer.versions(changes, allow_dirty=self._allow_dirty)
        writer.commit(files, message)
        self._record([workspace.repository.head()], [chosen])

    def flush(self) -> None:
        series, waiting = self._series, self._waiting
        self._series, self._waiting, self._tree = None, [], None
        if series:
            with self._workspace.repository.locked():
                made = series.commit(self._workspace.branch_name)
                self._writer.take_in(series.files.values())
                self._record(made, waiting)

    def _check_supplied(self, fixes: Sequence[Fix], files: Sequence[Versions], waiting: Container[str]) -> None:
        """What is in hip_compat/ on disk alone would be missing from the commit."""
        supplies = {supply for fix in fixes for supply in fix.supplies if supply.path not in waiting}
        texts = {file.committed.path: file.committed.after for file in files}
        others = sorted({supply.path for supply in supplies} - texts.keys())
        repository = self._workspace.repository
        filters, stored = Filters(repository, others), repository.read_objects(f"HEAD:{path}" for path in others)
        texts |= {path: filters.smudged(path, text) for path, text in zip(others, stored, strict=True)}
        for supply in sorted(supplies):
            if (text := texts[supply.path]) is None or not is_supplied(supply, TextFile(supply.path, text)):
                raise WorkbenchError(f"this needs what is in {supply.path} and not committed yet: commit or stash that")

    def _record(self, made: Sequence[str], contents: Sequence[Chosen]) -> None:
        workspace = self._workspace
        self.made += reversed(workspace.history.commits[: len(made)])
        by_commit = {commit: [each[0] for each in chosen] for commit, chosen in zip(made, contents, strict=True)}
        self.accepted += chain.from_iterable(by_commit.values())
        workspace.decisions = workspace.decisions.with_accepts(by_commit)
        if workspace.builder.latest and (problems := workspace.problems()):
            applied = {fix for chosen in contents for _, fix in chosen}
            workspace.builder.latest.problems.fixed.update(
                each.id for each in problems if applied.intersection(each.choices)
            )
