"""From a flag or a library that an error names to its place in a build file, of whichever kind."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.buildsys.kinds import is_build_file
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.make.syntax import REFERENCE, Kind, Makefile, Statement
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Location
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.text.paths import is_compat, is_inside

_OTHER_BUILD_FILES = re.compile(r"meson\.build|build\w*\.sh")


@dataclass(frozen=True)
class BuildWord:
    file: SourceFile
    start: int
    end: int

    @property
    def location(self) -> Location:
        return self.file.location(self.start)

    def replaced(self, text: str) -> Edit:
        return self.file.edit(self.start, self.end, text)

    def removed(self) -> Edit:
        """With the space before it or, in a list of strings, with its quotes and comma."""
        before, after = self.file.text[: self.start], self.file.text[self.end :]
        if before.endswith(("'", '"')) and (closing := re.match(rf"{before[-1]}(,[ \t]*)?", after)):
            is_whole_value = not closing[1] and not self.file.path.endswith(".py")
            return self.replaced("") if is_whole_value else self.file.edit(self.start - 1, self.end + closing.end(), "")
        return self.file.edit(len(before.rstrip(" \t")) if before[-1:] == " " else self.start, self.end, "")


def build_files(context: Context, error: BuildError) -> list[SourceFile]:
    """The one whose recipe failed comes first, then those nearest to the failing source."""

    def is_wanted(path: str) -> bool:
        folder = posixpath.dirname(path)
        is_near = is_inside(path, context.scope) or is_inside(context.scope, folder)
        return (
            is_near
            and not is_compat(path)
            and (is_build_file(path) or _OTHER_BUILD_FILES.fullmatch(posixpath.basename(path)) is not None)
        )

    def distance(path: str) -> tuple[bool, int, int, str]:
        folder = posixpath.dirname(path)
        shared = len(folder) if is_inside(error.unit or context.scope, folder) else -1
        return error.recipe is None or path != error.recipe.path, -shared, path.count("/"), path

    paths = context.once("build files", lambda: list(filter(is_wanted, context.tree.paths)))
    return context.sources(sorted(paths, key=distance))


def build_words(context: Context, error: BuildError, pattern: str) -> Iterator[BuildWord]:
    """Whole words outside comments, and outside the part of a Makefile that only NVIDIA's build reads."""
    for file in build_files(context, error):
        for match in re.finditer(rf"(?<![\w-])(?:{pattern})(?![\w=+-])", file.text):
            line = file.text[file.text.rfind("\n", 0, match.start()) + 1 : match.start()]
            if not re.search(r"(?:\A|\s)#", line) and not _is_nvidia_side(file, match.start()):
                yield BuildWord(file, *match.span())


def build_word(context: Context, error: BuildError, *patterns: str) -> BuildWord | None:
    """The first place of the first pattern that is found at all."""
    return next((word for pattern in patterns for word in build_words(context, error, pattern)), None)


def _makefile(file: SourceFile) -> Makefile | None:
    return file.derive(Makefile) if MakeProject.is_build_file(file.path) else None


def _is_nvidia_side(file: SourceFile, offset: int) -> bool:
    makefile = _makefile(file)
    statement = next((each for each in makefile.statements if offset < each.end), None) if makefile else None
    if makefile is None or statement is None:
        return False
    for start in statement.conditionals:
        if switch := re.match(r"\s*if(n?)eq \(\$\(USE_HIP\),1\)", file.text[start : start + 40]):
            own = (each for each in makefile.statements if each.conditionals[-1:] == (start,) and each.start < offset)
            return bool(switch[1]) != any(each.value == "else" for each in own)
    return False


def failed_recipe(context: Context, error: BuildError) -> tuple[Makefile, Statement] | None:
    file = context.tree.get(error.recipe.path) if error.recipe else None
    makefile = _makefile(file) if file else None
    if makefile is None or error.recipe is None:
        return None
    offset = makefile.file.line_span(error.recipe.line)[0]
    recipes = (each for each in makefile.statements if each.kind is Kind.RECIPE and offset < each.end and each.words)
    return next(((makefile, recipe) for recipe in recipes), None)


def is_run_for_nvidia_too(makefile: Makefile, recipe: Statement) -> bool:
    return "USE_HIP" in makefile.file.text and not makefile.is_for_hip_or_not(recipe)


def only_for_hip(flags: str) -> str:
    return f"$(if $(filter 1,$(USE_HIP)),{flags})"


def add_flags(makefile: Makefile, recipe: Statement, flags: str) -> tuple[Location, Edit]:
    """To the variable of flags that the recipe uses, where one line sets it; else to the recipe itself."""
    for name in REFERENCE.findall(recipe.value):
        assignments = makefile.assignments.get(name, [])
        if "FLAGS" in name.upper() and "LD" not in name.upper() and assignments and not assignments[0].conditionals:
            last = assignments[0].words[-1] if assignments[0].words else assignments[0].operator
            if last:
                return makefile.file.location(last.start), makefile.file.edit(last.end, last.end, f" {flags}")
    return add_to_command(makefile, recipe, flags)


def add_to_command(makefile: Makefile, recipe: Statement, flags: str) -> tuple[Location, Edit]:
    program = recipe.words[0]
    return makefile.file.location(program.start), makefile.file.edit(program.end, program.end, f" {flags}")
