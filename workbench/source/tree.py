"""The tracked files of a work tree, read on demand and cached until they change on disk."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from workbench.source.text import decode
from workbench.source.tokens import SourceFile

GPU_SUFFIXES = (".cu", ".hip")
UNIT_SUFFIXES = (*GPU_SUFFIXES, ".c", ".cc", ".cpp", ".cxx", ".C", ".c++")
HEADER_SUFFIXES = (".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".cuinc")
SOURCE_SUFFIXES = UNIT_SUFFIXES + HEADER_SUFFIXES
COMPAT_FOLDER = "hip_compat"
MAX_FILE_BYTES = 16 * 2**20
MAX_LINE_BYTES = 2**20

Stamp = tuple[int, int, int, int] | None


class UnreadableError(Exception):
    """The file is there but cannot be analysed. The message has the cause and the way out."""


def is_inside(path: str, folder: str) -> bool:
    """Both are paths from the repository's root; the root itself is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")


def is_compat(path: str) -> bool:
    """Whether a file is one that a port added."""
    return f"/{COMPAT_FOLDER}/" in f"/{path}"


def join(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """Nearest first, ending with the root."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


class Tree:
    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root
        self.paths = frozenset(paths)
        self._read: dict[str, tuple[Stamp, SourceFile]] = {}

    def with_paths(self, paths: Iterable[str]) -> "Tree":
        """The same work tree with other files tracked; what has been read is not read again."""
        tree = Tree(self.root, paths)
        tree._read = self._read
        return tree

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in sorted(self.paths):
            index[posixpath.basename(path)].append(path)
        return dict(index)

    def stamp(self, path: str) -> Stamp:
        """Differs whenever the file may have changed; None where there is no file."""
        try:
            status = (self.root / path).stat()
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def read(self, path: str) -> SourceFile | None:
        """The file as it is on disk now, or None where there is none."""
        stamp = self.stamp(path)
        if stamp is None:
            return None
        if (cached := self._read.get(path)) and cached[0] == stamp:
            return cached[1]
        if stamp[2] > MAX_FILE_BYTES:
            raise UnreadableError(
                f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB: split it, or port it by hand"
            )
        try:
            data = (self.root / path).read_bytes()
        except OSError as error:
            raise UnreadableError(f"{path} cannot be read ({error.strerror}): check its permissions") from error
        if b"\0" in data:
            raise UnreadableError(f"{path} is UTF-16 or binary, which hipcc cannot read: save it as UTF-8")
        if len(data) > MAX_LINE_BYTES and max(map(len, data.split(b"\n"))) > MAX_LINE_BYTES:
            raise UnreadableError(
                f"{path} has a line over the limit of {MAX_LINE_BYTES >> 20} MiB: break it up, or exclude the file"
            )
        source = SourceFile(path, decode(data))
        self._read[path] = stamp, source
        return source

    def get(self, path: str) -> SourceFile | None:
        """As `read`, for callers to whom an unreadable file is as good as none."""
        try:
            return self.read(path)
        except UnreadableError:
            return None
