"""Which of the toolkit's own headers provides what."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from workbench.catalog.names import in_hip_spelling
from workbench.catalog.warps import TENSOR_CORES_HEADER
from workbench.cxx.tokens import SourceFile, word
from workbench.text.paths import GPU_SUFFIXES
from workbench.toolkit.parts import DIVISIBLE, index

RUNTIME = "cuda_runtime_api.h"
ALL = "all that it declares"
_OF_NVTX = (
    r"nvtx(?:EventAttributes_t|(?:Domain|String)Handle_t|(?:Domain)?(?:(?:Mark|RangePush|RangeStart)Ex|RangeEnd)"
    r"|Domain(?:CreateA?|Destroy|RangePop)|Name(?:OsThread|Category)A?|NameCuda(?:Device|Stream|Event)A)"
)


@dataclass(frozen=True)
class Provided:
    file: str
    what: str
    names: str = ""  # a pattern for those that need it where the toolchain lacks them, beside what it declares
    part_of: str = RUNTIME  # CUDA's header that has these things; none where only a fix calls for them
    stands_for: tuple[str, ...] = ()  # CUDA's headers that have nothing else
    look_at: str = ""


def _whole(file: str, what: str, *cuda_headers: str, names: str = "", look_at: str = "") -> Provided:
    return Provided(file, what, names, "", cuda_headers, look_at)


NAMES = _whole("cuda_to_hip.h", "CUDA's names")
WARP = Provided("warp.h", "32-lane warp functions")
GROUPS = Provided(
    "groups.h",
    "32-lane cooperative groups",
    part_of="cooperative_groups.h",
    stands_for=("cooperative_groups/reduce.h", "cooperative_groups/scan.h"),
)
BFLOAT16 = _whole("bfloat16.h", "bfloat16", "cuda_bf16.h", names=r"(?:__)?nv_bfloat162?(?:_raw)?")
BFLOAT16_FUNCTIONS = Provided("bfloat16_functions.h", "CUDA's functions for bfloat16", part_of="cuda_bf16.h")
BLAS = Provided(
    "blas.h",
    "cuBLAS's compute types and math modes",
    r"hipblas(?:ComputeType_t|Math_t|SetMathMode)|HIPBLAS_(?:COMPUTE_\d\d[FI]\w*|(?:DEFAULT|PEDANTIC|(?:TF32_)?TENSOR_OP)_MATH)",
    "cublas_v2.h",
    look_at="Before ROCm 6, the fast compute types and TF32 are computed in full precision: slower, and more exact.",
)
HOST_LAYOUTS = Provided("host_layouts.h", "CUDA's alignments for the host compiler")
HOST_ATOMICS = Provided(
    "host_atomics.h",
    "atomics that work on managed and pinned memory",
    look_at="On gfx90a, such atomics in device memory become slower where many threads change one value.",
)
MIN_MAX = Provided("min_max.h", "CUDA's min and max")
DEVICE_ADDRESSES = Provided("device_addresses.h", "CUdeviceptr as an integer", part_of="cuda.h")
DEVICE_FEATURES = Provided(
    "device_features.h",
    "the device properties that HIP 5 lacks",
    look_at="Before ROCm 6 these are constants, and not the device's own answers.",
)
FFT_PLANS = Provided(
    "fft_plans.h",
    "cufftHandle as an integer",
    part_of="cufft.h",
    look_at="Code that is built apart from this project cannot share a plan with it.",
)
NARROWING = Provided("narrowing.h", "nvcc's conversions in braces")
LAUNCH_BOUNDS = Provided("launch_bounds.h", "CUDA's meaning of __launch_bounds__")
PER_THREAD_STREAM = Provided("per_thread_stream.h", "the C++ forms of calls with a stream for each thread")
HOST_MATH = Provided("host_math.h", "CUDA's mathematical functions for the host")
CUB_ONE_WARP = Provided("cub_one_warp.h", "CUB's loads and stores for a block of one warp", part_of="cub/cub.cuh")
VERSIONS = _whole("versions.h", "CUDA's version", names=r"CUDA(?:RT)?_VERSION|__CUDACC_VER_(?:MAJOR|MINOR|BUILD)__")
WARP_LANES = _whole("warp_lanes.h", "the number of lanes in a warp")
HALF_PAIRS = _whole("half_pairs.h", "the members of pairs")
FIRST_MEMBER = _whole("first_member.h", "CUDA's meaning of one value in braces")
PTX_INSTRUCTIONS = Provided("ptx_instructions.h", "what PTX's instructions compute")
PTX_MATRICES = Provided("ptx_matrices.h", "PTX's matrix instructions")
TENSOR_CORES = _whole(TENSOR_CORES_HEADER, "nvcuda::wmma", "mma.h")
PLAIN_TEXTURES = _whole(
    "plain_textures.h",
    "textures in plain memory",
    look_at="All AMD targets then filter in software, which is slower. The weights have 8 bits, as NVIDIA's.",
)
RUNTIME_COMPILATION = Provided(
    "runtime_compilation.h",
    "NVRTC's options and headers",
    r"hiprtc(?:Create|Compile)Program",
    "nvrtc.h",
    look_at="The source itself is not ported. `hipwb verify` compiles it with hipRTC, and shows what it computes.",
)
# A rule decides whether a port needs one of these, by what the code means without it. So libclang does not get them.
ONLY_IN_BUILDS = (
    GROUPS,
    HOST_LAYOUTS,
    MIN_MAX,
    DEVICE_ADDRESSES,
    DEVICE_FEATURES,
    FFT_PLANS,
    NARROWING,
    LAUNCH_BOUNDS,
    PER_THREAD_STREAM,
    HOST_ATOMICS,
)
WITH_OWN_RULE = (*ONLY_IN_BUILDS, WARP, RUNTIME_COMPILATION, PTX_INSTRUCTIONS, PTX_MATRICES, CUB_ONE_WARP)
PROVIDED = (
    *(*WITH_OWN_RULE, BFLOAT16, BLAS, VERSIONS, TENSOR_CORES, PLAIN_TEXTURES),
    _whole("copies.h", "asynchronous copies", "cuda_pipeline.h", "cuda_pipeline_primitives.h"),
    _whole("group_copies.h", "a group's asynchronous copies", "cooperative_groups/memcpy_async.h"),
    Provided("address_spaces.h", "the conversions of addresses"),
    Provided("scalar_functions.h", "CUDA's functions for numbers", r"d(?:add|sub|mul)|\w+2(?:u?int|u?ll|double)"),
    Provided("scalar_conversions.h", "CUDA's conversions of numbers"),
    Provided("round_mode.h", "the ways of rounding", r"cudaRound(?:Mode|Nearest|Zero|PosInf|MinInf)"),
    Provided("complex_functions.h", "CUDA's functions for complex numbers", part_of="cuComplex.h"),
    Provided("half_functions.h", "CUDA's functions for halves", part_of="cuda_fp16.h"),
    BFLOAT16_FUNCTIONS,
    Provided("launch_features.h", "the questions about clusters", r"cuda(?:GridDependency|TriggerProgrammatic)\w+"),
    Provided("surfaces.h", "CUDA's forms of surface reads and writes", r"surf\w+"),
    Provided("wide_vectors.h", "CUDA 13's wide vectors", r"\w+4_(?:16|32)a"),
    Provided("fp8_scales.h", "8-bit scales", r"__nv_(?:fp8|cvt)\w*_e8m0\w*", "cuda_fp8.h"),
    _whole(
        "management.h",
        "NVML's common queries",
        "nvml.h",
        look_at="AMD SMI answers them, and its sensors are not NVIDIA's: check any limit that a reading is held to.",
    ),
    _whole("fp8.h", "8-bit floats", "cuda_fp8.h"),
    _whole(
        "gl_interop.h",
        "interoperation with OpenGL",
        "cuda_gl_interop.h",
        "cudaGL.h",
        names=r"cudaGLSetGLDevice|cudaGraphicsMapFlags(?:None|ReadOnly|WriteDiscard)",
    ),
    Provided("hints.h", "CUDA's hints to its optimiser", ALL),
    Provided("cache_windows.h", "CUDA's hints to its L2 cache", ALL),
    Provided("small_constants.h", "the constants for halves and bfloat16", ALL),
    Provided("host_half.h", "arithmetic with halves on the host", part_of="cuda_fp16.h"),
    Provided("integers.h", "the missing integer functions"),
    Provided(
        "device_properties.h",
        "CUDA's names for device properties",
        look_at="Before ROCm 6, the limit for one block is given for the whole multiprocessor's.",
    ),
    Provided("blas_solvers.h", "cuBLAS's const factors", part_of="cublas_v2.h"),
    Provided(
        "blas_calls.h",
        "the missing calls of cuBLAS",
        r"cublasSgemmEx|hipblas(?:GetVersion|SetWorkspace|GetMathMode)",
        "cublas_v2.h",
    ),
    Provided("sparse_calls.h", "cuSPARSE's constant descriptors", r"hipsparse\w+", "cusparse.h"),
    Provided("random_functions.h", "cuRAND's building blocks", r"CURAND_\w+|_?curand_\w+", "curand_kernel.h"),
    Provided("cub_utilities.h", "CUB's macros and utilities", r"CUB_\w+|_?Cub\w+", "cub/cub.cuh"),
    Provided("library_versions.h", "the libraries' versions", r"CU\w+"),
    Provided("sparse_solvers.h", "cuSPARSE's triangular solvers", r"cusparseSpSM_solve", "cusparse.h"),
    Provided("range_attributes.h", "NVTX's attributes and domains", _OF_NVTX, "nvToolsExt.h"),
    HOST_MATH,
    Provided("c_calls.h", "cudaMallocHost for C"),
    Provided("context_parameters.h", "CUDA 13's form of cuCtxCreate", r"CUctxCreateParams"),
    Provided("sparse_errors.h", "the names of cuSPARSE's statuses", r"hipsparseGetError(?:Name|String)", "cusparse.h"),
    Provided("device_queries.h", "the questions that HIP does not answer", ALL),
    Provided("legacy_stream.h", "the name of the default stream", ALL),
    Provided("legacy_launch.h", "the driver API's first launch calls", ALL, "cuda.h"),
    _whole(
        "legacy_blas.h",
        "cuBLAS's first API",
        "cublas.h",
        names=r"cublas(?:Init|Shutdown|GetError|SetKernelStream|Alloc|Free)",
    ),
    Provided("trap.h", "__trap and __brkpt", ALL),
    Provided("sleep.h", "__nanosleep", ALL),
    Provided("cache_hints.h", "cache-hinted loads and stores"),
    Provided("packed_integers.h", "packed-integer intrinsics"),
    Provided("rounding.h", "directed rounding"),
    _whole("constants.h", "CUDA's mathematical constants", "math_constants.h"),
    Provided("half_atomics.h", "atomicAdd for halves", part_of="cuda_fp16.h"),
    Provided(
        "atomics.h",
        "the missing atomics",
        r"atomic(?:Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)_block|atomic(?:Inc|Dec)_system",
    ),
    Provided(
        "later_calls.h",
        "CUDA 12's and 13's forms of runtime calls",
        r"(?:cudaG|CUg)raphExecUpdateResultInfo|cudaInitDevice(?:FlagsAreValid)?|hipMemLocationType(?:None|Host\w*)",
    ),
    Provided("runtime_overloads.h", "the runtime's missing overloads"),
)
BY_FILE = {each.file: each for each in PROVIDED}
_ANY_NAME = re.compile("|".join(each.names for each in PROVIDED if each.names not in ("", ALL)))
# Of nearly all names above.
_BEGINNINGS = ("__", "cu", "CU", "Cub", "_Cub", "_curand", "nvtx", "hipC", "nv_bf", "atomic", "surf")
_BEGUN = re.compile(rf" (({'|'.join(_BEGINNINGS)})\w*)")


@cache
def declared() -> dict[str, dict[Provided, bool]]:
    """For each name, the headers that have it, and whether they replace a function of HIP's."""
    found: dict[str, dict[Provided, bool]] = defaultdict(dict)
    for header in (each for each in PROVIDED if each.file in DIVISIBLE or (each.part_of and each not in WITH_OWN_RULE)):
        for part in (each for each in index()[header.file] if each.is_public):
            for name in part.declares:
                found[name][header] = found[name].get(header, False) or "HIP_COMPAT_PREFERRED" in part.uses
    return dict(found)


def declarers_of(name: str) -> list[Provided]:
    """Also those that only add an overload, for which the name is no reason to provide them."""
    return list(declared().get(name) or declared().get(in_hip_spelling(name), {}))


def replaces_hips(header: Provided, name: str) -> bool:
    return declared().get(in_hip_spelling(name), {}).get(header, False)


@cache
def providers_of(name: str) -> tuple[Provided, ...]:
    declarers = declarers_of(name)

    def is_needed(header: Provided) -> bool:
        is_named = header in declarers if header.names == ALL else bool(re.fullmatch(header.names, name))
        if header.file not in DIVISIBLE:
            return is_named
        return header in declarers and (is_named or name.startswith("__") or replaces_hips(header, name))

    candidates = PROVIDED if _ANY_NAME.fullmatch(name) else sorted(declarers, key=PROVIDED.index)
    return tuple(filter(is_needed, candidates))


def provider_of(name: str) -> Provided | None:
    return next(iter(providers_of(name)), None)


@cache
def _words_beginning(beginning: str) -> re.Pattern[str]:
    """One pattern for all beginnings would be tried at every word."""
    return re.compile(rf"{word(beginning)}\w*")


@cache
def _plain_names() -> frozenset[str]:
    plain = (name for name in declared() if name.isidentifier() and not name.startswith((*_BEGINNINGS, "hip", "HIP")))
    return frozenset(filter(provider_of, plain))


@cache
def _plain_pattern(name: str) -> re.Pattern[str]:
    """A plain name, such as jn, counts only where it is called, unless it is one of the aligned vector types."""
    return re.compile(word(name) + (r"\b" if name.endswith(("_16a", "_32a")) else r"(?=\s*\()"))


def provided_names(source: SourceFile) -> list[re.Match[str]]:
    """In their order."""
    beginnings = {beginning for name, beginning in _BEGUN.findall(source.vocabulary) if providers_of(name)}
    plain = _plain_names().intersection(source.vocabulary.split())
    if plain and not (source.path.endswith(GPU_SUFFIXES) or "__device__" in source.code or "__global__" in source.code):
        plain = frozenset()
    patterns = [*map(_words_beginning, beginnings), *map(_plain_pattern, plain)]
    found = (name for pattern in patterns for name in pattern.finditer(source.code) if provider_of(name[0]))
    return sorted(found, key=re.Match.start)


@cache
def standing_for(cuda_header: str) -> Provided | None:
    return next((each for each in PROVIDED if cuda_header in each.stands_for), None)
