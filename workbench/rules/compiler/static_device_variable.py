import re

from workbench.cxx.symbols import bare_name
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import sources_with
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import UNIT_SUFFIXES

_SOURCE = (
    "#include <hip/hip_runtime.h>\n{}\n__global__ void read(int *cell) {{ *cell = limit; }}\n"
    "int main() {{ int one = 1; return hipMemcpyToSymbol(limit, &one, sizeof one); }}\n"
)
_LOG = "lld: error: undefined symbol: limit\n>>> referenced by lto.tmp:(read(int*))\n"


class StaticDeviceVariable(Rule):
    name = "static-device-variable"
    title = "Static device variables in relocatable code"
    stage = Stage.ROCM_VERSION
    explanation = (
        "With -fgpu-rdc, clang loses a static __device__ or __constant__ variable that the host uses too. "
        "Without static it links, if no other file has the name."
    )
    examples = (
        Failure(
            "A constant that the host sets",
            _SOURCE.format("static __constant__ int limit; // <- here"),
            log=_LOG,
            becomes="\n__constant__ int limit;",
        ),
        Failure("One that another file should define", _SOURCE.format("extern __constant__ int limit;"), log=_LOG),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        name = bare_name(error.diagnostic.symbol) if "undefined symbol" in error.message else ""
        if not (name and any(re.search(r"\blto\.", each) for each in error.diagnostic.details)):
            return None
        on_device = r"__(?:device|constant)__"
        declared = re.compile(
            rf"(?m)^(?=[^;(\n]*{on_device})[\w \t]*?\b(static[ \t]+)[^;(=,\n]*\b{re.escape(name)}\s*[;\[=]"
        )
        found = [(source, each) for source in sources_with(context, name) for each in declared.finditer(source.code)]
        if not found:
            return None
        source, declaration = found[0]
        look_at = "Other files can then see the name, in NVIDIA's build too."
        fix = Fix(
            f"Make {name} visible to the device link",
            Safety.REVIEW,
            (source.edit(*declaration.span(1), ""),),
            look_at=look_at,
        )
        is_alone = len(found) == 1 and source.path.endswith(UNIT_SUFFIXES)
        message = f"the device link loses the static variable {name}"
        return self.finding(source.location(declaration.start(1)), message, fix if is_alone else None, subject=name)
