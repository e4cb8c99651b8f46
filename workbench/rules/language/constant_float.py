import re
from itertools import pairwise

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.toolchain.diagnostic import Step

_TITLE = "Declare constants that the compiler computes with as constexpr"
_READ = re.compile(r"read of non-constexpr variable '(\w+)'")
_CONST = re.compile(r"\bconst\b(?=[\w\s:]*\Z)")


class ConstantFloat(Rule):
    name = "constant-float"
    title = "`const` floats in constant expressions"
    commit_title = _TITLE
    explanation = (
        "nvcc computes with the value of a `const float` while it compiles, as it does with a `const int`. "
        "clang follows the standard, and does that only for a `constexpr` one."
    )
    examples = (
        Failure(
            "A constant that another is made from",
            """
            #include <hip/hip_runtime.h>
            static const float half_turn = 3.14159f;
            __global__ void turn(float *angle) {
              constexpr float whole = 2 * half_turn; // <- here
              *angle += whole;
            }
            """,
            becomes="static constexpr float half_turn",
        ),
        Failure("A variable", "float step = 2;\nconstexpr float twice = 2 * step;\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        for note, declared in pairwise(error.steps(Step.NOTE)):
            if (read := _READ.match(note.frame.message)) and (at := position_of(context, declared.location)):
                source, fix = at.source, None
                start = source.line_span(source.location(at.offset).line)[0]
                if (word := _CONST.search(source.code, start, at.offset)) is None:
                    return None
                if re.compile(r"\w+\s*[={(]").match(source.code, at.offset):
                    fix = Fix(_TITLE, Safety.SAFE, (source.edit(*word.span(), "constexpr"),))
                return self.finding(error.location, f"{read[1]} is const, and must be constexpr here", fix)
        return None
