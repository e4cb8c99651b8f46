"""What the workbench asks of a project of any kind: to build it, to port it, and to find and edit its flags."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar, NamedTuple

from workbench.buildsys.ported import PortedFile
from workbench.cxx.tokens import SourceFile
from workbench.cxx.tree import Tree
from workbench.model import Edit, Location, Style
from workbench.text.file import Word
from workbench.toolchain.hipcc import Toolchain

FIND_NVCC = 'PATH="$PATH:/usr/local/cuda/bin" && command -v "${CUDACXX:-nvcc}" > /dev/null'
NO_ROCM_TORCH = "error: this Python has no PyTorch for ROCm"  # what a torch project's build command prints


def names_switch(words: str, name: str) -> bool:
    return (
        re.fullmatch(rf"(?i)(?!.*(?:NO_|DISABLE|WITHOUT))(?:\w+_)?(?:{words})(?:_(?:ENABLED?|SUPPORT))?", name)
        is not None
    )


class Vendor(Enum):
    NVIDIA = auto()
    AMD = auto()


@dataclass(frozen=True)
class Recipe:
    """Shell commands that build a fresh copy of a project. Only `build` may be run with wrappers for compilers."""

    build: str
    configure: str = ""
    may_lack_nvcc: bool = False  # whether its commands can be learnt where CUDA is not installed
    needs_nvcc: bool = False  # to be configured. For a recording, the toolkit's will do

    @property
    def command(self) -> str:
        advice = "{ echo 'error: CMake needs nvcc for that, and hipwb doctor says how to get one'; exit 1; }"
        return " && ".join(filter(None, [f"{FIND_NVCC} || {advice}" * self.needs_nvcc, self.configure, self.build]))


class Phase(Enum):
    COMPILE = auto()
    LINK = auto()


class Setting(Enum):
    MACROS = auto()
    COMPILE_FLAGS = auto()
    LIBRARIES = auto()


class Switch(NamedTuple):
    """An option of the project's own."""

    name: str
    is_on: bool  # in the AMD build
    turning_off: tuple[Edit, ...]  # for the AMD build alone; none before the build file is ported


class WordList(NamedTuple):
    """The words of one assignment, command or list in a build file."""

    head: str  # the variable or the command that they go to
    words: Sequence[Word]


@dataclass(frozen=True)
class Argument:
    """A flag, a library or a file's name, where a build file spells it. It may be a part of a word."""

    project: "Project"
    file: SourceFile
    start: int
    end: int
    head: str = ""
    preceding: tuple[str, ...] = ()  # the words before it in its list

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def location(self) -> Location:
        return self.file.location(self.start)

    @property
    def follows_a_space(self) -> bool:
        return self.file.text.endswith(" ", 0, self.start)

    def follows(self, word: str) -> bool:
        return self.preceding[-1:] == (word,)

    @property
    def values(self) -> list[str]:
        """With the file's variables filled in."""
        return self.project.expand(self.text).split()

    def replaced(self, *words: str) -> Edit:
        return self.project.replace(self, words)

    def removed(self) -> Edit:
        return self.project.remove(self)


@dataclass(frozen=True)
class Command:
    """A command line that a build file spells out, as a Makefile's recipes do."""

    project: "Project"
    arguments: tuple[Argument, ...]  # the program first
    phase: Phase

    @property
    def program(self) -> Argument:
        return self.arguments[0]


class Project(ABC):
    """A folder with a build file. Finding and editing work on that file, and an edit is None where it has no way."""

    kind: ClassVar[str]
    main_files: ClassVar[tuple[str, ...]] = ()  # a folder that holds one of these may be such a project
    # Patterns for that file's text.
    is_one: ClassVar[re.Pattern[str]] = re.compile("")
    is_for_gpus: ClassVar[re.Pattern[str]] = re.compile("")

    def __init__(self, tree: Tree, folder: str, main_file: str) -> None:
        self.tree = tree
        self.folder = folder
        self.main_file = main_file
        self.options: Sequence[str] = ()  # the user's: NAME=VALUE, or a target to build

    @property
    def can_be_built(self) -> bool:
        """Not a fragment, nor a file of that name for something else."""
        return self.is_one.search(self.text) is not None

    @property
    def builds_gpu_code(self) -> bool:
        """A guess that chooses among the build files of one folder."""
        return self.is_for_gpus.search(self.text) is not None

    def programs_run_at(self, line: int) -> list[str]:
        """By the command on that line, without those that are installed: a bare name, or an absolute path."""
        return []

    def embedded_programs(self) -> list[Word]:
        """The sources that stand inside the build file, such as one that asks for the GPU's architecture."""
        return []

    @property
    def definitions(self) -> list[str]:
        return [each for each in self.options if "=" in each]

    @property
    def goals(self) -> list[str]:
        """The targets to build. "Goal" is make's word, and keeps them apart from GPU targets."""
        return [each for each in self.options if "=" not in each]

    @classmethod
    def is_build_file(cls, path: str) -> bool:
        return False

    @property
    def file(self) -> SourceFile:
        return self.tree.get(self.main_file) or SourceFile(self.main_file, "")

    @property
    def text(self) -> str:
        return self.file.text

    @abstractmethod
    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        """A shell command, to be run in the project's folder."""

    def own_command(self, targets: Sequence[str]) -> str:
        """The same for the CUDA build, with its products in the same places."""
        return self.build_command(targets)

    @property
    def is_ported(self) -> bool:
        """Whether its build reaches ROCm without the workbench's toolkit."""
        return True

    @property
    def entry(self) -> str:
        """The port's script through which its commands must run, if there is one. From the project's folder."""
        return ""

    def keeps_track(self, changed: Sequence[str], dry_run: Callable[[], str]) -> bool:
        """Whether its build will remake all that follows from these files. `dry_run` gives what `make -n` prints."""
        return True

    def instructions(self, targets: Sequence[str], style: Style) -> str:
        """For a person who has no workbench."""
        return ""

    def recipe(self, vendor: Vendor, targets: Sequence[str], toolchain: Toolchain | None) -> Recipe | None:
        """None where its commands cannot be recorded."""
        return None

    def options_off(self, folder: Path) -> list[str]:
        """Given a copy of its folder that the recipe has configured: those of its own options that were off."""
        return []

    def prepare(self, folder: Path) -> None:
        """Given the copy of its folder, before each build."""
        return

    def left_out(self, folder: Path) -> list[str]:
        """Given the copy of its folder, after a build: the GPU sources that it should have compiled, and did not."""
        return []

    def compile_words(self) -> list[str]:
        """The compiler flags that can be read off the build files without running anything."""
        return []

    def named_files(self) -> list[str]:
        """The tracked files that the build files name."""
        return []

    @property
    def has_own_hip(self) -> bool:
        """Whether its authors build for AMD already, in a way that a port must leave alone."""
        return False

    def port(self, style: Style, compat_folder: str) -> PortedFile:
        return PortedFile()

    @abstractmethod
    def word_lists(self) -> Iterable[WordList]:
        """Without comments and tests, and without what only NVIDIA's build reads."""

    def expand(self, text: str) -> str:
        """A guess at its value, in which a variable has all the values that any branch gives it."""
        return text

    def find(self, pattern: str) -> list[Argument]:
        """The flags, libraries or names that the pattern matches whole, in what the AMD build reads."""
        file, whole = self.file, re.compile(rf"(?<![\w-])(?:{pattern})(?![\w=+-])")
        return [
            Argument(self, file, *match.span(), head, tuple(each.text for each in words[:index]))
            for head, words in (self.word_lists() if re.search(pattern, file.text) else ())
            for index, word in enumerate(words)
            for match in whole.finditer(file.text, word.start, word.end)
        ]

    def reaches_hipcc(self, flag: Argument) -> bool:
        """A guess, from the names of what it is passed with."""
        line_start = flag.file.line_span(flag.location.line)[0]
        before = " ".join([flag.head, *flag.preceding, flag.file.text[line_start : flag.start]])
        is_nvccs = re.search(r"nvcc|-Xcompiler|CUDA", before)
        uses_hipcc = bool(re.search("hipcc|HIP_FLAGS|LANGUAGE:HIP", flag.file.text))
        return uses_hipcc and not is_nvccs and ("hip" in before.lower() or self._is_passed_to_hipcc(flag.head))

    def _is_passed_to_hipcc(self, variable: str) -> bool:
        return False

    def line_for(self, setting: Setting) -> Location | None:
        """Where a person would add to it."""
        return None

    def commands(self) -> list[Command]:
        """Those that the AMD build may run."""
        return []

    def command_at(self, line: int) -> Command | None:
        return None

    def missing_prerequisite(self, target: str) -> Argument | None:
        """A file that is not there, and for want of which no rule makes the target."""
        return None

    @property
    def hipcc(self) -> str:
        """How a command in this file names it."""
        return "hipcc"

    def replace(self, argument: Argument, words: Sequence[str]) -> Edit:
        return argument.file.edit(argument.start, argument.end, " ".join(words))

    def remove(self, argument: Argument) -> Edit:
        before = argument.file.text[: argument.start]
        start = len(before.rstrip(" \t")) if argument.follows_a_space else argument.start
        return argument.file.edit(start, argument.end, "")

    def add_flags(self, flags: Sequence[str], phase: Phase, command: Command | None = None) -> tuple[Edit, ...]:
        """For that command, or else for all of hipcc's in that phase. In a dual port, only the AMD build gets them."""
        return ()

    def switch_for(self, words: str) -> Switch | None:
        """The option that turns on what a pattern names, such as USE_CUDNN."""
        return None

    def compile_as_hip(self, paths: Sequence[str]) -> tuple[Edit, ...]:
        """Gives C++ files to the HIP compiler, in the AMD build."""
        return ()

    def add_library(self, name: str, command: Command | None = None) -> tuple[Edit, ...]:
        """For that command, or else for every link. In a dual port, only the AMD build gets it."""
        return ()
