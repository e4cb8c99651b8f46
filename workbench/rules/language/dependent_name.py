import re

from workbench.build.errors import BuildError
from workbench.model import Finding, Fix, Safety
from workbench.rules.context import Context
from workbench.rules.places import match_in_frames
from workbench.rules.rule import Failure, Rule

_TEMPLATE = re.compile(r"'template' keyword (?:to treat|prior to dependent template name) '(?:.*::)?(\w+)'")
_TYPENAME = re.compile(
    r"missing 'typename' prior to dependent type (?:name|template)|template argument for template type parameter must be a type"
)
_BASE_MEMBER = re.compile(r"explicit qualification required to use member '(\w+)' from dependent base")
_UNDECLARED = re.compile(r"use of undeclared identifier '(\w+)'")
_QUALIFIED = r"(?<![\w:>])(?:\w+\s*(?:<[^;(){}]*?>)?\s*::\s*)+\w+"
# `T::get<2>(x)` without the keyword reads as two comparisons, and clang complains only of what follows from that.
_MEMBER_TEMPLATE_CALL = r"(?:>\s*::|\.|->)\s*(\w+)\s*<[\w\s:,]+>\s*\("
_MISREAD = re.compile(
    r"expected expression|non-static member function must be called|overloaded function could not be resolved"
)


class DependentName(Rule):
    name = "dependent-name"
    title = "Dependent names in templates"
    order = 45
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
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.is_in_library:
            return None
        in_base = _UNDECLARED.search(error.message) if "dependent base" in error.diagnostic.full_text else None
        safety, look_at = Safety.SAFE, ""
        if named := _TEMPLATE.search(error.message):
            keyword, pattern = "template ", rf"(?:::|\.|->)\s*({named[1]})\s*<"
        elif _TYPENAME.search(error.message):
            keyword, pattern = "typename ", rf"({_QUALIFIED})"
        elif named := _BASE_MEMBER.search(error.message) or in_base:
            keyword, pattern = "this->", rf"(?<![\w.>:])({named[1]})\b"
        elif _MISREAD.search(error.message):
            keyword, pattern = "template ", _MEMBER_TEMPLATE_CALL
            safety, look_at = Safety.REVIEW, "Check that this is a call of a member template."
        else:
            return None
        found = match_in_frames(context, error, pattern)
        if found is None:
            return None if look_at else self.finding(error.location, error.message)
        source, match = found
        name = " ".join(match[1].split())
        fix = Fix(
            f"Write {keyword}{name}", safety, (source.edit(match.start(1), match.start(1), keyword),), look_at=look_at
        )
        return self.finding(source.location(match.start(1)), f"{name} needs `{keyword.strip()}` before it", fix)
