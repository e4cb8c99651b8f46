"""Has fixes proven, in the background or at once, and takes back or marks those that the compilers object to."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench import jobs
from workbench.analysis.pool import Pool, WorkerError
from workbench.cxx.tree import Tree
from workbench.errors import StaleFixError
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Setup
from workbench.sandbox.sandbox import Sandboxes
from workbench.session.listing import Listed
from workbench.storage import cache
from workbench.text.changes import Change, compatible, each_once, paths_of, plan_changes
from workbench.text.paths import is_compat
from workbench.triage.checking import edits_code, files_compiled, prove
from workbench.triage.compile_check import Check, CompileCheck, Shown

PROOF_SECONDS = 600
_MAX_WAITING = 4  # in the background, behind a cursor that has moved on
_MAX_AHEAD = 200  # findings in a group that is proven before anyone asks
_MAX_SENT = 200  # files whose changes go to the worker without asking which it needs
_CHANGES_NVIDIAS_CODE = "nvcc generates other code with it."

Fixes = tuple[Fix, ...]


def needs_compile_check(fix: Fix) -> bool:
    return any(edits_code(edit.path) for edit in fix.edits)


def _code_paths(fixes: Sequence[Fix]) -> list[str]:
    return sorted(filter(edits_code, paths_of(fixes)))


def _bears_on(fix: Fix, compiled: set[str]) -> bool:
    return any(path in compiled or is_compat(path) for path in fix.paths)


def _objects_to(check: CompileCheck, fixes: Fixes) -> bool:
    return bool(check.error) or (check.changes_nvidias_code and all(fix.safety is Safety.SAFE for fix in fixes))


def _holds_for_each(check: CompileCheck, fixes: Fixes) -> bool:
    """An objection. Which of several changes NVIDIA's code is not looked for: a review of all costs less."""
    return _objects_to(check, fixes) and (len(fixes) == 1 or not check.error)


def _halves(fixes: Fixes, error: str) -> tuple[Fixes, Fixes]:
    """The fixes in the error's file are set apart first, since checking them compiles only that file."""
    near = tuple(fix for fix in fixes if any(path in error for path in fix.paths))
    if 0 < len(near) < len(fixes):
        return near, tuple(fix for fix in fixes if fix not in near)
    return fixes[: len(fixes) // 2], fixes[len(fixes) // 2 :]


class CompileChecks:
    def __init__(
        self, setup: Callable[[], Setup], sandboxes: Callable[[], Sandboxes], on_change: Callable[[], None]
    ) -> None:
        self._setup = setup
        self._sandboxes = sandboxes
        self._on_change = on_change
        self._pool = Pool(PROOF_SECONDS, size=1)
        self._lock = threading.RLock()
        self._futures: dict[Fixes, Future[CompileCheck]] = {}
        self._objections: dict[Fix, CompileCheck] | None = None
        self._corrected: tuple[Listed, object, Listed] | None = None

    @property
    def objections(self) -> dict[Fix, CompileCheck]:
        """Another object whenever there is a new one. They are kept, so that the next command knows them too."""
        if self._objections is None:
            self._objections = next(iter(cache.load(*self._stored_in())), {})
        return self._objections

    def _stored_in(self) -> tuple[Path, str]:
        return cache.cache_of(self._setup().root) / "objections", cache.key_of()

    def _start(self, fixes: Fixes, compiled: set[str] | None = None) -> Future[CompileCheck]:
        with self._lock:
            if fixes not in self._futures or self._futures[fixes].cancelled():
                setup = self._setup()
                together = compatible(fixes)
                sent = together if compiled is None else [fix for fix in together if _bears_on(fix, compiled)]
                changes = plan_changes(sent, Tree(setup.root, setup.paths))
                future = self._pool.submit(self._setup, prove, _code_paths(together), changes, self._sandboxes())
                self._futures[fixes] = future
                future.add_done_callback(lambda _: self._take_in(fixes, future))
            return self._futures[fixes]

    def of_changes(self, changes: Sequence[Change]) -> CompileCheck:
        """That are no fix. Blocks."""
        if not (paths := sorted(filter(edits_code, (each.path for each in changes)))):
            return CompileCheck(Check(Shown.NOT_CHECKED, "it changes no source"))
        return _result(self._pool.submit(self._setup, prove, paths, changes, self._sandboxes()))

    def _compiled(self, fixes: Fixes) -> set[str] | None:
        """For many files: two versions of each would fill the memory, and a compile check takes only a few."""
        if fixes not in self._futures and len(paths := _code_paths(compatible(fixes))) > _MAX_SENT:
            with suppress(WorkerError, CancelledError):
                return jobs.result_of(self._pool.submit(self._setup, files_compiled, paths))
        return None

    def _take_in(self, fixes: Fixes, future: Future[CompileCheck]) -> None:
        if future.cancelled():
            return
        check = _result(future)
        with self._lock:
            if _holds_for_each(check, fixes) and fixes[0] not in self.objections:
                self._objections = self.objections | dict.fromkeys(fixes, check)
                cache.store(*self._stored_in(), [self._objections])
        self._on_change()

    def _cancel_waiting(self, *, spared: int) -> None:
        with self._lock:
            waiting = [each for each in self._futures.values() if not (each.done() or each.running())]
            for future in waiting[: max(len(waiting) - spared, 0)]:
                future.cancel()

    def known(self, fix: Fix) -> CompileCheck | None:
        """None while it is being proven. The first call starts that."""
        if check := self.objections.get(replace(fix, safety=Safety.SAFE, look_at="")):
            return check
        try:
            future = self._start((fix,))
        except StaleFixError:
            return None
        self._cancel_waiting(spared=_MAX_WAITING)
        return _result(future) if future.done() else None

    def start_soon(self, findings: Sequence[Finding]) -> None:
        fixes = each_once(each.fix for each in findings if each.fix) if len(findings) <= _MAX_AHEAD else []
        if any(map(needs_compile_check, fixes)):
            with suppress(StaleFixError):
                self._start(tuple(fixes))
            self._cancel_waiting(spared=_MAX_WAITING)

    def sift(self, fixes: Sequence[Fix]) -> tuple[list[Fix], CompileCheck | None]:
        """Those that no compiler objects to, with their compile check. Blocks."""
        kept = tuple(fix for fix in each_once(fixes) if fix not in self.objections)
        if not any(map(needs_compile_check, kept)):
            return list(kept), None
        if kept not in self._futures:
            self._cancel_waiting(spared=0)
        check = _result(future := self._start(kept, self._compiled(kept)))
        if not _objects_to(check, kept):
            return list(kept), check
        if _holds_for_each(check, kept):
            self._take_in(kept, future)  # its own call may still be under way
            return [], None
        halves = [fix for half in _halves(kept, check.error) for fix in self.sift(half)[0]]
        # Where they fail only together, the later ones wait for the next round.
        return self.sift(halves if len(halves) < len(kept) else halves[: len(kept) // 2])

    def corrected(self, finding: Finding) -> Finding:
        """With advice in place of a fix that causes an error, and for review where a safe one changes NVIDIA's code."""
        if not finding.fix or (check := self.objections.get(finding.fix)) is None:
            return finding
        if not check.error:
            return replace(finding, fix=replace(finding.fix, safety=Safety.REVIEW, look_at=_CHANGES_NVIDIAS_CODE))
        advice = f"The fix “{finding.fix.title}” was withdrawn, since it causes an error. {check.error}"
        following = next(iter(finding.alternatives), None)
        explanation = f"{advice}\n\n{finding.explanation}"
        return replace(finding, fix=following, alternatives=finding.alternatives[1:], explanation=explanation)

    def all_corrected(self, findings: list[Finding]) -> list[Finding]:
        if not (objections := self.objections):
            return findings
        # By identity: a fix that thousands of findings share takes long to hash.
        doubted = {id(fix) for fix in each_once(each.fix for each in findings if each.fix) if fix in objections}
        return [self.corrected(each) if id(each.fix) in doubted else each for each in findings]

    def corrected_list(self, listed: Listed) -> Listed:
        """The same object for as long as nothing changes."""
        if not (objections := self.objections):
            return listed
        if not (self._corrected and self._corrected[0] is listed and self._corrected[1] is objections):
            parts = map(self.all_corrected, (listed.unfixed, listed.open, listed.rejected))
            self._corrected = listed, objections, Listed(*parts)
        return self._corrected[2]

    def close(self) -> None:
        self._pool.close()


def _result(future: Future[CompileCheck]) -> CompileCheck:
    try:
        return jobs.result_of(future)
    except (WorkerError, CancelledError) as failure:
        return CompileCheck(Check(Shown.NOT_CHECKED, str(failure)))
