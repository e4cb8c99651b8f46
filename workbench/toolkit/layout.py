"""Which `hip_compat/` folder serves a file, and whether the file's CUDA spelling goes through it."""

import posixpath
from collections.abc import Collection

from workbench.catalog.headers import HIP_RUNTIME
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.memo import Memo
from workbench.cxx.tokens import SourceFile
from workbench.model import Style
from workbench.text.paths import COMPAT_FOLDER, folders_above, join


def is_hip(source: SourceFile) -> bool:
    return source.path.endswith(".hip") or any(
        each.header == HIP_RUNTIME and is_unconditional(source, each.start) for each in source.includes
    )


class CompatLayout:
    def __init__(self, parents: Collection[str], scope: str, style: Style, *, is_torch: bool, home: str = "") -> None:
        """`parents` are the folders in which earlier ports have made a hip_compat/.

        `home` is the one among a library's headers, if the opened project has that.
        """
        self._home = home
        self._parents = parents
        self._scope = scope
        self._style = style
        self._is_torch = is_torch
        self._once = Memo()

    def folder(self, path: str) -> str:
        """The nearest that an earlier port made, or else a new one in the opened project."""

        def find() -> str:
            above = [*folders_above(path), *folders_above(posixpath.join(self._scope, "-"))]
            return join(
                next((folder for folder in above if folder in self._parents), self._home or self._scope), COMPAT_FOLDER
            )

        return self._once(path.rpartition("/")[0], find)

    def renames_in_place(self, source: SourceFile) -> bool:
        """A file that is HIP already has no CUDA spelling to keep."""
        return self._style is Style.CONVERT or source.derive(is_hip)

    def has_stand_ins(self, source: SourceFile) -> bool:
        """Whether its CUDA headers and names reach HIP through hip_compat/."""
        return not (self._is_torch or self.renames_in_place(source))
