"""Keeps git's answers about a reference while the files that hold it stay the same.

An accept asks for HEAD and the branch some forty times. Only git gives an answer; the files tell when to ask again.
"""

import os
import re
from collections.abc import Callable, Hashable
from pathlib import Path

from workbench.text.tree import stamp_of

_PLAIN_NAME = re.compile(r"HEAD|refs/(?:heads|hipwb)(?:/\w[\w.-]*)+")
_SYMBOLIC = "ref: "
_MAX_DEPTH = 5


class ReferenceAnswers:
    def __init__(self, git_folder: Path, common_folder: Path) -> None:
        self._git_folder = git_folder
        self._common_folder = common_folder
        self._known: dict[Hashable, tuple[object, str]] = {}

    def recall(self, reference: str, question: Hashable, ask: Callable[[], str]) -> str:
        """The answer must depend on nothing but the reference."""
        if (version := self._version(reference)) is None:
            return ask()
        if (known := self._known.get(question)) and known[0] == version:
            return known[1]
        answer = ask()
        if self._version(reference) == version:
            self._known[question] = version, answer
        return answer

    def _version(self, name: str) -> object:
        """None where files cannot tell, as in a reftable repository, whose refs/heads is no folder."""
        texts = []
        for _ in range(_MAX_DEPTH if os.path.isdir(f"{self._common_folder}/refs/heads") else 0):
            if not _PLAIN_NAME.fullmatch(name):
                break
            try:
                texts.append(_text_of(f"{self._git_folder if name == 'HEAD' else self._common_folder}/{name}"))
            except OSError:
                break
            if not texts[-1].startswith(_SYMBOLIC):
                return texts, stamp_of(f"{self._common_folder}/packed-refs")
            name = texts[-1].removeprefix(_SYMBOLIC).strip()
        return None


def _text_of(file: str) -> str:
    """Empty for a reference that is packed, or absent. A link raises: its content would not show where it points."""
    try:
        with open(file, "rb", buffering=0, opener=lambda path, flags: os.open(path, flags | os.O_NOFOLLOW)) as stream:
            return os.fsdecode(stream.read())
    except FileNotFoundError:
        return ""
