"""What a user has answered once. It lives in their home, where no repository can write it for them."""

import json
import os
from pathlib import Path
from typing import Any

import platformdirs

from workbench.errors import WorkbenchError
from workbench.storage.locking import file_lock

FORMAT = 1

_unsaved: dict[tuple[Path, str], object] = {}  # where the home is read-only, answers last as long as the process


def _path() -> Path:
    return platformdirs.user_state_path("hipwb") / "answers.json"


def _load() -> dict[str, Any]:
    path = _path()
    if not os.path.exists(path):
        return {"format": FORMAT, "answers": {}}
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        if stored["format"] == FORMAT and isinstance(stored["answers"], dict):
            return stored
    except (ValueError, KeyError, TypeError):
        pass
    raise WorkbenchError(f"{path} is damaged or from a later release: remove it, and hipwb will ask again")


def recall(question: str) -> Any:
    return _unsaved.get((_path(), question)) or _load()["answers"].get(question)


def remember(question: str, answer: object) -> None:
    path = _path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with file_lock(path.with_suffix(".lock")):
            stored = _load()
            stored["answers"][question] = answer
            draft = path.with_suffix(".new")
            draft.write_text(json.dumps(stored, indent=1))
            draft.replace(path)
    except OSError:
        _unsaved[path, question] = answer
