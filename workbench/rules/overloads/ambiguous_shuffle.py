import re
from dataclasses import dataclass

from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tokens import Position, SourceFile
from workbench.cxx.unit import Cursor, ParsedUnit, kind_of
from workbench.model import Finding, Fix, Location, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.locating import function_at, match_in_frames
from workbench.rules.api.parsing import parse
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_AMBIGUOUS = re.compile(r"call (?:to|of overloaded) '(__shfl\w*)\W.*is ambiguous")
# Each holds every value of those after it, as far as one type can.
_WIDEST_FIRST = ("double", "long long", "unsigned long long", "long", "unsigned long", "float", "int", "unsigned int")
_TORCH_HALVES = re.compile(r"(?:at|c10|torch)::(?:Half|BFloat16)")
_TORCH_HELPERS = "ATen/cuda/DeviceUtils.cuh"


@dataclass(frozen=True)
class _Class:
    name: str
    conversions: tuple[str, ...] = ()
    definition: Position | None = None
    is_generic: bool = False  # the call is in a template, which other types use too


class AmbiguousShuffle(Rule):
    name = "ambiguous-shuffle"
    title = "Shuffles of a class"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "HIP's shuffles are plain overloads for each number type, and from ROCm 5.6 for __half too. A class that "
        "converts to several of them fits them equally, so the call has to say which conversion is meant."
    )
    examples = (
        Failure(
            "A half-precision class, as deep-learning frameworks have",
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_fp16.h>
            struct Half {
              __half bits;
              __device__ Half(float value) : bits(value) {}
              __device__ operator float() const { return __half2float(bits); }
              __device__ operator __half() const { return bits; }
            };
            __global__ void pass_down(Half *values) {
              values[threadIdx.x] = __shfl_down(values[threadIdx.x], 1); // <- here
            }
            """,
            becomes="__shfl_down(static_cast<float>(values[threadIdx.x]), 1)",
            hip="5.7",
        ),
        Failure(
            "In a template, where a cast would narrow the other types",
            """
            #include <hip/hip_runtime.h>
            struct Money {
              double amount;
              __device__ Money(double amount) : amount(amount) {}
              __device__ operator int() const { return amount; }
              __device__ operator double() const { return amount; }
            };
            template <class T> __global__ void swap_pairs(T *values) {
              values[threadIdx.x] = __shfl_xor(values[threadIdx.x], 1); // <- here
            }
            template __global__ void swap_pairs(Money *);
            """,
            becomes="return Money(__shfl_xor(static_cast<double>(value), rest...));",
        ),
        Failure(
            "A class that converts to no number at all",
            """
            #include <hip/hip_runtime.h>
            struct Pair { int a, b; };
            __global__ void pass(Pair *pair) { *pair = __shfl_down(*pair, 1); }
            """,
            log=(
                "main.cu:3:44: error: no matching function for call to '__shfl_down'\n"
                "/usr/include/hip/amd_detail/amd_warp_functions.h:240:5: note: candidate function not viable: no "
                "known conversion from 'Pair' to 'int' for 1st argument\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (ambiguous := _AMBIGUOUS.search(error.message)):
            return None
        shuffle = ambiguous[1]
        call = match_in_frames(context, error, rf"\b{shuffle}\s*\(")
        arguments = call[0].arguments(call[1].end() - 1) if call else []
        if call is None or len(arguments) <= shuffle.endswith("_sync"):
            return self.finding(error.location, f"{shuffle}'s argument converts to several of its overloads")
        source, value = call[0], arguments[shuffle.endswith("_sync")]
        location = source.location(call[1].start())
        found = _from_types(error, context, source, value[0]) or _from_tokens(context, source, value, location)
        if found is None:
            return self.finding(
                location, f"{shuffle}'s argument converts to several of its overloads", advice="Cast the argument."
            )
        choices = [_with_torch(context, source, call[1], shuffle)] if _TORCH_HALVES.fullmatch(found.name) else []
        choices += _conversions(found, source, value, shuffle)
        kinds = " and ".join(found.conversions) or "several types"
        related = (
            [Related(found.definition.source.location(found.definition.offset), f"{found.name} is defined here")]
            if found.definition
            else []
        )
        message = f"{shuffle} of {found.name}, which converts to {kinds}"
        return self.finding(location, message, related=related, alternatives=filter(None, choices))


def _from_types(error: BuildError, context: Context, source: SourceFile, offset: int) -> _Class | None:
    unit = parse(error.unit or source.path, context)
    cursor = next((cursor for _, cursor in unit.expressions_at([(source.path, offset)])), None) if unit else None
    if unit is None or cursor is None:
        return None
    if cursor.type.get_canonical().kind.name == "RECORD":
        return _describe(unit, cursor.type.get_canonical().get_declaration(), is_generic=False)
    instantiated = " ".join(each.frame.message.partition("<")[2] for each in error.steps(Step.INSTANTIATION)[:1])
    names = re.findall(r"\w+", instantiated.rpartition(">")[0])
    classes = (
        each
        for each in unit.cursors(unit.host)
        if kind_of(each) in ("STRUCT_DECL", "CLASS_DECL") and each.spelling in names
    )
    described = (_describe(unit, each, is_generic=True) for each in classes if each.is_definition())
    return next((each for each in described if each.conversions), None)


def _describe(unit: ParsedUnit, declaration: Cursor, *, is_generic: bool) -> _Class:
    conversions, classes = [], [declaration]
    for each in classes:
        for member in each.get_children():
            if kind_of(member) == "CONVERSION_FUNCTION" and not member.is_explicit_method():
                conversions.append(member.result_type.get_canonical().spelling)
            elif kind_of(member) == "CXX_BASE_SPECIFIER":
                classes.append(member.type.get_canonical().get_declaration())
    name = declaration.spelling if is_generic else declaration.type.spelling
    return _Class(name, tuple(dict.fromkeys(conversions)), unit.written_at(declaration), is_generic)


def _from_tokens(context: Context, source: SourceFile, value: tuple[int, int], location: Location) -> _Class | None:
    """For code whose framework is not installed here: the variable's declared type, through any alias."""
    variable, function = source.code[slice(*value)], function_at(context, location)
    if not variable.isidentifier() or function is None:
        return None
    declared = re.findall(rf"([\w:]+)[\s&]+{variable}\s*[=;,)]", source.code[function[1].start : value[0]])
    if not declared:
        return None
    name = declared[0]
    alias = re.compile(rf"(?:using\s+{name}\s*=|#\s*define\s+{name}\b)\s*([\w:]+)|typedef\s+([\w:]+)\s+{name}\s*;")
    aliased = [one or other for each in context.visible_from(source.path) for one, other in alias.findall(each.code)]
    torch = next(filter(_TORCH_HALVES.fullmatch, [name, *aliased]), None)
    return _Class(torch, ("float", "__half" if torch.endswith("Half") else "its bfloat16 type")) if torch else None


def _with_torch(context: Context, source: SourceFile, call: re.Match[str], shuffle: str) -> Fix | None:
    if shuffle.endswith("_sync"):  # the helpers take their mask last
        return None
    helper = "WARP" + shuffle[1:].upper()
    edits = [source.edit(call.start(), call.start() + len(shuffle), helper)]
    visible = context.visible_from(source.path)
    if not any("DeviceUtils" in include.header for each in visible for include in each.includes):
        earlier = [
            each
            for each in source.directives
            if each.end <= call.start() and each.keyword in ("include", "endif", "define")
        ]
        top = next((each.end for each in earlier if is_unconditional(source, each.end)), source.start)
        edits.append(source.insert_lines(top, f"#include <{_TORCH_HELPERS}>\n"))
    return Fix(
        f"Shuffle with torch's {helper}", Safety.REVIEW, tuple(edits), look_at="It moves the value's bits unchanged."
    )


def _conversions(found: _Class, source: SourceFile, value: tuple[int, int], shuffle: str) -> list[Fix | None]:
    widest = next((kind for kind in _WIDEST_FIRST if kind in found.conversions), None)
    if widest is None:
        return []
    look_at = f"{widest} is the widest of its conversions. Check that it holds every {found.name} exactly."
    if not found.is_generic:
        return [
            Fix(
                f"Shuffle {found.name} as {widest}",
                Safety.REVIEW,
                wrap(source, value, f"static_cast<{widest}>"),
                look_at=look_at,
            )
        ]
    if found.definition is None:
        return []
    header, start = found.definition
    end = header.closing(header.code.index("{", start))
    mask, passed = ("unsigned long long mask, ", "mask, ") if shuffle.endswith("_sync") else ("", "")
    overload = (
        "#ifdef __HIPCC__\n"
        f"template <class... Rest> __device__ {found.name} {shuffle}({mask}{found.name} value, Rest... rest) {{\n"
        f"  using ::{shuffle};\n"
        f"  return {found.name}({shuffle}({passed}static_cast<{widest}>(value), rest...));\n}}\n#endif\n"
    )
    edit = header.insert_lines(header.line_span(header.location(end or start).line)[1], overload)
    return [Fix(f"Add a {shuffle} for {found.name}", Safety.REVIEW, (edit,), look_at=look_at)]
