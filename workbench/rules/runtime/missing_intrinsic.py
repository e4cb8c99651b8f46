import re

from workbench.catalog.gaps import gap_of
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_ADVICE = (
    (
        r"__(?:shfl\w*|ballot|any|all|match_\w+|reduce_\w+)_sync|__syncwarp|__activemask",
        "ROCm has it from 6.2, with a 64-bit mask. Before that, use the form without _sync, and pass a width of 32: a "
        "wavefront may have 64 lanes, so dropping only the mask changes the result.",
    ),
    (r"CUDART_\w+", "Use the constant from <cmath>, or <limits>."),
)


class MissingIntrinsic(Rule):
    name = "missing-intrinsic"
    title = "Intrinsics that HIP lacks"
    stage = Stage.UNSUPPORTED
    explanation = "This is built into CUDA, and the HIP that failed does not have it."
    examples = (
        Failure(
            "A named barrier",
            """
            #include <hip/hip_runtime.h>
            __global__ void meet() { __barrier_sync(1); } // <- here
            """,
        ),
        Failure(
            "A name that CUDA lacks too",
            """
            #include <hip/hip_runtime.h>
            __global__ void bound(double *x) { *x = __fma_up(*x, 2, 1); }
            """,
            log="main.cu:2:41: error: use of undeclared identifier '__fma_up'; did you mean '__fma_rn'?\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        called = "".join(re.findall(r"(?:identifier|call to|named|type name) '(\w+)'", error.message)[:1])
        if (gap := gap_of(called, error.diagnostic.full_text)) and gap.has_errors_of_its_own:
            return self.finding(error.location, f"HIP lacks {gap.what}: {called}", advice=gap.advice, subject=called)
        name = "".join(re.findall(r"undeclared identifier '(\w+)'", error.message)[:1])
        advice = next((advice for pattern, advice in _ADVICE if re.fullmatch(pattern, name)), "")
        return self.finding(error.location, f"this HIP has no {name}", advice=advice, subject=name) if advice else None
