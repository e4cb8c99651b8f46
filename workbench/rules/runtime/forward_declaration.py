import re
from collections.abc import Iterator

from workbench.catalog.headers import HIP_RUNTIME_API
from workbench.catalog.libraries import BY_KEY
from workbench.compat import supplies
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety, Supply
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

# CUDA's opaque handles point to these.
_TAG = r"(?:CU[a-z]\w*_st|cu(?:blas|sparse|solverDn)Context|curandGenerator_st)"
_DECLARATION = re.compile(
    rf"(?m)^[ \t]*(?:struct\s+(?P<alone>{_TAG})|typedef\s+(?:struct\s+)?(?P<aliased>{_TAG})\s*\*\s*(?P<alias>\w+)"
    rf"|using\s+(?P<used>\w+)\s*=\s*(?:struct\s+)?(?P<using>{_TAG})\s*\*)\s*;[ \t\r]*\n"
)
_LIBRARIES = {"cublas": "blas", "cusparse": "sparse", "cusolver": "solver", "curand": "rand"}


class ForwardDeclaration(Rule):
    name = "forward-declaration"
    title = "CUDA's handles, declared by the project"
    commit_title = "Take CUDA's handle types from HIP's headers in the AMD build"
    stage = Stage.MACROS
    skips_torch = True
    keywords = ("_st", "Context")
    explanation = (
        "A header that declares cudaStream_t or another handle itself, to spare its users CUDA's headers, declares "
        "another type than HIP's handle. The AMD build has to take the type from the runtime's header."
    )
    examples = (
        Example(
            "A stream in a header for host code",
            """
            #include "queue.h"
            #include <cuda_runtime.h>
            int drain(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
            """,
            files={
                "queue.h": """
                    #pragma once
                    struct CUstream_st; // <- here
                    typedef CUstream_st *cudaStream_t;
                    int drain(cudaStream_t stream);
                """
            },
            becomes="#ifdef __HIP_PLATFORM_AMD__\n#include <cuda_runtime_api.h>\n#else\nstruct CUstream_st;\ntypedef",
        ),
        Example(
            "A stream under a name of the project's",
            """
            typedef struct CUstream_st *Queue; // <- here
            #include <cuda_runtime.h>
            int drain(Queue queue) { return cudaStreamSynchronize(queue); }
            """,
            becomes="#ifdef __HIP_PLATFORM_AMD__\ntypedef struct ihipStream_t *Queue;\n#else\n",
        ),
        Example("A handle of the project's own", "struct Queue_st;\ntypedef Queue_st *queue_t;\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        runs: list[list[re.Match[str]]] = []
        for match in _DECLARATION.finditer(source.code):
            if context.preprocessor.is_nvidia_only(source, match.start()):
                continue
            alias = match["alias"] or match["used"]
            if alias and (alias not in context.cuda.catalog or _is_in_a_block(source, match.start())):
                yield from self._under_own_name(source, match, context)
            elif not runs or source.code[runs[-1][-1].end() : match.start()].strip():
                runs.append([match])
            else:
                runs[-1].append(match)
        for run in runs:
            tags = list(dict.fromkeys(each["alone"] or each["aliased"] or each["using"] for each in run))
            message = f"{', '.join(tags)} is declared without CUDA's header"
            location = source.location(run[0].end() - len(run[0][0].lstrip()))
            yield self.finding(location, message, self._fix(source, run, tags, context), subject=tags[0])

    def _under_own_name(self, source: SourceFile, match: re.Match[str], context: Context) -> Iterator[Finding]:
        """HIP's handles point to structs too, so the header still needs no other."""
        tag = match["aliased"] or match["using"]
        name = context.cuda.catalog.get(tag)
        if name and name.hip and re.search(rf"\bstruct\s+{tag}", match[0]) and context.compat.has_stand_ins(source):
            for_amd = match[0].replace(tag, name.hip).rstrip()
            edits = (
                source.insert_lines(match.start(), f"#ifdef __HIP_PLATFORM_AMD__\n{for_amd}\n#else\n"),
                source.insert_lines(match.end(), "#endif\n"),
            )
            location = source.location(match.end() - len(match[0].lstrip()))
            fix = Fix(self.commit_title, Safety.SAFE, edits)
            yield self.finding(location, f"{tag} is declared without CUDA's header", fix, subject=tag)

    def _fix(self, source: SourceFile, run: list[re.Match[str]], tags: list[str], context: Context) -> Fix | None:
        start, end = run[0].start(), run[-1].end()
        if _is_in_a_block(source, start):
            return None
        headers = dict(map(_headers, tags))
        stand_ins: tuple[Supply, ...] = ()
        if has_stand_ins := context.compat.has_stand_ins(source):
            folder = context.compat.folder(source.path)
            stand_ins = tuple(each for pair in headers.items() for each in supplies.stand_in(folder, *pair))
        includes = "".join(f"#include <{cuda if has_stand_ins else hip}>\n" for cuda, hip in headers.items())
        edits = (
            source.insert_lines(start, f"#ifdef __HIP_PLATFORM_AMD__\n{includes}#else\n"),
            source.insert_lines(end, "#endif\n"),
        )
        return Fix(
            self.commit_title, Safety.SAFE, edits if has_stand_ins else (source.edit(start, end, includes),), stand_ins
        )


def _is_in_a_block(source: SourceFile, offset: int) -> bool:
    """A header cannot be included inside a namespace or an extern block."""
    return source.statements.count("{", 0, offset) != source.statements.count("}", 0, offset)


def _headers(tag: str) -> tuple[str, str]:
    """CUDA's, and HIP's."""
    key = next((key for prefix, key in _LIBRARIES.items() if tag.startswith(prefix)), None)
    return next(iter(BY_KEY[key].headers.items())) if key else ("cuda_runtime_api.h", HIP_RUNTIME_API)
