"""What is to be run, and with what."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from workbench.building.run import BuildPlan
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandboxes
from workbench.storage.settings import Criteria
from workbench.toolchain.hipcc import Toolchain


@dataclass(frozen=True)
class Limits:
    seconds: int  # for each run of the command
    memory_bytes: int


@dataclass(frozen=True)
class Job:
    contents: Contents
    toolchain: Toolchain
    sandboxes: Sandboxes
    plan_build: Callable[[str], BuildPlan]  # for a target
    command: str | None  # none for the project's tests, or else its one program
    folder: str  # where the command starts, from the repository's root
    limits: Limits
    options: tuple[str, ...] = ()  # the user's, for configuring and building
    on_change: Callable[[], None] = field(default=lambda: None)  # it is called from any thread, and must be quick
    criteria: Criteria = field(default_factory=Criteria)
    input_descriptor: int | None = None  # of what every run gets as its standard input

    @property
    def home(self) -> Path:
        return self.sandboxes.home / "runs"

    @property
    def input_file(self) -> Path | None:
        return None if self.input_descriptor is None else self.home / "input"
