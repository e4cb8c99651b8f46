import re
from collections.abc import Iterator

from workbench.catalog.targets import lanes_of
from workbench.model import Fix, Safety
from workbench.rules.api.rule import Example
from workbench.rules.warps._hazard import Hazard, WarpRule
from workbench.rules.warps._pieces import Mark
from workbench.rules.warps._survey import Kernel

_TITLE = "Take the wavefront's width from warpSize"
# A sign of 64 lanes, and the same in terms of warpSize.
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

    def hazards(self, kernel: Kernel) -> Iterator[Hazard]:
        narrow = [target for target in kernel.survey.context.targets if lanes_of(target) == 32]
        if narrow and not kernel.is_cuda and (signs := _signs(kernel)):
            example = f"On {narrow[0]}, threads 32 to 63 are another wavefront: their values never reach thread 0."
            yield Hazard(signs[0], f"{signs[0].text} {signs[0].remark}, but {narrow[0]} has 32", example, signs)

    def fix(self, kernel: Kernel) -> Fix | None:
        """Only where nothing else can depend on the number of wavefronts."""
        if any(re.search(r"__shared__|\[[^\]]*(/\s*64|>>\s*6)", piece.code) for piece in kernel.pieces):
            return None
        edits = []
        for sign in _signs(kernel):
            source = sign.piece.source
            found = ((re.search(old, source.code[sign.start : sign.end]), new) for old, new in _PORTABLE)
            match, new = next((pair for pair in found if pair[0]), (None, ""))
            if match is None:
                return None
            edits.append(source.edit(sign.start + match.start(), sign.start + match.end(), new))
        look_at = "There are then twice as many wavefronts on 32-lane GPUs: check what each of them writes."
        return Fix(_TITLE, Safety.REVIEW, tuple(edits), look_at=look_at)


def _signs(kernel: Kernel) -> list[Mark]:
    sized = [
        Mark(piece, start, end, "is a shuffle's width")
        for piece in kernel.pieces
        for call in piece.find(r"\b__shfl\w*\s*\(")
        for start, end in piece.source.arguments(call.end() - 1)[2 + ("_sync" in call[0]) :]
        if piece.value(piece.source.code[start:end]) == 64
    ]
    is_wide = sized or kernel.marks(lambda marks: marks.shuffles + marks.votes)
    return kernel.counting_by(64) + sized if is_wide else []
