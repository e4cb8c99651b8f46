"""Tells, from tokens alone, statements that change no result."""

import re

_UNUSED = r"\(\s*void\s*\)\s*\(?\s*\w+\s*\)?|(?:static_cast<\s*void\s*>|\b(?:\w*UNUSED\w*|unused))\s*\([\w\s,]*\)"
_REPORTS = r"\b(?:\w*printf|\w*assert|__syncwarp|__builtin_assume)\s*\([^;]*"
_INERT = re.compile(rf"(?m)^\s*#.*|(?:{_UNUSED}|{_REPORTS})\s*;|[\s;{{}}]")
# What a kernel does before its work: it finds its place, and leaves if that is outside the data.
_PREPARES = re.compile(
    r"(?<![\w.>\]])(?!else\b|return\b|do\b)\w[\w:<> \t]*[\s*&]+\w+\s*(?:\[[^;=]*\])?(?:=(?![^;]*\w\s*\()[^;]*)?;"
    r"|(?:\bif\s*\([^;{}]*\)\s*\{?\s*)?\b(?:return|__trap\s*\(\s*\)|__syncthreads\s*\(\s*\))\s*;"
)


def does_nothing(statements: str) -> bool:
    """Apart from printing, asserting, and marking names as unused."""
    return not _INERT.sub("", statements)


def stores_nothing(statements: str) -> bool:
    """It may also declare variables without calls, and return."""
    return does_nothing(_PREPARES.sub(";", statements))
