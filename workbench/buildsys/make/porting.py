"""Turns a Makefile's rewritten statements into edits: beside the originals under USE_HIP, or in their place."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from workbench.buildsys.make.syntax import Kind, Makefile, Statement
from workbench.buildsys.make.translation import Rewrite, Translator
from workbench.buildsys.nvcc_flags import SEPARATE_COMPILATION
from workbench.model import Edit, Style

IF_HIP = "ifeq ($(USE_HIP),1)\n"
UNLESS_HIP = "ifneq ($(USE_HIP),1)\n"


@dataclass(frozen=True)
class MakefilePort:
    rewrites: list[Rewrite]
    edits: tuple[Edit, ...]


def port_makefile(makefile: Makefile, style: Style, targets: Sequence[str], compat_folder: str) -> MakefilePort:
    is_fragment = not posixpath.basename(makefile.file.path).lower().startswith(("makefile", "gnumakefile"))
    relative = posixpath.relpath(compat_folder, posixpath.dirname(makefile.file.path) or ".")
    compat = "" if style is Style.CONVERT else "-I$(HIP_COMPAT)" if is_fragment else _include_flag(relative)
    host_includes = f"{compat} -I$(ROCM_PATH)/include -D__HIP_PLATFORM_AMD__".strip()
    rewrites = Translator(makefile, host_includes).rewrites()
    if not rewrites:
        return MakefilePort([], ())
    settings = _settings(makefile, rewrites, targets, compat, relative)
    edits = (
        _in_place(makefile, rewrites, settings) if style is Style.CONVERT else _guarded(makefile, rewrites, settings)
    )
    return MakefilePort(rewrites, tuple(edits))


def _include_flag(folder: str) -> str:
    return f'-I"{folder}"' if " " in folder else f"-I{folder}"


def _settings(makefile: Makefile, rewrites: list[Rewrite], targets: Sequence[str], compat: str, relative: str) -> str:
    """The variables that the rewritten statements use, less those that an earlier port has set."""
    lines = {}
    names_compiler = any(rewrite.names_compiler for rewrite in rewrites)
    needs_rocm_path = any(rewrite.needs_rocm_path for rewrite in rewrites)
    separate = SEPARATE_COMPILATION if any(rewrite.separate for rewrite in rewrites) else ""
    if "HIP_COMPAT" in compat and (names_compiler or needs_rocm_path):
        lines["HIP_COMPAT"] = f"HIP_COMPAT := $(dir $(lastword $(MAKEFILE_LIST))){relative}"
    if needs_rocm_path:
        lines["ROCM_PATH"] = "ROCM_PATH ?= /opt/rocm"
    if names_compiler:
        code = " ".join(statement.value for statement in makefile.statements)
        # nvcc compiles C++17 unless told otherwise, and hipcc 5 C++11. A C file would refuse the flag.
        standard = "" if re.search(r"-std\b|\.c\b", code) else "-std=c++17"
        flags = " ".join(filter(None, ["$(addprefix --offload-arch=,$(HIP_ARCH))", standard, separate, compat]))
        lines["HIP_PLATFORM"] = "export HIP_PLATFORM = amd"
        lines["HIP_ARCH"] = f"HIP_ARCH ?= {' '.join(targets)}"
        lines["HIPCC"] = "HIPCC ?= hipcc"
        lines["HIPCC_FLAGS"] = f"HIPCC_FLAGS += {flags}"
    wanted = [line for name, line in lines.items() if name not in makefile.assignments]
    if separate and separate not in makefile.file.text and not any(separate in line for line in wanted):
        wanted.append(f"HIPCC_FLAGS += {separate}")
    return "".join(f"{line}\n" for line in wanted)


def _rewritten(makefile: Makefile, rewrite: Rewrite, *, forced: bool) -> str:
    """The statement for hipcc; empty where nothing is left of it. `forced` overrules an NVCC in the environment."""
    statement, text = rewrite.statement, makefile.file.text
    replacements = list(rewrite.replacements)
    if forced and rewrite.names_compiler and statement.operator and statement.operator.text == "?=":
        replacements.insert(0, (statement.operator.start, statement.operator.end, "="))
    result, done = "", statement.start
    for start, end, new in replacements:
        gap = text[done:start]
        result += gap + new if new else re.sub(r"(?:\\\r?\n|[ \t])+\Z", "", gap)
        done = end
    result += text[done : statement.end]
    emptied = all(
        any(start <= word.start < end and not new for start, end, new in replacements) for word in statement.words
    )
    if emptied and (statement.operator is None or statement.operator.text == "+="):
        return ""
    return result


def _top(makefile: Makefile) -> int:
    """After the comments that open the file, but before one that belongs to the first statement."""
    top = makefile.file.start
    for statement in makefile.statements:
        if statement.kind is not Kind.BLANK:
            break
        if not makefile.text_of(statement).strip():
            top = statement.end
    return top


def _can_hold_settings(statement: Statement, settings: str) -> bool:
    return statement.kind is Kind.ASSIGNMENT and not statement.conditionals and "MAKEFILE_LIST" not in settings


def _in_place(makefile: Makefile, rewrites: list[Rewrite], settings: str) -> list[Edit]:
    edits = []
    if settings and not _can_hold_settings(rewrites[0].statement, settings):
        edits.append(makefile.file.insert_lines(_top(makefile), settings + "\n"))
        settings = ""
    for rewrite in rewrites:
        statement = rewrite.statement
        edits.append(
            makefile.file.edit(statement.start, statement.end, settings + _rewritten(makefile, rewrite, forced=True))
        )
        settings = ""
    return edits


def _guarded(makefile: Makefile, rewrites: list[Rewrite], settings: str) -> list[Edit]:
    """Only adds lines, so that the NVIDIA build is plainly untouched."""
    file, edits = makefile.file, []
    heading = "# To build for AMD GPUs: make USE_HIP=1 HIP_ARCH=<target>\n" if "HIP_ARCH" in settings else ""
    if settings and not _can_hold_settings(rewrites[0].statement, settings):
        edits.append(file.insert_lines(_top(makefile), f"{heading}{IF_HIP}{settings}endif\n\n"))
        heading = settings = ""
    for run in _adjacent(makefile, rewrites):
        lines = (_rewritten(makefile, rewrite, forced=True) for rewrite in run)
        for_hip = settings + "".join(line if line.endswith("\n") else line + "\n" for line in lines if line)
        opening = f"{heading}{IF_HIP}{for_hip}else\n" if for_hip else UNLESS_HIP
        start, end = run[0].statement.start, run[-1].statement.end
        closing = "endif\n" if file.text[end - 1] == "\n" else "\nendif"
        edits.append(file.edit(start, end, opening + file.text[start:end] + closing))
        heading = settings = ""
    return edits


def _adjacent(makefile: Makefile, rewrites: list[Rewrite]) -> list[list[Rewrite]]:
    by_start = {rewrite.statement.start: rewrite for rewrite in rewrites}
    runs = groupby(
        makefile.statements, key=lambda statement: statement.start in by_start and statement.end > statement.start
    )
    return [[by_start[statement.start] for statement in run] for rewritten, run in runs if rewritten]
