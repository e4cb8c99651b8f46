from collections.abc import Iterator

from workbench.catalog.by_hand import by_hand
from workbench.model import Finding
from workbench.rules.context import Context
from workbench.rules.rule import Example, Rule
from workbench.rules.runtime.runtime_name import RuntimeName
from workbench.source.tokens import SourceFile


class MissingName(Rule):
    name = "missing-name"
    title = "Names that HIP lacks"
    order = 31
    symptom = RuntimeName.symptom
    explanation = "The installed HIP headers do not declare a counterpart of this name, so no rename can port it."
    examples = (
        Example(
            "An attribute that only NVIDIA GPUs have",
            """
            #include <cuda_runtime.h>
            int has_clusters() {
              int answer = 0;
              cudaDeviceGetAttribute(&answer, cudaDevAttrClusterLaunch, 0); // <- here
              return answer;
            }
            """,
        ),
        Example(
            "The same, kept for NVIDIA",
            """
            #if !defined(__HIP_PLATFORM_AMD__) && CUDART_VERSION >= 12000
            const int attribute = cudaDevAttrClusterLaunch;
            #endif
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for use in context.cuda_names(source):
            name, directive = use.name, source.directive_at(use.start)
            # One finding at its #include speaks for a missing library, and an #if may test any name.
            if (
                not context.is_installed(name.library)
                or by_hand(name.cuda)
                or (directive and directive.keyword != "define")
            ):
                continue
            if name.hip is None:
                message, advice = f"{name.cuda} has no HIP counterpart", name.advice
            elif context.toolchain and not context.can_use(name):
                message = f"{name.cuda} needs {name.hip}, which {context.toolchain.label} lacks"
                advice = f"A later ROCm has {name.hip} ({name.seen_in} does): port with that."
            else:
                continue
            yield self.finding(source.location(use.start), message, subject=name.cuda, advice=advice)
