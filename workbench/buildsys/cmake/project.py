"""A folder that CMake configures."""

import fnmatch
import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from workbench.buildsys.cmake import module, native
from workbench.buildsys.cmake.editing import add_before_targets, add_to_block, call
from workbench.buildsys.cmake.layout import LISTS, OWN_FOLDER, CMakeBuild, asking_for_cuda, cmake_file, is_top
from workbench.buildsys.cmake.porting import port_cmake_file, update_native
from workbench.buildsys.cmake.switches import (
    SWITCH,
    amd_backends,
    amd_options,
    cuda_options,
    is_off_by_default,
    options_in,
)
from workbench.buildsys.cmake.syntax import CMakeFile
from workbench.buildsys.ported import PortedFile
from workbench.buildsys.project import (
    Argument,
    Command,
    Phase,
    Project,
    Recipe,
    Setting,
    Switch,
    Vendor,
    WordList,
    names_switch,
)
from workbench.model import Edit, Location, Style
from workbench.text.file import Word, decode
from workbench.text.paths import BUILD_FOLDER, SOURCE_SUFFIXES, folders_above, is_compat, join
from workbench.toolchain.hipcc import Toolchain

DEBIAN_12_SETTINGS = Path(__file__).with_name("debian-12.cmake")
_API = f"{BUILD_FOLDER}/.cmake/api/v1"
_HAS_HIP = re.compile(
    r"(?im)^[^#\n]*(?:(?:project|enable_language|find_package)\s*\((?:[^()#]*\s)?hip[\s)]|LANGUAGE\s+HIP\b)"
)
_MAY_BE_TOP = re.compile(r"(?i)project|cmake_minimum_required")
_COMMANDS_FOR = {
    Setting.MACROS: ("target_link_libraries", "add_executable", "add_library"),  # HIP's come with its targets
    Setting.COMPILE_FLAGS: ("add_executable", "add_library"),
    Setting.LIBRARIES: ("target_link_libraries",),
}
_REPLACE = "hip_compat_replace_option"
_TOP_FOLDER = re.compile(r"\$\{(?:CMAKE|PROJECT)_SOURCE_DIR\}")


def is_debian_12s(toolchain: Toolchain) -> bool:
    return toolchain.version[:2] == (5, 2) and toolchain.clang.startswith("/usr/")


def _given(option: str, file: Path, toolchain: Toolchain) -> tuple[str, list[str]]:
    """What must run before CMake, and the option that gives it one of the workbench's files."""
    if not toolchain.launcher.words:
        return "", [f"{option}{file}"]
    # The workbench's own files cannot be read from the other side.
    copy = f"{BUILD_FOLDER}/{file.name}"
    lines = (each.strip() for each in file.read_text().splitlines() if not each.lstrip().startswith("#"))
    return f"mkdir -p {BUILD_FOLDER} && printf '%s\\n' {shlex.join(filter(None, lines))} > {copy} && ", [
        f"{option}{copy}"
    ]


def _debian_12s(toolchain: Toolchain | None) -> tuple[str, list[str]]:
    return _given("-C", DEBIAN_12_SETTINGS, toolchain) if toolchain and is_debian_12s(toolchain) else ("", [])


class CMakeProject(Project):
    kind = "cmake"
    main_files = (LISTS,)
    is_for_gpus = re.compile(r"(?i)cuda|\bhip|\.cu\b|add_subdirectory")

    @classmethod
    def is_build_file(cls, path: str) -> bool:
        return path.endswith((".cmake", LISTS))

    @property
    def can_be_built(self) -> bool:
        return _MAY_BE_TOP.search(self.text) is not None and is_top(self.tree, self._cmake)

    def embedded_programs(self) -> list[Word]:
        arguments = (word for each in self.file.derive(CMakeFile).commands for word in each.arguments)
        return [each for each in arguments if re.search(r"\bmain\s*\(", each.text)]

    @cached_property
    def files(self) -> list[CMakeFile]:
        paths = filter(self.is_build_file, self.tree.under(self.folder))
        return [file.derive(CMakeFile) for path in paths if not is_compat(path) and (file := self.tree.get(path))]

    @cached_property
    def has_own_hip(self) -> bool:
        """Its subfolders may hold other projects, so only the top ones count."""
        near = [each for each in self.files if each.file.path.count("/") <= self.main_file.count("/") + 1]
        if any(
            native.is_native(each) or module.inclusion(each) or module.inclusion(each, module.RELEASED_ENTRY)
            for each in near
        ):
            return False
        # An AMD option is unfinished while the project cannot do without CUDA.
        has_hip = any(_HAS_HIP.search(each.file.text) for each in near)
        return has_hip and not CMakeBuild(self.tree, self._cmake).always_needs_cuda()

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        configure = self._configure_for_amd(targets, toolchain)
        return f"{configure} && cmake --build {BUILD_FOLDER}{self._target_option} --verbose -- -k"

    @property
    def _target_option(self) -> str:
        return f" --target {shlex.join(self.goals)}" * bool(self.goals)

    def own_command(self, targets: Sequence[str]) -> str:
        return f"{self._configure([])} && cmake --build {BUILD_FOLDER}{self._target_option} --verbose -- -k"

    @property
    def is_ported(self) -> bool:
        entries = (
            module.inclusion(each, entry) for each in self.files for entry in (module.ENTRY, module.RELEASED_ENTRY)
        )
        return (
            self.has_own_hip
            or any(entries)
            or native.is_native(self._cmake)
            or not any(map(asking_for_cuda, self.files))
        )

    def instructions(self, targets: Sequence[str], style: Style) -> str:
        switch = ["-DUSE_HIP=ON"] * (style is Style.DUAL)
        options = [
            *switch,
            f"-DCMAKE_HIP_ARCHITECTURES={';'.join(targets) or 'gfx90a'}",
            *self._for_cmake_4,
            *(f"-D{each}" for each in self.definitions),
        ]
        return f"cmake -B build {shlex.join(options)}\ncmake --build build{self._target_option}"

    def recipe(self, vendor: Vendor, targets: Sequence[str], toolchain: Toolchain | None) -> Recipe:
        build = f"cmake --build {BUILD_FOLDER}{self._target_option} -- -k"
        if vendor is Vendor.AMD:
            return Recipe(build, self._configure_for_amd(targets, toolchain))
        # Many projects name architectures that today's nvcc refuses, unless they are given one.
        return Recipe(build, self._configure(["-DCMAKE_CUDA_ARCHITECTURES=75"]), needs_nvcc=True)

    @cached_property
    def _for_cmake_4(self) -> list[str]:
        """It refuses a project that asks for the policies of a release before 3.5, unless it is told to use those."""
        asked = (
            "".join(each.words[1:2])
            for file in self.files
            for each in file.named("cmake_minimum_required", "cmake_policy")
        )
        is_old = any(re.fullmatch(r"2(?:\.\d+)*|3(?:\.[0-4](?:\.\d+)?)?", each) for each in asked)
        return ["-DCMAKE_POLICY_VERSION_MINIMUM=3.5"] * is_old

    def _configure(self, options: Sequence[str]) -> str:
        is_own = self.has_own_hip and f"-D{SWITCH}=ON" in options
        switches = () if is_own else (f"-D{name}=ON" for name in cuda_options(CMakeBuild(self.tree, self._cmake)))
        users = (*switches, *self._for_cmake_4, *(f"-D{option}" for option in self.definitions))
        return shlex.join(["cmake", "-G", "Unix Makefiles", "-B", BUILD_FOLDER, *dict.fromkeys([*options, *users])])

    def _configure_for_amd(self, targets: Sequence[str], toolchain: Toolchain | None) -> str:
        options = [f"-D{SWITCH}=ON", f"-DCMAKE_HIP_ARCHITECTURES={';'.join(targets)}"]
        if self.has_own_hip:
            options += (f"-D{name}=ON" for name in amd_options(self.files))
            options += (f"-D{name}={value}" for name, value in amd_backends(self.files).items())
            if toolchain and self._compiles_kernels_as_cxx:
                options.append(f"-DCMAKE_CXX_COMPILER={toolchain.hipcc}")
                options += (f"-D{name}={';'.join(targets)}" for name in ("GPU_TARGETS", "AMDGPU_TARGETS"))
        steps = [_debian_12s(toolchain)]
        if self.has_own_hip and toolchain:
            steps.append(_given("-DCMAKE_PROJECT_INCLUDE_BEFORE=", module.FOLDER / "compiler.cmake", toolchain))
        settings = (option for _, given in steps for option in given)
        return "".join(preparation for preparation, _ in steps) + self._configure([*settings, *options])

    @property
    def _compiles_kernels_as_cxx(self) -> bool:
        """As was usual before CMake had a HIP language."""
        commands = [each for cmake in self.files for each in cmake.commands]
        has_language = any(each.name in ("project", "enable_language") and "HIP" in each.words for each in commands)
        return not has_language and any("hip::device" in each.words for each in commands)

    def configure_other(self, folder: str, targets: Sequence[str], toolchain: Toolchain) -> str:
        """For another project, with the compiler that this one was configured with. It is run in this one's folder."""
        preparation, settings = _debian_12s(toolchain)
        options = [*settings, f"-DCMAKE_HIP_ARCHITECTURES={';'.join(targets)}"]
        compiler = f"\"$(sed -n 's/^CMAKE_HIP_COMPILER:[A-Z]*=//p' {BUILD_FOLDER}/CMakeCache.txt)\""
        configure = shlex.join(["cmake", "-S", folder, "-B", f"{folder}/{BUILD_FOLDER}", *options])
        return f"{preparation}HIP_PLATFORM=amd HIPCXX={compiler} {configure}"

    def interface_folders(self) -> list[str]:
        """The include folders of its header-only libraries."""
        commands = [(cmake, each) for cmake in self.files for each in cmake.commands]
        libraries = {
            each.words[0] for _, each in commands if each.name == "add_library" and each.words[1:2] == ["INTERFACE"]
        }
        paths = (
            join(self.folder, path)
            for cmake, each in commands
            if each.name == "target_include_directories" and libraries.intersection(each.words[:1])
            for word in each.words[1:]
            if word not in ("INTERFACE", "SYSTEM", "BEFORE")
            for path in self._paths(cmake, word)
        )
        return list(dict.fromkeys(paths))

    def options_off(self, folder: Path) -> list[str]:
        declared = {each.words[0] for file in self.files for each in file.named("option", "set") if each.words}
        cached = decode((folder / BUILD_FOLDER / "CMakeCache.txt").read_bytes())
        off = re.findall(r"(?im)^(\w+):BOOL=(?:OFF|0|FALSE|NO|N)?$", cached)
        return [name for name in off if name in declared and not name.startswith("CMAKE_")]

    def prepare(self, folder: Path) -> None:
        query = folder / _API / "query"
        query.mkdir(parents=True, exist_ok=True)
        (query / "codemodel-v2").touch()

    def left_out(self, folder: Path) -> list[str]:
        """By CMake's own account of its targets."""
        found = set()
        for reply in (folder / _API / "reply").glob("target-*.json"):
            target = json.loads(reply.read_bytes())
            sources = target["sources"] if target["type"] not in ("UTILITY", "INTERFACE_LIBRARY") else []
            found |= {join(self.folder, each["path"]) for each in sources if "compileGroupIndex" not in each}
        return sorted(path for path in found if path.endswith(".cu"))

    def _paths(self, cmake: CMakeFile, word: str) -> list[str]:
        """From the project's folder."""
        own = posixpath.relpath(posixpath.dirname(cmake.file.path) or ".", self.folder or ".")
        text = re.sub(r"\$<BUILD_INTERFACE:(.*)>", r"\1", cmake.expand(word))
        parts = (OWN_FOLDER.sub(".", part) for part in re.split(r"[;\s]+", text))
        paths = (_TOP_FOLDER.sub(".", part) if _TOP_FOLDER.match(part) else posixpath.join(own, part) for part in parts)
        return [path for path in paths if "$" not in path]

    def compile_words(self) -> list[str]:
        words: list[str] = []
        for cmake in self.files:
            for command in cmake.commands:
                given = [
                    word
                    for word in command.words[command.name.startswith("target") :]
                    if word not in ("PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM")
                ]
                if command.name.endswith("include_directories"):
                    words += (f"-I{path}" for word in given for path in self._paths(cmake, word))
                elif command.name.endswith("_definitions") and not command.conditions:
                    words += (f"-D{word.removeprefix('-D')}" for word in given if "$" not in word)
                elif command.name == "set" and re.fullmatch(r"CMAKE_(CUDA|CXX)_STANDARD 2\d", " ".join(given)):
                    words.append("-std=c++20")
        return words

    def named_files(self) -> list[str]:
        named: set[str] = set()
        for cmake, command in ((file, each) for file in self.files for each in file.commands):
            words = (each for each in command.words if each.endswith(SOURCE_SUFFIXES))
            for path in (join(self.folder, path) for word in words for path in self._paths(cmake, word)):
                matches = fnmatch.filter(self.tree.paths, path) if "*" in path else [path]
                is_deep = "GLOB_RECURSE" in command.words
                named.update(each for each in matches if is_deep or each.count("/") == path.count("/"))
        return sorted(named & self.tree.paths)

    @property
    def _cmake(self) -> CMakeFile:
        return self.file.derive(CMakeFile)

    def port(self, style: Style, compat_folder: str) -> PortedFile:
        if top := self._native_top:
            return update_native(self.tree, top, self._cmake)
        return port_cmake_file(self.tree, self._cmake, style, compat_folder)

    def word_lists(self) -> Iterator[WordList]:
        for each in self._cmake.for_amd:
            if each.name != "message":
                yield WordList(each.name, each.arguments[each.name == _REPLACE :])

    def find(self, pattern: str) -> list[Argument]:
        """Without the flags that the port's block has replaced."""
        found = super().find(pattern)
        replaced = {each.words[0] for each in self._top.named(_REPLACE) if each.words} if found and self._top else ()
        return [each for each in found if each.text not in replaced or each.head == _REPLACE]

    def expand(self, text: str) -> str:
        return self._cmake.expand(text)

    def line_for(self, setting: Setting) -> Location | None:
        found = (each for name in _COMMANDS_FOR[setting] for each in self._cmake.for_amd if each.name == name)
        return next((self.file.location(each.start) for each in found), None)

    def replace(self, argument: Argument, words: Sequence[str]) -> Edit:
        return self._replaced_for_amd(argument, words) or super().replace(argument, words)

    def remove(self, argument: Argument) -> Edit:
        return self._replaced_for_amd(argument, ()) or super().remove(argument)

    def _replaced_for_amd(self, argument: Argument, words: Sequence[str]) -> Edit | None:
        """None where it can be edited in place, because nvcc's build does not read it."""
        commands = (each for each in self._cmake.commands if each.start <= argument.start < each.end)
        is_amds = any(SWITCH in each.conditions or "CMAKE_HIP_" in "".join(each.words[:2]) for each in commands)
        if is_amds or not self._is_dual() or not argument.text.startswith("-"):
            return None
        if self._native_top:
            return native.by_vendor(self._cmake, argument.start, argument.end, words)
        return next(iter(self._add_to_block(call(_REPLACE, [argument.text, *words]))), None)

    def add_flags(self, flags: Sequence[str], phase: Phase, command: Command | None = None) -> tuple[Edit, ...]:
        if self._top:
            return self._add_to_block(call(f"hip_compat_add_{phase.name.lower()}_options", flags))
        options = native.for_hip(f"add_{phase.name.lower()}_options", flags)
        if self._native_top:
            return self._add_to_block(options)
        return add_before_targets(self._cmake, options, only_for_hip=self._is_dual())

    def switch_for(self, words: str) -> Switch | None:
        options = options_in(self.files)
        if (option := next((each for each in options if names_switch(words, each[0])), None)) is None:
            return None
        line = f'set({option[0]} OFF CACHE BOOL "" FORCE)'
        is_on = not is_off_by_default(option) and line not in self.text
        return Switch(option[0], is_on, self._add_to_block(line) if self._top else ())

    def compile_as_hip(self, paths: Sequence[str]) -> tuple[Edit, ...]:
        if not (top := self._top or self._native_top):
            return ()
        folder = posixpath.dirname(top.file.path) or "."
        files = (f"${{CMAKE_CURRENT_SOURCE_DIR}}/{posixpath.relpath(each, folder)}" for each in paths)
        listed = call("list", ["APPEND", "HIP_SOURCES", *files])
        return self._add_to_block(listed + f"\n  {native.AS_HIP}" * (top is not self._top))

    def add_library(self, name: str, command: Command | None = None) -> tuple[Edit, ...]:
        if self._top or self._native_top:
            return self._add_to_block(call("link_libraries", [name]))
        return add_before_targets(self._cmake, f"link_libraries({name})", only_for_hip=self._is_dual())

    def _add_to_block(self, command: str) -> tuple[Edit, ...]:
        top = self._top or self._native_top
        anchor = top and (module.inclusion(top) or native.last_setting(top))
        return add_to_block(top, anchor, command) if top and anchor else ()

    @cached_property
    def _lists_above(self) -> list[CMakeFile]:
        return list(filter(None, (cmake_file(self.tree, join(each, LISTS)) for each in folders_above(self.main_file))))

    @cached_property
    def _top(self) -> CMakeFile | None:
        """The file that includes the port's module."""
        return next((each for each in self._lists_above if module.inclusion(each)), None)

    @cached_property
    def _native_top(self) -> CMakeFile | None:
        return next(filter(native.is_native, self._lists_above), None)

    def _is_dual(self) -> bool:
        tests = (each for cmake in self._lists_above for each in cmake.named("option", "if"))
        return any(each.words[:1] == [SWITCH] for each in tests)
