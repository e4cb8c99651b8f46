"""Turns a verdict into findings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.cxx.launches import where_block_is_shaped
from workbench.cxx.tree import Tree
from workbench.model import Finding, Impact, Location, Related
from workbench.rules.runs.not_modelled import NotModelled
from workbench.rules.runs.run_difference import RunDifference
from workbench.rules.runs.run_fault import RunFault
from workbench.text.paths import GPU_SUFFIXES, SOURCE_SUFFIXES, is_compat
from workbench.verify.comparing.result import Difference, Observed
from workbench.verify.events import Fault, Kind, LaunchedKernel
from workbench.verify.faults import describe, rule_of
from workbench.verify.fixes import fix_for
from workbench.verify.kernels import kernels_holding
from workbench.verify.verdict import Divergence, FaultInRuns, Outcome, Reason, Verdict

_MAX_HAZARDS = 6
_MAX_CROSS_LANE = 6
_MIN_PRINTED_LETTERS = 3
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
_CONVERSION = re.compile(r"%[-+ #\d.*]*[hlzjtL]*[A-Za-z%]|\\.|\{[^}]*\}")
_ABOUT_SHAPE = re.compile(r"(?!.*\b(?:threadIdx|blockIdx)\b).*\bblockDim\b")
_SUBJECTS = {
    Observed.STATUS: "the exit status",
    Observed.LAUNCHES: "the number of launches",
    Observed.CHECK: "your check",
}


def _subject(difference: Difference) -> str:
    if difference.observed is Observed.COPY:
        return "the data copied back" + ("" if difference.index is None else f", at byte {difference.index:,},")
    if difference.observed in _SUBJECTS:
        return _SUBJECTS[difference.observed]
    text = difference.name or "the output"
    return f"line {difference.index:,} of {text}" if difference.index else text


def _seen(divergence: Divergence, difference: Difference) -> str:
    return (
        f"{_subject(difference)} is {difference.found} on {divergence.run}, "
        f"and {difference.expected} on {divergence.reference}"
    )


def _table(divergences: Sequence[Divergence]) -> str:
    """For each thing that differs, a row for each run. It is narrow, since a pane may be."""
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for each in divergences:
        if parting := each.parting:
            write = (
                f"the first write that differs: {parting.kernel.name}, block {parting.block}, thread {parting.thread}"
            )
            values[write] |= {each.reference: parting.expected or "nothing", each.run: parting.found or "nothing"}
        for one in each.differences:
            values[_subject(one).rstrip(",")] |= {each.reference: one.expected, each.run: one.found}
    width = max((len(run) for by_run in values.values() for run in by_run), default=0)
    return "\n".join(
        row
        for subject, by_run in values.items()
        for row in (
            f"{subject[0].upper()}{subject[1:]}",
            *(f"  {run:{width}}  {value}" for run, value in by_run.items()),
        )
    )


def _parting(divergence: Divergence) -> str:
    if not (parting := divergence.parting):
        return ""
    return (
        f"kernel {parting.kernel.name} writes {parting.found or 'nothing'} on {divergence.run}, and "
        f"{parting.expected or 'nothing'} on {divergence.reference} (block {parting.block}, thread {parting.thread})"
    )


def _printed_at(difference: Difference, tree: Tree, scope: str) -> Location | None:
    """The string in the sources that has most of the line's words."""
    if difference.observed not in (Observed.OUTPUT, Observed.FILE) or not difference.index:
        return None
    lines = [each.strip("“…”") for each in (difference.found, difference.expected) if each.startswith("“")]
    best, location = _MIN_PRINTED_LETTERS - 1, None
    for source in (tree.get(path) for path in tree.under(scope, SOURCE_SUFFIXES) if not is_compat(path)):
        for literal in _STRING.finditer(source.text) if source else ():
            parts = [part.strip() for part in _CONVERSION.split(literal[1])]
            if source and sum(map(len, parts)) > best and any(all(part in each for part in parts) for each in lines):
                best, location = sum(map(len, parts)), Location(source.path, source.location(literal.start()).line)
    return location


def _bearing(hazards: Sequence[Finding], kernel: LaunchedKernel | None, tree: Tree) -> tuple[list[Related], ...]:
    """Those in the kernel, and those in host code or in code that the compiler has dropped."""
    inside: list[Related] = []
    elsewhere: list[Related] = []
    for hazard in hazards:
        if hazard.location:
            is_inside = kernel and kernels_holding(hazard.location, [kernel], tree)
            (inside if is_inside else elsewhere).append(Related(hazard.location, f"open hazard: {hazard.message}"))
    return inside[:_MAX_HAZARDS], elsewhere[:_MAX_HAZARDS]


def _refuses_shape(cause: Fault, tree: Tree) -> bool:
    """A kernel that asserts something of blockDim says what its launch must do."""
    if not (cause.kind is Kind.TRAP and cause.location and (source := tree.get(cause.location.path))):
        return False
    return _ABOUT_SHAPE.match(source.code, *source.line_span(cause.location.line)) is not None


def _anywhere(tree: Tree, scope: str) -> Location:
    """For a finding that has no line of its own."""
    return Location(min(tree.under(scope, GPU_SUFFIXES) or tree.paths), 1)


def _difference(verdict: Verdict, hazards: Sequence[Finding], tree: Tree, scope: str) -> Finding:
    divergences = verdict.divergences
    first, kernel = divergences[0], divergences[0].kernel
    places: list[tuple[Location | None, str]] = []
    if first.cause:
        places.append((first.cause.location, f"on {first.run}, {describe(first.cause)}"))
    if first.parting:
        places.append(
            (first.parted_at or ((kernel.location or kernel.first_launch) if kernel else None), _parting(first))
        )
    places += ((each.location or _printed_at(each, tree, scope), _seen(first, each)) for each in first.differences)
    inside, elsewhere = _bearing(hazards, kernel, tree)
    is_hosts = [each for each in elsewhere if not kernels_holding(each.location, verdict.kernels, tree)]
    launched = [kernel] if kernel else verdict.kernels[-1:]
    launch = kernel.first_launch if kernel else first.cause and first.cause.location
    shape = where_block_is_shaped(source, launch.line) if launch and (source := tree.get(launch.path)) else None
    shaping = [Related(shape, "gives the blocks their shape")] if shape else []
    if shape and first.cause and _refuses_shape(first.cause, tree):
        places.insert(0, (shape, f"on {first.run}, kernel {first.cause.kernel} cannot take blocks of this shape"))
        shaping = [Related(first.cause.location, "asserts another shape")] if first.cause.location else []
    related = [
        *(first.cause.related if first.cause else ()),
        *(shaping if first.cause and first.cause.kind in (Kind.TRAP, Kind.REFUSAL) else ()),
        *inside,
        *is_hosts,
        *(Related(each, "works across lanes") for each in first.cross_lane[:_MAX_CROSS_LANE]),
        *(Related(location, text) for location, text in places[1:] if location),
        *(
            Related(each.first_launch, f"launches {each.name} with a grid of {each.grid} and blocks of {each.block}")
            for each in launched
            if each.first_launch
        ),
        *shaping,
    ]
    location = places[0][0] or next((each.location for each in related), _anywhere(tree, scope))
    distinct: dict[tuple[str, int], Related] = {}
    for each in related:
        distinct.setdefault((each.location.path, each.location.line), each)
    cause = (
        f"On {first.run}, {describe(first.cause)}. " * (shape == places[0][0]) + rule_of(first.cause)
        if first.cause
        else ""
    )
    return RunDifference().finding(
        location,
        places[0][1],
        fix_for(first.cause, tree) if first.cause else None,
        advice="\n\n".join(filter(None, [_table(divergences), cause])),
        related=distinct.values(),
    )


def _fault(fault: FaultInRuns, verdict: Verdict, fallback: Location, tree: Tree) -> Finding:
    is_harmless = verdict.outcome is Outcome.SAME
    fix = None if is_harmless else fix_for(fault.incident, tree)
    is_shared = fault.is_in_baseline and len(fault.runs) > 1
    where = f"Seen on {', '.join(fault.runs)}." + " The baseline does this too." * is_shared
    return RunFault().finding(
        fault.incident.location or fallback,
        describe(fault.incident),
        fix,
        subject=fault.incident.kind,
        advice=f"{rule_of(fault.incident)} {where}".lstrip() + " Yet the results were the same." * is_harmless,
        related=fault.incident.related,
        impact=Impact.NOTE if is_harmless else None,
    )


def findings_of(verdict: Verdict, hazards: Sequence[Finding], tree: Tree, scope: str) -> Iterator[Finding]:
    """The difference first."""
    fallback = next((each.location for each in verdict.kernels if each.location), _anywhere(tree, scope))
    differences = (
        _difference(each, hazards, tree, scope) for each in verdict.parts.values() or [verdict] if each.divergences
    )
    first_at: dict[Location | None, Finding] = {}
    for each in differences:
        first_at.setdefault(each.location, each)
    yield from first_at.values()
    stops = {(each.location, each.detail) for each in verdict.doubts if each.reason is Reason.NOT_MODELLED}
    for location, what in sorted(stops, key=str):
        yield NotModelled().finding(location or fallback, f"{what} cannot be emulated", subject=what)
    yield from (_fault(each, verdict, fallback, tree) for each in verdict.faults)


def as_exercised(hazard: Finding, verdict: Verdict, tree: Tree) -> Finding:
    """It says so if it is in a kernel that has given the same results."""
    kernels = kernels_holding(hazard.location, verdict.kernels, tree) if hazard.location else []
    if verdict.outcome is not Outcome.SAME or not kernels:
        return hazard
    note = (
        f"The kernel {kernels[0].name}, which holds this, has run at 32 and 64 lanes with the same results. That shows "
        "it harmless for those inputs, and for no others."
    )
    return replace(
        hazard, message=f"{hazard.message} (harmless in the last run)", explanation=f"{note}\n\n{hazard.explanation}"
    )
