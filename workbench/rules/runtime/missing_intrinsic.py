import re

from workbench.build.errors import BuildError
from workbench.model import Finding
from workbench.rules.context import Context
from workbench.rules.rule import Failure, Rule

_ADVICE = (
    (
        r"__(?:shfl\w*|ballot|any|all|match_\w+|reduce_\w+)_sync|__syncwarp|__activemask",
        "ROCm has it from 6.2, with a 64-bit mask. Before that, use the form without _sync, and pass a width of 32: a "
        "wavefront may have 64 lanes, so dropping only the mask changes the result.",
    ),
    (r"__trap|__brkpt", "Call __builtin_trap(), which also stops the kernel."),
    (
        r"__(?:ld(?:ca|cg|cs|cv|lu)|st(?:cg|cs|wb|wt))",
        "It is a load or store with a cache hint: the plain access gives the same value.",
    ),
    (r"__nanosleep", "__builtin_amdgcn_s_sleep waits, counted in 64 clock cycles."),
    (
        r"__(?:dp[24]a\w*|v(?:add|sub|min|max|abs|cmp|set|avg|neg|sad)\w*[24])",
        "Work on the packed bytes or halves one at a time.",
    ),
    (r"__[fd]\w+_r[udz]", "HIP has only rounding to nearest, unless OCML_BASIC_ROUNDED_OPERATIONS is defined."),
    (r"CUDART_\w+", "Use the constant from <cmath>, or <limits>."),
)


class MissingIntrinsic(Rule):
    name = "missing-intrinsic"
    title = "Intrinsics that HIP lacks"
    order = 60
    explanation = (
        "This is one of CUDA's built-in device functions or constants, and the HIP that failed does not declare it."
    )
    examples = (
        Failure(
            "A cache-hinted store",
            """
            #include <hip/hip_runtime.h>
            __global__ void stream_out(int *cell) { __stwt(cell, 1); } // <- here
            """,
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        name = "".join(re.findall(r"undeclared identifier '(\w+)'", error.message)[:1])
        advice = next((advice for pattern, advice in _ADVICE if re.fullmatch(pattern, name)), None)
        return self.finding(error.location, f"this HIP has no {name}", advice=advice, subject=name) if advice else None
