"""Checks that a build really made code for the asked targets. An exit status of 0 does not show that."""

import mmap
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.buildsys.project import Project
from workbench.cxx.tree import Tree
from workbench.sandbox.sandbox import Sandbox
from workbench.text.paths import SOURCE_SUFFIXES
from workbench.toolchain.bundles import targets_in_files
from workbench.toolchain.hipcc import Toolchain

OF_BUILD_SYSTEMS = re.compile(r"CMakeFiles/\d|meson-private/")  # the programs with which they try the compiler


def _links_runtime(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        return content.find(b"libamdhip64.so") >= 0


@dataclass(frozen=True)
class ProductCheck:
    sandbox: Sandbox
    tree: Tree
    scope: str
    project: Project | None
    toolchain: Toolchain | None
    targets: Sequence[str]

    def left_out(self) -> list[str]:
        """The GPU sources that were never compiled. One that another file includes is compiled with that."""
        project = self.project
        return self.tree.without_included(project.left_out(self.sandbox.root / project.folder) if project else [])

    def products(self) -> list[str] | None:
        """The files with code for every target, programs and libraries first. None where GPU code is missing.

        Their paths start at the copy's root, or are absolute for one that lies elsewhere.
        """
        root = self.sandbox.root
        files = (file for file in self.sandbox.written().values() if not OF_BUILD_SYSTEMS.search(str(file)))
        made = [str(file.relative_to(root) if file.is_relative_to(root) else file) for file in files]
        held = targets_in_files(self.toolchain, root, made) if self.toolchain else {}
        wanted = {target.partition(":")[0] for target in self.targets}
        found = sorted(
            (path for path, targets in held.items() if wanted <= targets),
            key=lambda path: (path.endswith(".o"), path.count("/"), path),
        )
        if found or (made and not self._has_kernels()):
            return found
        # A library of host code, whose only kernels are in tests that were not asked for.
        is_host_only = made and not any(held.values()) and any(_links_runtime(root / path) for path in held)
        return [] if is_host_only else None

    def _has_kernels(self) -> bool:
        sources = map(self.tree.get, self.tree.under(self.scope, SOURCE_SUFFIXES))
        return any(source and "__global__" in source.text and "__global__" in source.code for source in sources)
