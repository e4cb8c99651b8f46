"""Which of the repository's files include which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from workbench.cxx.tokens import Include, SourceFile
from workbench.cxx.tree import Tree
from workbench.text.paths import SOURCE_SUFFIXES, is_compat, is_inside, join

T = TypeVar("T")
_INCLUDED_NAME = re.compile(r'include\s*[<"](?:[^>"\n]*/)?([^>"\n/]+)[>"]')
_DEFINED_NAME = re.compile(r"define[\s\\]+(\w+)")


def _names_in(text: str) -> tuple[str, ...]:
    """Of the files that it may include, and of the macros that it may define, after a #."""
    return tuple({*_INCLUDED_NAME.findall(text), *map("#".__add__, _DEFINED_NAME.findall(text))})


class IncludeGraph:
    """Answers lazily and remembers, so make a new one when files have changed."""

    def __init__(self, tree: Tree, scope: str, include_folders: Callable[[str], Sequence[str]]) -> None:
        self._tree = tree
        self._scope = scope
        self._include_folders = include_folders
        self._closures: dict[tuple[str, ...], list[str]] = {}
        self._including: dict[str, defaultdict[str, list[str]]] = {}  # by a file's name, then by its path
        self._resolved: dict[tuple[str, str, bool], str | None] = {}
        self._included: dict[str, list[str]] = {}

    def resolve(self, source: SourceFile, include: Include) -> str | None:
        """The tracked file that an #include names; None for a system header, or the port's shim for one."""
        if (key := (source.path, include.header, include.quoted)) not in self._resolved:
            path = self._search(source, include)
            self._resolved[key] = None if path is None or is_compat(path) else path
        return self._resolved[key]

    def _search(self, source: SourceFile, include: Include) -> str | None:
        name = include.header.rpartition("/")[2]
        if name not in self._tree.by_name:
            return None
        if include.quoted and (path := join(posixpath.dirname(source.path), include.header)) in self._tree.paths:
            return path
        # A header from outside is compiled with the opened project's flags.
        borrowed = () if is_inside(source.path, self._scope) else self._include_folders(join(self._scope, "-"))
        for folder in (*self._include_folders(source.path), *borrowed):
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
        """The files that include `path` directly: those in scope, and those that these bring in from outside."""
        if is_inside(path, self._scope):
            return self._including_in_scope(path)
        return [*self._including_in_scope(path), *(each for each in self._outside if path in self.included_by(each))]

    @cached_property
    def _outside(self) -> list[str]:
        reached = self.closure(self._tree.under(self._scope, SOURCE_SUFFIXES))
        return [path for path in reached if not is_inside(path, self._scope)]

    def _including_in_scope(self, path: str) -> list[str]:
        if (name := posixpath.basename(path)) not in self._including:
            includers = self._including[name] = defaultdict(list)
            for other in self._mentions.get(name, []):
                for included in set(self.included_by(other)):
                    includers[included].append(other)
        return self._including[name].get(path, [])

    def may_define(self, macro: str) -> list[str]:
        """The files in scope whose text, comments and all, has a #define of it."""
        return self._mentions.get(f"#{macro}", [])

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
        for path in self._tree.under(self._scope, SOURCE_SUFFIXES):
            for name in self._tree.summary(path, _names_in):
                index[name].append(path)
        return index


def reach(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for path in order:
        for other in neighbours(path):
            if other not in seen:
                seen.add(other)
                order.append(other)
    return order
