"""The two ways to start a run's command: with its output in a log, or on the user's own terminal."""

import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from workbench.building.process import BuildProcess
from workbench.toolchain.launcher import Launcher
from workbench.triage.logs.lines import LogLines


class Logged:
    def __init__(self, home: Path, launcher: Launcher, log: LogLines, on_lines: Callable[[], None]) -> None:
        (folder := home / str(time.time_ns())).mkdir()
        self.status: int | None = None  # none where it was cancelled
        self._process = BuildProcess(folder, launcher)
        self._following = threading.Thread(target=self._follow, args=[log, on_lines], daemon=True)

    def _follow(self, log: LogLines, on_lines: Callable[[], None]) -> None:
        self.status = self._process.follow(log, on_lines)

    def start(self, script: str, place: Path, variables: Mapping[str, str]) -> None:
        self._process.start(script, place, variables)
        self._following.start()

    def has_ended(self, seconds: float) -> bool:
        self._following.join(seconds)
        return not self._following.is_alive()

    @property
    def leader(self) -> int | None:
        return self._process.leader

    def cancel(self) -> None:
        self._process.cancel()


class Attached:
    """It has this process's standard input, output and error."""

    def __init__(self, launcher: Launcher) -> None:
        self.status: int | None = None
        self.leader: int | None = None
        self._launcher = launcher

    def start(self, script: str, place: Path, variables: Mapping[str, str]) -> None:
        try:
            self._process = subprocess.Popen(self._launcher.command(script, place, variables), cwd="/")
        except OSError as error:
            raise self._launcher.start_failure(error) from None
        self.leader = self._process.pid

    def has_ended(self, seconds: float) -> bool:
        time.sleep(seconds)
        if (code := self._process.poll()) is not None:
            self.status = code if code >= 0 else 128 - code
        return code is not None

    def cancel(self) -> None:
        for process in descendants_of(self.leader):
            with suppress(psutil.Error):
                process.kill()


def descendants_of(leader: int | None) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(leader).children(recursive=True) if leader else []
    return []


def memory_under(leader: int | None) -> int:
    """Of the processes on this machine."""
    total = 0
    for process in descendants_of(leader):
        with suppress(psutil.Error):
            total += (memory := process.memory_info()).rss - memory.shared
    return total
