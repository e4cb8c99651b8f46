"""What to run where no command is given: the project's tests, or else its programs. The finished build is asked."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.building.run import BuildPlan
from workbench.errors import WorkbenchError
from workbench.sandbox.copy import stamps_under
from workbench.sandbox.sandbox import Sandbox
from workbench.text.paths import BUILD_FOLDER, join

MAX_PARTS = 100


class NoCommandError(WorkbenchError):
    pass


@dataclass(frozen=True)
class Suite:
    """Its commands are run in the build plan's folder."""

    command: str  # that runs all of it
    parts: Mapping[str, str] = field(default_factory=dict)  # the command of each test or program, by its name
    is_of_tests: bool = True


def _ctest(folder: str, sandboxes: Sequence[Sandbox]) -> Suite | None:
    """With the baseline's tests too, since one that the port has lost is a difference."""
    listings = (each.run("ctest -N", join(folder, BUILD_FOLDER))[1] for each in sandboxes)
    names = [
        name for listed in listings for name in re.findall(r"(?m)^ *Test +#\d+: (.+?)(?: \(Disabled\))?\r?$", listed)
    ]
    command = f"cd {BUILD_FOLDER} && ctest -V"
    patterns = {name: "^" + re.sub(r"[][\\^$.*+?|()]", r"\\\g<0>", name) + "$" for name in names}
    return (
        Suite(command, {name: f"{command} -R {shlex.quote(each)}" for name, each in patterns.items()})
        if names
        else None
    )


def _meson(folder: str, sandboxes: Sequence[Sandbox]) -> Suite | None:
    listings = (each.run(f"meson introspect --tests {BUILD_FOLDER} 2> /dev/null", folder) for each in sandboxes)
    names = [test["name"] for status, listed in listings if not status for test in json.loads(listed)]
    command = f"meson test -C {BUILD_FOLDER} --no-rebuild -v -t 0 --num-processes 1"
    return Suite(command, {name: f"{command} -- {shlex.quote(name)}" for name in names}) if names else None


def _make(folder: str, sandboxes: Sequence[Sandbox]) -> Suite | None:
    """A rule that makes a file of that name builds a program, and runs none."""
    rules = sandboxes[0].run("make -pq USE_HIP=1 .DEFAULT", folder)[1]
    names = (name for name in ("check", "test") if re.search(rf"(?m)^(?<!# Not a target:\n){name}:(?!=)", rules))
    return next((Suite(f"make {name}") for name in names if not _is_program(sandboxes[0].root / folder / name)), None)


_TESTS = {"cmake": _ctest, "meson": _meson, "make": _make}


def _is_program(file: Path) -> bool:
    if not file.is_file() or not os.access(file, os.X_OK) or re.search(r"\.so(\.|$)|\.o$", file.name):
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def programs_made(plan: BuildPlan, sandbox: Sandbox) -> list[str]:
    """By their paths from the folder where commands run."""
    filled = sandbox.copy.filled()
    made = (path for path, stamp in stamps_under(sandbox.root).items() if stamp != filled.get(path))
    files = (Path(path) for path in made if not re.search("CMakeFiles/|meson-private/", path))
    return sorted(
        os.path.relpath(file, sandbox.root / plan.folder)
        for file in files
        if _is_program(file) and not file.is_symlink()
    )


def default_suite(plan: BuildPlan, sandboxes: Sequence[Sandbox]) -> Suite:
    """The port's copy comes first."""
    find_tests = _TESTS.get(plan.project.kind if plan.project else "")
    if tests := find_tests and find_tests(plan.folder, sandboxes):
        return tests if len(tests.parts) <= MAX_PARTS else Suite(tests.command)
    programs = programs_made(plan, sandboxes[0])
    if not 0 < len(programs) <= MAX_PARTS:
        made_what = f"over {MAX_PARTS} programs" if programs else "no program"
        raise NoCommandError(
            f"the project has no tests, and its build makes {made_what}: say what to run (--run, or R)"
        )
    parts = {each: shlex.quote(f"./{each}") for each in programs}
    return Suite(" && ".join(parts.values()), parts, is_of_tests=False)
