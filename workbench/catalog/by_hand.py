"""What has no counterpart that a rename or a header could give, and what to use in its place."""

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class ByHand:
    what: str
    headers: str  # patterns
    names: str
    advice: str


BY_HAND = (
    ByHand(
        "this part of libcu++",
        r"cuda/(?:std/)?\w+|nv/target|cuda_awbarrier\w*\.h",
        r"cuda(?=\s*::)",
        "libhipcxx may have it. The port provides atomics, barriers, pipelines and the common part of cuda::std.",
    ),
    ByHand("CUTLASS", r"cut(?:lass|e)/.*", r"cutlass(?=\s*::)", "Use Composable Kernel, or hipBLASLt for plain GEMMs."),
    ByHand(
        "cuDNN",
        r"cudnn\w*\.h",
        r"cudnn[A-Z]\w+|CUDNN_[A-Z_]+",
        "Use MIOpen (miopen/miopen.h). It has the same operations, but other descriptors, algorithms and workspaces.",
    ),
    ByHand(
        "4-bit and 6-bit floats", r"cuda_fp[46]\.h", r"__nv_fp[46]\w*", "ROCm 7 has hip/hip_fp4.h and hip/hip_fp6.h."
    ),
    ByHand(
        "EGL and VDPAU interoperation",
        r"cuda(?:EGL|VDPAU)\w*\.h|cuda_(?:egl|vdpau)_interop\.h",
        r"cu(?:da)?(?:Graphics)?(?:EGL|VDPAU)\w+",
        "HIP shares graphics resources with OpenGL and Vulkan only.",
    ),
    ByHand(
        "the occupancy calculator",
        r"cuda_occupancy\.h",
        r"cudaOcc[A-Z]\w+",
        "Ask the runtime: cudaOccupancyMaxActiveBlocksPerMultiprocessor.",
    ),
    ByHand(
        "the driver's entry points by version",
        r"cuda(?:GL|Profiler)?Typedefs\.h",
        r"PFN_cu\w+",
        "Call the driver's functions by name, and link HIP's runtime.",
    ),
    ByHand("NPP", r"npp\w*\.h", r"npp[is][A-Z]\w+", "Use ROCm Performance Primitives (RPP)."),
    ByHand("nvJPEG", r"nvjpeg\.h", r"nvjpeg[A-Z]\w+", "Use rocJPEG."),
    ByHand("OptiX", r"optix\w*\.h", r"optix[A-Z]\w+", "Use HIP RT."),
    ByHand("CUPTI", r"(?:cupti|nvperf_)\w*\.h", r"cupti[A-Z]\w+|NVPW_\w+", "Use ROCprofiler-SDK."),
    ByHand(
        "cuBLASXt and NVBLAS",
        r"(?:cublasXt|nvblas)\.h",
        r"cublasXt[A-Z]\w+",
        "Copy the matrices to a GPU yourself, and call cuBLAS's ordinary functions, which the port maps to hipBLAS.",
    ),
    ByHand("cuSOLVERMg", r"cusolverMg\.h", r"cusolverMg[A-Z]\w+", "Use cusolverDn.h's functions on one GPU."),
    ByHand(
        "sparse factorisation in steps",
        r"cudss\w*\.h|cusolverSp_LOWLEVEL_PREVIEW\.h",
        r"cudss[A-Z]\w+",
        "Use cusolverSp.h's whole solvers or cusolverRf.h, which the port maps to hipSOLVER.",
    ),
    ByHand("cuFFTW", r"cufftw\.h", r"cufftw\w*", "Call cufft.h's own functions, or link FFTW itself."),
    ByHand("cuSPARSELt", r"cusparseLt\.h", r"cusparseLt[A-Z]\w+", "Use hipSPARSELt."),
    ByHand("cuTENSOR", r"cutensor\w*\.h", r"cutensor[A-Z]\w+", "Use hipTensor."),
    ByHand("NVSHMEM", r"nvshmem\w*\.h", r"nvshmemx?_\w+", "Use rocSHMEM."),
    ByHand("cuFile", r"cufile\.h", r"cuFile[A-Z]\w+", "Read the file on the host, and copy it to the GPU."),
    ByHand(
        "compiling and linking NVIDIA's intermediate code",
        r"nv(?:JitLink|Fatbin|vm|PTXCompiler)\.h",
        r"nv(?:JitLink|Fatbin|vm|PTXCompiler)[A-Z]\w+",
        "Compile from source with NVRTC's functions, which the port maps to hipRTC.",
    ),
)


@cache
def by_hand(header_or_name: str) -> ByHand | None:
    return next((each for each in BY_HAND if re.fullmatch(f"{each.headers}|{each.names}", header_or_name)), None)
