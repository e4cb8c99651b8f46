"""CMake's configure errors, whose text is on the lines that follow."""

import re

from workbench.toolchain.diagnostic import Diagnostic, Frame, Step, Tool
from workbench.triage.logs.readers.reader import PATH, Reader, Reading

_PLACE = rf"{PATH}:(?P<line>\d{{1,9}})(?: \((?P<command>\w+)\))?"
_ERROR = re.compile(rf"CMake Error(?: \(dev\))?(?: at {_PLACE}| in (?P<file>.{{1,500}}?))?: ?(?P<message>.*)")
_CALLER = re.compile(_PLACE)
_END = re.compile(r"-- |CMake (Warning|Deprecation)|See also|\S*make(\[\d+\])?: ")
_MAX_LINES = 40


class CMakeReader(Reader):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._error: Diagnostic | None = None
        self._blank_lines = 0
        self._in_message = False

    def read(self, line: str) -> bool:
        if match := _ERROR.match(line):
            error = self._error = self.reading.add(Tool.BUILD_SYSTEM, match["message"])
            if path := match["path"] or match["file"]:
                error.frames = [Frame(Step.HERE, path, int(match["line"] or 0), 0, "", self.reading.line)]
            self._blank_lines, self._in_message = 0, True
            return True
        if self._error is None:
            return False
        self._blank_lines = 0 if line else self._blank_lines + 1
        if self._blank_lines > 1 or _END.match(line) or self.reading.line - self._error.log_line > _MAX_LINES:
            self._error = None
            return False
        if match := _CALLER.fullmatch(line):
            called = f"called by {match['command']}()"
            self._error.frames.append(
                Frame(Step.INCLUDE, match["path"], int(match["line"]), 0, called, self.reading.line)
            )
        elif line and self._in_message and not line.startswith("Call Stack"):
            self._error.message = f"{self._error.message} {line}".strip()[:1000]
        elif self._error.message and not self._is_unfinished(line):
            self._in_message = False
            self._error.details += filter(None, [line])
        return True

    def _is_unfinished(self, line: str) -> bool:
        """CMake sets a path or an expression off by empty lines, in the middle of a sentence."""
        return (
            not line
            and self._error is not None
            and re.search(r":\Z|(?:directory|expression): \S+\Z", self._error.message) is not None
        )
