"""Builds the port's files with nvcc, in a scratch copy, so that no object of one vendor is left for the other."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from workbench.building.process import BuildProcess
from workbench.building.recording.recorder import Snapshot, scratch_copy
from workbench.building.run import BuildPlan
from workbench.toolchain.launcher import Launcher
from workbench.triage.logs.lines import LogLines


@dataclass(frozen=True)
class NvidiaCheck:
    status: int | None  # of the build with nvcc
    lost: list[str]  # commands, since before the port
    gained: list[str]
    why_not: str = ""  # where the commands could not be compared

    @property
    def has_passed(self) -> bool:
        return self.status == 0 and not (self.lost or self.gained)


def build_with_nvcc(
    snapshot: Snapshot, plan: BuildPlan, launcher: Launcher, home: Path, on_line: Callable[[str], None]
) -> int | None:
    """Returns the exit status."""
    with scratch_copy(snapshot, home) as copy:
        state = copy.parents[1] / str(time.time_ns())
        state.mkdir()
        process, log, shown = BuildProcess(state, launcher), LogLines(), 0

        def show_new_lines() -> None:
            nonlocal shown
            for line in log[shown:]:
                shown += 1
                on_line(line)

        process.start(plan.command, copy / plan.folder, {})
        try:
            return process.follow(log, show_new_lines)
        finally:
            process.cancel()
