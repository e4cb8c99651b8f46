"""The part of a supplied header that one function needs, so that a repository gets no more than it uses."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from workbench.compat.supplies import header_text, with_its_includes
from workbench.cxx.includes import reach
from workbench.model import Supply
from workbench.text.paths import join

# Their functions are independent and called by name, so only the used ones are supplied.
DIVISIBLE = (
    *("address_spaces.h", "atomics.h", "bfloat16_functions.h", "cache_hints.h", "complex_functions.h", "conversions.h"),
    *("half_functions.h", "launch_features.h", "packed_integers.h", "ptx_instructions.h", "rounding.h"),
    *("scalar_conversions.h", "scalar_functions.h", "surfaces.h", "wide_vectors.h"),
)

_COMMENTS = r"(?://.*\n)*"
_FRAME = re.compile(rf"{_COMMENTS}(?:#(?!define).*|namespace \w+ \{{|\}}  // namespace.*)\n+")
_INCLUDE = re.compile(r'#include "(.+)"\n+')
_MACRO = re.compile(r"(?m)^#define (\w+)(?:\(([^)]*)\))?((?:.*\\\n)*.*)")
_DECLARED = re.compile(
    r"(?m)\binline [\w &*]*?(\w+)\(|(?:(?:^|> )(?:using|enum|struct)|struct alignas\(\w+\)) (\w+) [={]"
)
_OPERATOR = re.compile(r"\boperator\S+\(const (\w+) &")
_PARAMETER_TYPE = r"(?:\(|, )(?:const )?(\w[\w ]*) [*&]?\w+(?=[,)])"
_ENUMERATORS = re.compile(r"(?m)^enum cuda\w+ \{(.*)\}")


class Part(NamedTuple):
    text: str  # whole lines, with the comment before them and the blank lines after
    declares: frozenset[str] = frozenset()  # none for the frame: guards and namespaces, which every excerpt has
    uses: frozenset[str] = frozenset()
    included: str = ""  # a supplied header, which is included only where a name of it is used
    is_public: bool = False  # it has CUDA's names, and not helpers
    takes: frozenset[str] = frozenset()  # the types of its parameters, without const and stars

    @property
    def replaces_hips(self) -> bool:
        return "HIP_COMPAT_PREFERRED" in self.uses


def operators_of(type: str) -> str:
    """A name for them that no code uses, so that they are supplied only on request."""
    return f"operators of {type}"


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
def parts_of(header: str) -> tuple[Part, ...]:
    text, is_public = header_text(header), True
    macros = {match[1]: (re.findall(r"\w+", match[2] or ""), match[3]) for match in _MACRO.finditer(text)}
    parts = []
    for each in _split(text):
        if include := _INCLUDE.fullmatch(each):
            theirs = (name for part in parts_of(include[1]) for name in part.declares if not name.isupper())
            parts.append(Part(each, frozenset(theirs), included=include[1]))
        elif _FRAME.fullmatch(each):
            parts.append(Part(each))
            is_public = "// namespace" in each or (is_public and "namespace hip_compat" not in each)
        elif macro := _MACRO.search(each):
            parts.append(Part(each, frozenset([macro[1]])))
        else:
            code = _expanded(re.sub(r"//.*", "", each), macros)
            declared = {function or kind for function, kind in _DECLARED.findall(code)}
            declared.update(map(operators_of, _OPERATOR.findall(code)))
            declared.update(re.findall(r"\w+", "".join(_ENUMERATORS.findall(code))))
            uses, takes = (frozenset(re.findall(pattern, code)) for pattern in (r"\w+", _PARAMETER_TYPE))
            parts.append(Part(each, frozenset(declared), uses, "", is_public, takes))
    return tuple(parts)


@cache
def excerpt(folder: str, header: str, name: str = "") -> tuple[Supply, ...]:
    """What declares the name, and all that this needs. Without a name, the whole header."""
    if header not in DIVISIBLE:
        return with_its_includes(folder, header)
    parts = parts_of(header)
    declaring = [part for part in parts if part.declares]

    def needs(part: Part) -> list[Part]:
        return [other for other in declaring if other.declares & part.uses]

    wanted = reach([part for part in declaring if name in part.declares] or declaring, needs)
    seed, outline = "".join(part.text for part in parts if not part.declares), tuple(part.text for part in parts)
    supplies = [Supply(join(folder, header), seed, part.text.rstrip("\n"), outline) for part in wanted]
    used = frozenset[str]().union(*(part.uses for part in wanted))
    for part in (each for each in wanted if each.included):
        supplies += (supply for each in sorted(part.declares & used) for supply in excerpt(folder, part.included, each))
    return tuple(dict.fromkeys(supplies))
