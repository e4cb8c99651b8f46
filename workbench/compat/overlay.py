"""Lets libclang read CUDA as it stands: the whole port's headers are laid over the toolchain's, in memory."""

import re
from collections.abc import Iterable

from workbench.catalog.headers import HIP_RUNTIME, HIPCUB, INCLUDE_GUARDS, RUNTIME_HEADERS
from workbench.catalog.libraries import LIBRARIES
from workbench.compat import libcu, supplies
from workbench.compat.contents import RUNTIME_COMPILATION, SUPPLIED, WARP
from workbench.toolchain.parser import OVERLAY

IMPLICIT_HEADER = f"{OVERLAY}/implicit.h"  # what nvcc includes by itself


def overlay_headers(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Their texts by their paths. `names` are CUDA's, each with its counterpart."""
    aliases = "".join(supplies.alias_line(cuda, hip) + "\n" for cuda, hip in names)
    headers = {**RUNTIME_HEADERS, "cub/cub.cuh": HIPCUB}
    headers |= (pair for library in LIBRARIES for pair in library.headers.items())
    texts = {header: supplies.stand_in_text(header, hip) for header, hip in headers.items()}
    texts[supplies.NAMES_HEADER] = supplies.header_text(supplies.NAMES_HEADER) + aliases
    texts["implicit.h"] = supplies.stand_in_text("cuda_runtime.h", HIP_RUNTIME)
    texts |= {name: supplies.header_text(name) for name in supplies.header_names() if name not in texts}
    for own in SUPPLIED:
        included = f'#include "{OVERLAY}/{own.file}"\n'
        texts |= {header: supplies.stand_in_text(header, HIP_RUNTIME) + included for header in own.stands_for}
    for own in (each for each in SUPPLIED if each.follows):
        texts[own.follows] += f'#include "{OVERLAY}/{own.file}"\n'
    for macro, (header, _, _) in INCLUDE_GUARDS.items():
        texts[header or supplies.NAMES_HEADER] += f"#define {macro}\n"
    texts |= {header: libcu.stand_in_text(header) for header in libcu.OWN_HEADERS}
    texts["implicit.h"] += f'#include "{WARP.file}"\n'
    texts["nvrtc.h"] += f'#include "{RUNTIME_COMPILATION.file}"\n'
    # libclang finds a file in memory only where the path, as it is written, needs no folder on disk.
    return {f"{OVERLAY}/{name}": re.sub(r'"(\.\./)+', f'"{OVERLAY}/', text) for name, text in texts.items()}
