"""Ports a CMake build: one block at its top includes the module, which translates the rest while CMake configures."""

import posixpath
import re
from collections.abc import Iterator

from workbench.buildsys import nvcc_flags
from workbench.buildsys.cmake import module
from workbench.buildsys.cmake.layout import CMakeBuild, asking_for_cuda, build_of, enables_cuda
from workbench.buildsys.cmake.native import NativeBuild, needs_of
from workbench.buildsys.cmake.switches import SWITCH, implied_options
from workbench.buildsys.cmake.syntax import CMakeFile, Command
from workbench.buildsys.ported import PortedFile, UnportedLine, each_note_once
from workbench.cxx.tree import Tree
from workbench.model import Edit, Style
from workbench.text.paths import compat_parent, join
from workbench.toolkit.supplies import implicit_header

_PREAMBLE = ("cmake_minimum_required", "cmake_policy")


def port_cmake_file(tree: Tree, cmake: CMakeFile, style: Style, compat_folder: str) -> PortedFile:
    commands = asking_for_cuda(cmake)
    build = build_of(tree, cmake.file.path, compat_parent(f"{compat_folder}/")) if commands else None
    if build is None or any(module.inclusion(each, module.RELEASED_ENTRY) for each in build.files):
        return PortedFile()
    supplies = module.supplies_for(build.files, compat_folder)
    is_ported = module.inclusion(build.top) is not None
    if is_ported and all(supply.path in tree.paths for supply in supplies):
        return PortedFile()
    lines = tuple(_unported(cmake, each) for each in commands)
    if is_ported:
        return PortedFile(lines, (), supplies)
    return PortedFile(
        lines,
        (_block(build, style, compat_folder),),
        supplies + implicit_header(compat_folder, style),
        each_note_once(map(_notes, build.files)),
    )


def update_native(tree: Tree, top: CMakeFile, cmake: CMakeFile) -> PortedFile:
    """All of a build's files share one fix, which each of those that it edits reports."""
    edits = NativeBuild(tree, CMakeBuild(tree, top), needs_of(top)).update()
    first = min((each.start for each in edits if each.path == cmake.file.path), default=None)
    message = "the HIP build lacks something that the CUDA build has gained"
    return PortedFile() if first is None else PortedFile((UnportedLine(cmake.file.location(first), message),), edits)


def _unported(cmake: CMakeFile, command: Command) -> UnportedLine:
    what = "enables the CUDA language" if enables_cuda(cmake, command) else "looks for the CUDA toolkit"
    return UnportedLine(cmake.file.location(command.start), f"{command.name}() {what}", command.name)


def _block(build: CMakeBuild, style: Style, compat_folder: str) -> Edit:
    top = build.top
    path = posixpath.relpath(join(compat_folder, module.ENTRY), build.folder or ".")
    lines = [f'include("{path}")' if " " in path else f"include({path})"]
    lines += (f'set({name} ON CACHE BOOL "" FORCE)' for name in implied_options(build))
    if style is Style.DUAL:
        is_declared = any(each.words[:1] == [SWITCH] for cmake in build.files for each in cmake.named("option"))
        option = [] if is_declared else [f'option({SWITCH} "Build for AMD GPUs with HIP" OFF)']
        lines = [*option, f"if({SWITCH})", *(f"  {line}" for line in lines), "endif()"]
    return _at_the_top(top, "".join(f"{line}\n" for line in lines))


def _at_the_top(cmake: CMakeFile, lines: str) -> Edit:
    """After the policies, which the module's macros must share, and before the first command's own comment."""
    file, commands = cmake.file, cmake.commands
    first = next(index for index, each in enumerate(commands) if each.name not in _PREAMBLE)
    if first == 0:
        return file.insert_lines(file.line_span(file.location(commands[0].start).line)[0], f"{lines}\n")
    end = commands[first - 1].end
    after = file.line_span(file.location(end).line)[1]
    if commands[first].start < after:  # both are on one line
        return file.edit(end, end, f"\n{lines}")
    return file.insert_lines(after, f"\n{lines}" + "\n" * bool(file.line(file.location(after).line).strip()))


def _notes(cmake: CMakeFile) -> Iterator[str]:
    """On the flags that are not translated exactly."""
    for command in cmake.commands:
        if command.name != "message" and re.search(r"(?i)cuda|nvcc|compile_options", f"{command.name} {command.words}"):
            words = re.findall(r"(?<![\w-])--?[\w=-]+", " ".join(command.words))
            yield from (each.look_at for each in nvcc_flags.translate_all(words, for_nvcc=False)[1] if each.look_at)
