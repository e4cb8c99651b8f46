import re
from typing import Any

from workbench.cxx.unit import ParsedUnit
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.parsing import parse
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

# Another name is clang's guess at a typo. In code that nvcc compiles, such a guess is always wrong.
_NO_NAME = re.compile(r"(?:\W|typename|template|this|struct|class|enum|union|const|static|operator)*")


class ClangFixIt(Rule):
    name = "clang-fix-it"
    title = "What clang knows how to mend"
    stage = Stage.FALLBACK
    after = ("stricter-clang",)
    explanation = (
        "With some errors, clang gives the edit that it has assumed in order to go on. It is offered where it only "
        "adds or removes keywords and punctuation."
    )
    examples = (
        Failure(
            "A specialization without its head",
            """
            template <class T> struct Limits { static const int most; };
            const int Limits<char>::most = 127; // <- here
            """,
            becomes="template<> const int Limits<char>::most",
        ),
        Failure("A name that is nearly another", "int length;\nint twice() { return 2 * lenght; }\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        place, path = error.frames[0].location if error.diagnostic.place else None, error.unit
        if place is None or path is None or "did you mean" in error.message or error.message.startswith("expected"):
            return None
        unit = context.once(("fix-its", path), lambda: parse(path, context, is_precompiled=True))
        for said in unit.errors(unit.host) if unit else ():
            source = unit and unit.source_at(said.location)
            is_it = source and (source.path, said.location.line) == (place.path, place.line)
            if unit and is_it and error.message.startswith(said.spelling) and (edits := _edits(unit, said)):
                look_at = "The edit is clang's own."
                fix = Fix(f"Mend as clang advises: {said.spelling[:60]}", Safety.REVIEW, edits, look_at=look_at)
                return self.finding(place, error.message, fix)
        return None


def _edits(unit: ParsedUnit, diagnostic: Any) -> tuple[Edit, ...]:
    edits = []
    for hint in diagnostic.fixits:
        start, end = unit.position_at(hint.range.start), unit.position_at(hint.range.end)
        if not (start and end and _NO_NAME.fullmatch(hint.value)):
            return ()
        edits.append(start.source.edit(start.offset, end.offset, hint.value))
    return tuple(edits)
