import re

from workbench.cxx.functions import Function
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Location, Related
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import definitions_of, function_at
from workbench.rules.api.rule import Failure, Rule

_EXCEEDED = re.compile(
    r"(local memory|stack (?:frame )?size)(?: limit exceeded)? \((\d+)\)(?: exceeds limit \((\d+)\))?(?: in "
    r"(?:function )?'?(.*?)'?\Z)?"
)
_SHARED_ARRAY = re.compile(r"__shared__[^;()=]*?\b(\w+)\s*((?:\[[^\]]+\]\s*)+)")
_LOCAL_ARRAY = re.compile(
    r"(?<=[;{}])\s*(?!return\b|else\b)[\w:][\w:\s<>,]*[\s*](\w+)\s*((?:\[[^\]]+\]\s*)+)(?=[;=,{])"
)
_SHARED = (
    "The compiler's \"local memory\" is CUDA's shared memory. Make the tile smaller, or work through it in parts. "
    "Making it dynamic only moves the failure to the launch."
)
_STACK = (
    "Move the large array to a workspace in global memory, with a slice for each thread. Shrinking it would overrun it."
)


class MemoryLimit(Rule):
    name = "memory-limit"
    title = "Shared memory and stack limits"
    explanation = (
        "An AMD workgroup has 64 KiB of shared memory, and a thread's stack about 128 KiB. "
        "Recent NVIDIA GPUs allow more of both, and no flag raises AMD's limits."
    )
    examples = (
        Failure(
            "A tile that is too large",
            """
            #include <hip/hip_runtime.h>
            constexpr int SIDE = 160; // <- here
            __global__ void mirror(float *cells) {
              __shared__ float tile[SIDE][SIDE];
              tile[threadIdx.y][threadIdx.x] = *cells;
              __syncthreads();
              *cells = tile[threadIdx.x][threadIdx.y];
            }
            """,
        ),
        Failure(
            "A table for each thread",
            """
            #include <hip/hip_runtime.h>
            __global__ void look_up(int *cells) {
              volatile int table[50000]; // <- here
              table[cells[0]] = 1;
              cells[1] = table[cells[2]];
            }
            """,
        ),
        Failure(
            "An array that is too large for any compiler",
            """
            #include <hip/hip_runtime.h>
            __global__ void fill() { __shared__ char tile[1ull << 62][8]; }
            """,
            log="main.cu:2:47: error: array is too large (4611686018427387904 elements)\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (exceeded := _EXCEEDED.search(error.message)):
            return None
        is_shared = exceeded[1] == "local memory"
        found = function_at(context, error.location) or next(definitions_of(context, exceeded[4] or "", error), None)
        related = _what_is_large(context, *found, is_shared=is_shared) if found else []
        limit = f", and {int(exceeded[3]):,} are allowed" if exceeded[3] else ""
        message = (
            f"{found[1].name if found else 'a kernel'} needs {int(exceeded[2]):,} bytes of "
            f"{'shared memory' if is_shared else 'stack'}{limit}"
        )
        location: Location | None = related[0].location if related else error.location
        return self.finding(location, message, advice=_SHARED if is_shared else _STACK, related=related[1:])


def _what_is_large(context: Context, source: SourceFile, kernel: Function, *, is_shared: bool) -> list[Related]:
    """The line to change comes first: for shared memory the constant that sizes it, for a stack the array itself."""
    arrays = list(
        (_SHARED_ARRAY if is_shared else _LOCAL_ARRAY).finditer(source.statements, kernel.body_at, kernel.end)
    )
    # Without values, the array with the most dimensions, and then with no small literal size, is the best guess.
    arrays.sort(key=lambda array: (-array[2].count("["), re.fullmatch(r"\[\d{1,3}\]\s*", array[2]) is not None))
    related = [Related(source.location(array.start(1)), f"the array {array[1]}") for array in arrays[:3]]
    for name in dict.fromkeys(re.findall(r"[A-Za-z_]\w*", arrays[0][2]) if arrays else []):
        definition = re.compile(rf"#\s*define\s+({name})\b|const(?:expr)?\b[^;(){{}}]*\b({name})\s*=")
        for other in context.visible_from(source.path):
            if match := definition.search(other.code):
                related.insert(
                    0 if is_shared and len(related) <= len(arrays[:3]) else len(related),
                    Related(other.location(match.start()), f"{name} sizes it"),
                )
    return [*related, Related(source.location(kernel.name_at), "the kernel")]
