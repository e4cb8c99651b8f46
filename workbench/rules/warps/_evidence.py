"""Signs that a number is meant as the width of a warp, and not as a tile's size or a count of bits."""

import re
from collections.abc import Iterator

from workbench.cxx.tokens import word
from workbench.rules.warps._pieces import Mark, Piece

_BRACKETS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_OPERAND = rf"(?:[\w.:]+|{_BRACKETS})"
_SPLIT = r"(%|/|&(?!&)|>>)"
_ASSIGNED = r"\b(\w++)\s*+=(?!=)((?:[^;,()]++|" + _BRACKETS + r")*)"
_SETTING = re.compile(rf"\b(\w++)\s*(?:=(?!=)[^;]*|{_BRACKETS}(?=\s*[;,]))")
_DIM3 = re.compile(r"\bdim3\s+\Z")
_ABOUT_LANES = re.compile(r"(?i)lane|warp|wave|\bwid\b")
_THREAD = re.compile(r"threadIdx|ThreadIdx|thread_rank")


def derived(piece: Piece, origin: re.Pattern[str], unless: str = "[") -> set[str]:
    """The variables that are computed from something, other than by reading memory."""
    names: set[str] = set()
    for assignment in piece.find(_ASSIGNED):
        value = assignment[2]
        if (
            "[" not in value
            and unless not in value
            and (origin.search(value) or names.intersection(re.findall(r"\w+", value)))
        ):
            names.add(assignment[1])
    return names


def lane_numbers(piece: Piece, width: int) -> Iterator[Mark]:
    """A thread's number, or a block's size, split by a fixed width."""
    meant = {"%": width, "/": width, "&": width - 1, ">>": width.bit_length() - 1}
    if not any(piece.value(split[2]) == meant[split[1]] for split in piece.find(rf"{_SPLIT}(?=\s*({_OPERAND}))")):
        return
    threads = derived(piece, _THREAD, unless="warpSize")  # a warp's number is no thread's
    warps = derived(piece, re.compile(r"/\s*warpSize")) if "warpSize" in piece.words else set()
    for match in piece.find(rf"(?<![\w.])(?=({_OPERAND})\s*{_SPLIT}\s*({_OPERAND}))"):
        if piece.value(match[3]) != meant[match[2]] or "warpSize" in match[1] or match[1] in warps:
            continue
        mark = Mark(piece, match.start(), match.end(3))
        is_named = _ABOUT_LANES.search(f"{mark.before} {match[3]} {piece.name * ('return' in mark.before)}")
        is_thread = _THREAD.search(match[1]) or threads.intersection(re.findall(r"\w+", match[1]))
        # A word's bits are found with the same arithmetic.
        is_bit = re.search(r"(<<|>>)\s*\(*\s*\Z", mark.before) or (mark.before.endswith("[") and "<<" in piece.code)
        is_size = re.search(r"\b__shared__\b", mark.before)
        if not is_size and (is_named or ((is_thread or "blockDim" in match[1]) and not is_bit)):
            what = "lanes" if match[2] in "%&" else "warps"
            yield Mark(piece, mark.start, mark.end, f"counts {what} by {width}")


def trees(piece: Piece, width: int, shuffling: set[str]) -> Iterator[Mark]:
    """Shuffles whose distances cover a fixed width. `shuffling` names the functions that leave it to the hardware."""
    if not (names := "|".join(sorted(shuffling & piece.words))):
        return
    remark = f"covers {width} lanes"
    for loop in piece.find(r"\bfor\s*\([^;=]*\b(\w+)\s*=([^;]+);\s*\1\s*([<>]=?)([^;]+);([^)]*)\)"):
        falls = loop[3][0] == ">" and piece.value(loop[2]) == width // 2
        rises = loop[3][0] == "<" and piece.value(loop[4]) == (width if loop[3] == "<" else width // 2)
        body = piece.source.code[loop.end() : min(loop.end() + 400, piece.end)]
        if (
            (falls or rises)
            and re.search(r"[*/]|<<|>>", loop[5])
            and re.search(rf"\b(?:{names})\b[^;]*\b{loop[1]}\b", body)
        ):
            yield Mark(piece, loop.start(), loop.end(), remark)
    calls = list(piece.find(rf"\b(?:{names})\s*(?:<[\w\s,]*>\s*)?\("))
    distances = {piece.value(each): call for call in calls for each in piece.arguments(call.end() - 1)[-1:]}
    if {width // 2, width // 4} <= distances.keys() and width not in distances:
        call = distances[width // 2]
        yield Mark(piece, call.start(), (piece.source.closing(call.end() - 1) or call.end()) + 1, remark)


def first_warp_tests(piece: Piece) -> Iterator[Mark]:
    if "warpSize" not in piece.words:
        return
    threads = derived(piece, re.compile(r"\A\s*threadIdx\.x\s*\Z")) | {"threadIdx.x"}
    for test in piece.find(rf"\bif\s*\(\s*([\w.]+)\s*<\s*({_OPERAND})\s*\)"):
        body = piece.source.code[test.end() : min(test.end() + 500, piece.end)].partition("}")[0]
        if test[1] in threads and piece.value(test[2]) == 32 and "warpSize" in body:
            yield Mark(piece, *test.span(), "lets 32 lanes in")


def fixed_shapes(piece: Piece) -> Iterator[Mark]:
    for tile in piece.find(r"t(?<!\wt)(?:iled_partition|hread_block_tile)\s*<\s*(\w+)\s*>"):
        if piece.value(tile[1]) == 32:
            yield Mark(piece, *tile.span(), "covers 32 lanes")
    if not {"32", "16"} <= piece.words:
        return
    steps = {step[3]: step for step in piece.find(r"\b(\w+)\[(\w+)\] *\+= *\1\[\2 *\+ *(\d+)\]")}
    if {"32", "16"} <= steps.keys() and "64" not in steps:
        yield Mark(piece, *steps["32"].span(), "covers 32 lanes")


def lane_sized(piece: Piece) -> Iterator[Mark]:
    """What has room for 32 lanes, and is given the hardware's lane number."""
    if piece.words.isdisjoint(("warpSize", "__lane_id")):
        return
    lanes = derived(piece, re.compile(r"%\s*warpSize|&\s*\(\s*warpSize\s*-|__lane_id"))
    lane = "(?:" + "|".join([*sorted(lanes), r"threadIdx.x\s*%\s*warpSize"]) + ")"
    for array in piece.find(r"\b__shared__[^;\[]*\b(\w+)\s*(?:\[[^\]]*\]\s*)*\[([^\]]+)\]\s*;"):
        for use in (
            piece.find(rf"\b{array[1]}\s*(?:\[[^\]]*\]\s*)*\[\s*{lane}\s*\]")
            if piece.value(array[2]) in (32, 33)
            else ()
        ):
            if not re.search(r"[<>]", Mark(piece, *use.span()).before):
                yield Mark(piece, array.start(), array.end() - 1, "has room for 32 lanes")
                break
    for shift in piece.find(rf"(?<![\w.)])(?:1|0[xX][fF]{{8}}|~0)[uU]?\s*<<\s*{lane}\b"):
        yield Mark(piece, *shift.span(), "is a mask of 32 bits")


def warp_counts(piece: Piece) -> Iterator[Mark]:
    """Constants that stand for 32 lanes, or were computed from that."""
    names = (name for name in piece.words if "warp" in name.lower() and piece.constants.named(name, piece.function))
    for use in sorted((use for name in names for use in piece.find(rf"{word(name)}\b")), key=re.Match.start):
        mark = Mark(piece, *use.span())
        texts = [each.source.code[each.start : each.end] for each in piece.constants.named(use[0], piece.function)]
        is_width = re.search(r"(?i)size|width|lanes|threads", use[0]) and piece.value(use[0]) == 32
        is_count = any(piece.value(divisor) == 32 for text in texts for divisor in re.findall(r"/\s*(\w+)", text))
        if (is_width or is_count) and "__shared__" not in mark.before and not re.match(r"\s*=[^=]", mark.after):
            yield Mark(piece, mark.start, mark.end, "stands for 32 lanes")


def launch_shapes(host: Piece, kernel: str) -> Iterator[Mark]:
    """A 32 in the grid or the block with which a function launches the kernel."""
    launch = (
        rf"\b{kernel}\s*(?:<[^;]*?>\s*)?<\s*<\s*<([^;]*?)>\s*>\s*>"
        rf"|hipLaunchKernelGGL\s*\([^,;]*\b{kernel}\b[^,;]*,((?:[^,;()]|{_BRACKETS})*,(?:[^,;()]|{_BRACKETS})*)"
    )
    for call in host.find(launch):
        start, end = call.span(call.lastindex or 0)
        shape = re.match(rf"(?:[^,()]|{_BRACKETS})*,(?:[^,()]|{_BRACKETS})*", host.source.code[start:end])
        spans = [(start, start + shape.end() if shape else end)]  # without the shared memory, which may be too large
        seen: set[str] = set()
        for start, end in spans:
            text = host.source.code[start:end]
            if "warpSize" in text:
                continue
            for factor in re.finditer(
                r"[*/]\s*(\w+)|(\w+)(?=\s*\*)|,\s*(\w+)\s*\)?\s*\Z|dim3[\s\w]*\(\s*(\w+)\s*,", text
            ):
                if host.value(factor[factor.lastindex or 0]) == 32:
                    yield Mark(host, start + len(text) - len(text.lstrip()), end, f"launches {kernel} for warps of 32")
            for name in sorted(set(re.findall(r"\b[A-Za-z_]\w*", text)) - seen):
                seen.add(name)
                spans += [span for span in _settings(host, name) if span[1] <= start][-1:]


def _settings(host: Piece, name: str) -> Iterator[tuple[int, int]]:
    """Where a variable is given a value, with the `dim3` that declares it."""
    code, end = host.source.code, host.start
    while (start := code.find(name, end, host.end)) >= 0:
        setting = _SETTING.match(code, start, host.end)
        if not (setting and setting[1] == name):
            end = start + len(name)
            continue
        end, declared = setting.end(), _DIM3.search(code, max(start - 20, host.start), start)
        yield declared.start() if declared else start, end
