"""The part of a supplied header that one function needs, so that a repository gets no more than it uses."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from workbench.compat.supplies import header_text
from workbench.cxx.includes import reach
from workbench.model import Supply
from workbench.text.paths import join

_COMMENTS = r"(?://.*\n)*"
_FRAME = re.compile(rf"{_COMMENTS}(?:#(?!define).*|namespace \w+ \{{|\}}  // namespace.*)\n+")
_MACRO = re.compile(r"(?m)^#define (\w+)(?:\(([^)]*)\))?((?:.*\\\n)*.*)")
_DECLARED = re.compile(r"(?m)\binline [\w &*]*?(\w+)\(|(?:^|> )(?:using|enum|struct) (\w+) [={]")


class _Part(NamedTuple):
    text: str  # whole lines, with the comment before them and the blank lines after
    declares: frozenset[str]  # none for the frame: guards, includes and namespaces, which every excerpt has
    uses: frozenset[str]


def _split(text: str) -> Iterator[str]:
    """At the end of each declaration. These headers indent whatever continues one."""
    lines = text.splitlines(keepends=True)
    part = ""
    for line, following in zip(lines, [*lines[1:], "#"], strict=True):
        part += line
        is_opening = line.startswith("//") or re.fullmatch(r"template <.*>\n", line) or line.endswith("\\\n")
        goes_on = following[0] in " \n" or following.startswith(("}\n", "};", "#pragma clang"))
        if not (is_opening or goes_on):
            yield part
            part = ""


def _expanded(text: str, macros: dict[str, tuple[list[str], str]]) -> str:
    """With each macro's name left before its expansion."""

    def one(call: re.Match[str]) -> str:
        parameters, body = macros[call[1]]
        given = dict(zip(parameters, re.split(r",\s*", call[2] or "", maxsplit=len(parameters) - 1), strict=False))
        filled = re.sub(r"\w+", lambda word: given.get(word[0], word[0]), body).replace("##", "")
        return f"{call[1]}; {_expanded(filled, macros)}"

    arguments = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
    return re.sub(rf"\b({'|'.join(macros)})\b(?:\(({arguments})\))?", one, text) if macros else text


@cache
def _parts(name: str) -> tuple[_Part, ...]:
    text = header_text(name)
    macros = {match[1]: (re.findall(r"\w+", match[2] or ""), match[3]) for match in _MACRO.finditer(text)}
    parts = []
    for each in _split(text):
        if _FRAME.fullmatch(each):
            parts.append(_Part(each, frozenset(), frozenset()))
        elif macro := _MACRO.search(each):
            parts.append(_Part(each, frozenset([macro[1]]), frozenset()))
        else:
            code = _expanded(re.sub(r"//.*", "", each), macros)
            declared = frozenset(function or kind for function, kind in _DECLARED.findall(code))
            parts.append(_Part(each, declared, frozenset(re.findall(r"\w+", code))))
    return tuple(parts)


@cache
def excerpt(folder: str, header: str, name: str = "") -> tuple[Supply, ...]:
    """What declares the name, and all that this needs. Without a name, the whole header."""
    parts = _parts(header)
    declaring = [part for part in parts if part.declares]

    def needs(part: _Part) -> list[_Part]:
        return [other for other in declaring if other.declares & part.uses]

    wanted = reach([part for part in declaring if name in part.declares] or declaring, needs)
    seed, outline = "".join(part.text for part in parts if not part.declares), tuple(part.text for part in parts)
    return tuple(Supply(join(folder, header), seed, part.text.rstrip("\n"), outline) for part in wanted)
