"""A project's functions, macros and constants, and which of them use which."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.model import Location
from workbench.rules.context import Context
from workbench.rules.places import constants_of, functions_of
from workbench.source.constants import Constant, Constants
from workbench.source.functions import Function
from workbench.source.tokens import SourceFile


@dataclass(frozen=True, eq=False)
class Piece:
    name: str
    source: SourceFile
    start: int
    end: int
    constants: Constants
    function: Function | None = None

    @cached_property
    def code(self) -> str:
        return self.source.code[self.start : self.end]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[A-Za-z_]\w*", self.code))

    @cached_property
    def calls(self) -> frozenset[str]:
        """A member's name has a dot before it. A kernel may be named in a launch macro."""
        found = re.findall(r"(\.|->)?\b(\w+)\s*[(<]", self.code)
        launched = re.findall(r"GGL\s*\((?:HIP_KERNEL_NAME)?\W*(\w+)", self.code)
        return frozenset(["." * bool(member) + name for member, name in found] + launched)

    @cached_property
    def is_kernel(self) -> bool:
        return self.function is not None and "__global__" in self.function.head(self.source)

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.compile(pattern).finditer(self.source.code, self.start, self.end)

    def value(self, expression: str) -> int | None:
        return self.constants.value(expression, self.function)

    def unknown_constants(self) -> Iterator[Constant]:
        """Those that it uses, and whose value a compiler may be able to work out where tokens cannot."""
        for constant in (each for word in self.words for each in self.constants.named(word, self.function)):
            declared = constant.source.line(constant.source.location(constant.start).line)
            is_static = constant.function is None or "constexpr" in declared
            if is_static and "define" not in declared and self.value(constant.name) is None:
                yield constant

    def arguments(self, opening: int) -> list[str]:
        return [self.source.code[start:end] for start, end in self.source.arguments(opening)]


@dataclass(frozen=True)
class Mark:
    """A place that bears on the width of a warp."""

    piece: Piece
    start: int
    end: int
    remark: str = ""

    @property
    def text(self) -> str:
        return " ".join(self.piece.source.text[self.start : self.end].split())

    @property
    def location(self) -> Location:
        return self.piece.source.location(self.start)

    @property
    def before(self) -> str:
        """Its statement, up to it."""
        return re.split(r"[;{}]", self.piece.source.code[max(self.piece.start, self.start - 300) : self.start])[-1]

    @property
    def after(self) -> str:
        return re.split(r"[;{}]", self.piece.source.code[self.end : min(self.piece.end, self.end + 300)])[0]


def pieces_of(source: SourceFile, context: Context, known: Mapping[str, int]) -> list[Piece]:
    constants = constants_of(context, source, known)
    functions = functions_of(context, source)
    pieces = [Piece(each.name, source, each.start, each.end, constants, each) for each in functions]
    for directive in source.directives:
        name = re.match(r"\s*(\w+)", directive.argument) if directive.keyword == "define" else None
        if name and not any(each.start < directive.start < each.end for each in functions):
            pieces.append(Piece(name[1], source, directive.start, directive.end, constants))
    # Whatever else names the width: constants, aliases of types, members.
    for rest in re.finditer(r"\bwarpSize\b|\bWarp[A-Z]\w+\s*<", source.statements):
        if not any(each.start <= rest.start() < each.end for each in pieces):
            start = max(source.statements.rfind(mark, 0, rest.start()) for mark in ";{}") + 1
            end = max(source.statements.find(";", rest.end()), rest.end())
            name = re.search(r"(\w+)\s*(?:=|\Z)", source.statements[start:end].rstrip())
            pieces.append(Piece(name[1] if name else "", source, start, end, constants))
    return [piece for piece in pieces if not context.is_nvidia_only(source, piece.start)]


class Uses:
    def __init__(self, pieces: Sequence[Piece], context: Context) -> None:
        self._context = context
        self._by_name: dict[str, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self._by_name[piece.name].append(piece)

    def named(self, name: str, user: Piece) -> list[Piece]:
        """Those that the user's file includes; else those of other files, which it may have declared."""
        path, candidates = user.source.path, [each for each in self._by_name[name] if each is not user]
        visible = self._context.once(("closure", path), lambda: set(self._context.graph.closure([path])))
        near = [each for each in candidates if each.source.path in visible]
        if name not in user.calls:  # a variable may have a function's name
            return [each for each in near if each.function is None or f".{name}" in user.calls]
        return near or (candidates if len({each.source.path for each in candidates}) == 1 and name != user.name else [])

    def by(self, piece: Piece) -> list[Piece]:
        return [each for name in sorted(piece.words & self._by_name.keys()) for each in self.named(name, piece)]
