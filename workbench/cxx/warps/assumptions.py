"""Code in which a number is meant as the width of a warp, and not as a tile's size or a count of bits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from workbench.cxx.call_graph import Definition, SourceRange
from workbench.cxx.tokens import word

_BRACKETS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_OPERAND = rf"(?:[\w.:]+|{_BRACKETS})"
_SPLIT = r"(%|/|&(?!&)|>>)"
_ASSIGNED = r"\b(\w++)\s*+=(?!=)((?:[^;,()]++|" + _BRACKETS + r")*)"
_ABOUT_LANES = re.compile(r"(?i)lane|warp|wave|\bwid\b")
_THREAD = re.compile(r"threadIdx|ThreadIdx|thread_rank")


class Kind(Enum):
    LANE_NUMBER = auto()  # threadIdx.x % 32
    WARP_NUMBER = auto()  # threadIdx.x / 32
    LANES_COVERED = auto()  # the steps of a reduction, or a tile
    FIRST_WARP_TEST = auto()  # if (threadIdx.x < 32)
    ARRAY_SIZE = auto()
    LANE_MASK = auto()
    NAMED_CONSTANT = auto()
    LAUNCH_SHAPE = auto()
    SHUFFLE_WIDTH = auto()


@dataclass(frozen=True)
class Assumption(SourceRange):
    """Code that takes a warp to have a fixed number of lanes."""

    kind: Kind
    width: int = 32


def derived(definition: Definition, origin: re.Pattern[str], unless: str = "[") -> set[str]:
    """The variables that are computed from something, other than by reading memory."""
    names: set[str] = set()
    for assignment in definition.find(_ASSIGNED):
        value = assignment[2]
        if (
            "[" not in value
            and unless not in value
            and (origin.search(value) or names.intersection(re.findall(r"\w+", value)))
        ):
            names.add(assignment[1])
    return names


def lane_numbers(definition: Definition, width: int) -> Iterator[Assumption]:
    """A thread's number, or a block's size, split by a fixed width."""
    meant = {"%": width, "/": width, "&": width - 1, ">>": width.bit_length() - 1}
    if not any(
        definition.value(split[2]) == meant[split[1]] for split in definition.find(rf"{_SPLIT}(?=\s*({_OPERAND}))")
    ):
        return
    threads = derived(definition, _THREAD, unless="warpSize")  # a warp's number is no thread's
    warps = derived(definition, re.compile(r"/\s*warpSize")) if "warpSize" in definition.words else set()
    for match in definition.find(rf"(?<![\w.])(?=((?>{_OPERAND}))\s*+{_SPLIT}\s*({_OPERAND}))"):
        if definition.value(match[3]) != meant[match[2]] or "warpSize" in match[1] or match[1] in warps:
            continue
        use = SourceRange(definition, match.start(), match.end(3))
        is_named = _ABOUT_LANES.search(f"{use.before} {match[3]} {definition.name * ('return' in use.before)}")
        is_thread = _THREAD.search(match[1]) or threads.intersection(re.findall(r"\w+", match[1]))
        # A word's bits are found with the same arithmetic.
        is_bit = re.search(r"(<<|>>)\s*\(*\s*\Z", use.before) or (use.before.endswith("[") and "<<" in definition.code)
        is_size = re.search(r"\b__shared__\b", use.before)
        if not is_size and (is_named or ((is_thread or "blockDim" in match[1]) and not is_bit)):
            kind = Kind.LANE_NUMBER if match[2] in "%&" else Kind.WARP_NUMBER
            yield Assumption(definition, use.start, use.end, kind, width)


def trees(definition: Definition, width: int, shuffling: set[str]) -> Iterator[Assumption]:
    """Shuffles whose distances cover a fixed width. `shuffling` names the functions that leave it to the hardware."""
    if not (names := shuffling & definition.words):
        return
    for loop in definition.find(r"\bfor\s*\([^;=]*\b(\w+)\s*=([^;]+);\s*\1\s*([<>]=?)([^;]+);([^)]*)\)"):
        falls = loop[3][0] == ">" and definition.value(loop[2]) == width // 2
        rises = loop[3][0] == "<" and definition.value(loop[4]) == (width if loop[3] == "<" else width // 2)
        body = definition.source.code[loop.end() : min(loop.end() + 400, definition.end)]
        if (
            (falls or rises)
            and re.search(r"[*/]|<<|>>", loop[5])
            and any(each[1] in names for each in re.finditer(rf"\b(\w++)(?=[^;]*\b{loop[1]}\b)", body))
        ):
            yield Assumption(definition, loop.start(), loop.end(), Kind.LANES_COVERED, width)
    calls = [each for each in definition.find(r"\b(\w++)\s*+(?:<[\w\s,]*>\s*)?\(") if each[1] in names]
    if len(calls) < 2:
        return
    distances = {definition.value(each): call for call in calls for each in definition.arguments(call.end() - 1)[-1:]}
    if {width // 2, width // 4} <= distances.keys() and width not in distances:
        call = distances[width // 2]
        yield Assumption(
            definition,
            call.start(),
            (definition.source.closing(call.end() - 1) or call.end()) + 1,
            Kind.LANES_COVERED,
            width,
        )


def first_warp_tests(definition: Definition) -> Iterator[Assumption]:
    if "warpSize" not in definition.words:
        return
    threads = derived(definition, re.compile(r"\A\s*threadIdx\.x\s*\Z")) | {"threadIdx.x"}
    for test in definition.find(rf"\bif\s*\(\s*([\w.]+)\s*<\s*({_OPERAND})\s*\)"):
        body = definition.source.code[test.end() : min(test.end() + 500, definition.end)].partition("}")[0]
        if test[1] in threads and definition.value(test[2]) == 32 and "warpSize" in body:
            yield Assumption(definition, *test.span(), Kind.FIRST_WARP_TEST)


def fixed_shapes(definition: Definition) -> Iterator[Assumption]:
    for tile in definition.find(r"t(?<!\wt)(?:iled_partition|hread_block_tile)\s*<\s*(\w+)\s*>"):
        if definition.value(tile[1]) == 32:
            yield Assumption(definition, *tile.span(), Kind.LANES_COVERED)
    if not {"32", "16"} <= definition.words:
        return
    steps = {step[3]: step for step in definition.find(r"\b(\w+)\[(\w+)\] *\+= *\1\[\2 *\+ *(\d+)\]")}
    if {"32", "16"} <= steps.keys() and "64" not in steps:
        yield Assumption(definition, *steps["32"].span(), Kind.LANES_COVERED)


def lane_sized(definition: Definition) -> Iterator[Assumption]:
    """What has room for 32 lanes, and is given the hardware's lane number."""
    if definition.words.isdisjoint(("warpSize", "__lane_id")):
        return
    lanes = derived(definition, re.compile(r"%\s*warpSize|&\s*\(\s*warpSize\s*-|__lane_id"))
    lane = "(?:" + "|".join([*sorted(lanes), r"threadIdx.x\s*%\s*warpSize"]) + ")"
    for array in definition.find(r"\b__shared__[^;\[]*\b(\w+)\s*(?:\[[^\]]*\]\s*)*\[([^\]]+)\]\s*;"):
        for use in (
            definition.find(rf"\b{array[1]}\s*(?:\[[^\]]*\]\s*)*\[\s*{lane}\s*\]")
            if definition.value(array[2]) in (32, 33)
            else ()
        ):
            if not re.search(r"[<>]", SourceRange(definition, *use.span()).before):
                yield Assumption(definition, array.start(), array.end() - 1, Kind.ARRAY_SIZE)
                break
    for shift in definition.find(rf"(?<![\w.)])(?:1|0[xX][fF]{{8}}|~0)[uU]?\s*<<\s*{lane}\b"):
        yield Assumption(definition, *shift.span(), Kind.LANE_MASK)


def warp_counts(definition: Definition) -> Iterator[Assumption]:
    """Constants that stand for 32 lanes, or were computed from that."""
    names = (
        name
        for name in definition.words
        if "warp" in name.lower() and definition.constants.named(name, definition.function)
    )
    for match in sorted((each for name in names for each in definition.find(rf"{word(name)}\b")), key=re.Match.start):
        use = SourceRange(definition, *match.span())
        texts = [
            each.source.code[each.start : each.end]
            for each in definition.constants.named(match[0], definition.function)
        ]
        is_width = re.search(r"(?i)size|width|lanes|threads", match[0]) and definition.value(match[0]) == 32
        is_count = any(definition.value(divisor) == 32 for text in texts for divisor in re.findall(r"/\s*(\w+)", text))
        if (is_width or is_count) and "__shared__" not in use.before and not re.match(r"\s*=[^=]", use.after):
            yield Assumption(definition, use.start, use.end, Kind.NAMED_CONSTANT)


def shuffle_widths(definition: Definition, width: int) -> Iterator[Assumption]:
    for call in definition.find(r"\b__shfl\w*\s*\("):
        for start, end in definition.source.arguments(call.end() - 1)[2 + ("_sync" in call[0]) :]:
            if definition.value(definition.source.code[start:end]) == width:
                yield Assumption(definition, start, end, Kind.SHUFFLE_WIDTH, width)


def launch_shapes(host: Definition, least: int = 32) -> Iterator[Assumption]:
    """A number up to 32 by which a function that launches the kernel counts. The IR tells whether that matters."""
    for factor in host.find(r"(?=(?:[*/]|<<<[^;,]*,|dim3[\s\w]*\((?:\s*\w+\s*,)??)\s*(\d+|[A-Zk]\w+)|\b(\w+)\s*\*)"):
        if least <= (host.value(factor[factor.lastindex or 0]) or 0) <= 32:
            yield Assumption(host, factor.start(), factor.end(factor.lastindex or 0), Kind.LAUNCH_SHAPE)
