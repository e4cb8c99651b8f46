import re
from collections.abc import Iterator

from workbench.cxx.functions import functions_of
from workbench.cxx.launches import Launch, launches_in, value_at
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_MAX_THREADS = 2**32 - 1
_LARGEST_BLOCK = 1024
_MAX_ROWS = 65_535  # on NVIDIA's GPUs
_MAY_BE_LARGE = r"(?!\s*(?:dim3\s*\(|\d{1,6}\s*,))"  # a shape, or a small number, is not
_OF_THE_GRID = re.compile(r"\b(?:blockIdx|gridDim|this_grid|group_index)\b(?:\s*\.\s*x\b)?")
_FLATTENED = {"blockIdx.x": "(blockIdx.y * gridDim.x + blockIdx.x)", "gridDim.x": "(gridDim.x * gridDim.y)"}


def _in_rows(source: SourceFile, launch: Launch, blocks: int, threads: int, context: Context) -> Fix | None:
    """Only where the rows are all full, and the kernel itself is all that asks for its place in the grid."""
    rows = next(
        (each for each in range(-(-blocks * threads // _MAX_THREADS), _MAX_ROWS + 1) if not blocks % each), None
    )
    visible = context.visible_from(source.path)
    functions = [(each, function) for each in visible for function in functions_of(each)]
    kernels = [(each, function) for each, function in functions if function.name == launch.kernel]
    if rows is None or len(kernels) != 1:
        return None
    home, kernel = kernels[0]
    uses = list(_OF_THE_GRID.finditer(home.code, kernel.start, kernel.end))
    in_kernels = sum(
        len(_OF_THE_GRID.findall(each.code, function.start, function.end))
        for each, function in functions
        if "__global__" in function.head(each)
    )
    anywhere = sum(len(_OF_THE_GRID.findall(each.code)) for each in visible)
    if any(use[0] not in _FLATTENED for use in uses) or in_kernels != anywhere:
        return None
    grid = source.text[slice(*launch.configuration[0])]
    shaped = f"dim3({grid if re.fullmatch(r'[A-Za-z_0-9]+', grid) else f'({grid})'} / {rows}, {rows})"
    edits = (
        source.edit(*launch.configuration[0], shaped),
        *(home.edit(*use.span(), _FLATTENED[use[0]]) for use in uses),
    )
    look_at = f"The number of blocks must stay a multiple of {rows}."
    return Fix(f"Launch {launch.kernel} in {rows} rows of blocks", Safety.REVIEW, edits, look_at=look_at)


class GridTooLarge(Rule):
    name = "grid-too-large"
    title = "A grid of 2^32 threads"
    impact = Impact.WRONG_RESULT
    keywords = ("<<<",)
    explanation = (
        "CUDA limits the number of blocks. AMD's GPUs take fewer than 2^32 threads in each dimension of a grid, so "
        "such a launch is refused or cut short. Spread the blocks over a second dimension, or let each thread loop."
    )
    examples = (
        Example(
            "A thread for each of 6 billion numbers",
            """
            #include <cuda_runtime.h>
            __global__ void mark(char *flags) { flags[blockIdx.x * 256ull + threadIdx.x] = 1; }
            void start(char *flags) {
              const unsigned long long numbers = 6ull << 30;
              mark<<<numbers / 256, 256>>>(flags); // <- here
            }
            """,
            becomes="mark<<<dim3((numbers / 256) / 2, 2), 256>>>",
        ),
        Example(
            "One block fewer than the limit",
            """
            #include <cuda_runtime.h>
            __global__ void idle() {}
            void start() { idle<<<(1 << 22) - 1, 1024>>>(); }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for launch in launches_in(source, _MAY_BE_LARGE):
            constants = context.preprocessor.constants(source)
            values = (
                value_at(source, launch.start, source.code[slice(*each)], constants) for each in launch.configuration
            )
            if (
                (blocks := next(values))
                and _MAX_THREADS // _LARGEST_BLOCK < blocks < 2**31
                and (threads := next(values))
                and blocks * threads > _MAX_THREADS
                and not context.preprocessor.is_dead_on_amd(source, launch.start)
            ):
                message = f"{blocks:,} blocks of {threads:,} threads are more than AMD's GPUs take in one dimension"
                yield self.finding(
                    source.location(launch.start), message, _in_rows(source, launch, blocks, threads, context)
                )
