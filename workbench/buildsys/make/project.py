"""A folder that `make` builds."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, islice

from workbench.buildsys.make import editing
from workbench.buildsys.make.driver import add_to_block, include_of
from workbench.buildsys.make.native import anchor_of
from workbench.buildsys.make.porting import Family, port_makefile, uses_cuda
from workbench.buildsys.make.switches import gpu_switches, switch_named
from workbench.buildsys.make.syntax import REFERENCE, Kind, Makefile, Statement, split_words, word_texts
from workbench.buildsys.native import has_warp_functions
from workbench.buildsys.ported import PortedFile
from workbench.buildsys.project import Argument, Command, Phase, Project, Recipe, Switch, Vendor, WordList
from workbench.cxx.includes import reach
from workbench.model import Edit, Style
from workbench.text.paths import SOURCE_SUFFIXES, UNIT_SUFFIXES, folders_above, is_inside, join
from workbench.toolchain.hipcc import Toolchain

_QUOTE = re.compile(r"""(?<!\\)["']""")
_PLAIN_PATH = re.compile(r"[\w./-]+")
_MAKEFILE = re.compile(
    r"(GNUm|M|m)akefile([._-](?!am\Z|in\Z|md\Z|txt\Z)\w+)?|.*\.(mk|mak|make)|[Mm]ake\.(inc|config|defs)"
)
_MAX_INCLUDERS = 200
_RUNS_MAKE = re.compile(r"\$[({]MAKE[)}]|(?:\t@?|[;&] *)make\b")
_RUNS_CMAKE = re.compile(r"(?im)^\t.*\bcmake\b")
_COMPILES = re.compile(r"(?im)^\t.*nvcc.* -(?:o|c|dc)\b")
_IN_THE_BUILD = re.compile(r"\$[@<^]\Z|(?!\$)[^\s/=]+/")
_SOURCE_IN_A_FOLDER = re.compile(r"[\w.-]+/[\w./-]+\.cu")
_FINDS_FOLDERS = re.compile(r"wildcard [^)]*\*/|shell (?:find|ls)\b| in \*")


def _runs(caller: Makefile, path: str) -> bool:
    """A guess at whether it runs make in that Makefile's folder. The comparison of the builds shows a wrong one."""
    text, folder = (
        caller.file.text,
        posixpath.relpath(posixpath.dirname(path) or ".", posixpath.dirname(caller.file.path) or "."),
    )
    is_named = folder != "." and re.search(rf"(?<![\w.-]){re.escape(folder.partition('/')[0])}(?![\w.-])", text)
    return bool(_RUNS_MAKE.search(text) and (is_named or _FINDS_FOLDERS.search(text)))


def _shuffles(text: str) -> bool:
    return "shfl" in text


def _tests_openmp(text: str) -> bool:
    return "_OPENMP" in text


class MakeProject(Project):
    kind = "make"
    main_files = ("GNUmakefile", "makefile", "Makefile")
    is_for_gpus = re.compile(r"(?im)nvcc|hipcc|\.(?:cu|hip)\b|^-?include\b")

    @classmethod
    def is_build_file(cls, path: str) -> bool:
        return _MAKEFILE.fullmatch(path.rpartition("/")[2]) is not None

    @property
    def builds_gpu_code(self) -> bool:
        """Its comments and messages do not count, since one that only runs scripts or CMake speaks of nvcc too."""
        statements = (each for each in self._makefile.statements if each.words)
        acting = (each for each in statements if each.words[0].text not in ("echo", "printf"))
        code = "\n".join(f"{each.name} {each.value}".strip() for each in acting)
        only_runs_cmake = _RUNS_CMAKE.search(self.text) and not _COMPILES.search(self.text)
        return not (only_runs_cmake or self._is_outdated()) and self.is_for_gpus.search(code) is not None

    def _is_outdated(self) -> bool:
        """Whether it needs a GPU source that has since been moved to another folder."""
        rules = (each for each in self._makefile.statements if each.kind is Kind.RULE and not each.conditionals)
        named = (word.text for each in rules for word in each.words if _SOURCE_IN_A_FOLDER.fullmatch(word.text))
        missing = (posixpath.basename(path) for path in named if join(self.folder, path) not in self.tree.paths)
        return "vpath" not in self.text.lower() and any(name in self.tree.by_name for name in missing)

    def programs_run_at(self, line: int) -> list[str]:
        offset, makefile = self.file.line_span(line)[0], self._makefile
        recipe = next((each for each in makefile.statements if each.start <= offset < each.end), None)
        commands = recipe.commands() if recipe and recipe.kind is Kind.RECIPE else ()
        programs = (makefile.expand(command[0].text) for command in commands)
        return [each.split()[0] for each in programs if _IN_THE_BUILD.match(each)]

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        # -k shows every file's errors.
        return shlex.join(["make", "-k", "USE_HIP=1", f"HIP_ARCH={' '.join(targets)}", *self._arguments])

    @property
    def _arguments(self) -> list[str]:
        given = {each.partition("=")[0] for each in self.definitions}
        switches = gpu_switches([self._makefile, *self._included()])
        return [*(f"{name}={value}" for name, value in switches.items() if name not in given), *self.options]

    def own_command(self, targets: Sequence[str]) -> str:
        return shlex.join(["make", "-k", *self._arguments])

    @property
    def is_ported(self) -> bool:
        files = (self._makefile, *self._included(), *self._run_by_this())
        has_amd_build = self._block() or any("hipcc" in each.file.text for each in files)
        return bool(has_amd_build) or not any(map(uses_cuda, files))

    def keeps_track(self, changed: Sequence[str], dry_run: Callable[[], str]) -> bool:
        """A Makefile seldom knows its headers, and may not even know its sources, so make is asked."""
        if not all(each.endswith(UNIT_SUFFIXES) for each in changed):
            return False
        if self.tree.without_included(changed) != list(changed):
            return False
        planned = dry_run() if changed else ""
        return all(posixpath.basename(each) in planned for each in changed)

    def writes_without_a_rule(self, path: str) -> bool:
        """For a file that its build has written: whether a recipe names it, though make never has it as a target."""
        name, named = posixpath.basename(path), False
        for makefile in self.family:
            for statement in makefile.statements:
                if statement.kind is Kind.RULE:
                    targets = makefile.expand(statement.value).partition(":")[0].split()
                    if any(fnmatchcase(name, posixpath.basename(each).replace("%", "*")) for each in targets):
                        return False
                elif statement.kind in (Kind.RECIPE, Kind.DEFINE):
                    named = named or name in re.split(r"[^\w.+-]", makefile.expand(statement.value))
        return named

    def instructions(self, targets: Sequence[str], style: Style) -> str:
        switch = ["USE_HIP=1"] * (style is Style.DUAL)
        return shlex.join(["make", *switch, f"HIP_ARCH={' '.join(targets) or 'gfx90a'}", *self._arguments])

    def recipe(self, vendor: Vendor, targets: Sequence[str], toolchain: Toolchain | None) -> Recipe:
        if vendor is Vendor.AMD:
            return Recipe(self.build_command(targets, toolchain))
        return Recipe(self.own_command(targets), may_lack_nvcc=True)

    @cached_property
    def _read(self) -> list[Makefile]:
        """The Makefile and those that it includes, whatever their names are."""

        def included(path: str) -> Iterator[str]:
            for makefile in self._makefiles([path]):
                lines = (
                    each.value for each in makefile.statements if each.kind is Kind.OTHER and "include" in each.value
                )
                for words in (split_words(makefile.expand(line)) for line in lines):
                    if words and words[0].text.endswith("include"):
                        yield from sorted({join(self.folder, each.text) for each in words[1:]} & self.tree.paths)

        return self._makefiles(reach([self.main_file], included))

    @cached_property
    def _words(self) -> list[str]:
        """Of all those, with variables filled in."""
        words: list[str] = []
        for makefile in self._read:
            values = (makefile.expand(each.value) for each in makefile.statements if each.words)
            expanded = [word for value in values for word in word_texts(value)]
            # Flags that only some builds have, such as -DDEBUG, are left out; folders do no harm.
            plain = (word.text for each in makefile.statements if not each.conditionals for word in each.words)
            always = set(map(makefile.expand, plain)) if "-D" in makefile.file.text else ()
            words += (word for word in expanded if not word.startswith("-D") or word in always)
        return words

    def compile_words(self) -> list[str]:
        return [_QUOTE.sub("", word).replace("\\", "") for word in self._words if "$" not in word]

    def named_files(self) -> list[str]:
        likely = (word for word in self._words if word.rpartition("/")[2] in self.tree.by_name)
        named = {join(self.folder, word) for word in likely} & self.tree.paths
        return sorted(path for path in named if path.endswith(SOURCE_SUFFIXES) or self.is_build_file(path))

    @property
    def _makefile(self) -> Makefile:
        return self.file.derive(Makefile)

    def port(self, style: Style, compat_folder: str) -> PortedFile:
        top = posixpath.dirname(compat_folder)
        callers = [each for each in self._above() if _runs(each, self.main_file)]
        is_main = posixpath.basename(self.main_file) in self.main_files
        family = Family(
            is_main and any(is_inside(each.file.path, top) and not anchor_of(each) for each in callers),
            any(map(anchor_of, callers)),
            self._run_by_this(),
            self._included() if is_main else self._includers(),
            self._has_shuffles(style),
            [each for each in self._read[1:] if not self.is_build_file(each.file.path)],
            style is Style.CONVERT and "-fopenmp" in self.text and self._has_source_that(_tests_openmp),
        )
        return port_makefile(self._makefile, style, compat_folder, family)

    def _has_shuffles(self, style: Style) -> bool:
        """A Makefile may be converted before the port has its warp functions."""
        is_ported = has_warp_functions(self.tree, self.folder)
        return is_ported or (style is Style.CONVERT and self._has_source_that(_shuffles))

    def _has_source_that(self, test: Callable[[str], bool]) -> bool:
        return any(self.tree.summary(each, test) for each in self.tree.under(self.folder, SOURCE_SUFFIXES))

    @property
    def family(self) -> list[Makefile]:
        """This Makefile, those that it includes, and those that it runs with theirs."""

        def others(path: str) -> list[str]:
            project = MakeProject(self.tree, posixpath.dirname(path), path)
            return [each.file.path for each in (*project._included(), *project._run_by_this())]

        return self._makefiles(reach([self.main_file], others))

    def _makefiles(self, paths: Iterable[str]) -> list[Makefile]:
        return [file.derive(Makefile) for path in paths if path in self.tree.paths and (file := self.tree.get(path))]

    def _above(self) -> list[Makefile]:
        """Nearest first."""
        paths = (join(folder, name) for folder in folders_above(self.main_file) for name in self.main_files)
        return self._makefiles(path for path in paths if path != self.main_file)

    def _included(self) -> list[Makefile]:
        if "include" not in self.text:
            return []
        named = (*filter(self.is_build_file, self.named_files()), *(each.file.path for each in self._read[1:]))
        return self._makefiles(dict.fromkeys(named))

    def _includers(self) -> list[Makefile]:
        paths = islice((path for name in self.main_files for path in self.tree.by_name.get(name, [])), _MAX_INCLUDERS)
        name = posixpath.basename(self.main_file)
        return self._makefiles(path for path in paths if name in (self.tree.text_of(path) or ""))

    def _run_by_this(self) -> list[Makefile]:
        if not _RUNS_MAKE.search(self.text):
            return []
        below = self.tree.under(self.folder, self.main_files)
        named = (path for name in self.main_files for path in below if posixpath.basename(path) == name)
        inside = (path for path in named if path != self.main_file)
        return self._makefiles(path for path in inside if _runs(self._makefile, path))

    def _block(self) -> tuple[Makefile, Statement] | None:
        """The port's block: here, in a file that this includes, or in one that runs this."""
        callers = (
            each
            for each in self._above()
            if each.file.path.count("/") == self.main_file.count("/") or _runs(each, self.main_file)
        )
        near = (self._makefile, *self._included())
        native = ((each, anchor) for each in near if (anchor := anchor_of(each)))
        found = chain(native, ((each, include) for each in (*near, *callers) if (include := include_of(each))))
        return next(found, None)

    def replace(self, argument: Argument, words: Sequence[str]) -> Edit:
        return self._for_hip_alone(argument, words) or super().replace(argument, words)

    def remove(self, argument: Argument) -> Edit:
        return self._for_hip_alone(argument, ()) or super().remove(argument)

    def _for_hip_alone(self, argument: Argument, words: Sequence[str]) -> Edit | None:
        """None where NVIDIA's build does not read the argument."""
        makefile, block = self._makefile, self._block()
        statement = next(each for each in makefile.statements if argument.start < each.end)
        if makefile.is_for_hip_or_not(statement) or not ((block and include_of(block[0])) or makefile.is_dual):
            return None
        if block and include_of(block[0]) and argument.text.startswith("-") and "$" not in argument.text:
            return add_to_block(*block, HIP_DROPPED_FLAGS=[argument.text], HIPCC_FLAGS=words)
        return editing.replace_for_hip(makefile, argument.start, argument.end, words)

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
        return Command(self, tuple(arguments), editing.phase_of(makefile, recipe))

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

    def add_flags(self, flags: Sequence[str], phase: Phase, command: Command | None = None) -> tuple[Edit, ...]:
        if block := self._block():
            return tuple(
                filter(None, [add_to_block(*block, HIPCC_FLAGS=[each for each in flags if each != "--hip-link"])])
            )
        makefile = self._makefile
        add = editing.add_to_variable if command and phase is Phase.COMPILE else editing.add_to_command
        return tuple(edit for recipe in self._chosen(command, phase) for edit in add(makefile, recipe, flags))

    def switch_for(self, words: str) -> Switch | None:
        if (found := switch_named(words, [self._makefile, *self._included()])) is None:
            return None
        block = self._block()
        edits = (block[0].file.insert_lines(block[1].end, f"override {found[0]} =\n"),) if block else ()
        return Switch(*found, edits)

    def add_library(self, name: str, command: Command | None = None) -> tuple[Edit, ...]:
        if block := self._block():
            return tuple(filter(None, [add_to_block(*block, HIP_LIBS=[f"-l{name}"])]))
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
