"""GPU sources with no build file."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from workbench.buildsys.project import Project, WordList
from workbench.errors import WorkbenchError
from workbench.text.paths import (
    BUILD_FOLDER,
    COMPAT_FOLDER,
    GPU_SUFFIXES,
    HEADER_SUFFIXES,
    compat_parent,
    folders_above,
    join,
)
from workbench.toolchain.hipcc import Toolchain

_PLAIN = re.compile(r"[\w./+, -]+")  # hipcc hands its arguments to a shell


class LooseFiles(Project):
    """Each is compiled by itself. Nothing says which belong in one program, so none is linked."""

    kind = "loose"

    def named_files(self) -> list[str]:
        units = self.tree.under(self.folder, GPU_SUFFIXES)
        files = filter(None, map(self.tree.get, units))
        included = {posixpath.basename(each.header) for file in files for each in file.includes}
        return sorted(path for path in units if posixpath.basename(path) not in included)

    def compile_words(self) -> list[str]:
        headers = self.tree.under(self.folder, HEADER_SUFFIXES)
        folders = {
            folder
            for path in headers
            for folder in folders_above(path)
            if posixpath.basename(folder) in ("inc", "include")
        }
        return ["-I.", *(f"-I{self._relative(folder)}" for folder in sorted(folders))]

    def _relative(self, path: str) -> str:
        return posixpath.relpath(path, self.folder or ".")

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        made = set(map(compat_parent, self.tree.compat_files))
        home = next((folder for folder in folders_above(join(self.folder, "-")) if folder in made), self.folder)
        flags = ["-std=c++17", f"-I{self._relative(join(home, COMPAT_FOLDER))}", *self.compile_words()]
        units = [f"./{self._relative(path)}" for path in self.named_files()]
        if odd := next((word for word in (*flags, *units) if not _PLAIN.fullmatch(word.replace("=", ""))), None):
            raise WorkbenchError(f"hipcc is not safe with the name {odd!r}: rename it, or pass --build-command")
        flags += (f"--offload-arch={target}" for target in targets)
        compile_one = f'${{HIPCC:-hipcc}} {shlex.join(flags)} -c "$file" -o {BUILD_FOLDER}/$((n += 1)).o'
        return (
            f"rm -rf {BUILD_FOLDER}; mkdir {BUILD_FOLDER}; "
            f'for file in {shlex.join(units)}; do {compile_one} || failed=1; done; [ -z "$failed" ]'
        )

    def word_lists(self) -> Iterator[WordList]:
        return iter(())
