import posixpath
import re

from workbench.buildsys.project import Command, Phase, Project, Setting
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import line_for, projects_near
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import GPU_SUFFIXES
from workbench.toolchain.diagnostic import Tool

_OBJECT = re.compile(r"([^\s/(:]+?)(?:\.cu|\.hip)?\.o\b")
_SOURCE = "#include <hip/hip_runtime.h>\nint calls;\n__global__ void k() {}\nvoid go() { calls++, k<<<1, 1>>>(); }\n"


class PositionIndependent(Rule):
    name = "position-independent"
    title = "Objects that are not position-independent"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "A shared library, and a program that g++ links by default, can hold only position-independent code. "
        "The flag belongs to the command that compiles the object. On the link line it does nothing."
    )
    examples = (
        Failure(
            "hipcc's object in a shared library",
            _SOURCE,
            files={
                "Makefile": (
                    "FLAGS = --offload-arch=gfx90a # <- here\n\nlibgo.so: main.o\n\tg++ -shared -o $@ main.o\n\n"
                    "main.o:\n\thipcc $(FLAGS) -c main.cu\n"
                )
            },
            becomes="FLAGS = --offload-arch=gfx90a -fPIC",
        ),
        Failure(
            "Another fault of a relocation",
            _SOURCE,
            log="/usr/bin/ld: main.o: relocation truncated to fit: R_X86_64_PC32 against symbol `calls'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.diagnostic.tool is not Tool.LINKER or not re.search(r"recompile with -fPI[CE]", error.message):
            return None
        named = _OBJECT.search(" ".join([error.message, *error.diagnostic.details]))
        message = f"{posixpath.basename(named[0]) if named else 'an object'} is not compiled with -fPIC"
        is_hipccs = named and any(named[1] + suffix in context.tree.by_name for suffix in GPU_SUFFIXES)
        for project in projects_near(context, error)[:1] if is_hipccs else ():
            if edits := _for_hipcc(project):
                fix = Fix("Compile GPU sources as position-independent code", Safety.SAFE, edits)
                place = (context.tree.get(edits[0].path) or project.file).location(edits[0].start)
                return self.finding(place, message, fix, subject="-fPIC")
        return self.finding(error.recipe or line_for(context, error, Setting.COMPILE_FLAGS), message, subject=message)


def _for_hipcc(project: Project) -> tuple[Edit, ...]:
    """With the other flags of each command that is written out, or else for all."""
    written: list[Command | None] = [
        each
        for each in project.commands()
        if each.phase is Phase.COMPILE and any(value.endswith("hipcc") for value in each.program.values)
    ]
    edits = (edit for each in written or [None] for edit in project.add_flags(["-fPIC"], Phase.COMPILE, each))
    return tuple(dict.fromkeys(edits))
