"""Has the kernel keep a command from writing outside its sandbox, on whichever side of a launcher it runs."""

import shlex
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.text.file import digest
from workbench.toolchain.launcher import Launcher

_SOURCES = Path(__file__).with_name("confine")


@dataclass(frozen=True)
class Confinement:
    program: str = ""  # `confine`, as the toolchain's side sees it
    why_not: str = ""  # where there is none


def _compile(program: Path, launcher: Launcher, clang: str) -> str:
    """Returns the error, if any."""
    with tempfile.TemporaryDirectory(dir=program.parent) as name:
        draft = Path(shutil.copytree(_SOURCES, Path(name, "source")))
        script = f'"$(command -v cc || echo {shlex.quote(clang)})" -x c -std=gnu11 -O1 -w *.c -o confine'
        status, output = launcher.run(f"unset CCC_OVERRIDE_OPTIONS; {script}", draft)
        if status:
            return "".join(output.strip().splitlines()[:1]) or f"exit status {status}"
        (draft / "confine").replace(program)
    return ""


@cache
def _program_name(launcher: Launcher) -> str:
    return "confine-" + digest(repr((launcher, [file.read_text() for file in sorted(_SOURCES.iterdir())])), 8)


@cache
def _tried(program: Path, launcher: Launcher) -> Confinement:
    with tempfile.TemporaryDirectory(dir=program.parent) as name:
        words = [launcher.there(program), launcher.there(name), "/", "--", "true"]
        status, output = launcher.run(shlex.join(words), Path(name))
    return Confinement(why_not=output.strip() or f"exit status {status}") if status else Confinement(words[0])


def confinement_of(launcher: Launcher, home: Path, clang: str) -> Confinement:
    """`home` is a cache that the toolchain can see."""
    program = home / _program_name(launcher)
    if not program.exists():
        home.mkdir(parents=True, exist_ok=True)
        if error := _compile(program, launcher, clang):
            return Confinement(why_not=f"its helper cannot be compiled ({error})")
    return _tried(program, launcher)
