"""The __host__ and __device__ of a function's declarations, written out or through macros."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.cxx.conditions import branches_around
from workbench.cxx.functions import Function, functions_of
from workbench.cxx.macros import Macro, macros_of
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit
from workbench.rules.api.context import Context
from workbench.text.paths import GPU_SUFFIXES, UNIT_SUFFIXES

BOTH = ("__host__", "__device__")
_LEADING = re.compile(
    r'\s*(?:(?:public|private|protected)\s*:\s*)?(?:extern\s*"\s*"\s*)?(?:template\s*<(?:[^<>]|<[^<>]*>)*>\s*)*'
    r"(?:\[\[.*?\]\]\s*)*"
)
_ONLY_SPACES = re.compile(r"(?:\s|__host__|__device__)+")
_MAX_HEAD = 2000


class Head(NamedTuple):
    """Of a declaration or a definition: from where attributes may stand to the function's name."""

    source: SourceFile
    start: int
    name_at: int

    @classmethod
    def at(cls, source: SourceFile, name_at: int) -> "Head":
        earliest = max(name_at - _MAX_HEAD, 0)
        start = max(earliest, *(source.statements.rfind(mark, earliest, name_at) + 1 for mark in ";{}"))
        leading = _LEADING.match(source.statements, start, name_at)
        return cls(source, leading.end() if leading else start, name_at)

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.source.statements[self.start : self.name_at])

    def spaces(self, context: Context) -> set[str]:
        bodies = _bodies_of(self.words, self.source, context)
        return {word for text in (*self.words, *bodies) for word in BOTH if word in text}


def _bodies_of(names: Sequence[str], source: SourceFile, context: Context) -> Iterator[str]:
    """Of the macros with those names, in any #if branch, and of the macros in those."""

    def find() -> list[Macro]:
        sources = context.sources(context.graph.closure(context.graph.dependents([source.path])))
        return [macro for each in sources for _, macro in macros_of(each)]

    macros = context.once(("macros", source.path), find)
    for name in (pending := list(dict.fromkeys(names))):
        for body in (each.body for each in macros if each.name == name):
            pending += [word for word in dict.fromkeys(re.findall(r"\w+", body)) if word not in pending]
            yield body


def for_both_sides(heads: Sequence[Head], context: Context) -> tuple[Edit, ...]:
    """In the project's own spelling where one of them has it, since a macro may hide them from other compilers."""
    own = (
        word
        for head in heads
        for word in head.words
        if any(
            _ONLY_SPACES.fullmatch(body) and all(map(body.count, BOTH))
            for body in _bodies_of([word], head.source, context)
        )
    )
    spelling, edits = next(own, " ".join(BOTH)), []
    for head in dict.fromkeys(heads):
        spaces = head.spaces(context)
        missing = [each for each in BOTH if each not in spaces]
        if missing == ["__device__"] and "__host__" in head.words:
            at = head.source.statements.index("__host__", head.start) + len("__host__")
            edits.append(head.source.edit(at, at, " __device__"))
        elif missing and (spelling == " ".join(BOTH) or not missing[1:]) and _is_read_without_them(head, context):
            before = head.source.text[head.source.text.rfind("\n", 0, head.start) + 1 : head.start]
            lines = f"#ifdef __HIP__\n{' '.join(missing)}\n#endif\n"
            at_line = head.source.insert_lines(head.start - len(before), lines)
            edits.append(head.source.edit(head.start, head.start, f"\n{lines}") if before.strip() else at_line)
        elif missing:
            edits.append(head.source.edit(head.start, head.start, f"{spelling if missing[1:] else missing[0]} "))
    return tuple(edits)


def _is_read_without_them(head: Head, context: Context) -> bool:
    """By a host compiler, which knows the attributes only from a header of CUDA's."""
    if any(
        re.search(r"__(?:CUDACC|HIPCC|NVCC)__", each.condition) for each in branches_around(head.source, head.start)
    ):
        return False
    units = (path for path in context.graph.dependents([head.source.path]) if path.endswith(UNIT_SUFFIXES))
    is_read = any(not path.endswith(GPU_SUFFIXES) for path in units)
    return is_read and not re.search(r"__(?:host|device)__", head.source.statements)


def is_destructor(source: SourceFile, function: Function) -> bool:
    return source.statements[function.start : function.name_at].rstrip().endswith("~")


def declarations_of(source: SourceFile, function: Function, context: Context) -> Iterator[Head]:
    """By its name, among the files that its own can see."""
    tilde = r"~\s*" if is_destructor(source, function) else r"(?<![\w~])"
    pattern = re.compile(rf"{tilde}(?<!::){re.escape(function.name)}\s*\((?=[^{{}};]*\)[\w\s]*;)")
    for other in context.visible_from(source.path):
        bodies = [(each.body_at, each.end) for each in functions_of(other)]
        for found in pattern.finditer(other.statements) if function.name in other.text else ():
            head = Head.at(other, found.start())
            is_call = re.search(r"[=(]", re.sub(r"\w\s*\([^()]*\)", "", other.statements[head.start : head.name_at]))
            if not (is_call or any(start < found.start() < end for start, end in bodies)):
                yield head
