"""clang's and gcc's `file:line:column: error:`, with the lines that tell how they got there."""

import posixpath
import re
from collections import deque

from workbench.text.paths import UNIT_SUFFIXES
from workbench.toolchain.diagnostic import Diagnostic, Frame, Step, Tool
from workbench.triage.logs.readers.reader import MAX_MESSAGE, PATH, Reader, Reading

_PLACE = rf"{PATH}:(?P<line>\d{{1,9}})(?::(?P<column>\d{{1,9}}))?"
_DIAGNOSTIC = re.compile(rf"{_PLACE}: +(?P<kind>(?:fatal )?error|warning|note|remark) ?: *(?P<message>.*)")
# Errors of the code generator carry the severity first, and perhaps no real place.
_LATE_ERROR = re.compile(rf"error: {_PLACE}: (?P<message>.*)")
_INCLUDED = re.compile(rf"(?P<first>In file included )?from {_PLACE}[:,]")
_REQUIRED = re.compile(rf"{_PLACE}: +(?P<message>(?:recursively )?(?:required|in .constexpr. expansion|inlined) .*)")
_GCC_CONTEXT = re.compile(
    rf"{PATH}: (?:In|At) (?:instantiation|substitution|function|member|static|lambda|global|constr)"
)
_NUMBERED_EXCERPT = re.compile(r"(\d{1,9}) +\|(.*)")
_CARET = re.compile(r"\|?[ ~]*+\^[ ~^]*+")
_SUMMARY = re.compile(r"(?:\d+ warnings? and )?\d+ errors? generated(?: when compiling for (\S+?))?\.")
_STEPS = (
    (Step.CANDIDATE, re.compile(r"(built-in )?candidate")),
    (
        Step.INSTANTIATION,
        re.compile(r"in instantiation|while (substituting|checking|declaring)|called by|in (implicit|call)"),
    ),
    (Step.MACRO, re.compile(r"expanded from|in (expansion|definition) of macro")),
)
_ABOUT_OVERLOADS = re.compile(r"no matching|ambiguous|no viable|invalid operands|no match for|deleted|conversion")
_MAX_FRAMES = 200


def _frame(step: Step, match: re.Match[str], message: str, log_line: int) -> Frame:
    return Frame(step, match["path"], int(match["line"]), int(match["column"] or 0), message, log_line)


class CompilerReader(Reader):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._includes: list[Frame] = []  # innermost first
        self._required: list[Frame] = []
        self._last_includes: dict[str, list[Frame]] = {}
        self._open: deque[Diagnostic] = deque(maxlen=8)  # warnings too, or their notes would go to an error
        self._unquoted: deque[Frame] = deque(maxlen=4)
        self._previous_line = ""

    def read(self, line: str) -> bool:
        previous, self._previous_line = self._previous_line, line
        if match := _INCLUDED.fullmatch(line):
            frame = _frame(Step.INCLUDE, match, "included here", self.reading.line)
            # clang lists the outermost file first; gcc lists it last, with `from` alone.
            self._includes = ([frame, *self._includes] if match["first"] else [*self._includes, frame])[:_MAX_FRAMES]
        elif match := _DIAGNOSTIC.match(line):
            if match["kind"] == "note":
                self._note(match)
            else:
                self._diagnostic(match, is_error="error" in match["kind"])
        elif match := _LATE_ERROR.match(line):
            self._diagnostic(match, is_error=True)
        elif match := _REQUIRED.match(line):
            self._required.append(_frame(Step.INSTANTIATION, match, match["message"], self.reading.line))
        elif match := _NUMBERED_EXCERPT.match(line):
            self._quote(match[2], int(match[1]))
        elif _CARET.fullmatch(line):
            if not line.startswith("|") and not _DIAGNOSTIC.match(previous):
                self._quote(previous, None)
        elif match := _SUMMARY.fullmatch(line):
            for diagnostic in self.reading.recent(Tool.COMPILER):
                diagnostic.target = diagnostic.target or match[1] or ""
        else:
            return _GCC_CONTEXT.match(line) is not None
        return True

    def _quote(self, text: str, number: int | None) -> None:
        if frame := next((frame for frame in reversed(self._unquoted) if number in (None, frame.line)), None):
            frame.excerpt = frame.excerpt or text.strip()

    def _take_includes(self, path: str) -> list[Frame]:
        """The compiler prints the chain only when it differs from that of the message before."""
        if self._includes and not (path.endswith(UNIT_SUFFIXES) and not path.endswith(".cu")):
            self._last_includes[path] = self._includes
            if not path.endswith(".cu"):  # a .cu file may be included, or another job's main file
                self._includes = []
        return self._last_includes.get(path, [])

    def _diagnostic(self, match: re.Match[str], *, is_error: bool) -> None:
        message = match["message"].strip()[:MAX_MESSAGE]
        place = _frame(Step.HERE, match, message, self.reading.line)
        if is_error:
            diagnostic = self.reading.add(Tool.COMPILER, message)
        else:
            diagnostic = Diagnostic(Tool.COMPILER, message, self.reading.line)
            self.reading.warnings += 1
        includes = self._take_includes(place.path)
        has_place = place.line > 0 and not place.path.startswith("<")
        diagnostic.frames = [place, *self._required[:_MAX_FRAMES], *includes] if has_place else list(includes)
        if is_error:
            diagnostic.command = self.reading.command_with(
                posixpath.basename((includes[-1] if includes else place).path)
            )
            if function := re.match(r"in function (\w+)", message):
                diagnostic.symbol = function[1]
        self._required = []
        self._open.append(diagnostic)
        self._unquoted.append(place)

    def _note(self, match: re.Match[str]) -> None:
        message = match["message"].strip()[:MAX_MESSAGE]
        step = next((step for step, pattern in _STEPS if pattern.match(message)), Step.NOTE)
        frame = _frame(step, match, message, self.reading.line)
        self._take_includes(frame.path)
        self._unquoted.append(frame)
        # max() keeps the first of equals, so the newest wins unless an older one fits better.
        owner = max(reversed(self._open), key=lambda diagnostic: _fit(diagnostic, frame), default=None)
        if owner and len(owner.frames) < _MAX_FRAMES:
            owner.frames.insert(len(owner.frames) - len(owner.steps(Step.INCLUDE)), frame)


def _fit(diagnostic: Diagnostic, note: Frame) -> bool:
    """Whether a note can belong to a message. Parallel jobs put their lines between each other's."""
    if note.step is Step.CANDIDATE:
        return _ABOUT_OVERLOADS.search(diagnostic.message) is not None
    if note.step is Step.INSTANTIATION and note.path.endswith(UNIT_SUFFIXES):
        main_files = {frame.path for frame in diagnostic.frames if frame.path.endswith(UNIT_SUFFIXES)}
        return not main_files or note.path in main_files
    if note.step is Step.INSTANTIATION:
        return any(not frame.path.endswith(UNIT_SUFFIXES) for frame in diagnostic.frames)
    return True
