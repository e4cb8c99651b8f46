"""What the compilers have shown of a fix before it is committed."""

from dataclasses import dataclass
from enum import Enum, auto


class Shown(Enum):
    """By one compiler, the worst first."""

    CAUSES_ERROR = auto()
    CHANGES_CODE = auto()
    NOT_CHECKED = auto()
    NO_NEW_ERROR = auto()  # in a file that has others
    COMPILES = auto()
    SAME_PTX = auto()
    SAME_TEXT = auto()  # once preprocessed


@dataclass(frozen=True)
class Check:
    shown: Shown
    words: str = ""  # the compiler's error, or why it could not check


@dataclass(frozen=True)
class CompileCheck:
    hipcc: Check
    nvcc: Check | None = None  # none where the port leaves CUDA
    checked_files: int = 0
    unchecked_files: int = 0

    @property
    def error(self) -> str:
        checks = {"hipcc": self.hipcc, "nvcc": self.nvcc}
        caused = (f"{name}: {each.words}" for name, each in checks.items() if each and each.shown is Shown.CAUSES_ERROR)
        return next(caused, "")

    @property
    def changes_nvidias_code(self) -> bool:
        return self.nvcc is not None and self.nvcc.shown is Shown.CHANGES_CODE
