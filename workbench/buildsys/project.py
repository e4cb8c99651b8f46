"""What the workbench needs to know of a kind of project."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.toolchain.hipcc import Toolchain

BUILD_FOLDER = "build-hip"


class Project(ABC):
    """A folder with a build file."""

    kind: ClassVar[str]
    main_files: ClassVar[tuple[str, ...]] = ()  # a folder that holds one of these may be such a project
    # Patterns for that file's text.
    is_one: ClassVar[re.Pattern[str]] = re.compile("")
    is_for_gpus: ClassVar[re.Pattern[str]] = re.compile("")

    def __init__(self, tree: Tree, folder: str, main_file: str) -> None:
        self.tree = tree
        self.folder = folder
        self.main_file = main_file

    @staticmethod
    def is_build_file(path: str) -> bool:
        return False

    @property
    def text(self) -> str:
        file = self.tree.get(self.main_file)
        return file.text if file else ""

    @abstractmethod
    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        """A shell command, to be run in the project's folder."""

    def prepare(self) -> None:
        """Before each build: makes a folder for its products, which git ignores."""
        folder = self.tree.root / self.folder / BUILD_FOLDER
        if folder.is_symlink() or any(f"/{BUILD_FOLDER}/" in f"/{path}" for path in self.tree.paths):
            raise WorkbenchError(f"{BUILD_FOLDER} is part of the repository: pass --build-command")
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")

    def left_out(self) -> list[str]:
        """After a build: the GPU sources that it should have compiled, and did not."""
        return []

    def compile_words(self) -> list[str]:
        """The compiler flags that can be read off the build files without running anything."""
        return []

    def named_files(self) -> list[str]:
        """The tracked files that the build files name."""
        return []
