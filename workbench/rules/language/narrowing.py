import re

from workbench.logs.errors import BuildError
from workbench.model import Finding, Fix, Safety
from workbench.rules.context import Context
from workbench.rules.editing import wrap
from workbench.rules.places import spot_at
from workbench.rules.rule import Failure, Rule
from workbench.source.functions import is_in_template
from workbench.source.tokens import SourceFile

_NARROWED = re.compile(r"cannot be narrowed (?:from type '.*'\)? )?to (?:type )?'([^']+)'")


class Narrowing(Rule):
    name = "narrowing"
    title = "Narrowing in braces"
    explanation = (
        "A conversion inside braces that may lose part of the value is an error in C++. nvcc only warns, and converts. "
        "A cast asks for the same conversion."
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
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        narrowed = _NARROWED.search(error.message)
        if narrowed is None or error.is_in_library:
            return None
        spot = spot_at(context, error.location)
        element = _element_at(*spot) if spot else None
        fix = None
        if spot and element and not is_in_template(*spot):  # another instance could need another type
            fix = Fix(
                "Cast values that braces would narrow",
                Safety.SAFE,
                wrap(spot[0], element, f"static_cast<{narrowed[1]}>"),
            )
        return self.finding(
            error.location, f"a value in braces is narrowed to {narrowed[1]}", fix, subject=repr(element)
        )


def _element_at(source: SourceFile, offset: int) -> tuple[int, int] | None:
    opening = offset
    while (opening := source.code.rfind("{", max(offset - 20_000, 0), opening)) >= 0:
        if (source.closing(opening) or 0) > offset:
            return next((span for span in source.arguments(opening) if span[0] == offset), None)
    return None
