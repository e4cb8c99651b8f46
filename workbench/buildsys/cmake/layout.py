"""Which CMake files make up one build, and what they ask of CUDA."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from workbench.buildsys.cmake.syntax import CMakeFile, Command
from workbench.cxx.tree import Tree
from workbench.text.paths import folders_above, is_compat, is_inside, join

LISTS = "CMakeLists.txt"
OWN_FOLDER = re.compile(r"\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}")
_TOOLKIT_SEARCHES = {
    ("find_package", "CUDA"),
    ("find_package", "CUDAToolkit"),
    ("include", "FindCUDA"),
    ("include", "FindCUDAToolkit"),
    ("check_language", "CUDA"),
}


def cmake_file(tree: Tree, path: str) -> CMakeFile | None:
    file = tree.get(path)
    return file.derive(CMakeFile) if file else None


def is_top(tree: Tree, cmake: CMakeFile) -> bool:
    """Whether it can be built by itself. CMake makes up a project() where the outermost file has none."""
    above = (join(folder, LISTS) for folder in folders_above(cmake.file.path)[1:])
    is_outermost = cmake.named("cmake_minimum_required") and not any(each in tree.paths for each in above)
    return bool(cmake.named("project") or is_outermost)


def enables_cuda(cmake: CMakeFile, command: Command) -> bool:
    languages = " ".join(command.words[command.name == "project" :]).replace("${GPU_LANGUAGE}", "CUDA")
    return command.name in ("project", "enable_language") and "CUDA" in re.split(r"[\s;]+", cmake.expand(languages))


def asking_for_cuda(cmake: CMakeFile) -> list[Command]:
    """The commands that fail, or leave the GPU code out, where CUDA is not installed."""
    commands = cmake.commands if "CUDA" in cmake.file.text else []
    return [each for each in commands if (each.name, *each.words[:1]) in _TOOLKIT_SEARCHES or enables_cuda(cmake, each)]


class CMakeBuild:
    """A top CMakeLists.txt, with the files that it may reach."""

    def __init__(self, tree: Tree, top: CMakeFile) -> None:
        self._tree = tree
        self.top = top
        self.folder = posixpath.dirname(top.file.path)

    @cached_property
    def files(self) -> list[CMakeFile]:
        """Every module below it counts: include() finds them in too many ways to follow."""
        modules = (cmake_file(self._tree, path) for path in self._below(".cmake"))
        found = {each.file.path: each for each in (self.top, *filter(None, modules))}
        waiting = list(found.values())
        while waiting:
            for path in self._added_by(waiting.pop()):
                if path not in found and (cmake := cmake_file(self._tree, path)):
                    found[path] = cmake
                    waiting.append(cmake)
        return list(found.values())

    @property
    def uses_cuda(self) -> bool:
        return any(asking_for_cuda(each) for each in self.files)

    def always_needs_cuda(self) -> bool:
        """Whatever its options are set to."""
        seen, waiting = {self.top.file.path}, [self.top]
        while waiting:
            cmake = waiting.pop()
            plain = takewhile(lambda each: each.name != "return", cmake.commands)
            for command in (each for each in plain if not each.conditions):
                is_required = command.name in ("project", "enable_language") or "REQUIRED" in command.words
                if is_required and {"CUDA", "CUDAToolkit"}.intersection(command.words[command.name == "project" :]):
                    return True
                if command.name == "add_subdirectory" and command.words:
                    path = join(posixpath.dirname(cmake.file.path), f"{command.words[0]}/{LISTS}")
                    if path not in seen and (added := cmake_file(self._tree, path)):
                        seen.add(path)
                        waiting.append(added)
        return False

    def _below(self, ending: str) -> list[str]:
        return [path for path in self._tree.under(self.folder) if path.endswith(ending) and not is_compat(path)]

    def _added_by(self, cmake: CMakeFile) -> Iterator[str]:
        own = posixpath.dirname(cmake.file.path)
        is_module = not cmake.file.path.endswith(LISTS)
        for command in cmake.named("add_subdirectory", "subdirs"):
            for word in command.words[: 1 if command.name == "add_subdirectory" else None]:
                name = OWN_FOLDER.sub(".", word)
                if is_module or "$" in name:  # it could be any
                    yield from self._below(LISTS)
                else:
                    yield join(own, f"{name}/{LISTS}")


def build_of(tree: Tree, path: str, scope: str) -> CMakeBuild | None:
    """The outermost in the scope that uses CUDA. None for a file that this build never reaches."""
    for folder in reversed(folders_above(path)):
        top = cmake_file(tree, join(folder, LISTS)) if is_inside(folder, scope) else None
        if top and is_top(tree, top) and (build := CMakeBuild(tree, top)).uses_cuda:
            return build if any(each.file.path == path for each in build.files) else None
    return None
