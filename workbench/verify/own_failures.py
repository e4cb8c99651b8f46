"""Finds a line in which a program says that it has failed. It only ever casts doubt, so it may go by words."""

import re
from collections.abc import Iterable

from workbench.triage.logs.lines import without_escapes

_SAYS_SO = re.compile(
    r"(?i:\b(?:fail(?:ed|ures?|s)?|mismatch(?:es|ed)?|incorrect|wrong|not ok"
    r"|(?:not|\w+n't) (?:\w+ )?(?:match|pass|passed|correct|agree))\b(?![-_=]\w)"
    r"|\berror\s*[:!]\s*(?!nan\b|inf\b)[a-z(\[]|\b[1-9]\d* errors\b|\berrors\W+[1-9]\d*\b(?![.e]\d))"
    r"|\bERROR\b(?![\s:=(]*[-+.\d])"
)
_DENIED_BEFORE = re.compile(r"(?i)(?:(?<![\w.])0|\b(?:no|none|zero|without|expected(?: to)?))\s+(?:\w+\s+){0,2}\Z")
_DENIED_AFTER = re.compile(r"(?i)(?:\s+\w+){0,2}?[\s:=(\]]+(?:0(?:\.0*)?(?![\w.])|none\b|false\b|no\W*\Z)")
_COUNTS_SOME = re.compile(r"\b[1-9]\d*\s+(?:\w+\s+)?\Z|\b(?i:at|index|element)\b")


def _is_failure(line: str) -> bool:
    for said in _SAYS_SO.finditer(line):
        before, after = line[: said.start()][-60:], _DENIED_AFTER.match(line, said.end())
        is_denied_after = after and not (
            _COUNTS_SOME.search(after[0]) or _COUNTS_SOME.search(before.rpartition(":")[2])
        )
        if not (_DENIED_BEFORE.search(before) or is_denied_after):
            return True
    return False


def own_failure(lines: Iterable[str]) -> str:
    return next((line.strip()[:80] for line in map(without_escapes, lines) if _is_failure(line)), "")
