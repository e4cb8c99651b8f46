import re
from collections.abc import Iterator
from dataclasses import replace

from workbench.compat.contents import HALF_PAIRS
from workbench.cxx.functions import is_generic
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import Cursor, ParsedUnit, kind_of
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.supplying import include_for_both

_MEMBER = re.compile(r"(?<!Idx)(?<!Dim)(?:\.|->)[xy]\b")
_ACCESS = re.compile(r"(.+?)\s*(\.|->)\s*([xy])", re.DOTALL)
_AS_HALF = "reinterpret_cast<__half &>"
_TITLE = "Reach the halves of a __half2 through its functions"


class Half2Members(Rule):
    name = "half2-members"
    title = "The members of __half2"
    commit_title = _TITLE
    impact = Impact.WRONG_RESULT
    explanation = (
        "In CUDA, a __half2's x and y are __half. In HIP 5 they are unsigned short, so they are read and written as "
        "integers: the bits, and not the number. The functions for the two halves mean the same in both."
    )
    examples = (
        Example(
            "Read and written",
            """
            #include <cuda_runtime.h>
            #include <cuda_fp16.h>
            __global__ void area(__half2 *sides, float *areas) {
              *areas = (float)sides[1].x * (float)sides->y; // <- here
              sides[2].y = __float2half(3); // <- here
            }
            """,
            becomes="(float)__low2half(sides[1]) * (float)__high2half(*sides);\n"
            "  sides[2] = __halves2half2(__low2half(sides[2]), __float2half(3));",
        ),
        Example(
            "Passed by reference, and by address",
            """
            #include <cuda_runtime.h>
            #include <cuda_fp16.h>
            __device__ void exchange(__half &one, __half *other) { one = *other; }
            __global__ void turn(__half2 *pair) { exchange(pair->x, &pair[1].y); } // <- here
            """,
            becomes="exchange(reinterpret_cast<__half &>(pair->x), &reinterpret_cast<__half &>(pair[1].y));",
        ),
        Example(
            "In a template that also serves other pairs",
            """
            #include <cuda_runtime.h>
            #include <cuda_fp16.h>
            template <class Pair>
            __global__ void spread(Pair *pair, const Pair *from) { pair->x = from[1].y; } // <- here
            void both(__half2 *halves, float2 *floats) {
              spread<<<1, 1>>>(halves, halves);
              spread<<<1, 1>>>(floats, floats);
            }
            """,
            becomes="hip_compat::x_of(*pair) = hip_compat::y_of(from[1]);",
        ),
        Example("The raw bits, on purpose", "#include <cuda_fp16.h>\nint bits(__half2_raw pair) { return pair.x; }\n"),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        sources = context.visible_from(unit.path)
        if not any("half2" in source.text for source in sources):
            return
        members = {(source.path, each.start()) for source in sources for each in _MEMBER.finditer(source.code)}
        seen = set()
        for cursor in filter(_is_integer_member, unit.cursors(unit.host, members)):
            start, end = unit.written_at(cursor), unit.written_at(cursor, end=True)
            if not (start and end and start.source is end.source) or (start.source.path, start.offset) in seen:
                continue
            source, span = start.source, (start.offset, end.offset)
            seen.add((source.path, start.offset))
            if source.code.endswith(f"{_AS_HALF}(", 0, start.offset):
                continue
            is_variable = not cursor.type.is_const_qualified() and "(" not in source.code[slice(*span)]
            if is_generic(source, start.offset):
                fix = None if cursor.type.is_volatile_qualified() else _for_any_pair(source, *span, context)
            elif is_variable and _may_be_bound(source, *span):
                fix = Fix(_TITLE, Safety.SAFE, wrap(source, span, _AS_HALF))
            else:
                fix = _fix(source, *span)
            message = f"the {cursor.spelling} of a __half2 is an integer in this HIP"
            advice = "With this HIP, whatever the GPU, a half of 1.5 reads as 15872."
            yield self.finding(source.location(start.offset), message, fix, advice=advice)


def _is_integer_member(cursor: Cursor) -> bool:
    return (
        kind_of(cursor) == "MEMBER_REF_EXPR"
        and cursor.spelling in ("x", "y")
        and cursor.type.get_canonical().kind.name == "USHORT"
        and cursor.referenced is not None
        and "::__half2::" in f"::{cursor.referenced.semantic_parent.type.spelling}"
    )


def _may_be_bound(source: SourceFile, start: int, end: int) -> bool:
    """To a reference or a pointer, through which it may be written. CUDA's own functions take values."""
    before = source.code[source.code.rfind(";", 0, start) + 1 : start]
    while (shorter := re.sub(r"\([^()]*\)", "", before)) != before:
        before = shorter
    callee = re.search(r"([\w>]+)\s*\((?:[^()]*,)?\s*\Z", before)
    is_argument = callee and not re.fullmatch(r"__\w+|float>?|double>?|if|while", callee[1])
    is_whole = re.compile(r"\s*[,;)]").match(source.code, end)
    return bool(is_whole and (is_argument or re.search(r"(?:&\s*\w+\s*=|[(,=]\s*&)\s*\Z", before)))


def _for_any_pair(source: SourceFile, start: int, end: int, context: Context) -> Fix | None:
    """Another instance of the same text may have a float2 there."""
    if (member := _ACCESS.fullmatch(source.text, start, end)) is None:
        return None
    call = source.edit(start, end, f"hip_compat::{member[3]}_of({'*' * (member[2] == '->')}{member[1]})")
    header = include_for_both(source, HALF_PAIRS, context)
    return replace(header, title=_TITLE, edits=(*header.edits, call))


def _fix(source: SourceFile, start: int, end: int) -> Fix | None:
    member = _ACCESS.fullmatch(source.text, start, end)
    after = re.compile(r"\s*([-+*/]?)=(?!=)\s*([^;]*)(?=;)").match(source.code, end)
    if member is None or re.search(r"(?<![&\w)\]])\s*&\s*\Z", source.code[max(start - 20, 0) : start]):
        return None
    pair, is_low = "*" * (member[2] == "->") + member[1], member[3] == "x"
    own, other = (f"__{half}2half({pair})" for half in (("low", "high") if is_low else ("high", "low")))
    if after is None:
        return Fix(_TITLE, Safety.SAFE, (source.edit(start, end, own),))
    if re.search(r"\+\+|--|\w\s*\(", pair):  # it would be evaluated twice
        return None
    opening, closing = (f"{own} {after[1]} (", ")") if after[1] else ("", "")
    edits = (
        source.edit(start, after.start(2), f"{pair} = __halves2half2({'' if is_low else f'{other}, '}{opening}"),
        source.edit(after.end(), after.end(), f"{closing}{f', {other}' if is_low else ''})"),
    )
    return Fix(
        _TITLE, Safety.REVIEW, edits, look_at="The other half is written too: no other thread may be changing it."
    )
