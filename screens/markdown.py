"""Somebody's text in Markdown, where it stays text."""

import re

from screens.words import printable

_MARKUP = re.compile(r"(?P<name>\b_\w*|\b\w*_\b)|[\\`*<\[\]|@~&]|#(?=\d)|\A#")


def text(value: object) -> str:
    """A name that begins or ends with an underscore reads better as code than escaped."""
    return _MARKUP.sub(lambda found: f"`{found[0]}`" if found["name"] else f"\\{found[0]}", printable(str(value)))


def code(value: object) -> str:
    shown = printable(str(value))
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def prose(sentence: str) -> str:
    """With its commands between backticks as code."""
    return "".join(code(each) if at % 2 else text(each) for at, each in enumerate(re.split(r"`([^`]+)`", sentence)))


def block(lines: str) -> str:
    return "\n".join(f"    {printable(each)}" for each in lines.split("\n"))
