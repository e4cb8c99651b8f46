"""A CMake file as commands and arguments, with their places in the text."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from workbench.text.file import TextFile, Word

_TOKEN = re.compile(
    r"""(?P<comment>\#\[(?P<a>=*)\[.*?\](?P=a)\]|\#[^\n]*) | [()] | \[(?P<b>=*)\[.*?\](?P=b)\]
      | "(?:\\.|[^"\\])*+" | (?:\\.|[^\s()#"\\])(?:\\.|"[^"\n]*"|[^\s()#"\\])*+""",
    re.VERBOSE | re.DOTALL,
)
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_TO_COMPONENT = {"ABSOLUTE": "", "REALPATH": "", "DIRECTORY": "/..", "PATH": "/.."}
_MAX_EXPANSION = 20_000


@dataclass(frozen=True, slots=True)
class Command:
    name: str  # in lower case
    start: int
    end: int
    arguments: tuple[Word, ...]
    conditions: tuple[str, ...]  # of each branch around it; a function or macro is one too

    @property
    def words(self) -> list[str]:
        return [unquoted(argument.text) for argument in self.arguments]


def unquoted(text: str) -> str:
    return text[1:-1] if text.startswith('"') else text


def _conditions_after(command: Command, conditions: list[str]) -> list[str]:
    test = " ".join(command.words)
    if command.name == "else":
        return [*conditions[:-1], *(f"NOT ({last})" for last in conditions[-1:])]
    outer = conditions[:-1] if command.name in ("elseif", "endif", "endfunction", "endmacro") else conditions
    return [*outer, test] if command.name in ("if", "elseif", "function", "macro") else outer


class CMakeFile:
    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.commands: list[Command] = []
        name, depth = Word("", 0, 0), 0
        arguments: list[Word] = []
        conditions: list[str] = []
        for token in _TOKEN.finditer(file.text, file.start):
            word = Word(token[0], *token.span())
            if token["comment"] or (depth == 0 and word.text == ")"):
                continue
            depth += (word.text == "(") - (word.text == ")")
            if word.text == ")" and depth == 0:
                command = Command(name.text.lower(), name.start, word.end, tuple(arguments[1:]), tuple(conditions))
                self.commands.append(command)
                conditions = _conditions_after(command, conditions)
                arguments = []
            elif depth:
                arguments.append(word)
            else:
                name = word

    def named(self, *names: str) -> list[Command]:
        return [command for command in self.commands if command.name in names]

    @cached_property
    def for_amd(self) -> list[Command]:
        """The commands that CMake may run with USE_HIP on, without the tests."""
        is_taken: list[bool | None] = []  # for each open if(); None where it does not depend on USE_HIP alone
        found = []
        for command in self.commands:
            if command.name == "if":
                is_taken.append({"USE_HIP": True, "NOT USE_HIP": False}.get(" ".join(command.words)))
            elif command.name in ("else", "elseif") and is_taken:
                is_taken[-1] = False if is_taken[-1] else None
            elif command.name == "endif":
                del is_taken[-1:]
            elif False not in is_taken:
                found.append(command)
        return found

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        values: dict[str, list[str]] = defaultdict(list)
        for command in self.commands:
            if assigned := assignment(command):
                values[assigned[0]] += (unquoted(word.text) for word in assigned[1])
            elif command.name == "get_filename_component" and "".join(command.words[2:3]) in _TO_COMPONENT:
                name, path, component = command.words[:3]
                values[name].append(path + _TO_COMPONENT[component])
        return values

    def expand(self, text: str, active: frozenset[str] = frozenset()) -> str:
        """A guess: each of the file's variables has all the values that any branch gives it. Others stay."""

        def value(reference: re.Match[str]) -> str:
            name = reference[1]
            if name in active:
                return ""
            if name not in self._values or len(active) > 6:
                return reference[0]
            return self.expand(" ".join(dict.fromkeys(self._values[name])), active | {name})

        return _REFERENCE.sub(value, text[:_MAX_EXPANSION])


def assignment(command: Command) -> tuple[str, tuple[Word, ...]] | None:
    """The variable that it sets or adds to, and the values."""
    words = command.words
    if command.name == "set" and words:
        end = next((index for index, word in enumerate(words) if word in ("CACHE", "PARENT_SCOPE")), len(words))
        return words[0], command.arguments[1:end]
    if command.name in ("list", "string") and len(words) > 2 and words[0] in ("APPEND", "PREPEND"):
        return words[1], command.arguments[2:]
    return None
