"""A copy of the repository that is brought up to date file by file.

It lies under the repository's own absolute path, in a tree whose other names are links to the real ones. So a relative
path that leaves the copy finds what it would find from the work tree, and dropping one prefix gives the user's paths.
"""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from workbench.sandbox.contents import Contents, is_product
from workbench.storage import cache
from workbench.text.file import digest, encode
from workbench.toolchain.launcher import Launcher

MAX_COPIED_BYTES = 2**30  # past this, the largest files are read where they are

_LONG_AGO = (86_400, 86_400)
Stamp = tuple[int, int, int, int]


class _Kind(Enum):
    FOLDER = auto()
    LINK = auto()
    FILE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class _Source:
    kind: _Kind
    version: object = None  # a link's target, a file's stamp, or a text's digest


_FOLDER = _Source(_Kind.FOLDER)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def stamps_under(folder: Path) -> dict[str, Stamp | None]:
    """By absolute path, without following links. A folder has none."""
    found: dict[str, Stamp | None] = {}
    folders = [str(folder)]
    for each in folders:
        with suppress(OSError):
            for entry in os.scandir(each):
                is_folder = entry.is_dir(follow_symlinks=False)
                found[entry.path] = None if is_folder else _stamp(entry.stat(follow_symlinks=False))
                folders += [entry.path] * is_folder
    return found


def remove(path: str | Path) -> None:
    """Also a folder that a build has made read-only."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, stat.S_IRWXU)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _may_be_another_builds(file: Path, *, is_tracked: bool) -> bool:
    return is_product(file) or not (is_tracked or file.suffix or "akefile" in file.name)


class Copy:
    def __init__(self, home: Path, repository: Path, launcher: Launcher) -> None:
        self.tree = home / "tree"
        self.root = self.tree / launcher.there(repository).lstrip("/")
        self._repository = repository
        self._launcher = launcher
        self._state = home / "copied"

    def _surroundings(self) -> Iterator[tuple[Path, _Source]]:
        here, copy, there = self._repository, self.root, self._launcher.there
        while copy != self.tree:
            yield copy, _FOLDER
            if there(here.parent) == os.path.dirname(there(here)):
                with suppress(OSError):
                    for name in set(os.listdir(here.parent)) - {here.name, copy.name}:
                        yield copy.parent / name, _Source(_Kind.LINK, there(here.parent / name))
            here, copy = here.parent, copy.parent

    def _link(self, target: str) -> _Source:
        """An absolute link into the work tree leads into the copy."""
        if Path(target).is_relative_to(self._repository):
            target = self._launcher.there(self.root / Path(target).relative_to(self._repository))
        return _Source(_Kind.LINK, target)

    def _sources(self, contents: Contents) -> Iterator[tuple[str, _Source]]:
        root, files = contents.root, []
        yield from ((path, _FOLDER) for path in contents.untracked if path.endswith("/"))
        yield from ((path, _Source(_Kind.LINK, self._launcher.there(root / path))) for path in contents.linked)
        for path in contents.files:
            if (text := contents.replaced.get(path)) is not None:
                yield path, _Source(_Kind.TEXT, digest(text))
            elif os.path.islink(root / path):
                yield path, self._link(os.readlink(root / path))
            elif os.path.isfile(root / path):
                files.append((os.stat(root / path), path))
        room = MAX_COPIED_BYTES
        for status, path in sorted(files, key=lambda each: each[0].st_size):
            room -= status.st_size
            is_copied = room >= 0
            version = _stamp(status) if is_copied else self._launcher.there(root / path)
            yield path, _Source(_Kind.FILE if is_copied else _Kind.LINK, version)

    def _make(self, file: Path, source: _Source, contents: Contents) -> None:
        remove(file)
        file.parent.mkdir(parents=True, exist_ok=True)
        if source.kind is _Kind.FOLDER:
            return file.mkdir()
        if source.kind is _Kind.LINK:
            return file.symlink_to(str(source.version))
        path = str(file.relative_to(self.root))
        if source.kind is _Kind.FILE:
            shutil.copy2(contents.root / path, file)
            return None
        text = contents.replaced[path] or ""
        file.write_bytes(encode(text))
        return file.chmod(0o755 if text.startswith("#!") or os.access(contents.root / path, os.X_OK) else 0o644)

    def _known(self) -> dict[str, tuple[_Source, Stamp | None]]:
        return next(iter(cache.load(self._state, cache.key_of(str(self.root)))), {})

    def _wanted(self, contents: Contents) -> dict[str, _Source]:
        wanted = {str(path): source for path, source in self._surroundings()}
        inside = {str(self.root / path): source for path, source in self._sources(contents)}
        wanted |= inside
        # Never a link, through which filling the copy would change what lies behind it.
        for path in inside:
            while wanted.get(path := os.path.dirname(path)) != _FOLDER:
                wanted[path] = _FOLDER
        return wanted

    def outdated(self, contents: Contents) -> list[str] | None:
        """The repository's files that differ from the copy's. None where there is no copy."""
        known, wanted = {path: source for path, (source, _) in self._known().items()}, self._wanted(contents)
        changed = {path for path, source in known.items() ^ wanted.items() if source.kind is not _Kind.FOLDER}
        inside = (path.removeprefix(f"{self.root}/") for path in changed if path.startswith(f"{self.root}/"))
        return sorted(inside) if known else None

    def fill(self, contents: Contents, *, keeps_products: bool = False) -> None:
        known, wanted, present = self._known(), self._wanted(contents), stamps_under(self.tree)
        self._state.unlink(missing_ok=True)
        for path in (present.keys() & known.keys() if keeps_products else present.keys()) - wanted.keys():
            remove(path)
        tracked, filled = {str(self.root / path) for path in contents.tracked}, {}
        for path, source in sorted(wanted.items()):
            earlier, stamp = known.get(path, (None, None))
            if source.kind is _Kind.FOLDER:
                if path not in present or present[path]:
                    self._make(Path(path), source, contents)
            elif source != earlier or path not in present or not (keeps_products or present[path] == stamp):
                self._make(Path(path), source, contents)
                # Make goes by times, and cannot tell that a program came from nvcc or is for another target.
                if source.kind is _Kind.FILE and _may_be_another_builds(Path(path), is_tracked=path in tracked):
                    os.utime(path, _LONG_AGO)
                elif source.kind is _Kind.FILE and keeps_products:
                    os.utime(path)
                stamp = _stamp(os.lstat(path))
            filled[path] = source, stamp
        cache.store(self._state, cache.key_of(str(self.root)), [filled])

    def restore(self, paths: Sequence[str], contents: Contents) -> None:
        """Some of what `fill` has made, folders first. They look old, so that Make builds nothing again."""
        known = self._known()
        for path in paths:
            self._make(Path(path), source := known[path][0], contents)
            os.utime(path, _LONG_AGO, follow_symlinks=False)
            known[path] = source, None if source.kind is _Kind.FOLDER else _stamp(os.lstat(path))
        cache.store(self._state, cache.key_of(str(self.root)), [known])

    def filled(self) -> dict[str, Stamp | None]:
        """The stamps that `fill` has left."""
        return {path: stamp for path, (_, stamp) in self._known().items()}
