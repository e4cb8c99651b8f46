"""Keeps the files that runs have written, until the user removes them or they pass a size limit."""

import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from workbench.storage.cache import cache_of, writable_or_temporary

MAX_KEPT_BYTES = 4 * 2**30  # for one repository
_LATEST_KEPT = 4  # whatever their size: one verification has so many runs


def copy_into(folder: Path, files: Mapping[str, Path]) -> dict[str, Path]:
    """The names are from the repository's root. Those that lead out of it are put under `outside/`."""
    copies = {}
    for name, file in files.items():
        is_outside = name.startswith(("/", "../", "$TMPDIR/"))
        copy = folder / (f"outside/{name.replace('../', 'up/')}" if is_outside else name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copies[name] = Path(shutil.copy2(file, copy))
    return copies


def _remove_oldest(home: Path) -> None:
    room = MAX_KEPT_BYTES
    for age, folder in enumerate(sorted(home.iterdir(), key=os.path.getmtime, reverse=True)):
        room -= sum(file.lstat().st_size for file in folder.rglob("*"))
        if room < 0 and age >= _LATEST_KEPT:
            shutil.rmtree(folder, ignore_errors=True)


def new_folder(repository: Path, label: str) -> Path:
    home = writable_or_temporary(platformdirs.user_data_path("hipwb")) / "outputs" / cache_of(repository).name
    home.mkdir(parents=True, exist_ok=True)
    _remove_oldest(home)
    return Path(tempfile.mkdtemp(prefix=f"{time.strftime('%Y%m%d-%H%M%S')}-{label}-", dir=home))
