import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_CALL = re.compile(r"no matching function for call to '(\w+)'|call to '(\w+)' is ambiguous")
_OPERATOR = re.compile(
    r"invalid operands|overloaded operator .* is ambiguous|no viable overloaded|no viable conversion"
)
_GPU_TYPE = re.compile(
    r"\b(__half2?|_*hip_bfloat162?|HIP_vector_type|hip(?:Float|Double)?Complex|std::complex|(?:float|double|u?int|u?char|u?short)[234])\b"
)
_ADVICE = (
    (r"hip(?:HostAlloc|MallocHost)", "It is deprecated, and takes only void **: call hipHostMalloc."),
    (r"atomic", "Use the overload of the same width and signedness, or an atomicCAS loop."),
    (r"(min|max|__test)\b", "Give both arguments one type: CUDA has overloads for mixed types that HIP lacks."),
    (r"__shfl", "Shuffle the value's members, or its bits as an integer, one at a time."),
    (
        r".*omplex",
        "Use the named functions (hipCaddf, hipCmulf): hipComplex is a vector type, whose * is no complex product.",
    ),
    (r".*volatile", "HIP's vector types cannot be copied while volatile: copy each member."),
    (
        r".*(HIP_vector_type|[a-z][234]')",
        "HIP's vector types are class templates: convert the scalar, or work on the members.",
    ),
    (r".*(half|bfloat)", "Convert to float for this step, and back afterwards."),
)


class MissingOverload(Rule):
    name = "missing-overload"
    title = "Overloads that HIP lacks"
    stage = Stage.FALLBACK
    after = ("stricter-clang",)
    explanation = (
        "HIP's headers have another set of overloads than CUDA's, and none of them is the one for these types."
    )
    examples = (
        Failure(
            "An atomic for a vector type",
            """
            #include <hip/hip_runtime.h>
            __global__ void add(int2 *total) { atomicAdd(total, make_int2(1, 2)); } // <- here
            """,
        ),
        Failure(
            "Vectors of two element types",
            """
            #include <hip/hip_runtime.h>
            __global__ void scale(float3 *points, int2 *by) { *points = *by; } // <- here
            """,
        ),
        Failure(
            "A function of the project's own",
            """
            #include <hip/hip_runtime.h>
            __device__ float length(float3 of);
            __global__ void measure(float *out) { *out = length(out); }
            """,
            log=(
                "main.cu:3:46: error: no matching function for call to 'length'\n"
                "main.cu:2:18: note: candidate function not viable: no known conversion from 'float *' to 'float3' "
                "(aka 'HIP_vector_type<float, 3>') for 1st argument\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        call, candidates = _CALL.search(error.message), error.steps(Step.CANDIDATE)
        passed = " ".join(
            [
                error.message,
                *re.findall(r"(?:from |argument \()('[^']+'(?: \(aka '[^']+'\))?)", error.diagnostic.full_text)[:2],
            ]
        )
        if call:
            name = call[1] or call[2]
            is_hips = any(each.location is None and re.search("/hip/|__clang_", each.frame.path) for each in candidates)
            if not (is_hips or (not candidates and name.startswith(("atomic", "__")))):
                return None
        elif _OPERATOR.search(error.message) and _GPU_TYPE.search(passed):
            name = ""
        else:
            return None
        advice = next((advice for pattern, advice in _ADVICE if re.match(pattern, f"{name} {passed}".strip())), "")
        return self.finding(error.location, error.message, advice=advice, subject=name)
