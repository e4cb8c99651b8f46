"""A folder that `make` builds."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property

from workbench.buildsys.make import editing
from workbench.buildsys.make.porting import port_makefile
from workbench.buildsys.make.syntax import REFERENCE, Kind, Makefile, Statement, split_words
from workbench.buildsys.ported import PortedFile, UnportedLine, each_note_once
from workbench.buildsys.project import Argument, Command, Phase, Project, Recipe, Vendor, WordList
from workbench.model import Edit, Style
from workbench.text.paths import SOURCE_SUFFIXES, join
from workbench.toolchain.hipcc import Toolchain

_QUOTE = re.compile(r"""(?<!\\)["']""")
_PLAIN_PATH = re.compile(r"[\w./-]+")
_MAKEFILE = re.compile(
    r"(GNUm|M|m)akefile([._-](?!am\Z|in\Z|md\Z|txt\Z)\w+)?|.*\.(mk|mak|make)|[Mm]ake\.(inc|config|defs)"
)


class MakeProject(Project):
    kind = "make"
    main_files = ("GNUmakefile", "makefile", "Makefile")
    is_for_gpus = re.compile(r"(?im)nvcc|hipcc|\.(?:cu|hip)\b|^-?include\b")

    @staticmethod
    def is_build_file(path: str) -> bool:
        return _MAKEFILE.fullmatch(path.rpartition("/")[2]) is not None

    def prepare(self) -> None:
        """A Makefile has its own places for what it makes."""

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        # -B: make cannot tell that objects came from nvcc or another target. -k: show every file's errors.
        return shlex.join(["make", "-B", "-k", "USE_HIP=1", f"HIP_ARCH={' '.join(targets)}", *self.options])

    def recipe(self, vendor: Vendor, targets: Sequence[str], toolchain: Toolchain | None) -> Recipe:
        if vendor is Vendor.AMD:
            return Recipe(self.build_command(targets, toolchain))
        return Recipe(shlex.join(["make", "-B", "-k", *self.options]), may_lack_nvcc=True)

    @cached_property
    def _words(self) -> list[str]:
        """Of the Makefile and those that it includes, with variables filled in."""
        words: list[str] = []
        paths = [self.main_file]
        for path in paths:
            if not (file := self.tree.get(path)):
                continue
            makefile = file.derive(Makefile)
            plain = (
                word for statement in makefile.statements if not statement.conditionals for word in statement.words
            )
            always = {makefile.expand(word.text) for word in plain}
            for statement in (each for each in makefile.statements if each.words):
                expanded = [word.text for word in split_words(makefile.expand(statement.value))]
                # Flags that only some builds have, such as -DDEBUG, are left out; folders do no harm.
                words += (word for word in expanded if not word.startswith("-D") or word in always)
                if statement.kind is Kind.OTHER and expanded[:1] and expanded[0].endswith("include"):
                    paths += sorted({join(self.folder, word) for word in expanded[1:]} & self.tree.paths - set(paths))
        return words

    def compile_words(self) -> list[str]:
        return [_QUOTE.sub("", word).replace("\\", "") for word in self._words if "$" not in word]

    def named_files(self) -> list[str]:
        named = {join(self.folder, word) for word in self._words} & self.tree.paths
        return sorted(path for path in named if path.endswith(SOURCE_SUFFIXES) or self.is_build_file(path))

    @property
    def _makefile(self) -> Makefile:
        return self.file.derive(Makefile)

    def port(self, style: Style, targets: Sequence[str], compat_folder: str) -> PortedFile:
        ported, lines = port_makefile(self._makefile, style, targets, compat_folder), []
        for rewrite in ported.rewrites:
            words = " ".join(word.text for word in rewrite.found)
            what = "calls nvcc" if rewrite.names_compiler else f"has {words}"
            message = f"{rewrite.statement.name or posixpath.basename(self.main_file)} {what}"
            lines.append(UnportedLine(self.file.location(rewrite.found[0].start), message, words))
        return PortedFile(tuple(lines), ported.edits, look_at=each_note_once(each.look_at for each in ported.rewrites))

    def word_lists(self) -> Iterator[WordList]:
        return (WordList(statement.name, statement.words) for statement in self._makefile.for_amd)

    def expand(self, text: str) -> str:
        return self._makefile.expand(text)

    def _is_passed_to_hipcc(self, variable: str) -> bool:
        statements = self._makefile.for_amd
        compilers = {each.name for each in statements if "hipcc" in each.value.lower()}
        used = (REFERENCE.findall(each.value) for each in statements)
        return any(variable in names and not compilers.isdisjoint(names[: names.index(variable)]) for names in used)

    def commands(self) -> list[Command]:
        return list(map(self._command, self._recipes()))

    def command_at(self, line: int) -> Command | None:
        recipe = self._recipe_at(self.file.line_span(line)[0])
        return self._command(recipe) if recipe else None

    def _recipes(self) -> list[Statement]:
        return [each for each in self._makefile.for_amd if each.kind is Kind.RECIPE and each.words]

    def _recipe_at(self, offset: int) -> Statement | None:
        """Or the next, since make may name the line of its rule."""
        recipes = (each for each in self._makefile.statements if each.kind is Kind.RECIPE and each.words)
        return next((each for each in recipes if offset < each.end), None)

    def _command(self, recipe: Statement) -> Command:
        file, makefile, texts = self.file, self._makefile, tuple(word.text for word in recipe.words)
        arguments = (
            Argument(self, file, word.start, word.end, "", texts[:index]) for index, word in enumerate(recipe.words)
        )
        return Command(
            self, tuple(arguments), editing.phase_of(makefile, recipe), editing.source_suffixes(makefile, recipe)
        )

    def missing_prerequisite(self, target: str) -> Argument | None:
        """make passes over a pattern rule that names a missing file, and then blames the target."""
        pattern = "%" + posixpath.splitext(target)[1]
        for rule in self._makefile.for_amd:
            if rule.kind is Kind.RULE and rule.words[0].text.rstrip(":") == pattern:
                for word in rule.words[1:]:
                    if _PLAIN_PATH.fullmatch(word.text) and self.tree.stamp(join(self.folder, word.text)) is None:
                        return Argument(self, self.file, word.start, word.end)
        return None

    @property
    def hipcc(self) -> str:
        return "$(HIPCC)" if "HIPCC" in self._makefile.assignments and not self._makefile.is_dual else "hipcc"

    def filter_out(self, variable: Argument, prefix: str) -> Edit | None:
        is_variable = REFERENCE.fullmatch(variable.text) is not None
        return variable.replaced(f"$(filter-out {prefix}%,{variable.text})") if is_variable else None

    def add_flags(self, flags: Sequence[str], phase: Phase, command: Command | None = None) -> tuple[Edit, ...]:
        makefile = self._makefile
        add = editing.add_to_variable if command and phase is Phase.COMPILE else editing.add_to_command
        return tuple(edit for recipe in self._chosen(command, phase) for edit in add(makefile, recipe, flags))

    def add_library(self, name: str, command: Command | None = None) -> tuple[Edit, ...]:
        return tuple(
            editing.add_at_end(self._makefile, each, f"-l{name}") for each in self._chosen(command, Phase.LINK)
        )

    def _chosen(self, command: Command | None, phase: Phase) -> list[Statement]:
        """The command's recipe, or else those that run hipcc in that phase."""
        if command and (recipe := self._recipe_at(command.program.start)):
            return [recipe]
        makefile = self._makefile
        return [
            each
            for each in self._recipes()
            if editing.runs_hipcc(makefile, each) and editing.phase_of(makefile, each) is phase
        ]

    def link_if_installed(self, library: Argument, name: str) -> Edit | None:
        """Only in a Makefile that a port wrote, whose libraries were chosen for CUDA."""
        if "HIPCC_FLAGS" not in self._makefile.assignments:
            return None
        files = f"$(or $(ROCM_PATH),/opt/rocm)/lib/lib{name}.so /usr/lib/*/lib{name}.so"
        return library.replaced(f"$(if $(wildcard {files}),-l{name})")
