import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.toolchain.diagnostic import Step

_TITLE = "Name the type of a constructor's argument in braces"
_AMBIGUOUS = re.compile(r"call to constructor of .* is ambiguous|ambiguous conversion for functional-style cast")
_FIRST_PARAMETER = re.compile(r"\w+\s*\(\s*(?:const\s+)?([\w:]+(?:<[^()]*>)?)\s*(?:const\s*)?&{0,2}\s*\w*\s*[,)]")
_OPENS_BRACES = re.compile(r"[^(){};]*\(\s*(?=\{)")


class BracedArgument(Rule):
    name = "braced-argument"
    title = "Braces that fit two constructors"
    commit_title = _TITLE
    explanation = (
        "In `T({x})`, the braces could make the constructor's argument, or a whole `T` that is then copied. "
        "nvcc takes the first, and clang calls it ambiguous."
    )
    examples = (
        Failure(
            "A value that is converted on its way",
            """
            #include <hip/hip_runtime.h>
            struct Colour { __host__ __device__ Colour(int) {} };
            struct Paint { __host__ __device__ Paint(const Colour &) {} };
            __global__ void mix(Paint *red) { *red = Paint({0xff0000}); } // <- here
            """,
            becomes="Paint(Colour{0xff0000})",
        ),
        Failure(
            "Two constructors of the project's own",
            "struct Paint { Paint(long); Paint(float); };\nPaint *red = new Paint({1});\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not _AMBIGUOUS.match(error.message) or error.is_in_library:
            return None
        candidates = error.steps(Step.CANDIDATE)
        written = [each for each in candidates if "the implicit" not in each.frame.message]
        call = position_of(context, error.location)
        braces = _OPENS_BRACES.match(call.source.code, call.offset) if call else None
        if not (call and braces and len(written) == 1 < len(candidates)):
            return None
        declared = position_of(context, written[0].location)
        parameter = _FIRST_PARAMETER.match(declared.source.code, declared.offset) if declared else None
        look_at = "Both builds get this change. The type's name must mean the same here as in the class."
        edits = (call.source.edit(braces.end(), braces.end(), parameter[1]),) if parameter else ()
        fix = Fix(_TITLE, Safety.REVIEW, edits, look_at=look_at) if edits else None
        return self.finding(error.location, error.message, fix)
