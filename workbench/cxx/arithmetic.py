"""C's integer expressions, for #if lines and named constants."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

Lookup = Callable[[str], int | None]  # is also asked for `defined NAME`

_TOKEN = re.compile(r"defined\s*\(\s*\w+\s*\)|defined\s+\w+|\w[\w']*(?:(?:::|\.)\w+)*|<<|>>|[<>=!]=|&&|\|\||[^\s\\]")
_CAST = re.compile(r"\(\s*(?:(?:unsigned|int|long|size_t|u?int\d*(?:_t)?)\s*)+\)|\bstatic_cast\s*<[\w\s:]*>")
_SIZE_OF = re.compile(r"sizeof\s*\(\s*(\w+)\s*\)")
_NUMBER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|\d+)[uUlL]*")
_LEVELS = (
    ["||"],
    ["&&"],
    ["|"],
    ["^"],
    ["&"],
    ["==", "!="],
    ["<", ">", "<=", ">="],
    ["<<", ">>"],
    ["+", "-"],
    ["*", "/", "%"],
)
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs}
_BINARY: dict[str, Callable[[int, int], int | None]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "<<": lambda a, b: a << b if 0 <= b < 64 else None,
    ">>": lambda a, b: a >> b if 0 <= b < 64 else None,
    "+": operator.add,
    "-": operator.sub,
    "*": lambda a, b: a * b if abs(a * b) < 2**64 else None,
    "/": lambda a, b: (abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)) if b else None,
    "%": lambda a, b: (abs(a) % abs(b) * (-1 if a < 0 else 1)) if b else None,
}
_UNARY: dict[str, Callable[[int], int]] = {"!": operator.not_, "~": operator.invert, "-": operator.neg, "+": int}
_SIZES = {"char": 1, "short": 2, "half": 2, "__half": 2, "int": 4, "unsigned": 4, "float": 4, "double": 8, "float4": 16}
_MAX_TOKENS = 200


@lru_cache(maxsize=1024)
def _tokens_backwards(expression: str) -> list[str]:
    expression = _SIZE_OF.sub(lambda size: str(_SIZES.get(size[1], "unknown")), expression)
    return _TOKEN.findall(_CAST.sub("", expression))[::-1]


def value_of(expression: str, lookup: Lookup) -> int | None:
    """None where it depends on an unknown name, or is no such expression."""
    tokens = list(_tokens_backwards(expression))
    try:
        value = _conditional(tokens, lookup) if len(tokens) <= _MAX_TOKENS else None
    except (IndexError, ValueError):
        return None
    return None if tokens or value is None else int(value)


def _expect(tokens: list[str], wanted: str) -> None:
    if tokens.pop() != wanted:
        raise ValueError(wanted)


def _conditional(tokens: list[str], lookup: Lookup) -> int | None:
    test = _binary(tokens, lookup, 0)
    if tokens[-1:] != ["?"]:
        return test
    tokens.pop()
    chosen = _conditional(tokens, lookup)
    _expect(tokens, ":")
    other = _conditional(tokens, lookup)
    return None if test is None else chosen if test else other


def _binary(tokens: list[str], lookup: Lookup, lowest: int) -> int | None:
    left = _operand(tokens, lookup)
    while tokens and _PRECEDENCE.get(tokens[-1], -1) >= lowest:
        sign = tokens.pop()
        right = _binary(tokens, lookup, _PRECEDENCE[sign] + 1)
        if sign in ("&&", "||"):
            decisive, truths = sign == "||", [None if side is None else bool(side) for side in (left, right)]
            left = decisive if decisive in truths else None if None in truths else not decisive
        else:
            left = None if left is None or right is None else _BINARY[sign](left, right)
    return left


def _operand(tokens: list[str], lookup: Lookup) -> int | None:
    token = tokens.pop()
    if token in _UNARY:
        value = _operand(tokens, lookup)
        return None if value is None else _UNARY[token](value)
    if token == "(":
        value = _conditional(tokens, lookup)
        _expect(tokens, ")")
        return value
    if token.isidentifier() and tokens[-1:] != ["("]:
        return lookup(token)
    if number := _NUMBER.fullmatch(token.replace("'", "")):
        return int(number[1], 8 if re.fullmatch(r"0\d+", number[1]) else 0)
    if not re.match(r"\w", token):
        raise ValueError(token)
    depth = 0
    while tokens[-1:] == ["("] or depth:  # a call, such as __has_include(...)
        depth += {"(": 1, ")": -1}.get(tokens.pop(), 0)
        token = ""
    return lookup(" ".join(re.findall(r"[\w:.]+", token))) if token else None
