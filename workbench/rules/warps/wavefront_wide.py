import re
from collections.abc import Iterator

from workbench.cxx.call_graph import SourceRange
from workbench.cxx.conditions import MENTIONS_AMD, branches_around
from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.kernels import Kernel
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example
from workbench.rules.api.warp_rule import WIDE_GPUS, CompiledHazard, Hazard, WarpRule

_EXAMPLES = {
    "__shfl": "thread 40 asks for lane 0 and gets the value of thread 0, not that of thread 32.",
    "__shfl_up": "thread 32 gets the value of thread 31, where CUDA leaves it its own.",
    "__shfl_down": "thread 31 gets the value of thread 32, where CUDA leaves it its own.",
    "__any": "a yes from thread 3 also reaches threads 32 to 63.",
    "__all": "a no from thread 3 also reaches threads 32 to 63.",
}


class WavefrontWide(WarpRule):
    name = "wavefront-wide"
    title = "Shuffles, votes and CUB types with no width"
    is_judged = True
    explanation = (
        "Without a width, HIP's shuffles and votes and hipCUB's warp classes span the whole wavefront, while the "
        "code around them counts on warps of 32. With a width of 32 they give CUDA's result on both widths."
    )
    examples = (
        Example(
            "A broadcast from each warp's first lane",
            """
            #include <hip/hip_runtime.h>
            constexpr int lanes() { return 32; }
            constexpr int kGroup = lanes();
            __global__ void share(int *cells) {
              int first = threadIdx.x % kGroup == 0 ? cells[threadIdx.x] : 0;
              cells[threadIdx.x] = __shfl(first, 0); // <- here
            }
            """,
            becomes="__shfl(first, 0, CUDA_WARP_LANES)",
            only_hip=True,
        ),
        Example(
            "CUB's default width",
            """
            #include <cub/cub.cuh>
            __global__ void totals(int *cells) {
              using Sum = cub::WarpReduce<int>; // <- here
              __shared__ Sum::TempStorage room[4];
              cells[threadIdx.x] = Sum(room[threadIdx.x / 32]).Sum(cells[threadIdx.x]);
            }
            """,
            becomes="cub::WarpReduce<int, 32>",
            needs="hipcub/hipcub.hpp",
        ),
        Example(
            "32 lanes throughout",
            """
            #include <hip/hip_runtime.h>
            __global__ void totals(int *cells) {
              int sum = cells[threadIdx.x];
              for (int step = 16; step > 0; step /= 2) sum += __shfl_down(sum, step);
              cells[threadIdx.x / 32] = __shfl(sum, 0, 32);
            }
            """,
        ),
    )

    def explains(self, kernel: Kernel, compiled: CompiledKernel) -> bool:
        return bool(compiled.crossings) and not (compiled.narrowed_ballots or kernel.widths or kernel.host_widths)

    def compiled_hazards(self, kernel: CompiledKernel) -> Iterator[CompiledHazard]:
        counted = kernel.numberings()
        if not counted or any(each.width == 64 for each in counted):
            return
        for call in (each for each in kernel.crossings if each.width == 64):
            if call.name in ("any", "all") or (call.name == "shfl" and call.selector is not None):
                message = f"__{call.name} spans the wavefront, but the kernel counts on 32 lanes"
                others = dict.fromkeys(counted.values(), "counts by 32")
                yield CompiledHazard(call.instruction, message, f"{WIDE_GPUS}, {_EXAMPLES[f'__{call.name}']}", others)

    def hazards(self, kernel: Kernel, context: Context) -> Iterator[Hazard]:
        has_any = kernel.uses(lambda uses: [*uses.library_types, *uses.shuffles, *uses.votes])
        if not has_any or kernel.widths or kernel.is_written_for_amd:
            return
        assumed = kernel.assumptions_of_32
        for use in kernel.uses(lambda uses: uses.library_types) if assumed or kernel.is_cuda else ():
            example = f"{WIDE_GPUS}, thread 0 gets the result of 64 threads, and thread 32 none."
            yield Hazard(use, f"{use.text}> spans the wavefront, not 32 lanes", example, assumed)
        for call in kernel.uses(lambda uses: uses.shuffles + uses.votes):
            around = branches_around(call.definition.source, call.start)
            if not assumed and any(MENTIONS_AMD.search(branch.condition) for branch in around):
                continue
            if (
                call.text in _EXAMPLES
                and (assumed or (kernel.is_cuda and kernel.entry.function and call.text == "__shfl"))
                and _crosses(call)
            ):
                message = f"{call.text} spans the wavefront, but the kernel counts on 32 lanes"
                yield Hazard(call, message, f"{WIDE_GPUS}, {_EXAMPLES[call.text]}", assumed)


def _crosses(call: SourceRange) -> bool:
    """A reduction or a scan never uses what it gets from beyond its 32 lanes."""
    definition = call.definition
    if call.text == "__shfl_down":
        return definition.function is not None and not re.search(r"\b(16|for)\b", definition.code)
    if call.text == "__shfl_up":
        return definition.function is not None and not re.search(
            r"(?i)(lane\w*|% 32\)?|& 31\)?)\s*(>|[=!]= 0)", definition.code
        )
    return True
