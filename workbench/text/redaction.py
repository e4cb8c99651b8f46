"""Takes what is local out of a text that is to leave this machine: absolute paths, and the values of options."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from workbench.text.paths import README_NAMES, join
from workbench.text.tree import FileTree

WITHHELD_PATH = "LOCAL_PATH"
WITHHELD_VALUE = "…"

_STARTS_A_PATH = r"(?:(?<![\w.:/~$)}\]*\\-])|(?<=\s-[A-Za-z])|(?<=[\w}]:)(?!//)|(?<=file://))"
# A quoted path may have spaces.
_PATH = re.compile(rf"""(?<=')~?/[^'\n]*(?=')|(?<=")~?/[^"\n]*(?=")|{_STARTS_A_PATH}~?/(?:\\ |[^\s'"`:;,|&<>()”])+""")
_ON_ANY_MACHINE = re.compile(
    r"/(?:usr/(?:bin|include|lib\w*)|s?bin|dev/(?!shm)|proc|opt/rocm|usr/local/cuda)(?!.*\.\.).*"
)
_NAME = r"(?:-D ?(?P<defined>\w+)|(?<![\w-])(?P<name>[A-Z][A-Z\d_]*))(?::[A-Z]+)?"
_ASSIGNMENT = re.compile(rf"""(?P<quote>['"])?{_NAME}=(?P<value>(?(quote)[^'"\n]+|(?:'[^']*'|"[^"]*"|[^\s'"`;])+))""")
_NO_SECRET = re.compile(r"(?i)[01]?|on|off|true|false|yes|no|y|n|debug|release|relwithdebinfo|(?:gfx[\w:+-]+[ ;,]?)+")
_PUBLIC_FILES = (".hipwb.toml", "Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", *README_NAMES)
_MIN_RECOGNISABLE = 6  # a shorter value may stand in a text by chance


class Redactor:
    def __init__(self, root: Path, folder: str, options: Sequence[str], public_texts: Iterable[str]) -> None:
        """Paths in the repository are given from `folder`. A value that one of the texts has is no secret."""
        self._root, self._folder = root, root / folder
        self._public = "\n".join(public_texts)
        values = ((each, self.relative(each.partition("=")[2])) for each in options if "=" in each)
        self._private_options = [each for each, value in values if not self._is_public(value)]

    def relative(self, text: str) -> str:
        way_to_root = os.path.relpath(self._root, self._folder)
        for folder, way in ((self._folder, "."), (self._root, way_to_root)):
            text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}(?![\w.+-])", way, text)
        return text

    def _is_public(self, value: str) -> bool:
        value = value.strip("'\"")
        is_in_repository = value.startswith(".") and (self._folder / value).resolve().is_relative_to(self._root)
        is_said = re.search(rf"(?<![\w/]){re.escape(value)}(?![\w/])", self._public)
        return bool(_NO_SECRET.fullmatch(value) or is_in_repository or is_said)

    def _path(self, found: re.Match[str]) -> str:
        first, _, rest = found[0].lstrip("/").partition("/")
        is_path = first == "~" or rest or (first and os.path.lexists(f"/{first}"))
        is_public = _ON_ANY_MACHINE.fullmatch(found[0]) or self._is_public(found[0])
        return WITHHELD_PATH if is_path and not is_public else found[0]

    def _assignment(self, found: re.Match[str]) -> str:
        kept = found[0][: found.start("value") - found.start()]
        return found[0] if self._is_public(found["value"]) else kept + WITHHELD_VALUE

    def prose(self, text: str) -> str:
        """Without local paths, and without the values of this port's own options."""
        text = self.relative(text)
        for option in sorted(self._private_options, key=len, reverse=True):
            name, _, value = self.relative(option).partition("=")
            text = text.replace(f"{name}={value}", f"{name}={WITHHELD_VALUE}")
            text = text.replace(value, WITHHELD_VALUE) if len(value) >= _MIN_RECOGNISABLE else text
        return _PATH.sub(self._path, text)

    def command(self, text: str) -> str:
        """Also without the values that it gives to macros and variables."""
        return self.prose(_ASSIGNMENT.sub(self._assignment, self.relative(text)))

    def is_private(self, text: str) -> bool:
        return self.command(text) != self.relative(text)


def redactor_of(tree: FileTree[Any], folder: str, options: Sequence[str]) -> Redactor:
    """What a project's tracked settings, build file or README say is public already."""
    paths = {join(each, name) for each in ("", folder) for name in _PUBLIC_FILES} & tree.paths
    return Redactor(tree.root, folder, options, (file.text for path in paths if (file := tree.get(path))))
