"""What a rule may know beyond the file in its hand."""

import posixpath
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

from workbench.catalog.headers import HIP_RUNTIME, INCLUDE_GUARDS
from workbench.catalog.libraries import Library
from workbench.catalog.names import CANDIDATE, Name, catalog_names
from workbench.compat.contents import supplier_of
from workbench.model import Style
from workbench.projects.flags import FlagFinder, Flags
from workbench.projects.kinds import is_build_file
from workbench.rules.policy import Policy
from workbench.source.conditions import NVCC_MACROS, ON_AMD, Branch, evaluate, find_branches, is_nvidia_only
from workbench.source.definitions import is_declared_at, is_member, is_pasted
from workbench.source.includes import IncludeGraph
from workbench.source.tokens import Include, SourceFile
from workbench.source.tree import COMPAT_FOLDER, Tree, folders_above, is_compat, is_inside, join
from workbench.toolchain.hipcc import Toolchain

DEFAULT_TARGET = "gfx90a"
_OWN_SWITCH = re.compile(
    r"(?:-D|(?i:_definitions)\s*\([^()]*?\b)((?:[A-Z]+_)*(?:USE|WITH|ENABLE|HAVE)_(?:HIP|ROCM))\b(?!=O)"
)
T = TypeVar("T")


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


@dataclass(frozen=True, slots=True)
class NameUse:
    name: Name
    start: int
    end: int


class Context:
    """Remembers its answers, so a new one is made whenever a file has changed."""

    def __init__(self, setup: Setup, tree: Tree) -> None:
        self.tree = tree
        self.scope = setup.scope
        self.style = setup.style
        self.toolchain = setup.toolchain
        self.policy = setup.policy
        self.is_torch = setup.is_torch
        self.targets = setup.targets or (DEFAULT_TARGET,)
        self.flags = FlagFinder(tree, setup.database)
        self.graph = IncludeGraph(tree, setup.scope, self.flags.include_folders)
        self._answers: dict[Hashable, object] = {}

    def once(self, question: Hashable, answer: Callable[[], T]) -> T:
        if question not in self._answers:
            self._answers[question] = answer()
        return cast(T, self._answers[question])

    @cached_property
    def _compat_parents(self) -> set[str]:
        return {
            f"/{path}".partition(f"/{COMPAT_FOLDER}/")[0][1:]
            for path in self.tree.paths
            if is_compat(path) and not self.policy.is_others(path)
        }

    def compat_folder(self, path: str) -> str:
        """The nearest that an earlier port made, or else a new one in the opened project."""
        above = [*folders_above(path), *folders_above(posixpath.join(self.scope, "-"))]
        return join(next((folder for folder in above if folder in self._compat_parents), self.scope), COMPAT_FOLDER)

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
        return catalog_names() | {cuda: Name(cuda, hip or None, "") for cuda, hip in self.policy.names}

    @cached_property
    def _candidate(self) -> re.Pattern[str]:
        return re.compile("|".join([CANDIDATE.pattern, *(rf"\b{cuda}\b" for cuda, _ in self.policy.names)]))

    def is_installed(self, library: Library) -> bool:
        return not library.headers or any(map(self.has_header, library.headers.values()))

    def has_header(self, header: str) -> bool:
        return self.toolchain is None or header in self.toolchain.headers

    def branches(self, source: SourceFile) -> list[Branch]:
        return self.once(("branches", source.path), lambda: find_branches(source))

    def branches_around(self, source: SourceFile, offset: int) -> list[Branch]:
        return [branch for branch in self.branches(source) if offset in branch and not branch.is_include_guard]

    def is_unconditional(self, source: SourceFile, offset: int) -> bool:
        return not self.branches_around(source, offset)

    @cached_property
    def _on_amd(self) -> dict[str, int]:
        """With the switches that a project's own AMD build defines, or torch."""
        near = (
            path
            for path in self.tree.paths
            if is_inside(path, self.scope) and is_build_file(path) and not is_compat(path)
        )
        switches = {name for file in self.sources(list(near)) for name in _OWN_SWITCH.findall(file.text)}
        return {**ON_AMD, **dict.fromkeys([*switches, *["USE_ROCM"] * self.is_torch], 1)}

    @cached_property
    def _as_it_stands(self) -> dict[str, int]:
        return self._on_amd | dict.fromkeys(NVCC_MACROS, 0)

    def _unused_guards(self, source: SourceFile) -> dict[str, int]:
        """A shared helper may have a part for each library, of which this project includes only some."""
        tested = {
            guard: headers[:2] for guard, headers in INCLUDE_GUARDS.items() if headers[0] and guard in source.text
        }
        users = self.sources(self.graph.closure(self.graph.dependents([source.path]))) if tested else []
        included = {include.header for user in users for include in user.includes}
        return {guard: 0 for guard, headers in tested.items() if included.isdisjoint(headers)}

    def is_nvidia_only(self, source: SourceFile, offset: int) -> bool:
        def find() -> list[Branch]:
            on_amd = self._on_amd | self._unused_guards(source)
            return [each for each in self.branches(source) if is_nvidia_only(each, on_amd)]

        dead = self.once(("nvidia", source.path), find)
        return any(offset in branch for branch in dead)

    def is_dead_on_amd(self, source: SourceFile, offset: int) -> bool:
        """By the project's intent, or because a test of nvcc's macros fails there."""
        dead = self.once(
            ("dead", source.path),
            lambda: [each for each in self.branches(source) if evaluate(each.condition, self._as_it_stands) is False],
        )
        return any(offset in branch for branch in dead)

    def outside_includes(self, source: SourceFile) -> list[Include]:
        """The includes that the AMD build would look for outside the repository."""
        return [
            include
            for include in source.includes
            if self.graph.resolve(source, include) is None and not self.is_nvidia_only(source, include.start)
        ]

    def sources(self, paths: list[str]) -> list[SourceFile]:
        return [source for path in paths if (source := self.tree.get(path))]

    def cuda_names(self, source: SourceFile) -> list[NameUse]:
        """Uses of CUDA's names: not the project's own, whatever they are called."""
        return self.once(("uses", source.path), lambda: self._uses(source))

    def _mentions(self, source: SourceFile) -> list[NameUse]:
        def find() -> list[NameUse]:
            found = self._candidate.finditer(source.code)
            return [NameUse(self.names[match[0]], *match.span()) for match in found if match[0] in self.names]

        return self.once(("mentions", source.path), find)

    def _declared(self, source: SourceFile) -> set[str]:
        return self.once(
            ("declared", source.path),
            lambda: {use.name.cuda for use in self._mentions(source) if is_declared_at(source, use.start, use.end)},
        )

    def _uses(self, source: SourceFile) -> list[NameUse]:
        mentions = self._mentions(source)
        if not mentions:
            return []
        visible = self.graph.closure([source.path])
        own = {name for other in self.sources(visible) for name in self._declared(other)}
        # A header also sees the macros of the files that include it.
        for includer in self.sources(self.graph.dependents([source.path])[1:]):
            macros = (
                each.argument.replace("(", " ").split()[:1] for each in includer.directives if each.keyword == "define"
            )
            own.update(words[0] for words in macros if words)
        return [
            use
            for use in mentions
            if use.name.cuda not in own
            and not is_member(source, use.start)
            and not is_pasted(source, use.start, use.end)
            and not self.is_nvidia_only(source, use.start)
        ]
