"""What crosses the lanes of a wavefront, in the interpreter."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.ir.instruction import Call, Instruction
from workbench.ir.interpreter.record import Mishap, Record, Shuffled
from workbench.ir.interpreter.values import UnsupportedError, Value

_SHUFFLE = r"shfl(?:_(?:up|down|xor))?"
# By their symbols. A shuffle's last two parameters are its selector and its width.
WARP_FUNCTIONS = re.compile(
    rf"_ZL?\d+__(?:({_SHUFFLE})(_sync)?(?=[^_]\w*[ij]i$)|(ballot|any|all)(_sync)?[^_]|lane_idv)"
)
_INTRINSIC = re.compile(r"llvm\.amdgcn\.(ballot|icmp|ds\.bpermute|readfirstlane|readlane)\b|llvm\.(read_register)")
_NOT_EQUAL = "33"
VOTES = ("ballot", "any", "all")


class WarpCall(NamedTuple):
    name: str  # without its underscores and its _sync
    is_synced: bool = False  # its first argument is a mask
    is_for_32_lanes: bool = False  # that mask has 32 bits: the port's header then gives it CUDA's meaning


def warp_call(call: Call | None) -> WarpCall | None:
    if call and (found := WARP_FUNCTIONS.match(call.name)) and (name := found[1] or found[3]):
        is_synced = bool(found[2] or found[4])
        return WarpCall(name, is_synced, is_synced and call.arguments[0].type == "i32")
    if call and (found := _INTRINSIC.match(call.name)):
        if found[1] == "icmp" and [each.value for each in call.arguments[1:]] not in (
            ["0", _NOT_EQUAL],
            ["false", _NOT_EQUAL],
        ):
            return WarpCall(found[1])
        return WarpCall("ballot" if found[1] in ("icmp", None) else found[1])
    return None


def _source_lane(name: str, lane: int, selector: int, width: int) -> int:
    first = lane & -width
    if name == "shfl":
        return first + selector % width
    source = {"shfl_up": lane - selector, "shfl_down": lane + selector, "shfl_xor": lane ^ selector}[name]
    return source if (0 if name == "shfl_xor" else first) <= source < first + width else lane


class Wavefronts:
    def __init__(self, lanes: int, record: Record) -> None:
        self._lanes = lanes
        self._record = record

    def exchange(
        self, instruction: Instruction, call: WarpCall, threads: Sequence[int], arguments: list[Sequence[Value]]
    ) -> list[Value]:
        """Each argument has a value for each of those threads."""
        lanes = 32 if call.is_for_32_lanes else self._lanes
        masks = arguments.pop(0) if call.is_synced else [-1] * len(threads)
        if call.name in VOTES:
            return self._vote(instruction, call.name, lanes, threads, arguments[0], masks)
        if call.name.startswith("shfl") and len(arguments) == 3:
            values, selectors, widths = arguments
            self._record.shuffles.append(Shuffled(instruction, call.name, max(selectors)))
            rows = zip(threads, selectors, widths, strict=True)
            sources = [_source_lane(call.name, each % lanes, by, min(width, lanes) or 1) for each, by, width in rows]
        elif call.name == "ds.bpermute":
            values, sources = arguments[1], [address // 4 for address in arguments[0]]
        elif call.name == "readlane":
            values, sources = arguments[0], list(arguments[1])
        elif call.name == "readfirstlane":
            firsts = {thread // lanes: thread for thread in reversed(threads)}
            values, sources = arguments[0], [firsts[thread // lanes] for thread in threads]
        else:
            raise UnsupportedError(call.name)
        held = dict(zip(threads, values, strict=True))
        asked = [thread - thread % lanes + source % lanes for thread, source in zip(threads, sources, strict=True)]
        if not held.keys() >= set(asked):
            self._record.mishaps.setdefault(Mishap.SWITCHED_OFF, instruction)
        nothing = (0,) * len(values[0]) if isinstance(values[0], tuple) else 0
        return [held.get(source, nothing) for source in asked]

    def _vote(
        self,
        instruction: Instruction,
        name: str,
        lanes: int,
        threads: Sequence[int],
        votes: Sequence[Value],
        masks: Sequence[int],
    ) -> list[Value]:
        """`all` counts the noes. An argument that is no number names the register of the running lanes."""
        ballots: dict[int, int] = defaultdict(int)
        for thread, vote in zip(threads, votes, strict=True):
            ballots[thread // lanes] |= (bool(vote) != (name == "all")) << thread % lanes
        halves = [divmod(each, 2**32) for each in ballots.values()]
        if lanes == 32 or any(high if name == "ballot" else bool(high) != bool(low) for high, low in halves):
            self._record.split_votes.add(instruction)
        cast = [ballots[thread // lanes] & mask for thread, mask in zip(threads, masks, strict=True)]
        return cast if name == "ballot" else [int(bool(each) == (name == "any")) for each in cast]
