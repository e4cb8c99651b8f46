"""CUDA's names, of the runtime and of the libraries. `tools/generate_catalog.py` writes the table."""

import re
from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from workbench.catalog.libraries import RUNTIME, Library, library_of

TABLE = Path(__file__).with_name("names.tsv")
BEGINNINGS = ("cu", "CU", "nv", "NV", "make_cu", "gesvdj", "syevj")  # of every name in the table

_LIBRARY_STATUS = re.compile(r"CU(?:BLAS|SOLVER|SPARSE|RAND)_STATUS_|CUFFT_\w+_ERROR")

SAME_IN_HIP = {
    r"thrust(?:::|/).*": "rocThrust keeps Thrust's headers and names, but for thrust::cuda, which is thrust::hip.",
    r"cub(?:::|/).*": "hipCUB has CUB's names in the namespace hipcub, behind hipcub/hipcub.hpp.",
    r"nccl[A-Z]\w*": "RCCL keeps NCCL's names, in rccl/rccl.h.",
    r"(?:cg|cooperative_groups)::.*": "the name stays. Where HIP lacks it, a port provides hip_compat/groups.h.",
}
_ADVICE = {
    r"cuda(Graphics)?(D3D|EGL|VDPAU)": "HIP shares graphics resources with OpenGL and Vulkan only.",
    r"cudaGraph": "Express this part of the graph with kernel, copy and memset nodes, or by stream capture.",
    r"cuda(Cluster|LaunchAttribute|.*Cluster)": "AMD GPUs have no thread-block clusters: launch the kernel plainly.",
    r"cudaDevAttr": "AMD GPUs do not report this attribute: give the AMD build a constant or another test.",
    r"cudaError": "HIP never returns this error: leave the case out of the AMD build.",
}


class Name(NamedTuple):
    cuda: str
    hip: str | None
    seen_in: str  # the oldest HIP release among those read whose headers have it

    @property
    def library(self) -> Library:
        return library_of(self.cuda) or RUNTIME

    @property
    def advice(self) -> str:
        fitting = (advice for pattern, advice in _ADVICE.items() if re.match(pattern, self.cuda))
        return next(fitting, "Write this part another way, or keep it for NVIDIA under `#ifndef __HIP_PLATFORM_AMD__`.")


@cache
def catalog_names() -> dict[str, Name]:
    rows = (line.split("\t") for line in TABLE.read_text().splitlines() if not line.startswith("#"))
    return {cuda: Name(cuda, None if hip == "-" else hip, seen_in) for cuda, hip, seen_in in rows}


@cache
def spare_values() -> dict[str, str]:
    """For each of CUDA's errors, a value above ROCm's own. It serves where ROCm never returns that error."""
    errors = (name for name in catalog_names() if re.match("cudaError[A-Z]|CUDA_ERROR_", name))
    spare = {name: f"((hipError_t){number})" for number, name in enumerate(errors, 1500)}
    # The libraries' types have room for hardly another value. A plain number will do for a comparison or a case.
    spare |= {name: str(number) for number, name in enumerate(filter(_LIBRARY_STATUS.match, catalog_names()), 100)}
    return spare | {"CUBLAS_STATUS_LICENSE_ERROR": "((hipblasStatus_t)15)", "CUFFT_LICENSE_ERROR": "((hipfftResult)15)"}


@cache
def _words_beginning(beginning: str) -> re.Pattern[str]:
    """The look-behind comes second, so that the search can skip ahead."""
    return re.compile(rf"{beginning}(?<![\w$]{beginning})\w*")


def names_in(text: str, names: Container[str], beginnings: Iterable[str] = BEGINNINGS) -> list[re.Match[str]]:
    """In their order. A search for each beginning is faster than one for all."""
    patterns = [_words_beginning(each) for each in beginnings if each in text]
    found = [word for pattern in patterns for word in pattern.finditer(text) if word[0] in names]
    return found if len(patterns) < 2 else sorted({each.start(): each for each in found}.values(), key=re.Match.start)


def in_hip_spelling(text: str) -> str:
    names, done = catalog_names(), 0
    pieces: list[str] = []
    for word in names_in(text, names):
        pieces += (text[done : word.start()], names[word[0]].hip or word[0])
        done = word.end()
    return "".join([*pieces, text[done:]])
