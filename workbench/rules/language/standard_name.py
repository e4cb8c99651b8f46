import re

from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_lines_at_top, renaming_for_amd
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_AMBIGUOUS = re.compile(r"reference to '(\w+)' is ambiguous")
_LOOK_AT = "Code below this that means the standard library's function or class of that name would no longer compile."


class StandardName(Rule):
    name = "standard-name"
    title = "Names that the standard library has too"
    stage = Stage.SPECIFIC_ERRORS
    cascades = True
    explanation = (
        "hipcc includes `<complex>`, `<algorithm>`, `<array>` and more of the standard library in every file, and nvcc "
        "does not. After `using namespace std`, a project's own `real` or `array` is then ambiguous. In the AMD build, "
        "a macro gives it another name."
    )
    examples = (
        Failure(
            "A type for the precision",
            """
            #include <hip/hip_runtime.h>
            #include <iostream>
            #include "precision.h"
            using namespace std;
            __global__ void halve(real *cells) { *cells /= real(2); } // <- here
            real total;
            """,
            files={"precision.h": "namespace solver { using real = float; }\nusing solver::real;\n"},
            becomes='#define real own_real\n#endif\n#include "precision.h"',
        ),
        Failure(
            "A class that other files share",
            """
            #include <hip/hip_runtime.h>
            #include "numbers.h"
            using namespace std;
            __global__ void turn(complex *cells) { cells->x = -cells->y; } // <- here
            """,
            files={"numbers.h": "#pragma once\nstruct complex { float x, y; };\n"},
            becomes="#pragma once\n#ifdef __HIP_PLATFORM_AMD__\n#define complex own_complex",
        ),
        Failure(
            "Two of the project's own", "namespace a { int size; }\nint size;\nusing namespace a;\nint n = size;\n"
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        said, meanings = _AMBIGUOUS.search(error.message), error.steps(Step.CANDIDATE)
        if not said or error.is_in_library or not any(f"'std::{said[1]}'" in each.frame.message for each in meanings):
            return None
        name, fix = said[1], None
        declared = next((each.location for each in meanings if each.location), None)
        unit, home = context.tree.get(error.unit or ""), declared and context.tree.get(declared.path)
        if declared and home and unit:
            lines = renaming_for_amd(name)
            # A name that reaches the linker must change in every file that sees it. An alias never does.
            if home.path != unit.path and not re.search(r"\b(?:typedef|using)\b", home.line(declared.line)):
                edit = add_lines_at_top(home, lines)
            else:
                start = _start_of_own_code(unit, context)
                edit = add_lines_at_top(unit, lines) if start is None else unit.insert_lines(start, lines)
            fix = Fix(f"Rename the project's {name} in the AMD build", Safety.REVIEW, (edit,), look_at=_LOOK_AT)
        related = [Related(declared, f"declares the project's {name}")] if declared else []
        return self.finding(error.location, f"{name} may also be std::{name} here", fix, subject=name, related=related)


def _start_of_own_code(unit: SourceFile, context: Context) -> int | None:
    """Below the system's headers with which the file begins, since those may use the standard library's name."""
    start = None
    for each in unit.includes:
        is_after_code = unit.statements[: each.start].strip("\ufeff \t\r\n")
        if is_after_code or context.graph.resolve(unit, each):
            break
        if is_unconditional(unit, each.start):
            start = each.directive.end
    return start
