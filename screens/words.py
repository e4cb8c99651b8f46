"""Text for people, wherever it is shown."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the first screen does not wait for the engine
    from workbench.model import Finding
    from workbench.session.verifying import VerifyPlan

# Control characters, bytes that are not UTF-8, and marks that reorder text or break a line.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufeff]")


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    return "" if code == 0xFEFF else chr(0x2400 + code) if code < 0x20 else "\ufffd"


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def printable(line: str) -> str:
    """One line of somebody's text, which can no longer control a terminal."""
    return _UNSAFE.sub(_visible, line).expandtabs(4)


def printable_lines(text: str) -> str:
    lines = text.split("\n")
    return text if "".join(lines).isprintable() else "\n".join(map(printable, lines))


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("x", "ch")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def sentence(phrase: str) -> str:
    """Names keep their case, also a path or an identifier that begins it."""
    is_word = re.match(r"[a-z]+(?:[:,]? |\Z)", phrase)
    return f"{phrase[0].upper() if is_word else phrase[0]}{phrase[1:]}."


def risk_of(why_unconfined: str) -> str:
    """For the end of a question about running the repository's code."""
    return f" It can change any of your files, as {why_unconfined}." if why_unconfined else ""


def verify_question(plan: "VerifyPlan") -> str:
    what = f"`{plan.command}`" if plan.command else "its tests, or else its one program"
    check = f", then `{plan.check}`" if plan.check else ""
    return f"Build copies of the project with `{plan.build.command}`, and run {what}{check}?"


def fix_kind(finding: "Finding") -> str:
    return finding.fix.safety.value if finding.fix else "manual"
