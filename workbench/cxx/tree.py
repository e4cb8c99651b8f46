"""The tracked files of a work tree, read as C++."""

import posixpath
from collections.abc import Sequence

from workbench.cxx.tokens import SourceFile
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.text.tree import FileTree


class Tree(FileTree[SourceFile]):
    file_type = SourceFile

    def text_of(self, path: str) -> str | None:
        return file.text if (file := self.get(path)) else None

    def without_included(self, paths: Sequence[str]) -> list[str]:
        """Those of the sources that no other file includes."""
        sources = filter(None, map(self.get, self.under("", SOURCE_SUFFIXES))) if paths else ()
        included = {posixpath.basename(each.header) for source in sources for each in source.includes}
        return [path for path in paths if posixpath.basename(path) not in included]
