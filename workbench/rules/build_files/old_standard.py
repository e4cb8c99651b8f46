import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_argument
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_NEEDED = re.compile(r"(?i)(?:requires?|needs?)\b.{0,20}\bC\+\+ ?(14|17|20)\b|C\+\+ ?(14|17|20)\b.{0,16}\bis required")
_FLAG = r"--?std=(?:c|gnu)\+\+\w\w"


class OldStandard(Rule):
    name = "old-standard"
    title = "A C++ standard too old for a library"
    stage = Stage.COMPILE_COMMAND
    cascades = True
    explanation = (
        "rocPRIM, and with it hipCUB and rocThrust, needs C++14, and C++17 from ROCm 7. With an older standard its "
        "headers are full of errors, though neither they nor the source are at fault."
    )
    examples = (
        Failure(
            "C++11 with rocThrust",
            "#include <thrust/device_vector.h>\n",
            files={"Makefile": "main.o:\n\thipcc -std=c++11 --offload-arch=gfx90a -c main.cu # <- here\n"},
            becomes="hipcc -std=c++17 --offload",
            needs="thrust/version.h",
        ),
        Failure(
            "A library that needs something else",
            '#error "This needs a 64-bit host"\n',
            log='main.cu:1:2: error: "This needs a 64-bit host"\n',
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not (needed := _NEEDED.search(error.message)) or not error.is_in_library:
            return None
        year = needed[1] or needed[2]
        given = [word for word in error.words if re.fullmatch(_FLAG, word)][-1:]
        flag = find_argument(context, error, *map(re.escape, given), _FLAG)
        raised = flag and f"{flag.text[:-2]}{max(year, '17')}"
        look_at = "If the NVIDIA build reads this flag too, its compiler must know that standard."
        fix = (
            Fix(f"Compile with {raised}", Safety.REVIEW, (flag.replaced(raised),), look_at=look_at)
            if flag and raised
            else None
        )
        setting = flag or find_argument(context, error, r"\w*(?:CXX|CUDA|HIP)_STANDARD")
        message = f"a library needs C++{year}, and the build asks for {given[0] if given else 'an older standard'}"
        return self.finding(setting.location if setting else error.recipe or error.location, message, fix)
