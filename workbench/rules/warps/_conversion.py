"""The one fix for all hazards of warp width: every use of the hardware's width becomes 32, in the same commit."""

import re
from collections.abc import Iterable, Iterator

from workbench.compat.contents import GROUPS, WARP, WARP_FUNCTION, Supplied
from workbench.model import Edit, Fix, Safety
from workbench.rules.api.divergences import divergences
from workbench.rules.api.supplying import has_header, supply_header
from workbench.rules.warps._marks import Marks
from workbench.rules.warps._pieces import Mark, Piece
from workbench.rules.warps._survey import Kernel, Survey

TITLE = "Keep warps at 32 lanes on AMD GPUs"
_LOOK_AT = (
    "Nothing changes on NVIDIA, where a warp has 32 lanes anyway. Check that no code in another project, or in a "
    "library, passes these kernels the hardware's width."
)


def conversion(kernel: Kernel) -> Fix | None:
    """None where some of the code is written for 64 lanes. CUDA is converted for the whole project at once."""
    survey = kernel.survey
    together = survey.sharing_code_with(kernel)
    if survey.context.once(("for AMD", together[0]), lambda: any(each.is_written_for_amd for each in together)):
        return None
    if kernel.is_cuda:
        return survey.context.once(("conversion", survey), lambda: _convert(survey, _cuda_pieces(survey, together)))
    pieces = (piece for each in together for piece in (*each.pieces, *each.launchers))
    return survey.context.once(("conversion", together[0]), lambda: _convert(survey, pieces))


def _cuda_pieces(survey: Survey, at_least: list[Kernel]) -> list[Piece]:
    reasons = (each for each in survey.kernels if each.is_written_for_amd or not each.is_cuda)
    spared = set().union(*map(survey.sharing_code_with, reasons)) - set(at_least)
    left = {piece for each in spared for piece in (*each.pieces, *each.launchers)}
    needed = {piece for each in survey.kernels if each not in spared for piece in each.pieces}
    return [piece for piece in survey.pieces if piece in needed or (piece not in left and survey.is_cuda(piece.source))]


def _convert(survey: Survey, pieces: Iterable[Piece]) -> Fix:
    context = survey.context
    edits: set[Edit] = set()
    headers: list[Fix] = []
    for piece in dict.fromkeys(pieces):
        marks = survey.marks[piece]
        if not marks.is_telling:
            continue
        if re.fullmatch(WARP_FUNCTION, piece.name):
            edits.update(_without_own_definition(survey, piece))
            continue
        edits.update(_edits(survey, marks))
        for header in headers_for(survey, marks):
            if not has_header(piece.source, header, context):
                headers.append(supply_header(piece.source, header, context))
    look_at = _LOOK_AT if edits else ""
    edits.update(edit for fix in headers for edit in fix.edits)
    supplies = {supply for fix in headers for supply in fix.supplies}
    return Fix(TITLE, Safety.of(look_at), tuple(sorted(edits)), tuple(sorted(supplies)), look_at)


def headers_for(survey: Survey, marks: Marks) -> list[Supplied]:
    has_groups = marks.groups and (
        survey.is_cuda(marks.piece.source) or re.search(r"::(reduce|\w+_scan)\b", marks.piece.code)
    )
    return [WARP] * bool(marks.synced or marks.votes) + [GROUPS] * bool(has_groups)


def _out_of_amds_way(survey: Survey, piece: Piece, offset: int) -> tuple[Edit, ...]:
    """Where it is in a branch for old CUDA, which hipcc takes too: edits that send hipcc the modern way."""
    old = (each for each in divergences(piece.source, survey.context) if each.amd and offset in each.amd)
    return next(
        (each.following_nvidia(each.version_macro) for each in old if "__CUDA_ARCH__" not in each.conditions), ()
    )


def _without_own_definition(survey: Survey, piece: Piece) -> tuple[Edit, ...]:
    """Home-made ones drop the mask and span the wavefront, and they collide with those of ROCm 7."""
    source = piece.source
    if survey.context.is_dead_on_amd(source, piece.start):
        return ()
    end = piece.end + len(re.split(r"(?<=\n)|\S", source.text[piece.end : piece.end + 80])[0]) * bool(piece.function)
    return _out_of_amds_way(survey, piece, piece.start) or (source.edit(piece.start, end, ""),)


def _closing(call: Mark) -> int:
    source = call.piece.source
    return source.arguments(source.code.index("(", call.end))[-1][1]


def _edits(survey: Survey, marks: Marks) -> Iterator[Edit]:
    piece, source = marks.piece, marks.piece.source
    for mark in marks.widths:
        yield source.edit(mark.start, mark.end, f"({mark.text} % 32)" if "lane" in mark.text else "32")
    for mark in marks.host_widths:
        if variable := re.match(r"&\s*(\w+)", mark.text):
            end = source.code.index(";", mark.end) + 1
            indent = source.indent_at(mark.start)
            yield source.edit(end, end, f"\n{indent}{variable[1]} = 32;")
        else:
            yield source.edit(mark.start, mark.end, "32")
    for call in marks.shuffles:
        yield source.edit(_closing(call), _closing(call), ", 32")
    for mark in marks.library_types:
        end = len(source.code[: mark.end].rstrip())
        yield source.edit(end, end, f"{mark.remark}, 32")
    for call in marks.votes:
        opening = source.code.index("(", call.end) + 1
        modern = source.edit(call.start, opening, f"{call.text}_sync(__activemask(), ")
        yield from _out_of_amds_way(survey, piece, call.start) or [modern]
    for call in marks.synced:
        for start, end in source.arguments(source.code.index("(", call.end))[:1]:
            if widened := widened_mask(piece, start, end):
                yield widened.piece.source.edit(widened.start, widened.end, widened.text.rstrip("uUlL") + "u")


def widened_mask(piece: Piece, start: int, end: int) -> Mark | None:
    """32 lanes' bits in a 64-bit literal, at the call or in a constant that it names."""
    named = piece.constants.named(piece.source.code[start:end], piece.function)
    for source, first, last in [(piece.source, start, end), *((each.source, each.start, each.end) for each in named)]:
        if literal := re.compile(r"\b0[xX][\da-fA-F]{1,8}[uU]?[lL]{1,2}[uU]?\b").search(source.code, first, last):
            return Mark(Piece("", source, first, last, piece.constants), *literal.span())
    return None
