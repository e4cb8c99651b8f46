"""What goes into a repository's `hip_compat/` folder."""

import re
from functools import cache
from pathlib import Path

from workbench.catalog.headers import HIPCUB, PREAMBLES, THRUST_FOR_HIP
from workbench.model import Supply
from workbench.text.paths import join

NAMES_HEADER = "cuda_to_hip.h"
HEADERS = Path(__file__).with_name("headers")


@cache
def header_names() -> list[str]:
    return sorted(file.name for file in HEADERS.iterdir())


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


def stand_in_text(cuda_header: str, hip_header: str) -> str:
    upwards = "../" * cuda_header.count("/")
    first = PREAMBLES.get(hip_header, "")
    text = (
        f"// Stands in for <{cuda_header}> in the AMD build.\n#pragma once\n\n{first}"
        f'#include <{hip_header}>\n\n#include "{upwards}{NAMES_HEADER}"\n'
    )
    if hip_header.startswith(THRUST_FOR_HIP):
        return text + f"\n#include <{THRUST_FOR_HIP}execution_policy.h>\nnamespace thrust {{ namespace cuda = hip; }}\n"
    return text + "\nnamespace cub = hipcub;\n" if hip_header == HIPCUB else text


@cache
def stand_in(folder: str, cuda_header: str, hip_header: str) -> tuple[Supply, ...]:
    """A header with CUDA's name, so that the #include lines in the sources need not change."""
    return Supply(join(folder, cuda_header), stand_in_text(cuda_header, hip_header)), own_header(folder, NAMES_HEADER)


def stand_in_line(folder: str, cuda_header: str, hip_header: str, line: str) -> Supply:
    return Supply(join(folder, cuda_header), stand_in_text(cuda_header, hip_header), line)
