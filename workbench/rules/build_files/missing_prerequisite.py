import posixpath
import re

from workbench.build.errors import BuildError
from workbench.model import Finding
from workbench.rules.build_lines import build_word
from workbench.rules.context import Context
from workbench.rules.rule import Failure, Rule

_MISSING = re.compile(r"No rule to make target [`'‘](.+?)['’]|'(.+?)', needed by .* missing and no known rule")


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
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (missing := _MISSING.search(error.message)):
            return None
        path = missing[1] or missing[2]
        name = posixpath.basename(path)
        word = build_word(
            context, error, re.escape(path), re.escape(name), re.escape(posixpath.splitext(name)[0]) + r"\.\w+"
        )
        return self.finding(word.location if word else None, f"the build needs {path}, which is missing", subject=path)
