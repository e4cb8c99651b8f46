"""Has a growing log read in a worker process, so that a million lines cost the screen nothing."""

import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING

from workbench.analysis.pool import Pool, WorkerError
from workbench.rules.api.context import Context, Setup
from workbench.toolchain.diagnostic import Diagnostic
from workbench.triage.logs.lines import LogLines, unpacked

if TYPE_CHECKING:
    from workbench.triage.logs.reading import LogReader

_BLOCKS_IN_A_TASK = 64
_MAY_CHANGE = 50  # later lines add to only so many of the latest diagnostics
_ATTEMPTS = 2

_numbers = itertools.count()
_readers: dict[tuple[int, int], "LogReader"] = {}  # in a worker: by the log, and the blocks that it has read


def _read_on(
    _: Context, log: int, done: int, blocks: Sequence[bytes], settled: int
) -> tuple[list[Diagnostic], list[str], int] | None:
    """None where this process has not read the earlier blocks."""
    from workbench.triage.logs.reading import LogReader

    reader = _readers.get((log, done)) if done else LogReader()
    _readers.clear()
    if reader is None:
        return None
    for block in blocks:
        reader.feed(unpacked(block))
    _readers[log, done + len(blocks)] = reader
    return reader.reading.diagnostics[settled:], list(reader.reading.commands), reader.reading.warnings


class LogReading:
    def __init__(self, setup: Callable[[], Setup], pool: Pool) -> None:
        """The pool has one process."""
        self.diagnostics: list[Diagnostic] = []
        self.commands: list[str] = []  # the latest
        self.warnings = 0
        self._setup = setup
        self._pool = pool
        self._number = next(_numbers)
        self._done = 0

    def catch_up(self, log: LogLines) -> bool:
        """Whether the diagnostics have changed."""
        before, end, attempts = self.diagnostics, len(log.blocks), _ATTEMPTS
        while self._done < end and attempts:
            blocks = log.blocks[self._done : self._done + _BLOCKS_IN_A_TASK]
            settled = max(len(self.diagnostics) - _MAY_CHANGE, 0) if self._done else 0
            try:
                answer = self._pool.submit(self._setup, _read_on, self._number, self._done, blocks, settled).result()
            except (WorkerError, CancelledError):
                answer = None
            if answer is None:  # the process was replaced
                self._done, attempts = 0, attempts - 1
            else:
                fresh, self.commands, self.warnings = answer
                self.diagnostics = self.diagnostics[:settled] + fresh
                self._done += len(blocks)
        return self.diagnostics != before
