import re
from collections.abc import Iterator

from workbench.rules.api.rule import Example
from workbench.rules.warps._hazard import WIDE_GPUS, Hazard, WarpRule
from workbench.rules.warps._pieces import Mark
from workbench.rules.warps._survey import Kernel

_EXAMPLES = {
    "covers": "only lanes 0 to 31 are combined, so the value of thread 40 never reaches lane 0.",
    "counts": "thread 40 is lane 40 of warp 0 by warpSize, and lane 8 of warp 1 by 32.",
    "has": "lane 40 reaches 8 elements past the end of its row.",
    "is": "lane 40 shifts a 32-bit value by 40.",
    "lets": "lanes 32 to 63 stay out, and a shuffle from them gives 0.",
    "stands": "a block of 128 threads has 2 warps by warpSize, and 4 by the constant.",
    "launches": "each block or warp takes 64 items where the launch counts on 32: half are done, or twice too many.",
}


class MixedWarpWidth(WarpRule):
    name = "mixed-warp-width"
    title = "warpSize mixed with 32"
    explanation = (
        "warpSize and 32 are one number on NVIDIA. On most AMD GPUs warpSize is 64, so code that uses both for the "
        "same thing compiles and computes something else. With 32 throughout, it gives CUDA's result on both widths."
    )
    examples = (
        Example(
            "A kernel that steps by warpSize, launched for 32",
            """
            #include <cuda_runtime.h>
            __global__ void clear(float *columns) {
              columns[blockIdx.x * warpSize + threadIdx.x % warpSize] = 0; // <- here
            }
            void clear_all(float *columns, int count) { clear<<<count / 32, 128>>>(columns); }
            """,
            becomes="columns[blockIdx.x * 32 + threadIdx.x % 32]",
        ),
        Example(
            "warpSize throughout, beside a tile, a count of bits and room for 32 warps",
            """
            #include <hip/hip_runtime.h>
            __global__ void total(float *cells, unsigned *flags) {
              __shared__ float partial[32], tile[32][32];
              int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
              float sum = flags[threadIdx.x / 32] & (1u << (threadIdx.x % 32)) ? cells[threadIdx.x] : 0;
              for (int k = 0; k < 32; k++) sum += tile[warp][k];
              for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);
              if (lane == 0) partial[warp] = sum;
              __syncthreads();
              *cells = lane < blockDim.x / warpSize ? partial[lane] : 0;
            }
            """,
        ),
    )

    def hazards(self, kernel: Kernel) -> Iterator[Hazard]:
        if kernel.widths and (signs := kernel.signs_of_32):
            near = [mark for mark in kernel.widths if mark.piece is signs[0].piece] or kernel.widths
            yield _hazard(near[0], signs, f"{signs[0].text} {signs[0].remark}, but {near[0].text} may be 64")
        elif (scaling := [mark for mark in kernel.widths if _scales(mark)]) and (signs := kernel.launches_for_32):
            first = next((mark for mark in scaling if "blockIdx" in mark.before + mark.after), scaling[0])
            yield _hazard(first, signs, f"{kernel.entry.name} counts by {first.text}, but is launched for warps of 32")
        elif not kernel.widths and kernel.host_widths and (signs := kernel.signs_of_32):
            host = kernel.host_widths[0]
            yield _hazard(host, signs, f"the host asks for the warp's width, but {kernel.entry.name} counts on 32")


def _scales(width: Mark) -> bool:
    return width.piece.function is None or bool(
        re.search(r"[*/]\s*\Z", width.before) or re.match(r"\s*\*", width.after)
    )


def _hazard(width: Mark, signs: list[Mark], message: str) -> Hazard:
    return Hazard(width, message, f"{WIDE_GPUS}, {_EXAMPLES[signs[0].remark.split()[0]]}", signs)
