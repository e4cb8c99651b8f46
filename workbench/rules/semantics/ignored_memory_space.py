import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_SPACE = r"__(?:shared|constant|managed|device)__\b"
_SPACES = re.compile(rf"{_SPACE}(?:[ \t]+{_SPACE})*")
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ATTRIBUTE = rf"(?:__align__|alignas|__attribute__)\s*{_BRACKETS}"
_DEFINITION = re.compile(rf"\b(?:struct|union|class|enum)\b(?:{_ATTRIBUTE}|[^;{{}}()=#])*+\{{")
_BEHIND = re.compile(rf"\}}(?:[\s\\]*+{_ATTRIBUTE})*[\s\\]*+(?={_SPACE})")
_WORDS = re.compile(rf"(?:\s*\w++(?:\s*{_BRACKETS})?)*\s*")
_BARE_WORD = re.compile(r"\w++(?=\s+\w)")
_WARNING = re.compile(r"'(shared|constant|managed|device)' attribute only applies to")


def _behind_definitions(source: SourceFile) -> Iterator[tuple[re.Match[str], int]]:
    """The memory spaces that are spelled out there, and where each definition begins."""
    braces = _BEHIND.finditer(source.code) if _SPACES.search(source.vocabulary) else ()
    behind = {each.start(): _SPACES.match(source.code, each.end()) for each in braces}
    for definition in _DEFINITION.finditer(source.code) if behind else ():
        if words := behind.get(source.closing(definition.end() - 1) or -1):
            yield words, definition.start()


def _type_before(source: SourceFile, offset: int) -> int | None:
    """Where it begins, be it a definition or a macro's name."""
    start = max(source.statements.rfind(each, 0, offset) for each in ";{}") + 1
    if not (words := _WORDS.fullmatch(source.statements, start, offset)):
        return None
    definitions = (each for each in _DEFINITION.finditer(source.code) if source.closing(each.end() - 1) == start - 1)
    return next((each.start() for each in definitions), offset - len(words[0].lstrip()) if words[0].strip() else None)


def _moving(source: SourceFile, words: re.Match[str], front: int, safety: Safety) -> Fix:
    end = words.end() + source.text.startswith(" ", words.end())
    edits = source.edit(front, front, f"{words[0]} "), source.edit(words.start(), end, "")
    return Fix(f"Put {words[0]} in front of the type", safety, edits)


class IgnoredMemorySpace(Rule):
    name = "ignored-memory-space"
    title = "A memory space behind a type's definition"
    commit_title = "Put memory spaces in front of their types"
    impact = Impact.WRONG_RESULT
    keywords = ("struct", "union", "class", "enum")
    explanation = (
        "Behind the closing brace of a struct, union or enum, clang takes a word such as __shared__ to be part of the "
        "type, and ignores it. Each thread then has its own copy of what the block should share. Both compilers read "
        "the word alike in front of the type."
    )
    examples = (
        Example(
            "A union for the whole block, and macros for the word and for the type",
            """
            #include <cuda_runtime.h>
            #define LOCAL __shared__
            #define ROW(count) struct { int cells[count]; }
            __global__ void reverse(int *cells) {
              union Tile {
                int whole[64];
                struct { float part[64]; } real;
              } __shared__ tile; // <- here
              struct { int cells[64]; } LOCAL one; // <- here
              ROW(64) __shared__ other; // <- here
              tile.whole[threadIdx.x] = one.cells[threadIdx.x] = other.cells[threadIdx.x] = cells[threadIdx.x];
              __syncthreads();
              cells[threadIdx.x] = tile.whole[63 - threadIdx.x] + one.cells[0] + other.cells[1];
            }
            """,
            becomes="  } tile;\n  LOCAL struct { int cells[64]; } one;\n  __shared__ ROW(64) other;",
        ),
        Example(
            "Qualifiers that belong to what follows",
            """
            #include <cuda_runtime.h>
            struct Pair { int first, second; };
            __device__ struct Pair swapped(Pair pair) { return {pair.second, pair.first}; }
            __device__ Pair last;
            template <class T> __device__ T twice(T value) { return value + value; }
            __constant__ int factor;
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for words, front in _behind_definitions(source):
            if not context.preprocessor.is_dead_on_amd(source, words.start()):
                fix = _moving(source, words, front, Safety.SAFE)
                yield self.finding(source.location(words.start()), f"clang ignores this {words[0]}", fix)

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        """The compiler sees through macros."""
        for message, (source, offset) in unit.warnings("-Wignored-attributes"):
            is_known = any(offset in range(*words.span()) for words, _ in _behind_definitions(source))
            if (space := _WARNING.match(message)) and not is_known:
                word, front = _BARE_WORD.match(source.code, offset), _type_before(source, offset)
                fix = _moving(source, word, front, Safety.REVIEW) if word and front is not None else None
                yield self.finding(source.location(offset), f"clang ignores this __{space[1]}__", fix)
