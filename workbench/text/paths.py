"""Paths from the repository's root, and what their names tell."""

import posixpath
import re

GPU_SUFFIXES = (".cu", ".hip")
UNIT_SUFFIXES = (*GPU_SUFFIXES, ".c", ".cc", ".cpp", ".cxx", ".C", ".c++")
HEADER_SUFFIXES = (".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".cuinc")
# The build makes a source from one of these, by filling it in or by choosing among back ends.
_ORIGIN_SUFFIXES = tuple(
    source + origin
    for source in (".cu", ".cuh", ".c", ".cpp", ".h", ".hpp")
    for origin in (".in", ".template", ".cuda", ".Cuda", ".CUDA", ".gpu")
)
SOURCE_SUFFIXES = UNIT_SUFFIXES + HEADER_SUFFIXES + _ORIGIN_SUFFIXES
COMPAT_FOLDER = "hip_compat"
BUILD_FOLDER = "build-hip"
_TRANSLATOR = re.compile(rf"/{COMPAT_FOLDER}/(?:bin/|cmake/|translate\Z|with-hip\Z|.*\.(?:mk|cmake|sh)\Z)")


def is_leftover(path: str) -> bool:
    """Some projects commit CMake's preprocessed sources, or the binary `._` file that macOS puts beside each file."""
    return "CMakeFiles/" in path or "/._" in f"/{path}"


def is_inside(path: str, folder: str) -> bool:
    """Both are paths from the repository's root; the root itself is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")


def are_nested(folder: str, other: str) -> bool:
    return is_inside(folder, other) or is_inside(other, folder)


def is_compat(path: str) -> bool:
    """Whether a file is one that a port added."""
    return f"/{COMPAT_FOLDER}/" in f"/{path}"


def is_translator(path: str) -> bool:
    """Whether a file is part of the driver or of the CMake module that a port carries."""
    return _TRANSLATOR.search(f"/{path}") is not None


def compat_parent(path: str) -> str:
    """The folder that has this file's hip_compat/."""
    return f"/{path}".partition(f"/{COMPAT_FOLDER}/")[0][1:]


def join(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """Nearest first, ending with the root."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


README_NAMES = ("README.md", "Readme.md", "readme.md", "README.rst", "README.txt", "README")
GITLAB_PIPELINE = ".gitlab-ci.yml"
GITHUB_WORKFLOWS = ".github/workflows"


def is_about_building(path: str) -> bool:
    """A README, or a CI system's file."""
    return path.endswith((*README_NAMES, GITLAB_PIPELINE)) or path.startswith(f"{GITHUB_WORKFLOWS}/")
