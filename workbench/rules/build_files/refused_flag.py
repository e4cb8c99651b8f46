import re

from workbench.buildsys import nvcc_flags
from workbench.buildsys.project import Argument
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_argument, find_arguments, unported_makefile
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNKNOWN_FLAG

_ON_DEVICE = re.compile(
    r"option '(?:-?f?)([\w=,-]+)' (?:cannot be specified on this target|for target 'amdgcn)"
    r"|'-f?([\w=,-]+)' .*(?:amdgcn|device)"
)


class RefusedFlag(Rule):
    name = "refused-flag"
    title = "Flags that hipcc refuses"
    stage = Stage.UNSUPPORTED
    explanation = (
        "hipcc is clang, which does not know nvcc's flags or all of gcc's. It also hands every flag to the device "
        "pass, where those for the host's processor make no sense; -Xarch_host keeps a flag from there."
    )
    examples = (
        Failure(
            "A hardening flag for the host's processor",
            "#include <hip/hip_runtime.h>\n__global__ void nothing() {}\n",
            files={
                "Makefile": (
                    "FLAGS = -O2 -fcf-protection=full # <- here\n\nmain.o:\n"
                    "\thipcc $(FLAGS) --offload-arch=gfx90a -c main.cu\n"
                )
            },
            log="error: option 'cf-protection=return' cannot be specified on this target\n",
            becomes="FLAGS = -O2 -Xarch_host -fcf-protection=full",
        ),
        Failure(
            "One of nvcc's, in setup.py",
            files={"setup.py": 'flags = ["-O3", "--expt-relaxed-constexpr", "-g"] # <- here\n'},
            log="clang++: error: unsupported option '--expt-relaxed-constexpr'\n",
            becomes='flags = ["-O3", "-g"]',
        ),
        Failure(
            "One of gcc's",
            "#include <hip/hip_runtime.h>\n__global__ void nothing() {}\n",
            files={
                "Makefile": (
                    "FLAGS = -fconserve-stack -O2 # <- here\n\nmain.o:\n"
                    "\thipcc $(FLAGS) --offload-arch=gfx90a -c main.cu\n"
                )
            },
            becomes="FLAGS = -O2\n",
        ),
        Failure(
            "The reverse: hipcc's flag, given to nvcc",
            "__global__ void nothing() {}\n",
            files={"Makefile": "main.o:\n\tnvcc --offload-arch=gfx90a -c main.cu\n"},
            log="nvcc fatal   : Unknown option '--offload-arch=gfx90a'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if on_device := _ON_DEVICE.search(error.message):
            name = (on_device[1] or on_device[2]).partition("=")[0]
            found = find_arguments(context, error, rf"-[fm]?{re.escape(name)}(?:=[\w,-]+)?")
            word = next((each for each in found if not each.follows("-Xarch_host")), None)
            fix = word and Fix(f"Keep {name} to the host pass", Safety.SAFE, (word.replaced("-Xarch_host", word.text),))
            return self.finding(word.location if word else error.recipe, f"the device pass refuses {name}", fix or None)
        unknown = UNKNOWN_FLAG.search(error.message)
        if unknown is None or error.is_from("nvcc") or unported_makefile(context, error):
            return None
        flag = unknown[1] or unknown[2]
        word = find_argument(context, error, re.escape(flag), re.escape(flag.partition("=")[0]) + r"=\S+")
        if word is None:
            return self.finding(error.recipe, f"the compiler does not know {flag}", subject=flag)
        return self.finding(word.location, f"the compiler does not know {flag}", _without(word, flag), subject=flag)


def _without(word: Argument, flag: str) -> Fix | None:
    translation = nvcc_flags.translate([flag, "value"])
    if not flag.startswith("-") or (translation and (translation.count > 1 or translation.text == flag)):
        return None
    look_at = "If nvcc or gcc also builds with these flags, keep it for them."
    if translation and translation.text:
        return Fix(
            f"Replace {flag} with {translation.text}",
            Safety.REVIEW,
            (word.replaced(*translation.text.split()),),
            look_at=look_at,
        )
    return Fix(
        f"Remove {flag}",
        Safety.REVIEW,
        (word.removed(),),
        look_at=f"{translation.look_at if translation else ''} {look_at}".strip(),
    )
