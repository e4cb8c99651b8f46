import re

from workbench.build.errors import BuildError
from workbench.model import Finding
from workbench.rules.context import Context
from workbench.rules.rule import Failure, Rule

_REFUSED = re.compile(
    r"invalid (?:input|output) constraint|invalid instruction|couldn't allocate (?:input|output) reg|invalid % escape"
    r"|unknown register name|unknown directive|unexpected token at start of statement"
)


class InlinePtx(Rule):
    name = "inline-ptx"
    title = "Inline PTX"
    explanation = (
        "PTX is NVIDIA's assembly language: its instructions and register constraints mean nothing to an "
        "AMD GPU. Write "
        "the operation in C++ or with HIP's intrinsics, under `#ifdef __HIP_PLATFORM_AMD__`. "
        "Changing the constraints is no fix."
    )
    examples = (
        Failure(
            "A bit-field extract",
            """
            #include <hip/hip_runtime.h>
            __global__ void nibble(unsigned *cell) {
              asm("bfe.u32 %0, %1, 4, 4;" : "=r"(*cell) : "r"(*cell)); // <- here
            }
            """,
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not _REFUSED.search(error.message):
            return None
        return self.finding(error.location, f"inline assembly that AMD GPUs do not have ({error.message})")
