import posixpath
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
        if "-fno-finite-math-only" in file.text or not re.search(r"hipcc|HIP_FLAGS|LANGUAGE:HIP", file.text):
            return
        for flag in re.finditer(
            r"(?m)^(?:(?!nvcc|-Xcompiler|CUDA)[^#\n])*?(?<![\w-])(-ffast-math|-Ofast)\b", file.text
        ):
            is_for_hipcc = re.search(r"(?i)hip", flag[0]) or _reaches_hipcc(file, flag[0])
            if is_for_hipcc and (use := _first_use(posixpath.dirname(file.path), context)):
                edit = file.edit(flag.end(), flag.end(), f" {_KEEPS}")
                fix = Fix(
                    "Keep NaN, infinity and the order of sums under -ffast-math",
                    Safety.REVIEW,
                    (edit,),
                    look_at="Some loops may be slower.",
                )
                advice = (
                    "On every AMD GPU, isnan(x) is then always false, and a maximum that starts at -INFINITY "
                    "is undefined."
                )
                yield self.finding(
                    file.location(flag.start(1)),
                    f"{flag[1]} breaks code that {use.message}",
                    fix,
                    advice=advice,
                    related=[use],
                )


def _reaches_hipcc(file: SourceFile, line: str) -> bool:
    """Whether it is set in a variable that a line uses together with a compiler that may be hipcc."""
    compilers = re.findall(r"(?m)^(\w+)\s*[:?]?=.*(?:hipcc|HIPCC)", file.text)
    variable = re.match(r"\s*(\w+)\s*[:?+]?=", line)
    return bool(variable and re.search(rf"\$[({{](?:{'|'.join(compilers)})[)}}].*\$[({{]{variable[1]}[)}}]", file.text))


def _first_use(folder: str, context: Context) -> Related | None:
    units = context.tree.under(folder, GPU_SUFFIXES)
    uses = ((source, _NEEDS_IEEE.search(source.code)) for source in context.sources(context.graph.closure(units)))
    return next((Related(source.location(use.start()), f"uses {use[0]}") for source, use in uses if use), None)
