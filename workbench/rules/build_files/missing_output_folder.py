import posixpath
import re

from workbench.model import Finding, Fix, Safety, Supply
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import failed_command
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import join

_NOT_WRITTEN = re.compile(
    r"(?:(?:unable to|cannot) open output file|can't create) '?([^':]+)'?: '?No such file or directory"
)
_CHANGES_FOLDER = re.compile(r"(?<![\w./])(?:cd|pushd|-C|--directory)\b")
_KEEPS_THE_FOLDER = "# The build writes here, and git keeps no empty folder.\n*\n!.gitignore\n"


class MissingOutputFolder(Rule):
    name = "missing-output-folder"
    title = "Folders that the build writes to"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "The build writes to a folder that it does not make. Its author has that folder, but git keeps no empty one, "
        "so in a fresh clone the CUDA build stops here too."
    )
    examples = (
        Failure(
            "A folder for objects",
            "__global__ void idle() {}\n",
            files={
                "Makefile": "obj/main.o:\n\thipcc --offload-arch=gfx90a -include hip/hip_runtime.h -c main.cu -o $@ "
                "# <- here\n"
            },
            becomes="!.gitignore",
        ),
        Failure(
            "A recipe that works in another folder",
            files={"Makefile": "app:\n\t@cd src && g++ -c main.cpp -o obj/main.o # <- here\n", "src/main.cpp": "\n"},
        ),
        Failure(
            "A folder that may not be written to",
            files={"Makefile": "app:\n\tg++ -o /opt/app main.o\n"},
            log="ld: cannot open output file /opt/app: Permission denied\nmake: *** [Makefile:2: app] Error 1\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not ((output := _NOT_WRITTEN.search(error.message)) and error.recipe):
            return None
        named = posixpath.dirname(output[1])
        # Only a main Makefile's folder is known to be the one that make runs in.
        project = context.build_files.project_above(error.recipe.path)
        folder = join(project.folder, named) if project and project.main_file == error.recipe.path else ".."
        command = failed_command(context, error)
        stays = command and not any(_CHANGES_FOLDER.search(" ".join(each.values)) for each in command.arguments)
        is_inside = stays and not folder.startswith(("/", "..")) and not context.tree.under(folder)
        keeper = Supply(join(folder, ".gitignore"), _KEEPS_THE_FOLDER)
        fix = Fix(f"Keep the folder {folder} in git", Safety.SAFE, supplies=(keeper,)) if is_inside else None
        return self.finding(error.recipe, f"the build writes to {named}, which does not exist", fix, subject=named)
