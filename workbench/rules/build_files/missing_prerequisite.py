import posixpath
import re

from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.make.syntax import Kind, Makefile
from workbench.model import Finding, Location
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.build_lines import build_files, build_word
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.text.paths import join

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
        if absent := _absent_from_pattern_rule(path, error, context):
            location, path = absent
            return self.finding(location, f"the build needs {path}, which is missing", subject=path)
        name = posixpath.basename(path)
        word = build_word(
            context, error, re.escape(path), re.escape(name), re.escape(posixpath.splitext(name)[0]) + r"\.\w+"
        )
        return self.finding(word.location if word else None, f"the build needs {path}, which is missing", subject=path)


def _absent_from_pattern_rule(target: str, error: BuildError, context: Context) -> tuple[Location, str] | None:
    """make passes over a pattern rule that names a missing file, and then blames the target."""
    for file in (each for each in build_files(context, error)[:20] if MakeProject.is_build_file(each.path)):
        for rule in (each for each in Makefile(file).statements if each.kind is Kind.RULE):
            if rule.words[0].text.rstrip(":") == "%" + posixpath.splitext(target)[1]:
                for word in rule.words[1:]:
                    path = join(posixpath.dirname(file.path), word.text)
                    if re.fullmatch(r"[\w./-]+", word.text) and context.tree.stamp(path) is None:
                        return file.location(word.start), word.text
    return None
