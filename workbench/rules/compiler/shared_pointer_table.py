import re
from collections.abc import Iterator

from workbench.cxx.functions import function_holding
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
# Up to its parameters, or to its body if it has none.
_LAMBDA = re.compile(r"(?:[=(,{]|\breturn)\s*\[[^\[\];]*\](?=\s*[({])")
_ON_THE_DEVICE = "\n#ifdef __HIP__\n__device__\n#endif\n"  # nvcc would want --extended-lambda for it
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
    title = "Shared memory in a table of addresses"
    stage = Stage.ROCM_VERSION
    explanation = (
        "Where all of an array's values are constant, clang copies them from a table in global memory. An address in "
        "shared memory counts as constant, but cannot stand in such a table. Once one value is no constant, "
        "the array is filled where it is declared. With relocatable code, clang 17 makes such a table of the `extern` "
        "arrays that lambdas name, unless these are marked `__device__`."
    )
    examples = (
        Failure("Two buffers that take turns", _KERNEL, becomes=f"(T(*)[8])pool{_NOT_CONSTANT},"),
        Failure(
            "A lambda in a kernel, with relocatable code",
            """
            #include <hip/hip_runtime.h>
            __global__ void turn(float *cells) {
              extern __shared__ float pool[];
              auto row = [&](int index) -> float * { return pool + 8 * index; }; // <- here
              cells[0] = *row(threadIdx.x);
            }
            int main() {}
            """,
            files={"Makefile": "app:\n\thipcc --offload-arch=gfx90a -fgpu-rdc -o app main.cu\n"},
            becomes=f"[&]{_ON_THE_DEVICE}",
            hip="5.7",
        ),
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
            if name in shared and (lambdas := list(_lambdas_naming(source, shared))):
                edits = tuple(source.edit(at, at, _ON_THE_DEVICE + source.indent_at(at)) for at in lambdas)
                fix = Fix("Mark lambdas that name shared memory as __device__", Safety.SAFE, edits)
                message = f"clang takes this lambda for the host's too, which cannot use the shared array {name}"
                return self.finding(source.location(lambdas[0]), message, fix, subject=source.path)
        return None


def _lambdas_naming(source: SourceFile, names: set[str]) -> Iterator[int]:
    """The end of the captures of each one in device code."""
    for each in _LAMBDA.finditer(source.statements):
        opening, function = source.statements.find("{", each.end()), function_holding(source, each.end())
        spaces = set(re.findall(r"__(host|device|global)__", function.head(source))) if function else set()
        is_in_device_code = spaces and "host" not in spaces
        if is_in_device_code and names.intersection(re.findall(r"\w+", source.code[opening : source.closing(opening)])):
            yield each.end()


def _shared_names(source: SourceFile) -> set[str]:
    declarations = re.findall(r"\b__shared__\b([^;]*;)", source.statements)
    return {name for each in declarations for name in re.findall(r"(\w+)\s*[\[,;]", each)}


def _first_shared_elements(source: SourceFile, shared: set[str]) -> Iterator[tuple[int, int]]:
    """Of each array of pointers that names shared memory, and no thread."""
    for array in _POINTERS.finditer(source.statements):
        words = {span: set(re.findall(r"\w+", source.code[slice(*span)])) for span in source.arguments(array.end() - 1)}
        if not any("threadIdx" in each for each in words.values()):
            yield from [span for span, each in words.items() if each & shared][:1]
