"""What native build lines share, in Make and in CMake: a variable for each flag that the vendors spell apart."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.model import Style
from workbench.text.paths import is_compat, is_inside
from workbench.toolkit.supplies import NAMES_HEADER

XCOMPILER = "XCOMPILER"
# The first that matches nvcc's flags names their variable.
_NAMES = (
    (r"\A(?:-Xcompiler|--compiler-options)\Z", XCOMPILER),
    (r"nvcc\b", "GPU_CC"),
    (r"\A\W*use_fast_math\W*\Z", "GPU_FAST_MATH"),
    (r"(?<!\S)-(?:I|isystem)|/include\b", "GPU_INCLUDES"),
    (r"\A(?:-l)?cudart(?:_static)?\Z", "GPU_RUNTIME"),
    (r"\A(?:-l)?cuda\Z", "GPU_DRIVER"),
    (r"\A-L ?\S+\Z", "GPU_LIB_DIR"),
    (r"\A--?(?:ptx|cubin|fatbin)\Z", "GPU_MODULE"),
    (r"(?<!\S)-[lL](?!ineinfo)|\A(?:cu|nv|nccl)\w*(?:\s|\Z)|/lib", "GPU_LIBS"),
    (r"gencode|generate-code|arch\b|gpu-architecture", "GPU_ARCH_FLAGS"),
    (r"\A\W*(?:lineinfo|generate-line-info)\W*\Z", "GPU_LINE_INFO"),
    (r"", "GPU_FLAGS"),
)


class NotNativeError(WorkbenchError):
    """Says why a port must go on carrying its translator, as words that can follow "since"."""


@dataclass(frozen=True)
class Needs:
    """What the translator was seen to add to a project's commands."""

    style: Style
    compat_folder: str
    first_header: str = NAMES_HEADER  # included before each GPU source; none where the sources include all they need
    standard: int = 17  # of C++, for GPU code
    overrides: tuple[str, ...] = ()  # flags for hipcc that must follow the project's own
    is_relocatable: bool = False
    is_partly_relocatable: bool = False
    sources_folder: str | None = None  # the innermost that holds all .cu files that are compiled
    has_shuffles: bool = False
    is_linked_by_host: bool = False
    has_libraries_first: bool = False  # a link names one of the project's before an object, which nvcc allows
    cuda_folders: frozenset[str] = frozenset()  # those in which a command uses CUDA
    host_folders: frozenset[str] = frozenset()  # those in which a host compiler is run on code with CUDA's headers
    has_gpu_openmp: bool = False
    has_openmp: bool = False
    absent_libraries: frozenset[str] = frozenset()  # ROCm's, which the build does without


class VendorVariables:
    """Each has one value for nvcc and one for hipcc. The convert style needs none."""

    def __init__(self, style: Style, texts: Iterable[str]) -> None:
        """No name is chosen that one of the texts has."""
        self._is_dual = style is Style.DUAL
        self._taken = {word for text in texts for word in re.findall(r"\w+", text)}
        self._names: dict[tuple[str, str], str] = {}
        self._new: list[tuple[str, str, str]] = []

    def reference(self, nvidia: str, amd: str, form: str) -> str:
        """What takes the place of nvcc's flags. `form` makes a reference of a name."""
        if not self._is_dual:
            return amd
        if (nvidia, amd) not in self._names:
            stem = next(name for pattern, name in _NAMES if re.search(pattern, nvidia))
            stem = "NVCC_ONLY" if stem == "GPU_FLAGS" and not amd else stem
            names = (f"{stem}_{number}" if number > 1 else stem for number in range(1, len(self._taken) + 2))
            self._names[nvidia, amd] = name = next(each for each in names if each not in self._taken)
            self._taken.add(name)
            self._new.append((name, nvidia, amd))
        return form % self._names[nvidia, amd]

    def take_new(self, *, are_local: bool = False) -> list[tuple[str, str, str]]:
        """Names with NVIDIA's and AMD's values, for the caller to define. Local ones are not used again."""
        new, self._new = self._new, []
        for _, nvidia, amd in new if are_local else ():
            del self._names[nvidia, amd]
        return new


def has_warp_functions(tree: Tree, folder: str) -> bool:
    """Whether the port supplies them, for the project in that folder."""
    return any(is_compat(path) and is_inside(path, folder) for path in tree.by_name.get("warp.h", []))
