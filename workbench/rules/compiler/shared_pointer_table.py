import re
from collections.abc import Iterator

from workbench.cxx.symbols import demangle
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import sources_with
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_IN_INITIALIZER = re.compile(r"expression in static initializer: .*?addrspace\(3\)\*? @([\w.]+)")
_SIZES = r"(?:\[[^\]]*\]\s*)+"
# Up to the innermost opening brace.
_POINTERS = re.compile(rf"\*\s*(?:(?:const|volatile|__restrict__)\s+)*\w+\s*{_SIZES}(?:\)\s*{_SIZES})?=?(?:\s*\{{)+")
_NOT_CONSTANT = " + 0 * threadIdx.x"
_KERNEL = """
    #include <hip/hip_runtime.h>
    __global__ void smooth(float *cells, int steps) {
      __shared__ float even[64], odd[64];
      float *const rows[2] = {even, odd}; // <- here
      for (int step = 0; step < steps; ++step) rows[step & 1][threadIdx.x] = rows[~step & 1][cells[0] > step];
      if (2 * cells[0] > 1) { cells[1] = even[1]; }
    }
    template <class T> __global__ void stage(T *cells, int turn) {
      extern __shared__ char pool[];
      T (*tiles[])[8]{(T(*)[8])pool, (T(*)[8])(pool + 256)};
      cells[0] = tiles[turn][1][2];
    }
    template __global__ void stage(float *, int);
    int main() {}
"""


class SharedPointerTable(Rule):
    name = "shared-pointer-table"
    title = "Arrays of pointers to shared memory"
    stage = Stage.ROCM_VERSION
    explanation = (
        "Where all of an array's values are constant, clang copies them from a table in global memory. An address in "
        "shared memory counts as constant, but cannot stand in such a table. Once one value is no constant, "
        "the array is filled where it is declared."
    )
    examples = (
        Failure("Two buffers that take turns", _KERNEL, becomes=f"(T(*)[8])pool{_NOT_CONSTANT},"),
        Failure(
            "Another value that no table can hold",
            "__global__ void idle() {}\n",
            log="LLVM ERROR: Unsupported expression in static initializer: mul (i64 ptrtoint (ptr @a to i64), i64 2)\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (said := _IN_INITIALIZER.search(error.message)):
            return None
        name = demangle(said[1]).rpartition("::")[2]
        for source in sources_with(context, name, error):
            # The compiler stops at the first such array, so the fix takes all of the file's.
            shared = _shared_names(source)
            if name in shared and (elements := list(_first_shared_elements(source, shared))):
                edits = tuple(source.edit(end, end, _NOT_CONSTANT) for _, end in elements)
                look_at = "Both builds get this change. Their compilers drop the product, since it is 0."
                fix = Fix("Fill arrays of pointers to shared memory at run time", Safety.REVIEW, edits, look_at=look_at)
                message = "clang cannot make a constant array of pointers to shared memory"
                return self.finding(source.location(elements[0][0]), message, fix, subject=source.path)
        return None


def _shared_names(source: SourceFile) -> set[str]:
    declarations = re.findall(r"\b__shared__\b([^;]*;)", source.statements)
    return {name for each in declarations for name in re.findall(r"(\w+)\s*[\[,;]", each)}


def _first_shared_elements(source: SourceFile, shared: set[str]) -> Iterator[tuple[int, int]]:
    """Of each array of pointers that names shared memory, and no thread."""
    for array in _POINTERS.finditer(source.statements):
        words = {span: set(re.findall(r"\w+", source.code[slice(*span)])) for span in source.arguments(array.end() - 1)}
        if not any("threadIdx" in each for each in words.values()):
            yield from [span for span, each in words.items() if each & shared][:1]
