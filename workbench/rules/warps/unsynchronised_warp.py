import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Impact, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_TITLE = "Synchronise the steps of a warp's reduction"
_STEP = re.compile(r"\b(\w+)\s*\[\s*([\w.]+)\s*\]\s*[-+*|&^]?=(?!=)[^;{}]*?\b\1\s*\[\s*\2\s*[-+^]\s*(\w+)\s*\][^;{}]*;")
_STORE = re.compile(r"\]\s*[-+*|&^]?=(?!=)[^;{}]*?[-+^]\s*\w+\s*\]")
_GUARD = re.compile(r"\s*(?:\}\s*)?(?:if\s*\([^;{}]*\)\s*(?:\{\s*)?)?")
_IN_LOCKSTEP = "It is volatile, and a wavefront of either width runs 32 neighbours in lockstep, so it works on AMD."
_BARRIER = " __syncwarp(__activemask());"


class UnsynchronisedWarp(Rule):
    name = "unsynchronised-warp"
    title = "Reductions with no barrier"
    commit_title = _TITLE
    impact = Impact.WRONG_RESULT
    stage = Stage.LOCKSTEP
    keywords = ("volatile", "__shared__", "__device__")
    explanation = (
        "Each step reads what other lanes wrote in the step before, with no barrier between them. That is a race: it "
        "works only while those lanes are in one wavefront, and the compiler keeps every access in its place."
    )
    examples = (
        Example(
            "The last steps of a sum",
            """
            #include <cuda_runtime.h>
            __device__ void finish(float *partial, int t) {
              partial[t] += partial[t + 2]; // <- here
              partial[t] += partial[t + 1];
            }
            __global__ void total(float *cells) { if (threadIdx.x < 32) finish(cells, threadIdx.x); }
            """,
            becomes="partial[t + 2]; __syncwarp(__activemask());\n",
        ),
        Example(
            "With barriers, and one thread's own sums",
            """
            __global__ void total(float *cells, int t) {
              cells[t] += cells[t + 2]; __syncthreads();
              cells[t] += cells[t + 1]; __syncthreads();
              cells[t] += cells[t + 3];
              cells[t] += cells[t + 4];
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        runs: list[list[re.Match[str]]] = []
        for step in _steps(source.statements):
            if runs and _continues(runs[-1][-1], step, source, context):
                runs[-1].append(step)
            elif not context.preprocessor.is_dead_on_amd(source, step.start()):
                runs.append([step])
        for run in (run for run in runs if len(run) > 1):
            is_volatile = re.search(rf"\bvolatile\b[^;(){{}}]*\b{run[0][1]}\b", source.statements)
            race = f"lane 0 may read {run[0][1]}[{run[1][3]}] before lane {run[1][3]} has added to it"
            advice = _IN_LOCKSTEP if is_volatile else f"It is not volatile, so on any AMD GPU {race}."
            edits = tuple(source.edit(step.end(), step.end(), _BARRIER) for step in run[:-1])
            fix = Fix(_TITLE, Safety.REVIEW, edits, look_at="Check that only the 32 lanes of one warp take part.")
            message = f"{len(run)} steps of a reduction in {run[0][1]} have no barrier between them"
            impact = Impact.NOTE if is_volatile else None
            yield self.finding(source.location(run[0].start()), message, fix, advice=advice, impact=impact)


def _steps(code: str) -> Iterator[re.Match[str]]:
    """The whole pattern is slow, so it is tried only in statements that assign to an element."""
    end = 0
    while store := _STORE.search(code, end):
        start, end = max(code.rfind(";", end, store.start()) + 1, end), code.find(";", store.end()) + 1 or len(code)
        yield from _STEP.finditer(code, start, end)


def _continues(earlier: re.Match[str], step: re.Match[str], source: SourceFile, context: Context) -> bool:
    if earlier.group(1, 2) != step.group(1, 2) or not _GUARD.fullmatch(source.statements, earlier.end(), step.start()):
        return False
    one, other = (context.preprocessor.constants(source).value(each[3]) for each in (earlier, step))
    return bool(one and other and (one == 2 * other or other == 2 * one))
