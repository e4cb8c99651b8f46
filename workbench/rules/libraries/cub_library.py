from collections.abc import Iterator

from workbench.catalog.headers import HIPCUB, install_advice, is_cub_header
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.cub import CUB_NAMESPACE, has_own_cub, is_mixed
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety, Style
from workbench.rules.api.context import Context
from workbench.rules.api.editing import replace_include
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit import supplies


class CubLibrary(Rule):
    name = "cub-library"
    title = "CUB headers and namespace"
    commit_title = "Use hipCUB for CUB in the AMD build"
    converted_commit_title = "Use hipCUB in place of CUB"
    mechanical = True
    skips_torch = True
    stage = Stage.HEADERS
    after = ("mixed-cub-includes", "supplied-header")
    symptom = r"'cub/.*file not found|undeclared identifier 'cub'"
    keywords = ("cub",)
    explanation = "hipCUB offers CUB's interface on ROCm, behind one header and in the namespace hipcub."
    examples = (
        Example(
            "A block-wide sum",
            """
            #include <cub/block/block_reduce.cuh> // <- here
            using namespace cub;
            __global__ void total(int *values) {
              __shared__ BlockReduce<int, 128>::TempStorage storage;
              int sum = BlockReduce<int, 128>(storage).Sum(values[threadIdx.x]);
              if (threadIdx.x == 0) *values = sum;
            }
            """,
            becomes="namespace cub = hipcub;",
            converted="#include <hipcub/hipcub.hpp>\nusing namespace hipcub;",
            needs=HIPCUB,
        ),
        Example(
            "Beside the project's own branch for AMD",
            "#if defined(__CUDACC__)\n#include <cub/cub.cuh>\n#elif defined(__HIP__)\n#include <cstdio>\n#endif\n",
        ),
        Example("The project's own namespace", "namespace cub { int weight(); }\nint litter = 3 * cub::weight();\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        if is_mixed(source, context.preprocessor):
            return
        includes = [
            include for include in context.preprocessor.outside_includes(source) if is_cub_header(include.header)
        ]
        uses = [
            use
            for use in CUB_NAMESPACE.finditer(source.code)
            if not context.preprocessor.is_nvidia_only(source, use.start())
        ]
        if not context.compat.renames_in_place(source) or (uses and has_own_cub(source, context.preprocessor)):
            uses = []
        if not includes and not uses:
            return
        location = source.location(includes[0].start if includes else uses[0].start())
        if context.toolchain and not context.installed.has_header(HIPCUB):
            message = f"CUB needs hipCUB, which is not installed with this {context.toolchain.label}"
            yield self.finding(location, message, advice=install_advice("hipcub"))
            return
        if context.compat.renames_in_place(source):
            sure = [include for include in includes if is_unconditional(source, include.start)]
            edits = [replace_include(source, each, HIPCUB, is_repeat=each in sure[1:]) for each in includes]
            edits += [source.edit(*use.span(), "hipcub") for use in uses]
            fix = Fix(self.commit_subject(Style.CONVERT), Safety.SAFE, tuple(edits))
        else:
            folder = context.compat.folder(source.path)
            shims = tuple(supply for each in includes for supply in supplies.shim(folder, each.header, HIPCUB))
            fix = Fix(self.commit_subject(Style.DUAL), Safety.SAFE, supplies=shims)
        yield self.finding(location, "CUB → hipCUB", fix)
