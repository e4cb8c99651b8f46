import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_OPENING = re.compile(r"<[ \t]*<[ \t]*<")
_CLOSING_OR_BRACKET = re.compile(r">[ \t]*>[ \t]*>(?=[\s\\]*\()|[();]")


class SpacedLaunch(Rule):
    name = "spaced-launch"
    title = "Spaces in launch brackets"
    commit_title = "Close the gaps in kernel launch brackets"
    symptom = r"expected|invalid operands|overloaded function|global function|comparison"
    explanation = (
        "nvcc accepts `<< <` and `>> >`, which editors make of a kernel launch when they format it. "
        "clang reads them as shifts and comparisons. Closed up, they mean the same to both."
    )
    examples = (
        Example(
            "Both brackets, or only one",
            """
            #include <cuda_runtime.h>
            template <class T> __global__ void fill(T *cells) { cells[threadIdx.x] = 1; }
            void start(int *cells, int count) {
              fill<int> << <(count >> 5) + 1, 32 >> > (cells); // <- here
              fill<<<1, count>> >(cells); // <- here
            }
            """,
            becomes="fill<int> <<<(count >> 5) + 1, 32>>>(cells);\n  fill<<<1, count>>>(cells);",
        ),
        Example(
            "A friend operator, and nested templates",
            """
            #include <ostream>
            #include <vector>
            template <class T> struct Box;
            template <class T> std::ostream &operator<<(std::ostream &, const Box<T> &);
            template <class T> struct Box { friend std::ostream &operator<< <T>(std::ostream &, const Box &); };
            auto cube = std::vector<std::vector<std::vector<int> > >(3);
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        code = source.code
        for opening in _OPENING.finditer(code):
            closing = _closing(code, opening.end())
            if closing is None or code[max(opening.start() - 20, 0) : opening.start()].rstrip().endswith("operator"):
                continue
            if spaced := [bracket[0] for bracket in (opening, closing) if len(bracket[0]) > 3]:
                fix = Fix(self.commit_subject(context.style), Safety.SAFE, _closed_up(source, opening, closing))
                yield self.finding(source.location(opening.start()), f"`{spaced[0]}` in a kernel launch", fix)


def _closing(code: str, start: int) -> re.Match[str] | None:
    depth = 0
    for match in _CLOSING_OR_BRACKET.finditer(code, start):
        depth += (match[0] == "(") - (match[0] == ")")
        if depth < 0 or match[0] == ";":
            return None
        if depth == 0 and match[0][0] == ">":
            return match
    return None


def _closed_up(source: SourceFile, opening: re.Match[str], closing: re.Match[str]) -> tuple[Edit, ...]:
    """The spaces that came with the gaps go too. A comment in a gap moves inside the brackets."""
    text = source.text
    before = re.search(r"(?<=\w)[ \t]*\Z|\Z", text[max(opening.start() - 9, 0) : opening.start()])
    inside = text[opening.end() : closing.start()]
    # An author who pads the inside on the left wants it on the right too, and `> >>>` needs its space.
    keeps_space = inside[:1].isspace() or inside.rstrip().endswith(">") or "\n" in inside[len(inside.rstrip()) :]
    padding = 0 if keeps_space else len(inside) - len(inside.rstrip())
    remarks = [" ".join(re.findall(r"/\*.*?\*/", text[slice(*bracket.span())])) for bracket in (opening, closing)]
    return (
        source.edit(opening.start() - len(before[0] if before else ""), opening.end(), "<<<" + remarks[0]),
        source.edit(
            closing.start() - padding, closing.end() + text.startswith(" (", closing.end()), remarks[1] + ">>>"
        ),
    )
