"""What the AMD build's preprocessor makes of a file: the branches that it skips, and the files that it reads."""

import re
from collections.abc import Iterable, Mapping

from workbench.catalog.headers import INCLUDE_GUARDS
from workbench.cxx.conditions import NVCC_MACROS, Branch, branches_of, evaluate, is_nvidia_only
from workbench.cxx.constants import Constants
from workbench.cxx.includes import IncludeGraph
from workbench.cxx.memo import Memo
from workbench.cxx.tokens import Include, SourceFile
from workbench.cxx.tree import Tree


def _earlier_branches(source: SourceFile, branch: Branch) -> list[Branch]:
    earlier = next((each for each in branches_of(source) if each.closing == branch.opening), None)
    return [earlier, *_earlier_branches(source, earlier)] if earlier else []


class Preprocessor:
    """Runs no compiler. It remembers its answers, so make a new one when files have changed."""

    def __init__(self, tree: Tree, graph: IncludeGraph, amd_macros: Mapping[str, int], *, is_torch: bool) -> None:
        self.graph = graph
        self.amd_macros = amd_macros
        self.is_torch = is_torch  # torch renames some of nvcc's macros before they are tested
        self.once = Memo()
        self._tree = tree
        self._nvidia_only: dict[str, list[Branch]] = {}
        self._hipcc_macros = {**amd_macros, **dict.fromkeys(NVCC_MACROS, 0)}

    def sources(self, paths: Iterable[str]) -> list[SourceFile]:
        return [source for path in paths if (source := self._tree.get(path))]

    def visible_from(self, path: str) -> list[SourceFile]:
        """The file, and all that it includes."""
        return self.once(("visible", path), lambda: self.sources(self.graph.closure([path])))

    def is_nvidia_only(self, source: SourceFile, offset: int) -> bool:
        """Whether the project means to keep this code from the AMD build."""
        if source.path not in self._nvidia_only:
            self._nvidia_only[source.path] = self._find_nvidia_only(source) if branches_of(source) else []
        branches = self._nvidia_only[source.path]
        return bool(branches) and any(offset in branch for branch in branches)

    def _find_nvidia_only(self, source: SourceFile) -> list[Branch]:
        macros = {**self.amd_macros, **self._unused_guards(source)}
        named = re.compile("|".join(macros))
        testing = [branch for branch in branches_of(source) if named.search(branch.condition)]
        found = [branch for branch in testing if is_nvidia_only(branch, macros)]
        # So are the branches before an #elif that the project has written for AMD.
        for each in (each for each in testing if named.search(each.opening.argument)):
            if each.opening.keyword.startswith("elif") and evaluate(each.condition, self._hipcc_macros):
                found += _earlier_branches(source, each)
        return found

    def is_dead_on_amd(self, source: SourceFile, offset: int) -> bool:
        """By the project's intent, or because a test of nvcc's macros fails there."""
        if not (branches := branches_of(source)):
            return False
        dead = self.once(
            ("dead", source.path),
            lambda: [each for each in branches if evaluate(each.condition, self._hipcc_macros) is False],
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

    def constants(self, source: SourceFile) -> Constants:
        """Those of the file and of what it includes."""
        return self.once(
            ("constants", source.path), lambda: Constants(self.visible_from(source.path), self.is_dead_on_amd)
        )

    def _unused_guards(self, source: SourceFile) -> dict[str, int]:
        """A shared header may have a part for each library, of which this project includes only some."""
        conditions = " ".join(branch.opening.argument for branch in branches_of(source))
        tested = {guard: headers[:2] for guard, headers in INCLUDE_GUARDS.items() if headers[0] and guard in conditions}
        users = self.sources(self.graph.closure(self.graph.dependents([source.path]))) if tested else []
        included = {include.header for user in users for include in user.includes}
        return {guard: 0 for guard, headers in tested.items() if included.isdisjoint(headers)}
