"""The checkout's latest build, as every hipwb there sees it: what was started, and what came of it."""

import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from workbench.building.result import BuildResult, Outcome
from workbench.building.run import Sources
from workbench.storage.shared_files import make_folder, read_record, write_record


@dataclass(frozen=True)
class BuildRecord:
    home: Path  # the folder for its log and its state
    command: str
    kind: str  # of its project; empty for a command of the user's own
    targets: tuple[str, ...]
    toolchain: str
    author: str
    sources: Sources
    sandbox: str = ""  # its folder. Release 0.1 built in the work tree
    on_toolkit: bool = False
    is_trial: bool = False  # of changes that are not committed, or of another build file than the chosen one
    options: tuple[str, ...] = ()
    is_parallel: bool = False

    @property
    def started(self) -> int:
        """By the file system's clock, which also dates the build's products."""
        return (self.home / "started.json").stat().st_mtime_ns

    @property
    def result(self) -> BuildResult | None:
        """None until some hipwb has seen it end."""
        with suppress(KeyError, TypeError, ValueError):
            stored = (read_record(self.home / "result.json") or {})["result"]
            return BuildResult(**stored | {"outcome": Outcome(stored["outcome"])})
        return None

    def save(self) -> None:
        write_record(self.home / "started.json", **asdict(self) | {"home": None})

    def conclude(self, result: BuildResult) -> None:
        with suppress(OSError):  # a later build has taken its place
            if self.home.exists() and result.outcome is not Outcome.UNCHECKED:
                write_record(self.home / "result.json", summary=result.summary(), result=asdict(result))

    def summary(self, hazards: int = 0) -> str | None:
        """The first release stored the sentence alone."""
        result = self.result
        return result.summary(hazards) if result else (read_record(self.home / "result.json") or {}).get("summary")


def new_home(builds: Path) -> Path:
    """Earlier builds go: whoever still reads one has its log open."""
    for earlier in make_folder(builds).iterdir():
        shutil.rmtree(earlier, ignore_errors=True)
    return make_folder(builds / str(time.time_ns()))


def latest_record(builds: Path) -> BuildRecord | None:
    for path in sorted(builds.glob("[0-9]*/started.json"))[-1:]:
        with suppress(TypeError, KeyError):  # damaged, and only a cache
            stored = read_record(path) or {}
            stored.update(home=path.parent, targets=tuple(stored["targets"]), sources=Sources(**stored["sources"]))
            stored["options"] = tuple(stored.get("options", ()))
            stored.pop("clean_start", None)
            return BuildRecord(**stored)
    return None
