from workbench.catalog.headers import RUNTIME_HEADERS
from workbench.rules.api.header_rule import HeaderRule
from workbench.rules.api.rule import Example


class RuntimeHeader(HeaderRule):
    name = "runtime-header"
    title = "CUDA runtime headers"
    commit_title = "Add shims for CUDA's headers to the AMD build"
    converted_commit_title = "Include HIP's headers in place of CUDA's"
    explanation = (
        "ROCm has none of CUDA's headers; HIP's own declare the same runtime.\n\nA dual port adds a header of "
        "CUDA's name that only the AMD build finds. A converted one includes HIP's header directly."
    )
    examples = (
        Example(
            "The runtime's header",
            """
            #include <cuda_runtime.h> // <- here
            #include "device_launch_parameters.h" // <- here
            __global__ void clear(int *cells) { cells[threadIdx.x] = 0; }
            """,
            becomes="// Takes the place of <device_launch_parameters.h> in the AMD build.",
            converted="#include <hip/hip_runtime.h>\n__global__",
        ),
        Example(
            "A header of the project's own, a comment, and a branch for NVIDIA alone",
            """
            #include "vector_types.h"
            // #include <cuda.h>
            #ifndef __HIPCC__
            #include <cuda_runtime.h>
            #endif
            """,
            files={"vector_types.h": "struct Point { float x, y; };\n"},
        ),
    )

    def counterpart(self, header: str) -> str | None:
        return RUNTIME_HEADERS.get(header)
