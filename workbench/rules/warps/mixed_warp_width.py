import re
from collections.abc import Iterator

from workbench.cxx.call_graph import SourceRange
from workbench.cxx.warps.assumptions import Assumption, Kind
from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.kernels import Kernel
from workbench.cxx.warps.thread_values import Numbering, Role
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example
from workbench.rules.api.warp_rule import WIDE_GPUS, CompiledHazard, Hazard, WarpRule, describe

_TWO_NUMBERINGS = "thread 40 is lane 40 of warp 0 by warpSize, and lane 8 of warp 1 by 32."
_EXAMPLES = {
    Kind.LANES_COVERED: "only lanes 0 to 31 are combined, so the value of thread 40 never reaches lane 0.",
    Kind.LANE_NUMBER: _TWO_NUMBERINGS,
    Kind.WARP_NUMBER: _TWO_NUMBERINGS,
    Kind.ARRAY_SIZE: "lane 40 reaches 8 elements past the end of its row.",
    Kind.LANE_MASK: "lane 40 shifts a 32-bit value by 40.",
    Kind.FIRST_WARP_TEST: "lanes 32 to 63 stay out, and a shuffle from them gives 0.",
    Kind.NAMED_CONSTANT: "a block of 128 threads has 2 warps by warpSize, and 4 by the constant.",
    Kind.LAUNCH_SHAPE: (
        "each block or warp takes 64 items where the launch counts on 32: half are done, or twice too many."
    ),
}


class MixedWarpWidth(WarpRule):
    name = "mixed-warp-width"
    title = "warpSize mixed with 32"
    is_judged = True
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
            becomes="columns[blockIdx.x * CUDA_WARP_LANES + threadIdx.x % CUDA_WARP_LANES]",
        ),
        Example(
            "A block of 24 warps",
            """
            #include <cuda_runtime.h>
            __global__ void clear(float *rows) { rows[threadIdx.y * warpSize + threadIdx.x] = 0; }
            void clear_all(float *rows, const cudaDeviceProp *gpu) {
              const int lanes = gpu->warpSize; // <- here
              dim3 block(lanes, 24);
              clear<<<1, block>>>(rows);
            }
            """,
            becomes="const int lanes = CUDA_WARP_LANES;",
        ),
        Example(
            "Five steps, with no 32 written anywhere",
            """
            #include <hip/hip_runtime.h>
            template <int Step> __device__ int folded(int own) {
              return folded<Step - 1>(own + __shfl_down(own, 1 << Step)); // <- here
            }
            template <> __device__ int folded<-1>(int own) { return own; }
            __global__ void total(int *cells) {
              int sum = folded<4>(cells[threadIdx.x]);
              if (!(threadIdx.x & (warpSize - 1))) atomicAdd(cells, sum);
            }
            """,
            becomes="if (!(threadIdx.x & (CUDA_WARP_LANES - 1)))",
            only_hip=True,
        ),
        Example(
            "A maximum, which half of the lanes may hold by chance",
            """
            #include <hip/hip_runtime.h>
            #include <initializer_list>
            __global__ void highest(const float *cells, int *top) {
              float own = cells[threadIdx.x];
              for (int other : {1, 2, 4, 8, 16}) own = fmaxf(own, __shfl_xor(own, other)); // <- here
              if (threadIdx.x % warpSize == 0) atomicMax(top, __float_as_int(own));
            }
            void measure(const float *cells, int *top) { highest<<<1, 128>>>(cells, top); }
            """,
            becomes="threadIdx.x % CUDA_WARP_LANES == 0",
            only_hip=True,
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

    def explains(self, kernel: Kernel, compiled: CompiledKernel) -> bool:
        return not compiled.narrowed_ballots and bool(kernel.widths or kernel.host_widths or not compiled.crossings)

    def compiled_hazards(self, kernel: CompiledKernel) -> Iterator[CompiledHazard]:
        steps = [each for each in kernel.crossings if each.name in ("shfl_down", "shfl_xor", "shfl_up")]
        distances = {each.selector for each in steps}
        if {8, 16} <= distances and None not in distances:
            covered = 64 if 32 in distances else 32
            counted = kernel.numberings_of_writers(steps)
            if counted and all(each.width != covered for each in counted):
                message = f"the shuffles combine {covered} lanes, but their result is used by warps of {96 - covered}"
                example = _EXAMPLES[Kind.LANES_COVERED] if covered == 32 else _TWO_NUMBERINGS
                others = {source: _counts(each) for each, source in counted.items()}
                yield CompiledHazard(steps[0].instruction, message, f"{WIDE_GPUS}, {example}", others)
                return
        counted = kernel.numberings()
        if len(counted) == len({each.role for each in counted}) == len({each.width for each in counted}) == 2:
            wide, narrow = sorted(counted, key=lambda each: -each.width)
            message = f"this {_counts(wide)}, but other code {_counts(narrow)}"
            yield CompiledHazard(
                counted[wide], message, f"{WIDE_GPUS}, {_TWO_NUMBERINGS}", {counted[narrow]: _counts(narrow)}
            )

    def hazards(self, kernel: Kernel, context: Context) -> Iterator[Hazard]:
        if kernel.widths and (assumed := kernel.assumptions_of_32):
            near = [use for use in kernel.widths if use.definition is assumed[0].definition] or kernel.widths
            yield _hazard(near[0], assumed, f"{describe(assumed[0], kernel)}, but {near[0].text} may be 64")
        elif kernel.host_widths and (assumed := kernel.assumptions_of_32 or kernel.launches_for_32):
            host = kernel.host_widths[0]
            yield _hazard(host, assumed, f"the host asks for the warp's width, but {kernel.entry.name} counts on 32")
        elif (scaling := [use for use in kernel.widths if _scales(use)]) and (assumed := kernel.launches_for_32):
            first = next((use for use in scaling if "blockIdx" in use.before + use.after), scaling[0])
            yield _hazard(first, assumed, f"the kernel counts by {first.text}, but is launched for warps of 32")


def _counts(numbering: Numbering) -> str:
    return f"counts {'lanes' if numbering.role is Role.LANE else 'warps'} by {numbering.width}"


def _scales(width: SourceRange) -> bool:
    return width.definition.function is None or bool(
        re.search(r"[*/]\s*\Z", width.before) or re.match(r"\s*\*", width.after)
    )


def _hazard(width: SourceRange, assumed: list[Assumption], message: str) -> Hazard:
    return Hazard(width, message, f"{WIDE_GPUS}, {_EXAMPLES[assumed[0].kind]}", assumed)
