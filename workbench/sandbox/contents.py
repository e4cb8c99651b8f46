"""What a copy of the repository is made of."""

import mmap
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.storage import cache
from workbench.text.changes import Change
from workbench.text.file import decode, digest
from workbench.text.paths import BUILD_FOLDER
from workbench.text.tree import stamp_of

Texts = Mapping[str, str | None]  # by path; none for a file that is left out

_OBJECT_SUFFIXES = (".d", ".o", ".ptx", ".cubin", ".fatbin", ".hsaco", ".gch")
_PRODUCT_STARTS = (b"\x7fELF", b"!<arch>", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB")
# CMake's state holds the work tree's absolute paths, so a copy has to be configured afresh.
_BUILD_STATE = ("CMakeCache.txt", "CMakeFiles", BUILD_FOLDER)
_MARKS_OF_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta", ".package-lock.json")


def is_product(file: Path) -> bool:
    """Whether a compiler has made it, and so for one target."""
    if file.suffix in _OBJECT_SUFFIXES:
        return True
    try:
        with file.open("rb") as stream:
            return stream.read(32).startswith(_PRODUCT_STARTS)
    except OSError:
        return False


def _is_leftover(file: Path) -> bool:
    """An object, or a program with kernels. A library or another program may be something that the build needs."""
    if file.suffix in _OBJECT_SUFFIXES:
        return True
    if file.suffix == ".a" or ".so" in file.suffixes or not (os.access(file, os.X_OK) and is_product(file)):
        return False
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as content:
        return any(content.rfind(section) >= 0 for section in (b".nv_fatbin", b".hip_fatbin"))


def _walk(root: Path, folder: str, tracked: Collection[str], folders: Collection[str]) -> Iterator[tuple[str, bool]]:
    """The untracked paths, each with whether it is only to be linked. A folder's ends in a slash."""
    for entry in os.scandir(root / folder):
        path = folder + entry.name
        if path in tracked or (entry.name in _BUILD_STATE and path not in folders):
            continue
        if entry.is_symlink():
            yield path, False
        elif entry.name == ".git" or not os.access(entry, os.R_OK):
            yield path, True
        elif not entry.is_dir():
            if not (entry.is_file() and _is_leftover(root / path)):
                yield path, not entry.is_file()
        elif path not in folders and any((root / path / mark).exists() for mark in _MARKS_OF_ENVIRONMENTS):
            yield path, True
        else:
            yield f"{path}/", False
            yield from _walk(root, f"{path}/", tracked, folders)


@dataclass(frozen=True)
class Contents:
    root: Path
    tracked: Sequence[str]
    untracked: Sequence[str] = ()  # a folder's path ends in a slash
    linked: Sequence[str] = ()  # these are read where they are
    replaced: Texts = field(default_factory=dict)

    @classmethod
    def of_work_tree(cls, root: Path, tracked: Sequence[str], *, has_git: bool = True) -> "Contents":
        """With all that a build or a run may need, such as an ignored config.h or downloaded data."""
        folders = {path[:end] for path in tracked for end, letter in enumerate(path) if letter == "/"}
        found = sorted(_walk(root, "", set(tracked), folders))
        linked = [path for path, is_linked in found if is_linked and (has_git or not path.endswith(".git"))]
        return cls(root, tracked, [path for path, is_linked in found if not is_linked], linked)

    @property
    def files(self) -> list[str]:
        paths = dict.fromkeys([*self.tracked, *self.untracked, *self.replaced])
        return [path for path in paths if not path.endswith("/") and self.replaced.get(path, "") is not None]

    def text_of(self, path: str) -> str | None:
        file = self.root / path
        return self.replaced[path] if path in self.replaced else decode(file.read_bytes()) if file.is_file() else None

    def with_changes(self, changes: Iterable[Change]) -> "Contents":
        return self.with_texts({each.path: each.after for each in changes})

    def with_texts(self, texts: Texts) -> "Contents":
        return replace(self, replaced={**self.replaced, **texts})

    def key(self, *more: object) -> str:
        versions = [
            (path, digest(text) if (text := self.replaced.get(path)) is not None else stamp_of(self.root / path))
            for path in self.files
        ]
        return cache.key_of(sorted(versions), self.untracked, self.linked, more)
