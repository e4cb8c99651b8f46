"""Which command to run where none is given. The finished build is asked."""

import os
import re
import shlex
from pathlib import Path

from workbench.building.run import BuildPlan
from workbench.buildsys.project import BUILD_FOLDER
from workbench.errors import WorkbenchError
from workbench.toolchain.launcher import Launcher

_MAX_NAMED = 4


class NoCommandError(WorkbenchError):
    pass


def _tests(plan: BuildPlan, folder: Path, launcher: Launcher) -> str | None:
    kind = plan.project.kind if plan.project else ""
    if kind == "cmake":
        listed = launcher.run("ctest -N", folder / BUILD_FOLDER)[1]
        return f"cd {BUILD_FOLDER} && ctest -V" if re.search(r"Total Tests: [1-9]", listed) else None
    if kind == "make":
        # A rule that makes a file of that name builds a program, and runs none.
        rules = launcher.run("make -pq USE_HIP=1 .DEFAULT", folder)[1]
        names = (name for name in ("check", "test") if re.search(rf"(?m)^(?<!# Not a target:\n){name}:(?!=)", rules))
        return next((f"make {name}" for name in names if not _is_program(folder / name)), None)
    return None


def _is_program(file: Path) -> bool:
    if not file.is_file() or not os.access(file, os.X_OK) or re.search(r"\.so(\.|$)|\.o$", file.name):
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def default_command(plan: BuildPlan, copy: Path, made: list[str], launcher: Launcher) -> str:
    """To be run in the plan's folder. `made` are the files that the build has added to the copy."""
    folder = copy / plan.folder
    if tests := _tests(plan, folder, launcher):
        return tests
    files = (copy / path for path in made if "CMakeFiles/" not in path)
    programs = sorted(os.path.relpath(file, folder) for file in files if _is_program(file) and not file.is_symlink())
    if len(programs) == 1:
        return shlex.quote(f"./{programs[0]}")
    named = ", ".join(programs[:_MAX_NAMED]) + ", …" * (len(programs) > _MAX_NAMED)
    made_what = f"{len(programs)} programs ({named})" if programs else "no program"
    raise NoCommandError(f"the project has no tests, and its build makes {made_what}: say what to run (--run, or R)")
