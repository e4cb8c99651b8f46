import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit, kind_of
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_MEMBER = re.compile(r"(?<!Idx)(?<!Dim)(?:\.|->)[xy]\b")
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
        Example("The raw bits, on purpose", "#include <cuda_fp16.h>\nint bits(__half2_raw pair) { return pair.x; }\n"),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        sources = context.visible_from(unit.path)
        if not any("half2" in source.text for source in sources):
            return
        members = {(source.path, each.start()) for source in sources for each in _MEMBER.finditer(source.code)}
        seen = set()
        for cursor in unit.cursors(unit.host, members):
            if kind_of(cursor) != "MEMBER_REF_EXPR" or cursor.spelling not in ("x", "y"):
                continue
            is_integer = cursor.type.get_canonical().kind.name == "USHORT"
            if (
                is_integer
                and cursor.referenced
                and "::__half2::" in f"::{cursor.referenced.semantic_parent.type.spelling}"
            ):
                start, end = unit.written_at(cursor), unit.written_at(cursor, end=True)
                if start and end and start.source is end.source and (start.source.path, start.offset) not in seen:
                    seen.add((start.source.path, start.offset))
                    source, advice = start.source, "With this HIP, whatever the GPU, a half of 1.5 reads as 15872."
                    message = f"the {cursor.spelling} of a __half2 is an integer in this HIP"
                    yield self.finding(
                        source.location(start.offset), message, _fix(source, start.offset, end.offset), advice=advice
                    )


def _fix(source: SourceFile, start: int, end: int) -> Fix | None:
    member = re.fullmatch(r"(.+?)\s*(\.|->)\s*([xy])", source.text[start:end], re.DOTALL)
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
