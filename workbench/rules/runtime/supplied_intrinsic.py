import re
from collections.abc import Iterator

from workbench.build.errors import BuildError
from workbench.model import Finding, Style
from workbench.rules.context import Context
from workbench.rules.rule import Example, Failure, Rule
from workbench.rules.supplying import supply_header
from workbench.source.definitions import is_declared_at, is_member
from workbench.source.tokens import SourceFile

_SUPPLIED = re.compile(r"__(?<!\w__)(?:(?P<trap>trap|brkpt)|(?P<cache_hints>ld(?:c[agsv]|lu)|st(?:c[gs]|w[bt])))\b")
_WHAT = {"trap": "__trap and __brkpt", "cache_hints": "cache-hinted loads and stores"}
_HALF_ATOMIC = re.compile(r"no matching function for call to 'atomicAdd'(?s:.*)from '(?:__half2?|half2?) \*'")


class SuppliedIntrinsic(Rule):
    name = "supplied-intrinsic"
    title = "Intrinsics that the port supplies"
    order = 32
    symptom = r"undeclared identifier '(__\w+)'"
    explanation = "HIP lacks this built-in of CUDA's. A small header in hip_compat/ defines it with the same meaning."
    examples = (
        Example(
            "A trap, and accesses with cache hints",
            """
            #include <cuda_runtime.h>
            __global__ void relay(const float4 *from, float4 *to, char *flag) {
              if (!__ldcv(flag)) __trap(); // <- here
              __stcs(to, __ldcg(from)); // <- here
              __stwt(flag, 0); // <- here
            }
            """,
            becomes='#include "cache_hints.h"\n#include "trap.h"\n',
            converted='#include "hip_compat/trap.h"\n',
        ),
        Failure(
            "Atomic sums of halves, which only the compiler can tell from others",
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_fp16.h>
            __global__ void add(__half *one, __half2 *pair) {
              atomicAdd(one, one[1]); // <- here
              atomicAdd(pair, pair[1]);
            }
            """,
            becomes='#include "hip_compat/half_atomics.h"',
        ),
        Example("The project's own", "#define __trap() abort()\n__global__ void stop() { __trap(); }\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for use in _SUPPLIED.finditer(source.code):
            is_ours = is_member(source, use.start()) or context.is_nvidia_only(source, use.start())
            if (
                is_ours
                or (context.toolchain and use[0] in context.toolchain.names)
                or _is_defined(use[0], source, context)
            ):
                continue
            if fix := supply_header(source, f"{use.lastgroup}.h", _WHAT[use.lastgroup or ""], context):
                yield self.finding(source.location(use.start()), f"HIP has no {use[0]}", fix, subject=use[0])

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        source = context.tree.get(error.location.path) if error.location else None
        if source is None or not _HALF_ATOMIC.search(error.diagnostic.full_text):
            return None
        fix = supply_header(source, "half_atomics.h", "atomicAdd for halves", context)
        return self.finding(error.location, "this HIP has no atomicAdd for halves", fix)

    def commit_subject(self, style: Style) -> str:
        return "Supply the intrinsics that HIP lacks"


def _is_defined(name: str, source: SourceFile, context: Context) -> bool:
    visible = context.sources(context.graph.closure([source.path]))
    return any(
        is_declared_at(other, *use.span())
        for other in visible
        for use in _SUPPLIED.finditer(other.code)
        if use[0] == name
    )
