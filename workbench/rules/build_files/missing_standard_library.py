import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_argument
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_NO_HEADER = re.compile(
    r"'(?:c(?:math|stdlib|stddef|stdint|string|stdio|limits)|new|algorithm|complex|type_traits|limits|iostream|vector)'"
    r" file not found|Could not find standard C\+\+ header"
)
_NO_LIBRARY = re.compile(r"(?:unable to find library|cannot find) -lstdc\+\+(?![\w+])")
_CHOOSING = r"--gcc-(?:toolchain|install-dir)=\S+|-stdlib=libc\+\+|-nostdinc\+\+"


class MissingStandardLibrary(Rule):
    name = "missing-standard-library"
    title = "A GCC without its C++ library"
    stage = Stage.MACROS
    cascades = True
    explanation = (
        "clang takes the C++ library from the newest GCC that it finds, or from the one that a flag names, and that "
        "one has no C++ part. The source needs no change.\n\n"
        '`hipcc -v` names it, behind "Selected GCC installation". For GCC N, install libstdc++-N-dev on Debian and '
        "Ubuntu, or gcc-c++ elsewhere; or choose a complete one with --gcc-install-dir."
    )
    examples = (
        Failure(
            "A flag that names the wrong one",
            "#include <hip/hip_runtime.h>\n",
            files={
                "Makefile": "main.o:\n\thipcc --gcc-toolchain=/usr/local --offload-arch=gfx90a -c main.cu # <- here\n"
            },
            becomes="hipcc --offload-arch",
        ),
        Failure(
            "A header that is no part of the standard",
            "#include <gmpxx.h>\n",
            log="main.cu:1:10: fatal error: 'gmpxx.h' file not found\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        is_c_file = (error.unit or "").endswith(".c") and not error.is_in_library
        if is_c_file or not (_NO_HEADER.search(error.message) or _NO_LIBRARY.search(error.message)):
            return None
        given = [word for word in error.words if re.fullmatch(_CHOOSING, word)]
        flag = find_argument(context, error, *map(re.escape, given), *[_CHOOSING] * bool(given or not error.words))
        if flag is None:
            return self.finding(error.recipe, "the GCC that clang has chosen has no C++ library")
        look_at = "It may be right on another machine: then install the C++ library there instead."
        fix = Fix(f"Remove {flag.text}", Safety.REVIEW, (flag.removed(),), look_at=look_at)
        return self.finding(flag.location, f"with {flag.text}, clang finds no C++ library", fix)
