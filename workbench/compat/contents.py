"""Which of the port's own headers supplies what."""

import re
from dataclasses import dataclass
from functools import cache

from workbench.catalog.warps import TENSOR_CORES_HEADER
from workbench.cxx.tokens import SourceFile, word


@dataclass(frozen=True)
class Supplied:
    file: str
    what: str
    names: str = ""  # a pattern for those that need it wherever the toolchain's headers lack them
    stands_for: tuple[str, ...] = ()  # CUDA's headers
    error: str = ""  # a pattern for the errors that show it is needed, where no name can
    look_at: str = ""
    is_divisible: bool = False  # its functions are independent and called by name, so only the used ones are supplied


WARP = Supplied("warp.h", "32-lane warp functions")
GROUPS = Supplied(
    "groups.h", "32-lane cooperative groups", stands_for=("cooperative_groups/reduce.h", "cooperative_groups/scan.h")
)
BFLOAT16 = Supplied("bfloat16.h", "bfloat16", r"(?:__)?nv_bfloat162?(?:_raw)?", ("cuda_bf16.h",))
BLAS = Supplied(
    "blas.h",
    "cuBLAS's compute types and math modes",
    r"hipblas(?:ComputeType_t|Math_t|SetMathMode)|HIPBLAS_(?:COMPUTE_\d\d[FI]\w*|(?:DEFAULT|PEDANTIC|(?:TF32_)?TENSOR_OP)_MATH)",
    error=r"call to 'hipblas\w+Ex'(?s:.*)from '(?:const )?hipDataType'",
    look_at="Before ROCm 6, the fast compute types and TF32 are computed in full precision: slower, and more exact.",
)
WARP_LANES = Supplied("warp_lanes.h", "the number of lanes in a warp")
HALF_PAIRS = Supplied("half_pairs.h", "the members of pairs")
FIRST_MEMBER = Supplied("first_member.h", "CUDA's meaning of one value in braces")
MIN_MAX = Supplied("min_max.h", "CUDA's min and max")
DEVICE_ADDRESSES = Supplied("device_addresses.h", "CUdeviceptr as an integer")
NARROWING = Supplied("narrowing.h", "nvcc's conversions in braces")
LAUNCH_BOUNDS = Supplied("launch_bounds.h", "CUDA's meaning of __launch_bounds__")
PTX_INSTRUCTIONS = Supplied("ptx_instructions.h", "what PTX's instructions compute", is_divisible=True)
PTX_MATRICES = Supplied("ptx_matrices.h", "PTX's matrix instructions")
TENSOR_CORES = Supplied(TENSOR_CORES_HEADER, "nvcuda::wmma", stands_for=("mma.h",))
PLAIN_TEXTURES = Supplied(
    "plain_textures.h",
    "textures in plain memory",
    look_at="All AMD targets then filter in software, which is slower. The weights have 8 bits, as NVIDIA's.",
)
RUNTIME_COMPILATION = Supplied(
    "runtime_compilation.h",
    "NVRTC's options and headers",
    look_at="The source itself is not ported. `hipwb verify` compiles it with hipRTC, and shows what it computes.",
)
SUPPLIED = (
    RUNTIME_COMPILATION,
    WARP,
    GROUPS,
    BFLOAT16,
    BLAS,
    LAUNCH_BOUNDS,
    MIN_MAX,
    PTX_INSTRUCTIONS,
    PTX_MATRICES,
    TENSOR_CORES,
    PLAIN_TEXTURES,
    Supplied("copies.h", "asynchronous copies", stands_for=("cuda_pipeline.h", "cuda_pipeline_primitives.h")),
    Supplied("group_copies.h", "a group's asynchronous copies", stands_for=("cooperative_groups/memcpy_async.h",)),
    Supplied(
        "address_spaces.h",
        "the conversions of addresses",
        r"__cvta_(?:generic_to_(?:shared|global)|(?:shared|global)_to_generic)",
        is_divisible=True,
    ),
    Supplied("fp8.h", "8-bit floats", stands_for=("cuda_fp8.h",)),
    Supplied(
        "hints.h",
        "CUDA's hints to its optimiser",
        r"__(?:grid_constant|inline_hint|maxnreg)__|cudaSharedmemCarveout(?:Default|MaxL1|MaxShared)"
        r"|CUDA(?:RT)?_CB|cu(?:da)?ProfilerSt(?:art|op)",
    ),
    Supplied(
        "host_half.h",
        "arithmetic with halves on the host",
        error=(
            r"(?:operator '[-+*/]=?'|overloaded '[-+*/]='"
            r"|invalid operands)(?s:.*)__half(?s:.*)call to __device__ function from __host__"
        ),
    ),
    Supplied(
        "integers.h",
        "the missing integer functions",
        error=r"call to '__ffsll' is ambiguous|undeclared identifier '(?:u|u?ll)m(?:in|ax)'",
    ),
    Supplied(
        "device_properties.h",
        "CUDA's names for device properties",
        error=(
            r"no member named '(?:sharedMemPerMultiprocessor|sharedMemPerBlockOptin"
            r"|regsPerMultiprocessor)' in 'hipDeviceProp"
        ),
        look_at="Before ROCm 6, the limit for one block is given for the whole multiprocessor's.",
    ),
    Supplied("blas_solvers.h", "cuBLAS's const factors", error=r"call to 'hipblas[SDCZ]getrsBatched'(?s:.*)const"),
    Supplied("c_calls.h", "cudaMallocHost for C", error=r"too few arguments to function(?s:.*)hipHostMalloc"),
    Supplied(
        "context_parameters.h",
        "CUDA 13's form of cuCtxCreate",
        r"CUctxCreateParams",
        error=r"(?s)(?:matching function|too many arguments|cannot convert|invalid conversion).*hipCtxCreate",
    ),
    Supplied("sparse_errors.h", "the names of cuSPARSE's statuses", r"hipsparseGetError(?:Name|String)"),
    Supplied("legacy_stream.h", "the name of the default stream", r"hipStreamLegacy"),
    Supplied(
        "legacy_launch.h",
        "the driver API's first launch calls",
        r"cu(?:ParamSet(?:Size|[vif])|FuncSet(?:BlockShape|SharedSize|CacheConfig)|Launch(?:Grid(?:Async)?)?)",
    ),
    Supplied(
        "legacy_blas.h",
        "cuBLAS's first API",
        r"cublas(?:Init|Shutdown|GetError|SetKernelStream|Alloc|Free)",
        ("cublas.h",),
    ),
    Supplied("trap.h", "__trap and __brkpt", r"__(?:trap|brkpt)"),
    Supplied("sleep.h", "__nanosleep", r"__nanosleep"),
    Supplied(
        "cache_hints.h", "cache-hinted loads and stores", r"__(?:ld(?:c[agsv]|lu)|st(?:c[gs]|w[bt]))", is_divisible=True
    ),
    Supplied(
        "packed_integers.h",
        "packed-integer intrinsics",
        r"__dp4a|__dp2a_(?:lo|hi)|__vi(?:add|b)?m(?:ax|in)3?_[su](?:32|16x2)(?:_relu)?"
        r"|__v(?:(?:add|sub|neg|abs)(?:[su]s)?|haddu|(?:avg|absdiff|max|min|sad|(?:set|cmp)[gl][et])[su]"
        r"|(?:set|cmp)(?:eq|ne))[24]",
        is_divisible=True,
    ),
    Supplied(
        "rounding.h",
        "directed rounding",
        r"__(?:[fd](?:add|sub|mul|div|rcp|sqrt)|fmaf)_r[duz]|__fmaf_ieee_rn",
        is_divisible=True,
    ),
    Supplied("constants.h", "CUDA's mathematical constants", stands_for=("math_constants.h",)),
    Supplied(
        "half_math.h",
        "the missing functions for halves",
        r"__h(?:max|min)2?(?:_nan)?|__h(?:add|sub|mul)2?_rn|__hfma2?_relu|h2?tanh(?:_approx)?|__double2half",
        is_divisible=True,
    ),
    Supplied(
        "half_atomics.h", "atomicAdd for halves", error=r"call to 'atomicAdd'(?s:.*)from '(?:__half2?|half2?) \*'"
    ),
    Supplied(
        "atomics.h",
        "the missing atomics",
        r"atomic(?:Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)_block|atomic(?:Inc|Dec)_system",
        error=r"call to 'atomic(?:CAS'(?s:.*)from '[^']*(?:short|uint16_t)|M(?:in|ax)'(?s:.*)from 'long long"
        r"|Add'(?s:.*)from 'float[24]) \*'",
        is_divisible=True,
    ),
    Supplied(
        "later_calls.h",
        "CUDA 12's and 13's forms of runtime calls",
        r"(?:cudaG|CUg)raphExecUpdateResultInfo",
        error=r"matching function for call to 'hip(?:Graph(?:ExecUpdate|GetEdges|(?:Add|Remove|NodeGet)Depend\w+)"
        r"|Mem(?:Advise|PrefetchAsync|cpyAsync)|StreamUpdateCaptureDependencies)'",
    ),
    Supplied(
        "runtime_overloads.h",
        "CUDA's C++ forms of runtime calls",
        error=r"matching function for call to 'hip(?:MallocPitch|HostGetDevicePointer|EventCreate|StreamWaitEvent"
        r"|StreamGetCaptureInfo|GraphInstantiate|Memcpy(?:To|From)SymbolAsync)'",
    ),
)
# Of the names above. Those that begin with hip are HIP's own, of a later release: a rename leads to them.
_BEGINNINGS = [re.compile(rf"{word(each)}\w*") for each in ("__", "atomic", "cu", "CU", "nv_bf", "htanh", "h2tanh")]


def supplied_names(source: SourceFile) -> list[re.Match[str]]:
    """In their order. One pattern for all would be tried at every word."""
    found = (name for pattern in _BEGINNINGS for name in pattern.finditer(source.code) if supplier_of(name[0]))
    return sorted(found, key=re.Match.start)


@cache
def supplier_of(name: str) -> Supplied | None:
    return next((each for each in SUPPLIED if re.fullmatch(each.names, name)), None)


@cache
def standing_for(cuda_header: str) -> Supplied | None:
    return next((each for each in SUPPLIED if cuda_header in each.stands_for), None)
