"""A folder that CMake configures."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from workbench.buildsys.cmake.editing import add_before_targets
from workbench.buildsys.cmake.porting import MODULE, port_cmake_file
from workbench.buildsys.cmake.syntax import CMakeFile
from workbench.buildsys.ported import PortedFile, UnportedLine, each_note_once
from workbench.buildsys.project import BUILD_FOLDER, Command, Phase, Project, Recipe, Setting, Vendor, WordList
from workbench.compat.supplies import HEADERS
from workbench.model import Edit, Location, Style
from workbench.text.file import decode
from workbench.text.paths import SOURCE_SUFFIXES, folders_above, is_compat, join
from workbench.toolchain.hipcc import Toolchain

_API = f"{BUILD_FOLDER}/.cmake/api/v1"
_HAS_HIP = re.compile(
    r"(?im)^[^#\n]*(?:(?:project|enable_language|find_package)\s*\((?:[^()#]*\s)?hip[\s)]|LANGUAGE\s+HIP\b)"
)
_COMMANDS_FOR = {
    Setting.MACROS: ("target_link_libraries", "add_executable", "add_library"),  # HIP's come with its targets
    Setting.COMPILE_FLAGS: ("add_executable", "add_library"),
    Setting.LIBRARIES: ("target_link_libraries",),
}
_FIND_NVCC = (
    'PATH="$PATH:/usr/local/cuda/bin" && command -v "${CUDACXX:-nvcc}" > /dev/null || '
    "{ echo 'error: CMake needs nvcc for that, and hipwb doctor says how to get one'; exit 1; }"
)
_OWN_FOLDER = re.compile(r"\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}")
_TOP_FOLDER = re.compile(r"\$\{(?:CMAKE|PROJECT)_SOURCE_DIR\}")


class CMakeProject(Project):
    kind = "cmake"
    main_files = ("CMakeLists.txt",)
    is_one = re.compile(r"(?im)^\W?\s*project\s*\(")
    is_for_gpus = re.compile(r"(?i)cuda|\bhip|\.cu\b|add_subdirectory")

    @staticmethod
    def is_build_file(path: str) -> bool:
        return path.endswith((".cmake", "CMakeLists.txt"))

    @cached_property
    def _files(self) -> list[CMakeFile]:
        paths = filter(self.is_build_file, self.tree.under(self.folder))
        return [CMakeFile(file) for path in paths if not is_compat(path) and (file := self.tree.get(path))]

    @cached_property
    def has_own_hip(self) -> bool:
        """Its subfolders may hold other projects, so only the top ones count."""
        near = (each for each in self._files if each.file.path.count("/") <= self.main_file.count("/") + 1)
        return any(_HAS_HIP.search(each.file.text) and MODULE not in each.file.text for each in near)

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        # Errors that an earlier build left unmended come again; a clean start is for the check of its products.
        configure = self._configure(self._hip_options(targets, toolchain))
        return f"{configure} && cmake --build {BUILD_FOLDER} --clean-first --verbose -- -k"

    def recipe(self, vendor: Vendor, targets: Sequence[str], toolchain: Toolchain | None) -> Recipe:
        build = f"cmake --build {BUILD_FOLDER} -- -k"
        if vendor is Vendor.AMD:
            return Recipe(build, self._configure(self._hip_options(targets, toolchain)))
        # Many projects name architectures that today's nvcc refuses, unless they are given one.
        return Recipe(build, f"{_FIND_NVCC} && {self._configure(['-DCMAKE_CUDA_ARCHITECTURES=75'])}")

    def _configure(self, options: Sequence[str]) -> str:
        users = (f"-D{option}" for option in self.options)
        return shlex.join(["cmake", "-G", "Unix Makefiles", "-B", BUILD_FOLDER, *dict.fromkeys([*options, *users])])

    def options_off(self, folder: Path) -> list[str]:
        declared = {each.words[0] for file in self._files for each in file.named("option", "set") if each.words}
        cached = decode((folder / BUILD_FOLDER / "CMakeCache.txt").read_bytes())
        off = re.findall(r"(?im)^(\w+):BOOL=(?:OFF|0|FALSE|NO|N)?$", cached)
        return [name for name in off if name in declared and not name.startswith("CMAKE_")]

    def _hip_options(self, targets: Sequence[str], toolchain: Toolchain | None) -> list[str]:
        options = ["-DUSE_HIP=ON", f"-DCMAKE_HIP_ARCHITECTURES={';'.join(targets)}"]
        if self.has_own_hip:
            switches = (each.words[0] for file in self._files for each in file.named("option") if each.words)
            options += (
                f"-D{name}=ON" for name in switches if re.fullmatch(r"(\w+_)?(?:(?:USE|WITH|ENABLE)_)?(HIP|ROCM)", name)
            )
            if toolchain and toolchain.launcher.words:
                options.append(f"-DCMAKE_HIP_COMPILER={toolchain.clang.replace('/clang', '/clang++', 1)}")
            elif toolchain:
                options.append(f"-DCMAKE_PROJECT_INCLUDE_BEFORE={HEADERS / 'find_hip.cmake'}")
        return options

    def prepare(self) -> None:
        super().prepare()
        query = self.tree.root / self.folder / _API / "query"
        query.mkdir(parents=True, exist_ok=True)
        (query / "codemodel-v2").touch()

    def left_out(self) -> list[str]:
        """By CMake's own account of its targets."""
        found = set()
        for reply in (self.tree.root / self.folder / _API / "reply").glob("target-*.json"):
            target = json.loads(reply.read_bytes())
            sources = target["sources"] if target["type"] not in ("UTILITY", "INTERFACE_LIBRARY") else []
            found |= {join(self.folder, each["path"]) for each in sources if "compileGroupIndex" not in each}
        return sorted(path for path in found if path.endswith(".cu"))

    def _paths(self, cmake: CMakeFile, word: str) -> list[str]:
        """From the project's folder."""
        own = posixpath.relpath(posixpath.dirname(cmake.file.path) or ".", self.folder or ".")
        text = re.sub(r"\$<BUILD_INTERFACE:(.*)>", r"\1", cmake.expand(word))
        parts = (_OWN_FOLDER.sub(".", part) for part in re.split(r"[;\s]+", text))
        paths = (_TOP_FOLDER.sub(".", part) if _TOP_FOLDER.match(part) else posixpath.join(own, part) for part in parts)
        return [path for path in paths if "$" not in path]

    def compile_words(self) -> list[str]:
        words: list[str] = []
        for cmake in self._files:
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
        words = ((cmake, word) for cmake in self._files for command in cmake.commands for word in command.words)
        paths = {
            join(self.folder, path)
            for cmake, word in words
            if word.endswith(SOURCE_SUFFIXES)
            for path in self._paths(cmake, word)
        }
        return sorted(paths & self.tree.paths)

    @property
    def _cmake(self) -> CMakeFile:
        return self.file.derive(CMakeFile)

    def port(self, style: Style, targets: Sequence[str], compat_folder: str) -> PortedFile:
        ported = port_cmake_file(self._cmake, style, compat_folder)
        lines = [
            UnportedLine(
                self.file.location(each.command.start), f"{each.command.name}() {each.what}", each.command.name
            )
            for each in ported.rewrites
        ]
        if ported.supplies and not lines:
            message = f"{posixpath.basename(self.main_file)} names CUDA's libraries or commands"
            lines.append(UnportedLine(Location(self.main_file, 1), message))
        look_at = each_note_once(each.look_at for each in ported.rewrites)
        return PortedFile(tuple(lines), ported.edits, ported.supplies, look_at)

    def word_lists(self) -> Iterator[WordList]:
        return (WordList(each.name, each.arguments) for each in self._cmake.for_amd if each.name != "message")

    def expand(self, text: str) -> str:
        return self._cmake.expand(text)

    def line_for(self, setting: Setting) -> Location | None:
        found = (each for name in _COMMANDS_FOR[setting] for each in self._cmake.for_amd if each.name == name)
        return next((self.file.location(each.start) for each in found), None)

    def add_flags(self, flags: Sequence[str], phase: Phase, command: Command | None = None) -> tuple[Edit, ...]:
        name, test = (
            ("add_compile_options", "COMPILE_LANGUAGE")
            if phase is Phase.COMPILE
            else ("add_link_options", "LINK_LANGUAGE")
        )
        # Without SHELL:, CMake would drop a word that it has seen before, and part a flag from its value.
        listed = "SHELL:" * (len(flags) > 1) + " ".join(flags).replace(",", "$<COMMA>")
        return add_before_targets(self._cmake, f'{name}("$<$<{test}:HIP>:{listed}>")', only_for_hip=self._is_dual())

    def add_library(self, name: str, command: Command | None = None) -> tuple[Edit, ...]:
        return add_before_targets(self._cmake, f"link_libraries({name})", only_for_hip=self._is_dual())

    def _is_dual(self) -> bool:
        """The switch is declared once, at the top."""
        files = filter(
            None, (self.tree.get(join(folder, "CMakeLists.txt")) for folder in folders_above(self.main_file))
        )
        return any(each.words[:1] == ["USE_HIP"] for file in files for each in file.derive(CMakeFile).named("option"))
