import re

from workbench.cxx.functions import function_holding
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Keep shared objects in raw storage, as their constructors never run"
_DECLARATOR = r"(\w+)((?:\s*\[[^\]]+\])*)"
_DECLARATION = re.compile(rf"(?P<type>[^;=]*?[\w>])\s+(?P<names>{_DECLARATOR}(?:\s*,\s*{_DECLARATOR})*)\s*;")
_NO_PART_OF_THE_TYPE = re.compile(r"\b(?:__shared__|static|__device__)\s+|\s+__shared__\b")
_ALIGNMENT = re.compile(r"\b(?:__align__|alignas)\s*\(((?:[^()]|\([^()]*\))*)\)\s*")


class SharedConstructor(Rule):
    name = "shared-constructor"
    title = "__shared__ variables with a constructor"
    commit_title = _TITLE
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "No thread owns a __shared__ variable, so nothing runs its constructor. nvcc warns and goes on, and clang "
        "refuses it. Raw storage of the same size and alignment is what nvcc made of it."
    )
    examples = (
        Failure(
            "An array and a single one, in a template",
            """
            #include <hip/hip_runtime.h>
            template <class T> struct Range { T low = 0, high = 1; };
            template <class T> __global__ void widen(T *cells) {
              __shared__ Range<T> ranges[2][32], whole; // <- here
              ranges[0][threadIdx.x].low = whole.high = *cells;
            }
            template __global__ void widen(float *);
            """,
            becomes="alignas(Range<T>) __shared__ char whole_storage[sizeof(Range<T>)];\n"
            "  auto &whole = reinterpret_cast<Range<T> (&)>(whole_storage);",
        ),
        Failure(
            "A variable on the device",
            "struct Range { Range(); };\n__device__ Range whole;\n",
            log="main.cu:2:18: error: dynamic initialization is not supported for __device__ variables\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if "initialization is not supported for __shared__" not in error.message:
            return None
        advice = "If it has an initializer, let one thread assign that, and then synchronise."
        message = "a __shared__ variable has a constructor or an initializer"
        return self.finding(error.location, message, self._fix(error, context), advice=advice)

    def _fix(self, error: BuildError, context: Context) -> Fix | None:
        position = position_of(context, error.location)
        if position is None or not function_holding(*position):
            return None
        source, code = position.source, position.source.statements
        start = max(code.rfind(mark, 0, position.offset) for mark in ";{}") + 1
        start += len(code[start:]) - len(code[start:].lstrip())
        found = _DECLARATION.match(code, start)
        if found is None or "__shared__" not in found["type"] or "extern" in found["type"]:
            return None
        type = _NO_PART_OF_THE_TYPE.sub("", _ALIGNMENT.sub("", found["type"])).strip()
        alignments = " ".join(f"alignas({each})" for each in (type, *_ALIGNMENT.findall(found["type"])))
        lines = []
        for name, sizes in re.findall(_DECLARATOR, found["names"]):
            lines.append(f"{alignments} __shared__ char {name}_storage[sizeof({type}{sizes})];")
            lines.append(f"auto &{name} = reinterpret_cast<{type} (&){sizes}>({name}_storage);")
        edit = source.edit(start, found.end(), f"\n{source.indent_at(start)}".join(lines))
        return Fix(
            _TITLE, Safety.REVIEW, (edit,), look_at="Each element must be written before it is read, as with nvcc."
        )
