"""Turns a CMake file's rewritten commands into edits: beside the originals under USE_HIP, or in their place."""

import posixpath
import re
from dataclasses import dataclass

from workbench.buildsys.cmake.syntax import CMakeFile
from workbench.buildsys.cmake.translation import Rewrite, rewrite_of
from workbench.catalog.libraries import link_name
from workbench.compat import supplies
from workbench.model import Edit, Style, Supply
from workbench.text.paths import join

MODULE = "cuda_to_hip.cmake"
_OPTION = 'option(USE_HIP "Build for AMD GPUs with HIP" OFF)\n'
_LIBRARY = re.compile(r"\bCUDA::(\w+)|\$\{CUDA_(\w+)_LIBRAR(?:Y|IES)\}")
_OLD_COMMANDS = re.compile(r"(?i)\bcuda_(?:add_\w+|include_directories|select_nvcc_arch_flags)\s*\(")


@dataclass(frozen=True)
class CMakePort:
    rewrites: list[Rewrite]
    edits: tuple[Edit, ...]
    supplies: tuple[Supply, ...]


def port_cmake_file(cmake: CMakeFile, style: Style, compat_folder: str) -> CMakePort:
    file = cmake.file
    unported = [each for each in cmake.commands if not {"USE_HIP", "NOT USE_HIP"}.intersection(each.conditions)]
    rewrites = [rewrite for command in unported if (rewrite := rewrite_of(command, cmake))]
    module = posixpath.relpath(join(compat_folder, MODULE), posixpath.dirname(file.path) or ".")
    module = module if file.path.endswith(".txt") else f"${{CMAKE_CURRENT_LIST_DIR}}/{module}"
    include = f'include("{module}")' if " " in module else f"include({module})"
    is_included = False
    for rewrite in rewrites:
        if rewrite.enables_cuda and not is_included:
            rewrite.for_hip = f"{rewrite.for_hip}\n{include}".strip()
            is_included = not rewrite.command.conditions
    needs_option = bool(cmake.named("project")) and not any(
        each.words[:1] == ["USE_HIP"] for each in cmake.named("option")
    )
    edits = []
    for run in _adjacent(cmake, rewrites):
        edits.append(_replaced(cmake, run, style, _OPTION * needs_option))
        needs_option = False
    for test in cmake.named("if", "elseif"):
        if test.words in (["CMAKE_CUDA_COMPILER"], ["NOT", "CMAKE_CUDA_COMPILER"]):
            word, more = test.arguments[-1], " AND NOT USE_HIP" if "NOT" in test.words else " OR USE_HIP"
            edits.append(
                file.edit(word.start, word.end, word.text + more if style is Style.DUAL else "CMAKE_HIP_COMPILER")
            )
            rewrites.append(Rewrite(test, "tests for nvcc"))
    return CMakePort(rewrites, tuple(edits), _supplies(cmake, rewrites, compat_folder))


def _supplies(cmake: CMakeFile, rewrites: list[Rewrite], folder: str) -> tuple[Supply, ...]:
    code = " ".join(cmake.file.text[each.start : each.end] for each in cmake.commands)
    written = {(target or variable.lower().replace("lt", "Lt")) for target, variable in _LIBRARY.findall(code)}
    names = {name: "amdhip64" if name in ("toolkit", "cuda_driver") else link_name(name) for name in written}
    lines = [f'hip_compat_library({name} "{rocm}")' for name, rocm in sorted(names.items()) if rocm is not None]
    found = [supplies.own_header(folder, name) for name in (MODULE, "find_hip.cmake")]
    if _OLD_COMMANDS.search(code):
        lines.append("include(${CMAKE_CURRENT_LIST_DIR}/find_cuda.cmake)")
        found.append(supplies.own_header(folder, "find_cuda.cmake"))
    found += (Supply(found[0].path, found[0].seed, line) for line in lines)
    return tuple(found) if lines or any(rewrite.enables_cuda for rewrite in rewrites) else ()


def _adjacent(cmake: CMakeFile, rewrites: list[Rewrite]) -> list[list[Rewrite]]:
    runs: list[list[Rewrite]] = []
    for rewrite in rewrites:
        if not runs or cmake.file.text[runs[-1][-1].command.end : rewrite.command.start].strip():
            runs.append([])
        runs[-1].append(rewrite)
    return runs


def _replaced(cmake: CMakeFile, run: list[Rewrite], style: Style, option: str) -> Edit:
    """A dual port keeps the original lines as they are, so that the NVIDIA build is plainly untouched."""
    file = cmake.file
    start, end = run[0].command.start, run[-1].command.end
    indent = file.indent_at(start)
    lines = [line for rewrite in run for line in rewrite.for_hip.splitlines()]
    if style is Style.CONVERT:
        return file.edit(start, end, f"\n{indent}".join(lines))
    rest = re.compile(r"[ \t]*(?:#[^\r\n]*)?").match(file.text, end)
    end = rest.end() if rest else end
    opening = ["if(USE_HIP)", *(f"  {line}" for line in lines), "else()"] if lines else ["if(NOT USE_HIP)"]
    return file.edit(start, end, f"\n{indent}".join([*option.splitlines(), *opening, file.text[start:end], "endif()"]))
