"""A build, or a log made elsewhere: its lines, its problems, and what came of it."""

import posixpath
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from functools import cache

from workbench.building.process import BuildProcess
from workbench.building.products import products_with_code
from workbench.building.reading import LogReading
from workbench.buildsys.project import Project
from workbench.cxx.tree import Tree
from workbench.model import Finding
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.triage.logs.lines import LogLines
from workbench.triage.problems import Problems, Snapshot
from workbench.vcs.repository import Repository

_SECONDS_BETWEEN_READINGS = 1
_CMAKES_OWN = re.compile(r"CMakeFiles/\d")  # the programs with which it tries the compiler


class Outcome(Enum):
    RUNNING = "running"
    BUILT = "built"
    FAILED = "failed"
    NO_GPU_CODE = "no GPU code"
    CANCELLED = "cancelled"
    READ = "read"  # a log from elsewhere


@dataclass(frozen=True)
class BuildPlan:
    command: str
    folder: str  # from the repository's root
    targets: tuple[str, ...]
    project: Project | None = field(default=None, compare=False)  # none for a command of the user's own


@dataclass(frozen=True)
class Sources:
    """What a log was made from. Git keeps the committed files, so only the edited ones are copied."""

    head: str
    edited: dict[str, str]
    folder: str  # where the build started

    @classmethod
    def now(cls, repository: Repository, tree: Tree, folder: str) -> "Sources":
        edited = {path: source.text for path in repository.edited_files() if (source := tree.get(path))}
        return cls(repository.head(), edited, folder)


def snapshot_of(sources: Sources, repository: Repository, tree: Tree, roots: tuple[str, ...]) -> Snapshot:
    @cache
    def text_of(path: str) -> str:
        if path in sources.edited:
            return sources.edited[path]
        on_disk = tree.get(path)
        # Git has no text for a submodule's file, which no fix changes.
        text = repository.read_objects([f"{sources.head}:{path}"])[0] or (on_disk.text if on_disk else "")
        # With core.autocrlf every line differs from git's, which would hide where lines have moved.
        return text.replace("\n", "\r\n") if on_disk and on_disk.newline == "\r\n" and "\r\n" not in text else text

    return Snapshot(roots, sources.folder, text_of)


class Build:
    def __init__(self, title: str, problems: Problems, reading: LogReading, on_change: Callable[[], None]) -> None:
        self.title = title
        self.problems = problems
        self.log = LogLines()
        self.outcome = Outcome.RUNNING
        self.status: int | None = None
        self.targets: tuple[str, ...] = ()
        self.products: list[str] = []
        self.left_out: list[str] = []  # GPU sources that it should have compiled
        self.repeatable: tuple[str, str] | None = None  # its folder and command, if they also work in a copy
        self.finished = threading.Event()
        self.on_end: Callable[[], None] = lambda: None
        self.reading = reading
        self._on_change = on_change
        self._process: BuildProcess | None = None

    def since(self, earlier: "Build") -> tuple[list[Finding], list[Finding]]:
        """The earlier build's problems that are gone, and those of this one that are new."""

        def key(problem: Finding) -> tuple[object, ...]:
            return problem.rule, problem.location and problem.location.path, problem.message

        old, new = earlier.problems.findings, self.problems.findings
        old_keys, new_keys = set(map(key, old)), set(map(key, new))
        return [each for each in old if key(each) not in new_keys], [each for each in new if key(each) not in old_keys]

    @property
    def summary(self) -> str:
        count = len(self.problems.findings)
        problems = f"{count} problem{'s' * (count != 1)}"
        targets = ", ".join(self.targets)
        if self.outcome is Outcome.BUILT:
            made = f"{self.products[0]} holds {targets} code" if self.products else "the project has no kernels"
            return f"built: {made} (compiled, not run)"
        if self.left_out:
            return f"not built: it exited 0, but never compiled {', '.join(self.left_out[:3])} (is its LANGUAGE HIP?)"
        return {
            Outcome.RUNNING: "building",
            Outcome.FAILED: f"failed: {problems}" if count else f"failed with exit status {self.status}",
            Outcome.NO_GPU_CODE: f"not built: it exited 0, but made no {targets} code (does it call hipcc yet?)",
            Outcome.CANCELLED: "cancelled",
            Outcome.READ: problems,
        }[self.outcome]

    def read(self, data: bytes) -> None:
        self.log.feed(data)
        self.log.finish()
        self._find_problems()
        self.outcome = Outcome.READ
        self.finished.set()

    def watch(self, process: BuildProcess, targets: Sequence[str], check: "ProductCheck") -> None:
        """Follows the process in the background. `check` gives the products, or None where GPU code is missing."""
        self._process, self.targets = process, tuple(targets)
        ended = threading.Event()

        def follow() -> None:
            try:
                self.status = process.follow(self.log, self._on_change)
            except OSError:  # a later build has taken its place
                pass
            finally:
                ended.set()

        def explain() -> None:
            try:
                while not ended.wait(_SECONDS_BETWEEN_READINGS):
                    self._find_problems()
                self._conclude(check)
            finally:
                self.outcome = Outcome.FAILED if self.outcome is Outcome.RUNNING else self.outcome
                self.on_end()
                self.finished.set()
                self._on_change()

        for job in (follow, explain):
            threading.Thread(target=job, name=f"build: {job.__name__}", daemon=True).start()

    def _conclude(self, check: "ProductCheck") -> None:
        if self.status is None:
            self.outcome = Outcome.CANCELLED
            return
        self._find_problems()
        self.left_out = check.left_out() if self.status == 0 else []
        products = check() if self.status == 0 and not self.left_out else None
        if products is not None:
            self.products = products
            self.problems.read([])  # errors that the build itself chose to ignore
        self.outcome = Outcome.FAILED if self.status else Outcome.NO_GPU_CODE if products is None else Outcome.BUILT

    def _find_problems(self) -> None:
        if self.reading.catch_up(self.log) and self.reading.diagnostics:
            self.problems.read(self.reading.diagnostics)
            self._on_change()

    @contextmanager
    def cancelled_on_interrupt(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.cancel()
            raise

    def cancel(self) -> None:
        if self._process:
            self._process.cancel()


class ProductCheck:
    """What earlier builds left behind does not count."""

    def __init__(
        self, repository: Repository, tree: Tree, plan: BuildPlan, started: int, has_kernels: Callable[[], bool]
    ) -> None:
        self._repository = repository
        self._tree = tree
        self._plan = plan
        self._has_kernels = has_kernels
        self._started = started

    def _candidates(self) -> list[str]:
        paths = (*self._repository.untracked_files(), *self._repository.edited_files())
        return [path for path in paths if not _CMAKES_OWN.search(path)]

    def left_out(self) -> list[str]:
        """One that another file includes is compiled with that."""
        paths = self._plan.project.left_out() if self._plan.project else []
        texts = [
            source.text
            for path in self._tree.paths
            if paths and path.endswith(SOURCE_SUFFIXES) and (source := self._tree.get(path))
        ]
        return [
            path
            for path in paths
            if not any(re.search(rf'include\s*["<](.*/)?{re.escape(posixpath.basename(path))}', text) for text in texts)
        ]

    def __call__(self) -> list[str] | None:
        candidates = self._candidates()
        made = [path for path in candidates if (stamp := self._tree.stamp(path)) and stamp[1] >= self._started]
        # An incremental build with nothing to do vouches for what is there.
        products = products_with_code(self._tree, made or candidates, self._plan.targets)
        return products if products or (made and not self._has_kernels()) else None
