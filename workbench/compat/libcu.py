"""Stand-ins for libcu++'s headers. They give way to libhipcxx where that is installed."""

from workbench.compat.supplies import with_its_includes
from workbench.model import Supply
from workbench.text.paths import join

_STANDARD = (
    "algorithm array bit cassert cfloat climits cmath complex concepts cstddef cstdint cstdlib functional "
    "initializer_list iterator limits numeric optional ratio span tuple type_traits utility variant"
)
BARRIER = "libcu_barrier.h"  # libhipcxx has none
OWN_HEADERS = {
    **{f"cuda/std/{name}": "libcu_std.h" for name in _STANDARD.split()},
    **dict.fromkeys(("cuda/atomic", "cuda/std/atomic"), "libcu_atomic.h"),
    **dict.fromkeys(("cuda/barrier", "cuda/pipeline"), BARRIER),
}


def stand_in_text(header: str) -> str:
    lines = f'#include "{"../" * header.count("/")}{OWN_HEADERS[header]}"\n'
    if OWN_HEADERS[header] == "libcu_std.h":
        lines = f"#include <{header.rpartition('/')[2]}>\n{lines}"
    if OWN_HEADERS[header] != BARRIER:
        lines = f"#if __has_include(<hip/std/version>)  // libhipcxx\n#include_next <{header}>\n#else\n{lines}#endif\n"
    return f"// Stands in for <{header}> in the AMD build.\n#pragma once\n\n{lines}"


def stand_in(folder: str, header: str) -> tuple[Supply, ...]:
    return Supply(join(folder, header), stand_in_text(header)), *with_its_includes(folder, OWN_HEADERS[header])
