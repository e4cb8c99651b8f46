from collections.abc import Iterator

from workbench.cxx.call_graph import SourceRange
from workbench.cxx.warps.kernels import Kernel
from workbench.model import Impact
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header
from workbench.rules.api.rule import Example
from workbench.rules.api.warp_conversion import headers_for, widened_mask
from workbench.rules.api.warp_rule import WIDE_GPUS, Hazard, WarpRule
from workbench.toolkit.contents import GROUPS, WARP


class WarpFunction(WarpRule):
    name = "warp-function"
    title = "CUDA's warp functions and tiles"
    impact = Impact.BUILD
    after = ("wavefront-wide",)  # they share one fix, and a wrong result is the better reason for it
    explanation = (
        "HIP 5 lacks CUDA's *_sync functions, and its cooperative groups lack votes, reductions and scans. Later "
        "releases have *_sync for the whole wavefront, with a 64-bit mask. Headers in hip_compat/ give them CUDA's "
        "meaning, for warps of 32 lanes, so every other use of the hardware's width becomes 32 too."
    )
    examples = (
        Example(
            "A shuffle with a mask, in a kernel that uses warpSize",
            """
            #include <cuda_runtime.h>
            __device__ float widest(float value) {
              for (int step = warpSize / 2; step > 0; step /= 2)
                value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, step)); // <- here
              return value;
            }
            __global__ void peaks(float *cells) { cells[threadIdx.x / warpSize] = widest(cells[threadIdx.x]); }
            """,
            becomes="cells[threadIdx.x / CUDA_WARP_LANES]",
        ),
        Example(
            "Beside wide integers, whose 64 ones are no mask",
            """
            #include <cuda_runtime.h>
            __global__ void borrow(unsigned long long *limbs) {
              if (__any_sync(~0u, *limbs == 0)) *limbs = 0xFFFFFFFFFFFFFFFFULL; // <- here
            }
            """,
            becomes='#include "warp.h"',
        ),
        Example(
            "In a branch that hipcc has been let into",
            """
            #include <cuda_runtime.h>
            __global__ void spread(int *cells) {
            #if __CUDA_ARCH__ >= 700 || defined(__HIP_DEVICE_COMPILE__)
              cells[threadIdx.x / warpSize] = __shfl_sync(~0u, cells[threadIdx.x], 0); // <- here
            #endif
            }
            """,
            becomes="cells[threadIdx.x / CUDA_WARP_LANES]",
        ),
        Example(
            "A fallback for old CUDA, which stays as it is",
            """
            #include <cuda_runtime.h>
            __global__ void agree(int *cells) {
            #ifdef HAS_SYNC
              *cells = __all_sync(~0u, *cells); // <- here
            #elif defined(__HIPCC__) || defined(OLD)
              *cells = __all(*cells);
            #endif
            }
            """,
            becomes="__all_sync(__activemask(), *cells);\n#else\n  *cells = __all(*cells);\n#endif\n",
            converted="__all_sync(__activemask(), *cells);\n#endif\n}",
        ),
        Example(
            "A mask that was widened to satisfy ROCm 7",
            """
            #include <hip/hip_runtime.h>
            #define ALL_LANES 0xffffffffULL
            __global__ void agree(int *cells) { *cells = __all_sync(ALL_LANES, *cells); } // <- here
            """,
            becomes="#define ALL_LANES 0xffffffffu\n",
            only_hip=True,
        ),
        Example(
            "Macros of the project's that have the old names",
            """
            #include <cuda_runtime.h>
            #define __shfl_xor(value, bits) __shfl_xor_sync(0xffffffff, value, bits) // <- here
            __global__ void swap(int *cells) { *cells = __shfl_xor(*cells, warpSize / 2); }
            """,
            becomes="__shfl_xor(*cells, CUDA_WARP_LANES / 2);",
        ),
        Example(
            "HIP code that names all 64 lanes",
            files={
                "agree.hip": """
                    #include <hip/hip_runtime.h>
                    __global__ void agree(int *cells) { *cells = __all_sync(0xffffffffffffffffULL, *cells); }
                """
            },
        ),
    )

    def hazards(self, kernel: Kernel, context: Context) -> Iterator[Hazard]:
        analysis = kernel.analysis
        own = {
            definition.name
            for definition in kernel.definitions
            if not context.preprocessor.is_dead_on_amd(definition.source, definition.start)
        }
        for uses in (analysis.uses[definition] for definition in kernel.definitions):
            source = uses.definition.source
            if uses.groups and GROUPS in headers_for(analysis, uses) and not has_header(source, GROUPS, context):
                yield Hazard(uses.groups[0], f"HIP's {uses.groups[0].text} is not CUDA's", "")
            for call in uses.matrices[:1] if kernel.widths else ():
                example = f"{WIDE_GPUS}, the code gives a tile to 64 threads, and {call.text} to 32."
                message = f"warpSize may be 64, but the port's {call.text} works on 32 lanes"
                yield Hazard(kernel.widths[0], message, example, [call], Impact.WRONG_RESULT)
            is_supplied = has_header(source, WARP, context) if uses.synced else True
            for call in (call for call in uses.synced if call.text not in own):
                mask = source.arguments(source.code.index("(", call.end))[:1]
                if mask and (widened := widened_mask(uses.definition, *mask[0])):
                    example = f"{WIDE_GPUS}, lanes 32 to 63 are not in the mask: they trap, or their values are lost."
                    message = f"{widened.text} names only half of a 64-lane wavefront"
                    yield Hazard(call, message, example, [widened], Impact.WRONG_RESULT)
                elif is_supplied and kernel.widths and (kernel.is_cuda or _is_refused(kernel, call, context)):
                    example = f"{WIDE_GPUS}, the code takes thread 40 for lane 40, and {call.text} for lane 8."
                    message = f"warpSize may be 64, but the port's {call.text} works on 32 lanes"
                    yield Hazard(kernel.widths[0], message, example, [call], Impact.WRONG_RESULT)
                elif not is_supplied and (kernel.is_cuda or _is_refused(kernel, call, context)):
                    yield Hazard(call, f"HIP has no {call.text} for 32 lanes", "")


def _is_refused(kernel: Kernel, call: SourceRange, context: Context) -> bool:
    """For code that is HIP already, which may be written for a later release."""
    mask = "".join(kernel.analysis.uses[call.definition].arguments(call)[:1])
    toolchain = context.toolchain
    if not mask:
        return toolchain is not None and call.text not in toolchain.names and not kernel.is_written_for_amd
    return 0 < (call.definition.value(mask) or 0) < 2**32
