import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_arguments
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_HANDLER = re.compile(r"__host__ function '(?:__glibcxx_assert_fail|__replacement_assert|__libcpp_verbose_abort)'")
_FLAG = r"(?:-Wp,)?-D_(?:GLIBCXX_ASSERTIONS|LIBCPP_ENABLE_ASSERTIONS|LIBCPP_HARDENING_MODE)(?:=\w+)?"
_SOURCE = (
    "#include <hip/hip_runtime.h>\n#include <array>\n"
    "__global__ void pick(int *cell, std::array<int, 4> table) { *cell = table[*cell]; }\n"
)
_MAKEFILE = "FLAGS = -std=c++17 -D_GLIBCXX_ASSERTIONS{}\n\nmain.o:\n\thipcc $(FLAGS) --offload-arch=gfx90a -c main.cu\n"
_LOG = "/usr/include/c++/14/array:208:2: error: reference to __host__ function '{}' in __host__ __device__ function\n"


class HardenedLibrary(Rule):
    name = "hardened-library"
    title = "The standard library's assertions in kernels"
    stage = Stage.COMPILE_COMMAND
    explanation = (
        "With its assertions on, the C++ library's std::array and others call a handler that only the host has. "
        "-Xarch_host keeps the macro from the device pass, and host code keeps its checks."
    )
    examples = (
        Failure(
            "std::array in a kernel",
            _SOURCE,
            files={"Makefile": _MAKEFILE.format(" # <- here")},
            log=_LOG.format("__glibcxx_assert_fail"),
            becomes="-Xarch_host -D_GLIBCXX_ASSERTIONS",
        ),
        Failure(
            "Another of the library's host functions",
            _SOURCE,
            files={"Makefile": _MAKEFILE.format("")},
            log=_LOG.format("__throw_out_of_range_fmt"),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not _HANDLER.search(error.message):
            return None
        message = "the C++ library's assertions are on in device code"
        flag = next((each for each in find_arguments(context, error, _FLAG) if not each.follows("-Xarch_host")), None)
        if flag is None:
            advice = "No build file turns them on: look in CXXFLAGS, and give hipcc -Xarch_device -U and the macro."
            return self.finding(error.location, message, advice=advice, subject="assertions")
        edit = flag.replaced("-Xarch_host", flag.text.removeprefix("-Wp,"))
        look_at = "Only hipcc knows -Xarch_host: check that g++ does not get these flags."
        return self.finding(
            flag.location,
            message,
            Fix("Keep the library's assertions to the host", Safety.REVIEW, (edit,), look_at=look_at),
        )
