import re
from collections.abc import Iterator
from dataclasses import replace

from workbench.cxx.functions import function_holding, statements_spanning
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit
from workbench.cxx.warps.locks import spins_in
from workbench.model import Finding, Fix, Impact, Location, Related, Safety
from workbench.rules.api.compiled_kernels import all_kernels, has_one_thread
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage
from workbench.text.paths import is_compat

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
_LEAVES_OR_WAITS = re.compile(r"\b(?:break|continue|goto|__(?:sync|shfl|ballot|any|all)\w*)\b")
_MAY_TAKE = re.compile(rf"{_TAKES}[^;]*,\s*(?:-?\d+[uUlL]*|true|[A-Z_]+|k[A-Z]\w*)\s*[,)]|atomicOr\s*\([^;]*\)\s*[&!=]")
_ADVICE = (
    "On every AMD GPU, lane 0 takes the lock and then waits for lane 1, which spins until lane 0 lets go: the kernel "
    "hangs."
)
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
            "A class, whose loop is elsewhere",
            """
            #include <cuda_runtime.h>
            struct Mutex {
              int *state;
              __device__ bool try_lock() { return !atomicExch(state, 1); } // <- here
              __device__ void unlock() { __threadfence(), atomicExch(state, 0); }
            };
            __global__ void append(Mutex mutex, volatile int *count) {
              if (threadIdx.x % 2) return;
              for (;;) {
                if (mutex.try_lock()) break;
              }
              *count += 1;
              mutex.unlock();
            }
            """,
            becomes="% 64 == turn) {\n      for (;;) {\n        if (mutex.try_lock()) break;\n      }\n      *count",
        ),
        Example(
            "One lane takes it for its warp, and a wavefront holds two warps",
            """
            #include <cuda_runtime.h>
            __global__ void append(unsigned *lock, volatile int *counts) {
              for (bool is_taken = true; is_taken; is_taken = __shfl_sync(~0u, is_taken, 1))
                if (threadIdx.x % 32 == 1) is_taken = (atomicOr(lock, 4) & 4) != 0; // <- here
              counts[threadIdx.x % 32] += __shfl_sync(~0u, counts[0], 0);
              if (threadIdx.x % 32 == 1) atomicAnd(lock, ~4u);
            }
            """,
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
            fix, message = (
                _released_by_name(source, spin, lock, function.end),
                f"the lanes of one wavefront spin on {lock}",
            )
            finding = self.finding(source.location(spin.start(1)), message, fix, advice=_ADVICE)
            yield replace(finding, is_unconfirmed=True)

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        """The compiled code shows the loop, whatever helpers it goes through, and which lanes come there."""
        if not any(_MAY_TAKE.search(each.code) for each in context.visible_from(unit.path) if not is_compat(each.path)):
            return
        found: dict[Location, Finding] = {}
        for kernel in all_kernels(unit, context):
            for spin in (each for each in spins_in(kernel) if kernel.lines_of(each.take)):
                takes, releases = kernel.lines_of(spin.take), kernel.lines_of(spin.release)
                if spin.is_contended and not has_one_thread(kernel, unit, context):
                    related = [Related(each, "called here") for each in takes[1:]]
                    related += (Related(each, "the lock is given back here") for each in releases[:1])
                    fix, message = (
                        _around_the_calls(takes, releases, context),
                        "the lanes of one wavefront spin on a lock",
                    )
                    found[takes[0]] = self.finding(takes[0], message, fix, advice=_ADVICE, related=related)
                elif takes[0] not in found and self._is_suspected(takes[0], context):
                    message = "a spin lock, for which no two lanes of a wavefront compete"
                    found[takes[0]] = self.finding(takes[0], message, impact=Impact.NOTE)
        yield from found.values()

    def _is_suspected(self, location: Location, context: Context) -> bool:
        findings = self.in_source(context.sources([location.path])[0], context)
        return any(each.location and each.location.line == location.line for each in findings)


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


def _released_by_name(source: SourceFile, spin: re.Match[str], lock: str, end: int) -> Fix | None:
    release = re.compile(rf"{_TAKES}\s*{re.escape(lock)}\s*,[^;]*;").search(source.statements, spin.end(), end)
    return _in_turns(source, spin.start(), release.end() - 1) if release else None


def _around_the_calls(takes: list[Location], releases: list[Location], context: Context) -> Fix | None:
    """In the function where the way to taking the lock parts from the way to giving it back."""
    pairs = zip(reversed(takes), reversed(releases), strict=False)
    first, last = next(((one, other) for one, other in pairs if one != other), (None, None))
    if not (first and last and first.path == last.path and (source := context.tree.get(first.path))):
        return None
    (start, end), last_line = source.line_span(first.line), source.line_span(last.line)
    start = end - len(source.statements[start:end].lstrip())
    return _in_turns(source, start, source.statements.rfind(";", *last_line)) if first.line < last.line else None


def _in_turns(source: SourceFile, take: int, release: int) -> Fix | None:
    """Where the lock is given back in the same block, and nothing leaves the section early or waits for other lanes."""
    function, statements = function_holding(source, take), statements_spanning(source, take, release)
    if function is None or len(statements) < 2 or not function.body_at < take < release < function.end:
        return None
    (start, spun), end = statements[0], statements[-1][1]
    section, rest = source.statements[spun:end], source.statements[end : function.end]
    declared = re.findall(r"(?:\A|[;}])\s*(?:[\w:<>]+[\s*&]+)+(\w+)\s*[=;({]", source.statements[start:end])
    if any(re.search(rf"\b{name}\b", rest) for name in declared) or _LEAVES_OR_WAITS.search(section):
        return None
    if any(start < each.start < end for each in source.directives if each.keyword != "pragma"):
        return None
    text = re.sub(r"\n(?=[ \t]*\S)", "\n    ", source.text[start:end])
    edit = source.edit(start, end, _TURNS.format(indent=source.indent_at(start), section=text))
    return Fix(
        _TITLE, Safety.REVIEW, (edit,), look_at="It is correct, and slow: atomics in place of the lock are better."
    )
