import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Failure, Rule
from workbench.toolkit.contents import NARROWING

_NARROWED = re.compile(r"cannot be narrowed (?:from type '.*'\)? )?to (?:type )?'([^']+)'")


class Narrowing(Rule):
    name = "narrowing"
    title = "Narrowing in braces"
    explanation = (
        "A conversion inside braces that may lose part of the value is an error in C++. nvcc only warns, and converts. "
        "A header in hip_compat/ lets clang convert too."
    )
    examples = (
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
        source = context.tree.get(error.location.path) if error.location else None
        if narrowed is None or error.is_in_library:
            return None
        fix = (
            provide_header(source, NARROWING, context)
            if source and not has_header(source, NARROWING, context)
            else None
        )
        return self.finding(error.location, f"a value in braces is narrowed to {narrowed[1]}", fix)
