"""The two ways to start a run's command: with its output in a log, or on the user's own terminal."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from workbench.building.process import BuildProcess
from workbench.sandbox.sandbox import Sandbox
from workbench.toolchain.launcher import Launcher
from workbench.triage.logs.lines import LogLines


class Logged:
    def __init__(self, home: Path, launcher: Launcher, log: LogLines, on_lines: Callable[[], None]) -> None:
        (folder := home / str(time.time_ns())).mkdir()
        self.status: int | None = None  # none where it was cancelled
        self.log_file = folder / "log"
        self._process = BuildProcess(folder, launcher)
        self._following = threading.Thread(target=self._follow, args=[log, on_lines], daemon=True)

    def _follow(self, log: LogLines, on_lines: Callable[[], None]) -> None:
        self.status = self._process.follow(log, on_lines)

    def start(self, sandbox: Sandbox, script: str, place: str, variables: Mapping[str, str]) -> None:
        self._process.start(sandbox, script, place, variables)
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

    def __init__(self) -> None:
        self.status: int | None = None
        self.leader: int | None = None
        self.log_file = Path(os.devnull)

    def start(self, sandbox: Sandbox, script: str, place: str, variables: Mapping[str, str]) -> None:
        command = sandbox.launcher.command(sandbox.confined(script, variables), sandbox.root / place)
        try:
            self._process = subprocess.Popen(command, cwd="/")
        except OSError as error:
            raise sandbox.launcher.start_failure(error) from None
        self.leader = self._process.pid

    def has_ended(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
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
