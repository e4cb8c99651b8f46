import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from workbench.cxx.functions import function_holding, is_generic
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import Cursor, ParsedUnit, integer_value, kind_of
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top, wrap
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Example, Failure, Rule

_TITLE = "Keep the types of min's and max's arguments"
_CALL = re.compile(r"(?<![\w.>])(?<!\w::)(?:min|max)\s*\(")
_NEEDS_AN_INTEGER = re.compile(r"array subscript is not an integer|invalid operands to binary expression .*'double'")
_UNSIGNED_BUILT_IN = re.compile(r"\b(?:threadIdx|blockIdx|blockDim|gridDim)\b")
# In the order of C's usual conversions, which CUDA's overloads follow.
_WIDER = {
    "UINT": "unsigned",
    "LONG": "long",
    "LONGLONG": "long long",
    "ULONG": "unsigned long",
    "ULONGLONG": "unsigned long long",
    "FLOAT": "float",
    "DOUBLE": "double",
}


class NarrowMinMax(Rule):
    name = "narrow-min-max"
    title = "min and max in another type"
    commit_title = _TITLE
    impact = Impact.WRONG_RESULT
    explanation = (
        "CUDA has min and max for every arithmetic type, and for mixed signs. HIP has them on the host only for int, "
        "and on the device mixed signs are compared as signed. The arguments are converted without a warning."
    )
    examples = (
        Example(
            "In a template, whose other instances have other types",
            """
            #include <cuda_runtime.h>
            template <class T> T capped(T size, int most) { return min(size, most); } // <- here
            double both(long bytes, double share) { return capped(bytes, 9) + capped(share, 1); }
            """,
            becomes="std::min<decltype((size) + (most))>(size, most)",
        ),
        Example(
            "64 bits on the host, and mixed signs on the device",
            """
            #include <cuda_runtime.h>
            long long chunk(long long left, long long most) { return min(left, most); } // <- here
            __global__ void clamp(unsigned *cells, int shift) { *cells = min(*cells, shift - 4); } // <- here
            """,
            becomes="return std::min<long long>(left, most); }\n__global__ void clamp(unsigned *cells, int shift) { "
            "*cells = min(*cells, static_cast<unsigned>(shift - 4));",
        ),
        Failure(
            "Mixed signs in a subscript",
            """
            #include <hip/hip_runtime.h>
            __global__ void last(int *cells, int count) { *cells = cells[min(count, blockIdx.x * 4)]; } // <- here
            """,
            becomes="cells[min(static_cast<unsigned>(count), blockIdx.x * 4)]",
        ),
        Example(
            "Types that are kept",
            """
            #include <cuda_runtime.h>
            #include <algorithm>
            int fewest(int a, size_t b) { return min(a, 4) + std::min<size_t>(a, b); }
            __global__ void clamp(long *cells, int count) { *cells = min(*cells, 9L) + min(threadIdx.x, count); }
            __global__ void raise(long *cells) { *cells = [=] { return max(*cells, 0L); }(); }
            """,
        ),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        calls = {
            (source.path, call.start()): (source, call)
            for source in context.visible_from(unit.path)
            for call in _CALL.finditer(source.code)
        }
        for start, cursor in unit.nodes_at(calls, "CALL_EXPR"):
            callee, (source, call) = cursor.referenced, calls[start]
            if callee is None or unit.source_at(callee.location) or "hip" not in callee.location.file.name:
                continue
            spans, given = source.arguments(call.end() - 1), list(cursor.get_arguments())
            if len(spans) == len(given) == 2:
                arguments = [_Argument.of(node, source, span) for node, span in zip(given, spans, strict=True)]
                is_host = any(kind_of(each) == "CUDAHOST_ATTR" for each in callee.get_children())
                result, sides = cursor.type.get_canonical().kind.name, _attributes_around(source, call.start(), context)
                for finding in self._converted(source, call.start(), arguments, result, is_host=is_host):
                    if not is_host or not re.search(r"__(?:device|global)__", sides):
                        yield finding
                    elif "__host__" in sides:  # nvcc refuses std::min on the device
                        yield replace(finding, fix=None)
                    # What is left is a lambda in device code, which the host pass reads and never runs.

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """libclang drops an expression that it refuses, so the types are not known here."""
        found = match_in_frames(context, error, _CALL.pattern) if _NEEDS_AN_INTEGER.search(error.message) else None
        spans = found[0].arguments(found[1].end() - 1) if found else []
        if found is None or len(spans) != 2:
            return None
        source, call = found
        signed = [span for span in spans if not _UNSIGNED_BUILT_IN.search(source.code, *span)]
        look_at = "CUDA compares mixed signs as unsigned too. Check that this argument has no more than 32 bits."
        fix = (
            Fix(_TITLE, Safety.REVIEW, wrap(source, signed[0], "static_cast<unsigned>"), look_at=look_at)
            if len(signed) == 1
            else None
        )
        advice = "For two integers of different types, this HIP gives a double. Cast one to the other's type."
        message = f"{call[0][:3]} of mixed types is no integer in this HIP"
        return self.finding(source.location(call.start()), message, fix, advice=advice, impact=Impact.BUILD)

    def _converted(
        self, source: SourceFile, start: int, arguments: list["_Argument"], result: str, *, is_host: bool
    ) -> Iterator[Finding]:
        widest = max((each.kind for each in arguments if each.kind in _WIDER), key=list(_WIDER).index, default="")
        if not widest or result not in ("INT", "DOUBLE") or not (example := _difference(arguments, widest, result)):
            return
        name, common = source.code[start : start + 3], _WIDER[widest]
        types_vary = is_generic(source, start)
        both = " + ".join(f"({source.text[slice(*each.span)]})" for each in arguments)
        written = f"decltype({both})" if types_vary else common
        if is_host:
            opening = start - 2 * source.code.endswith("::", 0, start)
            edits = [source.edit(opening, start + 3, f"std::{name}<{written}>")]
            if not any(each.header == "algorithm" for each in source.includes):
                edits.append(add_include_at_top(source, "algorithm"))
        else:
            narrower = (each.span for each in arguments if types_vary or each.kind != widest)
            edits = [edit for span in narrower for edit in wrap(source, span, f"static_cast<{written}>")]
        message = f"{name} computes in {result.lower()}{' on the host' * is_host}, and CUDA's in {common}"
        advice = f"With hipcc, whatever the GPU, {example}."
        yield self.finding(source.location(start), message, Fix(_TITLE, Safety.SAFE, tuple(edits)), advice=advice)


def _attributes_around(source: SourceFile, offset: int, context: Context) -> str:
    """The head of the function there, with the macros in it."""
    function = function_holding(source, offset)
    head = source.code[function.start : function.name_at] if function else ""
    macros = (
        each for word in re.findall(r"\w+", head) for each in context.preprocessor.constants(source).named(word, None)
    )
    return " ".join([head, *(each.source.code[each.start : each.end] for each in macros)])


@dataclass(frozen=True)
class _Argument:
    kind: str  # of its type, before any implicit conversion
    span: tuple[int, int]
    may_be_negative: bool  # or wrapped around: an index or a count is not, but a difference may be
    is_small: bool  # a constant that an int can hold

    @classmethod
    def of(cls, node: Cursor, source: SourceFile, span: tuple[int, int]) -> "_Argument":
        while kind_of(node) == "UNEXPOSED_EXPR" and len(inner := list(node.get_children())) == 1:
            node = inner[0]
        value, is_difference = integer_value(node), re.search(r"-(?!>|\s*1\b)|~", source.code[slice(*span)])
        is_clamped = re.match(r"(?:max\s*\([\w()]*0[uU]?\s*,|abs\s*\()|max\b.*,\s*0\s*\)\Z", source.code[slice(*span)])
        may_be_negative = bool(is_difference and not is_clamped) if value is None else not 0 <= value < 2**31
        return cls(node.type.get_canonical().kind.name, span, may_be_negative, value is not None and abs(value) < 2**31)


def _difference(arguments: list[_Argument], widest: str, result: str) -> str:
    if result == "INT" and widest in ("FLOAT", "DOUBLE"):
        return "0.75 becomes 0"
    if result == "INT" and widest != "UINT":
        is_cut = any(each.kind in _WIDER and not each.is_small for each in arguments)
        return "4,700,000,000 becomes 405,032,704" * is_cut
    is_reordered = any(each.may_be_negative and (result == "INT" or each.kind[0] != "U") for each in arguments)
    return "-1 is the smallest value, where CUDA takes it for the largest" * (is_reordered and widest[0] == "U")
