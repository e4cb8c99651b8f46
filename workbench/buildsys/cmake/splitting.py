"""Splits nvcc's own flags and libraries off a CMake build's commands, so that what is left serves HIP too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.buildsys import nvcc_flags
from workbench.buildsys.cmake.switches import SWITCH
from workbench.buildsys.cmake.syntax import CMakeFile, Command, assignment
from workbench.buildsys.native import Needs, VendorVariables
from workbench.catalog.libraries import link_name
from workbench.cxx.includes import reach
from workbench.model import Edit, Style
from workbench.text.file import Word

_TOKEN = re.compile(r"""(?:\$\{[^}]*\}|\\[^"]|[^\s;"\\])+""")
_CONDITION = re.compile(r"\$<\w+(?::[^<>]*)?>")
_FOR_CUDA = re.compile(r"\$<\$<(?:AND:(?:\$<[^<>]*>,)*\$<)?(?:COMPILE|LINK)_LANG(?:UAGE|_AND_ID):(CUDA(?:,NVIDIA)?)>")
_CUDA_FLAGS = re.compile(r"CMAKE_CUDA_FLAGS(?:_\w+)?")
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_TAKES_FLAGS = re.compile(r"\w+_compile_options|add_definitions|set_\w*propert\w+|cuda_add_(?:executable|library)")
_LINKS = re.compile(r"\w*link_(?:libraries|directories|options)|\w*include_directories")
_TOOLKIT_FOLDER = re.compile(r"(?:-[IL])?/(?:usr/local|opt)/cuda[\d.-]*/[\w/.-]*")
_FORM = "${%s}"
# ROCm's imported targets, each with its package.
ROCM_TARGETS = {
    "amdhip64": ("hip::host", "hip"),
    "hiprtc": ("hiprtc::hiprtc", "hiprtc"),
    **{name: (f"roc::{name}", name) for name in ("hipblas", "hipblaslt", "hipsparse", "hipsolver")},
    **{name: (f"hip::{name}", name) for name in ("hiprand", "hipfft")},
}


@dataclass(frozen=True)
class _Part:
    """Some of a command's words. Those under a test for the CUDA language are a part of their own."""

    cmake: CMakeFile
    command: Command
    words: tuple[Word, ...]
    language: Word | None = None  # in that test

    @property
    def variable(self) -> str:
        assigned = assignment(self.command)
        return assigned[0] if assigned else ""


def is_shared(command: Command) -> bool:
    """Whether both vendors' builds run it, as far as the port's switch decides."""
    return not any(re.search(rf"\b{SWITCH}\b", each) for each in command.conditions)


def _closing(text: str, opening: int) -> int:
    depth = 0
    for mark in re.compile(r"\$<|>").finditer(text, opening):
        depth += 1 if mark[0] == "$<" else -1
        if depth == 0:
            return mark.end()
    return len(text)


def _parts(cmake: CMakeFile, command: Command) -> Iterator[_Part]:
    assigned = assignment(command)
    if not (arguments := assigned[1] if assigned else command.arguments):
        return
    text, start = cmake.file.text, arguments[0].start
    plain = " " * start
    for each in arguments:
        plain += " " * (each.start - len(plain)) + each.text
    tests = [(found, _closing(plain, found.start())) for found in _FOR_CUDA.finditer(plain, start)]
    while plain != (plain := _CONDITION.sub(lambda found: " " * len(found[0]), plain)):
        pass
    plain = re.sub(r"\$<\s*:|>|SHELL:", lambda found: " " * len(found[0]), plain)
    words = [Word(text[found.start() : found.end()], *found.span()) for found in _TOKEN.finditer(plain, start)]
    for test, end in tests:
        inside = tuple(each for each in words if test.start() <= each.start < end)
        words = [each for each in words if each not in inside]
        yield _Part(cmake, command, inside, Word(test[1], *test.span(1)))
    yield _Part(cmake, command, tuple(words))


class Splitter:
    def __init__(self, files: Sequence[CMakeFile], needs: Needs, variables: VendorVariables) -> None:
        self._needs, self._variables = needs, variables
        commands = [(cmake, each) for cmake in files for each in cmake.commands if is_shared(each)]
        self._own_targets = {"".join(each.words[:1]) for _, each in commands if each.name.endswith("add_library")}
        self._has_find_cuda = any(each.name.startswith("cuda_add_") for _, each in commands)
        self._parts = [
            part
            for cmake, each in commands
            if assignment(each) or _TAKES_FLAGS.fullmatch(each.name) or _LINKS.fullmatch(each.name)
            for part in _parts(cmake, each)
        ]
        self._values = defaultdict(list)
        for part in self._parts:
            self._values[part.variable].append(part)
        self.packages: dict[str, None] = {}  # ROCm's, whose targets the edits name
        self.definitions: list[tuple[str, str, str]] = []  # for the block: names, with NVIDIA's and AMD's values
        self._is_split: set[str] = set()

    def _reached_from(self, parts: Sequence[_Part]) -> list[_Part]:
        def feeding(part: _Part) -> Iterator[_Part]:
            names = (name for word in part.words for name in _REFERENCE.findall(word.text))
            return (each for name in names if not _CUDA_FLAGS.fullmatch(name) for each in self._values.get(name, []))

        return reach(parts, feeding)

    @cached_property
    def _for_nvcc(self) -> set[_Part]:
        """Where even a flag that other compilers have too, such as -G, is nvcc's."""
        own = (each for each in self._parts if each.language or self._is_nvccs(each.variable))
        return set(self._reached_from([*own, *(each for each in self._parts if "OPTIONS" in each.command.words)]))

    def _is_nvccs(self, variable: str) -> bool:
        return bool(_CUDA_FLAGS.fullmatch(variable)) or variable.startswith("CUDA_NVCC_FLAGS")

    def _translated(self, part: _Part) -> Iterator[tuple[Word, str | None]]:
        """Each word, with what HIP gets in its place. None where that is the same."""
        words, at = part.words, 0
        while at < len(words):
            word = words[at]
            flag = nvcc_flags.translate([each.text for each in words[at : at + 2]])
            following = words[at + 1].text if at + 1 < len(words) else ""
            if word.text in ("-Xcompiler", "--compiler-options") and (not flag or flag.text == following):
                yield word, ""
            elif flag and not flag.look_at and (flag.nvcc_only or part in self._for_nvcc):
                is_same = flag.text == " ".join(each.text for each in words[at : at + flag.count])
                for each in words[at : at + flag.count]:
                    yield each, None if is_same else flag.text * (each is word)
                at += flag.count - 1
            else:
                yield word, None
            at += 1

    def _matters(self, part: _Part, open_variables: frozenset[str] = frozenset()) -> bool:
        """Whether HIP gets anything from it."""
        seen = open_variables | {part.variable}
        return any(self._word_matters(word, seen) if amd is None else amd for word, amd in self._translated(part))

    def _word_matters(self, word: Word, open_variables: frozenset[str]) -> bool:
        if not (reference := _REFERENCE.fullmatch(word.text)):
            return True
        if reference[1] in open_variables:
            return False
        values = self._values.get(reference[1])
        return not values or any(self._matters(each, open_variables) for each in values)

    def _flag_parts(self) -> list[_Part]:
        """Those that HIP will read. CMake ignores CUDA's variables and tests there, so some need no edit."""

        def is_read(part: _Part) -> bool:
            if part.language or _CUDA_FLAGS.fullmatch(part.variable):
                return self._matters(part)
            is_find_cudas = self._has_find_cuda and part.variable == "CUDA_NVCC_FLAGS"
            return (
                is_find_cudas or part.variable.startswith("CMAKE_${") or bool(_TAKES_FLAGS.fullmatch(part.command.name))
            )

        reached = self._reached_from(list(filter(is_read, self._parts)))
        return [each for each in reached if is_read(each) or not each.language]

    def _library(self, word: Word) -> str | None:
        if _TOOLKIT_FOLDER.fullmatch(word.text) and not re.search(r"\.(?:a|so)\b", word.text):
            return ""
        name = re.sub(r"\A-l|\A/.*/lib(?=[^/]*\Z)|\.(?:a|so[\d.]*)\Z", "", word.text)
        if word.text in self._own_targets or (rocm := link_name(name)) is None:
            return None
        return self.target_for(rocm)

    def target_for(self, rocm: str) -> str:
        """One of ROCm's libraries, as CMake links it."""
        target, package = ROCM_TARGETS.get(rocm, (rocm, "hip"))
        if not rocm or rocm in self._needs.absent_libraries:
            return "hip::host"
        self.packages[package] = None
        return target

    def _changes(self) -> Iterator[tuple[_Part, list[tuple[Word, str | None]]]]:
        flag_parts = self._flag_parts()
        yield from ((part, list(self._translated(part))) for part in flag_parts)
        for part in self._reached_from([each for each in self._parts if _LINKS.fullmatch(each.command.name)]):
            words = part.words[part.command.name.startswith("target_") :]
            if part not in flag_parts:
                yield part, [(word, self._library(word)) for word in words]

    def edits(self) -> Iterator[Edit]:
        language = "${GPU_LANGUAGE}" if self._needs.style is Style.DUAL else "HIP"
        for part, words in self._changes():
            file, command = part.cmake.file, part.command
            if part.language:
                yield file.edit(
                    part.language.start, part.language.end, language + ",NVIDIA,Clang" * ("," in part.language.text)
                )
            if _CUDA_FLAGS.fullmatch(part.variable):
                for found in re.compile(r"(?<=CMAKE_)CUDA(?=_FLAGS)").finditer(file.text, command.start, command.end):
                    yield file.edit(*found.span(), language)
            yield from self._split(part, list(_runs(file.text, words)))
            yield from self._quoting(part)

    def _quoting(self, part: _Part) -> Iterator[Edit]:
        """A property's value must stay one argument where HIP gets nothing from it."""
        for each in part.command.arguments if part.command.name.endswith("_properties") and not part.language else ():
            if _REFERENCE.fullmatch(each.text) and self._is_emptied(each):
                yield part.cmake.file.edit(each.start, each.end, f'"{each.text}"')

    def _is_emptied(self, reference: Word) -> bool:
        values = self._values.get(reference.text[2:-1], [])
        return any(each.words for each in values) and not self._word_matters(reference, frozenset())

    def _split(self, part: _Part, runs: Sequence[tuple[int, int, str]]) -> Iterator[Edit]:
        file, command = part.cmake.file, part.command
        local: list[tuple[str, str, str]] = []
        for start, end, amd in runs:
            argument = next(each for each in command.arguments if each.start <= start < each.end)
            nvidia, is_quoted = file.text[start:end], argument.text.startswith('"')
            if not amd and argument.text == f'"{nvidia}"' and _LINKS.fullmatch(command.name):
                start, end = argument.start, argument.end  # CMake refuses an empty argument there
            is_line = is_quoted and ("SHELL:" in argument.text or " " in argument.text or "_FLAGS" in part.variable)
            amd = " ".join(dict.fromkeys(amd.split()) if "::" in amd else amd.split())
            quote = '"' * (not amd and argument.text == nvidia and command.name.endswith("_properties"))
            if self._needs.style is Style.CONVERT:
                yield file.edit(start, end, quote * 2 + (amd if is_line or not is_quoted else amd.replace(" ", ";")))
                continue
            values = (
                f'"{nvidia}"' if is_quoted and re.search(r"[\s;()#]", nvidia) else " ".join(nvidia.split()),
                f'"{amd}"' if is_line and " " in amd else amd,
            )
            yield file.edit(start, end, quote + self._variables.reference(*values, _FORM) + quote)
            # CMake reads a variable where it is set, so one that names another must be set beside its use.
            (local if "${" in nvidia else self.definitions).extend(self._variables.take_new(are_local="${" in nvidia))
        if local:
            indent = file.indent_at(command.start)
            lines = "".join(f"{indent}{line}\n" for line in branches(local))
            yield file.insert_lines(file.line_span(file.location(command.start).line)[0], lines)


def _runs(text: str, words: Sequence[tuple[Word, str | None]]) -> Iterator[tuple[int, int, str]]:
    """Neighbours become one, but -Xcompiler stays by itself, so that one variable serves every use of it."""
    run: tuple[int, int, str] | None = None
    for word, amd in words:
        is_alone = word.text in ("-Xcompiler", "--compiler-options") and amd == ""
        if run and (amd is None or is_alone or text[run[1] : word.start].strip(" \t\r\n;")):
            yield run
            run = None
        if is_alone:
            yield word.start, word.end, ""
        elif amd is not None:
            run = (run[0], word.end, f"{run[2]} {amd}") if run else (word.start, word.end, amd)
    if run:
        yield run


def settings(definitions: Sequence[tuple[str, str, str]]) -> tuple[list[str], list[str]]:
    """For AMD's branch, and for NVIDIA's."""
    for_amd = [f"set({name} {amd})" for name, _, amd in definitions if amd]
    return for_amd, [f"set({name} {nvidia})" for name, nvidia, _ in definitions]


def branches(definitions: Sequence[tuple[str, str, str]]) -> list[str]:
    for_amd, for_nvidia = ([f"  {line}" for line in lines] for lines in settings(definitions))
    opening = [f"if({SWITCH})", *for_amd, "else()"] if for_amd else [f"if(NOT {SWITCH})"]
    return [*opening, *for_nvidia, "endif()"]
