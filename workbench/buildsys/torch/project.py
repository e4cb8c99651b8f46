"""A folder whose setup.py builds a torch extension."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from workbench.buildsys.project import BUILD_FOLDER, Project
from workbench.text.paths import folders_above, join
from workbench.toolchain.hipcc import Toolchain

NO_ROCM_TORCH = "error: this Python has no PyTorch for ROCm"


class TorchProject(Project):
    kind = "torch"
    main_files = ("setup.py",)
    is_one = re.compile(r"\bCUDAExtension\b")

    @staticmethod
    def is_build_file(path: str) -> bool:
        return posixpath.basename(path) == "setup.py"

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        check = "python3 -c 'import torch; assert torch.version.hip' 2>/dev/null"
        build = f"python3 setup.py build_ext --force --build-temp {BUILD_FOLDER} --build-lib {BUILD_FOLDER}"
        return (
            f"{check} || {{ echo '{NO_ROCM_TORCH}'; exit 1; }}; "
            f"PYTORCH_ROCM_ARCH={shlex.quote(';'.join(targets))} {build}"
        )

    def compile_words(self) -> list[str]:
        """Any string that names one of its folders may be an include folder."""
        folders = {folder for path in self.tree.under(self.folder) for folder in folders_above(path)}
        strings = re.findall(r"""["'](?:-I)?([\w./-]+)["']""", self.text)
        return ["-DUSE_ROCM", *(f"-I{each}" for each in strings if join(self.folder, each) in folders)]
