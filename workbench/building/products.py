"""Checks that a build really made code for the asked targets. An exit status of 0 does not show that."""

import mmap
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.buildsys.kinds import is_build_file
from workbench.buildsys.project import Project
from workbench.cxx.tree import Tree
from workbench.text.paths import SOURCE_SUFFIXES, are_nested, folders_above
from workbench.toolchain.bundles import targets_in_files
from workbench.toolchain.hipcc import Toolchain
from workbench.vcs.repository import Repository

_CMAKES_OWN = re.compile(r"CMakeFiles/\d")  # the programs with which it tries the compiler


@dataclass(frozen=True)
class ProductCheck:
    """What earlier builds left behind does not count."""

    repository: Repository
    tree: Tree
    scope: str
    project: Project | None
    toolchain: Toolchain | None
    targets: Sequence[str]
    started: int  # by the file system's clock

    def left_out(self) -> list[str]:
        """The GPU sources that were never compiled. One that another file includes is compiled with that."""
        return self.tree.without_included(self.project.left_out() if self.project else [])

    def products(self) -> list[str] | None:
        """The files with code for every target, programs and libraries first. None where GPU code is missing."""
        paths = (*self.repository.untracked_files(), *self.repository.edited_files())
        candidates = [path for path in paths if not _CMAKES_OWN.search(path)]
        made = [path for path in candidates if (stamp := self.tree.stamp(path)) and stamp[1] >= self.started]
        # An incremental build with nothing to do vouches for what is there.
        vouched = made or self._without_neighbours(candidates)
        held = targets_in_files(self.toolchain, self.tree.root, vouched) if self.toolchain else {}
        wanted = {target.partition(":")[0] for target in self.targets}
        found = sorted(
            (path for path, targets in held.items() if wanted <= targets),
            key=lambda path: (path.endswith(".o"), path.count("/"), path),
        )
        if found or (made and not self._has_kernels()):
            return found
        # A library of host code, whose only kernels are in tests that were not asked for.
        is_host_only = made and not any(held.values()) and any(map(self._links_runtime, held))
        return [] if is_host_only else None

    def _without_neighbours(self, paths: Sequence[str]) -> list[str]:
        """What lies in the folder of another project was made by that one's build."""
        folders = {posixpath.dirname(path) for path in self.tree.paths if is_build_file(path)}
        others = {each for each in folders if not are_nested(each, self.scope)}
        return [path for path in paths if others.isdisjoint(folders_above(path))]

    def _links_runtime(self, path: str) -> bool:
        with (self.tree.root / path).open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            return content.find(b"libamdhip64.so") >= 0

    def _has_kernels(self) -> bool:
        sources = map(self.tree.get, self.tree.under(self.scope, SOURCE_SUFFIXES))
        return any(source and "__global__" in source.text and "__global__" in source.code for source in sources)
