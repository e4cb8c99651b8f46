import re
from collections.abc import Iterator

from workbench.catalog.headers import THRUST_FOR_HIP
from workbench.cxx.tokens import SourceFile, word
from workbench.model import Finding, Fix, Safety, Style
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.toolkit import supplies

_FOR_CUDA = "thrust/system/cuda/"
_NAMESPACE = re.compile(r"\bthrust\s*::\s*(?:system\s*::\s*)?(cuda(?:_cub|_category)?)\b")
_IN_ROCTHRUST = {"cuda": "hip", "cuda_cub": "hip_rocprim", "cuda_category": "hip_category"}
_SYSTEM_TEST = re.compile(rf"{word('THRUST_DEVICE_SYSTEM')}\s*([=!])=\s*THRUST_DEVICE_SYSTEM_CUDA\b")


class ThrustBackend(Rule):
    name = "thrust-backend"
    title = "Thrust's CUDA backend"
    commit_title = "Use rocThrust's backend for thrust::cuda in the AMD build"
    converted_commit_title = "Use thrust::hip in place of thrust::cuda"
    mechanical = True
    skips_torch = True
    stage = Stage.HEADERS
    keywords = ("thrust", "THRUST_")
    explanation = "rocThrust keeps Thrust's names, but its backend is thrust::hip, with headers in thrust/system/hip."
    examples = (
        Example(
            "A sort on a stream",
            """
            #include <cuda_runtime.h>
            #include <thrust/sort.h>
            void order(int *keys, cudaStream_t stream) {
              thrust::sort(thrust::cuda::par.on(stream), keys, keys + 9); // <- here
            }
            """,
            becomes="namespace cuda = hip;",
            converted="thrust::hip::par.on(",
            needs="thrust/version.h",
        ),
        Example(
            "A branch for Thrust on a GPU",
            """
            #include <thrust/version.h>
            #if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA // <- here
            __global__ void idle() {}
            #endif
            """,
            becomes="_CUDA || THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_HIP)",
            needs="thrust/version.h",
        ),
        Example("Thrust with no backend named", "#include <thrust/sort.h>\nnamespace cuda { int streams; }\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        yield from self._names(source, context)
        for test in _SYSTEM_TEST.finditer(source.code):
            directive = source.directive_at(test.start())
            if directive and "THRUST_DEVICE_SYSTEM_HIP" not in source.code[directive.start : directive.end]:
                joint = "||" if test[1] == "=" else "&&"
                both = f"({test[0]} {joint} THRUST_DEVICE_SYSTEM {test[1]}= THRUST_DEVICE_SYSTEM_HIP)"
                fix = Fix(
                    "Let rocThrust take the branches for Thrust on a GPU",
                    Safety.SAFE,
                    (source.edit(*test.span(), both),),
                )
                yield self.finding(source.location(test.start()), "rocThrust's device system is HIP, not CUDA", fix)

    def _names(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        preprocessor = context.preprocessor
        includes = [each for each in source.includes if each.header.startswith(_FOR_CUDA)]
        outside = [each for each in includes if each in preprocessor.outside_includes(source)]
        uses = [use for use in _NAMESPACE.finditer(source.code) if not preprocessor.is_nvidia_only(source, use.start())]
        folder = context.compat.folder(source.path)
        headers = [each.header for each in outside]
        if context.compat.renames_in_place(source):
            edits = [source.edit(*use.span(1), _IN_ROCTHRUST[use[1]]) for use in uses]
            edits += (source.edit(each.start, each.end, f"<{_for_hip(each.header)}>") for each in outside)
            fix = Fix(self.commit_subject(Style.CONVERT), Safety.SAFE, tuple(edits))
        else:
            edits = []
            if uses and not includes:  # CUDA's own header for thrust::cuda::par
                headers.append(f"{_FOR_CUDA}execution_policy.h")
                edits.append(add_include_at_top(source, headers[-1]))
            shims = tuple(each for name in headers for each in supplies.shim(folder, name, _for_hip(name)))
            fix = Fix(self.commit_subject(Style.DUAL), Safety.SAFE, tuple(edits), shims)
        if (fix.edits or fix.supplies) and context.installed.has_header("thrust/version.h"):
            location = source.location(outside[0].start if outside else uses[0].start())
            yield self.finding(location, "thrust::cuda → thrust::hip", fix)


def _for_hip(header: str) -> str:
    return header.replace(_FOR_CUDA, THRUST_FOR_HIP)
