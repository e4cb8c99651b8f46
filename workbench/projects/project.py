"""What the workbench needs to know of a kind of project."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from workbench.source.tree import Tree


class Project(ABC):
    """A folder with a build file."""

    kind: ClassVar[str]
    main_files: ClassVar[tuple[str, ...]]  # a folder that holds one of these is such a project

    def __init__(self, tree: Tree, folder: str, main_file: str) -> None:
        self.tree = tree
        self.folder = folder
        self.main_file = main_file

    @staticmethod
    @abstractmethod
    def is_build_file(path: str) -> bool: ...

    @abstractmethod
    def build_command(self, targets: Sequence[str]) -> str:
        """A shell command, to be run in the project's folder."""

    @abstractmethod
    def compile_words(self) -> list[str]:
        """The compiler flags that can be read off the build files without running anything."""

    @abstractmethod
    def named_files(self) -> list[str]:
        """The tracked files that the build files name."""
