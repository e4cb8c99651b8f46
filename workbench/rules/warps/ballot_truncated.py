import re
from collections.abc import Iterator

from workbench.rules.api.rule import Example
from workbench.rules.warps._hazard import WIDE_GPUS, Hazard, WarpRule
from workbench.rules.warps._pieces import Mark
from workbench.rules.warps._survey import Kernel

_NARROW = r"(?:unsigned(?:\s+int)?|(?<!long\s)int|u?int32_t|uint|u32)"
_COUNTS_32 = r"\b__(?:popc|ffs|clz|brev)\s*\("


class BallotTruncated(WarpRule):
    name = "ballot-truncated"
    title = "Ballots cut to 32 bits"
    explanation = (
        "HIP's ballot has a bit for each lane of the wavefront, 64 on most AMD GPUs. A 32-bit variable, __popc and "
        "__ffs drop the upper half without a warning. A ballot of the 32-lane warp gives CUDA's result on both widths."
    )
    examples = (
        Example(
            "Counted with __popc, through a macro",
            """
            #include <hip/hip_runtime.h>
            #define VOTES(test) __ballot(test)
            __global__ void count(int *cells) {
              auto votes = VOTES(cells[threadIdx.x] > 0); // <- here
              if (threadIdx.x % warpSize == 0) atomicAdd(cells, __popc(votes));
            }
            """,
            becomes="#define VOTES(test) __ballot_sync(__activemask(), test)",
            only_hip=True,
        ),
        Example(
            "All 64 bits",
            """
            #include <hip/hip_runtime.h>
            __global__ void count(int *cells) {
              unsigned long long votes = __ballot(cells[threadIdx.x] > 0);
              if (threadIdx.x % warpSize == 0) atomicAdd(cells, __popcll(votes));
            }
            """,
        ),
    )

    def hazards(self, kernel: Kernel) -> Iterator[Hazard]:
        calls = [call for call in kernel.marks(lambda marks: marks.votes) if call.text == "__ballot"]
        passing_on: set[str] = set()
        for call in calls:
            if narrowing := _narrowing(call):
                example = f"{WIDE_GPUS}, a yes from lanes 3 and 40 counts as one vote: that of lane 40 is lost."
                yield Hazard(call, f"the 64-bit ballot is cut to 32 bits by {narrowing}", example, calls[:1])
            elif call.piece.name not in passing_on and (call.piece.function is None or "return" in call.before):
                passing_on.add(call.piece.name)
                uses = (
                    Mark(piece, *use.span())
                    for piece in kernel.pieces
                    if piece.name != call.piece.name
                    for use in piece.find(rf"\b{call.piece.name}(?=\s*\()")
                )
                calls += uses


def _narrowing(call: Mark) -> str:
    piece, before = call.piece, call.before
    aliases = re.findall(rf"typedef\s+{_NARROW}\s+(\w+)\s*;|using\s+(\w+)\s*=\s*{_NARROW}\s*;", piece.source.code)
    narrow = rf"\b(?:{'|'.join([_NARROW, *filter(None, (name for pair in aliases for name in pair))])})"
    source = piece.source
    end = (source.closing(source.code.index("(", call.end)) or call.end) + 1
    if re.match(r"\s*(?:>>|[!=]=\s*0\b)", source.code[end : end + 8]) or re.search(r"ll\s*\(\s*\Z|!\s*\Z", before):
        return ""
    if counted := re.search(rf"({_COUNTS_32})[^()]*\Z", before):
        return counted[1].rstrip("( ")
    if "return" in before and piece.function:
        returned = re.search(rf"{narrow}\s+\Z", source.code[piece.start : piece.function.name_at])
        return "the function's type" if returned else ""
    if not (variable := re.search(r"(\w+)\s*[|&]?=\s*(?:\([\w ]+\)\s*)?~?\s*\Z", before)):
        return ""
    if re.search(rf"{narrow}\s+(?:\w+\s*(?:=[^,;]*)?,\s*)*{variable[1]}\b(?!\s*\()", piece.code):
        return f"the type of {variable[1]}"
    counted = re.search(rf"({_COUNTS_32})\s*{variable[1]}\b(?!\s*>>)", piece.code)
    return counted[1].rstrip("( ") if counted else ""
