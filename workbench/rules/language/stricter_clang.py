import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

# The error; what to do; and, where there is one sure way, the text to find, its replacement and the fix's title.
_KINDS = (
    (
        r"does not allow 'register'",
        "`register` has no effect, and C++17 removed it.",
        (r"\bregister[ \t]+", "", "Remove the register keyword"),
    ),
    (
        r"invalid suffix on literal",
        "A name directly after a string is a literal suffix in C++11.",
        (r'(?<=")(?=[A-Za-z])', " ", "Put a space between a string and a macro"),
    ),
    (
        r"explicit specialization cannot have a storage class",
        "A specialization has its template's linkage.",
        (r"\bstatic[ \t]+", "", "Remove static from a specialization"),
    ),
    (
        r"redeclaration of '\w+' with a different type: '.*\[\]'",
        "Declare the extern __shared__ array as char, and cast it to each type.",
        None,
    ),
    (
        r"cannot jump from (?:this goto|switch)",
        "The jump passes an initialization: put braces around the variable's scope.",
        None,
    ),
    (
        r"neither visible in the template definition nor found by argument",
        "Declare the function above the template that calls it.",
        None,
    ),
    (
        r"__\w+__ function '.*' cannot overload __\w+__",
        "Give the declaration and the definition the same __host__ and __device__.",
        None,
    ),
    (
        r"initialization is not supported for __device__",
        "Declare it without constructor or initializer, and assign in the kernel.",
        None,
    ),
    (
        r"reference to __(?:device|host)__ (?:variable|function) .* in",
        "Each side sees only its own: copy the value, or guard by pass.",
        None,
    ),
    (r"explicit specialization of .* after instantiation", "Declare the specialization above its first use.", None),
    (r"variable-sized object may not be initialized", "Make the size a constant, or fill the array afterwards.", None),
    (
        r"ordered comparison between pointer and (?:zero|integer)",
        "Compare the pointer with == or !=, or compare what it points to.",
        None,
    ),
    (
        r"is a C\+\+(?:14|17|20) extension|deduced return types|is only available in C\+\+",
        "hipcc 5 compiles C++11 by default: add -std=c++17.",
        None,
    ),
)


class StricterClang(Rule):
    name = "stricter-clang"
    title = "Where clang is stricter"
    stage = Stage.FALLBACK
    explanation = "hipcc is clang, which refuses some code that is not standard C++ and that nvcc lets pass."
    examples = (
        Failure(
            "The register keyword",
            """
            #include <hip/hip_runtime.h>
            __global__ void twice(int *cell) { register int old = *cell; *cell = 2 * old; } // <- here
            """,
            becomes="{ int old = *cell;",
        ),
        Failure(
            "A jump past an initialization",
            """
            int checked(int size) {
              if (size < 0) goto done; // <- here
              int doubled = 2 * size;
            done:
              return 0;
            }
            """,
        ),
        Failure(
            "A redeclaration that nvcc refuses too",
            """
            extern int count;
            extern float count;
            """,
            log=(
                "main.cu:2:14: error: redeclaration of 'count' with a different type: 'float' vs 'int'\n"
                "main.cu:1:12: note: previous declaration is here\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        for pattern, advice, mending in _KINDS:
            if re.search(pattern, error.message):
                found = match_in_frames(context, error, mending[0]) if mending else None
                fix = (
                    Fix(mending[2], Safety.SAFE, (found[0].edit(*found[1].span(), mending[1]),))
                    if found and mending
                    else None
                )
                return self.finding(error.location, error.message, fix, advice=advice)
        return None
