import re
from collections.abc import Iterator

from workbench.catalog.ptx import in_cpp
from workbench.cxx.assembly import assembly_in
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety, Style
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage

_REFUSED = re.compile(
    r"invalid (?:input|output) constraint|invalid instruction|couldn't allocate (?:input|output) reg|invalid % escape"
    r"|unknown register name|unknown directive|unexpected token at start of statement"
)
_TITLE = "Write inline PTX in C++ for AMD GPUs"


class InlinePtx(Rule):
    name = "inline-ptx"
    title = "Inline PTX"
    commit_title = _TITLE
    stage = Stage.ASSEMBLY
    keywords = ("asm",)
    explanation = (
        "PTX is NVIDIA's assembly language: its instructions and register constraints mean nothing to an AMD GPU.\n\n"
        "Common single instructions have a fix. Write any other in C++ or with HIP's intrinsics, under "
        "`#ifdef __HIP_PLATFORM_AMD__`. Changing the constraints is no fix."
    )
    examples = (
        Example(
            "An atomic sum",
            """
            #include <cuda_runtime.h>
            __global__ void count(unsigned *slots, unsigned by) {
              asm volatile("red.global.add.u32 [%0], %1;" ::"l"(slots + 1), "r"(by) : "memory"); // <- here
            }
            """,
            becomes="#ifdef __HIP_PLATFORM_AMD__\n  atomicAdd((unsigned *)(slots + 1), unsigned(by));\n#else\n  asm",
            converted="{\n  atomicAdd((unsigned *)(slots + 1), unsigned(by));\n}",
        ),
        Example(
            "A load and a store of two elements",
            """
            #include <cuda_runtime.h>
            __global__ void swap(int2 *pair, int a, int b) {
              asm("ld.cg.L2::128B.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(pair)); // <- here
              asm("st.global.v2.u32 [%0], {%1, %2};" ::"l"(pair), "r"(b), "r"(a)); // <- here
            }
            """,
            becomes="*(unsigned *)((unsigned *)pair + 0) = b, *(unsigned *)((unsigned *)pair + 1) = a;",
        ),
        Example(
            "The bits of one type in another",
            """
            #include <cuda_runtime.h>
            __global__ void bits(long long *word, double real) {
              asm("mov.b64 %0, %1;" : "=l"(*word) : "d"(real)); // <- here
            }
            """,
            becomes="__builtin_memcpy(&(*word), &real, 8);",
        ),
        Example(
            "Operands that are floats and pointers",
            """
            #include <cuda_runtime.h>
            __global__ void follow(float **link, float *cell, float value) {
              asm("ld.global.u64 %0, [%1];" : "=l"(cell) : "l"(link)); // <- here
              asm("add.s64 %0, %1, 8;" : "=l"(cell) : "l"(cell)); // <- here
              asm("st.global.b64 [%0], %1;" ::"l"(link), "l"(cell)); // <- here
              asm("st.global.b32 [%0], %1;" ::"l"(cell), "f"(value)); // <- here
            }
            """,
            becomes="*(float *)cell = value;",
        ),
        Failure(
            "A carry, which lives between two statements",
            """
            #include <hip/hip_runtime.h>
            __global__ void add(unsigned *cell) {
              asm("add.cc.u32 %0, %1, 4;" : "=r"(*cell) : "r"(*cell)); // <- here
            }
            """,
        ),
        Example("The host's assembly", 'void fence() { asm volatile("mfence" ::: "memory"); }\n'),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for each in assembly_in(source):
            if each.is_ptx and not context.preprocessor.is_dead_on_amd(source, each.start):
                expressions = [operand.expression for operand in each.operands]
                cpp = in_cpp(each.instructions, expressions, [operand.constraint for operand in each.operands])
                fix = _fix(source, each.start, each.end, cpp, context) if cpp and each.is_whole else None
                name = "".join(re.findall(r"(?<![.%\w])[a-z][\w.:]*", each.instructions)[:1])
                yield self.finding(source.location(each.start), f"AMD GPUs have no {name}", fix, subject=name)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if not _REFUSED.search(error.message):
            return None
        location = error.location
        source = context.tree.get(location.path) if location else None
        above = (
            (
                each
                for each in self.in_source(source, context)
                if location and each.location and 0 <= location.line - each.location.line < 4
            )
            if source
            else ()
        )
        message = f"inline assembly that AMD GPUs do not have ({error.message})"
        return [self.finding(location, message), *above][-1]


def _fix(source: SourceFile, start: int, end: int, cpp: str, context: Context) -> Fix | None:
    if re.search(r"\+\+|--", cpp):  # an operand may be named twice
        return None
    indent = source.indent_at(start)
    guard = guard_lines(source, start, end, f"#ifdef __HIP_PLATFORM_AMD__\n{indent}{cpp};\n#else")
    look_at = "Compare the C++ with the instruction."
    if guard and context.style is Style.DUAL and not source.directive_at(start):
        return Fix(_TITLE, Safety.REVIEW, guard, look_at=look_at)
    return Fix(
        _TITLE, Safety.REVIEW, (source.edit(start, end, cpp),), look_at=f"{look_at} It takes its place for every GPU."
    )
