import json
import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_DEFINITION = re.compile(r"[ \t]*(\w+)[ \t]+(#[ \t]*pragma[ \t]+([^\\\r\n]*[^\\\s]))\s*\Z")


class PragmaInMacro(Rule):
    name = "pragma-in-macro"
    title = "#pragma in a macro"
    keywords = ("pragma",)
    explanation = (
        "nvcc reads its preprocessor's output once more, so a macro can expand to a #pragma line there. For clang "
        "that is a stray #. _Pragma is the standard's way, and both compilers take it."
    )
    examples = (
        Example(
            "A macro for unrolling",
            """
            #include <cuda_runtime.h>
            #define UNROLL #pragma unroll // <- here
            __global__ void clear(int *cells) {
              UNROLL
              for (int at = 0; at < 4; at++) cells[at] = 0;
            }
            """,
            becomes='#define UNROLL _Pragma("unroll")',
        ),
        Example(
            "A parameter called pragma, turned into a string",
            """
            #include <cuda_runtime.h>
            #define PRAGMA(pragma) _Pragma(#pragma)
            __global__ void clear(int *cells) {
              PRAGMA(unroll)
              for (int at = 0; at < 4; at++) cells[at] = 0;
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for directive in (each for each in source.directives if each.keyword == "define" and "pragma" in each.argument):
            found = _DEFINITION.match(source.code, directive.argument_start, directive.end)
            if found and not context.preprocessor.is_dead_on_amd(source, directive.start):
                edit = source.edit(*found.span(2), f"_Pragma({json.dumps(source.text[slice(*found.span(3))])})")
                fix = Fix(
                    f"Write {found[1]} with _Pragma", Safety.REVIEW, (edit,), look_at="Old MSVC has only __pragma."
                )
                yield self.finding(source.location(found.start(2)), f"clang refuses the #pragma in {found[1]}", fix)
