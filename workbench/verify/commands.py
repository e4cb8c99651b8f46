"""Which command to run where none is given. The finished build is asked."""

import os
import re
import shlex
from pathlib import Path

from workbench.building.run import BuildPlan
from workbench.errors import WorkbenchError
from workbench.sandbox.copy import stamps_under
from workbench.sandbox.sandbox import Sandbox
from workbench.text.paths import BUILD_FOLDER, join

_MAX_NAMED = 4


class NoCommandError(WorkbenchError):
    pass


def _tests(plan: BuildPlan, sandbox: Sandbox) -> str | None:
    kind, folder = plan.project.kind if plan.project else "", sandbox.root / plan.folder
    if kind == "cmake":
        listed = sandbox.run("ctest -N", join(plan.folder, BUILD_FOLDER))[1]
        return f"cd {BUILD_FOLDER} && ctest -V" if re.search(r"Total Tests: [1-9]", listed) else None
    if kind == "meson":
        listed = sandbox.run(f"meson introspect --tests {BUILD_FOLDER}", plan.folder)[1]
        return f"meson test -C {BUILD_FOLDER} --no-rebuild -v -t 0 --num-processes 1" if '"cmd"' in listed else None
    if kind == "make":
        # A rule that makes a file of that name builds a program, and runs none.
        rules = sandbox.run("make -pq USE_HIP=1 .DEFAULT", plan.folder)[1]
        names = (name for name in ("check", "test") if re.search(rf"(?m)^(?<!# Not a target:\n){name}:(?!=)", rules))
        return next((f"make {name}" for name in names if not _is_program(folder / name)), None)
    return None


def _is_program(file: Path) -> bool:
    if not file.is_file() or not os.access(file, os.X_OK) or re.search(r"\.so(\.|$)|\.o$", file.name):
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def default_command(plan: BuildPlan, sandbox: Sandbox) -> str:
    """To be run in the plan's folder."""
    folder, filled = sandbox.root / plan.folder, sandbox.copy.filled()
    if tests := _tests(plan, sandbox):
        return tests
    made = (path for path, stamp in stamps_under(sandbox.root).items() if stamp != filled.get(path))
    files = (Path(path) for path in made if not re.search("CMakeFiles/|meson-private/", path))
    programs = sorted(os.path.relpath(file, folder) for file in files if _is_program(file) and not file.is_symlink())
    if len(programs) == 1:
        return shlex.quote(f"./{programs[0]}")
    named = ", ".join(programs[:_MAX_NAMED]) + ", …" * (len(programs) > _MAX_NAMED)
    made_what = f"{len(programs)} programs ({named})" if programs else "no program"
    raise NoCommandError(f"the project has no tests, and its build makes {made_what}: say what to run (--run, or R)")
