import re

from workbench.cxx.functions import Function
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.execution_spaces import declarations_of
from workbench.rules.api.locating import function_at
from workbench.rules.api.rule import Failure, Rule

_TITLE = "Move default arguments to the first declaration"


class DefaultArgument(Rule):
    name = "default-argument"
    title = "Default arguments on a template's definition"
    commit_title = _TITLE
    explanation = (
        "A template's default arguments belong on its first declaration. nvcc also takes them on a later definition."
    )
    examples = (
        Failure(
            "A member, beside an overload",
            """
            template <class T> struct Row {
              T sum(int first, int);
              T sum(const T *others, int count);
            };
            template <class T> T Row<T>::sum(int first = 0, int step = 1) { return first + step; } // <- here
            int total() { return Row<int>().sum(); }
            """,
            becomes="T sum(int first = 0, int = 1);",
        ),
        Failure(
            "A function",
            """
            template <class T> T scaled(T value, int by);
            template <class T> T scaled(T value, int by = 2) { return value * by; } // <- here
            int four() { return scaled(2); }
            """,
            becomes="int by = 2);\ntemplate <class T> T scaled(T value, int by) {",
        ),
        Failure("One that is given twice", "int scaled(int by = 2);\nint scaled(int by = 2) { return by; }\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if "default arguments cannot be added to" not in error.message:
            return None
        found = function_at(context, error.location)
        edits = tuple(_moved(*found, context)) if found else ()
        look_at = "Calls above the definition now see the defaults too."
        fix = Fix(_TITLE, Safety.REVIEW, edits, look_at=look_at) if edits else None
        return self.finding(error.location, error.message, fix)


def _type_of(parameter: str) -> list[str]:
    """Its tokens, without the default and the name."""
    tokens = re.findall(r"\w+|\S", parameter.partition("=")[0])
    return tokens[:-1] if len(tokens) > 1 and tokens[-1].isidentifier() else tokens


def _moved(source: SourceFile, function: Function, context: Context) -> list[Edit]:
    own = source.arguments(function.parameters_at)
    lists = (
        (head.source, head.source.arguments(head.source.code.index("(", head.name_at)))
        for head in declarations_of(source, function, context)
    )
    fitting = [(other, spans) for other, spans in lists if len(spans) == len(own)]
    if len(fitting) > 1:
        types = [_type_of(source.code[slice(*span)]) for span in own]
        fitting = [each for each in fitting if [_type_of(each[0].code[slice(*span)]) for span in each[1]] == types]
    if len(fitting) != 1:
        return []
    (other, spans), edits = fitting[0], []
    for (start, end), (_, declared_end) in zip(own, spans, strict=True):
        if default := re.compile(r"\s*=\s*").search(source.code, start, end):
            edits.append(source.edit(default.start(), end, ""))
            edits.append(other.edit(declared_end, declared_end, f" = {source.text[default.end() : end]}"))
    return edits
