import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

# CUDA's opaque handles point to these.
_TAG = r"(?:CU[a-z]\w*_st|cu(?:blas|sparse|solverDn)Context|curandGenerator_st)"
_DECLARED = re.compile(rf"(?m)^[ \t]*(?:struct|typedef(?:\s+struct)?|using\s+\w+\s*=(?:\s*struct)?)\s*({_TAG})\b")


class ForwardDeclaration(Rule):
    name = "forward-declaration"
    title = "CUDA's handles, declared by the project"
    commit_title = "Let the project's own declarations of handles mean HIP's"
    stage = Stage.MACROS
    skips_torch = True
    keywords = ("_st", "Context")
    explanation = (
        "A header that declares cudaStream_t or another handle itself, to spare its users CUDA's headers, declares "
        "another type than HIP's. The AMD build has to read the structure's name as HIP's, or as void."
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
            becomes="#define CUstream_st ihipStream_t\n#endif\nstruct CUstream_st;\n",
        ),
        Example(
            "A library's handle",
            "typedef struct cublasContext *cublasHandle_t; // <- here\ncublasHandle_t handle;\n",
            becomes="#ifdef __HIP_PLATFORM_AMD__\ntypedef void *cublasHandle_t;\n#else\n",
        ),
        Example("A handle of the project's own", "struct Queue_st;\ntypedef Queue_st *queue_t;\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        declarations = list(_DECLARED.finditer(source.code)) if re.search(f" {_TAG} ", source.vocabulary) else []
        firsts = {each[1]: each for each in reversed(declarations)}
        for tag, match in firsts.items():
            hip, at = name.hip if (name := context.cuda.catalog.get(tag)) else None, match.start()
            # The libraries' handles are void *. Where names are converted, the others are renamed like any name.
            is_done = f"#define {tag} " in source.text or (hip and not context.compat.has_stand_ins(source))
            if not (is_done or context.preprocessor.is_nvidia_only(source, at)):
                edit = source.insert_lines(at, f"#ifdef __HIP_PLATFORM_AMD__\n#define {tag} {hip}\n#endif\n")
                fix = Fix(self.commit_title, Safety.SAFE, (edit,) if hip else _as_void(source, tag))
                yield self.finding(source.location(at), f"{tag} is declared without CUDA's header", fix, subject=tag)


def _as_void(source: SourceFile, tag: str) -> tuple[Edit, ...]:
    """Each line that declares it gets a twin for the AMD build."""
    lines = re.finditer(rf"(?m)^(.*?)(?:\bstruct\s+)?\b{tag}\b(.*;).*\n", source.code)
    twins = ((each, f"{each[1]}void{each[2]}\n" * ("*" in each[2])) for each in lines)
    pairs = ((each.start(), f"#ifdef __HIP_PLATFORM_AMD__\n{twin}#else\n", each.end()) for each, twin in twins)
    return tuple(source.edit(start, end, f"{opening}{source.text[start:end]}#endif\n") for start, opening, end in pairs)
