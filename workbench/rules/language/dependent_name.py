import re

from workbench.cxx.functions import is_in_template
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames, position_of
from workbench.rules.api.rule import Failure, Rule

_TEMPLATE = re.compile(r"'template' keyword (?:to treat|prior to dependent template name) '(?:.*::)?(\w+)'")
_TYPENAME = re.compile(
    r"missing 'typename' prior to dependent type (?:name|template)"
    r"|template argument for template type parameter must be a type"
)
_BASE_MEMBER = re.compile(r"explicit qualification required to use member '(\w+)' from dependent base")
_UNDECLARED = re.compile(r"use of undeclared identifier '(\w+)'")
_DERIVED = re.compile(r"\b(?:struct|class)\s+\w+\s*:([^;{]*)\{")
_QUALIFIED = r"(?<![\w:>])(?:\w+\s*(?:<[^;(){}]*?>)?\s*::\s*)+\w+"
# `T::get<2>(x)` without the keyword reads as two comparisons, and clang complains only of what follows from that.
_MEMBER_TEMPLATE_CALL = r"(?:>\s*::|\.|->)\s*(\w+)\s*<[\w\s:,]+>\s*\("
_MISREAD = re.compile(
    r"expected expression|non-static member function must be called|overloaded function could not be resolved"
)


class DependentName(Rule):
    name = "dependent-name"
    title = "Dependent names in templates"
    explanation = (
        "In a template, the standard wants `typename` before a dependent type, `template` before a dependent member "
        "template, and `this->` before a member of a dependent base. nvcc often does without; both accept them."
    )
    examples = (
        Failure(
            "All three",
            """
            #include <hip/hip_runtime.h>
            template <class T> struct Units {
              using Count = T;
              template <int By> __device__ T scaled(T value) { return value * By; }
              __device__ T one() { return 1; }
            };
            template <class T> struct Dozens : Units<T> {
              __device__ T of(Units<T> units) {
                Units<T>::Count some = one(); // <- here
                return units.scaled<12>(some);
              }
            };
            __global__ void count(int *out) { *out = Dozens<int>().of({}); }
            """,
            becomes="typename Units<T>::Count some = this->one();\n    return units.template scaled<12>(some);",
        ),
        Failure(
            "A name that the base class lacks too",
            """
            template <class T> struct Units { T one(); };
            template <class T> struct Dozens : Units<T> { T of() { return twelve; } };
            """,
            log="main.cu:2:63: error: use of undeclared identifier 'twelve'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.is_in_library:
            return None
        safety, look_at = Safety.SAFE, ""
        if named := _TEMPLATE.search(error.message):
            keyword, pattern = "template ", rf"(?:::|\.|->)\s*({named[1]})\s*<"
        elif _TYPENAME.search(error.message):
            keyword, pattern = "typename ", rf"({_QUALIFIED})"
        elif named := _BASE_MEMBER.search(error.message) or _undeclared_member(error, context):
            keyword, pattern = "this->", rf"(?<![\w.>:])({named[1]})\b"
        elif error.message.startswith("expected ';' after expression"):
            keyword, pattern = "typename ", rf"({_QUALIFIED})(?=[ \t]+\w+\s*[=;(\[{{,])"
            safety, look_at = Safety.REVIEW, "Check that this names a type."
        elif _MISREAD.search(error.message):
            keyword, pattern = "template ", _MEMBER_TEMPLATE_CALL
            safety, look_at = Safety.REVIEW, "Check that this is a call of a member template."
        else:
            return None
        found = match_in_frames(context, error, pattern)
        if found is None or not is_in_template(found[0], found[1].start()):
            return None if look_at else self.finding(error.location, error.message)
        source, match = found
        name = " ".join(match[1].split())
        fix = Fix(
            f"Write {keyword}{name}", safety, (source.edit(match.start(1), match.start(1), keyword),), look_at=look_at
        )
        return self.finding(source.location(match.start(1)), f"{name} needs `{keyword.strip()}` before it", fix)


def _undeclared_member(error: BuildError, context: Context) -> re.Match[str] | None:
    """An undeclared name that a template's base class declares. clang says so only for some."""
    undeclared, position = _UNDECLARED.search(error.message), position_of(context, error.location)
    if undeclared is None or position is None:
        return None
    if "dependent base" in error.diagnostic.full_text:
        return undeclared
    source, offset = position
    heads = (
        head
        for head in _DERIVED.finditer(source.statements, 0, offset)
        if (source.closing(head.end() - 1) or 0) > offset
    )
    for base in (name for head in heads for name in re.findall(r"(\w+)\s*<", head[1])):
        for other in context.sources(context.graph.closure([error.unit or source.path])):
            for head in re.finditer(rf"\b(?:struct|class)\s+{base}\b[^;{{]*\{{", other.statements):
                body = other.statements[head.end() : other.closing(head.end() - 1)]
                if re.search(rf"[\w>*&]\s+[*&]?{undeclared[1]}\s*[;(=\[{{,]", body):
                    return undeclared
    return None
