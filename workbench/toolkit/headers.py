"""The texts of the whole toolkit's headers, for one release of HIP.

Where HIPWB_PARSING is defined, each of their functions and macros is deprecated, with its header as the reason. So the
compiler itself reports every use, also inside templates and of names that macros paste together.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from workbench.catalog.headers import HIP_RUNTIME, HIPCUB, RUNTIME_HEADERS, THRUST_FOR_HIP, is_cub_header
from workbench.catalog.libraries import LIBRARIES, library_of, library_with_header
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit import supplies
from workbench.toolkit.contents import ONLY_IN_BUILDS, PROVIDED, RUNTIME, WITH_OWN_RULE, declared
from workbench.toolkit.supplies import NAMES_HEADER

MARKS_HEADER = "marks.h"  # repeats the marks of the runtime's macros, which a precompiled header loses
_HIPS = {"cuda_fp16.h": "hip/hip_fp16.h", "cuComplex.h": "hip/hip_complex.h", "cublas_v2.h": "hipblas/hipblas.h"}
_ONLY_IN_CUB = ("cub", "config", "version", "util_arch", "util_debug", "util_device", "util_macro", "util_namespace")


def _marks(file: str, macros: Iterable[str]) -> str:
    """`final` reports where a project defines the macro anew."""
    mark = '#ifdef {0}\n#pragma clang deprecated({0}, "hip_compat/{1}")\n#pragma clang final({0})\n#endif\n'
    return f"#ifdef HIPWB_PARSING\n{''.join(mark.format(each, file) for each in macros)}#endif\n"


def _by_driver_names(addresses: str, names: Mapping[str, str]) -> Iterator[str]:
    """Macros for calls that the runtime API shares would break a project's own function of such a name."""
    for hip, rest in re.findall(r"(?m)^#define (hip\w+)(\((?:.*\\\n)*.*HIP_COMPAT_POINTER.*)", addresses):
        spellings = [cuda for cuda, counterpart in names.items() if counterpart == hip]
        if any(each.startswith("cuda") for each in spellings):
            yield f"#undef {hip}\n"
            yield from (f"#undef {each}\n#define {each}{rest}\n" for each in spellings if not each.startswith("cuda"))


def _shims(toolchain: Toolchain) -> dict[str, str]:
    pairs = {**RUNTIME_HEADERS, **{f"cub/{name}.cuh": HIPCUB for name in _ONLY_IN_CUB}}
    pairs |= (pair for library in LIBRARIES for pair in library.headers.items())
    pairs |= ((header, HIP_RUNTIME) for own in PROVIDED for header in own.stands_for)
    for header in toolchain.headers:
        if header.startswith("hipcub/"):
            pairs[re.sub(r"\Ahip|hpp\Z", "", header) + "cuh"] = HIPCUB
        elif header.startswith(THRUST_FOR_HIP):
            pairs[header.replace("/hip/", "/cuda/")] = header
    texts = {header: supplies.shim_text(header, hip) for header, hip in pairs.items()}
    return texts | {header: supplies.libcu_shim("", header)[0].seed for header in supplies.LIBCU_HEADERS}


def _include(file: str, includer: str) -> str:
    """By its path, since a project may have a header of that name."""
    return f'#include "{"../" * includer.count("/")}{file}"\n'


def _including(cuda_header: str, headers: Iterable[str]) -> list[str]:
    """Those that have all of it: each of CUB's stands for the whole library, as do two of cuSPARSE's."""
    if is_cub_header(cuda_header):
        return list(filter(is_cub_header, headers))
    if library := library_with_header(cuda_header):
        return [each for each, hip in library.headers.items() if hip == library.headers[cuda_header]]
    return [NAMES_HEADER if cuda_header == RUNTIME else cuda_header]


def header_texts(toolchain: Toolchain, names: Mapping[str, str]) -> dict[str, str]:
    """By their paths. `names` are CUDA's, each with its counterpart."""
    texts = {name: supplies.header_text(name) for name in supplies.header_names()} | _shims(toolchain)
    texts[NAMES_HEADER] += '#include "installed/macros.h"\n'
    for header in (each for each in texts if each.startswith("nvtx3/")):
        texts[header] += _include("installed/optional_ranges.h", header)
    marks = {}
    # As in CUDA, a library's names are free for a project that does not include its header.
    by_library = defaultdict(list)
    for cuda in (name for name in names if name not in declared()):
        library = None if cuda.endswith("_st") else library_of(cuda)
        by_library[library.key if library else "runtime"].append(cuda)
    for library in LIBRARIES:
        file, mapped = f"installed/{library.key}.h", by_library[library.key]
        marks[file] = _marks(NAMES_HEADER, mapped)
        texts[file] = "#pragma once\n" + "".join(f"{supplies.alias_line(each, names[each])}\n" for each in mapped)
        texts[file] += "".join(f'#include "{key}.h"\n' for key in library.brings)
        legacy = {"runtime": [NAMES_HEADER], "driver": ["cuda.h", "cudaGL.h"], "blas": ["cublas.h"]}
        for header in (*library.headers, *legacy.get(library.key, ())):
            texts[header] += _include(file, header)
    for own in PROVIDED:
        for header in own.stands_for:
            texts[header] += _include(own.file, header)
    for own in (each for each in PROVIDED if each.part_of):
        for header in _including(own.part_of, texts):
            included = _include(own.file, header)
            texts[header] += f"#ifndef HIPWB_PARSING\n{included}#endif\n" if own in ONLY_IN_BUILDS else included
        if own not in WITH_OWN_RULE:
            if hip := _HIPS.get(own.part_of):  # for code that has HIP's spelling already
                for_libclang = f"#ifdef HIPWB_PARSING\n{_include(own.file, hip)}#endif\n"
                texts[hip] = texts.get(hip, f"#include_next <{hip}>\n") + for_libclang
            defined = re.findall(r"(?m)^#define (?!HIP_COMPAT_|HIPBLAS_USE|ROCM_)(\w+)", texts[own.file])
            marks[own.file] = _marks(own.file, (name for name in defined if name not in toolchain.names))
            texts[own.file] = re.sub(r"\binline\b", f'inline HIPWB_MARK("hip_compat/{own.file}")', texts[own.file])
    texts["cuda.h"] += f"#ifndef HIPWB_PARSING\n{''.join(_by_driver_names(texts['device_addresses.h'], names))}#endif\n"
    texts |= {file: texts[file] + each for file, each in marks.items()}
    early = ("installed/runtime.h", *(own.file for own in PROVIDED if own.part_of == RUNTIME))
    texts[MARKS_HEADER] = "".join(marks.get(file, "") for file in early)
    # A project's warnings are not for these.
    return {file: f"#pragma GCC system_header\n{text}" for file, text in texts.items()}
