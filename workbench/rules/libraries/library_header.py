from workbench.catalog.libraries import library_with_header
from workbench.rules.api.header_rule import HeaderRule
from workbench.rules.api.rule import Example


class LibraryHeader(HeaderRule):
    name = "library-header"
    title = "CUDA library headers"
    commit_title = "Add shims for CUDA's library headers to the AMD build"
    converted_commit_title = "Include the headers of ROCm's libraries"
    after = ("runtime-header",)
    explanation = (
        "ROCm has a counterpart of this library with the same interface, in a package of its own.\n\n"
        "A dual port adds a header of CUDA's name that only the AMD build finds."
    )
    examples = (
        Example(
            "Complex numbers",
            """
            #include <cuda_runtime.h>
            #include <cuComplex.h> // <- here
            __global__ void square(cuFloatComplex *z) { *z = cuCmulf(*z, *z); }
            """,
            becomes="#include <hip/hip_complex.h>",
        ),
        Example("A library that is not installed", "#include <cublasLt.h> // <- here\n"),
        Example(
            "A header of the project's own, and a branch for NVIDIA alone",
            """
            #include "curand.h"
            #ifndef __HIP_PLATFORM_AMD__
            #include <cublas_v2.h>
            #endif
            """,
            files={"curand.h": "unsigned next_random();\n"},
        ),
    )

    def counterpart(self, header: str) -> str | None:
        library = library_with_header(header)
        return library.headers[header] if library else None
