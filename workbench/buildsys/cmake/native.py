"""Native build lines for a CMake build: its own HIP language, and ROCm's imported targets."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from workbench.buildsys.cmake import module
from workbench.buildsys.cmake.editing import call
from workbench.buildsys.cmake.layout import LISTS, CMakeBuild, asking_for_cuda
from workbench.buildsys.cmake.splitting import Splitter, branches, is_shared, settings
from workbench.buildsys.cmake.switches import SWITCH
from workbench.buildsys.cmake.syntax import CMakeFile, Command
from workbench.buildsys.native import Needs, NotNativeError, VendorVariables, has_warp_functions
from workbench.buildsys.nvcc_flags import SEPARATE_COMPILATION, UNSET_VALUES
from workbench.catalog.libraries import link_name
from workbench.cxx.tree import Tree
from workbench.model import Edit, Style
from workbench.text.file import join_lines
from workbench.text.paths import COMPAT_FOLDER, is_inside

_FIND_CLANG = (
    "set(ENV{HIP_PLATFORM} amd)",
    "if(NOT DEFINED ENV{HIPCXX}) # CMake wants the clang that hipcc runs",
    "  find_program(HIPCC NAMES $ENV{HIPCC} hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)",
    "  execute_process(COMMAND env HIPCC_VERBOSE=1 ${HIPCC} --version OUTPUT_VARIABLE HIP_CLANG ERROR_QUIET)",
    '  string(REGEX MATCH "/[^ \\"]*clang[+][+][-0-9]*" HIP_CLANG "${HIP_CLANG}")',
    "  set(ENV{HIPCXX} ${HIP_CLANG})",
    "endif()",
)
AS_HIP = "set_property(SOURCE ${HIP_SOURCES} PROPERTY LANGUAGE HIP)"
_KEEP_QUOTES = (
    """  string(REGEX REPLACE [[(-D[^ =]+="[^"]*")]] [['\\1']] flags "${flags}") # a macro keeps its quotes"""
)
_OPTIMISED = "-Xarch_device -O3"  # nvcc optimises kernels in every build type
_RELOCATABLE_BY_TARGET = (
    "add_compile_options($<$<AND:$<COMPILE_LANGUAGE:HIP>,$<BOOL:$<TARGET_PROPERTY:CUDA_SEPARABLE_COMPILATION>>>:"
    f"{SEPARATE_COMPILATION}>)"
)
_MAKES_TARGET = ("cuda_add_library", "cuda_add_executable")
# What the build's files may ask of CUDA, so that they take the branches that they take with it.
_ANSWERS = {
    "CMAKE_CUDA_COMPILER": "${CMAKE_HIP_COMPILER}",
    "CMAKE_CUDA_COMPILER_ID": "NVIDIA",
    "CMAKE_CUDA_COMPILER_VERSION": "12.4",
    **{f"{name}_FOUND": "TRUE" for name in ("CUDA", "CUDAToolkit")},
    **{
        f"{name}_VERSION{part}": value
        for name in ("CUDA", "CUDAToolkit")
        for part, value in (("", "12.4"), ("_STRING", "12.4"), ("_MAJOR", "12"), ("_MINOR", "4"))
    },
}
_LIBRARY_VARIABLE = re.compile(r"\$\{(CUDA_(?:(\w+)_)?LIBRAR(?:Y|IES))\}")


def is_native(top: CMakeFile) -> bool:
    return "GLOB_RECURSE HIP_SOURCES" in top.file.text


def needs_of(top: CMakeFile) -> Needs:
    """As far as an update asks, of a build that has its blocks."""
    return Needs(Style.DUAL if f"if({SWITCH})" in top.file.text else Style.CONVERT, COMPAT_FOLDER)


def last_setting(top: CMakeFile) -> Command | None:
    """The command of a native block after which more can be set for the AMD build."""
    return (
        next((each for each in top.named("set_property") if "${HIP_SOURCES}" in each.words), None)
        if is_native(top)
        else None
    )


def _whole_lines(cmake: CMakeFile, command: Command) -> tuple[int, int]:
    file = cmake.file
    return file.line_span(file.location(command.start).line)[0], file.line_span(file.location(command.end).line)[1]


def block_of(top: CMakeFile) -> list[Command]:
    """The commands that include the module: in a dual port from `if` to `endif`."""
    commands, inclusion = top.commands, module.inclusion(top)
    assert inclusion
    at = end = commands.index(inclusion)
    if inclusion.conditions != (SWITCH,):
        while end + 1 < len(commands) and commands[end + 1].name.startswith("hip_compat_"):
            end += 1
        return commands[at : end + 1]
    start = max(index for index in range(at) if not commands[index].conditions)
    end = next(
        index
        for index in range(at, len(commands))
        if commands[index].name == "endif" and len(commands[index].conditions) == 1
    )
    return commands[start : end + 1]


def without_module(top: CMakeFile) -> Edit:
    """Takes the port's block out, with the option before it."""
    block = block_of(top)
    before = top.commands[top.commands.index(block[0]) - 1]
    first = before if before.name == "option" and before.words[:1] == [SWITCH] else block[0]
    start, end = _whole_lines(top, first)[0], _whole_lines(top, block[-1])[1]
    return top.file.edit(start, end + len(re.split(r"(?<=\n)|\S", top.file.text[end : end + 2])[0]), "")


class NativeBuild:
    def __init__(self, tree: Tree, build: CMakeBuild, needs: Needs) -> None:
        self._tree, self._build, self._needs = tree, build, needs
        self._is_dual = needs.style is Style.DUAL
        self._commands = [(cmake, each) for cmake in build.files for each in cmake.commands if is_shared(each)]
        variables = VendorVariables(needs.style, (each.file.text for each in build.files))
        self._splitter = Splitter(build.files, needs, variables)

    @cached_property
    def _code(self) -> str:
        """Without what it only prints or sets."""
        commands = (each for _, each in self._commands if each.name != "message")
        return "\n".join(" ".join(each.words[each.name == "set" :]) for each in commands)

    def _only_for_nvidia(self, cmake: CMakeFile, commands: Sequence[Command]) -> Iterator[Edit]:
        """Commands on neighbouring lines share one condition."""
        file, spans = cmake.file, [_whole_lines(cmake, each) for each in commands]
        starts, ends = {start for start, _ in spans}, {end for _, end in spans}
        for command, (start, end) in zip(commands, spans, strict=True):
            indent = file.indent_at(command.start)
            if self._is_dual:
                # It takes the command's first letter in, so that other lines inserted here come before it.
                opening = f"{indent}if(NOT {SWITCH})\n" * (start not in ends)
                yield file.edit(start, command.start + 1, f"{opening}  {file.text[start : command.start + 1]}")
                yield from [file.insert_lines(end, f"{indent}endif()\n")] * (end not in starts)
            else:
                yield file.edit(start, end, "")

    def _languages(self) -> Iterator[Edit]:
        language = "${GPU_LANGUAGE}" if self._is_dual else "HIP"
        defined = {
            each.words[0].lower() for _, each in self._commands if each.name in ("macro", "function") and each.words
        }
        nvidias: dict[CMakeFile, list[Command]] = {}
        for cmake, command in self._commands:
            names_it = command.name in ("project", "enable_language", "check_language") or "propert" in command.name
            for word in command.arguments[command.name == "project" :]:
                if names_it and word.text.strip('"') == "CUDA":
                    yield cmake.file.edit(word.start, word.end, language)
                elif re.fullmatch(r"cuda_std_\d+", word.text):
                    yield cmake.file.edit(word.start, word.start + 4, "${GPU_STD}" if self._is_dual else "hip")
            is_search = command.name in ("find_package", "include") and command in asking_for_cuda(cmake)
            is_find_cudas = command.name.startswith(("cuda_", "find_cuda_")) and command.name not in (
                *_MAKES_TARGET,
                "cuda_include_directories",
                *defined,
            )
            if is_search or is_find_cudas or "".join(command.words[:1]).startswith("FindCUDA/"):
                nvidias.setdefault(cmake, []).append(command)
        for cmake, commands in nvidias.items():
            yield from self._only_for_nvidia(cmake, commands)

    def _folders(self) -> Iterator[Edit]:
        """A source's language holds only in the folder that sets it."""
        for cmake in (each for each in self._build.files[1:] if each.file.path.endswith(LISTS) and each.commands):
            file = cmake.file
            has_sources = ".cu" in file.text or self._tree.under(posixpath.dirname(file.path), (".cu",))
            makes_targets = any(
                each.name not in ("add_subdirectory", "if", "endif", "option") for each in cmake.commands
            )
            if has_sources and makes_targets and AS_HIP not in file.text:
                first = next(
                    (each for each in cmake.commands if each.name != "cmake_minimum_required"), cmake.commands[0]
                )
                yield file.insert_lines(_whole_lines(cmake, first)[0], f"{AS_HIP}\n")

    def _counterparts(self) -> list[str]:
        """For the targets, variables and commands of CUDA's packages that the files use."""
        splitter, lines = self._splitter, []
        for name in dict.fromkeys(re.findall(r"CUDA::(\w+)", self._code)):
            rocm = link_name(name)
            if rocm is None and name not in ("cuda_driver", "toolkit"):
                continue  # it has no counterpart, so a build that needs it fails
            target = splitter.target_for(rocm or "")
            lines.append(f"add_library(CUDA::{name} ALIAS {target if '::' in target else 'hip::host'})")
        for variable, name in dict.fromkeys(_LIBRARY_VARIABLE.findall(self._code)):
            if (rocm := link_name((name or "cudart").lower())) is not None:
                lines.append(f"set({variable} {splitter.target_for(rocm)})")
        lines += (f"set({name} {value})" for name, value in _ANSWERS.items() if re.search(rf"\b{name}\b", self._code))
        if re.search(r"(?:\$\{|LISTS )CMAKE_CUDA_ARCHITECTURES\b", self._code):
            lines.append('set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "Has no effect on the HIP build")')
        used = {each.name for _, each in self._commands}
        for name in (each for each in _MAKES_TARGET if each in used):
            has_options = any(each.name == name and "OPTIONS" in each.words for _, each in self._commands)
            sources, options = ("GPU_UNPARSED_ARGUMENTS", " ${GPU_OPTIONS}") if has_options else ("ARGN", "")
            lines += [
                f"macro({name} target)",
                *['  cmake_parse_arguments(GPU "" "" OPTIONS ${ARGN})'] * has_options,
                f"  {name.removeprefix('cuda_')}(${{target}} ${{{sources}}})",
                f'  string(JOIN " " flags ${{CMAKE_CXX_FLAGS}} ${{CUDA_NVCC_FLAGS}}{options} -DNVCC)',
                *[_KEEP_QUOTES] * bool(re.search(r'-D\w+="', self._code)),
                '  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:SHELL:${flags}>")',
                "endmacro()",
            ]
        if "cuda_include_directories" in used:
            lines += ["macro(cuda_include_directories)", "  include_directories(${ARGN})", "endmacro()"]
        return lines

    def _settings(self, project: Command) -> list[str]:
        """What needs the language and the packages, and so follows project()."""
        needs, counterparts = self._needs, self._counterparts()
        compat = posixpath.relpath(needs.compat_folder, self._build.folder or ".")
        has_cxx = "CXX" in project.words or not {"C", "CUDA", "NONE", "Fortran"} & set(project.words[1:])
        missing = ["CXX"] * (not has_cxx) + ["HIP"] * ("CUDA" not in project.words[1:])
        flags = [*(each for each in needs.overrides if each != _OPTIMISED), _OPTIMISED]
        flags += [UNSET_VALUES] * needs.has_shuffles
        if needs.first_header:
            flags.append(f'-include \\"${{CMAKE_CURRENT_SOURCE_DIR}}/{compat}/{needs.first_header}\\"')
        for_link = ["-fopenmp", "-lomp"] * needs.has_gpu_openmp
        if needs.is_relocatable:
            flags += [SEPARATE_COMPILATION] * (not needs.is_partly_relocatable)
            for_link += [SEPARATE_COMPILATION, "--hip-link", "-O3"]
        runtime = "$<BUILD_INTERFACE:hip::host>" if re.search(r"\bEXPORT\b", self._code) else "hip::host"
        return [
            *(f"enable_language({each})" for each in missing),
            "list(APPEND CMAKE_PREFIX_PATH ${CMAKE_HIP_COMPILER_ROCM_ROOT})",
            *(f"find_package({each} REQUIRED)" for each in {"hip": None} | self._splitter.packages),
            f"link_libraries({runtime}{' gomp' * (needs.has_openmp and not needs.has_gpu_openmp)})",
            call("include_directories", ["BEFORE", compat]),
            f"set(CMAKE_HIP_STANDARD {needs.standard})",
            f'string(APPEND CMAKE_HIP_COMPILE_OBJECT " {" ".join(flags)}") # as nvcc does unasked',
            *[_RELOCATABLE_BY_TARGET] * needs.is_partly_relocatable,
            *[f'add_link_options("$<$<LINK_LANGUAGE:HIP>:{";".join(for_link)}>")'] * bool(for_link),
            f"file(GLOB_RECURSE HIP_SOURCES {self._way_up_to_sources()}*.cu)",
            AS_HIP,
            *counterparts,
        ]

    def _way_up_to_sources(self) -> str:
        """A build may compile files from outside its own folder."""
        own, sources = self._build.folder, self._needs.sources_folder
        is_below = sources is None or is_inside(sources, own)
        return "" if is_below else posixpath.relpath(posixpath.commonpath([own, sources or ""]) or ".", own) + "/"

    def _vendor_settings(self, edits: Sequence[Edit]) -> tuple[list[str], list[str]]:
        texts = "".join(each.text for each in edits)
        own = [each for each in (("GPU_LANGUAGE", "CUDA", "HIP"), ("GPU_STD", "cuda", "hip")) if each[0] in texts]
        unset = (each for each in own if f"set({each[0]} " not in self._build.top.file.text)
        return settings([*unset, *self._splitter.definitions])

    def _in_place(self) -> list[Edit]:
        return [*self._folders(), *self._languages(), *self._splitter.edits()]

    def ported(self) -> list[Edit]:
        """For a build that includes the module."""
        top, edits = self._build.top, self._in_place()
        if not top.named("project"):
            raise NotNativeError(f"{top.file.path} has no project() for them to follow")
        file, block, (project, *_) = top.file, block_of(top), top.named("project")
        before, after = _kept_lines(top, block)
        for_amd, for_nvidia = self._vendor_settings(edits)
        opening, closing = [*_FIND_CLANG, *before, *for_amd], [*self._settings(project), *after]
        closing += [AS_HIP] * any("HIP_SOURCES" in each for each in after)
        if self._is_dual:
            opening, closing = _under_switch(opening, for_nvidia), _under_switch(closing, [])
        # project() may stand in a branch, and the block must follow them all.
        last = top.named("project")[-1]
        end = next(
            each for each in top.commands[top.commands.index(last) :] if len(each.conditions) == (each.name == "endif")
        )
        return [
            file.edit(_whole_lines(top, block[0])[0], _whole_lines(top, block[-1])[1], join_lines(opening)),
            file.insert_lines(_whole_lines(top, end)[1], "\n" + join_lines(closing)),
            *edits,
        ]

    def update(self) -> tuple[Edit, ...]:
        """For what has come since the build got its blocks."""
        top, edits = self._build.top, self._in_place()
        file, last, counterparts = top.file, last_setting(top), self._counterparts()
        first = next((each for each in top.named("set") if each.words[:1] == ["ENV{HIP_PLATFORM}"]), None)
        if not (first and last):
            return ()
        for_amd, for_nvidia = self._vendor_settings(edits)
        searches = [f"find_package({each} REQUIRED)" for each in self._splitter.packages]
        if "endmacro()" in counterparts and all(each in file.text for each in counterparts if each.startswith("macro")):
            counterparts = counterparts[: next(at for at, each in enumerate(counterparts) if each.startswith("macro"))]
        new = [each for each in (*searches, *counterparts) if each not in file.text or each.startswith((" ", "end"))]
        if has_warp_functions(self._tree, self._build.folder) and UNSET_VALUES not in file.text:
            new.append(for_hip("add_compile_options", UNSET_VALUES.split()))
        for command, lines in ((first, for_amd), (last, new)):
            indented = (file.indent_at(command.start) + each for each in lines)
            edits += [file.insert_lines(_whole_lines(top, command)[1], join_lines(indented))] * bool(lines)
        if for_nvidia:
            ends = (
                each
                for each in top.commands
                if each.start > first.start and each.name == "endif" and len(each.conditions) == 1
            )
            end = next(ends)
            lines = ["else()"] * (end.conditions == (SWITCH,)) + [f"  {each}" for each in for_nvidia]
            edits.append(file.insert_lines(_whole_lines(top, end)[0], join_lines(lines)))
        return tuple(edits)


def for_hip(command: str, words: Sequence[str]) -> str:
    """`command` is add_compile_options or add_link_options."""
    test = "COMPILE_LANGUAGE" if "compile" in command else "LINK_LANGUAGE"
    # Without SHELL:, CMake would drop a word that it has seen before, and part a flag from its value.
    listed = "SHELL:" * (len(words) > 1) + " ".join(words).replace(",", "$<COMMA>")
    return f'{command}("$<$<{test}:HIP>:{listed}>")'


def by_vendor(cmake: CMakeFile, start: int, end: int, words: Sequence[str]) -> Edit:
    """Gives the AMD build other words in place of one flag."""
    file, variables = cmake.file, VendorVariables(Style.DUAL, [cmake.file.text])
    command = next(each for each in cmake.commands if start < each.end)
    reference, first = (
        variables.reference(file.text[start:end], " ".join(words), "${%s}"),
        _whole_lines(cmake, command)[0],
    )
    lines = (file.indent_at(command.start) + each for each in branches(variables.take_new()))
    return file.edit(first, end, join_lines(lines) + file.text[first:start] + reference)


def _kept_lines(top: CMakeFile, block: Sequence[Command]) -> tuple[list[str], list[str]]:
    """What fixes and people have added to the module's block: for before project(), and for after it."""
    before, after = list[str](), list[str]()
    for command in block[1:-1] if block[0].name == "if" else block:
        text = top.file.text[command.start : command.end]
        if command.name.startswith("hip_compat_add_"):
            after.append(for_hip(command.name.removeprefix("hip_compat_"), command.words))
        elif command.name.startswith("hip_compat_") or command.name in ("if", "else", "elseif"):
            raise NotNativeError(
                f"the block in {top.file.path} has {command.name}(), which only the module has a place for"
            )
        elif command is not module.inclusion(top):
            (before if command.name in ("set", "option") else after).append(text)
    return before, after


def _under_switch(for_amd: Iterable[str], for_nvidia: Sequence[str]) -> list[str]:
    lines = [f"if({SWITCH})", *(f"  {each}" for each in for_amd)]
    return [*lines, *["else()"] * bool(for_nvidia), *(f"  {each}" for each in for_nvidia), "endif()"]
