"""Which of the repository's files include which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from workbench.source.tokens import Include, SourceFile
from workbench.source.tree import SOURCE_SUFFIXES, Tree, is_compat, is_inside, join

T = TypeVar("T")
_INCLUDED_NAME = re.compile(r'include\s*[<"](?:[^>"\n]*/)?([^>"\n/]+)[>"]')


class IncludeGraph:
    """Answers lazily and remembers, so make a new one when files have changed."""

    def __init__(self, tree: Tree, scope: str, include_folders: Callable[[str], Sequence[str]]) -> None:
        self._tree = tree
        self._scope = scope
        self._include_folders = include_folders
        self._closures: dict[tuple[str, ...], list[str]] = {}
        self._included: dict[str, list[str]] = {}

    def resolve(self, source: SourceFile, include: Include) -> str | None:
        """The tracked file that an #include names; None for a system header, or the port's stand-in for one."""
        path = self._search(source, include)
        return None if path is None or is_compat(path) else path

    def _search(self, source: SourceFile, include: Include) -> str | None:
        name = posixpath.basename(include.header)
        if name not in self._tree.by_name:
            return None
        beside = [posixpath.dirname(source.path)] if include.quoted else []
        for folder in (*beside, *self._include_folders(source.path)):
            if (path := join(folder, include.header)) in self._tree.paths:
                return path
        if not include.quoted and name == include.header:
            return None
        # The build's -I flags are not always legible, so take the one nearest file of that name.
        by_nearness = defaultdict(list)
        for path in self._tree.by_name[name]:
            if f"/{path}".endswith(f"/{include.header}"):
                by_nearness[len(posixpath.commonpath([path, source.path]))].append(path)
        nearest = by_nearness[max(by_nearness)] if by_nearness else []
        return nearest[0] if len(nearest) == 1 else None

    def included_by(self, path: str) -> list[str]:
        """The files that `path` includes directly."""
        if path not in self._included:
            source = self._tree.get(path)
            resolved = [self.resolve(source, include) for include in source.includes] if source else []
            self._included[path] = [found for found in resolved if found]
        return self._included[path]

    def including(self, path: str) -> list[str]:
        """The files in scope that include `path` directly."""
        return [other for other in self._mentions.get(posixpath.basename(path), []) if path in self.included_by(other)]

    def closure(self, paths: Iterable[str]) -> list[str]:
        """The files, and all that they include."""
        key = tuple(paths)
        if key not in self._closures:
            self._closures[key] = reach(key, self.included_by)
        return list(self._closures[key])

    def dependents(self, paths: Iterable[str]) -> list[str]:
        """The files, and all that include them."""
        return reach(paths, self.including)

    @cached_property
    def _mentions(self) -> dict[str, list[str]]:
        """A quick index that may name too many, so that not every file has to be tokenised."""
        index = defaultdict(list)
        for path in sorted(self._tree.paths):
            if path.endswith(SOURCE_SUFFIXES) and is_inside(path, self._scope) and (source := self._tree.get(path)):
                for name in set(_INCLUDED_NAME.findall(source.text)):
                    index[name].append(path)
        return index


def reach(starts: Iterable[T], neighbours: Callable[[T], list[T]]) -> list[T]:
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for path in order:
        fresh = [other for other in dict.fromkeys(neighbours(path)) if other not in seen]
        seen.update(fresh)
        order.extend(fresh)
    return order
