import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Impact, Related, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import GPU_SUFFIXES

_KEEPS = "-fno-finite-math-only -fno-associative-math"
_NEEDS_IEEE = re.compile(
    r"\b(?:_*is(?:nan|inf|finite)f?(?=\s*\()|INFINITY|CUDART_INF\w*|infinity(?=\s*\()|(?i:kahan)\w*)"
)


class FastMath(Rule):
    name = "fast-math"
    title = "-ffast-math for GPU code"
    impact = Impact.WRONG_RESULT
    stage = Stage.BUILD_FILES
    after = ("cmake-cuda", "makefile-nvcc", "setup-py-flags")  # they decide which flags reach hipcc
    explanation = (
        "nvcc's --use_fast_math only picks faster functions. hipcc's -ffast-math also assumes that no value is NaN or "
        "infinite, and reorders sums, in device and host code alike."
    )
    examples = (
        Example(
            "A kernel that looks for NaN",
            "#include <hip/hip_runtime.h>\n__global__ void clean(float *x) { if (isnan(*x)) *x = 0; }\n",
            files={"Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -ffast-math -c main.cu # <- here\n"},
            becomes=f"-ffast-math {_KEEPS} -c",
            only_hip=True,
        ),
        Example(
            "The same kernel, with the flag only for a file that g++ compiles",
            """
            #include <hip/hip_runtime.h>
            __global__ void clean(float *x) { if (isnan(*x)) *x = 0; }
            """,
            files={
                "Makefile": """
                    GPUCC = hipcc
                    HOSTFLAGS = -ffast-math

                    all:
                    \t$(GPUCC) --offload-arch=gfx90a -c main.cu
                    \tg++ $(HOSTFLAGS) -c plot.cpp
                """
            },
        ),
    )

    def in_build_file(self, file: SourceFile, context: Context) -> Iterator[Finding]:
        project = context.build_files.project_of(file.path)
        flags = filter(project.reaches_hipcc, project.find("-ffast-math|-Ofast"))
        first_on_line = {flag.location.line: flag for flag in reversed(list(flags))}
        if (
            not first_on_line
            or project.find("-fno-finite-math-only")
            or not (use := _first_use(project.folder, context))
        ):
            return
        advice = "On every AMD GPU, isnan(x) is then always false, and a maximum that starts at -INFINITY is undefined."
        for _, flag in sorted(first_on_line.items()):
            fix = Fix(
                "Keep NaN, infinity and the order of sums under -ffast-math",
                Safety.REVIEW,
                (flag.replaced(flag.text, *_KEEPS.split()),),
                look_at="Some loops may be slower.",
            )
            yield self.finding(
                flag.location, f"{flag.text} breaks code that {use.message}", fix, advice=advice, related=[use]
            )


def _first_use(folder: str, context: Context) -> Related | None:
    units = context.tree.under(folder, GPU_SUFFIXES)
    uses = ((source, _NEEDS_IEEE.search(source.code)) for source in context.sources(context.graph.closure(units)))
    return next((Related(source.location(use.start()), f"uses {use[0]}") for source, use in uses if use), None)
