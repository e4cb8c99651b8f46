"""A log's errors as a short list of causes, kept in place while fixes move the lines."""

import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.analysis.causes import explain_errors, unexplained
from workbench.analysis.identity import make_id
from workbench.analysis.pool import Pool, WorkerError
from workbench.build.diagnostic import Diagnostic, Step, Tool
from workbench.build.errors import BuildError, place_errors
from workbench.build.locating import Locator
from workbench.model import Finding, Location, Related
from workbench.rules.context import Setup
from workbench.source.changes import moved_line
from workbench.source.tree import Tree

_SHOWN_STEPS = (Step.HERE, Step.INSTANTIATION, Step.MACRO, Step.INCLUDE, Step.NOTE)
_ABOUT_A_NAME = re.compile(r"(?:undeclared identifier|unknown type name|no (?:template|type) named) '([\w:]+)'")
_AFTER_A_SYNTAX_ERROR = re.compile(
    r"expected |extraneous |a type specifier|C\+\+ requires a type|function definition is not"
)
_MAX_RELATED = 40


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
        self.fixed: set[str] = set()  # problems whose fix has been accepted since
        self.errors: dict[str, BuildError] = {}  # the first of each problem
        self._snapshot = snapshot
        self._setup = setup
        self._pool = pool
        self._lock = threading.RLock()
        self._diagnostics: list[Diagnostic] = []
        self._chosen: dict[str, str] = {}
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
        try:
            causes = self._pool.submit(self._setup, explain_errors, errors).result() if errors else []
        except WorkerError:
            causes = [unexplained(error) for error in errors]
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
        self._publish(_grouped(errors, causes))

    def _publish(self, groups: list[list[tuple[BuildError, Finding]]]) -> None:
        findings, first_errors = [], {}
        jumps: dict[int, tuple[Location | None, str]] = {}
        for group in groups:
            first, cause = group[0]
            place = first.diagnostic.place
            problem_id = make_id(
                "problem", first.message, first.diagnostic.symbol, place and (place.path, place.line, place.column)
            )
            lines = tuple(sorted(line for error, _ in group for line in error.log_lines))
            findings.append(replace(cause, id=problem_id, log_lines=lines, related=_related(group)))
            first_errors[problem_id] = first
            for error, _ in group:
                jumps.update(
                    {each.frame.log_line: (each.location, problem_id) for each in error.frames if each.location}
                )
                jumps.update(dict.fromkeys(error.log_lines, (error.location or cause.location, problem_id)))
        self.findings, self.jumps, self.errors = findings, jumps, first_errors


def _paths(finding: Finding) -> Iterable[str]:
    fixes = filter(None, [finding.fix, *finding.alternatives])
    return {*([finding.location.path] if finding.location else []), *(edit.path for fix in fixes for edit in fix.edits)}


def _follows_from(error: BuildError, earlier: BuildError, *, is_explained: bool) -> bool:
    one, other = error.location, earlier.location
    if one and other and (one.path, one.line) == (other.path, other.line):
        return not is_explained
    name, earlier_name = _ABOUT_A_NAME.search(error.message), _ABOUT_A_NAME.search(earlier.message)
    if is_explained or not (one and other and one.path == other.path):
        return False
    if name and earlier_name and name[1] == earlier_name[1]:
        return True
    # After a line that it could not parse, the compiler misses what that line declares, or loses its footing.
    failed_line = earlier.diagnostic.place.excerpt if earlier.diagnostic.place else ""
    if name and re.search(rf"[\w>*&]\s*[ *&]{re.escape(name[1])}\s*[=;(,\[{{]", failed_line):
        return True
    return 0 < one.line - other.line <= 3 and all(
        _AFTER_A_SYNTAX_ERROR.match(each.message) for each in (error, earlier)
    )


def _grouped(errors: Sequence[BuildError], causes: Sequence[Finding]) -> list[list[tuple[BuildError, Finding]]]:
    """Errors with one cause, and those that follow from it, make one problem. Root causes come first."""
    groups: dict[tuple[object, ...], list[tuple[BuildError, Finding]]] = {}
    for error, cause in zip(errors, causes, strict=True):
        place = cause.location and (cause.location.path, cause.location.line)
        key: tuple[object, ...] = (cause.rule, cause.fix) if cause.fix else (cause.rule, place, cause.subject)
        if key not in groups:
            for other_key, group in list(groups.items())[-50:]:
                if any(
                    _follows_from(error, earlier, is_explained=cause.rule is not None) for earlier, _ in group[-20:]
                ):
                    key = other_key
                    break
        groups.setdefault(key, []).append((error, cause))

    def rank(group: list[tuple[BuildError, Finding]]) -> tuple[bool, bool]:
        error, cause = group[0]
        return (
            cause.location is None and cause.rule is None and not error.ambiguous,
            error.diagnostic.tool is Tool.LINKER,
        )

    return sorted(groups.values(), key=rank)


def _related(group: list[tuple[BuildError, Finding]]) -> tuple[Related, ...]:
    """The rule's own places, then how the compiler got there, then the errors that follow."""
    (first, cause), others = group[0], group[1:]
    trail = (
        Related(each.shown, each.frame.message or first.message)
        for each in first.frames
        if each.frame.step in _SHOWN_STEPS
    )
    doubts = (
        Related(place, "fits the log's path equally") for place in (first.ambiguous[1] if first.ambiguous else ())
    )
    following = (Related(place, f"also: {error.message}") for error, _ in others if (place := error.location))
    related = dict.fromkeys([*cause.related, *doubts, *trail, *following])
    return tuple(each for each in related if (each.location, each.message) != (cause.location, cause.message))[
        :_MAX_RELATED
    ]
