import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule


class IgnoredResult(Rule):
    name = "ignored-result"
    title = "Ignored results under -Werror"
    explanation = (
        "hipError_t is [[nodiscard]] and cudaError_t is not, so a call whose result is ignored now warns, and "
        "-Werror makes that an error. A dual port's shims take the attribute away. In HIP code, a cast to "
        "void says that the result is ignored on purpose."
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
        found = match_in_frames(context, error, r"(?<!\(void\))(?<![\w.>:])(?:::)?((?:cuda|hip)[A-Z]\w*)\s*\(")
        if found is None:
            return None
        source, call = found
        edit = source.edit(call.start(), call.start(), "(void)")
        fix = Fix("Mark ignored runtime results as ignored", Safety.SAFE, (edit,))
        return self.finding(
            source.location(call.start()), f"the result of {call[1]} is ignored", fix, advice="Better still, check it."
        )
