"""What the rules about warp width have in common."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from workbench.cxx.call_graph import SourceRange
from workbench.cxx.ir.instruction import Instruction
from workbench.cxx.unit import ParsedUnit
from workbench.cxx.warps.assumptions import Assumption, Kind
from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.kernels import Kernel, WarpAnalysis
from workbench.model import Finding, Fix, Impact, Location, Related
from workbench.rules.api.compiled_kernels import compiled_kernels
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.warp_analysis import analyse_project, constants_like_widths
from workbench.rules.api.warp_conversion import TITLE, conversion

WIDE_GPUS = "On GPUs with 64-lane wavefronts (gfx9: Vega, and every Instinct card)"
_ASSUMES = {
    Kind.LANE_NUMBER: "counts lanes by {width}",
    Kind.WARP_NUMBER: "counts warps by {width}",
    Kind.LANES_COVERED: "covers {width} lanes",
    Kind.FIRST_WARP_TEST: "lets {width} lanes in",
    Kind.ARRAY_SIZE: "has room for {width} lanes",
    Kind.LANE_MASK: "is a mask of {width} bits",
    Kind.NAMED_CONSTANT: "stands for {width} lanes",
    Kind.LAUNCH_SHAPE: "launches {kernel} for warps of {width}",
    Kind.BLOCK_SIZE: "fits a block only with {width} lanes",
    Kind.SHUFFLE_WIDTH: "is a shuffle's width",
}
_MAX_RELATED = 6
_NO_FIX = "Other code here is written for 64 lanes, so no fix is offered: half a conversion would compute garbage."
_SETTLED_BY_HEADER = "The port's own header settles this, with no change to the kernel."


@dataclass(frozen=True)
class Hazard:
    code: SourceRange
    message: str
    example: str  # of lanes or values
    others: Iterable[SourceRange] = ()
    impact: Impact | None = None


@dataclass(frozen=True)
class CompiledHazard:
    instruction: Instruction
    message: str
    example: str
    others: Mapping[Instruction, str]  # each with what it does


def describe(code: SourceRange, kernel: Kernel) -> str:
    """Its text, and what that takes for granted."""
    if not isinstance(code, Assumption):
        return code.text
    return f"{code.text} {_ASSUMES[code.kind].format(width=code.width, kernel=kernel.entry.name)}"


class WarpRule(Rule):
    impact = Impact.WRONG_RESULT
    commit_title = TITLE
    stage = Stage.WARP_WIDTH

    def hazards(self, kernel: Kernel, context: Context) -> Iterable[Hazard]:
        raise NotImplementedError

    def compiled_hazards(self, kernel: CompiledKernel) -> Iterable[CompiledHazard]:
        """What the compiler shows, whatever helpers, types and loops it went through."""
        return ()

    def fix(self, kernel: Kernel, context: Context) -> Fix | None:
        return conversion(kernel, context)

    def in_project(self, folder: str, context: Context) -> Iterable[Finding]:
        found = self._each_once(analyse_project(folder, context), context)
        return (
            each for each in found if each.location and context.build_files.project_folder(each.location.path) == folder
        )

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        """What the compiler adds, and the tokens once more where libclang knows constants that they cannot work out."""
        known = context.once(("known constants", unit.path), lambda: constants_like_widths(unit, context))
        folder = context.build_files.project_folder(unit.path)
        if known:
            yield from self._each_once(analyse_project(folder, context, known), context)
        seen = set()
        for compiled in compiled_kernels(unit, context):
            for hazard in self.compiled_hazards(compiled):
                kernel = analyse_project(folder, context, known).kernel_at(compiled.location)
                lines = compiled.lines_of(hazard.instruction)
                if kernel and lines and lines[0] not in seen and not any(self.hazards(kernel, context)):
                    seen.add(lines[0])
                    yield self._compiled_finding(kernel, compiled, hazard, context)

    def _compiled_finding(
        self, kernel: Kernel, compiled: CompiledKernel, hazard: CompiledHazard, context: Context
    ) -> Finding:
        location, *callers = compiled.lines_of(hazard.instruction)
        related = {line: text for each, text in hazard.others.items() for line in compiled.lines_of(each)[:1]}
        related |= {line: "called here" for line in callers if line not in related}
        others = [Related(line, text) for line, text in related.items() if line != location]
        return self._finding(kernel, location, hazard.message, hazard.example, others, None, context)

    def _each_once(self, analysis: WarpAnalysis, context: Context) -> Iterator[Finding]:
        seen = set()
        for kernel in analysis.kernels:
            for hazard in self.hazards(kernel, context):
                location = hazard.code.location
                if location not in seen and not context.preprocessor.is_dead_on_amd(
                    hazard.code.definition.source, hazard.code.start
                ):
                    seen.add(location)
                    others = {
                        str(each.location): Related(each.location, describe(each, kernel)) for each in hazard.others
                    }
                    others.pop(str(location), None)
                    related = list(others.values())
                    yield self._finding(
                        kernel, location, hazard.message, hazard.example, related, hazard.impact, context
                    )

    def _finding(
        self,
        kernel: Kernel,
        location: Location,
        message: str,
        example: str,
        related: list[Related],
        impact: Impact | None,
        context: Context,
    ) -> Finding:
        fix = self.fix(kernel, context)
        remark = (
            _NO_FIX
            if fix is None and kernel.is_written_for_amd
            else _SETTLED_BY_HEADER
            if fix and not fix.look_at
            else ""
        )
        advice = f"{example} {remark}".strip()
        return self.finding(location, message, fix, advice=advice, related=related[:_MAX_RELATED], impact=impact)
