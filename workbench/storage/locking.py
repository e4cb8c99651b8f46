"""Keeps other processes out of what is being written."""

from contextlib import AbstractContextManager
from pathlib import Path


def file_lock(file: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # slow to import, and most commands need no lock

    return FileLock(file)
