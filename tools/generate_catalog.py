"""Writes the catalog of names from the vendors' headers and bindings.

    python -m tools.generate_catalog CUDA_FOLDER... HIP_RELEASE=FOLDER...

Folders are searched for headers, and for the .pxd files of AMD's Python bindings. A pair comes from the exceptions,
else from a naming rule, else from HIP's own `nvidia_detail` headers; in each case only if some release has the name.
Two functions are no pair if they take different numbers of arguments.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.catalog.libraries import BY_KEY, library_of
from workbench.catalog.names import TABLE
from workbench.cxx.tokens import SourceFile
from workbench.text.file import decode

EXCEPTIONS = Path(__file__).with_name("catalog_exceptions.tsv")
_CUDA_HEADERS = re.compile(
    r"cuda(_runtime|_runtime_api|_profiler_api|Profiler)?|cudnn\w*|\w+_types|channel_descriptor|driver_functions|cuComplex|nvrtc|nvToolsExt"
    r"|cublas(_api|_v2|Lt)|curand(_kernel|_normal|_uniform|_lognormal|_poisson|_discrete|_philox\w+|_mtgp32(_host)?)?|cufft(Xt)?|cusparse"
    r"|cusolver(Dn|Sp|Rf|_common)"
)
_HIP_FILES = re.compile(r"(hip|hipblas|hiprand|hipfft|hipsparse|hipsolver|roctracer)/.*\.h|.*/cy(hip\w*|roctx)\.pxd")
# Include guards, attribute macros and versions are no names to translate.
_NOT_API = re.compile(r"_H_*\Z|API\Z|\A[A-Z]+_(API_)?VER|DEPRECATED|_API_PER|\ACU_ATTR")
_PAIRS = (
    r"#define\s+(?P<hip>(?:hip|HIP)\w+)\s+(?P<cuda>(?:cu|CU)\w+)\s*$",
    r"typedef\s+(?:enum\s+|struct\s+)?(?P<cuda>(?:cu|CU)\w+)\s+(?P<hip>hip\w+);",
    r"case\s+(?P<cuda>(?:cuda|CUDA_)\w+):\s*return\s+(?P<hip>hip\w+);",
    r"case\s+(?P<hip>hipDeviceAttribute\w+):\s*cdattr\s*=\s*(?P<cuda>cuda\w+);",
    r"hipError_t (?P<hip>hip\w+)\s*\([^{};]*\)\s*\{\s*return hipCUResultTohipError\(\s*(?P<cuda>cu[A-Z]\w+)\(",
)
_PREFIX = re.compile(r"\A(make_)?(cuda|CUDA|cu|CU|nv|NV|hip|HIP|roc)")
# The driver API abbreviates, or spells otherwise, what the runtime and HIP write out.
_ABBREVIATIONS = {
    "devattr(?!ibute)": "deviceattribute",
    "maximum": "max",
    "extsem(?=signal|wait)": "externalsemaphore",
    "^array3d(?=cubemap|layered|texture|surface)": "array",
    "extsemas": "extsemaphore",
    "ldst": "loadstore",
    "^devicep2pattribute(?=.)": "devp2pattr",
    "^memhostregister": "hostregister",
    "^mempoolattrreuse": "mempoolreuse",
    "^memorypool": "mempool",
    "^surfobject": "surfaceobject",
    "^texobject": "textureobject",
    "^sharedmemconfig(.+)banksize": r"sharedmembanksize\1",
    "^ctxsched": "deviceschedule",
    "(pre|post)launchsync": r"\1sync",
    "^jit(?!option|input)": "jitoption",
    # HIP has one limit for each kind of texture and surface, and it is the width.
    "(max(?:texture|surface)(?!.d(?:width|height|depth)\\Z).*?|maxsurface.d)(?:width)(alt)?(?:ernate)?\\Z": r"\1\2",
    "mipmapped\\Z": "mipmap",
    "(?<=nodeparams)v2": "",
    "determinitic": "deterministic",
}


class Declarations:
    """The names outside any parameter list, and how many arguments each function takes."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.names: set[str] = set()
        self.arities: dict[str, set[int]] = defaultdict(set)
        for file in files:
            text = decode(file.read_bytes())
            source, at = SourceFile(file.name, re.sub(r"#.*", "", text) if file.suffix == ".pxd" else text), 0
            word = re.compile(r"\b([A-Za-z]\w+)\s*(\((?!\s*(?:CUDAAPI|CUDA_CB|CUDART_CB)?\s*\*))?")
            while match := word.search(source.code, at):
                self.names.add(match[1])
                at = match.end()
                if match[2] and _PREFIX.match(match[1]) and not match[1].isupper():
                    arguments = [source.code[slice(*span)] for span in source.arguments(at - 1)]
                    arguments = [argument for argument in arguments if argument != "void"]
                    optional = sum("=" in argument or "__d" in argument for argument in arguments)
                    self.arities[match[1]].update(range(len(arguments) - optional, len(arguments) + 1))
                    at = source.closing(at - 1) or at


def gist(name: str) -> str:
    """What is left without the vendor's prefix, the version, the type's suffix, case and underscores."""
    name = re.sub(r"_v\d(?=_64\Z)|(_(v\d|t|st|enum|union))+\Z", "", _PREFIX.sub(r"\1", name))
    name = name.replace("_", "").lower()
    for short, full in _ABBREVIATIONS.items():
        name = re.sub(short, full, name)
    return name


def by_naming_rules(cuda: str, by_gist: dict[str, list[str]]) -> Iterator[str]:
    plain = _PREFIX.sub(
        lambda m: (m[1] or "") + ("roc" if cuda.startswith("nvtx") else "HIP" if re.match(r"[A-Z]+_", cuda) else "hip"),
        cuda,
    )
    if re.match(r"cu[A-Z]", cuda):  # where the runtime has a call of the same name, HIP marks the driver's
        yield from by_gist.get(f"drv{gist(cuda)}", [])
        yield from by_gist.get(f"module{gist(cuda)}", [])
    if cuda.startswith(("CUDA_ERROR_", "CUDA_SUCCESS")):  # HIP's few of these in capitals are no hipError_t
        yield from (name for name in by_gist.get(gist(cuda), []) if not name.isupper())
    if tag := re.fullmatch(r"CU.*(_st|_enum)", cuda):  # a tag is no typedef: `struct` and `enum` refuse those
        yield from (name for name in by_gist.get(gist(cuda), []) if name.endswith(tag[1]))
    if cuda.endswith("_st"):  # the tags of opaque handles
        yield from (f"i{name}" for name in by_gist.get(gist(cuda), []))
    unversioned = re.sub(r"_v\d(?=_64\Z|\Z)", "", plain)
    if re.match(r"CU[a-z]", cuda) and not cuda.endswith(("_st", "_enum")):
        yield from (name for name in by_gist.get(gist(cuda), []) if name.endswith("_t") and "attribute" not in cuda)
    yield from (unversioned, plain, f"{plain}_t")
    yield from by_gist.get(gist(cuda), [])


def read_releases(arguments: Iterable[str]) -> tuple[list[tuple[str, Declarations]], dict[str, str]]:
    """Oldest first; and the pairs that their headers for NVIDIA give."""
    files: dict[str, list[Path]] = defaultdict(list)
    for version, _, folder in (argument.partition("=") for argument in arguments):
        found = (
            file for file in sorted(Path(folder).rglob("*.*")) if _HIP_FILES.fullmatch(str(file.relative_to(folder)))
        )
        files[version] += (
            file for file in found if "hip_prof_str" not in file.name
        )  # it lists calls that do not exist
    for_nvidia = [file for listed in files.values() for file in listed if re.search("nvidia|nvcc", str(file))]
    wrappers = "\n".join(SourceFile("", decode(file.read_bytes())).code for file in for_nvidia)
    paired = {
        match["cuda"]: match["hip"] for pattern in _PAIRS for match in re.finditer(pattern, wrappers, re.MULTILINE)
    }
    versions = sorted(files, key=lambda version: [int(part) for part in version.split(".")])
    return [(version, Declarations(set(files[version]) - set(for_nvidia))) for version in versions], paired


class Pairing:
    def __init__(self, cuda: Declarations, releases: list[tuple[str, Declarations]], paired: dict[str, str]) -> None:
        self._cuda = cuda
        self._releases = releases
        self._paired = paired
        self._exceptions = dict(line.split("\t") for line in EXCEPTIONS.read_text().splitlines() if line[0] != "#")
        self._hip_names = {
            name for _, release in releases for name in release.names if re.match(r"(make_)?hip|HIP|roctx", name)
        }
        self._by_gist = defaultdict(list)
        for name in sorted(self._hip_names, key=lambda name: ("_v2" in name, name.endswith(("_st", "_enum")), name)):
            self._by_gist[gist(name)].append(name)

    def cuda_names(self) -> list[str]:
        # CUDA 11 and 12 removed much of cuSPARSE. hipSPARSE keeps those names, and adds almost none of its own.
        sparse = (
            _PREFIX.sub("CU" if name.isupper() else "cu", name)
            for name in self._hip_names
            if name.lower().startswith("hipsparse")
        )
        declared = {*self._cuda.names, *self._paired, *(name for name in sparse if "sparselt" not in name.lower())}
        wanted = (
            name for name in declared if library_of(name) and not _NOT_API.search(name) and not name.startswith("nccl")
        )
        return sorted({*wanted, *self._exceptions})

    def counterpart(self, name: str) -> tuple[str, str]:
        """The HIP name, and the oldest release that has it."""
        stem = re.sub(r"_v\d\Z", "", name)
        chosen = self._exceptions.get(stem) or self._exceptions.get(stem.removesuffix("_enum"))
        for hip in [chosen] if chosen else [*by_naming_rules(name, self._by_gist), self._paired.get(stem, "-")]:
            for version, release in self._releases:
                if hip in release.names and (chosen or self._is_alike(name, release.arities.get(hip))):
                    return hip, version
        return "-", "-"

    def _is_alike(self, name: str, hip_arities: set[int] | None) -> bool:
        # In the driver API a type and a call can have one gist, as CUDA_MEMCPY2D and cuMemcpy2D do.
        if library_of(name) is BY_KEY["driver"] and name.startswith("cu") != bool(hip_arities):
            return False
        arities = self._cuda.arities.get(name) or self._cuda.arities.get(f"{name}_v2")
        return not (arities and hip_arities) or not arities.isdisjoint(hip_arities)


def main(arguments: list[str]) -> None:
    releases, paired = read_releases(argument for argument in arguments if "=" in argument)
    folders = (Path(argument) for argument in arguments if "=" not in argument)
    cuda = Declarations(
        file for folder in folders for file in folder.rglob("*.h") if _CUDA_HEADERS.fullmatch(file.stem)
    )
    pairing = Pairing(cuda, releases, paired)
    versions = ", ".join(version for version, _ in releases)
    heading = (
        f"# CUDA name, HIP name, oldest release with it of those read ({versions}). See tools/generate_catalog.py."
    )
    rows = ("\t".join([name, *pairing.counterpart(name)]) for name in pairing.cuda_names())
    TABLE.write_text("\n".join([heading, *rows, ""]))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1:])
