"""A folder whose setup.py builds a torch extension."""

import ast
import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from workbench.buildsys.ported import PortedFile, UnportedLine, each_note_once
from workbench.buildsys.project import NO_ROCM_TORCH, Argument, Command, Phase, Project, Setting, WordList
from workbench.buildsys.torch import editing
from workbench.buildsys.torch.porting import port_setup_script
from workbench.buildsys.torch.syntax import String, nodes_for_amd, strings_of
from workbench.model import Edit, Location, Style
from workbench.text.paths import BUILD_FOLDER, folders_above, join
from workbench.toolchain.hipcc import Toolchain

_COMPILE_ONLY = Path(__file__).with_name("compile_only.py")


class TorchProject(Project):
    kind = "torch"
    main_files = ("setup.py",)
    is_one = re.compile(r"\bCUDAExtension\b")

    @classmethod
    def is_build_file(cls, path: str) -> bool:
        return posixpath.basename(path) == "setup.py"

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        check = "python3 -c 'import sys, torch; sys.exit(0 if torch.version.hip else 3)' 2>/dev/null"
        build = f"python3 setup.py build_ext --force --build-temp {BUILD_FOLDER} --build-lib {BUILD_FOLDER}"
        return (
            f"export PYTORCH_ROCM_ARCH={shlex.quote(';'.join(targets))}; {check}; case $? in 0) {build} ;; "
            f"3) python3 {BUILD_FOLDER}/{_COMPILE_ONLY.name} {shlex.join(targets)} ;; "
            f"*) echo '{NO_ROCM_TORCH}'; exit 1 ;; esac"
        )

    def prepare(self, folder: Path) -> None:
        """Behind a launcher, the workbench's own files may not be visible."""
        (folder / BUILD_FOLDER).mkdir(exist_ok=True)
        shutil.copyfile(_COMPILE_ONLY, folder / BUILD_FOLDER / _COMPILE_ONLY.name)

    def instructions(self, targets: Sequence[str], style: Style) -> str:
        return f"PYTORCH_ROCM_ARCH={shlex.quote(';'.join(targets) or 'gfx90a')} pip install --no-build-isolation ."

    def compile_words(self) -> list[str]:
        """Any string that names one of its folders may be an include folder."""
        folders = {folder for path in self.tree.under(self.folder) for folder in folders_above(path)}
        strings = re.findall(r"""["'](?:-I)?([\w./-]+)["']""", self.text)
        return ["-DUSE_ROCM", *(f"-I{each}" for each in strings if join(self.folder, each) in folders)]

    def port(self, style: Style, compat_folder: str) -> PortedFile:
        file = self.file
        try:
            rewrites, edits = port_setup_script(file) if self.is_one.search(file.text) else ([], ())
        except SyntaxError as error:
            message = f"this is no Python 3: {error.msg}"
            return PortedFile((UnportedLine(Location(file.path, error.lineno or 1), message),))
        lines = tuple(UnportedLine(file.location(each.start), each.message, each.subject) for each in rewrites)
        return PortedFile(lines, edits, look_at=each_note_once(each.look_at for each in rewrites))

    def word_lists(self) -> Iterator[WordList]:
        for _, strings in groupby(self.file.derive(strings_of), key=lambda string: string.parent):
            yield WordList("", [word for string in strings for word in string.words])

    def line_for(self, setting: Setting) -> Location | None:
        name = editing.LIBRARIES if setting is Setting.LIBRARIES else editing.COMPILE_FLAGS
        lines = [
            node.lineno
            for node, _ in nodes_for_amd(self.file)
            if (isinstance(node, ast.keyword) and node.arg == name) or (isinstance(node, ast.Name) and node.id == name)
        ]
        return Location(self.main_file, min(lines)) if lines else None

    def replace(self, argument: Argument, words: Sequence[str]) -> Edit:
        string = _whole_string(argument)
        return (editing.replace_item(argument.file, string, words) if string else None) or super().replace(
            argument, words
        )

    def remove(self, argument: Argument) -> Edit:
        string = _whole_string(argument)
        return (editing.remove_item(argument.file, string) if string else None) or super().remove(argument)

    def add_flags(self, flags: Sequence[str], phase: Phase, command: Command | None = None) -> tuple[Edit, ...]:
        keyword = editing.COMPILE_FLAGS if phase is Phase.COMPILE else editing.LINK_FLAGS
        if "-fgpu-rdc" in flags:  # torch links with the host's compiler, which cannot finish such objects
            return ()
        return editing.add_to_extensions(self.file, keyword, flags)

    def add_library(self, name: str, command: Command | None = None) -> tuple[Edit, ...]:
        return editing.add_to_extensions(self.file, editing.LIBRARIES, [name])


def _whole_string(argument: Argument) -> String | None:
    strings = argument.file.derive(strings_of)
    return next((each for each in strings if (each.start, each.end) == (argument.start, argument.end)), None)
