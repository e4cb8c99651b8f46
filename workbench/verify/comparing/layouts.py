"""Recognises, by who has stored them, results that hold values for each warp and so rightly differ with the width."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.verify.comparing.numbers import NumberType, Values, number_types
from workbench.verify.comparing.traces import writes_of
from workbench.verify.events import Copy, TracedLaunch

_MAX_SLOTS_FOR_A_WARP = 16
_MIN_SHARE_OF_FILLER = 0.4
_ACROSS_WARPS = (np.add, np.maximum, np.minimum, np.bitwise_or)

Relayout = Callable[[Values], Values]


@dataclass(frozen=True)
class Stores:
    """What one launch has written of a copy's bytes, and no later one."""

    launch: TracedLaunch
    writes: Values
    offsets: Values  # in the copy

    @property
    def types(self) -> list[NumberType]:
        sites = self.launch.kernel.map.sites
        return number_types(sites[index].type for index in np.unique(self.writes["site"]))


def stores_of(copy: Copy, launches: Sequence[TracedLaunch]) -> list[Stores]:
    """The last launch first. `launches` are traced with the copy's allocation watched."""
    found: list[Stores] = []
    taken = np.zeros(0, np.int64)
    earlier = (each for each in launches if each.process == copy.process and each.number < copy.launches)
    for launch in sorted(earlier, key=lambda each: -each.number):
        writes = writes_of(launch)
        offsets = writes["place"].astype(np.int64) - copy.place
        is_kept = (offsets >= 0) & (offsets + writes["size"] <= copy.size) & ~np.isin(offsets, taken)
        if is_kept.any():
            found.append(Stores(launch, writes[is_kept], offsets[is_kept]))
            taken = np.concatenate([taken, offsets[is_kept]])
    return found


def may_follow_width(narrow: Values, wide: Values) -> bool:
    """Quick. Half as many values leave the rest of a buffer as it was filled."""
    if len(wide) != len(narrow):
        return len(wide) < len(narrow)
    values = wide[: len(wide) // 8 * 8].view("<u8") if len(wide) > 64 else wide
    return len(values) > 0 and np.unique(values, return_counts=True)[1].max() >= _MIN_SHARE_OF_FILLER * len(values)


def _slots(stores: Stores, lanes: int) -> tuple[Values, Values] | None:
    """Each warp's block and number, and a row of its offsets. None unless each has stored as few as the others."""
    warps = np.stack([stores.writes["block"].astype(np.int64), stores.writes["thread"] // lanes], axis=1)
    distinct, counts = np.unique(warps, axis=0, return_counts=True)
    if stores.launch.level or counts.min() != counts.max() or counts[0] > _MAX_SLOTS_FOR_A_WARP:
        return None
    order = np.lexsort((stores.offsets, warps[:, 1], warps[:, 0]))
    return distinct, stores.offsets[order].reshape(len(distinct), -1)


@dataclass(frozen=True)
class _Pairing:
    narrow: Values  # rows of offsets, for each warp of 32
    wide: Values
    starts: Values  # for each wavefront of 64, the row of its first warp


def _pairing(narrow: Stores, wide: Stores) -> _Pairing | None:
    if not ((halves := _slots(narrow, 32)) and (wholes := _slots(wide, 64))):
        return None
    (warps, rows), (wavefronts, wide_rows) = halves, wholes
    has_same_blocks = narrow.launch.kernel.block == wide.launch.kernel.block
    owners = warps // (1, 2) if has_same_blocks else np.arange(len(warps)) // 2
    starts = np.unique(owners, axis=0, return_index=True)[1]
    if wide_rows.shape != (len(starts), rows.shape[1]) or len(starts) == len(warps):
        return None
    # Where wavefronts skip every second slot, the slots are still counted in warps of 32.
    has_two_in_a_block = len(wavefronts) > 1 and wavefronts[0, 0] == wavefronts[1, 0]
    if has_two_in_a_block and wide_rows[1, 0] - wide_rows[0, 0] != rows[1, 0] - rows[0, 0]:
        return None
    return _Pairing(rows, wide_rows, starts)


def _relayout(pairings: Sequence[_Pairing], kind: NumberType, combine: np.ufunc, wide: Values) -> Relayout:
    def relayout(narrow: Values) -> Values:
        values = narrow[: len(narrow) // kind.size * kind.size].view(kind.dtype)
        result = np.array(wide)
        result[: min(len(wide), len(narrow))] = narrow[: len(wide)]
        typed, own = (each[: len(wide) // kind.size * kind.size].view(kind.dtype) for each in (result, wide))
        for pairing in pairings:
            spare = pairing.narrow[pairing.narrow // kind.size < len(typed)] // kind.size
            typed[spare] = own[spare]
        for pairing in pairings:
            with np.errstate(all="ignore"):
                typed[pairing.wide // kind.size] = combine.reduceat(values[pairing.narrow // kind.size], pairing.starts)
        return result

    return relayout


def relayouts(
    narrow: Sequence[Stores], wide: Sequence[Stores], expected: Values, found: Values
) -> Iterator[tuple[NumberType, Relayout]]:
    """Ways to turn the bytes of a run at 32 lanes, such as `expected`, into those that `found` should be at 64."""
    ours = {each.launch.number: each for each in wide}
    pairs = [(each, ours[each.launch.number]) for each in narrow if each.launch.number in ours]
    pairs = [(one, other) for one, other in pairs if not np.array_equal(np.sort(one.offsets), np.sort(other.offsets))]
    pairings = [pairing for pair in pairs if (pairing := _pairing(*pair))]
    for kind in pairs[0][0].types if pairings else ():
        firsts = [expected[each.narrow[each.starts][..., None] + np.arange(kind.size)] for each in pairings]
        wholes = [found[each.wide[..., None] + np.arange(kind.size)] for each in pairings]
        # Otherwise the upper lanes have left no trace, and may as well have been dropped.
        has_upper_lanes = not all(map(np.array_equal, firsts, wholes))
        for combine in _ACROSS_WARPS[: (4 - kind.is_float) if has_upper_lanes else 1]:
            yield kind, _relayout(pairings, kind, combine, found)
