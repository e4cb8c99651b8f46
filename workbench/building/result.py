"""What came of a build."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from workbench.sandbox.sandbox import refusal_of

_MAX_NAMED = 3


class Outcome(StrEnum):
    RUNNING = "running"
    BUILT = "built"
    FAILED = "failed"
    NO_GPU_CODE = "no GPU code"
    UNCHECKED = "unchecked"  # it exited 0, in a sandbox that cannot be read
    CANCELLED = "cancelled"
    READ = "read"  # a log from elsewhere


@dataclass(frozen=True)
class BuildResult:
    outcome: Outcome
    status: int | None
    problems: int
    targets: Sequence[str]
    products: Sequence[str]
    left_out: Sequence[str]  # GPU sources that it should have compiled
    refused: Sequence[str] = ()  # paths outside the sandbox that it tried to change
    on_toolkit: bool = False

    @property
    def is_linked(self) -> bool:
        return not (self.products and all(each.endswith(".o") for each in self.products))

    def summary(self, hazards: int = 0) -> str:
        """A build that has passed must not be taken for a finished port while hazards are open."""
        problems = f"{self.problems} problem{'s' * (self.problems != 1)}"
        targets = ", ".join(self.targets)
        if self.outcome is Outcome.BUILT:
            made = f"{self.products[0]} holds {targets} code" if self.products else "host code alone, with no kernel"
            where = " on the workbench's CUDA toolkit, without ported build files" * self.on_toolkit
            return (
                f"{_passed(hazards, where)}: {made} (compiled, {'not' if self.is_linked else 'neither linked nor'} run)"
            )
        if self.refused and self.outcome is not Outcome.CANCELLED and not self.problems:
            return f"not built: {refusal_of(self.refused)}"
        if self.left_out:
            named = ", ".join(self.left_out[:_MAX_NAMED])
            return f"not built: it exited 0, but never compiled {named} (is its LANGUAGE HIP?)"
        return {
            Outcome.RUNNING: "building",
            Outcome.FAILED: f"failed: {problems}" if self.problems else f"failed with exit status {self.status}",
            Outcome.NO_GPU_CODE: f"not built: it exited 0, but made no {targets} code (does it need a --target?)",
            Outcome.UNCHECKED: "it exited 0, but its products cannot be read from here: build again",
            Outcome.CANCELLED: "cancelled",
            Outcome.READ: problems,
        }[self.outcome]


def _passed(hazards: int, where: str) -> str:
    return f"builds{where}, with {hazards} hazard{'s' * (hazards != 1)} open" if hazards else f"built{where}"
