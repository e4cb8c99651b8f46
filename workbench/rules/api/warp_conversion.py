"""The one fix for all hazards of warp width: every use of the hardware's width becomes 32, in the same commit."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from workbench.catalog.warps import WARP_FUNCTION
from workbench.cxx.call_graph import Definition, SourceRange
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.nvcc_conditionals import nvcc_conditionals
from workbench.cxx.warps.kernels import Kernel, WarpAnalysis
from workbench.cxx.warps.uses import WarpUses
from workbench.model import Edit, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import for_amd_beside
from workbench.rules.api.providing import has_header, include_for_both, provide_header
from workbench.text.changes import apply_edits
from workbench.toolkit.contents import GROUPS, WARP, WARP_LANES, Provided

TITLE = "Keep warps at 32 lanes on AMD GPUs"
_LANES = "CUDA_WARP_LANES"
_LOOK_AT = (
    f"In NVIDIA's kernels {_LANES} is warpSize, as before. Check that no code in another project, or in a library, "
    "passes these kernels the hardware's width, and that hip_compat/ is installed with any header that includes it."
)


def conversion(kernel: Kernel, context: Context) -> Fix | None:
    """None where some of the code is written for 64 lanes. CUDA is converted for the whole project at once."""
    analysis = kernel.analysis
    together = analysis.sharing_code_with(kernel)
    if context.once(("for AMD", together[0]), lambda: any(each.is_written_for_amd for each in together)):
        return None
    if kernel.is_cuda:
        return context.once(
            ("conversion", analysis), lambda: _convert(analysis, _cuda_definitions(analysis, together), context)
        )
    definitions = (definition for each in together for definition in (*each.definitions, *each.launchers))
    return context.once(("conversion", together[0]), lambda: _convert(analysis, definitions, context))


def _cuda_definitions(analysis: WarpAnalysis, at_least: list[Kernel]) -> list[Definition]:
    reasons = (each for each in analysis.kernels if each.is_written_for_amd or not each.is_cuda)
    spared = set().union(*map(analysis.sharing_code_with, reasons)) - set(at_least)
    left = {definition for each in spared for definition in (*each.definitions, *each.launchers)}
    needed = {definition for each in analysis.kernels if each not in spared for definition in each.definitions}
    return [
        definition
        for definition in analysis.definitions
        if analysis.uses[definition].has_any
        and (definition in needed or (definition not in left and analysis.is_cuda(definition.source)))
    ]


def _convert(analysis: WarpAnalysis, definitions: Iterable[Definition], context: Context) -> Fix:
    edits: set[Edit] = set()
    headers: list[Fix] = []
    for definition in dict.fromkeys(definitions):
        uses = analysis.uses[definition]
        if not uses.has_any:
            continue
        if re.fullmatch(WARP_FUNCTION, definition.name):
            edits.update(_without_own_definition(definition, context))
            continue
        edits.update(own := _sparing_fallbacks(set(_edits(uses, context)), uses, context))
        if any(_LANES in edit.text for edit in own):
            headers.append(include_for_both(definition.source, WARP_LANES, context))
        for header in headers_for(analysis, uses):
            if not has_header(definition.source, header, context):
                headers.append(provide_header(definition.source, header, context))
    look_at = _LOOK_AT if edits else ""
    edits.update(edit for fix in headers for edit in fix.edits)
    supplies = {supply for fix in headers for supply in fix.supplies}
    return Fix(TITLE, Safety.of(look_at), tuple(sorted(edits)), tuple(sorted(supplies)), look_at)


def headers_for(analysis: WarpAnalysis, uses: WarpUses) -> list[Provided]:
    has_groups = uses.groups and (
        analysis.is_cuda(uses.definition.source) or re.search(r"::(reduce|\w+_scan)\b", uses.definition.code)
    )
    return [WARP] * bool(uses.synced or uses.votes) + [GROUPS] * bool(has_groups)


def _take_modern_branch(definition: Definition, offset: int, context: Context) -> tuple[Edit, ...]:
    """Where it is in a branch for old CUDA, which hipcc takes too: edits that send hipcc the modern way."""
    old = (
        each for each in nvcc_conditionals(definition.source, context.preprocessor) if each.amd and offset in each.amd
    )
    return next(
        (each.following_nvidia(each.version_macro) for each in old if "__CUDA_ARCH__" not in each.conditions), ()
    )


def _without_own_definition(definition: Definition, context: Context) -> tuple[Edit, ...]:
    """Home-made ones drop the mask and span the wavefront, and they collide with those of ROCm 7."""
    source = definition.source
    if context.preprocessor.is_dead_on_amd(source, definition.start):
        return ()
    end = definition.end + len(re.split(r"(?<=\n)|\S", source.text[definition.end : definition.end + 80])[0]) * bool(
        definition.function
    )
    return _take_modern_branch(definition, definition.start, context) or (source.edit(definition.start, end, ""),)


def _closing(call: SourceRange) -> int:
    source = call.definition.source
    return source.arguments(source.code.index("(", call.end))[-1][1]


def _edits(uses: WarpUses, context: Context) -> Iterator[Edit]:
    definition, source = uses.definition, uses.definition.source
    for use in uses.widths:
        yield source.edit(use.start, use.end, f"({use.text} % {_LANES})" if "lane" in use.text else _LANES)
    for use in uses.host_widths:
        if variable := re.match(r"&\s*(\w+)", use.text):
            end = source.code.index(";", use.end) + 1
            indent = source.indent_at(use.start)
            yield source.edit(end, end, f"\n{indent}{variable[1]} = {_LANES};")
        else:
            yield source.edit(use.start, use.end, _LANES)
    for call in uses.shuffles:
        yield source.edit(_closing(call), _closing(call), f", {_LANES}")
    for library_type in uses.library_types:
        end = len(source.code[: library_type.end].rstrip())
        yield source.edit(end, end, f"{library_type.defaults}, 32")
    for call in uses.votes:
        opening = source.code.index("(", call.end) + 1
        modern = source.edit(call.start, opening, f"{call.text}_sync(__activemask(), ")
        yield from _take_modern_branch(definition, call.start, context) or [modern]
    for call in uses.synced:
        for start, end in source.arguments(source.code.index("(", call.end))[:1]:
            if widened := widened_mask(definition, start, end):
                yield widened.definition.source.edit(widened.start, widened.end, widened.text.rstrip("uUlL") + "u")


def _sparing_fallbacks(edits: set[Edit], uses: WarpUses, context: Context) -> set[Edit]:
    """A vote under #if may be for a CUDA that has no *_sync. So AMD gets a copy of its line, and NVIDIA keeps this."""
    source = uses.definition.source
    for call in uses.votes if context.compat.has_stand_ins(source) else ():
        directive = source.directive_at(call.start)
        start, end = (
            (directive.start, directive.end) if directive else source.line_span(source.location(call.start).line)
        )
        inside = {each for each in edits if each.path == source.path and start <= each.start and each.end < end}
        if any(each.start == call.start for each in inside) and not is_unconditional(source, call.start):
            shifted = (replace(each, start=each.start - start, end=each.end - start) for each in inside)
            if beside := for_amd_beside(source, start, end, apply_edits(source.text[start:end], shifted)):
                edits = (edits - inside) | set(beside)
    return edits


def widened_mask(definition: Definition, start: int, end: int) -> SourceRange | None:
    """32 lanes' bits in a 64-bit literal, at the call or in a constant that it names."""
    named = definition.constants.named(definition.source.code[start:end], definition.function)
    for source, first, last in [
        (definition.source, start, end),
        *((each.source, each.start, each.end) for each in named),
    ]:
        if literal := re.compile(r"\b0[xX][\da-fA-F]{1,8}[uU]?[lL]{1,2}[uU]?\b").search(source.code, first, last):
            return SourceRange(Definition("", source, first, last, definition.constants), *literal.span())
    return None
