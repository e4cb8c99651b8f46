"""The GPUs that a run can be like."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.catalog.targets import lanes_of
from workbench.errors import WorkbenchError
from workbench.storage.settings import parse_targets

CUDA = "cuda"
DEFAULT_TARGETS = {64: "gfx90a", 32: "gfx1030"}
# Fresh memory tends to be zero on NVIDIA's GPUs, and is not on AMD's. The widths differ, so that a comparison of the
# two shows it too. No part of either word is a NaN: that would spoil a product with zero, as real leftovers seldom do.
_UNWRITTEN = {64: 0x4B1D5EA7, 32: 0xCB2E6DB9}


@dataclass(frozen=True)
class Like:
    name: str  # a target, or "cuda"

    @classmethod
    def parse(cls, text: str) -> "Like":
        try:
            (name,) = (CUDA,) if text == CUDA else parse_targets(text)
        except ValueError:
            raise WorkbenchError(f"--like must be cuda or one AMD target such as gfx90a, not {text!r}") from None
        return cls(name.partition(":")[0])

    @property
    def is_cuda(self) -> bool:
        return self.name == CUDA

    @property
    def target(self) -> str:
        """That the code is compiled for."""
        return DEFAULT_TARGETS[32] if self.is_cuda else self.name

    @property
    def lanes(self) -> int:
        return lanes_of(self.target)

    @property
    def unwritten(self) -> int:
        """Every word of fresh memory."""
        return 0 if self.is_cuda else _UNWRITTEN[self.lanes]

    def __str__(self) -> str:
        return "CUDA" if self.is_cuda else f"{self.name} ({self.lanes} lanes)"


def at_both_widths(targets: Sequence[str]) -> list[Like]:
    """The wider first. Each is one of the port's own targets, where it has one of that width."""
    return [
        Like.parse(next((each for each in targets if lanes_of(each) == lanes), default))
        for lanes, default in DEFAULT_TARGETS.items()
    ]
