import re

from workbench.catalog.headers import RUNTIME_HEADERS, package_for
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Tool

_OF_A_GPU = re.compile(r"\b(?:cu(?:da)?[A-Z]|hip|HIP|__HIP|CUDA|__CUDA|__device__|__host__|[a-z]+[234]\b)")
_GCC = "host.cpp:{}:21: error: ‘side’ was not declared in this scope\n"


class BrokenAnyway(Rule):
    name = "broken-anyway"
    title = "Errors that the CUDA build has too"
    stage = Stage.FALLBACK
    after = ("missing-dependency", "unknown-name")
    explanation = (
        "The port is not the cause. The project may need another release of its compiler or of a library, or this "
        "commit may not build for anybody. Mend it for both builds, and send that to the maintainer by itself."
    )
    examples = (
        Failure(
            "A file without CUDA, which g++ compiles in both builds",
            files={"host.cpp": "int area() { return side * side; } // <- here\n"},
            log=_GCC.format(1),
        ),
        Failure(
            "A file that includes CUDA's header",
            files={"host.cpp": "#include <cuda_runtime.h>\nint area() { return side * side; }\n"},
            log=_GCC.format(2),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.nvcc_says:
            advice = f"nvcc stops at the same line: {error.nvcc_says}"
        elif error.is_from_host_compiler and error.diagnostic.tool is not Tool.LINKER and _has_no_cuda(error, context):
            advice = "The host compiler refuses a file that has no CUDA in it, and the CUDA build compiles that alike."
        else:
            return None
        return self.finding(error.location, f"the CUDA build fails too: {error.message}", advice=advice)


def _has_no_cuda(error: BuildError, context: Context) -> bool:
    """Nor has anything that it includes, or that the error leads through."""
    if error.location is None or any(_OF_A_GPU.search(each.frame.path) for each in error.frames if not each.location):
        return False
    sources = context.visible_from(error.unit or error.location.path)
    headers = (each.header for source in sources for each in source.includes)
    has_header = any(each in RUNTIME_HEADERS or package_for(each) for each in headers)
    return not (has_header or any(_OF_A_GPU.search(source.code) for source in sources))
