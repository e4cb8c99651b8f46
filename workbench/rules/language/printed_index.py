import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_BARE_INDEX = re.compile(r",[\s\\]*((?:threadIdx|blockIdx|blockDim|gridDim)\.[xyz])[\s\\]*(?=[,)])")


class PrintedIndex(Rule):
    name = "printed-index"
    title = "Thread indexes in printf"
    commit_title = "Pass thread indexes to printf as numbers"
    stage = Stage.SPECIFIC_ERRORS
    explanation = "In HIP 5, threadIdx.x and its kin are objects that convert to a number, and printf converts nothing."
    examples = (
        Failure(
            "An index, and a sum that is a number already",
            """
            #include <hip/hip_runtime.h>
            __global__ void greet() { printf("%u of %u", threadIdx.x + 1, blockDim.x); } // <- here
            """,
            log="main.cu:2:27: error: cannot compile this non-scalar arg to printf yet\n",
            becomes="threadIdx.x + 1, (unsigned)blockDim.x);",
        ),
        Failure(
            "A struct of the project's",
            '#include <hip/hip_runtime.h>\n__global__ void show(int2 pair) { printf("%d", pair); }\n',
            log="main.cu:2:35: error: cannot compile this non-scalar arg to printf yet\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if "non-scalar arg to printf" not in error.message:
            return None
        if (found := match_in_frames(context, error, r"\bprintf\s*\(")) is None:
            return None
        source, call = found
        indexes = _BARE_INDEX.finditer(source.code, call.end(), (source.closing(call.end() - 1) or 0) + 1)
        edits = tuple(source.edit(each.start(1), each.start(1), "(unsigned)") for each in indexes)
        fix = Fix(self.commit_title, Safety.SAFE, edits)
        return self.finding(error.location, "printf is given a thread index as it is", fix) if edits else None
