"""What a rule may know beyond the file in its hand."""

import copy
import posixpath
import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from workbench.buildsys.flags import FlagFinder, Flags
from workbench.buildsys.kinds import home_of, is_build_file
from workbench.catalog.headers import HIP_RUNTIME, INCLUDE_GUARDS
from workbench.catalog.libraries import Library
from workbench.catalog.names import BEGINNINGS, Name, catalog_names, names_in
from workbench.compat.contents import supplier_of
from workbench.cxx.conditions import NVCC_MACROS, ON_AMD, Branch, evaluate, find_branches, is_nvidia_only
from workbench.cxx.definitions import is_declared_at, is_member, is_pasted
from workbench.cxx.includes import IncludeGraph
from workbench.cxx.tokens import Include, SourceFile
from workbench.cxx.tree import Tree
from workbench.model import Style
from workbench.rules.api.policy import Policy
from workbench.text.paths import COMPAT_FOLDER, folders_above, is_compat, join
from workbench.toolchain.hipcc import Toolchain

DEFAULT_TARGET = "gfx90a"
_OWN_SWITCH = re.compile(
    r"(?:-D|(?i:_definitions)\s*\([^()]*?\b)((?:[A-Z]+_)*(?:USE|WITH|ENABLE|HAVE)_(?:HIP|ROCM))\b(?!=O)"
)
T = TypeVar("T")


def _switches_in(text: str) -> list[str]:
    return _OWN_SWITCH.findall(text) if "_HIP" in text or "_ROCM" in text else []


def _testing(branches: list[Branch], macros: Iterable[str]) -> list[Branch]:
    named = re.compile("|".join(macros))
    return [branch for branch in branches if named.search(branch.condition)]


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

    @property
    def options(self) -> tuple[object, ...]:
        """What the user and the machine have chosen, for the keys of caches."""
        toolchain = self.toolchain and self.toolchain.fingerprint
        return self.scope, self.style, self.targets, toolchain, self.policy, self.is_torch


class NameUse(NamedTuple):
    name: Name
    start: int
    end: int


class Context:
    """Remembers its answers, so a new one is made whenever a file has changed."""

    def __init__(self, setup: Setup, tree: Tree) -> None:
        self.tree = tree
        self.options = setup.options
        self.scope = setup.scope
        self.style = setup.style
        self.toolchain = setup.toolchain
        self.policy = setup.policy
        self.is_torch = setup.is_torch
        self.targets = setup.targets or (DEFAULT_TARGET,)
        self.flags = FlagFinder(tree, setup.database)
        self.graph = IncludeGraph(tree, setup.scope, self.flags.include_folders)
        self._answers: dict[Hashable, object] = {}
        self._shared: dict[Hashable, object] = {}

    def afresh(self) -> "Context":
        """Without the rules' answers, so that they do not pile up, and `tree.touched` tells what the next rest on."""
        context = copy.copy(self)
        context._answers = {}
        self.tree.touched.clear()
        return context

    def shared(self, question: Hashable, answer: Callable[[], T]) -> T:
        """As `once`, but it outlasts `afresh`. For what follows from the setup and the build files alone."""
        if question not in self._shared:
            self._shared[question] = answer()
        return cast(T, self._shared[question])

    def once(self, question: Hashable, answer: Callable[[], T]) -> T:
        if question not in self._answers:
            self._answers[question] = answer()
        return cast(T, self._answers[question])

    def compat_folder(self, path: str) -> str:
        """The nearest that an earlier port made, or else a new one in the opened project."""

        def find() -> str:
            parents = self.shared("compat parents", lambda: self.policy.compat_parents(self.tree))
            above = [*folders_above(path), *folders_above(posixpath.join(self.scope, "-"))]
            return join(next((folder for folder in above if folder in parents), self.scope), COMPAT_FOLDER)

        return self.shared(("compat folder", path.rpartition("/")[0]), find)

    def home_of(self, path: str) -> str:
        """The folder of the file's project."""
        return self.shared(("home", path.rpartition("/")[0]), lambda: home_of(self.tree, path, self.scope))

    def renames_in_place(self, source: SourceFile) -> bool:
        """A file that is HIP already has no CUDA spelling to keep."""
        return self.once(
            ("in place", source.path),
            lambda: (
                self.style is Style.CONVERT
                or source.path.endswith(".hip")
                or any(
                    each.header == HIP_RUNTIME and self.is_unconditional(source, each.start) for each in source.includes
                )
            ),
        )

    def has_stand_ins(self, source: SourceFile) -> bool:
        """Whether its CUDA headers and names reach HIP through hip_compat/."""
        return not (self.is_torch or self.renames_in_place(source))

    def has_name(self, hip_name: str) -> bool:
        """Without a toolchain, the catalog's word is taken; the user's always is."""
        is_users = any(hip_name == hip for _, hip in self.policy.names)
        return self.toolchain is None or hip_name in self.toolchain.names or is_users

    def can_use(self, name: Name) -> bool:
        """Whether the toolchain has its counterpart, or a header of the port's supplies that."""
        hip = name.hip
        return hip is not None and (self.has_name(hip) or (self.is_installed(name.library) and bool(supplier_of(hip))))

    @cached_property
    def names(self) -> dict[str, Name]:
        """The catalog, with the user's own pairs."""
        own = {cuda: Name(cuda, hip or None, "") for cuda, hip in self.policy.names}
        return self.shared("names", lambda: catalog_names() | own)

    def is_installed(self, library: Library) -> bool:
        return not library.headers or any(map(self.has_header, library.headers.values()))

    def has_header(self, header: str) -> bool:
        return self.toolchain is None or header in self.toolchain.headers

    def branches(self, source: SourceFile) -> list[Branch]:
        return source.derive(find_branches)

    def branches_around(self, source: SourceFile, offset: int) -> list[Branch]:
        opened = takewhile(lambda branch: branch.opening.start < offset, self.branches(source))
        return [branch for branch in opened if offset in branch and not branch.is_include_guard]

    def is_unconditional(self, source: SourceFile, offset: int) -> bool:
        return not self.branches_around(source, offset)

    @cached_property
    def on_amd(self) -> dict[str, int]:
        """With the switches that a project's own AMD build defines, or torch."""

        def find() -> dict[str, int]:
            near = (path for path in self.tree.under(self.scope) if is_build_file(path) and not is_compat(path))
            switches = sorted({name for path in near for name in self.tree.summary(path, _switches_in)})
            return {**ON_AMD, **dict.fromkeys([*switches, *["USE_ROCM"] * self.is_torch], 1)}

        return self.shared("on AMD", find)

    @cached_property
    def _as_it_stands(self) -> dict[str, int]:
        return self.on_amd | dict.fromkeys(NVCC_MACROS, 0)

    def _unused_guards(self, source: SourceFile) -> dict[str, int]:
        """A shared helper may have a part for each library, of which this project includes only some."""
        conditions = " ".join(branch.opening.argument for branch in self.branches(source))
        tested = {guard: headers[:2] for guard, headers in INCLUDE_GUARDS.items() if headers[0] and guard in conditions}
        users = self.sources(self.graph.closure(self.graph.dependents([source.path]))) if tested else []
        included = {include.header for user in users for include in user.includes}
        return {guard: 0 for guard, headers in tested.items() if included.isdisjoint(headers)}

    def is_nvidia_only(self, source: SourceFile, offset: int) -> bool:
        def find() -> list[Branch]:
            on_amd = self.on_amd | self._unused_guards(source)
            return [each for each in _testing(self.branches(source), on_amd) if is_nvidia_only(each, on_amd)]

        dead = self.once(("nvidia", source.path), find)
        return bool(dead) and any(offset in branch for branch in dead)

    def is_dead_on_amd(self, source: SourceFile, offset: int) -> bool:
        """By the project's intent, or because a test of nvcc's macros fails there."""
        dead = self.once(
            ("dead", source.path),
            lambda: [each for each in self.branches(source) if evaluate(each.condition, self._as_it_stands) is False],
        )
        return any(offset in branch for branch in dead)

    def outside_includes(self, source: SourceFile) -> list[Include]:
        """The includes that the AMD build would look for outside the repository."""
        return self.once(
            ("outside", source.path),
            lambda: [
                include
                for include in source.includes
                if self.graph.resolve(source, include) is None and not self.is_nvidia_only(source, include.start)
            ],
        )

    def sources(self, paths: Iterable[str]) -> list[SourceFile]:
        return [source for path in paths if (source := self.tree.get(path))]

    def visible_from(self, path: str) -> list[SourceFile]:
        """The file, and all that it includes."""
        return self.once(("visible", path), lambda: self.sources(self.graph.closure([path])))

    def cuda_names(self, source: SourceFile) -> list[NameUse]:
        """Uses of CUDA's names: not the project's own, whatever they are called."""
        return self.once(("uses", source.path), lambda: self._uses(source))

    def _mentions(self, source: SourceFile) -> list[NameUse]:
        def find() -> list[NameUse]:
            found = names_in(source.code, self.names, [*BEGINNINGS, *(cuda for cuda, _ in self.policy.names)])
            return [NameUse(self.names[match[0]], *match.span()) for match in found]

        return self.once(("mentions", source.path), find)

    def _declared(self, source: SourceFile) -> set[str]:
        return self.once(
            ("declared", source.path),
            lambda: {use.name.cuda for use in self._mentions(source) if is_declared_at(source, use.start, use.end)},
        )

    def _defined_by_includers(self, source: SourceFile, names: set[str]) -> set[str]:
        """A header also sees the macros of the files that include it."""
        definers = {path for name in names for path in self.graph.may_define(name)}
        includers = definers.intersection(self.graph.dependents([source.path])[1:]) if definers else ()
        defines = (each for other in self.sources(includers) for each in other.directives if each.keyword == "define")
        return {name for each in defines for name in each.argument.replace("(", " ").split()[:1]}

    def _uses(self, source: SourceFile) -> list[NameUse]:
        mentions = self._mentions(source)
        if not mentions:
            return []
        own = self._defined_by_includers(source, {use.name.cuda for use in mentions})
        own.update(*map(self._declared, self.visible_from(source.path)))
        return [
            use
            for use in mentions
            if use.name.cuda not in own
            and not is_member(source, use.start)
            and not is_pasted(source, use.start, use.end)
            and not self.is_nvidia_only(source, use.start)
        ]
