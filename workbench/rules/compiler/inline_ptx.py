import re
from collections.abc import Iterator

from workbench.cxx.assembly import assembly_in
from workbench.cxx.functions import Function, function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines
from workbench.rules.api.ptx_fixes import TITLE, fixes_for
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import SOURCE_SUFFIXES

_REFUSED = re.compile(
    r"invalid (?:input|output) constraint|invalid instruction|couldn't allocate (?:input|output) reg|invalid % escape"
    r"|unknown register name|unknown directive|unexpected token at start of statement"
)


class InlinePtx(Rule):
    name = "inline-ptx"
    title = "Inline PTX"
    commit_title = TITLE
    stage = Stage.ASSEMBLY
    keywords = ("asm",)
    explanation = (
        "PTX is NVIDIA's assembly language: its instructions and register constraints mean nothing to an AMD GPU.\n\n"
        "The fix writes it in C++, an instruction to a line. Where there is none, write it yourself under "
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
            becomes="a = from[0];\n    b = from[1];",
        ),
        Example(
            "The bits of one type in another",
            """
            #include <cuda_runtime.h>
            __global__ void bits(long long *word, double real) {
              asm("mov.b64 %0, %1;" : "=l"(*word) : "d"(real)); // <- here
            }
            """,
            becomes="hip_compat_bits<uint64_t>(real)",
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
            becomes="*(unsigned *)cell = hip_compat_bits<unsigned>(value);",
        ),
        Example(
            "A carry from one statement to the next",
            """
            #include <cuda_runtime.h>
            __global__ void add(unsigned *a, const unsigned *b) {
              asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a[0]) : "r"(b[0])); // <- here
              asm volatile("addc.u32 %0, %0, %1;" : "+r"(a[1]) : "r"(b[1])); // <- here
            }
            """,
            becomes="a[1] = unsigned(a[1]) + unsigned(b[1]) + carry;",
        ),
        Example(
            "A predicate, in a macro",
            """
            #include <cuda_runtime.h>
            #define PUT_IF(test, to) \\
              asm("{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.u32 [%1+4], 1; }" ::"r"(test), "l"(to)) // <- here
            __global__ void mark(int *cells) { if (cells) PUT_IF(*cells, cells); else return; }
            """,
            becomes="if (p) *(unsigned *)((char *)to + 4) = 1u;",
        ),
        Example(
            "The number of a multiprocessor",
            """
            #include <cuda_runtime.h>
            __global__ void place(unsigned *cell) {
              asm("mov.u32 %0, %%smid;" : "=r"(*cell)); // <- here
            }
            """,
            becomes="hip_compat_smid()",
        ),
        Failure(
            "That number with the warp's, which together name a place that no other running warp has",
            """
            #include <hip/hip_runtime.h>
            __global__ void place(unsigned *cell) {
              asm("mov.u32 %0, %%warpid;" : "=r"(cell[1])); // <- here
              asm("mov.u32 %0, %%smid;" : "=r"(cell[0]));
            }
            """,
        ),
        Example(
            "One with no translation, in a function that nothing calls",
            """
            #include <cuda_runtime.h>
            __device__ inline unsigned multiprocessors() {
              unsigned number;
              asm("mov.u32 %0, %nsmid;" : "=r"(number)); // <- here
              return number;
            }
            __global__ void idle() {}
            """,
            becomes="#ifndef __HIP_PLATFORM_AMD__\n__device__ inline unsigned multiprocessors",
        ),
        Example("The host's assembly", 'void fence() { asm volatile("mfence" ::: "memory"); }\n'),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        statements = [
            each
            for each in assembly_in(source)
            if each.is_ptx and not context.preprocessor.is_dead_on_amd(source, each.start)
        ]
        for each, translation, in_the_way in fixes_for(source, statements, context):
            fix, obstacle = translation, in_the_way
            # Neighbouring statements share one fix.
            if fix and any("hip_compat_smid" in edit.text for edit in fix.edits) and _reads_warp_slot(source, context):
                fix, obstacle = None, "%smid where %warpid is read too"
            name = "".join(re.findall(r"(?:^|[;{}]|@\S+)\s*([a-z][\w.:]*)", each.instructions)[:1])
            advice = f"There is no sure translation of {obstacle}." if obstacle else ""
            register = re.search(r"%[a-z_]\w*", obstacle)
            message = f"AMD GPUs have no {register[0] if register else name or 'PTX'}"
            fix = fix or _leave_out_if_unused(source, each.start, context)
            yield self.finding(source.location(each.start), message, fix, subject=name, advice=advice)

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


def _project_of(source: SourceFile, context: Context) -> list[SourceFile]:
    project = context.tree.under(context.build_files.project_folder(source.path), SOURCE_SUFFIXES)
    return list(context.sources({*project, *context.graph.dependents([source.path])}))


def _reads_warp_slot(source: SourceFile, context: Context) -> bool:
    """A port's %warpid counts within the block. With %smid it would give two running warps the same place."""
    return any(
        "%warpid" in statement.instructions and not _unused_function(each, statement.start, context)
        for each in _project_of(source, context)
        if each.has_any("warpid")
        for statement in assembly_in(each)
    )


def _unused_function(source: SourceFile, offset: int, context: Context) -> Function | None:
    """Only a plain function qualifies, since others are used without being named."""
    function = function_holding(source, offset)
    head = set(re.findall(r"\w+", function.head(source))) if function else set()
    if not function or "__device__" not in head or head & {"operator", "virtual", "override", "final"}:
        return None
    name = re.compile(rf"\b{re.escape(function.name)}\b")
    uses = sum(len(name.findall(each.text)) for each in _project_of(source, context) if each.has_any(function.name))
    return None if uses > 1 else function


def _leave_out_if_unused(source: SourceFile, offset: int, context: Context) -> Fix | None:
    """clang refuses PTX even there."""
    if (function := _unused_function(source, offset, context)) is None:
        return None
    edits = guard_lines(source, function.start, function.end, "#ifndef __HIP_PLATFORM_AMD__")
    look_at = f"Nothing here calls {function.name}. Code elsewhere that does will not compile for AMD GPUs."
    return Fix(f"Leave {function.name} out of the AMD build", Safety.REVIEW, edits, look_at=look_at) if edits else None
