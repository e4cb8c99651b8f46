"""Function definitions and operands, from tokens alone: for edits in code that does not compile."""

import re
import string
from bisect import bisect_right
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from workbench.cxx.tokens import SourceFile

_PUNCTUATION = re.compile(r"[{};(]")
_NEXT_PUNCTUATION = re.compile(r"[^{};(]*+.")
_WORD_CHARACTERS = string.ascii_letters + string.digits + "_"
_NAME = re.compile(
    r"(operator\s*(?:\(\s*\)|[^\w\s(]+|\s[\w:\s*&]+)|[A-Za-z_]\w*)\s*(?:<(?:[^<>(){};]|<[^<>(){};]*>)*>\s*)?\Z"
)
_NOT_THE_NAME = re.compile(r"__\w+__|__declspec|alignas|decltype|noexcept|throw|requires|sizeof")
_OPENS_A_SCOPE = re.compile(r'\b(?:namespace|struct|class|union)\b|extern\s*"')
_LEADING_SPACE = re.compile(r"\s*(?:(?:public|private|protected)\s*:\s*)?")
_GOES_ON = re.compile(r"\s*else\b|(?<=\})\s*[;,]")
_DO = re.compile(r"\s*do\b")
_ENDS_A_DO = re.compile(r"\bwhile\s*\([^;]*;\Z")
ON_THE_DEVICE = re.compile(r"\b__(?:global|device)__\b")
_DEVICE_HEAD = re.compile(r"__(?:global|device)__(?:[^{;(]++|\([^()]*+\))*+.")
_POSTFIX = re.compile(r"\s*(?:(?:\.|->|::)\s*\w+|(?P<bracket>[(\[]))")


class Function(NamedTuple):
    name: str
    start: int  # of the declaration, with its template head
    name_at: int
    parameters_at: int  # the opening bracket
    body_at: int  # the opening brace
    end: int  # after the closing brace

    def head(self, source: SourceFile) -> str:
        return source.statements[self.start : self.body_at]

    def has_conditional_lines(self, source: SourceFile) -> bool:
        return any(self.body_at < each.start < self.end and each.keyword == "endif" for each in source.directives)


def functions_of(source: SourceFile) -> list[Function]:
    return source.derive(find_functions)


def function_holding(source: SourceFile, offset: int) -> Function | None:
    functions = functions_of(source)
    index = bisect_right(functions, offset, key=attrgetter("start")) - 1
    return functions[index] if index >= 0 and offset < functions[index].end else None


def device_function_at(source: SourceFile, line: int) -> Function | None:
    function = function_holding(source, max(source.line_span(line)[1] - 2, 0))
    return function if function and ON_THE_DEVICE.search(function.head(source)) else None


def may_be_on_device(source: SourceFile, offset: int) -> bool:
    """A quick test that spares finding all functions, and errs towards yes."""
    starts, ends = source.derive(_device_bodies)
    return offset < ends[bisect_right(starts, offset)]


def _device_bodies(source: SourceFile) -> tuple[list[int], list[int]]:
    """Where they start, and how far those before each reach."""
    code = source.statements
    heads = [each for each in _DEVICE_HEAD.finditer(code) if not each[0].endswith(";")]
    ends = (_closing_brace(code, each.end() - 1) if each[0].endswith("{") else len(code) for each in heads)
    return [each.start() for each in heads], list(accumulate(ends, max, initial=0))


def find_functions(source: SourceFile) -> list[Function]:
    """Those in namespaces and classes too, but no lambdas."""
    code, found = source.statements, []
    start = at = 0
    named: tuple[str, int, int] | None = None
    while mark := _NEXT_PUNCTUATION.match(code, at):
        at = mark.end()
        sign, opening = code[at - 1], at - 1
        if sign == "(":
            if named is None or named[0].isupper() or named[0] == "operator":  # capitals may be a macro's
                name = _name_before(code, max(start, opening - 200), opening)
                if name and not _NOT_THE_NAME.fullmatch(name[1]):
                    named = name[1].strip(), name.start(), opening
            at = (source.closing(opening) or opening) + 1
            continue
        if sign == "{" and (named or not _OPENS_A_SCOPE.search(code, start, opening)):
            at = _closing_brace(code, opening)
            if named and (space := _LEADING_SPACE.match(code, start)):
                found.append(Function(named[0], space.end(), named[1], named[2], opening, at))
        start, named = at, None
    return found


def _name_before(code: str, start: int, end: int) -> re.Match[str] | None:
    """A search from the far end is slow, and only an operator or template arguments need one."""
    head = code[start:end].rstrip()
    is_plain = "operator" not in head and not head.endswith(">")
    return _NAME.search(code, start + len(head.rstrip(_WORD_CHARACTERS)) * is_plain, end)


def _closing_brace(code: str, opening: int) -> int:
    depth, at = 0, opening
    while end := code.find("}", at) + 1:
        depth += code.count("{", at, end) - 1
        if depth == 0:
            return end
        at = end
    return len(code)


def operand_from(source: SourceFile, start: int) -> tuple[int, int] | None:
    """The span of a name with its calls, subscripts and members, or of a bracketed expression."""
    first = re.compile(r"\s*(?P<operand>[*&-]?(?:[\w.]+|(?=\()))").match(source.code, start)
    if first is None:
        return None
    end = first.end()
    while postfix := _POSTFIX.match(source.code, end):
        closing = source.closing(postfix.start("bracket")) if postfix["bracket"] else postfix.end() - 1
        if closing is None:
            return None
        end = closing + 1
    return first.start("operand"), end


def operand_before(source: SourceFile, end: int) -> tuple[int, int] | None:
    end = len(source.code[:end].rstrip())
    line_start = source.code.rfind("\n", 0, end) + 1
    starts = (line_start + match.start() for match in re.finditer(r"(?<![\w.)\]])[\w(]", source.code[line_start:end]))
    return next((span for start in starts if (span := operand_from(source, start)) == (start, end)), None)


def is_in_template(source: SourceFile, offset: int) -> bool:
    """There, one piece of text serves many types."""
    heads = re.compile(r"\btemplate\s*<[^{};]*\{").finditer(source.statements, 0, offset)
    return any(_closing_brace(source.statements, head.end() - 1) > offset for head in heads)


def is_generic(source: SourceFile, offset: int) -> bool:
    """In a template or a macro, where another instance of the same text may have other types."""
    return source.directive_at(offset) is not None or is_in_template(source, offset)


def statements_spanning(source: SourceFile, first: int, last: int) -> list[tuple[int, int]]:
    """Those of the innermost block with both offsets, from the one that holds the first to the one with the last."""
    code, opening = source.statements, first
    while (opening := code.rfind("{", 0, opening)) >= 0 and (closing := _closing_brace(code, opening) - 1) <= last:
        pass
    spans, start, at = [], opening + 1, opening + 1
    while opening >= 0 and (mark := _PUNCTUATION.search(code, at, closing)):
        at = (source.closing(mark.start()) or mark.start()) + 1 if mark[0] in "({" else mark.end()
        goes_on = _GOES_ON.match(code, at) or (_DO.match(code, start) and not _ENDS_A_DO.search(code, start, at))
        if mark[0] != "(" and not goes_on:
            spans.append((at - len(code[start:at].lstrip()), at))
            start = at
    return [(start, end) for start, end in spans if end > first and start <= last]


def end_of_expression(source: SourceFile, start: int, operators: str = "(?!)") -> int:
    """At a comma, a semicolon, a bracket that it has not opened, or a match of `operators`."""
    marks, at = re.compile(rf"[(\[{{]|::|[,;)\]}}]|{operators}"), start
    while (mark := marks.search(source.code, at)) and mark[0] in ("(", "[", "{", "::"):
        at = mark.end() if mark[0] == "::" else (source.closing(mark.start()) or mark.start()) + 1
    return start + len(source.code[start : mark.start() if mark else len(source.code)].rstrip())


def before_enclosing_bracket(code: str) -> str | None:
    """Of the statement that this code ends in: what precedes the innermost round bracket that is still open."""
    statement, depth = re.split(r"[;{}]", code)[-1], 0
    for at in reversed(range(len(statement))):
        depth += (statement[at] == ")") - (statement[at] == "(")
        if depth < 0:
            return statement[:at]
    return None
