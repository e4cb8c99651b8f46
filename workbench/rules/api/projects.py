"""From an error to the project, the command and the flag that it is about."""

from collections.abc import Iterator

from workbench.buildsys.project import Argument, Command, Project, Setting
from workbench.model import Location
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.symptoms import nvcc_word

MAX_PROJECTS = 20  # that are searched where a search is slow


def projects_near(context: Context, error: BuildError) -> list[Project]:
    """The one whose recipe failed comes first, then those nearest to the failing source."""
    return context.build_files.nearest(error.unit, error.recipe.path if error.recipe else None)


def find_arguments(context: Context, error: BuildError, *patterns: str) -> Iterator[Argument]:
    """Those of the first pattern first."""
    projects = projects_near(context, error)
    return (argument for pattern in patterns for project in projects for argument in project.find(pattern))


def find_argument(context: Context, error: BuildError, *patterns: str) -> Argument | None:
    return next(find_arguments(context, error, *patterns), None)


def line_for(context: Context, error: BuildError, setting: Setting) -> Location | None:
    return next(filter(None, (project.line_for(setting) for project in projects_near(context, error))), None)


def failed_command(context: Context, error: BuildError) -> Command | None:
    recipe = error.recipe
    return context.build_files.project_of(recipe.path).command_at(recipe.line) if recipe else None


def unported_makefile(context: Context, error: BuildError) -> tuple[Project, Location] | None:
    """The line, still written for nvcc, that causes the error. Porting the whole file mends it, so other rules pass."""
    if context.is_torch or (word := nvcc_word(error)) is None:
        return None
    for project in projects_near(context, error)[:MAX_PROJECTS]:
        if project.kind == "make":
            ported = project.port(context.style, context.compat.folder(project.main_file))
            if line := next((each for each in ported.lines if word in each.subject), None):
                return project, line.location
    return None
