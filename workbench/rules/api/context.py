"""What a rule may know beyond the file in its hand."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from workbench.buildsys.build_files import BuildFiles
from workbench.buildsys.flags import FlagFinder, Flags
from workbench.catalog.names import Name, catalog_names
from workbench.cxx.conditions import ON_AMD
from workbench.cxx.cuda_names import CudaNames
from workbench.cxx.includes import IncludeGraph
from workbench.cxx.memo import Memo
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile
from workbench.cxx.tree import Tree
from workbench.model import Style
from workbench.rules.api.installed import Installed
from workbench.rules.api.policy import Policy
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit.layout import CompatLayout

DEFAULT_TARGET = "gfx90a"


@dataclass(frozen=True)
class Invocation:
    """What a verification was given, beyond the defaults. Before one, the options for building."""

    configure_options: tuple[str, ...] = ()  # with the targets to build, as in `Settings.build_options`
    run_command: str | None = None
    criteria: tuple[str, ...] = ()  # options and their values, such as --tolerance
    is_verified: bool = False


@dataclass(frozen=True)
class Setup:
    """All that a worker process is told."""

    root: Path
    paths: frozenset[str]
    scope: str
    style: Style
    targets: tuple[str, ...]
    toolchain: Toolchain | None
    database: dict[str, Flags]
    policy: Policy
    is_torch: bool = False  # torch renames what it compiles, so the port does not
    verified_with: Invocation = field(default_factory=Invocation)  # of the last verdict, if that was "same"
    build_system: str | None = None

    @property
    def options(self) -> tuple[object, ...]:
        """What the user and the machine have chosen, for the keys of caches."""
        toolchain = self.toolchain and self.toolchain.fingerprint
        return self.scope, self.style, self.targets, toolchain, self.policy, self.is_torch, self.build_system


class Context:
    """The setup, and one part for each kind of question. They remember, so a new one is made when a file changes."""

    def __init__(self, setup: Setup, tree: Tree) -> None:
        self.tree = tree
        self.options = setup.options
        self.scope = setup.scope
        self.style = setup.style
        self.toolchain = setup.toolchain
        self.policy = setup.policy
        self.is_torch = setup.is_torch
        self.verified_with = setup.verified_with
        self.targets = setup.targets or (DEFAULT_TARGET,)
        self.flags = FlagFinder(tree, setup.database)
        self.graph = IncludeGraph(tree, setup.scope, self.flags.include_folders)
        self.build_files = BuildFiles(tree, setup.scope, setup.build_system)
        self.installed = Installed(setup.toolchain, (hip for _, hip in setup.policy.names))
        self.once = Memo()  # for one job
        self.shared = Memo()  # for all jobs: only what follows from the setup and the build files

    def for_new_job(self) -> "Context":
        """Without what earlier jobs learnt from the sources, so that `tree.touched` tells what this one depends on."""
        context = copy.copy(self)
        context.once = Memo()
        for part in ("preprocessor", "cuda"):
            vars(context).pop(part, None)
        self.tree.touched.clear()
        return context

    @cached_property
    def compat(self) -> CompatLayout:
        def make() -> CompatLayout:
            parents = self.policy.compat_parents(self.tree)
            home = next((each for each in sorted(parents) if self.build_files.names_compat_in(each)), "")
            return CompatLayout(parents, self.scope, self.style, is_torch=self.is_torch, home=home)

        return self.shared("compat", make)

    @cached_property
    def preprocessor(self) -> Preprocessor:
        switches = [*self.build_files.hip_switches, *["USE_ROCM"] * self.is_torch]
        return Preprocessor(self.tree, self.graph, {**ON_AMD, **dict.fromkeys(switches, 1)}, is_torch=self.is_torch)

    @cached_property
    def cuda(self) -> CudaNames:
        own = {cuda: Name(cuda, hip or None, "") for cuda, hip in self.policy.names}
        return CudaNames(self.shared("catalog", lambda: catalog_names() | own), own, self.preprocessor)

    def sources(self, paths: Iterable[str]) -> list[SourceFile]:
        return self.preprocessor.sources(paths)

    def visible_from(self, path: str) -> list[SourceFile]:
        """The file, and all that it includes."""
        return self.preprocessor.visible_from(path)
