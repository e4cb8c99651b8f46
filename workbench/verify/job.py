"""What is to be run, and with what."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from workbench.building.run import BuildPlan
from workbench.toolchain.hipcc import Toolchain
from workbench.verify.build_copy import Contents


@dataclass(frozen=True)
class Limits:
    seconds: int  # for each run of the command
    memory_bytes: int


@dataclass(frozen=True)
class Job:
    contents: Contents
    toolchain: Toolchain
    plan_build: Callable[[str], BuildPlan]  # for a target
    command: str | None  # none for the project's tests, or else its one program
    folder: str  # where the command starts, from the repository's root
    limits: Limits
    home: Path  # this repository's own folder for copies and kernels. The toolchain can see it, and the next.
    runtime_home: Path
    options: tuple[str, ...] = ()  # the user's, for configuring and building
    on_change: Callable[[], None] = field(default=lambda: None)  # it is called from any thread, and must be quick
