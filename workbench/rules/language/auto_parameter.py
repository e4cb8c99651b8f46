import re

from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.execution_spaces import Head
from workbench.rules.api.locating import match_near
from workbench.rules.api.rule import Failure, Rule

_TITLE = "Write functions with auto parameters as templates"
_AUTO = re.compile(r"\b(auto)\b(?:\s|const\b|[&*])*(\.\.\.)?\s*(\w*)")
_TEMPLATE_HEAD = re.compile(r"\btemplate\s*<(?:[^<>]|<[^<>]*>)+(?=>\s*\Z)")


class AutoParameter(Rule):
    name = "auto-parameter"
    title = "`auto` parameters before C++20"
    commit_title = _TITLE
    explanation = (
        "nvcc and g++ accept `auto` as the type of a parameter in any standard, and clang only from C++20. "
        "It is short for a template, which all of them accept."
    )
    examples = (
        Failure(
            "A plain function, a template and a declaration",
            """
            static int apply(int (*scale)(int), auto &&work, const auto &...more) { return work(more...); } // <- here
            template <int Times> int repeat(auto work);
            int three() { return apply(nullptr, [](int n) { return n; }, 3); }
            """,
            files={"Makefile": "main.o:\n\thipcc -std=c++17 --offload-arch=gfx90a -c main.cu\n"},
            becomes=(
                "template <class WorkType, class... MoreType>\n"
                "static int apply(int (*scale)(int), WorkType &&work, const MoreType &...more)"
            ),
        ),
        Failure("A member", "struct Cell { auto value = 1; };\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not error.message.startswith("'auto' not allowed in function prototype") or error.is_in_library:
            return None
        found = match_near(context, error.location, r"\bauto\b")
        edits = _as_template(found[0], found[1].start()) if found else ()
        fix = Fix(_TITLE, Safety.SAFE, edits) if edits else None
        return self.finding(error.location, "a parameter's type is `auto`, which needs C++20", fix)


def _as_template(source: SourceFile, offset: int) -> tuple[Edit, ...]:
    """For the function that has a parameter there."""
    code, head = source.statements, Head.at(source, offset)
    openings = (at for at in range(head.start, offset) if code[at] == "(" and (source.closing(at) or 0) > offset)
    if source.directive_at(offset) or (opening := next(openings, None)) is None:
        return ()
    edits, types = [], []
    for number, (start, end) in enumerate(source.arguments(opening), 1):
        if (auto := _AUTO.search(code, start, end)) and "=" not in code[start : auto.start()]:
            name = f"{auto[3].title().replace('_', '')}Type" if auto[3] else f"Type{number}"
            if re.search(rf"\b{name}\b", source.code[head.start : head.start + 5000]):
                return ()
            edits.append(source.edit(*auto.span(1), name))
            types.append(f"class{auto[2] or ''} {name}")
    earlier = _TEMPLATE_HEAD.search(code, code.rfind(";", 0, head.start) + 1, head.start)
    if earlier is None:
        line = f"template <{', '.join(types)}>\n{source.indent_at(head.start)}"
        return (*edits, source.edit(head.start, head.start, line))
    # In a member's definition outside its class, that head may be the class's.
    is_the_functions = not re.search(r">\s*::", code[head.start : opening])
    return (*edits, source.edit(earlier.end(), earlier.end(), f", {', '.join(types)}")) if is_the_functions else ()
