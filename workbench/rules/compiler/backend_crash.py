import re

from workbench.catalog.targets import feature_in
from workbench.cxx.functions import functions_of
from workbench.cxx.symbols import bare_name, demangle
from workbench.model import Finding, Fix, Location, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import definitions_of, function_at, sources_with
from workbench.rules.api.projects import find_argument
from workbench.rules.api.retargeting import retarget
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Tool
from workbench.toolchain.features import targets_with

_INTRINSIC = re.compile(r"Cannot select: intrinsic %(llvm\.[\w.]+)")
_ON_REQUEST = (
    "To try other optimisation levels and targets, and write a report for LLVM: p in the triage view, or --investigate."
)


class BackendCrash(Rule):
    name = "backend-crash"
    title = "Code generator crashes"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "The source passed the compiler's checks, and its code generator then gave up. That is either a fault in the "
        "compiler, or an instruction that the target lacks. With -fgpu-rdc it happens while linking."
    )
    examples = (
        Failure(
            "An instruction that gfx900 lacks",
            """
            #include <hip/hip_runtime.h>
            __device__ int dot4(int, int, int, bool) __asm("llvm.amdgcn.sdot4");
            __global__ void score(int *cells) { // <- here
              cells[0] = dot4(cells[1], cells[2], 0, false);
            }
            """,
            files={"Makefile": "main.o:\n\thipcc --offload-arch=gfx900 -c main.cu\n"},
            becomes="hipcc --offload-arch=gfx90a -c",
        ),
        Failure(
            "A compiler fault that names only a mangled kernel",
            "template <class T> __global__ void largest(T *cells) {} // <- here\n",
            log="LLVM ERROR: Cannot select: 0x2f0: v2i16 = SMAX3 0x2f1, 0x2f2, 0x2f3\nIn function: _Z7largestIsEvPT_\n",
        ),
        Failure(
            "An instruction that the compiler made and then refused, while linking",
            files={"Makefile": "app:\n\thipcc -fgpu-rdc -o app main.o # <- here\n"},
            log=(
                "lld: error: Illegal instruction detected: Operand has incorrect register class.\n"
                "make: *** [Makefile:2: app] Error 1\n"
            ),
        ),
        Failure(
            "NVIDIA's assembler",
            """
            __global__ void fill(int *out) {
              __shared__ volatile int tile[20000];
              *out = tile[*out];
            }
            """,
            files={"Makefile": "main.o:\n\tnvcc -c main.cu\n"},
            log="ptxas error   : Entry function '_Z4fillPi' uses too much shared data (0x13880 bytes, 0xc000 max)\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if error.diagnostic.tool is not Tool.BACKEND or error.is_from("ptxas"):
            return None
        symbol, intrinsic = error.diagnostic.symbol, _INTRINSIC.search(error.message)
        related = [
            Related(source.location(each.name_at), f"{each.name} is defined here")
            for source, each in definitions_of(context, symbol, error)
        ]
        related += _users_of(intrinsic[1], error, context) if intrinsic else []
        location = related[0].location if related else Location(error.unit) if error.unit else error.recipe
        function = function_at(context, location)
        kernel = demangle(symbol) if bare_name(symbol) else function[1].name if function else "this file"
        target, feature = "".join(error.targets[:1]), feature_in(intrinsic[1]) if intrinsic else None
        having = targets_with(context.toolchain, feature[1]) if feature else ()
        if intrinsic:
            message = f"{target or 'the target'} lacks the instruction {intrinsic[1]}, used in {kernel}"
            advice = (
                f"{', '.join(having)} have {feature[0]}. Build for those, or give other targets plain code. "
                if feature and having
                else ""
            )
        else:
            message = f"a compiler fault in {kernel}" + f", for {target}" * bool(target)
            advice = (
                f"This is a fault in the compiler, not in your code ({error.message[:200]}). "
                "A later ROCm may have mended it. "
            )
        working = [flag.partition("=")[2] for flag in error.works_with if "=" in flag] or having
        fixes = [
            _other_level(context, error),
            retarget(context, error, target, working) if target and working else None,
        ]
        return self.finding(
            location, message, advice=advice + _ON_REQUEST, related=related[1:], alternatives=filter(None, fixes)
        )


def _users_of(intrinsic: str, error: BuildError, context: Context) -> list[Related]:
    """The kernels that reach an intrinsic come first, then the way to it. Not every clang names the function."""
    builtin = "__builtin_" + intrinsic.removeprefix("llvm.").replace(".", "_")
    pattern = re.compile(rf'(\w+)\s*\([^()]*\)\s*(?:__asm(?:__)?|asm)\s*\("{re.escape(intrinsic)}|({builtin})')
    mentions = [
        (source, match)
        for word in (intrinsic, builtin)
        for source in sources_with(context, word, error)
        for match in pattern.finditer(source.text)
    ]
    kernels: list[Related] = []
    way = [
        Related(source.location(match.start()), "the instruction is asked for here") for source, match in mentions[:3]
    ]
    names = list(dict.fromkeys(match[1] or match[2] for _, match in mentions))
    for name in names:
        for source in sources_with(context, name, error):
            for function in functions_of(source):
                if function.name not in names and re.search(
                    rf"\b{name}\b", source.code[function.body_at : function.end]
                ):
                    is_kernel = "__global__" in function.head(source)
                    (kernels if is_kernel else way).append(
                        Related(source.location(function.name_at), f"{function.name} uses {name}")
                    )
                    names += [function.name] * (not is_kernel)
    return [*kernels, *way]


def _other_level(context: Context, error: BuildError) -> Fix | None:
    level = next((flag for flag in error.works_with if flag.startswith("-O")), None)
    word = (
        find_argument(context, error, *(re.escape(each) for each in error.words if each.startswith("-O")), r"-O[0-3s]")
        if level
        else None
    )
    if level is None or word is None:
        return None
    look_at = "Everything that is compiled with these flags may be slower, until the compiler is mended."
    return Fix(
        f"Compile with {level} to avoid a compiler fault", Safety.REVIEW, (word.replaced(level),), look_at=look_at
    )
