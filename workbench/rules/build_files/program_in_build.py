import posixpath

from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Failure, Rule
from workbench.toolchain.diagnostic import NO_GPU

_KERNEL = "#include <hip/hip_runtime.h>\n__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); return 1; }\n"
_LINK = "app: main.cu\n\thipcc --offload-arch=gfx90a -o $@ $<\n"


class ProgramInBuild(Rule):
    name = "program-in-build"
    title = "Programs that the build runs"
    explanation = (
        "The build runs a program that it has made, and that fails. Without an AMD GPU, one that launches kernels "
        "always does. Choose targets that only build, with `--target` or the setting `targets`. "
        "`hipwb verify --run COMMAND` then runs the program on the CPU."
    )
    examples = (
        Failure(
            "A test that runs once it is linked",
            _KERNEL,
            files={"Makefile": f"{_LINK}\t./$@ --quick # <- here\n"},
        ),
        Failure(
            "After another command, and named by a variable",
            _KERNEL,
            files={"Makefile": f"OUT = bin\n{_LINK}\tmkdir $(OUT) && cp app $(OUT) && $(OUT)/app # <- here\n"},
        ),
        Failure(
            "A script of the repository",
            files={"Makefile": "all:\n\t./prepare.sh\n", "prepare.sh": "exit 1\n"},
            log="./prepare.sh\nmake: *** [Makefile:2: all] Error 1\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if NO_GPU in error.message:
            return self.finding(error.location, f"the build runs a program that needs a GPU: {error.message}")
        recipe = error.location if error.diagnostic.is_consequence else None
        if not (recipe and recipe.path in context.tree.paths):
            return None
        programs = context.build_files.project_of(recipe.path).programs_run_at(recipe.line)
        # A recipe may change folders, so the repository's own scripts are known by their names.
        if set(map(posixpath.basename, programs)) <= set(map(posixpath.basename, context.tree.paths)):
            return None
        return self.finding(recipe, f"the build runs a program that it has made, and {error.message}")
