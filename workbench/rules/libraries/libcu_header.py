import posixpath
from collections.abc import Iterator

from workbench.compat import libcu
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_HEADER

_TITLE = "Supply libcu++'s headers to the AMD build"
_OF_BARRIERS = (
    "Copies are no longer asynchronous. At 64 lanes, two warps of one wavefront that wait for each other in different "
    "branches wait for ever: `hipwb verify` finds that."
)


class LibcuHeader(Rule):
    name = "libcu-header"
    title = "libcu++"
    commit_title = _TITLE
    stage = Stage.HEADERS
    symptom = MISSING_HEADER
    keywords = ("cuda/",)
    explanation = (
        "ROCm's counterpart of libcu++ is libhipcxx, which is seldom installed and has no barriers or pipelines. "
        "Headers in hip_compat/ use it where it is there, and supply the common part where it is not."
    )
    examples = (
        Example(
            "An atomic, a barrier and an array",
            """
            #include <cuda_runtime.h>
            #include <cuda/atomic> // <- here
            #include <cuda/barrier> // <- here
            #include <cuda/std/array> // <- here
            __global__ void count(cuda::atomic<int> *total, cuda::std::array<int, 2> steps) {
              __shared__ cuda::barrier<cuda::thread_scope_block> all;
              if (threadIdx.x == 0) init(&all, blockDim.x);
              __syncthreads();
              total->fetch_add(steps[1], cuda::std::memory_order_relaxed);
              all.arrive_and_wait();
            }
            """,
            becomes="#include <array>\n",
            converted='#include "hip_compat/cuda/std/array"\n',
        ),
        Example("A folder of the project's own", '#include "cuda/atomic"\n', files={"cuda/atomic": "int count;\n"}),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for include in context.preprocessor.outside_includes(source):
            if include.header in libcu.OWN_HEADERS and not context.preprocessor.is_dead_on_amd(source, include.start):
                files = libcu.stand_in(context.compat.folder(source.path), include.header)
                edits = _edits(source, include, files[0].path, context)
                if edits or files[0].path not in context.tree.paths:
                    look_at = _OF_BARRIERS * (libcu.OWN_HEADERS[include.header] == libcu.BARRIER)
                    fix = Fix(_TITLE, Safety.of(look_at), edits, files, look_at)
                    location = source.location(include.start)
                    yield self.finding(location, f"HIP has no {include.header}", fix, subject=include.header)


def _edits(source: SourceFile, include: Include, stand_in: str, context: Context) -> tuple[Edit, ...]:
    if context.compat.has_stand_ins(source):
        return ()
    own = f'"{posixpath.relpath(stand_in, posixpath.dirname(source.path) or ".")}"'
    opening = f"#ifdef USE_ROCM\n#include {own}\n#else"
    guard = guard_lines(source, include.directive.start, include.end, opening) if context.is_torch else None
    return guard or (source.edit(include.start, include.end, own),)
