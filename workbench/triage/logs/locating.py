"""From a path in a log to a tracked file: from another machine, a build folder or a generated copy."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property

from workbench.cxx.tree import Tree
from workbench.model import Location
from workbench.text.file import split_lines
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.toolchain.diagnostic import Frame
from workbench.triage.logs import torch_copies

_INSTALLED = re.compile(
    r"/usr/(local/)?(include|lib|lib64|share|bin)/|/opt/(rocm|cuda|rh|intel|nvidia)|/usr/local/cuda"
    r"|.*/(site|dist)-packages/|.*/include/(hip|hipcub|rocprim|c\+\+)/|.*/lib/clang/|.*/share/cmake|.*conda.*/include/"
)


def _gist(line: str) -> str:
    """What stays of a line when it is re-indented or renamed for HIP."""
    return re.sub(r"\s+|cuda|hip|CUDA|HIP", "", line)


def _shared_tail(one: str, other: str) -> int:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(one.count("/"), other.count("/")) + 1)


class Locator:
    def __init__(
        self, tree: Tree, roots: tuple[str, ...], folder: str, text_of: Callable[[str], str], chosen: Mapping[str, str]
    ) -> None:
        """`roots` are the repository's absolute names, `folder` is where the build started, `text_of` gives a file
        as it was built, and `chosen` holds a person's answers to which file a path means."""
        self._tree = tree
        self._roots = roots
        self._folder = folder
        self._text_of = text_of
        self._chosen = chosen
        self._gists: dict[str, list[str]] = {}

    @cached_property
    def _copies(self) -> dict[str, list[tuple[str, str]]]:
        """By a copy's file name: its path, and its source's."""
        index = defaultdict(list)
        for path in sorted(self._tree.paths):
            if path.endswith(SOURCE_SUFFIXES):
                copy = torch_copies.copy_path(path)
                index[posixpath.basename(copy)].append((copy, path))
        return index

    def locate(self, frame: Frame, folder: str = "") -> list[Location]:
        """The places that fit best: none for a file that is not the repository's, several where nothing decides."""
        written = posixpath.normpath(frame.path.replace("\\", "/"))
        fits = self._exact(written, folder) or self._by_name(posixpath.normpath(posixpath.join(folder, written)))
        if not fits and " " in written and not written.startswith("/"):  # the words before it may be prose
            fits = self._by_name(written.rpartition(" ")[2])
        places = [self._place(frame, path, is_copy) for path, is_copy in fits]
        if answered := [place for place, _ in places if place.path == self._chosen.get(frame.path)]:
            return answered
        return [place for place, confirmed in places if confirmed] or [place for place, _ in places]

    def _exact(self, written: str, folder: str) -> list[tuple[str, bool]]:
        for root in self._roots:
            absolute = posixpath.normpath(posixpath.join(root, self._folder, folder, written))
            path = posixpath.relpath(absolute, root)
            if os.path.islink(link := self._tree.root / path):  # such as main.cu, to have nvcc compile main.cpp
                path = os.path.relpath(os.path.realpath(link), os.path.realpath(self._tree.root))
            if path in self._tree.paths and not torch_copies.is_copy(self._text_of(path)):
                return [(path, False)]
        return []

    def _by_name(self, written: str) -> list[tuple[str, bool]]:
        is_here = any(written.startswith(root + "/") for root in self._roots if root != "/")
        if _INSTALLED.match(written) and (not is_here or "-packages/" in written):
            return []
        name = posixpath.basename(written)
        named = [(path, path, False) for path in self._tree.by_name.get(name, [])]
        candidates = [*(each for each in named if not torch_copies.is_copy(self._text_of(each[0])))]
        candidates += [(copy, path, True) for copy, path in self._copies.get(name, [])]
        by_fit = defaultdict(list)
        for spelled, path, is_copy in candidates:
            shared = _shared_tail(written, spelled)
            by_fit[shared, shared == spelled.count("/") + 1 and written.startswith("/"), not is_copy].append(
                (path, is_copy)
            )
        return by_fit[max(by_fit)] if by_fit else []

    def _place(self, frame: Frame, path: str, is_copy: bool) -> tuple[Location, bool]:
        """The place, and whether the quoted line confirms it. A log may come from an older commit."""
        line = (
            max(frame.line - torch_copies.lines_added(self._text_of(path)), 1) if is_copy and frame.line else frame.line
        )
        wanted = _gist(frame.excerpt).strip(".")
        if len(wanted) > 3:
            if path not in self._gists:
                self._gists[path] = [_gist(text) for text in split_lines(self._text_of(path))]
            same = [number for number, gist in enumerate(self._gists[path], 1) if wanted in gist]
            if same:
                nearest = min(same, key=lambda number: abs(number - line))
                return Location(path, nearest, 0 if is_copy else frame.column), True
        return Location(path, line, 0 if is_copy else frame.column), False
