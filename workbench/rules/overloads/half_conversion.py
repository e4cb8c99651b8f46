import re

from workbench.cxx.functions import is_generic, operand_before, operand_from
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.projects import find_argument
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_TO_FLOAT = {"__half": "__half2float", "hip_bfloat16": "static_cast<float>", "__hip_bfloat16": "__bfloat162float"}
_FROM_FLOAT = {"__half": "__float2half", "hip_bfloat16": "hip_bfloat16", "__hip_bfloat16": "__float2bfloat16"}
_INTRINSICS = {"+": "__hadd", "-": "__hsub", "*": "__hmul", "/": "__hdiv", "<": "__hlt", ">": "__hgt", "==": "__heq"}
_LONG_INTEGERS = {"long", "unsigned long", "long long", "unsigned long long"}
_TYPE = r"'(?:const |volatile )*([\w ]+)'(?: \(aka '(?:const )?([\w ]+)'\))?"
_CAST = re.compile(rf"(?:no matching|ambiguous) conversion for [\w-]+(?: cast)? from {_TYPE} to {_TYPE}")
_OPERANDS = re.compile(
    r"(?:invalid operands to binary expression \("
    rf"|operator '\S+' is ambiguous \(with operand types ){_TYPE} and {_TYPE}"
)
_IMPLICIT = re.compile(
    rf"no viable conversion from (?:returned value of type )?{_TYPE} to (?:function return type )?{_TYPE}"
)
_ASSIGNED = re.compile(rf"assigning to {_TYPE} from incompatible type {_TYPE}")
_CONDITIONAL = re.compile(rf"conditional expression is ambiguous; {_TYPE} can be converted to {_TYPE}")
_CANDIDATE = re.compile(rf"no known conversion from {_TYPE} to {_TYPE}")
_SWITCHES = r"-D__HIP_NO_HALF_(?:CONVERSIONS|OPERATORS)__(?:=1)?"


class HalfConversion(Rule):
    name = "half-conversion"
    title = "half and bfloat16 conversions"
    stage = Stage.SPECIFIC_ERRORS
    after = ("host-only-call",)  # a conversion that only the host has is reported as a missing one
    explanation = (
        "HIP's half and bfloat16 types convert less freely than CUDA's, and torch builds switch their conversions and "
        "operators off (__HIP_NO_HALF_CONVERSIONS__, __HIP_NO_HALF_OPERATORS__). The named functions always work."
    )
    examples = (
        Failure(
            "A long integer, which ROCm 6.2's bfloat16 cannot be made from",
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_bf16.h>
            __global__ void count(__hip_bfloat16 *total, size_t cells) { *total = (__hip_bfloat16)cells; } // <- here
            """,
            becomes="(__hip_bfloat16)double(cells);",
            hip="6.2",
        ),
        Failure(
            "Casts and operators, switched off as in a torch extension",
            """
            #define __HIP_NO_HALF_CONVERSIONS__ 1
            #define __HIP_NO_HALF_OPERATORS__ 1
            #include <hip/hip_runtime.h>
            #include <hip/hip_fp16.h>
            __global__ void mix(__half *levels, float *out, float gain) {
              out[0] = static_cast<float>(levels[0]) * gain; // <- here
              out[1] = (float)levels[1];
              out[2] = levels[2];
              levels[3] = levels[4] + levels[5];
              levels[6] = __half(gain);
            }
            """,
            becomes="out[0] = __half2float(levels[0]) * gain;\n  out[1] = __half2float(levels[1]);",
        ),
        Failure(
            "half and float in one expression",
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_fp16.h>
            __global__ void mix(__half *levels, float *out) {
              out[0] = levels[0] * 2.0f; // <- here
              out[1] = out[2] > 0 ? levels[1] : out[3];
            }
            """,
            becomes="__half2float(levels[0]) * 2.0f;\n  out[1] = out[2] > 0 ? __half2float(levels[1]) : out[3];",
            hip="5.7",
        ),
        Failure(
            "bfloat16 beside a float",
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_bfloat16.h>
            __global__ void store(hip_bfloat16 *out, float value) {
              hip_bfloat16 rounded = value; // <- here
              *out = rounded;
            }
            """,
            becomes="rounded = hip_bfloat16(value);",
        ),
        Failure(
            "A class of the project's own",
            """
            struct Half { short bits; };
            float widened(Half value) { return value; }
            """,
            log=(
                "main.cu:2:36: error: no viable conversion from returned value of type 'Half' to function return "
                "type 'float'\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        patterns = (_CAST, _OPERANDS, _IMPLICIT, _ASSIGNED, _CONDITIONAL)
        match = next(filter(None, (pattern.search(error.message) for pattern in patterns)), None)
        if match is None and "no viable overloaded '='" in error.message:
            match = _CANDIDATE.search(error.diagnostic.full_text)
        if match is None:
            return None
        first, second = match[2] or match[1], match[4] or match[3]
        if match.re is _ASSIGNED:
            first, second = second, first
        if first not in _TO_FLOAT and second not in _TO_FLOAT:
            return None
        if (
            {first, second} & _LONG_INTEGERS
            and match.re is not _CONDITIONAL
            and (edits := _through_double(error, context))
        ):
            message = f"this HIP has no conversion from a long integer to {first if first in _TO_FLOAT else second}"
        elif match.re is _OPERANDS:
            message, edits = f"no single operator for {first} and {second}", _operator(error, context, first, second)
        elif match.re is _CONDITIONAL:
            message, edits = (
                f"the two sides of ?: are {first} and {second}",
                _conditional(error, context, first, second),
            )
        else:
            function = (
                _TO_FLOAT.get(first)
                if second in ("float", "double")
                else _FROM_FLOAT.get(second)
                if first == "float"
                else None
            )
            rewrite = _cast if match.re is _CAST else _value
            message, edits = (
                f"{first} does not convert to {second} here",
                rewrite(error, context, function) if function else (),
            )
        types_vary = any((source := context.tree.get(each.path)) and is_generic(source, each.start) for each in edits)
        look_at = "Check that the result is rounded where CUDA rounded it."
        fix = (
            Fix("Convert half-precision values by name", Safety.REVIEW, edits, look_at=look_at)
            if edits and not types_vary
            else None
        )
        switch = find_argument(context, error, _SWITCHES)
        undefine = switch and Fix(
            "Leave half's conversions switched on",
            Safety.REVIEW,
            (switch.removed(),),
            look_at="torch's own headers may count on the switch.",
        )
        return self.finding(
            error.location, message, fix, alternatives=[undefine] if undefine else [], subject=str(error.location)
        )


def _cast(error: BuildError, context: Context, function: str) -> tuple[Edit, ...]:
    found = match_in_frames(
        context,
        error,
        r"static_cast\s*<[\w\s]+>\s*(?=\()|\b(?:float|double|__half|half)\s*(?=\()|\(\s*(?:float|double|__half|half)\s*\)\s*",
    )
    if found is None:
        return ()
    source, cast = found
    if not cast[0].startswith("("):
        return (source.edit(*cast.span(), function),)
    operand = operand_from(source, cast.end())
    return (
        (source.edit(cast.start(), operand[0], f"{function}("), source.edit(operand[1], operand[1], ")"))
        if operand
        else ()
    )


def _value(error: BuildError, context: Context, function: str) -> tuple[Edit, ...]:
    found = match_in_frames(context, error, r"(?:(?<![=!<>+*/-])=(?!=)|\breturn\b)\s*([^;,{}]+);")
    return wrap(found[0], found[1].span(1), function) if found else ()


def _through_double(error: BuildError, context: Context) -> tuple[Edit, ...]:
    if "'='" in error.message:
        return _value(error, context, "double")
    cast = r"static_cast\s*<[\w\s]+>\s*(?=\()|\(\s*\w+\s*\)\s*(?=[\w(])|\b\w+\s*(?=\()"
    found = match_in_frames(context, error, cast) if "cast" in error.message else None
    operand = found and operand_from(found[0], found[1].end())
    return wrap(found[0], operand, "double") if found and operand else ()


def _conditional(error: BuildError, context: Context, first: str, second: str) -> tuple[Edit, ...]:
    found = match_in_frames(context, error, r"\?\s*([^?:;]*[^?:;\s])\s*:\s*([^?:;,]*[^?:;,\s])\s*;")
    side, kind = (1, first) if first in _TO_FLOAT else (2, second)
    return wrap(found[0], found[1].span(side), _TO_FLOAT[kind]) if found and "float" in (first, second) else ()


def _is_alone(source: SourceFile, left: tuple[int, int], right: tuple[int, int]) -> bool:
    """Whether these are the operator's whole operands, with no neighbour that binds tighter."""
    before, after = source.code[: left[0]].rstrip(), source.code[right[1] :].lstrip()
    return before.endswith(("=", "(", ",", "return", "?")) and after.startswith((";", ")", ",", "?"))


def _operator(error: BuildError, context: Context, first: str, second: str) -> tuple[Edit, ...]:
    found = match_in_frames(context, error, r"==|(?<![-+<>])[-+*/<>](?![=<>+-])")
    if found is None:
        return ()
    source, operator = found
    left, right = operand_before(source, operator.start()), operand_from(source, operator.end())
    if left is None or right is None:
        return ()
    if first == second == "__half" and _is_alone(source, left, right):
        opening, closing = wrap(source, (left[0], right[1]), _INTRINSICS[operator[0]])
        return opening, source.edit(left[1], right[0], ", "), closing
    sides = [(span, _TO_FLOAT[kind]) for span, kind in ((left, first), (right, second)) if kind in _TO_FLOAT]
    return wrap(source, *sides[0]) if len(sides) == 1 else ()
