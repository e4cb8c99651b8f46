import re
from collections.abc import Iterator

from workbench.catalog.targets import lanes_of
from workbench.cxx.warps.assumptions import Assumption, shuffle_widths
from workbench.cxx.warps.kernels import Kernel
from workbench.model import Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example
from workbench.rules.api.warp_rule import Hazard, WarpRule, describe

_TITLE = "Take the wavefront's width from warpSize"
# An assumption of 64 lanes, and the same in terms of warpSize.
_PORTABLE = (
    (r"%\s*64\Z", "% warpSize"),
    (r"/\s*64\Z", "/ warpSize"),
    (r"&\s*(?:63|0x3[fF])\Z", "& (warpSize - 1)"),
    (r"=\s*32(?=\s*;)", "= warpSize / 2"),
    (r"<\s*64(?=\s*;)", "< warpSize"),
    (r"\A64\Z", "warpSize"),
)


class Fixed64Lanes(WarpRule):
    name = "fixed-64-lanes"
    title = "64 lanes taken for granted"
    commit_title = _TITLE
    explanation = "Radeon GPUs from gfx10 on run wavefronts of 32 lanes. A shuffle or a vote reaches no further there."
    examples = (
        Example(
            "A sum over 64 lanes, for a 32-lane target",
            """
            #include <hip/hip_runtime.h>
            __global__ void total(int *cells) {
              int sum = cells[threadIdx.x];
              for (int step = 32; step > 0; step /= 2) sum += __shfl_down(sum, step); // <- here
              if (threadIdx.x % 64 == 0) atomicAdd(cells, sum);
            }
            """,
            becomes=(
                "step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);\n  if (threadIdx.x % warpSize"
            ),
            only_hip=True,
            target="gfx1030",
        ),
        Example(
            "A sum by warpSize, beside a tile of 64",
            files={
                "total.hip": """
                    #include <hip/hip_runtime.h>
                    __global__ void total(int *cells) {
                      int sum = 0;
                      for (int k = 0; k < 64; k++) sum += cells[64 * threadIdx.x + k];
                      for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);
                      if (threadIdx.x % warpSize == 0) atomicAdd(cells, sum);
                    }
                """
            },
            target="gfx1030",
        ),
    )

    def hazards(self, kernel: Kernel, context: Context) -> Iterator[Hazard]:
        narrow = [target for target in context.targets if lanes_of(target) == 32]
        if narrow and not kernel.is_cuda and (assumed := _assumptions_of_64(kernel)):
            example = f"On {narrow[0]}, threads 32 to 63 are another wavefront: their values never reach thread 0."
            yield Hazard(assumed[0], f"{describe(assumed[0], kernel)}, but {narrow[0]} has 32", example, assumed)

    def fix(self, kernel: Kernel, context: Context) -> Fix | None:
        """Only where nothing else can depend on the number of wavefronts."""
        if any(re.search(r"__shared__|\[[^\]]*(/\s*64|>>\s*6)", definition.code) for definition in kernel.definitions):
            return None
        edits = []
        for assumption in _assumptions_of_64(kernel):
            source = assumption.definition.source
            found = ((re.search(old, source.code[assumption.start : assumption.end]), new) for old, new in _PORTABLE)
            match, new = next((pair for pair in found if pair[0]), (None, ""))
            if match is None:
                return None
            edits.append(source.edit(assumption.start + match.start(), assumption.start + match.end(), new))
        look_at = "There are then twice as many wavefronts on 32-lane GPUs: check what each of them writes."
        return Fix(_TITLE, Safety.REVIEW, tuple(edits), look_at=look_at)


def _assumptions_of_64(kernel: Kernel) -> list[Assumption]:
    sized = [each for definition in kernel.definitions for each in shuffle_widths(definition, 64)]
    calls = kernel.uses(lambda uses: uses.shuffles + uses.votes)
    return kernel.counting_by(64) + sized if sized or calls else []
