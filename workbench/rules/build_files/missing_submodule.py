import posixpath
import re

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_NOT_THERE = re.compile(
    r"(?i)not found|no such file|does not contain a CMakeLists|not an existing directory|No rule to make"
    r"|(?:could not|cannot) find (?:source|requested) file|No targets specified"
)


class MissingSubmodule(Rule):
    name = "missing-submodule"
    title = "Submodules that are not checked out"
    stage = Stage.UNSUPPORTED
    explanation = "The build needs a file of a submodule, whose folder is empty. The CUDA build would stop there too."
    examples = (
        Failure(
            "A header",
            "#include <spectral/mesh.h> // <- here\n",
            files={".gitmodules": '[submodule "mesh"]\n\tpath = external/spectral\n'},
        ),
        Failure(
            "A submodule that is there, and lacks the header",
            "#include <spectral/mesh.h>\n",
            files={".gitmodules": '[submodule "mesh"]\n\tpath = spectral\n', "spectral/grid.h": ""},
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        said = error.diagnostic.full_text
        paths = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", context.tree.text_of(".gitmodules") or "")
        for path in (each for each in paths if _NOT_THERE.search(said) and not context.tree.under(each)):
            if re.search(rf"(?i)(?<![a-z\d]){re.escape(posixpath.basename(path))}(?![a-z\d])", said):
                advice = "Run `git submodule update --init --recursive`."
                message = f"the submodule {path} is not checked out"
                return self.finding(error.location or error.recipe, message, advice=advice, subject=path)
        return None
