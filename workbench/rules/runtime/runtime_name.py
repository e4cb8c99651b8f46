from workbench.catalog.libraries import RUNTIME, Library
from workbench.rules.api.name_rule import NameRule
from workbench.rules.api.rule import Example


class RuntimeName(NameRule):
    name = "runtime-name"
    title = "CUDA runtime names"
    commit_title = "Map CUDA runtime names to HIP in the AMD build"
    converted_commit_title = "Use HIP's names for the CUDA runtime"
    explanation = (
        "HIP has CUDA's runtime calls, types and constants under names of its own.\n\nA dual port maps the "
        "name in hip_compat/cuda_to_hip.h, which only the AMD build reads. A converted one renames it in place."
    )
    examples = (
        Example(
            "Functions, types and constants, also in macros and in branches that are switched off",
            """
            #include <cuda_runtime.h>
            #define FAILED(call) ((call) != cudaSuccess) // <- here
            int memory_of(int device) {
              cudaDeviceProp properties; // <- here
              auto box = make_cudaExtent(1, 2, 3); // <- here
            #ifdef PATIENT
              cudaDeviceSynchronize(); // <- here
            #endif
              if (FAILED(cudaGetDeviceProperties(&properties, device))) return 0; // <- here
              return properties.totalGlobalMem >> 20;
            }
            """,
            becomes="#define cudaDeviceProp hipDeviceProp_t",
            converted="  hipDeviceProp_t properties;",
        ),
        Example(
            "Comments, strings and the project's own names",
            """
            #include "pool.h"
            // cudaMemcpy is slow here
            const char *hint = "cudaMemcpy failed", *help = R"(say "cudaMemset")";
            void drain(Pool &pool, int cudaArray) {
              cudaFree(nullptr);
              pool.cudaMalloc(cudaArray);
              cudaHelper();
            }
            """,
            files={
                "pool.h": "inline void cudaFree(void *) {}\nvoid cudaHelper();\n"
                "struct Pool { void cudaMalloc(int); };\n"
            },
        ),
    )

    def covers(self, library: Library) -> bool:
        return library is RUNTIME
