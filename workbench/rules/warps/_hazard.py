"""What the rules about warp width have in common."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from workbench.cxx.unit import ParsedUnit
from workbench.model import Finding, Fix, Impact, Related
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Rule
from workbench.rules.warps._conversion import TITLE, conversion
from workbench.rules.warps._pieces import Mark
from workbench.rules.warps._survey import Kernel, Survey, survey_of, unknown_constants

WIDE_GPUS = "On GPUs with 64-lane wavefronts (gfx9: Vega, and every Instinct card)"
_MAX_RELATED = 6
_NO_FIX = "Other code here is written for 64 lanes, so no fix is offered: half a conversion would compute garbage."
_SETTLED_BY_HEADER = "The port's own header settles this, with no change to the kernel."


@dataclass(frozen=True)
class Hazard:
    mark: Mark
    message: str
    example: str  # of lanes or values
    others: Iterable[Mark] = ()
    impact: Impact | None = None


def _constants_like_widths(unit: ParsedUnit, context: Context) -> dict[str, int]:
    unknown = unknown_constants(unit.path, context)
    values = unit.constants({(each.source.path, each.start) for each in unknown})
    return {each.name: values[each.name] for each in unknown if values.get(each.name) in (5, 6, 16, 31, 32, 63, 64)}


class WarpRule(Rule):
    impact = Impact.WRONG_RESULT
    commit_title = TITLE
    order = 5  # while the files can still be told to be CUDA

    def hazards(self, kernel: Kernel) -> Iterable[Hazard]:
        raise NotImplementedError

    def fix(self, kernel: Kernel) -> Fix | None:
        return conversion(kernel)

    def in_project(self, folder: str, context: Context) -> Iterable[Finding]:
        found = self._each_once(survey_of(folder, context))
        return (each for each in found if each.location and context.home_of(each.location.path) == folder)

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterable[Finding]:
        """Once more, where libclang knows constants that tokens cannot work out."""
        known = context.once(("known constants", unit.path), lambda: _constants_like_widths(unit, context))
        return self._each_once(survey_of(context.home_of(unit.path), context, known)) if known else ()

    def _each_once(self, survey: Survey) -> Iterator[Finding]:
        seen = set()
        for kernel in survey.kernels:
            for hazard in self.hazards(kernel):
                place = hazard.mark.location
                if place not in seen and not survey.context.is_dead_on_amd(hazard.mark.piece.source, hazard.mark.start):
                    seen.add(place)
                    yield self._finding(kernel, hazard)

    def _finding(self, kernel: Kernel, hazard: Hazard) -> Finding:
        fix = self.fix(kernel)
        others = {
            str(each.location): Related(each.location, f"{each.text} {each.remark}".strip()) for each in hazard.others
        }
        others.pop(str(hazard.mark.location), None)
        remark = (
            _NO_FIX
            if fix is None and kernel.is_written_for_amd
            else _SETTLED_BY_HEADER
            if fix and not fix.look_at
            else ""
        )
        return self.finding(
            hazard.mark.location,
            hazard.message,
            fix,
            advice=f"{hazard.example} {remark}".strip(),
            related=list(others.values())[:_MAX_RELATED],
            impact=hazard.impact,
        )
