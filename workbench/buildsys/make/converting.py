"""Rewrites a Makefile's statements for hipcc, in their place."""

import re

from workbench.buildsys.make.syntax import Kind, Makefile, Statement
from workbench.buildsys.make.translation import ASK_THE_GPU, Rewrite
from workbench.buildsys.nvcc_flags import SEPARATE_COMPILATION, UNSET_VALUES
from workbench.model import Edit


def _settings(makefile: Makefile, rewrites: list[Rewrite], *, has_shuffles: bool) -> str:
    """The variables that the rewritten statements use, less those that an earlier port has set."""
    lines = {}
    names_compiler = any(rewrite.names_compiler for rewrite in rewrites)
    needs_rocm_path = any(rewrite.needs_rocm_path for rewrite in rewrites)
    separate = SEPARATE_COMPILATION if any(rewrite.separate for rewrite in rewrites) else ""
    if needs_rocm_path:
        lines["ROCM_PATH"] = "ROCM_PATH ?= /opt/rocm"
    if names_compiler:
        code = " ".join(statement.value for statement in makefile.statements)
        # nvcc compiles C++17 unless told otherwise, and hipcc 5 C++11. A C file would refuse the flag.
        standard = "" if re.search(r"-std\b|\.c\b", code) else "-std=c++17"
        unset = f"{UNSET_VALUES} -Qunused-arguments" * has_shuffles
        flags = " ".join(filter(None, ["$(addprefix --offload-arch=,$(HIP_ARCH))", standard, separate, unset]))
        lines["HIP_PLATFORM"] = "export HIP_PLATFORM = amd"
        lines["HIP_ARCH"] = f"HIP_ARCH ?= {ASK_THE_GPU}"
        lines["HIPCC"] = "HIPCC ?= hipcc"
        lines["HIPCC_FLAGS"] = f"HIPCC_FLAGS += {flags}"
    wanted = [line for name, line in lines.items() if name not in makefile.assignments]
    if separate and separate not in makefile.file.text and not any(separate in line for line in wanted):
        wanted.append(f"HIPCC_FLAGS += {separate}")
    return "".join(f"{line}\n" for line in wanted)


def _rewritten(makefile: Makefile, rewrite: Rewrite) -> str:
    """The statement for hipcc; empty where nothing is left of it. An NVCC in the environment is overruled."""
    statement, text = rewrite.statement, makefile.file.text
    replacements = list(rewrite.replacements)
    if rewrite.names_compiler and statement.operator and statement.operator.text == "?=":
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


def _can_hold_settings(statement: Statement) -> bool:
    return statement.kind is Kind.ASSIGNMENT and not statement.conditionals


def convert_in_place(makefile: Makefile, rewrites: list[Rewrite], *, has_shuffles: bool) -> list[Edit]:
    edits, settings = [], _settings(makefile, rewrites, has_shuffles=has_shuffles)
    if settings and not _can_hold_settings(rewrites[0].statement):
        edits.append(makefile.file.insert_lines(makefile.top, settings + "\n"))
        settings = ""
    for rewrite in rewrites:
        statement = rewrite.statement
        edits.append(makefile.file.edit(statement.start, statement.end, settings + _rewritten(makefile, rewrite)))
        settings = ""
    return edits
