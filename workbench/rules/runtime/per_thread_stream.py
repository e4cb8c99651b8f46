import re
from collections.abc import Iterator

from workbench.model import Finding, Impact
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import PER_THREAD_STREAM

_FLAG = re.compile(r"default-stream\W+per-thread")
_CALL = re.compile(r"\b(?:cuda|hip)(?:Memcpy(?:To|From)Symbol(?:Async)?|LaunchCooperativeKernel)\b")
_WITHOUT_STREAM = re.compile(r"no matching function for call to '(hipMem\w+Async)_spt'")
_COPY = """
#include <cuda_runtime.h>
__device__ float *cells;
int main() {{ float *own = nullptr; return cudaMemcpyToSymbol(cells, &own, sizeof own); }}{}
"""


def _has_flag(text: str) -> bool:
    return _FLAG.search(text) is not None


class PerThreadStream(Rule):
    name = "per-thread-stream"
    title = "Calls that a default stream for each thread changes"
    impact = Impact.WRONG_RESULT
    stage = Stage.NAMES
    skips_torch = True
    explanation = (
        "With --default-stream per-thread, HIP has only the C forms of these calls. A number as the symbol does not "
        "compile, and a pointer is taken for the symbol's address, so the copy fails when it runs. In some releases, "
        "asynchronous copies and fills also lose the default for their stream."
    )
    examples = (
        Example(
            "A pointer on the device",
            _COPY.format(" // <- here"),
            files={"Makefile": "app: main.cu\n\tnvcc --default-stream per-thread -o app main.cu\n"},
            becomes='#include "per_thread_stream.h"',
            converted='#include "hip_compat/per_thread_stream.h"',
        ),
        Failure(
            "A fill that names no stream",
            """
            #include <hip/hip_runtime.h>
            __global__ void idle() {}
            hipError_t clear(float *cells) { return hipMemsetAsync(cells, 0, 4); } // <- here
            """,
            files={"Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -fgpu-default-stream=per-thread -c main.cu\n"},
            becomes="per_thread_stream.h",
            hip="5.7",
        ),
        Example("The usual default stream", _COPY.format("")),
        Example(
            "The flag in another project",
            files={
                "copies/main.cu": _COPY.format(""),
                "copies/Makefile": "app: main.cu\n\tnvcc -o app main.cu\n",
                "streams/main.cu": "__global__ void idle() {}\n",
                "streams/Makefile": "app: main.cu\n\tnvcc --default-stream per-thread -o app main.cu\n",
            },
        ),
    )

    def in_project(self, folder: str, context: Context) -> Iterator[Finding]:
        if not any(context.tree.summary(path, _has_flag) for path in context.build_files.bearing_on(folder)):
            return
        for source in context.sources(context.graph.closure(context.build_files.sources_of(folder))):
            if (call := _CALL.search(source.code)) and not has_header(source, PER_THREAD_STREAM, context):
                fix = provide_header(source, PER_THREAD_STREAM, context)
                yield self.finding(source.location(call.start()), f"HIP loses the C++ form of {call[0]}", fix)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        call = _WITHOUT_STREAM.search(error.message)
        if not (call and error.location and (source := context.tree.get(error.location.path))):
            return None
        if has_header(source, PER_THREAD_STREAM, context):
            return None
        fix = provide_header(source, PER_THREAD_STREAM, context)
        return self.finding(error.location, f"this HIP's {call[1]} has no default stream", fix, impact=Impact.BUILD)
