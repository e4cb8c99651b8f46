"""Where a file uses CUDA's names, as opposed to names of its own that are spelled the same."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from workbench.catalog.names import BEGINNINGS, Name, names_in
from workbench.cxx.definitions import is_declared_at, is_member, is_pasted
from workbench.cxx.macros import macros_of
from workbench.cxx.memo import Memo
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile


class NameUse(NamedTuple):
    name: Name
    start: int
    end: int


class CudaNames:
    def __init__(self, catalog: Mapping[str, Name], users_names: Iterable[str], preprocessor: Preprocessor) -> None:
        """`users_names` are those in the catalog that come from the settings, and so may begin with anything."""
        self.catalog = catalog
        self._beginnings = [*BEGINNINGS, *users_names]
        self._preprocessor = preprocessor
        self._once = Memo()

    def uses(self, source: SourceFile) -> list[NameUse]:
        """In the code that the AMD build is meant to compile."""
        return self._once(("uses", source.path), lambda: self._find_uses(source))

    def _find_uses(self, source: SourceFile) -> list[NameUse]:
        mentions = self._mentions(source)
        if not mentions:
            return []
        own = self._defined_by_includers(source, {use.name.cuda for use in mentions})
        own.update(*map(self._declared, self._preprocessor.visible_from(source.path)))
        return [
            use
            for use in mentions
            if use.name.cuda not in own
            and not is_member(source, use.start)
            and not is_pasted(source, use.start, use.end)
            and not self._preprocessor.is_nvidia_only(source, use.start)
        ]

    def _mentions(self, source: SourceFile) -> list[NameUse]:
        def find() -> list[NameUse]:
            likely = " ".join([each[0] for each in names_in(source.vocabulary, self.catalog, self._beginnings)])
            found = names_in(source.code, self.catalog, filter(likely.__contains__, self._beginnings)) if likely else ()
            return [NameUse(self.catalog[match[0]], *match.span()) for match in found]

        return self._once(("mentions", source.path), find)

    def _declared(self, source: SourceFile) -> set[str]:
        """A declaration that only NVIDIA's build reads leaves the name CUDA's for the AMD build."""

        def find() -> set[str]:
            declared = (use for use in self._mentions(source) if is_declared_at(source, use.start, use.end))
            return {use.name.cuda for use in declared if not self._is_nvidias_typedef(source, use)}

        return self._once(("declared", source.path), find)

    def _is_nvidias_typedef(self, source: SourceFile, use: NameUse) -> bool:
        """A macro there may have its counterpart in a branch that the token pass cannot decide."""
        return not source.directive_at(use.start) and self._preprocessor.is_nvidia_only(source, use.start)

    def _defined_by_includers(self, source: SourceFile, names: set[str]) -> set[str]:
        """A header also sees the macros of the files that include it."""
        graph = self._preprocessor.graph
        definers = {path for name in names for path in graph.may_define(name)}
        includers = self._preprocessor.sources(
            definers.intersection(graph.dependents([source.path])[1:]) if definers else ()
        )
        return {macro.name for other in includers for _, macro in macros_of(other)}
