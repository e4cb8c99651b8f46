"""nvcc's `file(line): error:`, and its tools'."""

import posixpath
import re

from workbench.toolchain.diagnostic import Frame, Step, Tool
from workbench.triage.logs.readers.reader import PATH, Reader, Reading

_DIAGNOSTIC = re.compile(
    rf"{PATH}\((?P<line>\d{{1,9}})(?:,\d+)?\) ?: (?P<kind>(?:catastrophic |fatal )?error|warning)"
    r"(?: #?[\w-]+)? ?: *(?P<message>.*)"
)
_AT_LINE = re.compile(
    r"(?:detected during:? )?(?P<message>instantiation of .*) at line (?P<line>\d{1,9})(?: of \"?(?P<path>[^\"]+))?"
)
_HERE = re.compile(rf"{PATH}?\((?P<line>\d{{1,9}})\): here")
_TOOL = re.compile(r"(nvcc|ptxas|nvlink)\b.{0,500}?\b(?:fatal|error) +: +(.*)")


class NvccReader(Reader):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._frames: list[Frame] = []

    def read(self, line: str) -> bool:
        if match := _DIAGNOSTIC.match(line):
            self._frames = [Frame(Step.HERE, match["path"], int(match["line"]), 0, match["message"], self.reading.line)]
            if match["kind"] == "warning":
                self.reading.warnings += 1
            else:
                diagnostic = self.reading.add(Tool.COMPILER, match["message"])
                diagnostic.frames = self._frames
                diagnostic.command = self.reading.command_with(posixpath.basename(match["path"]))
        elif self._frames and (match := _AT_LINE.match(line) or _HERE.fullmatch(line)):
            message = match.groupdict().get("message") or "instantiated here"
            path = match["path"] or self._frames[-1].path
            self._frames.append(Frame(Step.INSTANTIATION, path, int(match["line"]), 0, message, self.reading.line))
        elif match := _TOOL.match(line):
            tool = {"nvcc": Tool.DRIVER, "ptxas": Tool.BACKEND, "nvlink": Tool.LINKER}[match[1]]
            self.reading.add(tool, f"{match[1]}: {match[2]}").command = self.reading.command_with("nvcc")
        else:
            return False
        return True
