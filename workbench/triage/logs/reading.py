"""Reads a log's lines into diagnostics, one reader for each tool."""

from collections.abc import Iterable

from workbench.toolchain.diagnostic import Diagnostic
from workbench.triage.logs.lines import unwrapped
from workbench.triage.logs.prefixes import Prefixes
from workbench.triage.logs.readers.backend import BackendReader
from workbench.triage.logs.readers.cmake import CMakeReader
from workbench.triage.logs.readers.compiler import CompilerReader
from workbench.triage.logs.readers.driver import DriverReader
from workbench.triage.logs.readers.linker import LinkerReader
from workbench.triage.logs.readers.make import MakeReader
from workbench.triage.logs.readers.nvcc import NvccReader
from workbench.triage.logs.readers.python import PythonReader
from workbench.triage.logs.readers.reader import Reading

# A line goes to the first that takes it.
READERS = (CompilerReader, CMakeReader, NvccReader, BackendReader, LinkerReader, MakeReader, DriverReader, PythonReader)
_MAX_UNREAD = 300  # characters of a line


class LogReader:
    def __init__(self) -> None:
        self.reading = Reading()
        self._prefixes = Prefixes()
        self._readers = [reader(self.reading) for reader in READERS]

    def feed(self, lines: Iterable[str]) -> None:
        texts = list(map(unwrapped, lines))
        for line, rest in zip(texts, self._prefixes.removed_from(texts), strict=True):
            text = line if len(rest) == len(line) else unwrapped(rest)
            if any(reader.read(text) for reader in self._readers):
                self.reading.unread = ""
            elif text:
                self.reading.unread = text[:_MAX_UNREAD]
            self.reading.line += 1


def read_log(lines: Iterable[str]) -> list[Diagnostic]:
    reader = LogReader()
    reader.feed(lines)
    return reader.reading.diagnostics


def first_error(log: Iterable[str]) -> str:
    """On one line. The log's last line, if it holds no error."""
    lines = [line for line in log if line.strip()]
    errors = sorted(read_log(lines), key=lambda each: each.is_consequence)
    said = " ".join([errors[0].message, *errors[0].details[:2]]) if errors else "".join(lines[-1:])
    return " ".join(said.split())[:300]
