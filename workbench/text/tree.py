"""The tracked files of a work tree, read on demand and cached until they change on disk."""

import os
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Self, TypeVar, cast

from workbench.text.file import TextFile, decode
from workbench.text.paths import is_compat

MAX_FILE_BYTES = 16 * 2**20
MAX_LINE_BYTES = 2**20
_KEPT_CHARACTERS = 24 * 2**20

Stamp = tuple[int, int, int, int] | None
T = TypeVar("T")
F = TypeVar("F", bound=TextFile)


class UnreadableError(Exception):
    """The file is there but cannot be analysed. The message has the cause and the way out."""


def stamp_of(file: str | Path) -> Stamp:
    """Differs whenever the file may have changed; None where there is no file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class _ReadCache(Generic[F]):
    """What has been read, up to a limit: the oldest file makes room. Threads share it."""

    def __init__(self) -> None:
        self.files: dict[str, tuple[Stamp, F]] = {}
        self.summaries: dict[tuple[str, object], tuple[Stamp, Any]] = {}
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, stamp: Stamp, source: F) -> None:
        with self._lock:
            self._drop(source.path)
            while self.files and self._size > _KEPT_CHARACTERS:
                self._drop(next(iter(self.files)))
            self.files[source.path] = stamp, source
            self._size += len(source.text)

    def _drop(self, path: str) -> None:
        if kept := self.files.pop(path, None):
            self._size -= len(kept[1].text)


class FileTree(Generic[F]):
    file_type: type[F]

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root
        self.paths = frozenset(paths)
        self.touched: set[str] = set()  # the files that have been asked for, to tell what a result rests on
        self._prefix = f"{root}/"
        self._cache: _ReadCache[F] = _ReadCache()
        self._stamps: dict[str, Stamp] | None = None
        self._unwritten: dict[str, F] = {}

    def with_paths(self, paths: Iterable[str]) -> Self:
        """The same work tree with other files tracked; what has been read is not read again."""
        tree = type(self)(self.root, paths)
        tree._cache = self._cache
        return self if tree.paths == self.paths else tree

    def with_texts(self, texts: Mapping[str, str]) -> Self:
        """As it will be once those are written and tracked. Only `stamp` knows nothing of the texts."""
        tree = type(self)(self.root, self.paths.union(texts))
        tree._cache = self._cache
        tree._unwritten = self._unwritten | {path: self.file_type(path, text) for path, text in texts.items()}
        return tree

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.paths)

    def under(self, folder: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        """In order. The cost follows the folder's size, and not the repository's."""
        paths = self._sorted
        if folder:  # "0" is the character after "/"
            paths = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
        return [path for path in paths if path.endswith(suffixes)]

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._sorted:
            index[path.rpartition("/")[2]].append(path)
        return dict(index)

    @cached_property
    def compat_files(self) -> list[str]:
        return list(filter(is_compat, self._sorted))

    def stamp(self, path: str) -> Stamp:
        if self._stamps is None:
            return stamp_of(self._prefix + path)
        if path not in self._stamps:
            self._stamps[path] = stamp_of(self._prefix + path)
        return self._stamps[path]

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Meanwhile, the disk is asked about each file only once. That is for a tree that one thread uses."""
        self._stamps = {}
        try:
            yield
        finally:
            self._stamps = None

    def summary(self, path: str, summarise: Callable[[str], T]) -> T:
        """Something small that follows from a file's text. It is kept when the text is not."""
        if path in self._unwritten:
            return summarise(self._unwritten[path].text)
        stamp, key = self.stamp(path), (path, summarise)
        if (kept := self._cache.summaries.get(key)) is None or kept[0] != stamp:
            try:
                text = self._on_disk(path, stamp).text if stamp else ""
            except UnreadableError:
                text = ""
            kept = self._cache.summaries[key] = stamp, summarise(text)
        return cast(T, kept[1])

    def read(self, path: str) -> F | None:
        """The file as it is on disk now, or None where there is none."""
        self.touched.add(path)
        if path in self._unwritten:
            return self._unwritten[path]
        stamp = self.stamp(path)
        # A leftover in hip_compat/ supplies nothing to a clone.
        if stamp is None or (path not in self.paths and is_compat(path)):
            return None
        return self._on_disk(path, stamp)

    def _on_disk(self, path: str, stamp: tuple[int, int, int, int]) -> F:
        if (kept := self._cache.files.get(path)) and kept[0] == stamp:
            return kept[1]
        source = self.file_type(path, self._load(path, size=stamp[2]))
        self._cache.keep(stamp, source)
        return source

    def _load(self, path: str, size: int) -> str:
        if size > MAX_FILE_BYTES:
            raise UnreadableError(
                f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB: split it, or port it by hand"
            )
        try:
            with open(self._prefix + path, "rb", buffering=0) as file:
                data = file.read()
        except OSError as error:
            raise UnreadableError(f"{path} cannot be read ({error.strerror}): check its permissions") from error
        if b"\0" in data:
            raise UnreadableError(f"{path} is UTF-16 or binary, which hipcc cannot read: save it as UTF-8")
        if len(data) > MAX_LINE_BYTES and max(map(len, data.split(b"\n"))) > MAX_LINE_BYTES:
            raise UnreadableError(
                f"{path} has a line over the limit of {MAX_LINE_BYTES >> 20} MiB: break it up, or exclude the file"
            )
        return decode(data)

    def get(self, path: str) -> F | None:
        """As `read`, for callers to whom an unreadable file is as good as none."""
        try:
            return self.read(path)
        except UnreadableError:
            return None
