"""Tells, from tokens alone, a name that the project declares from one that it only uses."""

import re

from workbench.cxx.tokens import SourceFile

_LOOK_BACK = 200
_STARTS_AN_EXPRESSION = {"return", "case", "else", "do", "throw", "new", "delete", "sizeof", "goto", "not", "and", "or"}
_NAMES_NO_TYPE = {"const", "volatile", "static", "extern", "inline", "typedef", "typename", "using", "constexpr"}
_TAGS = {"struct", "class", "union", "enum", "namespace"}
_SURELY_A_TYPE = re.compile(r"\b(?:void|bool|char|short|int|long|float|double|unsigned|auto|const|struct|\w+_t)\b")
_TYPE_AND_STARS = re.compile(r"[\w:\s]*\w\s*(?:<[\w:\s<>,*]*>)?[\s*&]*(?:const\s*)?")
_MACRO_HEAD = re.compile(r"\s*(\w+)(?:\([^)]*\))?")
_ENUMERATOR_LIST = re.compile(r"\benum\b[\w\s:]*\{(?:[^{}]*,)?\s*\Z")
_NEXT_CHARACTER = re.compile(r"[\s\\]*(.?)", re.DOTALL)
_BODY = re.compile(r"\s*(?:const\s*|noexcept\s*)*\{")


def is_member(source: SourceFile, start: int) -> bool:
    """Whether the name at `start` is looked up in an object, a class or a namespace."""
    before = source.code[max(start - 60, 0) : start].rstrip(" \t")
    if before.endswith("::"):
        scope = re.search(r"(\w+|>)\Z", before[:-2])
        return scope is not None and scope[1] not in _STARTS_AN_EXPRESSION
    return before.endswith((".", "->"))


def is_pasted(source: SourceFile, start: int, end: int) -> bool:
    """Whether the token is only a piece of a name that `##` puts together."""
    code = source.code
    return code[max(start - 8, 0) : start].rstrip().endswith("##") or code[end : end + 8].lstrip().startswith("##")


def is_declared_at(source: SourceFile, start: int, end: int) -> bool:
    """Whether the name at start..end is introduced there: a macro, function, type, variable or enumerator."""
    code, floor = source.statements, 0
    if directive := source.directive_at(start):
        head = _MACRO_HEAD.match(source.code, directive.argument_start)
        if directive.keyword != "define" or not head:
            return False
        if start < head.end():
            return True
        code, floor = source.code, head.end()
    following = _NEXT_CHARACTER.match(code, end)
    after = following[1] if following else ""
    if not after or after not in "(=;,)[{}:":
        return False
    if start > floor and code[start - 1] == "(":  # as most uses are: the first argument of a call
        return False
    before = code[max(start - _LOOK_BACK, floor) : start].replace("\\", " ").rstrip()
    if before.endswith(("{", ",")):
        tag = code.rfind("enum", 0, start)
        return after in "=,}" and tag >= 0 and _ENUMERATOR_LIST.match(code, tag, start) is not None
    if before.endswith("}"):
        return after == ";"
    if before.endswith("*") and before[:-1].rstrip().endswith("("):
        return code[end:].lstrip()[1:].lstrip().startswith("(") and after == ")"
    return _follows_a_type(source, before, after, end)


def _follows_a_type(source: SourceFile, before: str, after: str, end: int) -> bool:
    if not before or not (before[-1].isalnum() or before[-1] in "_*&>") or before.endswith(("&&", "->")):
        return False
    opener = max(before.rfind(mark) for mark in ";{}()" + ("" if before.endswith(">") else ","))
    prefix = re.sub(r"\A\s*(?:template\s*<[^<>]*>|\w+\s*:(?!:))", "", before[opener + 1 :]).strip()
    prefix = re.sub(r'"\s*"', "", prefix).strip()  # extern "C"
    words = re.findall(r"\w+", prefix)
    if not _TYPE_AND_STARS.fullmatch(prefix) or _STARTS_AN_EXPRESSION.intersection(words):
        return False
    if "operator" in words:  # a conversion is named for a type that exists
        return False
    if words[-1] in _TAGS and prefix[-1] not in "*&":
        return after in "{:="
    if words == ["using"]:
        return after == "="
    types = [word for word in words if word not in _NAMES_NO_TYPE and not word.startswith("__")]
    if not types or after == ":":
        return False
    if prefix[-1] in "*&>" and opener >= 0 and before[opener] in "(,)":
        return _SURELY_A_TYPE.search(prefix) is not None  # or else `flags & name`
    if after == "(" and all(word.isupper() for word in types):
        # `TIMER_START name(x);` is a call after a macro. Only a body makes it a definition.
        closing = source.closing(source.code.index("(", end))
        return closing is not None and _BODY.match(source.code, closing + 1) is not None
    return True
