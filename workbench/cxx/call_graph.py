"""A project's functions, macros and constants, and which of them use which."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from workbench.cxx.constants import Constants
from workbench.cxx.functions import Function, function_holding, functions_of
from workbench.cxx.macros import macros_of
from workbench.cxx.memo import Memo
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import SourceFile, split_into_words
from workbench.model import Location

_WIDTH = re.compile(r"arp(?:Size\b(?<=\bwarpSize)|(?<=\bWarp)[A-Z]\w+\s*<)")  # so that the search can skip ahead
_OPENS_A_CALL = re.compile(r"\s*[(<]")
_IN_A_WORD = re.compile(r"\w")
_FEW_DEFINITIONS = 50
_Span = tuple[str, int, int, Function | None]  # with its name


def _words_by_span(_: SourceFile) -> dict[tuple[int, int], frozenset[str]]:
    return {}


@dataclass(eq=False)
class Definition:
    """A function, a macro, or another declaration that names the width of a warp."""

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
            known[span] = frozenset(split_into_words(self.code))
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

    def arguments(self, opening: int) -> list[str]:
        return [self.source.code[start:end] for start, end in self.source.arguments(opening)]


@dataclass(frozen=True)
class SourceRange:
    """Some of the characters of a definition."""

    definition: Definition
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.definition.source.text[self.start : self.end].split())

    @property
    def location(self) -> Location:
        return self.definition.source.location(self.start)

    @property
    def before(self) -> str:
        """Its statement, up to it."""
        return re.split(
            r"[;{}]", self.definition.source.code[max(self.definition.start, self.start - 300) : self.start]
        )[-1]

    @property
    def after(self) -> str:
        return re.split(r"[;{}]", self.definition.source.code[self.end : min(self.definition.end, self.end + 300)])[0]


def _spans(source: SourceFile) -> list[_Span]:
    spans: list[_Span] = [(each.name, each.start, each.end, each) for each in functions_of(source)]
    outside = (each for each in macros_of(source) if not function_holding(source, each[0].start))
    spans += ((macro.name, directive.start, directive.end, None) for directive, macro in outside)
    # Whatever else names the width: constants, aliases of types, members.
    code, done = source.statements, 0
    for rest in _WIDTH.finditer(code):
        if rest.start() >= done and not function_holding(source, rest.start()):
            start = max(code.rfind(end, 0, rest.start()) for end in ";{}") + 1
            done = max(code.find(";", rest.end()), rest.end())
            name = re.search(r"(\w+)\s*(?:=|\Z)", code[start:done].rstrip())
            spans.append((name[1] if name else "", start, done, None))
    return spans


def definitions_of(source: SourceFile, preprocessor: Preprocessor) -> list[Definition]:
    constants = preprocessor.constants(source)
    return [
        Definition(name, source, start, end, constants, function)
        for name, start, end, function in source.derive(_spans)
        if not preprocessor.is_nvidia_only(source, start)
    ]


def _by_word(definitions: Sequence[Definition]) -> dict[str, list[Definition]]:
    index = defaultdict(list)
    for definition in definitions:
        for name in definition.words:
            index[name].append(definition)
    return index


class CallGraph:
    """Worked out on demand: little of a project has to do with warps."""

    def __init__(self, definitions: Sequence[Definition], preprocessor: Preprocessor) -> None:
        self._preprocessor = preprocessor
        self._once = Memo()
        self._by_name: dict[str, dict[str, list[Definition]]] = defaultdict(dict)  # then by file
        self._by_file: dict[SourceFile, list[Definition]] = defaultdict(list)
        for definition in definitions:
            self._by_name[definition.name].setdefault(definition.source.path, []).append(definition)
            self._by_file[definition.source].append(definition)
        self._order = {source.path: number for number, source in enumerate(self._by_file)}
        self._files_with: dict[str, list[SourceFile]] = defaultdict(list)
        for source in self._by_file:
            for name in filter(self._by_name.__contains__, source.vocabulary.split()):
                self._files_with[name].append(source)
        # By a name, then by each definition of that name.
        self._users: dict[str, defaultdict[Definition, list[Definition]]] = {}
        self._named: dict[tuple[str, Definition], list[Definition]] = {}

    def named(self, name: str, user: Definition) -> list[Definition]:
        if (name, user) not in self._named:
            self._named[name, user] = self._look_up(name, user)
        return self._named[name, user]

    def _look_up(self, name: str, user: Definition) -> list[Definition]:
        """Those that the user's file includes; else those of other files, which it may have declared."""
        path, by_file = user.source.path, self._by_name[name]
        visible = self._preprocessor.once(("closure", path), lambda: set(self._preprocessor.graph.closure([path])))
        files = sorted(visible & by_file.keys(), key=self._order.__getitem__)
        near = [each for file in files for each in by_file[file] if each is not user]
        if not user.calls(name):  # a variable may have a function's name
            return near if user.calls(name, as_member=True) else [each for each in near if each.function is None]
        return near or (next(iter(by_file.values())) if len(by_file) == 1 and name != user.name else [])

    def used_by(self, definition: Definition) -> list[Definition]:
        return [
            each
            for name in sorted(filter(self._by_name.__contains__, definition.words))
            for each in self.named(name, definition)
        ]

    def _mentioning(self, name: str) -> Iterator[Definition]:
        """A search of a small file is quicker than finding the words of all its definitions."""
        for source in self._files_with.get(name, []) if name.isascii() else self._by_file:
            if len(definitions := self._by_file[source]) > _FEW_DEFINITIONS:
                yield from self._once(source, partial(_by_word, definitions)).get(name, [])
            else:
                likely = (each for each in definitions if source.code.find(name, each.start, each.end) >= 0)
                yield from (each for each in likely if name in each.words)

    def users_of(self, definition: Definition) -> list[Definition]:
        if definition.name not in self._users:
            users = self._users[definition.name] = defaultdict(list)
            for user in self._mentioning(definition.name):
                for used in self.named(definition.name, user):
                    users[used].append(user)
        return self._users[definition.name].get(definition, [])
