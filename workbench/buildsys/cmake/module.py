"""The CMake module that a port adds to `hip_compat/`, and which of its parts a project needs."""

import re
from collections.abc import Sequence
from functools import cache

from workbench.buildsys.cmake.syntax import CMakeFile, Command
from workbench.model import Supply
from workbench.text.paths import join
from workbench.toolkit.supplies import HEADERS, compilers

FOLDER = HEADERS.with_name("cmake")
ENTRY = "cmake/hip.cmake"
RELEASED_ENTRY = "cuda_to_hip.cmake"  # of ports by release 0.1, which copied each command under if(USE_HIP)

_ALWAYS = (
    *("hip", "compiler", "language", "toolkit", "expressions", "flags", "options", "libraries", "linking", "targets"),
    "modules/CMakeHIPInformation",
)
_NVCC = r"(?:\$\{(?:CMAKE_CUDA_COMPILER|\w+_NVCC_EXECUTABLE)\}|(?:(?<=COMMAND )|\S*bin/|\S*BIN_DIR\}/)nvcc\b)"
# Each with a pattern for the commands that need it.
_WHERE_USED = {
    "modules/FindCUDAToolkit": r"find_package CUDAToolkit\b|include FindCUDAToolkit\b",
    "modules/FindCUDA": r"find_package CUDA\b|include FindCUDA(?![\w/])",
    "modules/FindCUDA/select_compute_arch": r"find_package CUDA\b|include FindCUDA\b",
    **dict.fromkeys(
        ("cccl", "modules/CCCLConfig", "modules/CCCLConfigVersion"), r"find_package (?:Thrust|CUB|libcudacxx|CCCL)\b"
    ),
    "checks": r"check_(?:compiler_flag|source_compiles|source_runs) CUDA\b",
    "custom_commands": (
        r"cuda_compile_(?:ptx|cubin|fatbin)\b|cuda_wrap_srcs \S+ (?!OBJ\b)|find_program .*\bnvcc\b"
        rf"|(?:add_custom_(?:command|target)|execute_process) .*{_NVCC}|set \S+ {_NVCC}"
    ),
    "packages": r"install .*\bEXPORT\b|export (?:TARGETS|EXPORT)\b|configure_package_config_file\b",
}


@cache
def _text(part: str) -> str:
    return (FOLDER / f"{part}.cmake").read_text()


def supplies_for(files: Sequence[CMakeFile], compat_folder: str) -> tuple[Supply, ...]:
    code = "\n".join(" ".join([each.name, *each.words]) for cmake in files for each in cmake.commands)
    used = [part for part, pattern in _WHERE_USED.items() if re.search(rf"(?m)^(?:{pattern})", code)]
    used += ["module_path"] * _needs_module_path(code)
    parts = (Supply(join(compat_folder, f"cmake/{part}.cmake"), _text(part)) for part in (*_ALWAYS, *used))
    return (*parts, *(compilers(compat_folder) if "custom_commands" in used else ()))


def _needs_module_path(code: str) -> bool:
    """find_package() does only before CMake 3.24, which is not worth breaking ${CMAKE_MODULE_PATH}/file for."""
    overwrites = re.search(r"(?m)^set CMAKE_MODULE_PATH (?!.*MODULE_PATH\})", code) is not None
    return "include FindCUDA" in code or (overwrites and "find_package CUDA" in code and "MODULE_PATH}/" not in code)


def inclusion(cmake: CMakeFile, entry: str = ENTRY) -> Command | None:
    return next((each for each in cmake.named("include") if "".join(each.words[:1]).endswith(f"compat/{entry}")), None)
