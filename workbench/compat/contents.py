"""Which of the port's own headers supplies what."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from workbench.catalog.names import in_hip_spelling
from workbench.catalog.warps import TENSOR_CORES_HEADER
from workbench.compat.excerpts import DIVISIBLE, parts_of
from workbench.cxx.tokens import SourceFile, word
from workbench.text.paths import GPU_SUFFIXES


@dataclass(frozen=True)
class Supplied:
    file: str
    what: str
    names: str = ""  # a pattern for those that need it where the toolchain lacks them, beside what it declares
    stands_for: tuple[str, ...] = ()  # CUDA's headers
    error: str = ""  # a pattern for the errors that show it is needed, where no name can
    look_at: str = ""
    follows: str = ""  # CUDA's header for the type that its functions take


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
BFLOAT16_FUNCTIONS = Supplied("bfloat16_functions.h", "CUDA's functions for bfloat16", follows="cuda_bf16.h")
HOST_LAYOUTS = Supplied("host_layouts.h", "CUDA's alignments for the host compiler")
WARP_LANES = Supplied("warp_lanes.h", "the number of lanes in a warp")
HALF_PAIRS = Supplied("half_pairs.h", "the members of pairs")
FIRST_MEMBER = Supplied("first_member.h", "CUDA's meaning of one value in braces")
MIN_MAX = Supplied("min_max.h", "CUDA's min and max")
DEVICE_ADDRESSES = Supplied("device_addresses.h", "CUdeviceptr as an integer")
NARROWING = Supplied("narrowing.h", "nvcc's conversions in braces")
LAUNCH_BOUNDS = Supplied("launch_bounds.h", "CUDA's meaning of __launch_bounds__")
PTX_INSTRUCTIONS = Supplied("ptx_instructions.h", "what PTX's instructions compute")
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
    Supplied("address_spaces.h", "the conversions of addresses"),
    Supplied("scalar_functions.h", "CUDA's functions for numbers", r"d(?:add|sub|mul)|\w+2(?:u?int|u?ll|double)"),
    Supplied("scalar_conversions.h", "CUDA's conversions of numbers"),
    Supplied("round_mode.h", "the ways of rounding", r"cudaRound(?:Mode|Nearest|Zero|PosInf|MinInf)"),
    Supplied("complex_functions.h", "CUDA's functions for complex numbers", follows="cuComplex.h"),
    Supplied("half_functions.h", "CUDA's functions for halves", follows="cuda_fp16.h"),
    BFLOAT16_FUNCTIONS,
    HOST_LAYOUTS,
    Supplied("launch_features.h", "the questions about clusters", r"cuda(?:GridDependency|TriggerProgrammatic)\w+"),
    Supplied("surfaces.h", "CUDA's forms of surface reads and writes", r"surf\w+"),
    Supplied("wide_vectors.h", "CUDA 13's wide vectors", r"\w+4_(?:16|32)a"),
    Supplied("fp8_scales.h", "8-bit scales", r"__nv_(?:fp8|cvt)\w*_e8m0\w*"),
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
    Supplied("cache_hints.h", "cache-hinted loads and stores"),
    Supplied("packed_integers.h", "packed-integer intrinsics"),
    Supplied("rounding.h", "directed rounding"),
    Supplied("constants.h", "CUDA's mathematical constants", stands_for=("math_constants.h",)),
    Supplied(
        "half_atomics.h", "atomicAdd for halves", error=r"call to 'atomicAdd'(?s:.*)from '(?:__half2?|half2?) \*'"
    ),
    Supplied(
        "atomics.h",
        "the missing atomics",
        r"atomic(?:Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)_block|atomic(?:Inc|Dec)_system",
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
_BEGINNINGS = ("__", "cu", "CU", "hipC", "nv_bf", "atomic", "surf")  # of nearly all names above


@cache
def _declared() -> dict[str, dict[Supplied, bool]]:
    """For each name, the divisible headers that have it, and whether they replace a function of HIP's."""
    found: dict[str, dict[Supplied, bool]] = defaultdict(dict)
    for header in (each for each in SUPPLIED if each.file in DIVISIBLE):
        for part in (each for each in parts_of(header.file) if each.is_public):
            for name in part.declares:
                found[name][header] = found[name].get(header, False) or part.replaces_hips
    return dict(found)


def declarers_of(name: str) -> list[Supplied]:
    """Also those that only add an overload, for which the name is no reason to supply them."""
    return list(_declared().get(in_hip_spelling(name), ()))


def overloaders_of(name: str, types: set[str]) -> list[Supplied]:
    """The headers that declare it for one of these types."""
    parts = ((header, part) for header in declarers_of(name) for part in parts_of(header.file))
    return [header for header, part in parts if name in part.declares and part.takes & types]


def replaces_hips(header: Supplied, name: str) -> bool:
    return _declared().get(in_hip_spelling(name), {}).get(header, False)


@cache
def suppliers_of(name: str) -> tuple[Supplied, ...]:
    def is_needed(header: Supplied) -> bool:
        is_named = re.fullmatch(header.names, name) is not None
        if header.file not in DIVISIBLE:
            return is_named
        return header in declarers_of(name) and (is_named or name.startswith("__") or replaces_hips(header, name))

    return tuple(filter(is_needed, SUPPLIED))


def supplier_of(name: str) -> Supplied | None:
    return next(iter(suppliers_of(name)), None)


@cache
def _patterns() -> list[re.Pattern[str]]:
    """One pattern for all would be tried at every word. A plain name, such as jn, counts only where it is called."""
    plain = [name for name in _declared() if name.isidentifier() and not name.startswith(_BEGINNINGS)]
    called = "|".join(name for name in plain if supplier_of(name) and not name.endswith(("_16a", "_32a")))
    first_letters = "".join({name[0] for name in plain})
    others = rf"\b(?=[{first_letters}])(?:(?:{called})(?=\s*\()|\w+4_(?:16|32)a\b)"
    return [*(re.compile(rf"{word(each)}\w*") for each in _BEGINNINGS), re.compile(others)]


def supplied_names(source: SourceFile) -> list[re.Match[str]]:
    """In their order."""
    may_be_on_device = source.path.endswith(GPU_SUFFIXES) or "__device__" in source.code or "__global__" in source.code
    patterns = _patterns() if may_be_on_device else _patterns()[:-1]
    found = (name for pattern in patterns for name in pattern.finditer(source.code) if supplier_of(name[0]))
    return sorted(found, key=re.Match.start)


@cache
def standing_for(cuda_header: str) -> Supplied | None:
    return next((each for each in SUPPLIED if cuda_header in each.stands_for), None)
