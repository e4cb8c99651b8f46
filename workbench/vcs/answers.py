"""Keeps git's answers about a reference, or the index, while the files that hold it stay the same.

An accept asks about them some fifty times. Only git gives an answer; the files tell when to ask again.
"""

import os
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path

from workbench.text.tree import stamp_of

_PLAIN_NAME = re.compile(r"HEAD|refs/(?:heads|hipwb)(?:/\w[\w.-]*)+")
_SYMBOLIC = "ref: "
_MAX_DEPTH = 5
_CHECKSUM_BYTES = 20


class Answers:
    def __init__(self, git_folder: Path, common_folder: Path) -> None:
        self._git_folder = git_folder
        self._common_folder = common_folder
        self._known: dict[Hashable, tuple[object, str]] = {}

    def about_reference(self, name: str, question: Hashable, ask: Callable[[], str]) -> str:
        return self._recall(lambda: self._reference_version(name), question, ask)

    def about_index(self, question: Hashable, ask: Callable[[], str]) -> str:
        return self._recall(self._index_version, question, ask)

    def _recall(self, version_now: Callable[[], object], question: Hashable, ask: Callable[[], str]) -> str:
        if (version := version_now()) is None:
            return ask()
        if (known := self._known.get(question)) and known[0] == version:
            return known[1]
        answer = ask()
        if version_now() == version:
            self._known[question] = version, answer
        return answer

    def _index_version(self) -> object:
        """The stamp alone may be too coarse, and with index.skipHash the checksum is zeros."""
        file = self._git_folder / "index"
        with suppress(OSError), open(file, "rb", buffering=0) as stream:
            stream.seek(-_CHECKSUM_BYTES, os.SEEK_END)
            return None if "GIT_INDEX_FILE" in os.environ else (stream.read(), stamp_of(file))
        return None

    def _reference_version(self, name: str) -> object:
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
