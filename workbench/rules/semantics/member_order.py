import re
from collections.abc import Iterator

from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

# The structures that programs fill in, and whose members have CUDA's names in HIP but another order.
_MEMBERS = {
    **dict.fromkeys(
        ("cudaKernelNodeParams", "cudaKernelNodeParamsV2"), "func gridDim blockDim sharedMemBytes kernelParams extra"
    ),
    "cudaMemsetParams": "dst pitch value elementSize width height",
    **dict.fromkeys(("cudaAccessPolicyWindow", "CUaccessPolicyWindow"), "base_ptr num_bytes hitRatio hitProp missProp"),
    "cudaGraphInstantiateParams": "flags uploadStream errNode_out result_out",
}
_BRACED = re.compile(rf"(?P<const>const\s+)?\b(?P<type>{'|'.join(_MEMBERS)})\b\s*(?P<name>\w+)?\s*=?\s*\{{")


class MemberOrder(Rule):
    name = "member-order"
    title = "Structures whose members HIP has in another order"
    commit_title = "Name the members whose order differs in HIP"
    impact = Impact.WRONG_RESULT
    keywords = tuple(_MEMBERS)
    explanation = (
        "HIP declares this structure's members in alphabetical order. Values in braces then go to other members than "
        "with CUDA, and where the types happen to fit, nothing complains."
    )
    examples = (
        Example(
            "A graph's memset",
            """
            #include <cuda_runtime.h>
            unsigned width_of(void *cells) {
              cudaMemsetParams fill = {cells, 0, 7, 4, 64, 1}; // <- here
              return fill.width;
            }
            """,
            becomes="fill = {};\n  fill.dst = cells;\n  fill.pitch = 0;\n  fill.value = 7;\n  fill.elementSize = 4;",
        ),
        Example("All zero", "#include <cuda_runtime.h>\ncudaKernelNodeParams first = {0}, second = {};\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for found in _BRACED.finditer(source.statements):
            opening, members = found.end() - 1, _MEMBERS[found["type"]].split()
            values = [source.text[start:end] for start, end in source.arguments(opening)]
            is_by_place = set(values) - {"0", "NULL", "nullptr", "{}"} and not values[0].startswith(".")
            is_body = source.statements[: found.start()].rstrip().endswith("->")
            if not is_by_place or is_body or context.preprocessor.is_nvidia_only(source, opening):
                continue
            end, fix = re.compile(r"\}\s*;").match(source.code, source.closing(opening) or opening), None
            can_assign = found["name"] and not found["const"] and len(values) <= len(members)
            if end and can_assign and function_holding(source, opening):
                start = f"\n{source.indent_at(found.start())}{found['name']}."
                lines = "".join(f"{start}{member} = {value};" for member, value in zip(members, values, strict=False))
                look_at = "If the variable is static, its members are now set on every pass."
                edits = (source.edit(opening, end.end(), f"{{}};{lines}"),)
                fix = Fix(self.commit_title, Safety.REVIEW, edits, look_at=look_at)
            message = f"HIP has the members of {found['type']} in another order"
            yield self.finding(source.location(found.start("type")), message, fix, subject=found["type"])
