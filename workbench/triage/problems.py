"""A log's errors as a short list of causes, kept in place while fixes move the lines."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace

from workbench.analysis.identity import make_id
from workbench.analysis.pool import Pool, WorkerError
from workbench.cxx.tree import Tree
from workbench.model import Finding, Location
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Setup
from workbench.text.changes import moved_line
from workbench.toolchain.diagnostic import Diagnostic
from workbench.triage.causes import explain_errors, unexplained
from workbench.triage.grouping import Group, fix_for_all, group_by_cause, related_places
from workbench.triage.logs.locating import Locator
from workbench.triage.logs.placing import place_errors

_MAX_ASKED_ALONE = 20


@dataclass(frozen=True)
class Snapshot:
    """The sources as they were when the log was made."""

    roots: tuple[str, ...]
    folder: str
    text_of: Callable[[str], str]


class Problems:
    """Readers on other threads see `findings` and `jumps` replaced whole."""

    def __init__(self, snapshot: Snapshot, setup: Callable[[], Setup], pool: Pool) -> None:
        self.findings: list[Finding] = []
        self.jumps: dict[int, tuple[Location | None, str]] = {}  # by log line: its place, and its problem's id
        self.error_lines: set[int] = set()  # of the log
        self.fixed: set[str] = set()  # problems whose fix has been accepted since
        self.errors: dict[str, BuildError] = {}  # the first of each problem
        self._snapshot = snapshot
        self._setup = setup
        self._pool = pool
        self._lock = threading.RLock()
        self._diagnostics: list[Diagnostic] = []
        self._chosen: dict[str, str] = {}
        self._learnt: dict[int, BuildError] = {}
        self._causes: dict[int, tuple[Finding, Mapping[str, str]]] = {}
        self._texts: dict[str, str] = {}
        self._tree = Tree(setup().root, ())

    def read(self, diagnostics: list[Diagnostic]) -> None:
        with self._lock:
            self._diagnostics = diagnostics
            self._explain()

    def choose(self, written: str, path: str) -> None:
        """Settles which tracked file a path in the log means."""
        with self._lock:
            self._chosen[written] = path
            self._explain()

    def learn(self, error: BuildError) -> None:
        """Takes in what has been found out about an error by compiling its file again."""
        with self._lock:
            self._learnt[error.log_lines[0]] = error
            self._explain()

    def refresh(self) -> None:
        """Follows edits to the files that the problems are in."""
        with self._lock:
            if any(self._text(path) != text for path, text in self._texts.items()):
                self._explain()

    def _text(self, path: str) -> str:
        source = self._tree.get(path)
        return source.text if source else ""

    def _moved(self, location: Location, before: str) -> Location:
        now = self._texts.setdefault(location.path, self._text(location.path))
        return location if now == before else replace(location, line=moved_line(location.line, before, now))

    def _explain(self) -> None:
        snapshot = self._snapshot
        self._tree, self._texts = self._tree.with_paths(self._setup().paths), {}
        locator = Locator(self._tree, snapshot.roots, snapshot.folder, snapshot.text_of, self._chosen)
        as_built = place_errors(self._diagnostics, locator)
        errors = [error.moved(lambda place: self._moved(place, snapshot.text_of(place.path))) for error in as_built]
        known = ((error, self._learnt.get(error.log_lines[0], error)) for error in errors)
        errors = [replace(error, works_with=more.works_with, nvcc_says=more.nvcc_says) for error, more in known]
        causes = self._ask_rules(errors)
        settled = {line for problem in self.findings if problem.id in self.fixed for line in problem.log_lines}
        for index, (error, cause) in enumerate(zip(errors, causes, strict=True)):
            key = error.log_lines[0]
            if key in settled and key in self._causes:
                # With its fix in place the rule no longer fires, but the log still shows the error.
                earlier, texts = self._causes[key]
                place = earlier.location and self._moved(earlier.location, texts.get(earlier.location.path, ""))
                causes[index] = replace(earlier, location=place, fix=None, alternatives=())
            else:
                self._causes[key] = (
                    cause,
                    {path: self._texts.setdefault(path, self._text(path)) for path in _paths(cause)},
                )
        self._publish(group_by_cause(errors, causes))

    def _ask_rules(self, errors: list[BuildError]) -> list[Finding]:
        """An error that crashes its rule, or libclang, is still shown, and does not cost the others their causes."""
        try:
            return self._pool.submit(self._setup, explain_errors, errors).result() if errors else []
        except (WorkerError, CancelledError):
            if len(errors) > 1:
                alone = (cause for error in errors[:_MAX_ASKED_ALONE] for cause in self._ask_rules([error]))
                return [*alone, *map(unexplained, errors[_MAX_ASKED_ALONE:])]
            return list(map(unexplained, errors))

    def _publish(self, groups: list[Group]) -> None:
        findings, first_errors = [], {}
        repeats: Counter[tuple[object, ...]] = Counter()
        jumps: dict[int, tuple[Location | None, str]] = {}
        for group in groups:
            first, cause = group[0]
            place = first.diagnostic.place
            # Without the line, where the log quotes it, so that a rejection outlasts edits and rebuilds.
            key = (first.message, first.diagnostic.symbol, place and (place.path, place.excerpt or place.line))
            problem_id = make_id("problem", *key, repeats[key])
            repeats[key] += 1
            lines = tuple(sorted(line for error, _ in group for line in error.log_lines))
            fix, related = fix_for_all(group), related_places(group)
            findings.append(replace(cause, id=problem_id, fix=fix, log_lines=lines, related=related))
            first_errors[problem_id] = first
            for error, _ in group:
                jumps.update(
                    {each.frame.log_line: (each.location, problem_id) for each in error.frames if each.location}
                )
                jumps.update(dict.fromkeys(error.log_lines, (error.location or cause.location, problem_id)))
        self.error_lines = {line for problem in findings for line in problem.log_lines}
        self.findings, self.jumps, self.errors = findings, jumps, first_errors


def _paths(finding: Finding) -> Iterable[str]:
    edited = {path for fix in finding.choices for path in fix.paths}
    return edited | {finding.location.path} if finding.location else edited
