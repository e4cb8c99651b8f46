from workbench.catalog.libraries import RUNTIME, Library
from workbench.rules.api.name_rule import NameRule
from workbench.rules.api.rule import Example


class LibraryName(NameRule):
    name = "library-name"
    title = "CUDA library and driver names"
    commit_title = "Map CUDA library names to ROCm in the AMD build"
    converted_commit_title = "Use ROCm's names for CUDA's libraries"
    after = ("runtime-name",)
    explanation = (
        "ROCm's libraries, and HIP for the driver API, have CUDA's calls, types and constants under names of their own."
        "\n\nWhere the counterpart does not quite do the same, the fix asks for review."
    )
    examples = (
        Example(
            "The driver API",
            """
            #include <cuda.h>
            CUresult reserve(CUdeviceptr *room) { // <- here
              return cuInit(0) == CUDA_SUCCESS ? cuMemAlloc(room, 64) : CUDA_ERROR_NOT_INITIALIZED; // <- here
            }
            """,
            becomes="#define cuMemAlloc hipMalloc",
            converted="hipError_t reserve(hipDeviceptr_t *room)",
        ),
        Example(
            "cuBLAS, with its link flag",
            """
            #include <cublas_v2.h>
            int main() {
              cublasHandle_t blas; // <- here
              float by = 2, *cells = nullptr;
              return cublasCreate(&blas) || cublasSscal(blas, 0, &by, cells, 1); // <- here
            }
            """,
            files={"Makefile": "app: main.cu\n\tnvcc -o $@ main.cu -lcublas\n"},
            becomes="#define cublasSscal hipblasSscal",
            needs="hipblas/hipblas.h",
        ),
        Example(
            "The project's own names, a member and a string",
            """
            inline int cuInit(int flags) { return flags; }
            struct Handles { int cublasCreate; };
            int start(Handles all) { return cuInit(all.cublasCreate) + sizeof("cublasSscal"); }
            """,
        ),
    )

    def covers(self, library: Library) -> bool:
        return library is not RUNTIME
