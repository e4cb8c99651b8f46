import posixpath
import re

from workbench.catalog.by_hand import by_hand
from workbench.catalog.headers import PACKAGES, install_advice
from workbench.catalog.libraries import LIBRARIES
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import replace_include
from workbench.rules.api.locating import position_of
from workbench.rules.api.projects import find_argument
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_CMAKE_PACKAGE

_HEADER = re.compile(r"'(.+)' file not found|(\S+): No such file or directory|cannot open source file \"(.+)\"")
_LIBRARY = re.compile(r"(?:cannot find|unable to find library) -l(\w+)")
_OTHER_NAMES = {"amdhip64": "hip", "rocthrust": "thrust", "hip-lang": "hip", "hiprtc": "hip", "amd": "amd_smi"}
_FROM_CUDA = {
    name.lower(): library.package for library in LIBRARIES for name in library.links if library.package != "hip"
}
_FROM_CUDA |= {"cusolverdn": "hipsolver", "cudnn": "miopen"}


def _package(name: str) -> str:
    stem = re.split(r"[/._]", name.lower())[0]
    return _OTHER_NAMES.get(stem, stem)


class MissingPackage(Rule):
    name = "missing-package"
    title = "Missing ROCm packages"
    stage = Stage.UNSUPPORTED
    explanation = (
        "Each ROCm library is a package of its own, with its headers in a folder of its name. "
        "ROCm 6 removed the older flat names, such as hipblas.h."
    )
    examples = (
        Failure(
            "A library that is not installed",
            "#include <miopen/miopen.h> // <- here\n",
        ),
        Failure(
            "A header by its old flat name",
            "#include <hipblas.h> // <- here\nhipblasHandle_t handle;\n",
            becomes="#include <hipblas/hipblas.h>",
            needs="hipblas/hipblas.h",
        ),
        Failure(
            "A library that the linker cannot find",
            "int main() {}\n",
            files={"Makefile": "LIBS = -lm -lrccl # <- here\n\napp:\n\thipcc --offload-arch=gfx90a main.cu $(LIBS)\n"},
        ),
        Failure(
            "A library that is not ROCm's",
            "int main() {}\n",
            files={"Makefile": "app:\n\thipcc --offload-arch=gfx90a main.cu -lhippo\n"},
            log="/usr/bin/ld: cannot find -lhippo: No such file or directory\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if re.search(r"cannot find (?:ROCm device library|HIP runtime)", error.message):
            advice = "Install rocm-device-libs and the HIP headers, or give their place with --rocm-path."
            return self.finding(error.recipe, error.message, advice=advice)
        match = (
            _LIBRARY.search(error.message)
            or _HEADER.search(error.message)
            or MISSING_CMAKE_PACKAGE.search(error.message)
        )
        name = next(filter(None, match.groups())) if match else ""
        package, location = _package(name), error.location
        if match and match.re is _LIBRARY:
            word = find_argument(context, error, f"-l{name}", rf"(?:\w+::)?{name}")
            location = word.location if word else error.recipe
        if package in _FROM_CUDA:
            library = PACKAGES[_FROM_CUDA[package]][0]
            advice = f"Port its calls to {library}. {install_advice(_FROM_CUDA[package])}"
            return self.finding(location, f"{name} is NVIDIA's: ROCm has {library} for it", advice=advice)
        if (
            match
            and match.re is _HEADER
            and re.match(r"cuda[_/]|nvrtc|nvtx|nvTools|cooperative_groups/", name)
            and not (by_hand(name) or name in context.tree.by_name)
        ):
            advice = "Include HIP's counterpart in the AMD build, if it has one, and port what uses it."
            return self.finding(location, f"{name} is NVIDIA's, and ROCm has no header of that name", advice=advice)
        if match is None or package not in PACKAGES:
            return None
        if (
            match.re is _HEADER
            and posixpath.basename(name) == name
            and (fix := _in_its_folder(error, context, name, package))
        ):
            return self.finding(location, f"{name} is in the folder {package}/", fix)
        advice = (
            f"{install_advice(package)} If it is installed, add ROCm's folder to the search path (-I, -L or "
            "CMAKE_PREFIX_PATH)."
        )
        return self.finding(
            location, f"{name} is missing: {PACKAGES[package][0]} is not installed", advice=advice, subject=package
        )


def _in_its_folder(error: BuildError, context: Context, header: str, package: str) -> Fix | None:
    position = position_of(context, error.location)
    include = next((each for each in position.source.includes if each.header == header), None) if position else None
    if position is None or include is None:
        return None
    is_installed = context.toolchain is not None and any(
        each.startswith(f"{package}/") for each in context.toolchain.headers
    )
    edit = replace_include(position.source, include, f"{package}/{header}", is_repeat=False)
    safety, look_at = (
        (Safety.SAFE, "") if is_installed else (Safety.REVIEW, f"It is not installed here. {install_advice(package)}")
    )
    return Fix(f"Include {package}/{header}", safety, (edit,), look_at=look_at)
