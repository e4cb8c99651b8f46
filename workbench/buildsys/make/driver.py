"""Ports a Makefile without touching its commands: it includes `hip.mk`, whose driver translates them as they run."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from workbench.buildsys.make.syntax import Kind, Makefile, Statement
from workbench.buildsys.make.translation import NVCC
from workbench.model import Edit, Style, Supply
from workbench.text.paths import join
from workbench.toolkit import supplies

FRAGMENT = "hip.mk"
HEADING = "# To build for AMD GPUs: make USE_HIP=1 HIP_ARCH=<target>"

_INCLUDE = re.compile(rf"include .*hip_compat/{re.escape(FRAGMENT)}")
_HOST_COMPILER = re.compile(
    r"(?<![\w./+-])(?:g\+\+|gcc|c\+\+|cc|clang(?:\+\+)?|mpi(?:cc|cxx|c\+\+))(?:-\d+)?(?![\w.+-])"
)
_SOUGHT_MPI = re.compile(r"\b(?:which|command -v|type(?: -\w)?|hash) (mpi(?:cc|cxx|c\+\+))")
# A folder, which may hold references and calls of functions, and the program's name.
_NVCC_IN_TEXT = re.compile(
    r"""(?<![^\s=;,("'`])(?P<folder>(?:\$[({](?:[^(){}]|\([^()]*\))*[)}]|[\w./~+-])*/)?nvcc(?![\w./-])"""
)
_DEFAULTS = (("CXX", "g++", "cpp|cc|C"), ("CC", "cc", "c"))
_TOOLKIT_ROOT = re.compile(r"\$[({](\w*(?i:cuda|nv|toolkit)\w*)[)}]/bin/nvcc")


@cache
def _fragment_text() -> str:
    return (supplies.HEADERS.with_name("make") / FRAGMENT).read_text()


def include_of(makefile: Makefile) -> Statement | None:
    statements = makefile.statements if FRAGMENT in makefile.file.text else []
    return next((each for each in statements if _INCLUDE.fullmatch(each.value)), None)


def driver_files(makefiles: Sequence[Makefile], folder: str) -> tuple[Supply, ...]:
    """With a wrapper for each compiler that the Makefiles may run."""
    code = " ".join(each.value for makefile in makefiles for each in makefile.statements)
    defaults = (name for variable, name, suffixes in _DEFAULTS if _may_use_default(makefiles, code, variable, suffixes))
    # A wrapper would pass for an MPI that is not installed. A real one runs gcc, and so reaches that wrapper.
    sought = {name: "gcc" if name == "mpicc" else "g++" for name in _SOUGHT_MPI.findall(code)}
    compilers = sorted({"nvcc", *(sought.get(name, name) for name in _HOST_COMPILER.findall(code)), *defaults})
    return Supply(join(folder, FRAGMENT), _fragment_text()), *supplies.compilers(folder, *compilers)


def _may_use_default(makefiles: Sequence[Makefile], code: str, variable: str, suffixes: str) -> bool:
    """In a recipe, or through a built-in rule. `?=` does not overrule make's default."""
    assignments = (each for makefile in makefiles for each in makefile.assignments.get(variable, []))
    if any(each.operator and each.operator.text in ("=", ":=") and not each.conditionals for each in assignments):
        return False
    is_named = re.search(rf"\$[({{](?:{variable}|(?:COMPILE|LINK)\.(?:{suffixes}))[)}}]", code)
    has_objects = re.search(rf"\.(?:{suffixes})\b", code) and re.search(r"\.o\b", code)
    return bool(is_named or (has_objects and not re.search(rf"%\.(?:{suffixes})\b", code)))


def _holds_nvcc_alone(assignment: Statement) -> bool:
    is_whole = assignment.operator is not None and assignment.operator.text != "+=" and len(assignment.words) == 1
    return is_whole and NVCC.fullmatch(assignment.value) is not None


class DriverPort:
    def __init__(self, makefile: Makefile, settings: Sequence[Makefile] = ()) -> None:
        """The block also overrides the variables of `settings`, which the Makefile includes."""
        self._makefile, self._settings = makefile, settings
        self._statements = [each for each in makefile.statements if each.words and not makefile.is_for_hip_or_not(each)]

    def _hidden_nvccs(self, statement: Statement) -> Iterator[re.Match[str]]:
        """Those that the PATH does not decide: named by their folder, or in `$(shell)`, which gets the user's PATH."""
        if statement.words[0].text in ("echo", "printf") or statement.kind is Kind.CONDITIONAL:
            return
        text, start, end = self._makefile.file.text, statement.words[0].start, statement.words[-1].end
        for match in _NVCC_IN_TEXT.finditer(text, start, end) if "nvcc" in text[start:end] else ():
            before = text[start : match.start()]
            is_replaced = before.endswith("$(HIP_NVCC),") or re.search(r"\$[({](?:info|warning|error) [^)]*\Z", before)
            if not is_replaced and (match["folder"] or re.search(r"\$[({]shell ", before)):
                yield match

    def _overridden(self) -> list[str]:
        """The variables that hold nvcc and nothing else, where the PATH would not decide which one that is."""
        asked = " ".join(each.value for each in self._statements if "shell " in each.value)
        values: dict[str, list[Statement]] = defaultdict(list)
        for statement in (each for each in self._statements if each.name):
            values[statement.name].append(statement)
        return [
            name
            for name, assignments in values.items()
            if all(map(_holds_nvcc_alone, assignments))
            and (
                any(each.value != "nvcc" for each in assignments) or re.search(rf"\$[({{]{re.escape(name)}[)}}]", asked)
            )
        ]

    def overrides(self) -> list[str]:
        roots = dict.fromkeys(name for each in self._statements for name in _TOOLKIT_ROOT.findall(each.value))
        return [
            *(f"override {name} = $(HIP_COMPAT)" for name in roots),
            *(f"override {name} = $(HIP_NVCC)" for name in self._overridden()),
            *(line for each in self._settings for line in DriverPort(each).overrides()),
        ]

    def word_edits(self) -> list[Edit]:
        """For each nvcc that no variable of its own names. `HIP_NVCC` is empty in NVIDIA's build."""
        overridden, file = self._overridden(), self._makefile.file
        if include_of(self._makefile):  # one that came later has no override
            overridden = [name for name in overridden if f"override {name} =" in file.text]
        return [
            file.edit(*match.span(), f"$(or $(HIP_NVCC),{match[0]})")
            for statement in self._statements
            if statement.name not in overridden
            for match in self._hidden_nvccs(statement)
        ]

    def block(self, style: Style, compat_folder: str) -> Edit:
        file = self._makefile.file
        fragment = posixpath.relpath(join(compat_folder, FRAGMENT), posixpath.dirname(file.path) or ".")
        lines = [
            "include $(dir $(lastword $(MAKEFILE_LIST)))" + fragment.replace(" ", "\\ "),
            *self.overrides(),
        ]
        if style is Style.DUAL:
            lines = [HEADING, "ifeq ($(USE_HIP),1)", *lines, "endif"]
        return file.insert_lines(self._makefile.top, "".join(f"{line}\n" for line in lines) + "\n")


def add_to_block(makefile: Makefile, include: Statement, **values: Sequence[str]) -> Edit | None:
    """Adds to the block's variables what they do not hold yet. `include` is the statement that they follow."""
    lines = [
        f"{name} += {' '.join(words)}\n"
        for name, words in values.items()
        if not set(words) <= set(makefile.expand(f"$({name})").split())
    ]
    return makefile.file.insert_lines(include.end, "".join(lines)) if lines else None
