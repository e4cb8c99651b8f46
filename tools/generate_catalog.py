"""Writes the runtime catalog from the vendors' headers.

    python -m tools.generate_catalog CUDA_INCLUDE HIP_INCLUDE [HIP_INCLUDE...]

A HIP folder is the one that holds `hip/`. A pair comes from the exceptions, else from a naming rule, else from
HIP's own `nvidia_detail` headers; in each case only if some HIP release has the name.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.catalog.names import CANDIDATE, TABLE
from workbench.source.text import decode
from workbench.source.tokens import mask

CUDA_HEADERS = (
    "channel_descriptor.h",
    "cuda_profiler_api.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "driver_functions.h",
    "driver_types.h",
    "library_types.h",
    "surface_types.h",
    "texture_types.h",
)
EXCEPTIONS = Path(__file__).with_name("catalog_exceptions.tsv")
_PAIRS = (
    r"#define\s+(?P<hip>hip\w+)\s+(?P<cuda>cuda\w+)\s*$",
    r"typedef\s+(?:enum\s+|struct\s+)?(?P<cuda>cuda\w+)\s+(?P<hip>hip\w+);",
    r"case\s+(?P<cuda>cuda\w+):\s*return\s+(?P<hip>hip\w+);",
    r"case\s+(?P<hip>hipDeviceAttribute\w+):\s*cdattr\s*=\s*(?P<cuda>cuda\w+);",
)


def code_of(files: Iterable[Path]) -> str:
    return "\n".join(mask(decode(file.read_bytes())) for file in files)


def hip_release(include: Path) -> tuple[tuple[int, ...], set[str]]:
    version = re.findall(r"define HIP_VERSION_M\w+ (\d+)", (include / "hip/hip_version.h").read_text())
    # The profiling headers list calls that the release does not have.
    files = [file for file in (include / "hip").rglob("*.h") if not re.search("nvidia|nvcc|hip_prof_str", str(file))]
    return tuple(map(int, version)), set(re.findall(r"\bhip[A-Z]\w*", code_of(files)))


def by_naming_rules(cuda: str) -> Iterator[str]:
    hip = re.sub("^cudaDevAttr", "cudaDeviceAttribute", cuda).replace("cuda", "hip", 1)
    yield hip
    yield hip + "_t"


def main(cuda_include: Path, *hip_includes: Path) -> None:
    releases = sorted(map(hip_release, hip_includes), key=lambda release: release[0])
    wrappers = code_of(file for include in hip_includes for file in sorted(include.glob("hip/nvidia_detail/*.h")))
    paired = {match["cuda"]: match["hip"] for pattern in _PAIRS for match in re.finditer(pattern, wrappers, re.M)}
    exceptions = dict(line.split("\t") for line in EXCEPTIONS.read_text().splitlines() if not line.startswith("#"))
    names = set(CANDIDATE.findall(code_of(cuda_include / header for header in CUDA_HEADERS)))
    versions = ", ".join(".".join(map(str, version)) for version, _ in releases)
    rows = [f"# CUDA name, HIP name, oldest release with it of those read ({versions}). See tools/generate_catalog.py."]
    for cuda in sorted(names | paired.keys() | exceptions.keys()):
        candidates = [exceptions[cuda]] if cuda in exceptions else [*by_naming_rules(cuda), paired.get(cuda, "-")]
        # The oldest release decides, so that a port builds on as many as it can.
        found = ((hip, version) for version, present in releases for hip in candidates if hip in present)
        hip, version = next(found, ("-", ()))
        rows.append(f"{cuda}\t{hip}\t{'.'.join(map(str, version)) or '-'}")
    TABLE.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
