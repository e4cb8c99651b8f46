"""How a port's commit messages are written, and their trailers read back."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from workbench.model import Style

FORMAT = "1"
MARKER = "Hipwb-Format:"  # every message of the workbench's has it
PORTED_FROM = "Ported-from"  # an exported commit names the baseline so
MAX_LISTED_FINDINGS = 11


def _wrapped(line: str) -> str:
    indent = "  " * line.startswith("- ")
    return textwrap.fill(line, 72, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def compose_message(
    subject: str,
    paragraphs: Sequence[str],
    *,
    style: Style | None = None,
    rules: Sequence[str] = (),
    findings: Sequence[str] = (),
    reverts: str = "",
    undoes: str = "",
) -> str:
    """`reverts` is a commit, and `undoes` a patch id."""
    listed = list(findings[:MAX_LISTED_FINDINGS])
    if len(findings) > len(listed):
        listed.append(f"+{len(findings) - len(listed)}")
    trailers = [
        *(("Rule", rule) for rule in rules),
        *(("Findings", " ".join(listed[start : start + 4])) for start in range(0, len(listed), 4)),
        ("Style", style),
        ("Reverts", reverts),
        ("Undoes", undoes),
        ("Format", FORMAT),
    ]
    body = ["\n".join(_wrapped(line) for line in part.splitlines()) for part in paragraphs if part]
    return "\n\n".join([subject, *body, "".join(f"Hipwb-{key}: {value}\n" for key, value in trailers if value)])


def with_patch_id(message: str, patch_id: str) -> str:
    """In place of any that it had."""
    head, marker, tail = re.sub(r"(?m)^Hipwb-Patch: .*\n", "", message).rpartition(MARKER)
    return f"{head}Hipwb-Patch: {patch_id}\n{marker}{tail}"


def without_trailers(message: str) -> str:
    """Without the workbench's own."""
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^[ \t]*Hipwb-[\w-]+: .*\n?", "", message)).rstrip("\n") + "\n"


def with_co_authors(message: str, people: Iterable[str]) -> str:
    lines = (f"Co-authored-by: {' '.join(person.split())}\n" for person in people)
    return message + "".join(line for line in lines if line not in message)


def ported_from(message: str) -> list[str]:
    return re.findall(rf"(?m)^[ \t]*{PORTED_FROM}: ([0-9a-f]{{40,64}})\b", message)


def trailer_values(message: str, key: str) -> list[str]:
    """Anywhere in the message: a squash puts several messages together, and `git merge --squash` indents them."""
    return re.findall(rf"(?m)^[ \t]*Hipwb-{key}: (.*?)[ \t\r]*$", message)


def reverted_commit(message: str) -> str | None:
    """By the workbench's trailer, or by the line that `git revert` writes."""
    named = trailer_values(message, "Reverts") or re.findall(r"(?m)^This reverts commit ([0-9a-f]{7,})\b", message)
    return named[0] if named else None
