"""Which libclang parses, and for which target."""

import glob
import os
import posixpath
from difflib import SequenceMatcher
from functools import cache
from typing import Any

from workbench.catalog.targets import COMMON_TARGETS, lanes_of
from workbench.toolchain.hipcc import Toolchain

_BUNDLED_MAJOR = 18  # of PyPI's


def _own_library(toolchain: Toolchain) -> str | None:
    """Where the toolchain has one that is newer."""
    major = toolchain.clang_version.partition(".")[0]
    if toolchain.launcher.words or int(major or 0) <= _BUNDLED_MAJOR:
        return None
    folder = glob.escape(posixpath.join(posixpath.dirname(os.path.realpath(toolchain.clang)), "../lib"))
    names = ("libclang.so", "libclang.so.1", f"libclang.so.{major}*")
    return next((path for name in names for path in sorted(glob.glob(f"{folder}/{name}"))), None)


def new_index(toolchain: Toolchain) -> Any:
    """A process keeps the library that it has loaded first."""
    from clang import cindex

    if not cindex.Config.loaded and (library := _own_library(toolchain)):
        cindex.Config.set_library_file(library)
        cindex.Config.set_compatibility_check(False)
    return cindex.Index.create(excludeDecls=True)


@cache
def _is_known(toolchain: Toolchain, target: str) -> bool:
    from clang import cindex

    arguments = ["-x", "hip", "-nogpulib", "-nogpuinc", "--cuda-device-only", f"--offload-arch={target}"]
    try:
        new_index(toolchain).parse("empty.hip", arguments, [("empty.hip", "\n")])
    except cindex.TranslationUnitLoadError:
        return False
    return True


def nearest_known(toolchain: Toolchain, target: str) -> str:
    """It refuses every file for a target that it does not know."""
    alike = (each for each in reversed(COMMON_TARGETS) if lanes_of(each) == lanes_of(target))
    candidates = [
        target,
        *sorted(alike, key=lambda each: -SequenceMatcher(None, each, target).find_longest_match().size),
    ]
    return next((each for each in candidates if _is_known(toolchain, each)), target)
