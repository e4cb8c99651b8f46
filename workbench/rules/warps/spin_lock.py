import re
from collections.abc import Iterator

from workbench.cxx.functions import function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Let the lanes of a wavefront take a lock in turns"
_TAKES = r"atomic(?:CAS|Exch)\w*\s*\("
_SPIN = re.compile(
    rf"while(?<!\wwhile)\s*\([^;{{}}]*?\b({_TAKES})[^;{{}}]*\)\s*(?:;|\{{[\s;]*(?:__\w+\s*\(\w*\);\s*)?\}})"
)
_ONE_LANE = re.compile(
    r"(?i)\bif\s*\([^;{}]*(?:(?:thread|tid|lane|rank|turn)[^;{}]*==|== *turn|!\s*(?:thread|tid|lane)|leader)"
)
_SETTING = re.compile(r"\b(\w++)\s*=(?!=)([^;,\[%&/>]*)[;,]")  # by sums and products, which keep threads apart
_EQUALS_A_NUMBER = re.compile(r"\bif\s*\(\s*(\w+)\s*==\s*\d+\s*(?:\)|&&)")
_TURNS = (
    "// Lanes that run in lockstep cannot wait for each other, so they take turns.\n"
    "{indent}for (unsigned turn = 0; turn < 64; turn++)\n"
    "{indent}  if ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 64 == turn) {{\n"
    "{indent}    {section}\n"
    "{indent}  }}"
)


class SpinLock(Rule):
    name = "spin-lock"
    title = "Spin locks within a wavefront"
    commit_title = _TITLE
    impact = Impact.WRONG_RESULT
    stage = Stage.LOCKSTEP
    keywords = ("atomicCAS", "atomicExch")
    explanation = (
        "The lanes of an AMD wavefront run in lockstep: one that has left a loop waits for those that are still in "
        "it. NVIDIA GPUs since Volta let each lane go on by itself."
    )
    examples = (
        Example(
            "Every thread takes one lock",
            """
            #include <cuda_runtime.h>
            __global__ void append(int *lock, volatile int *count) {
              while (atomicCAS(lock, 0, 1) != 0) {} // <- here
              *count = *count + 1;
              __threadfence();
              atomicExch(lock, 0);
            }
            """,
            becomes="% 64 == turn) {\n      while (atomicCAS(lock, 0, 1) != 0) {}\n      *count",
        ),
        Example(
            "One thread of each block takes it, and a loop that only retries",
            """
            __global__ void append(int *lock, int *count, int seen) {
              if (threadIdx.x == 0) {
                while (atomicCAS(lock, 0, 1) != 0) {}
                atomicExch(lock, 0);
              }
              const int column = threadIdx.x, cell = 16 * threadIdx.y + column;
              if (cell == 0) while (atomicCAS(lock + 1, 0, 1) != 0);
              do seen = *count; while (atomicCAS(count, seen, 2 * seen) != seen);
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for spin in _SPIN.finditer(source.statements):
            lock, *values = (source.code[slice(*span)] for span in source.arguments(spin.end(1) - 1))
            function = function_holding(source, spin.start())
            is_lock = all(re.fullmatch(r"-?\d+[uU]?|true|false|[A-Z_]+", value) for value in values)
            if not (function and is_lock) or context.preprocessor.is_dead_on_amd(source, spin.start()):
                continue
            if _is_for_one_lane(source, function.body_at, spin.start()):
                continue
            calls = list(re.finditer(rf"\b{re.escape(function.name)}\s*\(", source.statements))[1:]
            if calls and all(_is_for_one_lane(source, 0, call.start()) for call in calls):
                continue
            advice = (
                "On every AMD GPU, lane 0 takes the lock and then waits for lane 1, which spins until lane 0 lets go: "
                "the kernel hangs."
            )
            fix = _in_turns(source, spin, lock, function.end)
            yield self.finding(
                source.location(spin.start()), f"the lanes of one wavefront spin on {lock}", fix, advice=advice
            )


def _is_for_one_lane(source: SourceFile, start: int, offset: int) -> bool:
    """By the heads of the blocks around it."""
    heads = [""]
    for part in re.split(r"(?<=[{}])", source.statements[start:offset]):
        heads[-1] = part.rpartition(";")[2]
        heads = [*heads, ""] if part.endswith("{") else (heads[:-1] or [""]) if part.endswith("}") else heads
    threads = {"threadIdx"}
    for name, value in _SETTING.findall(source.statements, start, offset):
        if threads.intersection(re.findall(r"\w+", value)):
            threads.add(name)
    tested = (name for head in heads for name in _EQUALS_A_NUMBER.findall(head))
    return any(_ONE_LANE.search(head) for head in heads) or not threads.isdisjoint(tested)


def _in_turns(source: SourceFile, spin: re.Match[str], lock: str, end: int) -> Fix | None:
    """Where the lock is given back in the same block, and nothing leaves the section early."""
    release = re.compile(rf"{_TAKES}\s*{re.escape(lock)}\s*,[^;]*;").search(source.statements, spin.end(), end)
    if release is None:
        return None
    section, rest = source.statements[spin.end() : release.end()], source.statements[release.end() : end]
    declared = re.findall(r"(?:\A|[;}])\s*(?:\w+[\s*&]+)+(\w+)\s*[=;]", section)
    is_used_later = any(re.search(rf"\b{name}\b", rest) for name in declared)
    if (
        section.count("{") != section.count("}")
        or is_used_later
        or re.search(r"\b(break|continue|goto|__sync\w+)\b", section)
    ):
        return None
    indent = source.indent_at(spin.start())
    text = re.sub(r"\n(?=[ \t]*\S)", "\n    ", source.text[spin.start() : release.end()])
    edit = source.edit(spin.start(), release.end(), _TURNS.format(indent=indent, section=text))
    return Fix(
        _TITLE, Safety.REVIEW, (edit,), look_at="It is correct, and slow: atomics in place of the lock are better."
    )
