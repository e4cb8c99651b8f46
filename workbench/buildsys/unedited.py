"""Projects whose build files are not edited. Their port carries the toolkit's nvcc, and a script that puts it first."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import ClassVar

from workbench.buildsys.make.syntax import split_words
from workbench.buildsys.ported import PortedFile, UnportedLine
from workbench.buildsys.project import Argument, Project, WordList
from workbench.catalog.names import in_hip_spelling
from workbench.model import Edit, Style, Supply
from workbench.text.paths import BUILD_FOLDER, COMPAT_FOLDER, folders_above, join
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit import supplies
from workbench.toolkit.installation import ENTRY

_CODE = re.compile(r"(?m)^(?:[^#\n]|(?<=\S)#)*")
_NVCC_BY_ITS_FOLDER = re.compile(r"(?m)^[^#\n']*?(?<![^\s=;(\"`])(/[\w./+-]*/nvcc)(?![\w./-])")


class UneditedProject(Project):
    is_for_gpus = re.compile(r"(?i)nvcc|cuda|hipcc")
    probed_names: ClassVar[tuple[str, ...]] = ()  # CUDA's, in the program with which its tool tries nvcc

    @classmethod
    def is_build_file(cls, path: str) -> bool:
        return posixpath.basename(path) in cls.main_files

    @property
    def entry(self) -> str:
        paths = (join(folder, f"{COMPAT_FOLDER}/{ENTRY}") for folder in folders_above(self.main_file))
        return next((posixpath.relpath(path, self.folder or ".") for path in paths if path in self.tree.paths), "")

    @property
    def is_ported(self) -> bool:
        return bool(self.entry) or "hipcc" in self.text

    def keeps_track(self, changed: Sequence[str], dry_run: object) -> bool:
        return self.kind == "meson"

    def instructions(self, targets: Sequence[str], style: Style) -> str:
        command = shlex.join([self.entry, "sh", "-c", self.build_command(targets)])
        return f"HIP_ARCH={shlex.quote(' '.join(targets) or 'gfx90a')} {command}" if self.entry else ""

    def port(self, style: Style, compat_folder: str) -> PortedFile:
        if self.is_ported or not (asking := self.is_one.search(self.text)):
            return PortedFile()
        files = (
            Supply(join(compat_folder, ENTRY), supplies.script_text(ENTRY)),
            *supplies.compilers(
                compat_folder, "nvcc", "g++", "gcc", "c++", "cc", *["nvidia-smi"] * ("compute_cap" in self.text)
            ),
            *supplies.implicit_header(compat_folder, Style.DUAL),
            *(supplies.alias(compat_folder, name, in_hip_spelling(name)) for name in self.probed_names),
        )
        message = f"{posixpath.basename(self.main_file)} asks for the CUDA toolkit"
        line = UnportedLine(self.file.location(asking.start(1)), message, "nvcc")
        return PortedFile((line,), self._edits(), files)

    def _edits(self) -> tuple[Edit, ...]:
        return ()

    def word_lists(self) -> Iterator[WordList]:
        return (WordList("", split_words(self.text, *line.span())) for line in _CODE.finditer(self.text))


class MesonProject(UneditedProject):
    kind = "meson"
    main_files = ("meson.build",)
    is_one = re.compile(r"(?m)^\s*(project)\s*\(")
    probed_names = ("cudaDeviceProp", "cudaError_t", "cudaGetDeviceCount", "cudaGetDeviceProperties", "cudaSuccess")

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        setup = shlex.join(["meson", "setup", BUILD_FOLDER, *(f"-D{each}" for each in self.definitions)])
        build = shlex.join(["ninja", "-v", "-k0", "-C", BUILD_FOLDER, *self.goals])
        return f"{{ [ -e {BUILD_FOLDER}/build.ninja ] || {setup}; }} && {build}"

    def remove(self, argument: Argument) -> Edit:
        """From a list, with its quotes and comma."""
        quoted = re.compile(rf"""(["']){re.escape(argument.text)}\1,[ \t]*""")
        item = quoted.match(argument.file.text, max(argument.start - 1, 0))
        return argument.file.edit(*item.span(), "") if item else super().remove(argument)


class AutotoolsProject(UneditedProject):
    kind = "autotools"
    main_files = ("configure.ac",)
    is_one = re.compile(r"(?m)^(AC_INIT)")

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        configure, build = shlex.join(["./configure", *self.definitions]), shlex.join(["make", "-k", *self.goals])
        return f"{{ [ -e configure ] || autoreconf -i; }} && {configure} && {build}"


class SetuptoolsProject(UneditedProject):
    kind = "setuptools"
    main_files = ("setup.py",)
    is_one = re.compile(r"\A(?s:(?!.*\b(?:torch|CUDAExtension)\b).*?)(nvcc)")

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        return f"python3 setup.py build_ext --force --inplace --build-temp {BUILD_FOLDER}"


class ScriptProject(UneditedProject):
    kind = "script"
    main_files = ("build.sh", "compile.sh", "make.sh", "build_cuda.sh", "build_gpu.sh", "build_linux.sh")
    is_one = re.compile(r"(?m)^[^#\n]*?\b(nvcc|hipcc)\b")

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        variables = ["env", *self.definitions] * bool(self.definitions)
        return shlex.join([*variables, "bash", f"./{posixpath.basename(self.main_file)}", *self.goals])

    def _edits(self) -> tuple[Edit, ...]:
        """The PATH does not decide these. `HIP_NVCC` is empty in NVIDIA's build."""
        named = _NVCC_BY_ITS_FOLDER.finditer(self.text)
        return tuple(self.file.edit(*each.span(1), f"${{HIP_NVCC:-{each[1]}}}") for each in named)
