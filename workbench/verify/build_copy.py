"""A copy of the repository, in which it is built and run. It is kept, and used again while the files are the same."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.buildsys.project import BUILD_FOLDER
from workbench.errors import WorkbenchError
from workbench.storage import cache
from workbench.text.changes import Change
from workbench.text.file import digest, encode
from workbench.text.tree import Stamp, stamp_of

MAX_COPY_BYTES = 4 * 2**30

_MARKS_OF_TOOLS = ("CMakeCache.txt", "pyvenv.cfg", "conda-meta")
_PRODUCT_STARTS = (b"\x7fELF", b"!<arch>", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB")
_LONG_AGO = (86_400, 86_400)


def is_product(file: Path) -> bool:
    """Of a compiler, and so made for one target."""
    if file.suffix in (".d", ".o", ".ptx", ".cubin", ".fatbin", ".hsaco") or file.is_symlink() or not file.is_file():
        return not file.is_symlink()
    with file.open("rb") as stream:
        return stream.read(32).startswith(_PRODUCT_STARTS)


def inputs_among(root: Path, untracked: Iterable[str]) -> list[str]:
    """Those untracked files that a build or a run may need, such as downloaded data."""
    paths = list(untracked)
    marked = {path.partition(mark)[0] for path in paths for mark in _MARKS_OF_TOOLS if mark in path} - {""}
    folders = tuple(marked)
    kept = (path for path in paths if f"/{BUILD_FOLDER}/" not in f"/{path}" and not path.startswith(folders))
    return [path for path in kept if not path.endswith(_MARKS_OF_TOOLS) and not is_product(root / path)]


@dataclass(frozen=True)
class Contents:
    root: Path
    tracked: Sequence[str]
    untracked: Sequence[str]
    replaced: Mapping[str, str] = field(default_factory=dict)  # texts, by path

    def with_changes(self, changes: Sequence[Change]) -> "Contents":
        texts = {each.path: each.after for each in changes if each.after is not None}
        return replace(self, tracked=list(dict.fromkeys([*self.tracked, *texts])), replaced={**self.replaced, **texts})

    def key(self, *more: object) -> str:
        stamps = [(path, stamp_of(self.root / path)) for path in (*self.tracked, *self.untracked)]
        unchanged = [each for each in stamps if each[0] not in self.replaced]
        return cache.key_of(unchanged, sorted((path, digest(text)) for path, text in self.replaced.items()), more)


class BuildCopy:
    def __init__(self, home: Path, name: str) -> None:
        self.home = home
        self.root = home / "copy" / name
        self._state = home / "built"

    def _stamps(self) -> dict[str, Stamp]:
        return {str(file.relative_to(self.root)): stamp_of(file) for file in self._files()}

    def files(self) -> list[str]:
        return list(self._stamps())

    def _files(self) -> Iterator[Path]:
        return (Path(folder, name) for folder, _, names in os.walk(self.root) for name in names)

    def fill(self, contents: Contents) -> None:
        paths = [path for path in (*contents.tracked, *contents.untracked) if os.path.lexists(contents.root / path)]
        if sum((contents.root / path).lstat().st_size for path in paths) > MAX_COPY_BYTES:
            raise WorkbenchError(
                f"the repository is over {MAX_COPY_BYTES >> 30} GiB with its untracked files, too large to copy: "
                "move large data out of it, and name that by its absolute path"
            )
        self._state.unlink(missing_ok=True)
        shutil.rmtree(self.root.parent, ignore_errors=True)
        self.root.mkdir(parents=True)
        for path in paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(contents.root / path, self.root / path, follow_symlinks=False)
        for path in set(contents.untracked).intersection(paths):
            os.utime(self.root / path, _LONG_AGO, follow_symlinks=False)  # so that a build makes its own again
        for path, text in contents.replaced.items():
            (file := self.root / path).parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)  # it may be a link that leads out of the copy
            file.write_bytes(encode(text))

    def note_built(self, key: str) -> None:
        folders = {folder for folder, _, _ in os.walk(self.root)}
        cache.store(self._state, key, [self._stamps(), folders])

    def written_since_build(self, key: str) -> list[str]:
        built: dict[str, Stamp] = next(iter(cache.load(self._state, key)), {})
        return sorted(path for path, stamp in self._stamps().items() if built.get(path) != stamp)

    def reset(self, key: str) -> bool:
        """To what that build has left. False where a run has changed or removed some of that."""
        if not (state := cache.load(self._state, key)):
            return False
        (built, folders), now = state, self._stamps()
        for path in now.keys() - built.keys():
            (self.root / path).unlink()
        for folder in {folder for folder, _, _ in os.walk(self.root)} - folders:
            shutil.rmtree(folder, ignore_errors=True)
        return all(now.get(path) == stamp for path, stamp in built.items())
