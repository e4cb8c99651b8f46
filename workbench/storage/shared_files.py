"""Small records that every hipwb on one checkout reads. They live in its git folder, whose permissions they follow."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT = 1


def make_folder(folder: Path) -> Path:
    if not folder.is_dir():
        make_folder(folder.parent)
        with suppress(FileExistsError):
            folder.mkdir()
            shutil.copymode(folder.parent, folder)
    return folder


def write_record(path: Path, **values: object) -> None:
    """A reader sees all of it or none."""
    draft = make_folder(path.parent) / f".{path.name}.{os.getpid()}"
    try:
        draft.write_text(json.dumps({"format": FORMAT, **values}))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_record(path: Path) -> dict[str, Any] | None:
    """None where it is missing, damaged or from a later release."""
    with suppress(OSError, ValueError):
        record = json.loads(path.read_bytes())
        if isinstance(record, dict) and record.pop("format", None) == FORMAT:
            return record
    return None
