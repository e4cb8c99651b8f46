"""CUDA's headers, and the HIP header that stands in for each."""

from workbench.catalog.libraries import LIBRARIES, library_with_header

HIP_RUNTIME = "hip/hip_runtime.h"
HIP_RUNTIME_API = "hip/hip_runtime_api.h"
CUB_ALIAS = "#ifdef __cplusplus\nnamespace hipcub {}\nnamespace cub = hipcub;\n#endif\n"  # needs no header
HIPCUB = "hipcub/hipcub.hpp"
THRUST_FOR_HIP = "thrust/system/hip/"

# nvcc includes the whole runtime anyway, so code that names any of these counts on all of it.
_WHOLE_RUNTIME = """cuda cuda_runtime device_launch_parameters device_functions device_atomic_functions
    device_double_functions common_functions math_functions builtin_types host_defines host_config device_types
    vector_types vector_functions cuda_texture_types cuda_surface_types texture_fetch_functions surface_functions
    texture_indirect_functions surface_indirect_functions cuda_device_runtime_api sm_20_atomic_functions
    sm_32_atomic_functions sm_35_atomic_functions sm_60_atomic_functions sm_20_intrinsics sm_30_intrinsics
    sm_32_intrinsics sm_35_intrinsics sm_61_intrinsics crt/host_defines crt/host_config crt/math_functions
    crt/device_functions crt/common_functions"""
_RUNTIME_API = """cuda_runtime_api cuda_profiler_api cudaProfiler channel_descriptor driver_functions driver_types
    surface_types texture_types"""
RUNTIME_HEADERS = {
    **{f"{name}.h": HIP_RUNTIME for name in _WHOLE_RUNTIME.split()},
    **{f"{name}.h": HIP_RUNTIME_API for name in _RUNTIME_API.split()},
    "library_types.h": "hip/library_types.h",
    "cuda_fp16.h": "hip/hip_fp16.h",
    "cooperative_groups.h": "hip/hip_cooperative_groups.h",
}

# What must come before a header, for it to be like CUDA's.
PREAMBLES = {
    "hip/hip_cooperative_groups.h": f"#include <{HIP_RUNTIME}>\n",
    "hipblas/hipblas.h": "#define HIPBLAS_USE_HIP_HALF\n#define ROCM_MATHLIBS_API_USE_HIP_COMPLEX\n",
    # Before ROCm 6, it names a type that only C++ has.
    "hiprand/hiprand.h": "#ifndef __cplusplus\ntypedef struct __half __half;\n#endif\n",
    "hipsolver/hipsolver.h": "#define HIPSOLVER_USE_HIPBLAS_ENUMS\n",
}
RENAMED_BY_TORCH = ("cuda.h", "cuda_runtime.h", "device_functions.h", "vector_types.h", "cuda_texture_types.h")

_API_GUARD = "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H"
# A macro by which code tests for a header: CUDA's header (none for any of the runtime's), HIP's, and HIP's macro.
INCLUDE_GUARDS = {
    **dict.fromkeys(("__DRIVER_TYPES_H__", "__CUDA_RUNTIME_H__", "__CUDA_RUNTIME_API_H__"), ("", "", _API_GUARD)),
    "__cuda_cuda_h__": ("cuda.h", HIP_RUNTIME, _API_GUARD),
    "__CUDA_FP16_H__": ("cuda_fp16.h", "hip/hip_fp16.h", "HIP_INCLUDE_HIP_HIP_FP16_H"),
    "CUBLAS_API_H_": ("cublas_v2.h", "hipblas/hipblas.h", "HIPBLAS_H"),
    "CUBLAS_V2_H_": ("cublas_v2.h", "hipblas/hipblas.h", "HIPBLAS_H"),
    "_CUFFT_H_": ("cufft.h", "hipfft/hipfft.h", "HIPFFT_H_"),
    "CURAND_H_": ("curand.h", "hiprand/hiprand.h", "HIPRAND_H_"),
    "CUSPARSEAPI": ("cusparse.h", "hipsparse/hipsparse.h", "HIPSPARSE_EXPORT"),
    "CUSOLVER_COMMON_H_": ("cusolverDn.h", "hipsolver/hipsolver.h", "HIPSOLVER_H"),
}

# Header folder: the library, its Debian package, and its package in AMD's repository.
PACKAGES = {
    "hip": ("the HIP runtime", "libamdhip64-dev", "hip-dev"),
    "hipcub": ("hipCUB", "libhipcub-dev", "hipcub-dev"),
    "rocprim": ("rocPRIM", "librocprim-dev", "rocprim-dev"),
    "thrust": ("rocThrust", "librocthrust-dev", "rocthrust-dev"),
    "hipblas": ("hipBLAS", "libhipblas-dev", "hipblas-dev"),
    "hipblaslt": ("hipBLASLt", "libhipblaslt-dev", "hipblaslt-dev"),
    "rocblas": ("rocBLAS", "librocblas-dev", "rocblas-dev"),
    "hiprand": ("hipRAND", "libhiprand-dev", "hiprand-dev"),
    "rocrand": ("rocRAND", "librocrand-dev", "rocrand-dev"),
    "hipfft": ("hipFFT", "libhipfft-dev", "hipfft-dev"),
    "rocfft": ("rocFFT", "librocfft-dev", "rocfft-dev"),
    "hipsparse": ("hipSPARSE", "libhipsparse-dev", "hipsparse-dev"),
    "rocsparse": ("rocSPARSE", "librocsparse-dev", "rocsparse-dev"),
    "hipsolver": ("hipSOLVER", "libhipsolver-dev", "hipsolver-dev"),
    "rocsolver": ("rocSOLVER", "librocsolver-dev", "rocsolver-dev"),
    "miopen": ("MIOpen", "libmiopen-dev", "miopen-hip-dev"),
    "roctracer": ("ROCTX", "libroctx-dev", "roctracer-dev"),
    "amd_smi": ("AMD SMI", "libamd-smi-dev", "amd-smi-lib"),
    "rccl": ("RCCL", "librccl-dev", "rccl-dev"),
}


def install_advice(folder: str) -> str:
    library, debian, amd = PACKAGES[folder]
    return f"Install {library}: {debian} on Debian 13 or later, {amd} from AMD's repository."


def package_for(header: str) -> str | None:
    """The key in PACKAGES of what a CUDA or ROCm header needs."""
    folder = "hipcub" if is_cub_header(header) else header.partition("/")[0]
    folder = "amd_smi" if header == "nvml.h" else folder
    library = library_with_header("cublas_v2.h" if header == "cublas.h" else header)
    return library.package if library else folder if folder in PACKAGES and folder != header else None


def is_cub_header(header: str) -> bool:
    return header.startswith("cub/")


def probed_headers() -> list[str]:
    """The headers whose presence is asked of a toolchain."""
    main_headers = {"hipcub": HIPCUB, "rocprim": "rocprim/rocprim.hpp", "thrust": "thrust/version.h"}
    main_headers["amd_smi"] = "amd_smi/amdsmi.h"
    libraries = (main_headers.get(folder, f"{folder}/{folder}.h") for folder in PACKAGES if folder != "hip")
    counterparts = (header for library in LIBRARIES for header in library.headers.values())
    return sorted({*RUNTIME_HEADERS.values(), *libraries, *counterparts})
