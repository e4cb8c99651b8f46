import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from workbench.cxx.functions import is_generic
from workbench.cxx.macros import Place, with_expansions
from workbench.cxx.tokens import Position, SourceFile
from workbench.cxx.unit import Cursor, ParsedUnit, integer_value, kind_of
from workbench.model import Edit, Finding, Fix, Impact, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.locating import position_of
from workbench.rules.api.providing import include_for_both
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit.contents import FIRST_MEMBER

_TITLE = "Give every member of a vector its value"
_TOO_SHORT = "HIP's vector types take no list that leaves values or braces out"
_GUESS = "The vector must have that many."
_VECTOR = r"\b(?:float|double|u?(?:char|short|int|long|longlong))([234])\b"
_CLASS = re.compile(r"HIP_vector_type<[^<>]*, ([234])>")
_REFUSED = re.compile(
    r"chosen constructor is explicit|no matching constructor for initialization of|no viable conversion"
    r" from '[\w ]+' to|initialization of non-aggregate type .* designated"
)
_PASSED = re.compile(r"cannot convert initializer list argument to '[^\n]*?HIP_vector_type<[^<>]*, ([234])>")
_MADE = re.compile(r"(?:\btypename\s+)?(?:\w+(?:<[^<>;]*>)?::)*\w+(?:<[^<>;]*>)?(?=\s*=?\s*\Z)")
# Its type, or the colon of a constructor.
_BEFORE_A_VARIABLE = re.compile(r"(?:\b(?!return\b|new\b)\w+|>|\)\s*:(?:[^;?]*,)?)\s*\Z")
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
        Example(
            "In macros, and in a template that makes other types too",
            """
            #include <cuda_runtime.h>
            #define ALONG_X(length) float3{length} // <- here
            #define START(name, x) float2 name{x} // <- here
            template <class V> __device__ V unit(float length) { return V{length}; } // <- here
            __global__ void measure(float *cells) {
              START(from, cells[1]);
              *cells = ALONG_X(from.y).z + unit<float2>(1).y + unit<float4>(2).w + unit<float>(3);
            }
            """,
            becomes="float3{length, 0, 0}\n#define START(name, x) float2 name{x, 0}\n"
            "template <class V> __device__ V unit(float length) { return V{hip_compat::FirstMember<V>::of(length)}; }",
        ),
        Failure(
            "A member, whose type the error does not name",
            """
            #include <hip/hip_runtime.h>
            struct Ray { float2 from; int steps; };
            __global__ void start(Ray *rays, float x) { Ray first = {{x}, 1}; *rays = first; } // <- here
            """,
            becomes="{{x, 0}, 1}",
        ),
        Failure(
            "Lists that are assigned and passed",
            """
            #include <hip/hip_runtime.h>
            __device__ float last(int, const float4 &of) { return of.w; }
            __global__ void start(uint4 *cells, float *x) {
              *cells = {3, 1}; // <- here
              *x = last(0, {*x, 1});
            }
            """,
            becomes="*cells = {3, 1, 0, 0};\n  *x = last(0, {*x, 1, 0, 0});",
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
            (source.path, end): Position(source, opening)
            for source in sources
            for opening, end in source.derive(_lists_of_one)
        }
        for cursor in unit.nodes_near(set(lists)):
            vector = kind_of(cursor) == "CALL_EXPR" and _CLASS.search(cursor.type.get_canonical().spelling)
            given = list(cursor.get_arguments()) if vector and cursor.spelling == "HIP_vector_type" else []
            if not vector or len(given) != 1 or _CLASS.search(given[0].type.get_canonical().spelling):
                continue
            if integer_value(given[0]) != 0 and (found := lists.pop(_end_of_list(unit, cursor, lists), None)):
                fix = _with_zeros(*found, int(vector[1]), context)
                message = f"one value in braces fills all {vector[1]} members, where CUDA sets x alone"
                yield self.finding(found.source.location(found.offset), message, fix)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if passed := _PASSED.search(error.diagnostic.full_text):
            return self._passed_list(error, int(passed[1]), context)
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
        if is_generic(source, opening) and len(source.arguments(opening)) == 1 and not is_element:
            fix = _for_any_type(source, opening, context) or fix
        # The error may not name the type, and only the right size compiles.
        guesses = [
            Fix(
                f"Give all {size} members their values",
                Safety.REVIEW,
                (_padded(source, opening, size),),
                look_at=_GUESS,
            )
            for size in (2, 3, 4)
            if not sizes and len(source.arguments(opening)) == 1
        ]
        subject = str(source.location(opening).column)
        return self.finding(error.location, _TOO_SHORT, fix, impact=Impact.BUILD, subject=subject, alternatives=guesses)

    def _passed_list(self, error: BuildError, size: int, context: Context) -> Finding | None:
        """To a function, or to an assignment."""
        position = position_of(context, error.location)
        mark = (
            re.compile(r"[\w\s:<>]*(?:(\()|[-+*/]?=\s*(?=\{))").match(position.source.code, position.offset)
            if position
            else None
        )
        if position is None or mark is None:
            return None
        source = position.source
        starts = [start for start, _ in source.arguments(mark.start(1))] if mark[1] else [mark.end()]
        short = [at for at in starts if source.code[at] == "{" and 0 < len(source.arguments(at)) < size]
        edit = _completed(source, short[0], size, is_element=False) if len(short) == 1 else None
        fix = Fix(_TITLE, Safety.SAFE, (edit,)) if edit else None
        return self.finding(error.location, _TOO_SHORT, fix, impact=Impact.BUILD, subject=str(position.offset))


def _lists_of_one(source: SourceFile) -> list[tuple[int, int]]:
    """Braces around one value other than zero."""
    found, openings = [], []
    for brace in re.finditer(r"[{}]", source.code):
        if brace[0] == "{":
            openings.append(brace.start())
        elif openings:
            inside = source.code[(opening := openings.pop()) + 1 : brace.start()].rstrip(" \t\r\n\\")
            if inside[-1:] not in ";}" and not _ZERO.fullmatch(inside) and len(source.arguments(opening)) == 1:
                found.append((opening, brace.end()))
    return found


def _end_of_list(unit: ParsedUnit, cursor: Cursor, lists: Mapping[Place, Position]) -> Place:
    """Of the list that the vector is made from. libclang ends a macro's body where the macro's use ends."""
    start, end = unit.written_at(cursor), unit.written_at(cursor, end=True)
    if not (start and end) or (end.source.path, end.offset) in lists:
        return (end.source.path, end.offset) if end else ("", 0)
    sources = {each.source.path: each.source for each in (start, *lists.values())}
    first = unit.spelled_at(cursor, cursor.extent.start) or start
    in_macros = [
        place
        for place, (source, opening) in lists.items()
        if source.directive_at(opening)
        and any(
            path == start.source.path and start.source.code.rfind(";", 0, start.offset) < at < end.offset
            for path, at in with_expansions([place], sources)
        )
    ]
    following = [place for place in in_macros if lists[place].source is first.source and place[1] > first.offset]
    candidates = following[:1] if first.source.directive_at(first.offset) else in_macros
    return candidates[0] if len(candidates) == 1 else ("", 0)


def _with_zeros(source: SourceFile, opening: int, size: int, context: Context) -> Fix | None:
    """Another instance of the same text may make another type."""
    before = source.code[max(opening - 200, 0) : opening]
    if not is_generic(source, opening) or re.search(rf"{_VECTOR}(?:\s+\w+)?\s*\Z", before):
        return Fix(_TITLE, Safety.SAFE, (_padded(source, opening, size),))
    return _for_any_type(source, opening, context)


def _for_any_type(source: SourceFile, opening: int, context: Context) -> Fix | None:
    before = source.code[max(opening - 200, 0) : opening]
    if (name := _MADE.search(before)) is None or name[0] == "return":
        return None
    made = f"decltype({name[0]})" if _BEFORE_A_VARIABLE.search(before, 0, name.start()) else name[0]
    header = include_for_both(source, FIRST_MEMBER, context)
    edits = wrap(source, source.arguments(opening)[0], f"hip_compat::FirstMember<{made}>::of")
    return replace(header, title=_TITLE, edits=(*header.edits, *edits))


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
