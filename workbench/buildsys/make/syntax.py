"""A Makefile as statements and words, with their places in the text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile

from workbench.text.file import TextFile, Word

_LOGICAL_LINE = re.compile(r"(?:[^\n\\]++|\\\r?\n|\\)*+\n?")
_ASSIGNMENT = re.compile(
    r"(?:[^:=#\n]+:(?![:=]))?[ \t]*(?:(?:export|override|private)[ \t]+)*(?P<name>[^\s:=#+?!]+)[ \t]*"
    r"(?P<operator>:{1,3}=|[?+!]?=)[ \t]*"
)
_KEYWORD = re.compile(r"[ \t]*(?:(?:export|override)[ \t]+)*(ifn?eq|ifn?def|else|endif|define|endef|[-s]?include)\b")
_COMMENT = re.compile(r"(?<!\\)#")
_SPACE = re.compile(r"(?:\\\r?\n|\s)*")
_PLAIN_WORD = re.compile(r"\S+")
_JOINS_WORDS = re.compile(r"""["'\\]|\$[({](?![\w.-]+[)}])""")
REFERENCE = re.compile(r"\$[({]([\w.-]+)[)}]")
_TESTS_USE_HIP = re.compile(r"\$[({]USE_HIP[)}]|\Aifn?def USE_HIP\b")
_NAMES_AMD = re.compile(r"(?<![a-z])(hip|rocm)", re.IGNORECASE)
_SWITCH = re.compile(r"if(?P<negated>n?)eq \(\$\(USE_HIP\), ?1\)")
_SILENCER = re.compile(r"(?m)^[ \t]*(?:export +)?(\w+)[ \t]*[:?]*=[ \t]*@\s*$")  # as in $(Q)$(NVCC)
_SEPARATORS = {"&&", "||", ";", "|", "then", "do", "else"}
_MAX_EXPANSION = 100_000


class Kind(Enum):
    ASSIGNMENT = auto()
    RULE = auto()
    RECIPE = auto()
    CONDITIONAL = auto()
    DEFINE = auto()  # the whole block
    OTHER = auto()
    BLANK = auto()  # or a comment


@dataclass(slots=True, unsafe_hash=True)
class Statement:
    kind: Kind
    start: int
    end: int  # after its line's end
    words: tuple[Word, ...]  # of a value or a command, without the comment
    conditionals: tuple[int, ...]  # where each enclosing conditional starts
    name: str = ""
    operator: Word | None = None
    value: str = field(init=False)

    def __post_init__(self) -> None:
        self.value = " ".join([word.text for word in self.words])

    def commands(self) -> Iterator[tuple[Word, ...]]:
        """Its words as the shell would part them. Each command keeps the separator that ends it."""
        start = 0
        for end, word in enumerate(self.words, 1):
            if word.text in _SEPARATORS or word.text.endswith(";") or end == len(self.words):
                yield self.words[start:end]
                start = end


def split_words(text: str, start: int = 0, end: int | None = None) -> tuple[Word, ...]:
    """Space inside quotes, or inside `$(...)`, does not end a word."""
    end = len(text) if end is None else end
    if not _JOINS_WORDS.search(text, start, end):
        return tuple([Word(word[0], *word.span()) for word in _PLAIN_WORD.finditer(text, start, end)])
    words = []
    while (space := _SPACE.match(text, start, end)) and (start := space.end()) < end:
        at, depth, quote = start, 0, ""
        while at < end:
            character = text[at]
            if not (depth or quote) and (character.isspace() or text.startswith(("\\\n", "\\\r\n"), at)):
                break
            if character == "\\":
                at += 1
            elif character in "({" and (depth or text[at - 1] == "$"):
                depth += 1
            elif character in ")}" and depth:
                depth -= 1
            elif character == quote:
                quote = ""
            elif character in "\"'" and not (depth or quote) and text.find(character, at + 1, end) > 0:
                quote = character
            at += 1
        words.append(Word(text[start : min(at, end)], start, min(at, end)))
        start = min(at, end)
    return tuple(words)


def word_texts(text: str) -> list[str]:
    return [word.text for word in split_words(text)] if _JOINS_WORDS.search(text) else text.split()


class Makefile:
    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.conditional_ends: dict[int, int] = {}
        self.statements = self._parse()

    def _parse(self) -> list[Statement]:
        text = self.file.text
        statements: list[Statement] = []
        opened: list[int] = []
        in_rule, define = False, None
        silencers = _SILENCER.findall(text) if re.search(r"=[ \t]*@", text) else ()
        prefixes = re.compile(rf"(?:[\t @+-]|\$[({{](?:{'|'.join(silencers)})[)}}])*")
        for line in _LOGICAL_LINE.finditer(text, self.file.start):
            start, end = line.span()
            if not define and (line[0] == "\n" or line[0].startswith("#")):
                statements.append(Statement(Kind.BLANK, start, end, (), tuple(opened)))
                continue
            keyword = found[1] if (found := _KEYWORD.match(text, start, end)) else ""
            if define:
                if keyword == "endef":
                    name, body = split_words(text, *define[1:])[:1], split_words(text, define[2], start)
                    statements.append(
                        Statement(Kind.DEFINE, define[0], end, body, tuple(opened), name[0].text if name else "")
                    )
                    define = None
                continue
            if in_rule and line[0].startswith("\t"):
                prefix = len(line[0]) - len(prefixes.sub("", line[0], count=1))
                remark = re.search(r"(?<!\S)#", line[0][prefix:])
                words = split_words(text, start + prefix, start + prefix + remark.start() if remark else end)
                statements.append(Statement(Kind.RECIPE, start, end, words, tuple(opened)))
                continue
            comment = _COMMENT.search(text, start, end)
            stop = comment.start() if comment else end
            assignment = _ASSIGNMENT.match(text, start, stop)
            if found and keyword == "define":
                define, in_rule = (start, found.end(), end), False
            elif assignment and assignment["name"] != keyword and not keyword.startswith(("if", "else")):
                operator = Word(assignment["operator"], *assignment.span("operator"))
                words = split_words(text, assignment.end(), stop)
                statements.append(
                    Statement(Kind.ASSIGNMENT, start, end, words, tuple(opened), assignment["name"], operator)
                )
                in_rule = False
            else:
                words = split_words(text, start, stop)
                kind = _kind_of(keyword, words)
                if keyword == "endif" and opened:
                    self.conditional_ends[opened.pop()] = end
                statements.append(Statement(kind, start, end, words, tuple(opened)))
                if keyword.startswith("if"):
                    opened.append(start)
                in_rule = kind is Kind.RULE or (in_rule and kind is not Kind.OTHER)
        return statements

    @property
    def top(self) -> int:
        """After the comments that open the file, but before one that belongs to the first statement."""
        top = self.file.start
        for statement in takewhile(lambda each: each.kind is Kind.BLANK, self.statements):
            if not self.text_of(statement).strip():
                top = statement.end
        return top

    def text_of(self, statement: Statement) -> str:
        return self.file.text[statement.start : statement.end]

    def is_for_hip_or_not(self, statement: Statement) -> bool:
        """Whether a conditional around it already tells an AMD build from an NVIDIA one."""
        return not self._hip_switches.isdisjoint(statement.conditionals)

    @cached_property
    def is_dual(self) -> bool:
        """Whether USE_HIP chooses between two builds."""
        return any(_TESTS_USE_HIP.search(statement.value) for statement in self.statements)

    def is_in_both_builds(self, statement: Statement) -> bool:
        return self.is_dual and not self.is_for_hip_or_not(statement)

    @cached_property
    def for_amd(self) -> list[Statement]:
        """The statements that make reads with USE_HIP=1."""
        is_taken: dict[int, bool] = {}  # by the start of each test of USE_HIP: in the branch that is open
        found = []
        for statement in self.statements:
            if statement.kind is not Kind.CONDITIONAL:
                found += [statement] * all(is_taken.get(start, True) for start in statement.conditionals)
            elif switch := _SWITCH.fullmatch(statement.value):
                is_taken[statement.start] = not switch["negated"]
            elif statement.value == "else" and statement.conditionals and statement.conditionals[-1] in is_taken:
                is_taken[statement.conditionals[-1]] ^= True
        return found

    @cached_property
    def _hip_switches(self) -> set[int]:
        switches: set[int] = set()
        if "hip" not in (text := self.file.text.lower()) and "rocm" not in text:
            return switches
        for statement in self.statements:
            if statement.kind is Kind.CONDITIONAL and _NAMES_AMD.search(statement.value):
                switches.update([statement.start] if statement.words[0].text != "else" else statement.conditionals[-1:])
        for statement in self.statements:
            if (
                statement.kind is Kind.ASSIGNMENT
                and "hipcc" in statement.value
                and switches.isdisjoint(statement.conditionals)
            ):
                switches.update(statement.conditionals[-1:])
        return switches

    @cached_property
    def assignments(self) -> dict[str, list[Statement]]:
        by_name = defaultdict(list)
        for statement in self.statements:
            if statement.name:
                by_name[statement.name].append(statement)
        return dict(by_name)

    def expand(self, text: str, active: frozenset[str] = frozenset()) -> str:
        """A guess at plain references: each variable has all the values that any branch gives it."""

        def value(reference: re.Match[str]) -> str:
            name = reference[1]
            if name in active:
                return ""
            if name not in self._expanded:
                values = dict.fromkeys(statement.value for statement in self.assignments.get(name, []))
                own = "." if name in ("CURDIR", "PWD") else " ".join(values)
                self._expanded[name] = self.expand(own, active | {name})[:_MAX_EXPANSION] if len(active) < 50 else ""
            return self._expanded[name]

        return REFERENCE.sub(value, text) if "$" in text else text

    @cached_property
    def _expanded(self) -> dict[str, str]:
        return {}


def _kind_of(keyword: str, words: tuple[Word, ...]) -> Kind:
    if not words:
        return Kind.BLANK
    if keyword.startswith(("if", "else", "endif")):
        return Kind.CONDITIONAL
    outside_references = re.sub(r"\$[({].*?[)}]", "", " ".join(word.text for word in words))
    return Kind.RULE if ":" in outside_references and not keyword else Kind.OTHER
