"""The tracked files of a work tree, read as C++."""

from workbench.cxx.tokens import SourceFile
from workbench.text.tree import FileTree


class Tree(FileTree[SourceFile]):
    file_type = SourceFile
