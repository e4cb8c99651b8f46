"""What goes into a repository's `hip_compat/` folder."""

import re
from functools import cache
from pathlib import Path

from workbench.catalog.headers import HIP_RUNTIME, HIPCUB, INCLUDE_GUARDS, PREAMBLES, THRUST_FOR_HIP
from workbench.model import Style, Supply
from workbench.text.paths import join

NAMES_HEADER = "cuda_to_hip.h"
HEADERS = Path(__file__).with_name("include")
BARRIER = "libcu_barrier.h"  # libhipcxx has none
_STANDARD = (
    "algorithm array bit bitset cassert cfloat chrono climits cmath complex concepts cstddef cstdint cstdlib cstring "
    "ctime functional initializer_list iterator limits numbers numeric optional ranges ratio span string_view tuple "
    "type_traits utility variant version"
)
_THRUST_ALIASES = f"""
#include <{THRUST_FOR_HIP}execution_policy.h>
namespace thrust {{ namespace cuda = hip; namespace cuda_cub = hip_rocprim; }}
namespace thrust {{ namespace system {{ namespace cuda = hip; }} }}
"""
_THRUST_ERRORS = "#define cuda_category hip_category\n"
LIBCU_HEADERS = {
    **{f"cuda/std/{name}": "libcu_std.h" for name in _STANDARD.split()},
    **dict.fromkeys(("cuda/atomic", "cuda/std/atomic"), "libcu_atomic.h"),
    **dict.fromkeys(("cuda/cmath", "cuda/functional"), "libcu_extensions.h"),
    **dict.fromkeys(("cuda/barrier", "cuda/pipeline"), BARRIER),
}


@cache
def header_names() -> list[str]:
    return sorted(file.name for file in HEADERS.glob("*.h"))


@cache
def header_text(name: str) -> str:
    return (HEADERS / name).read_text()


def own_header(folder: str, name: str) -> Supply:
    return Supply(join(folder, name), header_text(name))


@cache
def with_its_includes(folder: str, name: str) -> tuple[Supply, ...]:
    others = re.findall(r'^#include "(.+)"', header_text(name), re.MULTILINE)
    return own_header(folder, name), *(each for other in others for each in with_its_includes(folder, other))


def names_line(folder: str, line: str) -> Supply:
    """What stands here is known wherever a CUDA header is included."""
    return Supply(join(folder, NAMES_HEADER), header_text(NAMES_HEADER), line)


@cache
def included(folder: str, name: str) -> Supply:
    return names_line(folder, f'#include "{name}"')


def alias_line(cuda: str, hip: str) -> str:
    return f"#define {cuda} {hip}"


def alias(folder: str, cuda: str, hip: str) -> Supply:
    return names_line(folder, alias_line(cuda, hip))


@cache
def script_text(name: str) -> str:
    return (HEADERS.with_name("bin") / name).read_text()


def compilers(folder: str, *names: str) -> tuple[Supply, ...]:
    """Wrappers in bin/, and what translates their commands. One script serves under every compiler's name."""
    wrappers = (Supply(join(folder, f"bin/{name}"), script_text("nvcc")) for name in names)
    return *(Supply(join(folder, name), script_text(name)) for name in ("translate", "nvcc.sh")), *wrappers


def _heading(cuda_header: str) -> str:
    return f"// Takes the place of <{cuda_header}> in the AMD build.\n#pragma once\n\n"


def libcu_shim(folder: str, header: str) -> tuple[Supply, ...]:
    """It gives way to libhipcxx where that is installed."""
    own = LIBCU_HEADERS[header]
    lines = f"#include <{header.rpartition('/')[2]}>\n" * (own == "libcu_std.h")
    lines += f'#include "{"../" * header.count("/")}{own}"\n'
    if own != BARRIER:
        lines = f"#if __has_include(<hip/std/version>)  // libhipcxx\n#include_next <{header}>\n#else\n{lines}#endif\n"
    return Supply(join(folder, header), _heading(header) + lines), *with_its_includes(folder, own)


def shim_text(cuda_header: str, hip_header: str) -> str:
    names = f'#include "{"../" * cuda_header.count("/")}{NAMES_HEADER}"\n\n'
    text = f"{_heading(cuda_header)}{names}{PREAMBLES.get(hip_header, '')}#include <{hip_header}>\n"
    text += "".join(f"#define {guard}\n" for guard, headers in INCLUDE_GUARDS.items() if headers[0] == cuda_header)
    if hip_header.startswith(THRUST_FOR_HIP):
        return text + _THRUST_ALIASES + _THRUST_ERRORS * hip_header.endswith("/error.h")
    return text + "\nnamespace cub = hipcub;\n" if hip_header == HIPCUB else text


@cache
def shim(folder: str, cuda_header: str, hip_header: str) -> tuple[Supply, ...]:
    """A header with CUDA's name, so that the #include lines in the sources need not change."""
    return Supply(join(folder, cuda_header), shim_text(cuda_header, hip_header)), own_header(folder, NAMES_HEADER)


def implicit_header(folder: str, style: Style) -> tuple[Supply, ...]:
    """A dual port's build includes it before each CUDA source, as nvcc does."""
    return shim(folder, "cuda_runtime.h", HIP_RUNTIME) if style is Style.DUAL else ()


def shim_line(folder: str, cuda_header: str, hip_header: str, line: str) -> Supply:
    return Supply(join(folder, cuda_header), shim_text(cuda_header, hip_header), line)
