import re

from workbench.catalog.names import catalog_names, in_hip_spelling
from workbench.cxx.functions import Function
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Location, Related, Safety
from workbench.rules.api.build_error import BuildError, PlacedFrame
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.locating import function_at, match_near
from workbench.rules.api.rule import Failure, Rule
from workbench.toolchain.diagnostic import Step

_AMBIGUOUS = re.compile(r"(?:use of overloaded operator|call to) '.+' is ambiguous")
_REDEFINED = re.compile(
    r"redefinition of|differ only in their return type|static declaration of .* follows|conflicting types"
    r"|cannot overload"
)
_PROTOTYPE = r"(operator[^\w\s(]+|\b(?!__)\w+)\s*(\()[^;{}]*;"
_HIPS_HEADERS = re.compile(r"/hip/|__clang_(?:hip|cuda)")


def _is_hips(frame: PlacedFrame) -> bool:
    return frame.location is None and _HIPS_HEADERS.search(frame.frame.path) is not None


def _prototype_at(context: Context, location: Location | None) -> tuple[SourceFile, Function] | None:
    """Its definition is in another file, and does no harm once nothing declares it."""
    if not (found := match_near(context, location, _PROTOTYPE)):
        return None
    source, match = found
    before = max(source.statements.rfind(each, 0, match.start()) for each in ";{}") + 1
    start = match.start() - len(source.statements[before : match.start()].lstrip())
    return source, Function(match[1], start, match.start(), match.start(2), match.end(), match.end())


class DuplicateDefinition(Rule):
    name = "duplicate-definition"
    title = "Functions that HIP has already"
    commit_title = "Leave out the functions that HIP has already"
    explanation = (
        "HIP's headers define more than CUDA's: operators for vector and complex types, and atomics for double. "
        "A project's own definition of one then collides with HIP's, or makes each use ambiguous. "
        "And HIP has one type for some that differ in CUDA, so the project's overloads for those collide."
    )
    examples = (
        Failure(
            "A fallback for old NVIDIA GPUs, which AMD's build also takes",
            """
            #include <hip/hip_runtime.h>
            #if __CUDA_ARCH__ < 600
            __device__ double atomicAdd(double *total, double more) { // <- here
              return __longlong_as_double(atomicExch((unsigned long long *)total, __double_as_longlong(*total + more)));
            }
            #endif
            __global__ void add(double *total) { atomicAdd(total, 1.0); }
            """,
            becomes="#ifndef __HIP_PLATFORM_AMD__\n__device__ double atomicAdd",
        ),
        Failure(
            "An operator for a vector type",
            """
            #include <hip/hip_runtime.h>
            inline __host__ __device__ float2 operator/(float2 a, float2 b) { // <- here
              return make_float2(a.x / b.x, a.y / b.y);
            }
            __global__ void scale(float2 *points) { points[0] = points[0] / points[1]; }
            """,
            becomes="#ifndef __HIP_PLATFORM_AMD__\ninline __host__ __device__ float2 operator/",
            hip="5.7",
        ),
        Failure(
            "An operator that another file defines",
            """
            #include <hip/hip_runtime.h>
            __host__ __device__ float3 &operator+=(float3 &a, const float3 &b); // <- here
            __global__ void move(float3 *points) { points[0] += points[1]; }
            """,
            becomes="#ifndef __HIP_PLATFORM_AMD__\n__host__ __device__ float3 &operator+=",
            hip="5.7",
        ),
        Failure(
            "Overloads for the runtime's and the driver's errors",
            """
            #include <hip/hip_runtime.h>
            #define cudaError_t hipError_t
            #define CUresult hipError_t
            inline bool failed(cudaError_t status) { return status != 0; }
            inline bool failed(CUresult status) { return status != 0; } // <- here
            """,
            becomes="#ifndef __HIP_PLATFORM_AMD__\ninline bool failed(CUresult",
        ),
        Failure(
            "Both definitions are the project's",
            """
            #include <hip/hip_runtime.h>
            __device__ float2 halved(float2 a) { return a; }
            __device__ float2 halved(float2 b) { return b; }
            """,
            log=("main.cu:3:19: error: redefinition of 'halved'\nmain.cu:2:19: note: previous definition is here\n"),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if _AMBIGUOUS.search(error.message):
            rivals = [each for each in error.steps(Step.CANDIDATE) if not each.frame.message.startswith("built-in")]
        elif _REDEFINED.search(error.message):
            rivals = error.steps(Step.HERE, Step.NOTE)
        else:
            return None
        own = next((each.location for each in rivals if each.location), None)
        hips = next(filter(_is_hips, rivals), None)
        if hips is None:
            return self._merged_by_hip(error, rivals, context) if "redefinition of" in error.message else None
        if (found := function_at(context, own) or _prototype_at(context, own)) is None:
            return None
        source, function = found
        if own is None or own.line > source.location(function.body_at).line:  # something inside it, not the function
            return None
        if function.name in ("operator*", "operator/") and "omplex" in function.head(source):
            advice = (
                "Do not remove it: HIP's operator may work on each component. Call hipCmul or hipCdiv where it is used."
            )
            return self.finding(own, f"{function.name} for complex numbers collides with HIP's", advice=advice)
        edits = guard_lines(source, function.start, function.end, "#ifndef __HIP_PLATFORM_AMD__")
        look_at = f"AMD's build then uses HIP's {function.name}. Check that this one does nothing different."
        fix = edits and Fix(f"Leave {function.name} to HIP in the AMD build", Safety.REVIEW, edits, look_at=look_at)
        message = f"{function.name} is defined by HIP too"
        return self.finding(
            source.location(function.name_at), message, fix or None, related=[Related(hips.shown, "HIP's")]
        )

    def _merged_by_hip(self, error: BuildError, rivals: list[PlacedFrame], context: Context) -> Finding | None:
        """Overloads for two of CUDA's types that are one type in HIP."""
        both = [found for each in rivals[:2] if (found := function_at(context, each.location))]
        names = [set(re.findall(r"\w+", each.head(source))) & catalog_names().keys() for source, each in both]
        if len(both) < 2 or names[0] == names[1] or len({frozenset(map(in_hip_spelling, each)) for each in names}) > 1:
            return None
        (source, function), types = both[0], " and ".join(sorted(names[0] ^ names[1]))
        edits = guard_lines(source, function.start, function.end, "#ifndef __HIP_PLATFORM_AMD__")
        look_at = f"The earlier {function.name} then serves both types. Check that it does the same for this one."
        fix = edits and Fix(f"Keep one {function.name} in the AMD build", Safety.REVIEW, edits, look_at=look_at)
        related = [Related(rivals[1].shown, "the earlier one")]
        return self.finding(error.location, f"{types} are one type in HIP", fix or None, related=related)
