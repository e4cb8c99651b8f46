"""LLVM's code generator, when it gives up or crashes."""

import re

from workbench.toolchain.diagnostic import Tool
from workbench.triage.logs.readers.reader import Reader

_FAILURE = re.compile(
    r"(?:LLVM ERROR: |(?:\S{1,200}: )?(?:fatal )?error: "
    r"(?:error in backend: |(?=Illegal instruction detected|unsupported expression in static initializer)))(.*)"
)
_CRASH = re.compile(r"PLEASE submit a bug report|Stack dump:|.{0,500}: Assertion .* failed\.|UNREACHABLE executed")
_FUNCTION = re.compile(r"In function: (\S+)|\d+\.\s+Running pass .* on function ['\"]@?([^'\"]+)|- function: +(\S+)")
_ARGUMENTS = re.compile(r"\d+\.\s+Program arguments: (.*)")
_TARGET = re.compile(r"(?:for target: |-target-cpu\"? \"?|mcpu=)(gfx\w+)")
_NOISE = re.compile(
    r"#\d+ 0x|\d+ +\S+ +0x|(0x[0-9a-f]+|t\d+): |Generating AMD GCN kernel failed|clang\S*: note: diagnostic msg"
)
_LINES_OF_ONE_CRASH = 300


class BackendReader(Reader):
    def read(self, line: str) -> bool:
        if match := _FAILURE.match(line):
            self._add(match[1])
            return True
        latest = next(self.reading.recent(Tool.BACKEND), None)
        if latest and self.reading.line - latest.log_line > _LINES_OF_ONE_CRASH:
            latest = None
        if _CRASH.match(line):
            if latest is None:
                self._add(line if "Assertion" in line else "the compiler crashed")
            return True
        if latest is None:
            return False
        function, arguments = _FUNCTION.match(line), _ARGUMENTS.match(line)
        if function:
            latest.symbol = latest.symbol or next(filter(None, function.groups()))
        if not (function or arguments or _NOISE.match(line)):
            return False
        if target := _TARGET.search(line):
            latest.target = target[1]
        return True

    def _add(self, message: str) -> None:
        self.reading.add(Tool.BACKEND, message).command = self.reading.command_with("")
