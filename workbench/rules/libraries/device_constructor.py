import re

from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Keep hipcc from constructing device variables of a library's type"
_DECLARATOR = r"(\w+)((?:\s*\[[^\]]+\])*)"
_DECLARATION = re.compile(
    rf"(?P<type>[^;=(\n]*?[\w>])\s+(?P<names>{_DECLARATOR}(?:\s*,\s*{_DECLARATOR})*)\s*;[ \t\r]*(?:\n|\Z)"
)
_STORAGE = re.compile(r"\b(?:static|__device__|__constant__|__managed__)\b")
_OF_A_LIBRARY = re.compile(r"(?:struct )?(?:(?:cu|hip)randState|thrust::)[^;]*")
# The constructor of a union runs none of its members', so clang takes it for empty.
_UNCONSTRUCTED = """\
#ifdef __HIP__  // ROCm's type has a constructor, which a device variable may not run
{}#else
"""
_VARIABLE = """\
union {name}_storage_t {{ {type} value{sizes}; __host__ __device__ {name}_storage_t() {{}} }};
{storage} {name}_storage_t {name}_storage;
static constexpr auto &{name} = {name}_storage.value;
"""


class DeviceConstructor(Rule):
    name = "device-constructor"
    title = "Device variables of a library's type"
    commit_title = _TITLE
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "Nothing runs the constructor of a device variable, so it must be empty or constant. cuRAND's states and "
        "Thrust's pairs are such types in CUDA, and not in ROCm. In a union the variable starts as zeros, as in CUDA."
    )
    examples = (
        Failure(
            "A generator's states, whose address the host takes",
            """
            #include <hip/hip_runtime.h>
            #include <hiprand/hiprand_kernel.h>
            typedef hiprandState Generator;
            __device__ Generator first, states[64]; // <- here
            __global__ void seed() { hiprand_init(1, threadIdx.x, 0, &states[threadIdx.x]); }
            hipError_t find(void **cells) { return hipGetSymbolAddress(cells, states); }
            """,
            becomes="__device__ states_storage_t states_storage;\nstatic constexpr auto &states = ",
            needs="hiprand/hiprand_kernel.h",
        ),
        Failure("A variable in shared memory", "struct Range { Range(); };\n__shared__ Range whole;\n"),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if "dynamic initialization is not supported for __device__" not in error.message:
            return None
        advice = "Declare it without its constructor, in a union, and give it its value from a kernel or by a copy."
        return self.finding(error.location, "a device variable has a constructor", _fix(error, context), advice=advice)


def _fix(error: BuildError, context: Context) -> Fix | None:
    position = position_of(context, error.location)
    if position is None or function_holding(*position):
        return None
    source, code = position.source, position.source.statements
    start = code.rfind("\n", 0, position.offset) + 1
    found = _DECLARATION.match(code, start)
    if found is None or re.search(r"\b(?:extern|const)\b", found["type"]):
        return None
    type, storage = " ".join(_STORAGE.sub("", found["type"]).split()), " ".join(_STORAGE.findall(found["type"]))
    if not (storage and _starts_as_zeros(type, context.visible_from(source.path))):
        return None
    names = re.findall(_DECLARATOR, found["names"])
    variables = "".join(_VARIABLE.format(name=name, type=type, sizes=sizes, storage=storage) for name, sizes in names)
    edits = (
        source.insert_lines(start, _UNCONSTRUCTED.format(variables)),
        source.insert_lines(found.end(), "#endif\n"),
    )
    return Fix(_TITLE, Safety.REVIEW, edits, look_at="Another file that declares it as extern no longer finds it.")


def _starts_as_zeros(type: str, sources: list[SourceFile]) -> bool:
    """In CUDA. A struct of the project's does unless it has a constructor or an initializer."""
    name, library = re.escape(type.removeprefix("struct ")), _OF_A_LIBRARY.pattern
    alias = rf"\btypedef\s+{library}\s{name}\s*;|\busing\s+{name}\s*=\s*{library};"
    definition = re.compile(rf"{alias}|\bstruct\s+{name}\s*\{{[^{{}}=()]*\}}")
    return bool(_OF_A_LIBRARY.fullmatch(type)) or any(definition.search(source.code) for source in sources)
