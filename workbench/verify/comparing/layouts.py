"""Recognises results that hold one value for each warp, and so rightly differ with the width."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from workbench.verify.comparing.rounding import FloatType, Values, are_close, typical_size

_MAX_WARPS = 32  # in a block
_ANY_TYPE = (np.add, np.maximum, np.minimum)
_INTEGERS = ("<i4", "<i8")


def _blank_as_zero(data: Values, unwritten: int) -> Values:
    words = data[: len(data) // 4 * 4].view("<u4")
    return np.where(words == unwritten, np.uint32(0), words)


def _typed(words: Values, dtype: str) -> Values:
    per_value = max(np.dtype(dtype).itemsize // 4, 1)
    return words[: len(words) // per_value * per_value].view(dtype)


def _merged_pairs(narrow: Values, slots: int, combine: Callable[[Values, Values], Values]) -> Iterator[Values]:
    """What blocks of so many slots hold at twice the width: packed, or with their other slots left empty."""
    blocks = narrow.reshape(-1, slots)
    pairs = combine(blocks[:, : slots - 1 : 2], blocks[:, 1::2])
    merged = np.hstack([pairs, blocks[:, -1:]]) if slots % 2 else pairs
    yield merged.ravel()
    yield np.hstack([merged, np.zeros_like(blocks[:, merged.shape[1] :])]).ravel()


def _begins(wide: Values, expected: Values, kind: FloatType | None) -> bool:
    head, rest = wide[: len(expected)], wide[len(expected) :]
    if len(head) < len(expected) or rest.any():
        return False
    return bool((are_close(head, expected, kind, typical_size(expected)) if kind else head == expected).all())


def _views(kinds: Sequence[FloatType]) -> list[tuple[str, FloatType | None]]:
    return [*((each.dtype, each) for each in kinds), *((dtype, None) for dtype in _INTEGERS)]


def follows_width(narrow: Values, wide: Values, unwritten: tuple[int, int], kinds: Sequence[FloatType]) -> bool:
    """Whether each value of 64 lanes is the sum, the largest or the smallest of two of 32. Both are bytes."""
    narrow, wide = _blank_as_zero(narrow, unwritten[0]), _blank_as_zero(wide, unwritten[1])
    for dtype, kind in _views(kinds):
        halves, wholes = _typed(narrow, dtype), _typed(wide, dtype)
        if np.count_nonzero(wholes) >= np.count_nonzero(halves):
            continue
        block_sizes = {len(halves), *(slots for slots in range(2, _MAX_WARPS + 1) if len(halves) % slots == 0)}
        with np.errstate(all="ignore"):
            layouts = (each for slots in block_sizes for how in _ANY_TYPE for each in _merged_pairs(halves, slots, how))
            if any(_begins(wholes, each, kind) for each in layouts):
                return True
    return False


def have_one_total(one: Values, other: Values, unwritten: tuple[int, int], kinds: Sequence[FloatType]) -> bool:
    """As partial sums have, where a grid of another size has made another number of them."""
    one, other = _blank_as_zero(one, unwritten[0]), _blank_as_zero(other, unwritten[1])
    for dtype, kind in _views(kinds):
        parts = _typed(one, dtype), _typed(other, dtype)
        with np.errstate(all="ignore"):
            totals = [each.sum(dtype=np.float64 if kind else np.int64, keepdims=True) for each in parts]
        is_recounted = np.count_nonzero(parts[0]) != np.count_nonzero(parts[1])
        if is_recounted and np.isfinite(totals[0]).all() and _begins(totals[0], totals[1], kind):
            return True
    return False
