"""Rewrites one statement of a Makefile for hipcc."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse

from workbench.buildsys import nvcc_flags
from workbench.buildsys.make.syntax import REFERENCE, Kind, Makefile, Statement
from workbench.catalog.libraries import link_name
from workbench.text.file import Word

ASK_THE_GPU = (
    "$(or $(filter-out gfx000,$(sort $(shell rocm_agent_enumerator 2>/dev/null))),"
    "$(error No AMD GPU is here: set HIP_ARCH))"
)
COMPILER = "$(HIPCC) $(HIPCC_FLAGS)"
HOST_INCLUDES = "-I$(ROCM_PATH)/include -D__HIP_PLATFORM_AMD__"  # what another compiler than hipcc needs
NVCC = re.compile(r"""["']?(?:\S*/)?nvcc["']?|\$[({]shell +(?:which|command -v) +nvcc\b[^()]*[)}]""")
_TOOLKIT = r"(?:\$[({]\w*(?:CUDA|cuda)\w*[)}]|/(?:usr/local|opt|usr/lib)/cuda[\d.-]*)"
_TOOLKIT_FOLDER = re.compile(rf"""-([IL]|isystem)\s*["']?({_TOOLKIT}[\w/$(){{}}.-]*)["']?""")
_RUN_PATH = re.compile(rf"-Wl,-{{1,2}}rpath[=,]({_TOOLKIT}[\w/]*)")
_NO_COMMAND = re.compile(r"echo|printf|\$[({](info|warning|error) .*|[-s]?include", re.DOTALL)
_SENTENCE = re.compile(r"""(["']).*\s.*(?<!/nvcc)\1""")  # a message may name nvcc, and does not run it
_WRAPPERS = re.compile(r"ccache|sccache|time|\$[({]\w+[)}]|\w+=.*")


@dataclass
class Rewrite:
    statement: Statement
    replacements: list[tuple[int, int, str]] = field(default_factory=list)
    found: list[Word] = field(default_factory=list)  # what only the CUDA toolkit understands
    names_compiler: bool = False
    needs_rocm_path: bool = False
    separate: bool = False

    def replace(self, words: Sequence[Word], text: str) -> None:
        self.replacements.append((words[0].start, words[-1].end, text))
        self.found.append(Word(" ".join(word.text for word in words), words[0].start, words[-1].end))


class Translator:
    def __init__(self, makefile: Makefile) -> None:
        self._makefile = makefile
        self._statements = [each for each in makefile.statements if each.words]
        self._commands = {each.start: list(self._nvcc_commands(each)) for each in self._statements}

    def rewrites(self) -> list[Rewrite]:
        statements = (each for each in self._statements if not self._makefile.is_for_hip_or_not(each))
        return [rewrite for statement in statements if (rewrite := self._rewrite(statement)).found]

    def commands_in(self, statement: Statement) -> list[Sequence[Word]]:
        """Those that run nvcc."""
        return self._commands.get(statement.start, [])

    def _is_nvcc(self, word: Word) -> bool:
        if reference := REFERENCE.fullmatch(word.text):
            words = (one.text for each in self._makefile.assignments.get(reference[1], []) for one in each.words)
            values = self._makefile.expand(" ".join(filterfalse(_SENTENCE.fullmatch, words))).split()
            return any(NVCC.fullmatch(value) for value in values) or reference[1].upper() in ("NVCC", "CUDACC")
        return NVCC.fullmatch(word.text) is not None

    def _nvcc_commands(self, statement: Statement) -> Iterator[Sequence[Word]]:
        """Each run of words from nvcc to the end of its command."""
        for command in statement.commands():
            for index, word in enumerate(command):
                if self._is_nvcc(word):
                    yield command[index:]
                    break
                if not _WRAPPERS.fullmatch(word.text):
                    break

    @cached_property
    def _passed_to_nvcc(self) -> set[str]:
        """The variables whose values end up on an nvcc command line."""
        commands = (words for each in self._commands.values() for words in each)
        pending = [name for words in commands for word in words for name in REFERENCE.findall(word.text)]
        reached: set[str] = set()
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                for assignment in self._makefile.assignments.get(name, []):
                    pending += REFERENCE.findall(assignment.value)
        return reached

    def _rewrite(self, statement: Statement) -> Rewrite:
        rewrite = Rewrite(statement)
        if statement.kind not in (Kind.ASSIGNMENT, Kind.RECIPE, Kind.DEFINE, Kind.OTHER):
            return rewrite
        if _NO_COMMAND.fullmatch(statement.words[0].text):
            return rewrite
        words = statement.words
        commands = self._commands[statement.start]
        holds_flags = statement.kind is not Kind.RECIPE
        all_for_nvcc = holds_flags and (statement.name in self._passed_to_nvcc or "NVCC" in statement.name.upper())
        for_nvcc = set(words) if all_for_nvcc else {word for command in commands for word in command}
        compilers = {command[0] for command in commands} if statement.kind is not Kind.DEFINE else set(words)
        index = 0
        while index < len(words):
            word, count = words[index], 1
            if word not in compilers and not word.text.startswith("-") and "," not in word.text:
                index += 1  # a file's name, or a plain variable
                continue
            flag = nvcc_flags.translate([each.text for each in words[index : index + 2]])
            if word in compilers and NVCC.fullmatch(word.text):
                rewrite.replace([word], COMPILER)
                rewrite.names_compiler = True
            elif flag and (word in for_nvcc or (flag.nvcc_only and holds_flags)):
                count = flag.count
                if flag.look_at or flag.text != " ".join(each.text for each in words[index : index + count]):
                    rewrite.replace(words[index : index + count], flag.text)
                rewrite.separate |= flag.separate
            elif word.text in ("-I", "-L", "-isystem") and self._toolkit_part(rewrite, words[index : index + 2]):
                count = 2
            elif not self._toolkit_part(rewrite, [word]) and word.text.startswith("$("):
                _function_call(rewrite, word)
            index += count
        return rewrite

    def _toolkit_part(self, rewrite: Rewrite, words: Sequence[Word]) -> bool:
        """The CUDA toolkit's own folders and libraries."""
        text = " ".join(word.text for word in words)
        folder = _TOOLKIT_FOLDER.fullmatch(text)
        if text.startswith("-l") and (library := link_name(text[2:])) is not None:
            replacement = library and f"-l{library}"
        elif (run_path := _RUN_PATH.fullmatch(text)) and self._is_toolkit(run_path[1]):
            replacement = ""
        elif folder and self._is_toolkit(folder[2]):
            replacement = "-L$(ROCM_PATH)/lib" if folder[1] == "L" else HOST_INCLUDES
            rewrite.needs_rocm_path = True
        else:
            return False
        repeated = any(earlier == replacement for _, _, earlier in rewrite.replacements)
        rewrite.replace(words, "" if repeated else replacement)
        return True

    def _is_toolkit(self, folder: str) -> bool:
        """A variable such as CUDA_SRC may as well name a folder of the project."""
        reference = REFERENCE.match(folder)
        value = self._makefile.expand(reference[0]).strip() if reference else ""
        is_outside = not value or value.startswith(("/", "$(shell", "$(dir", "$(patsubst", '"/'))
        return is_outside and re.search(r"(?i)(include|inc|lib|lib64|stubs)(_?(dir|path))?[/)}]*\Z", folder) is not None


def _function_call(rewrite: Rewrite, word: Word) -> None:
    """Flags that make's functions put together."""
    if prefixed := re.fullmatch(
        r"\$\(addprefix +(?:-Xcompiler|--compiler-options)[ =]*,\s*(.*)\)", word.text, re.DOTALL
    ):
        rewrite.replace([word], prefixed[1])
    elif re.match(
        r"\$\((foreach|addprefix|patsubst|eval) .*(?<![\w-])--?(gencode|generate-code|arch=)", word.text, re.DOTALL
    ):
        rewrite.replace([word], "")
