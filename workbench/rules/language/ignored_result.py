import re

from workbench.catalog.headers import HIP_RUNTIME
from workbench.compat import supplies
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule

_WITHOUT_ATTRIBUTE = """\
// CUDA's results may be ignored, and HIP's are marked [[nodiscard]].
#define nodiscard
#include <hip/hip_runtime_api.h>
#undef nodiscard
"""


class IgnoredResult(Rule):
    name = "ignored-result"
    title = "Ignored results under -Werror"
    explanation = (
        "hipError_t is [[nodiscard]] and cudaError_t is not, so a call whose result is ignored now warns, and "
        "-Werror makes that an error. A dual port takes the attribute away. In HIP code, a cast to void says that the "
        "result is ignored on purpose."
    )
    examples = (
        Failure(
            "A call on its own",
            """
            #include <hip/hip_runtime.h>
            #pragma clang diagnostic error "-Wunused-result"
            void release(float *cells) { if (cells) hipFree(cells); } // <- here
            """,
            becomes="if (cells) (void)hipFree(cells);",
        ),
        Failure(
            "Two calls in a file for g++",
            files={
                "Makefile": "host.o:\n\tg++ -std=c++17 -Werror -D__HIP_PLATFORM_AMD__ -c host.cpp\n",
                "host.cpp": """
                    #include <hip/hip_runtime_api.h>
                    void renew(void **cells) {
                      hipFree(*cells); // <- here
                      hipMalloc(cells, 64);
                    }
                """,
            },
            becomes="  (void)hipFree(*cells);\n  (void)hipMalloc(cells, 64);",
        ),
        Failure(
            "CUDA code, in a macro whose argument is used as a value too",
            """
            #include <cuda_runtime.h>
            #pragma clang diagnostic error "-Wunused-result"
            #define ON_FIRST(...) do { cudaSetDevice(0); __VA_ARGS__; } while (false)
            int release(float *cells) { ON_FIRST(return cudaFree(cells)); } // <- here
            """,
            files={
                "Makefile": "main.o:\n\thipcc -std=c++17 --offload-arch=gfx90a -Ihip_compat -c main.cu\n",
                "hip_compat/cuda_runtime.h": supplies.stand_in_text("cuda_runtime.h", HIP_RUNTIME),
                "hip_compat/cuda_to_hip.h": supplies.header_text(supplies.NAMES_HEADER)
                + "#define cudaFree hipFree\n#define cudaSetDevice hipSetDevice\n",
            },
            becomes="#define nodiscard",
        ),
        Failure(
            "A result of the project's own, which nvcc wants used too",
            """
            #pragma clang diagnostic error "-Wunused-result"
            [[nodiscard]] int release(float *cells);
            void finish(float *cells) { release(cells); }
            """,
            log=(
                "main.cu:3:29: error: ignoring return value of function declared with 'nodiscard' attribute "
                "[-Werror,-Wunused-result]\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not re.search(r"ignoring return(?:ed)? value of .*nodiscard", error.message):
            return None
        if (source := error.location and context.tree.get(error.location.path)) and (
            fix := _for_stand_ins(source, context)
        ):
            is_hips = re.search(r"\b(?:hip|cuda)[A-Z]", error.diagnostic.full_text)
            return self.finding(error.location, "a result that CUDA lets a program ignore", fix) if is_hips else None
        found = match_in_frames(context, error, r"(?<!\(void\))(?<![\w.>:])(?:::)?((?:cuda|hip)[A-Z]\w*)\s*\(")
        if found is None:
            return None
        source, call = found
        edit = source.edit(call.start(), call.start(), "(void)")
        fix = Fix("Mark ignored runtime results as ignored", Safety.SAFE, (edit,))
        return self.finding(
            source.location(call.start()), f"the result of {call[1]} is ignored", fix, advice="Better still, check it."
        )


def _for_stand_ins(source: SourceFile, context: Context) -> Fix | None:
    """Any of them may be the first to include HIP's header."""
    folder = context.compat.folder(source.path)
    headers = context.sources(path for path in sorted(context.tree.paths) if path.startswith(f"{folder}/"))
    stand_ins = (each for each in headers if each.text.startswith("// Stands in") and "nodiscard" not in each.text)
    edits = tuple(
        each.insert_lines(each.line_span(4)[0], _WITHOUT_ATTRIBUTE) for each in stand_ins if "<hip" in each.text
    )
    is_fit = edits and context.compat.has_stand_ins(source)
    return Fix("Let the runtime's results be ignored, as in CUDA", Safety.SAFE, edits) if is_fit else None
