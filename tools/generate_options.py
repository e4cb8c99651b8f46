"""Copies the tables of nvcc's options and of CUDA's libraries into the scripts and the CMake module."""

import re
from pathlib import Path

from workbench.catalog.libraries import LINKED
from workbench.toolkit.options import ALL_DROPPED, FOR_KERNELS, REFUSED, RENAMED, names_in
from workbench.toolkit.supplies import HEADERS

_ONLY_CMAKES = {"cuda_driver": "amdhip64", "toolkit": "amdhip64"}  # names of imported targets


def _listed(form: str, pairs: dict[str, str]) -> str:
    return " ".join(map(form.format, pairs, pairs.values()))


def generated() -> dict[Path, str]:
    alone, with_value = ("|".join(names_in(ALL_DROPPED, with_value=each)) for each in (False, True))
    renamed = {name.rstrip("="): short for name, short in RENAMED.items()}
    libraries = {"libraries=": f"'{_listed('{}={}', LINKED)}'"}
    for_cmake = {cuda: rocm or "amdhip64" for cuda, rocm in (LINKED | _ONLY_CMAKES).items()}
    values = {
        "bin/translate": libraries,
        "bin/with-hip": libraries,
        "bin/nvcc.sh": {
            "dropped=": f"'{alone}'",
            "dropped_with_value=": f"'{with_value}'",
            "refused=": f"'{'|'.join(REFUSED.replace('=', '').split())}'",
            "declare -A for_kernels=": "(" + _listed('["{}"]="{}"', FOR_KERNELS) + ")",
            "declare -A renamed=": f"({_listed('[{}]={}', renamed)})",
        },
        "cmake/flags.cmake": {
            "set(HIP_COMPAT_DROPPED_FLAGS ": f'"{alone}")',
            "set(HIP_COMPAT_DROPPED_FLAGS_WITH_VALUE ": f'"{with_value}")',
            "set(HIP_COMPAT_RENAMED_FLAGS ": f'" {_listed("{}:{}", renamed)}")',
            "set(HIP_COMPAT_KERNEL_FLAGS ": f'"{_listed("/{}:{}", FOR_KERNELS).replace(" /", "/")}")',
        },
        "cmake/libraries.cmake": {"set(HIP_COMPAT_CUDA_LIBRARIES ": f"{_listed('{}={}', for_cmake)})"},
    }
    texts = {}
    for name, lines in values.items():
        text = (file := HEADERS.parent / name).read_text()
        for start, value in lines.items():
            text = re.sub(rf"(?m)^{re.escape(start)}.*", start + value, text)
        texts[file] = text
    return texts


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content)
