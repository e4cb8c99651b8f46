"""Writes the index of the toolkit's headers: their parts, and the names that each declares and uses."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from workbench.toolkit.parts import INDEX, Part, operators_of
from workbench.toolkit.supplies import header_names, header_text

_COMMENTS = r"(?://.*\n)*"
_FRAME = re.compile(rf"{_COMMENTS}(?:#(?!define).*|namespace \w+ \{{|\}}  // namespace.*)\n+")
_INCLUDE = re.compile(r'#include "(.+)"\n+')
_MACRO = re.compile(r"(?m)^#define (\w+)(?:\(([^)]*)\))?((?:.*\\\n)*.*)")
_DECLARED = re.compile(
    r"(?m)\binline [\w &*]*?\(?(\w+)\)?\("
    r"|(?:(?:^|> )(?:using|enum|struct)|struct (?:alignas|__align__)\(.*?\)) (\w+)(?:<[^>]*>)? [={]"
)
_MASKED = re.compile(r"(?m)^HIP_COMPAT_(?:SYNC|REDUCTION)\(.*?(__\w+_sync|__syncwarp),")
_OPERATOR = re.compile(r"\boperator\S+\(const (\w+) &")
_ENUMERATORS = re.compile(r"(?m)^enum cuda\w+ \{(.*)\}")


def _split(text: str) -> Iterator[str]:
    """At the end of each declaration. These headers indent whatever continues one, except for directives."""
    lines = text.splitlines(keepends=True)
    part = ""
    for line, following in zip(lines, [*lines[1:], "#"], strict=True):
        part += line
        is_opening = line.startswith("//") or re.fullmatch(r"template <.*>\n", line) or line.endswith("\\\n")
        goes_on = following[0] in " \n" or following.startswith(("}\n", "};", "#pragma clang"))
        is_in_braces = part.count("{") > part.count("}") and not _FRAME.fullmatch(part)
        if not (is_opening or goes_on or is_in_braces):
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
def _parts_of(header: str) -> list[Part]:
    text, is_public = header_text(header), True
    macros = {match[1]: (re.findall(r"\w+", match[2] or ""), match[3]) for match in _MACRO.finditer(text)}
    # A macro may wrap the function of its own name.
    macros = {name: each for name, each in macros.items() if name.startswith("HIP_COMPAT_")}
    parts = []
    for each in _split(text):
        size = len(each)
        if include := _INCLUDE.fullmatch(each):
            theirs = (name for part in _parts_of(include[1]) for name in part.declares if not name.isupper())
            parts.append(Part(size, frozenset(theirs), included=include[1]))
        elif _FRAME.fullmatch(each):
            parts.append(Part(size))
            is_public = "// namespace" in each or (is_public and "namespace hip_compat" not in each)
        elif macro := _MACRO.match(re.sub(rf"\A{_COMMENTS}", "", each)):
            parts.append(Part(size, frozenset([macro[1]]), is_public=macro[1] not in macros))
        else:
            code = _expanded(re.sub(r"//.*", "", each), macros)
            declared = {function or kind for function, kind in _DECLARED.findall(code)}
            declared.update(_MASKED.findall(each))
            declared.update(map(operators_of, _OPERATOR.findall(code)))
            declared.update(re.findall(r"\w+", "".join(_ENUMERATORS.findall(code))))
            parts.append(Part(size, frozenset(declared), frozenset(re.findall(r"\w+", code)), "", is_public))
    return parts


def _rows(header: str) -> Iterator[str]:
    parts = _parts_of(header)
    known = frozenset[str]().union(*(part.declares for part in parts))
    for part in parts:
        yield json.dumps([part.size, sorted(part.declares), sorted(part.uses & known), part.included, part.is_public])


def generated() -> dict[Path, str]:
    entries = (f'"{header}": [\n' + ",\n".join(_rows(header)) + "\n]" for header in header_names())
    return {INDEX: "{\n" + ",\n".join(entries) + "\n}\n"}


if __name__ == "__main__":
    INDEX.write_text(generated()[INDEX])
