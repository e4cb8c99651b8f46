"""CUDA's libraries, and what stands in for each on ROCm."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True)
class Library:
    key: str
    title: str
    names: str  # a pattern for how its names begin
    headers: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    package: str = "hip"  # its key in `headers.PACKAGES`
    look_at: str = ""  # where the counterpart does not quite do the same
    brings: tuple[str, ...] = ()  # the keys of others, whose names its headers declare too


_RANDOM_ON_DEVICE = """kernel uniform normal normal_static lognormal poisson discrete discrete2 globals precalc mrg32k3a
    philox4x32_x mtgp32 mtgp32_kernel"""
# A name belongs to the first that matches.
LIBRARIES = (
    Library(
        "blaslt",
        "cuBLASLt",
        r"cublasLt|CUBLASLT_",
        {"cublasLt.h": "hipblaslt/hipblaslt.h"},
        {"cublasLt": "hipblaslt"},
        "hipblaslt",
        "hipBLASLt supports fewer GPUs, types and epilogues: check that yours are among them.",
        ("blas",),
    ),
    Library(
        "blas",
        "cuBLAS",
        r"cublas|CUBLAS_",
        dict.fromkeys(("cublas_v2.h", "cublas_api.h"), "hipblas/hipblas.h"),
        {"cublas": "hipblas"},
        "hipblas",
        brings=("complex",),
    ),
    Library(
        "rand",
        "cuRAND",
        r"curand|CURAND_",
        {
            "curand.h": "hiprand/hiprand.h",
            **{f"curand_{part}.h": "hiprand/hiprand_kernel.h" for part in _RANDOM_ON_DEVICE.split()},
            "curand_mtgp32_host.h": "hiprand/hiprand_mtgp32_host.h",
            "curand_mtgp32dc_p_11213.h": "rocrand/rocrand_mtgp32_11213.h",
        },
        {"curand": "hiprand"},
        "hiprand",
        "The same seed may give other numbers than with cuRAND, so recorded results may change.",
    ),
    Library(
        "fft",
        "cuFFT",
        r"cufft|CUFFT_",
        {"cufft.h": "hipfft/hipfft.h", "cufftXt.h": "hipfft/hipfftXt.h", "cudalibxt.h": "hipfft/hiplibxt.h"},
        {"cufft": "hipfft"},
        "hipfft",
        brings=("complex",),
    ),
    Library(
        "solver",
        "cuSOLVER",
        r"cusolver|CUSOLVER|(gesvdj|syevj)Info_t",
        dict.fromkeys(("cusolverDn.h", "cusolverSp.h", "cusolverRf.h", "cusolver_common.h"), "hipsolver/hipsolver.h"),
        {"cusolver": "hipsolver"},
        "hipsolver",
        "hipSOLVER may want other workspace sizes, and leaves `info` at 0 in some functions.",
        ("blas", "sparse"),
    ),
    Library(
        "sparse",
        "cuSPARSE",
        r"cusparse|CUSPARSE_",
        dict.fromkeys(("cusparse.h", "cusparse_v2.h"), "hipsparse/hipsparse.h"),
        {"cusparse": "hipsparse"},
        "hipsparse",
        brings=("complex",),
    ),
    Library(
        "rtc",
        "NVRTC",
        r"nvrtc|NVRTC_",
        {"nvrtc.h": "hip/hiprtc.h"},
        {"nvrtc": "hiprtc"},
        look_at="The source that is compiled at run time is a string, which no fix ports.",
    ),
    Library(
        "nvtx",
        "NVTX",
        r"nvtx[A-Z]",
        {
            f"{folder}nvToolsExt{part}.h": "roctracer/roctx.h"
            for folder in ("", "nvtx3/")
            for part in ("", "Cuda", "CudaRt")
        },
        dict.fromkeys(("nvToolsExt", "nvtx3"), "roctx64"),
        "roctracer",
    ),
    Library(
        "nccl", "NCCL", r"nccl[A-Z]", {"nccl.h": "rccl/rccl.h"}, {"nccl": "rccl"}, "rccl"
    ),  # RCCL keeps NCCL's names
    # hipDNN has cuDNN's handles, types and statuses. Its operations are graphs, so no header stands in for cudnn.h.
    Library("dnn", "cuDNN", r"cudnn[A-Z]|CUDNN_", package="miopen"),
    Library(
        "complex",
        "complex numbers",
        r"(make_)?cu(Float|Double)?Complex|cuConjf?\Z|cuC(real|imag|add|sub|mul|div|abs|fma)f?\Z",
        {"cuComplex.h": "hip/hip_complex.h"},
    ),
    Library("runtime", "the CUDA runtime", r"(make_)?cuda[A-Z]|CUDA_[RC]_\d"),
    Library(
        "driver",
        "the driver API",
        r"cu[A-Z]|CU[a-z_]|CUDA_[A-Z]",
        look_at="Modules must be code objects made by hipcc --genco: HIP cannot load PTX or cubin files.",
    ),
)
BY_KEY = {library.key: library for library in LIBRARIES}
RUNTIME = BY_KEY["runtime"]
# What follows -l, for CUDA and for ROCm. The latter is empty where nothing is linked in its place.
LINKED = {
    **dict.fromkeys(("cudart", "cuda", "cudadevrt"), "amdhip64"),
    **{cuda: rocm for library in LIBRARIES for cuda, rocm in library.links.items()},
    **dict.fromkeys(("nvidia-ml", "nvml"), "amd_smi"),
    "culibos": "",
}


@cache
def library_of(name: str) -> Library | None:
    return next((library for library in LIBRARIES if re.match(library.names, name)), None)


@cache
def library_with_header(header: str) -> Library | None:
    return next((library for library in LIBRARIES if header in library.headers), None)


def link_name(cuda_library: str) -> str | None:
    return LINKED.get(cuda_library.removesuffix("_static"))
