"""What the rules about warp width have in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

from workbench.cxx.call_graph import SourceRange
from workbench.cxx.unit import ParsedUnit
from workbench.cxx.warps.assumptions import Assumption, Kind
from workbench.cxx.warps.both_widths import Judgement, Outcome
from workbench.cxx.warps.compiled import CompiledKernel
from workbench.cxx.warps.kernels import Kernel
from workbench.ir.instruction import Instruction
from workbench.model import Finding, Fix, Impact, Location, Related
from workbench.rules.api.compiled_kernels import compiled_kernels, judgement_of
from workbench.rules.api.context import Context
from workbench.rules.api.interpretation_words import CLUES, HARMLESS, in_words
from workbench.rules.api.rule import Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.warp_analysis import analyse_project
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
    is_judged: ClassVar[bool] = False  # the compiled code confirms its findings, or shows them to be harmless

    def hazards(self, kernel: Kernel, context: Context) -> Iterable[Hazard]:
        raise NotImplementedError

    def compiled_hazards(self, kernel: CompiledKernel) -> Iterable[CompiledHazard]:
        """What the compiler shows, whatever helpers, types and loops it went through."""
        return ()

    def explains(self, kernel: Kernel, compiled: CompiledKernel) -> bool:
        """Whether what the interpreter shows to be wrong with the kernel is this rule's to report."""
        return False

    def fix(self, kernel: Kernel, context: Context) -> Fix | None:
        return conversion(kernel, context)

    def in_project(self, folder: str, context: Context) -> Iterator[Finding]:
        seen = set()
        for kernel in analyse_project(folder, context).kernels:
            for finding in self._from_tokens(kernel, context):
                is_new = finding.location and finding.location not in seen
                if is_new and finding.location and context.build_files.project_folder(finding.location.path) == folder:
                    seen.add(finding.location)
                    yield replace(finding, is_unconfirmed=self.is_judged and finding.impact is Impact.WRONG_RESULT)

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        """What the compiled code shows, and what it says of the token pass's findings."""
        instances: dict[Kernel, list[CompiledKernel]] = defaultdict(list)
        for compiled in compiled_kernels(unit, context) if self.is_judged else ():
            analysis = analyse_project(context.build_files.project_folder(unit.path), context)
            if kernel := analysis.kernel_at(compiled.location):
                instances[kernel].append(compiled)
        found: dict[Location | None, list[Finding]] = defaultdict(list)
        for kernel, compiled_ones in instances.items():
            judged = [(judgement_of(each, unit, context), each) for each in compiled_ones]
            judgement, compiled = max(judged, key=lambda pair: pair[0].outcome)
            if not kernel.is_cuda and kernel.counting_by(64):  # its results at 32 lanes are no yardstick
                judgement = Judgement(Outcome.UNKNOWN)
            for finding in self._of_kernel(kernel, compiled, judgement, context):
                found[finding.location].append(finding)
        # A helper is harmless only where it is so in every kernel.
        return (
            min(group, key=lambda each: (each.impact is Impact.NOTE, each.is_unconfirmed)) for group in found.values()
        )

    def _of_kernel(
        self, kernel: Kernel, compiled: CompiledKernel, judgement: Judgement, context: Context
    ) -> Iterator[Finding]:
        suspected = list(self._from_tokens(kernel, context))
        if judgement.outcome is Outcome.SAME:
            on_the_host = {use.location for use in kernel.host_widths}  # which may do more with the width than launch
            harmless = (each for each in suspected if each.location not in on_the_host)
            yield from (_with_remark(each, HARMLESS, Impact.NOTE) for each in harmless)
        elif judgement.outcome is Outcome.WRONG and suspected:
            yield from (_with_remark(each, in_words(judgement.difference), each.impact) for each in suspected)
        elif judgement.outcome is Outcome.WRONG and self.explains(kernel, compiled):
            yield self._from_interpretation(kernel, compiled, judgement, context)
        else:
            shown = [each for each in self.compiled_hazards(compiled) if compiled.lines_of(each.instruction)]
            yield from (replace(each, is_unconfirmed=not shown) for each in suspected)
            yield from (self._from_ir(kernel, compiled, each, context) for each in shown if not suspected)

    def _from_interpretation(
        self, kernel: Kernel, compiled: CompiledKernel, judgement: Judgement, context: Context
    ) -> Finding:
        assert compiled.location
        first, *others = [each for each in judgement.evidence if each.lines] or [
            judgement.evidence[0]._replace(lines=[compiled.location])
        ]
        wide = (compiled.lines_of(each.instruction) for each in compiled.crossings if each.width == 64)
        widths = [(use.location, "this is the GPU's width") for use in (*kernel.widths, *kernel.host_widths)]
        spanning = [(lines[0], "this spans the wavefront") for lines in wide if lines]
        written = compiled.lines_of(judgement.difference.store)[:1] if judgement.difference else []
        clues = [(each.lines[0], CLUES[each.clue]) for each in (first, *others)]
        (location, message), *rest = clues if widths else [*spanning[:1], *clues]
        callers = [(line, "called here") for line in first.lines[1:]]
        places = [
            *widths[:1],
            *callers[-1:],
            *spanning[:1],
            *rest,
            *((each, "the results differ here") for each in written),
        ]
        related = _each_line_once(location, places)
        message = f"at 64 lanes, {message}" if widths else f"{message}, but the kernel counts on 32 lanes"
        return self._finding(kernel, location, message, in_words(judgement.difference), related, None, context)

    def _from_ir(self, kernel: Kernel, compiled: CompiledKernel, hazard: CompiledHazard, context: Context) -> Finding:
        location, *callers = compiled.lines_of(hazard.instruction)
        others = ((line, text) for each, text in hazard.others.items() for line in compiled.lines_of(each)[:1])
        related = _each_line_once(location, [*others, *((line, "called here") for line in callers)])
        return self._finding(kernel, location, hazard.message, hazard.example, related, None, context)

    def _from_tokens(self, kernel: Kernel, context: Context) -> Iterator[Finding]:
        for hazard in self.hazards(kernel, context):
            if not context.preprocessor.is_dead_on_amd(hazard.code.definition.source, hazard.code.start):
                location = hazard.code.location
                related = _each_line_once(location, [(each.location, describe(each, kernel)) for each in hazard.others])
                yield self._finding(kernel, location, hazard.message, hazard.example, related, hazard.impact, context)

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


def _each_line_once(own: Location, places: Iterable[tuple[Location, str]]) -> list[Related]:
    related: dict[str, Related] = {}
    for location, text in places:
        related.setdefault(str(location), Related(location, text))
    related.pop(str(own), None)
    return list(related.values())


def _with_remark(finding: Finding, remark: str, impact: Impact) -> Finding:
    return replace(finding, explanation=f"{remark} {finding.explanation}", impact=impact)
