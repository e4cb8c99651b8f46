"""Commands as a build echoes them, and what a compiler says without naming a line."""

import re

from workbench.toolchain.diagnostic import NO_GPU, Tool
from workbench.triage.logs.readers.reader import Reader

_COMPILER = (
    r"(?:\S{0,300}[/-])?(?:hipcc|nvcc|hcc|(?:amd)?clang(?:\+\+)?|[gc]\+\+|g?cc|cc1(?:plus)?|collect2|llc)(?:-[\d.]+)?"
)
_COMMAND = re.compile(
    rf"(?>\[[ \d/%]+\] |[^\s$#]{{0,200}}[$#](?: |(?=\w))|• |\+ |: && |cd \S+ && |s?ccache |\w+=\S* ){{0,4}}"
    rf"({_COMPILER} +\S.*)"
)
_ERROR = re.compile(
    rf"(?:(?P<tool>{_COMPILER}|clang-offload-\w+|clang-linker-wrapper"
    r"|<command.line>): )?(?:fatal )?error: (?P<message>.*)"
)
_CONSEQUENCE = re.compile(
    r".{0,40}command failed|ld returned|unable to execute command|too many errors|.{0,20}failed with exit|.*exited with"
    r"|command .* failed|subprocess-exited|legacy-install|metadata-generation|failed-wheel|Error compiling"
)
_FROM_CODE_GENERATOR = re.compile(
    r"(?:local memory|stack frame size|.{0,30}limit|couldn't allocate|ran out of registers)"
)
_NOT_FOUND = re.compile(
    r"(?:\S{0,100}(?:sh|make(?:\[\d+\])?): (?:line )?(?:\d+: )?|[^:]{1,400}: line \d+: )(\S{1,300}): "
    r"(?:(?:[Cc]ommand )?not found|No such file or directory)"
)


class DriverReader(Reader):
    def read(self, line: str) -> bool:
        if match := _ERROR.match(line):
            message = match["message"]
            tool = Tool.COMPILER if not match["tool"] and _FROM_CODE_GENERATOR.match(message) else Tool.DRIVER
            diagnostic = self.reading.add(tool, message, is_consequence=_CONSEQUENCE.match(message) is not None)
            quoted = re.search(r"['‘]([^'’]{1,200})['’]", message)
            diagnostic.command = (quoted and self.reading.command_with(quoted[1])) or self.reading.command_with("")
            if function := re.search(r" in (?:function )?'?(\w+)'?\Z", message):
                diagnostic.symbol = function[1]
        elif match := _COMMAND.match(line):
            self.reading.commands.append(match[1])
        elif match := _NOT_FOUND.fullmatch(line):
            self.reading.add(Tool.DRIVER, f"{match[1]}: command not found")
        else:
            if NO_GPU in line:  # a probe may say this and do no harm, so it counts only where nothing else fails
                self.reading.add(Tool.DRIVER, line, is_consequence=True)
            return False
        return True
