import re
from collections.abc import Iterator
from dataclasses import replace

from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import Position, SourceFile
from workbench.cxx.unit import Cursor, ParsedUnit, integer_value, kind_of
from workbench.model import Finding, Impact
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.parsing import parse
from workbench.rules.api.providing import has_header, provide_header
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.toolkit.contents import MIN_MAX
from workbench.toolkit.layout import is_hip

_CALL = re.compile(r"(?<![\w.>:])(?:::)?(?:min|max)\s*\(|(?<=[^:]:)(?:min|max)\s*\(")
# In the order of C's usual conversions, which CUDA's overloads follow.
_WIDER = {
    "INT": "int",
    "UINT": "unsigned",
    "LONG": "long",
    "LONGLONG": "long long",
    "ULONG": "unsigned long",
    "ULONGLONG": "unsigned long long",
    "FLOAT": "float",
    "DOUBLE": "double",
}
_SUPPLIED = '#include "min_max.h"'


class NarrowMinMax(Rule):
    name = "narrow-min-max"
    title = "min and max in another type"
    commit_title = "Keep the types of min's and max's arguments"
    impact = Impact.WRONG_RESULT
    explanation = (
        "CUDA has min and max for every arithmetic type, and for mixed signs. HIP has them on the host only for int, "
        "and on the device it compares mixed types as int or as double. The arguments are converted without a warning."
    )
    examples = (
        Example(
            "In a template and a macro, whose other uses have other types",
            """
            #include <cuda_runtime.h>
            template <class T> struct Limit { T most; T of(T size) { return min(size, most); } }; // <- here
            #define AT_LEAST_ONE(size) max(size, decltype(size)(1)) // <- here
            double all(double share, long bytes) {
              return Limit<double>{1}.of(share) + Limit<int>{9}.of(4) + AT_LEAST_ONE(bytes) + AT_LEAST_ONE(3);
            }
            """,
            becomes=_SUPPLIED,
            converted='#include "hip_compat/min_max.h"',
        ),
        Example(
            "64 bits on the host, mixed signs on the device, and a quotient that is no longer whole",
            """
            #include <cuda_runtime.h>
            unsigned least(unsigned *of) { unsigned best = ~0u; return min(best, *of); } // <- here
            long long chunk(long long left, long long most) { return min(left, most); } // <- here
            __global__ void clamp(unsigned *cells, int shift) { *cells = min(*cells, shift - 4); } // <- here
            __global__ void halve(float *cells, short level) { *cells = min(level, 255) / 2; } // <- here
            """,
            becomes=_SUPPLIED,
        ),
        Failure(
            "Mixed signs in a subscript",
            """
            #include <hip/hip_runtime.h>
            __global__ void last(int *cells, int count) { *cells = cells[min(count, blockIdx.x * 4)]; } // <- here
            """,
            becomes='#include "hip_compat/min_max.h"',
        ),
        Failure(
            "A template's argument that follows from them",
            """
            #include <hip/hip_runtime.h>
            template <class T> __device__ T length(T from, T to) { return to - from; }
            __global__ void measure(unsigned *cells, int count) {
              auto end = min(*cells + 4, count);
              *cells = length(*cells, end); // <- here
            }
            """,
            becomes='#include "hip_compat/min_max.h"',
        ),
        Example(
            "Types that are kept",
            """
            #include <cuda_runtime.h>
            #include <algorithm>
            int fewest(int a, size_t b) { return min(a, 4) + std::min<size_t>(a, b); }
            __global__ void clamp(long *cells, int count) { *cells = min(*cells, 9L) + min(count, 9); }
            __global__ void raise(long *cells) { *cells = [=] { return max(*cells, 0L); }(); }
            """,
        ),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        calls = {
            (source.path, call.start()): Position(source, call.start())
            for source in context.visible_from(unit.path)
            if not has_header(source, MIN_MAX, context)
            for call in _CALL.finditer(source.code)
        }
        found = set()
        for start, cursor in unit.nodes_at(calls, "CALL_EXPR"):
            callee, (source, offset) = cursor.referenced, calls[start]
            if start in found or callee is None or unit.source_at(callee.location):
                continue
            is_hips = cursor.spelling in ("min", "max") and "hip" in callee.location.file.name
            if is_hips and (change := _change_in(cursor, source, offset, context)):
                found.add(start)
                fix = provide_header(source, MIN_MAX, context)
                impact = None if change[1] else Impact.NOTE
                yield self.finding(source.location(offset), change[0], fix, advice=change[1], impact=impact)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """libclang drops an expression that it refuses. So it is asked whether CUDA's functions end the error."""
        at, path = error.location, error.unit
        if not (at and path and (source := context.tree.get(at.path))) or has_header(source, MIN_MAX, context):
            return None
        if (at.path, at.line) not in context.once((self.name, path), lambda: _mended_lines(path, context)):
            return None
        fix = provide_header(source, replace(MIN_MAX, look_at="Other calls then have CUDA's types too."), context)
        return self.finding(at, "min or max of mixed types has another type in this HIP", fix, impact=Impact.BUILD)


def _mended_lines(path: str, context: Context) -> set[tuple[str, int]]:
    def failing(*flags: str) -> set[tuple[str, int]]:
        unit = parse(path, context, flags, is_precompiled=True)
        places = (each.location for each in unit.errors(unit.device)) if unit else ()
        return {(source.path, each.line) for each in places if unit and (source := unit.source_at(each))}

    has_calls = any(_CALL.search(each.code) for each in context.visible_from(path))
    return failing() - failing("-include", MIN_MAX.file) if has_calls else set()


def _change_in(call: Cursor, source: SourceFile, start: int, context: Context) -> tuple[str, str] | None:
    """What HIP's function does otherwise than CUDA's, and an example where the code suggests one."""
    opening = source.code.index("(", start)
    spans, given = source.arguments(opening), [_before_conversion(each) for each in call.get_arguments()]
    is_host = any(kind_of(each) == "CUDAHOST_ATTR" for each in call.referenced.get_children())
    if len(spans) != 2 or len(given) != 2 or (is_host and _is_for_the_device(source, start, context)):
        return None
    kinds = [each.type.get_canonical().kind.name for each in given]
    widest = max((each for each in kinds if each in _WIDER), key=list(_WIDER).index, default="INT")
    result = call.type.get_canonical().kind.name
    if result == widest or result not in ("INT", "DOUBLE") or (result, widest) == ("DOUBLE", "FLOAT"):
        return None
    message = f"{call.spelling} computes in {result.lower()}{' on the host' * is_host}, and CUDA's in {_WIDER[widest]}"
    wide = (node for node, kind in zip(given, kinds, strict=True) if kind in _WIDER and kind != "INT")
    texts = (source.code[slice(*span)] for span in spans)
    if result == "INT" and widest in ("FLOAT", "DOUBLE"):
        example = "0.75 becomes 0"
    elif result == "INT" and widest != "UINT" and any(abs(integer_value(each) or 2**31) >= 2**31 for each in wide):
        example = "4,700,000,000 becomes 405,032,704"
    elif widest[0] == "U" and any(map(_may_be_negative, given, texts)):
        example = "-1 is the smallest value, where CUDA takes it for the largest"
    elif result == "DOUBLE" and _is_in_a_division(source, start, opening):
        example = "7 / 2 becomes 3.5"
    else:  # Nothing shows that a value is ever negative or huge, nor that it is not.
        return None if source.derive(is_hip) else (message, "")
    return message, f"With hipcc, whatever the GPU, {example}."


def _before_conversion(node: Cursor) -> Cursor:
    while kind_of(node) == "UNEXPOSED_EXPR" and len(inner := list(node.get_children())) == 1:
        node = inner[0]
    return node


def _may_be_negative(argument: Cursor, text: str) -> bool:
    """A difference may be, and a running minimum starts at its type's largest value."""
    value = integer_value(argument.referenced if kind_of(argument) == "DECL_REF_EXPR" else argument)
    is_difference = re.search(r"-(?!>|\s*1\b)|~", text) and not text.startswith(("max", "abs"))
    return bool(is_difference) if value is None else not 0 <= value < 2**31


def _is_in_a_division(source: SourceFile, start: int, opening: int) -> bool:
    after = source.code[(source.closing(opening) or opening) + 1 :][:80]
    return source.code[max(start - 80, 0) : start].rstrip().endswith("/") or bool(re.match(r"[^;,?:]*/", after))


def _is_for_the_device(source: SourceFile, offset: int, context: Context) -> bool:
    """The host pass reads a lambda in device code as the host's, and never runs it."""
    function = function_holding(source, offset)
    head = source.code[function.start : function.name_at] if function else ""
    macros = (
        each for word in re.findall(r"\w+", head) for each in context.preprocessor.constants(source).named(word, None)
    )
    attributes = " ".join([head, *(each.source.code[each.start : each.end] for each in macros)])
    return bool(re.search(r"__(?:device|global)__", attributes)) and "__host__" not in attributes
