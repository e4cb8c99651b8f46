import re

from workbench.compat.contents import NARROWING
from workbench.cxx.functions import is_generic
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.supplying import has_header, supply_header
from workbench.toolchain.diagnostic import Step

_NARROWED = re.compile(r"cannot be narrowed (?:from type '.*'\)? )?to (?:type )?'([^']+)'(?: \(aka '([a-z ]+)'\))?")


class Narrowing(Rule):
    name = "narrowing"
    title = "Narrowing in braces"
    explanation = (
        "A conversion inside braces that may lose part of the value is an error in C++. nvcc only warns, and converts. "
        "A cast asks for the same conversion. Where no one cast fits, a header lets clang convert too."
    )
    examples = (
        Failure(
            "A size as an int",
            """
            #include <hip/hip_runtime.h>
            struct Shape { int rows, columns; };
            Shape halved(size_t rows) { return {rows / 2, 4}; } // <- here
            """,
            becomes="{static_cast<int>(rows / 2), 4}",
        ),
        Failure(
            "A grid, whose sizes have a typedef of HIP's",
            "#include <hip/hip_runtime.h>\ndim3 grid_for(int rows) { return dim3{rows}; } // <- here\n",
            becomes="{static_cast<unsigned int>(rows)}",
        ),
        Failure(
            "In a template, where another instance needs another type",
            """
            #include <hip/hip_runtime.h>
            template <class T> struct Shape { T rows; };
            template <class T> Shape<T> halved(size_t rows) { return {rows / 2}; } // <- here
            long both() { return halved<int>(4).rows + halved<long>(1ul << 40).rows; }
            """,
            becomes='#include "hip_compat/narrowing.h"',
        ),
        Failure(
            "A conversion outside braces, under -Werror",
            """
            #pragma clang diagnostic error "-Wshorten-64-to-32"
            int halved(long rows) { return rows / 2; }
            """,
            log=(
                "main.cu:2:37: error: implicit conversion loses integer precision: 'long' to 'int' "
                "[-Werror,-Wshorten-64-to-32]\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        narrowed = _NARROWED.search(error.message)
        if narrowed is None or error.is_in_library:
            return None
        position = position_of(context, error.location)
        element = _element_at(*position) if position else None
        fix = None
        if position and element and not is_generic(*position) and not error.steps(Step.MACRO):
            # A typedef that the file does not name, such as dim3's uint32_t, may be unknown to nvcc.
            target = narrowed[2] if narrowed[2] and narrowed[1] not in position.source.code else narrowed[1]
            fix = Fix(
                "Cast values that braces would narrow",
                Safety.SAFE,
                wrap(position.source, element, f"static_cast<{target}>"),
            )
        elif position and not has_header(position.source, NARROWING, context):
            fix = supply_header(position.source, NARROWING, context)
        return self.finding(
            error.location, f"a value in braces is narrowed to {narrowed[1]}", fix, subject=repr(element)
        )


def _element_at(source: SourceFile, offset: int) -> tuple[int, int] | None:
    opening = offset
    while (opening := source.code.rfind("{", max(offset - 20_000, 0), opening)) >= 0:
        if (source.closing(opening) or 0) > offset:
            return next((span for span in source.arguments(opening) if span[0] == offset), None)
    return None
