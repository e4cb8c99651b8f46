"""What a repository may run only after its user has seen it: the build command, and settings that name programs."""

import json
from collections.abc import Mapping
from pathlib import Path

from workbench.storage import user_state


def _question(root: Path, what: str) -> str:
    return f"consent to {what} in {root}"


def is_given(root: Path, what: str, value: object) -> bool:
    """Only the latest answer counts, so any change is asked about again."""
    return bool(user_state.recall(_question(root, what)) == json.dumps(value))


def give(root: Path, what: str, value: object) -> None:
    user_state.remember(_question(root, what), json.dumps(value))


def describe(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{key} = {json.dumps(value)}" for key, value in settings.items())
