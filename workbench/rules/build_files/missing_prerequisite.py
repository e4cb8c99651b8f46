import posixpath
import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import MAX_PROJECTS, find_argument, projects_near
from workbench.rules.api.rule import Failure, Rule

_MISSING = re.compile(
    r"No rule to make target [`'‘](.+?)['’]|'(.+?)', needed by .* missing and no known rule"
    r"|no such file or directory: '(.+?)'"
)


class MissingPrerequisite(Rule):
    name = "missing-prerequisite"
    title = "Files that the build lacks"
    explanation = (
        "The build file names a file that is not there, and that no rule makes. "
        "It may have been renamed (.cu to .hip), "
        "or lie in a submodule that is not checked out."
    )
    examples = (
        Failure(
            "A source that was renamed",
            files={"fill.hip": "", "Makefile": "SOURCES = fill.cu # <- here\n\napp: $(SOURCES)\n\thipcc -o $@ $^\n"},
        ),
        Failure(
            "A header that the source names, and the Makefile does not",
            files={"mesh.cpp": '#include "mesh.h"\n', "Makefile": "mesh.o:\n\tg++ -c mesh.cpp\n"},
            log="mesh.cpp:1:10: fatal error: mesh.h: No such file or directory\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (missing := _MISSING.search(error.message)):
            return None
        path = missing[1] or missing[2] or missing[3]
        projects = projects_near(context, error)[:MAX_PROJECTS]
        if absent := next(filter(None, (each.missing_prerequisite(path) for each in projects)), None):
            return self.finding(
                absent.location, f"the build needs {absent.text}, which is missing", subject=absent.text
            )
        name = posixpath.basename(path)
        word = find_argument(
            context, error, re.escape(path), re.escape(name), re.escape(posixpath.splitext(name)[0]) + r"\.\w+"
        )
        return self.finding(word.location if word else None, f"the build needs {path}, which is missing", subject=path)
