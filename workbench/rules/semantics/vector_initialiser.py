import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit, integer_value, kind_of
from workbench.model import Edit, Finding, Fix, Impact, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Give every member of a vector its value"
_VECTOR = r"\b(?:float|double|u?(?:char|short|int|long|longlong))([234])\b"
_ONE_VALUE = re.compile(r"\{[^{};]+\}")
_CLASS = re.compile(r"HIP_vector_type<[^<>]*, ([234])>")
_REFUSED = re.compile(
    r"chosen constructor is explicit|no matching constructor for initialization of|no viable conversion"
    r" from '[\w ]+' to|initialization of non-aggregate type .* designated"
)
_ZERO = re.compile(r"\s*(?:0*\.?0*[fFuUlL]*)\s*")


class VectorInitialiser(Rule):
    name = "vector-initialiser"
    title = "Vectors with too few values in braces"
    commit_title = _TITLE
    impact = Impact.WRONG_RESULT
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "CUDA's vector types are plain structures: members that braces leave out are zero. HIP's are classes, whose "
        "constructors copy a single value to every member, or refuse the list. With all values given, both agree."
    )
    examples = (
        Example(
            "One value, through an alias",
            """
            #include <cuda_runtime.h>
            using Colour = float3;
            __global__ void paint(Colour *cells, float red) { *cells = Colour{red / 2}; } // <- here
            """,
            becomes="Colour{red / 2, 0, 0}",
        ),
        Failure(
            "Lists that HIP refuses",
            """
            #include <hip/hip_runtime.h>
            __global__ void start(float4 *cells, float x) {
              float4 low = {x}; // <- here
              float4 pair{x, 2}, sums[4] = {0};
              int2 corners[2] = {1, 2, 3};
              *cells = low + pair + sums[corners[1].x];
            }
            """,
            becomes="low = {x, 0, 0, 0};\n  float4 pair{x, 2, 0, 0}, sums[4] = {};\n"
            "  int2 corners[2] = {{1, 2}, {3, 0}};",
        ),
        Example(
            "A copy, a zero, and all four",
            """
            #include <cuda_runtime.h>
            __global__ void start(float4 *cells) { cells[1] = float4{*cells}, cells[2] = float4{0}; }
            __global__ void more(float4 *cells) { cells[3] = float4{1, 2, 3, 4}; }
            """,
        ),
    )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        sources = context.visible_from(unit.path)
        if not any(re.search(_VECTOR, each.code) for each in sources):
            return
        lists = {
            (source.path, each.end()): (source, each.start())
            for source in sources
            for each in _ONE_VALUE.finditer(source.code)
            if len(source.arguments(each.start())) == 1 and not _ZERO.fullmatch(each[0][1:-1])
        }
        for cursor in unit.cursors(unit.host, set(lists)) if lists else ():
            vector = kind_of(cursor) == "CALL_EXPR" and _CLASS.search(cursor.type.get_canonical().spelling)
            given = list(cursor.get_arguments()) if vector and cursor.spelling == "HIP_vector_type" else []
            if not vector or len(given) != 1 or _CLASS.search(given[0].type.get_canonical().spelling):
                continue
            end = unit.written_at(cursor, end=True)
            if end and integer_value(given[0]) != 0 and (found := lists.pop((end.source.path, end.offset), None)):
                source, opening = found
                fix = Fix(_TITLE, Safety.SAFE, (_padded(source, opening, int(vector[1])),))
                message = f"one value in braces fills all {vector[1]} members, where CUDA sets x alone"
                yield self.finding(source.location(opening), message, fix)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        position = position_of(context, error.location) if _REFUSED.search(error.message) else None
        if position is None or not re.search(
            "HIP_vector_type|vector_types", error.diagnostic.full_text + str(error.frames)
        ):
            return None
        (source, offset), is_element = position, "viable conversion" in error.message
        opening = _list_around(source, offset) if is_element else _list_from(source, offset)
        if opening is None:
            return None
        statement = source.code[source.code.rfind(";", 0, opening) + 1 : opening]
        sizes = _CLASS.findall(error.message + error.diagnostic.full_text)[:1] or re.findall(_VECTOR, statement)[-1:]
        edit = _completed(source, opening, int(sizes[0]), is_element=is_element) if sizes else None
        fix = Fix(_TITLE, Safety.SAFE, (edit,)) if edit else None
        message = "HIP's vector types take no list that leaves values or braces out"
        return self.finding(
            error.location, message, fix, impact=Impact.BUILD, subject=str(source.location(opening).column)
        )


def _list_from(source: SourceFile, offset: int) -> int | None:
    found = re.compile(r"[\w\s=:]*\{").match(source.code, offset)
    return found.end() - 1 if found else None


def _list_around(source: SourceFile, offset: int) -> int | None:
    opening = source.code.rfind("{", 0, offset)
    return opening if opening >= 0 and not re.search(r"[;}=]", source.code[opening:offset]) else None


def _padded(source: SourceFile, opening: int, size: int) -> Edit:
    values = source.arguments(opening)
    return source.edit(values[-1][1], values[-1][1], ", 0" * (size - len(values)))


def _completed(source: SourceFile, opening: int, size: int, *, is_element: bool) -> Edit | None:
    """`is_element` where the list is an array's or a structure's, and leaves the vectors' own braces out."""
    spans = source.arguments(opening)
    values = [source.text[slice(*each)] for each in spans]
    if not spans or any("{" in each for each in values):
        return None
    start, end = spans[0][0], spans[-1][1]
    named = {found[1]: found[2] for each in values if (found := re.fullmatch(r"(?s)\.([xyzw])\s*=\s*(.*)", each))}
    if len(named) == len(values):
        return source.edit(start, end, ", ".join(named.get(member, "0") for member in "xyzw"[:size]))
    if not is_element:
        return _padded(source, opening, size) if len(values) < size else None
    is_sized = not re.search(r"\[\s*\][\s=]*\Z", source.code[max(opening - 20, 0) : opening])
    if all(map(_ZERO.fullmatch, values)) and is_sized:
        return source.edit(start, end, "")
    is_array = re.search(rf"{_VECTOR}[^;{{]*\][\s=]*\Z", source.code[max(opening - 200, 0) : opening])
    values += ["0"] * (-len(values) % size)
    groups = ("{" + ", ".join(values[first : first + size]) + "}" for first in range(0, len(values), size))
    return source.edit(start, end, ", ".join(groups)) if is_array else None
