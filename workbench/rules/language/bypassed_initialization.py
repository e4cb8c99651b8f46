import re

from workbench.cxx.functions import end_of_expression
from workbench.cxx.tokens import Position
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.toolchain.diagnostic import Step

_TITLE = "Assign the variables that a jump passes"
_PLAIN_TYPE = re.compile(r"\s*(?:(?:const\s+)?[\w:<>, ]+\*\s*|(?!const|auto|static)[\w:<> ]+\s)\s*")


class BypassedInitialization(Rule):
    name = "bypassed-initialization"
    title = "Jumps past an initialization"
    commit_title = _TITLE
    explanation = (
        "C++ forbids a `goto` or a `case` to enter the scope of an initialized variable, and nvcc only warns. A "
        "variable that is declared and then assigned may be passed. Otherwise, put braces around its scope."
    )
    examples = (
        Failure(
            "A case and a goto",
            """
            int checked(int size, const char *name) {
              switch (size) {
                case 0:
                  const char *rest = name + 1;
                  return *rest;
                case 1:
                  goto done; // <- here
              }
              int doubled = 2 * size;
              size += doubled;
            done:
              return size;
            }
            """,
            becomes="int doubled;\n  doubled = 2 * size;",
        ),
        Failure("A label that is missing", "void leave() { goto done; }\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not re.search(r"cannot jump from (?:this goto|switch)", error.message):
            return None
        passed = (each.location for each in error.steps(Step.NOTE) if "jump bypasses" in each.frame.message)
        splits = [(name := position_of(context, each)) and _split(name) for each in passed]
        edits = tuple(filter(None, splits))
        fix = Fix(_TITLE, Safety.SAFE, edits) if edits and all(splits) else None
        return self.finding(error.location, error.message, fix)


def _split(name: Position) -> Edit | None:
    """Only for one variable that can be assigned."""
    source, code = name.source, name.source.statements
    declared = re.compile(r"(\w+)(?=\s*=(?!\s*\{))").match(code, name.offset)
    before = re.search(r"(?:[;{}]|(?<!:):(?!:))((?:[^;{}:]|::)*)\Z", code[max(name.offset - 200, 0) : name.offset])
    if not (declared and before and _PLAIN_TYPE.fullmatch(before[1])):
        return None
    if not code[end_of_expression(source, declared.end()) :].lstrip().startswith(";"):
        return None
    return source.edit(declared.end(), declared.end(), f";\n{source.indent_at(name.offset)}{declared[1]}")
