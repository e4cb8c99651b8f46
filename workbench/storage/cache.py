"""Results that take long to work out, kept in the user's cache folder. Any of it may be missing, damaged or deleted."""

import atexit
import gzip
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from workbench.text.file import digest
from workbench.text.tree import stamp_of


def user_cache() -> Path:
    return platformdirs.user_cache_path("hipwb")


def cache_of(root: Path) -> Path:
    """A repository's own folder, outside its work tree."""
    return user_cache() / f"{root.name}-{digest(str(root), 4)}"


def writable_cache_of(root: Path) -> Path:
    return writable_or_temporary(cache_of(root))


def writable_user_cache() -> Path:
    return writable_or_temporary(user_cache())


def writable_or_temporary(folder: Path) -> Path:
    """Where that is read-only, a folder that is good for this process."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return _temporary_folder()


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="hipwb-")
    atexit.register(_remove_if_empty, folder)  # a report or a copied text has been named to the user
    return Path(folder)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)


def key_of(*parts: object) -> str:
    """For parts that print the same in every process, as sets do not. No other release has the same keys."""
    return digest(repr((_release(), parts)))


@cache
def _release() -> str:
    """By the engine's files, since a checkout changes without a new version number."""
    walked = os.walk(Path(__file__).parent.parent)
    files = (f"{folder}/{name}" for folder, _, names in walked if "__pycache__" not in folder for name in names)
    return digest(repr([sys.version, *map(stamp_of, sorted(files))]))


def draft_of(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file.with_name(f".{file.name}.{os.getpid()}-{threading.get_ident()}")


def store(file: Path, key: str, parts: Iterable[object]) -> None:
    """Each part is pickled alone, which bounds the memory for it. gzip is there for its checksum."""
    with suppress(OSError):
        draft = draft_of(file)
        try:
            with gzip.open(draft, "wb", compresslevel=0) as stream:
                for part in (key, *parts):
                    pickle.dump(part, stream)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def load(file: Path, key: str) -> list[Any]:
    """The parts that were stored under this key, or none."""
    parts = []
    try:
        with gzip.open(file) as stream:
            is_current = pickle.load(stream) == key
            while is_current and stream.peek(1):
                parts.append(pickle.load(stream))
    except Exception:  # a damaged pickle may raise anything
        return []
    return parts
