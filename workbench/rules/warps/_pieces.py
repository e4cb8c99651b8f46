"""A project's functions, macros and constants, and which of them use which."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.cxx.constants import Constant, Constants
from workbench.cxx.functions import Function, function_holding, functions_of
from workbench.cxx.tokens import SourceFile, word
from workbench.model import Location
from workbench.rules.api.context import Context
from workbench.rules.api.places import constants_of

_ONLY_WORDS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_WIDTH = re.compile(rf"{word('warpSize')}\b|{word('Warp')}[A-Z]\w+\s*<")
_OPENS_A_CALL = re.compile(r"\s*[(<]")
_IN_A_WORD = re.compile(r"\w")
_Span = tuple[str, int, int, Function | None]  # with its name


def _words_by_span(_: SourceFile) -> dict[tuple[int, int], frozenset[str]]:
    return {}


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
        """They are kept with the file, so that after a save only that file's are found again."""
        known = self.source.derive(_words_by_span)
        if (span := (self.start, self.end)) not in known:
            known[span] = frozenset(self.code.translate(_ONLY_WORDS).split())
        return known[span]

    def calls(self, name: str, *, as_member: bool = False) -> bool:
        """A kernel may be named in a launch macro."""
        code, at = self.code, 0
        while (start := code.find(name, at)) >= 0:
            at = start + len(name)
            is_call = _OPENS_A_CALL.match(code, at) and not (start and _IN_A_WORD.match(code, start - 1))
            if is_call and code.endswith((".", "->"), 0, start) == as_member:
                return True
        launched = re.findall(r"GGL\s*\((?:HIP_KERNEL_NAME)?\W*(\w+)", self.code)
        return name in launched and not as_member

    @cached_property
    def is_kernel(self) -> bool:
        return self.function is not None and "__global__" in self.function.head(self.source)

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.compile(pattern).finditer(self.source.code, self.start, self.end)

    def value(self, expression: str) -> int | None:
        return self.constants.value(expression, self.function)

    def unknown_constants(self) -> Iterator[Constant]:
        """Those that it uses, and whose value a compiler may be able to work out where tokens cannot."""
        for constant in (each for name in self.words for each in self.constants.named(name, self.function)):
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


def _spans(source: SourceFile) -> list[_Span]:
    spans: list[_Span] = [(each.name, each.start, each.end, each) for each in functions_of(source)]
    for directive in source.directives:
        name = re.match(r"\s*(\w+)", directive.argument) if directive.keyword == "define" else None
        if name and not function_holding(source, directive.start):
            spans.append((name[1], directive.start, directive.end, None))
    # Whatever else names the width: constants, aliases of types, members.
    code, done = source.statements, 0
    for rest in _WIDTH.finditer(code):
        if rest.start() >= done and not function_holding(source, rest.start()):
            start = max(code.rfind(mark, 0, rest.start()) for mark in ";{}") + 1
            done = max(code.find(";", rest.end()), rest.end())
            name = re.search(r"(\w+)\s*(?:=|\Z)", code[start:done].rstrip())
            spans.append((name[1] if name else "", start, done, None))
    return spans


def pieces_of(source: SourceFile, context: Context, known: Mapping[str, int]) -> list[Piece]:
    constants = constants_of(context, source, known)
    return [
        Piece(name, source, start, end, constants, function)
        for name, start, end, function in source.derive(_spans)
        if not context.is_nvidia_only(source, start)
    ]


class Uses:
    """Worked out on demand: little of a project has to do with warps."""

    def __init__(self, pieces: Sequence[Piece], context: Context) -> None:
        self._context = context
        self._by_name: dict[str, dict[str, list[Piece]]] = defaultdict(dict)  # then by file
        self._order: dict[str, int] = {}
        for piece in pieces:
            self._by_name[piece.name].setdefault(piece.source.path, []).append(piece)
            self._order.setdefault(piece.source.path, len(self._order))
        self._mentions: dict[str, list[Piece]] = defaultdict(list)
        names = set(self._by_name)
        for piece in pieces:
            for name in piece.words & names:
                self._mentions[name].append(piece)
        self._users: dict[str, defaultdict[Piece, list[Piece]]] = {}  # by a name, then by each piece of that name
        self._named: dict[tuple[str, Piece], list[Piece]] = {}

    def named(self, name: str, user: Piece) -> list[Piece]:
        if (name, user) not in self._named:
            self._named[name, user] = self._look_up(name, user)
        return self._named[name, user]

    def _look_up(self, name: str, user: Piece) -> list[Piece]:
        """Those that the user's file includes; else those of other files, which it may have declared."""
        path, by_file = user.source.path, self._by_name[name]
        visible = self._context.once(("closure", path), lambda: set(self._context.graph.closure([path])))
        files = sorted(visible & by_file.keys(), key=self._order.__getitem__)
        near = [each for file in files for each in by_file[file] if each is not user]
        if not user.calls(name):  # a variable may have a function's name
            return near if user.calls(name, as_member=True) else [each for each in near if each.function is None]
        return near or (next(iter(by_file.values())) if len(by_file) == 1 and name != user.name else [])

    def by(self, piece: Piece) -> list[Piece]:
        return [
            each for name in sorted(filter(self._by_name.__contains__, piece.words)) for each in self.named(name, piece)
        ]

    def of(self, piece: Piece) -> list[Piece]:
        """Those that use it."""
        if piece.name not in self._users:
            users = self._users[piece.name] = defaultdict(list)
            for user in self._mentions.get(piece.name, []):
                for used in self.named(piece.name, user):
                    users[used].append(user)
        return self._users[piece.name].get(piece, [])
