"""Checks that a build really made code for the asked targets. An exit status of 0 does not show that."""

import mmap
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from workbench.cxx.tree import Tree

_BINARY_STARTS = (b"\x7fELF", b"!<arch>", b"__CLANG_OFFLOAD_BUNDLE__")
_TARGET = re.compile(rb"amdgcn-amd-amdhsa--?(gfx[0-9a-f]+(?:-\d+)?(?:-generic)?)")


def targets_in(file: Path) -> set[str]:
    try:
        with file.open("rb") as stream:
            if not stream.read(32).startswith(_BINARY_STARTS):
                return set()
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return {target.decode() for target in _TARGET.findall(data)}
    except OSError:
        return set()


def products_with_code(tree: Tree, paths: Iterable[str], targets: Sequence[str]) -> list[str]:
    """Those of the files that hold code for every target; programs and libraries come before objects."""
    wanted = {target.partition(":")[0] for target in targets}
    found = [path for path in paths if (tree.root / path).is_file() and wanted <= targets_in(tree.root / path)]
    return sorted(found, key=lambda path: (path.endswith(".o"), path.count("/"), path))
