"""Finds the write at which two runs part. Right programs differ in their scratch data too, so this only locates."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.verify.comparing.result import Parting
from workbench.verify.comparing.rounding import Values, are_close, float_types
from workbench.verify.events import TracedLaunch
from workbench.verify.retarget.sites import Site

# As runtime/core/trace.cpp writes and samples them.
_WRITE = np.dtype(
    [("place", "<u8"), ("value", "<u8"), ("block", "<u8"), ("site", "<u4"), ("thread", "<u2"), ("size", "<u2")]
)
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def _writes(launch: TracedLaunch | None, level: int, watched: int) -> dict[int, Values]:
    """By place: those that both runs have sampled."""
    if launch is None:
        return {}
    writes = np.fromfile(launch.file, _WRITE, launch.count, offset=launch.offset)
    if level:
        is_sampled = (writes["place"] * _HASH_FACTOR) >> np.uint64(64 - level) == 0
        writes = writes[is_sampled | (np.uint64(watched) - writes["place"] < writes["size"])]
    return {int(each["place"]): each for each in writes}


def _value(write: Values, site: Site) -> Values:
    dtype = next((each.dtype for each in float_types([site.type])), f"<i{write['size']}")
    return np.array([write["value"]]).view(dtype)[:1]


def _partings(expected: TracedLaunch | None, found: TracedLaunch | None, watched: int) -> Iterator[Parting]:
    """The watched place first, then by their order in the kernel."""
    level = max(each.level for each in (expected, found) if each)
    ours, theirs = _writes(found, level, watched), _writes(expected, level, watched)

    def rank(place: int) -> tuple[bool, bool, int, int]:
        write = ours.get(place, theirs.get(place))
        assert write is not None
        return (
            not 0 <= watched - place < write["size"],
            not (place in ours and place in theirs),
            int(write["site"]),
            place,
        )

    for place in sorted(ours.keys() | theirs.keys(), key=rank):
        launch, write = (found, ours[place]) if place in ours else (expected, theirs[place])
        assert launch is not None
        site = launch.kernel.map.sites[write["site"]]
        one, other = (_value(each[place], site) if place in each else None for each in (theirs, ours))
        if one is not None and other is not None:
            kinds = float_types([site.type])
            is_rounded = kinds and are_close(one, other, kinds[0]).all()
            if is_rounded or theirs[place]["size"] != write["size"] or one.tobytes() == other.tobytes():
                continue
        texts = (None if each is None else str(each[0]) for each in (one, other))
        yield Parting(launch.kernel, site, int(write["block"]), int(write["thread"]), *texts)


def _numbered(launches: Sequence[TracedLaunch]) -> dict[tuple[str, int], TracedLaunch]:
    counts: Counter[str] = Counter()
    numbered = {}
    for each in launches:
        numbered[each.kernel.name, counts[each.kernel.name]] = each
        counts[each.kernel.name] += 1
    return numbered


def first_parting(expected: Sequence[TracedLaunch], found: Sequence[TracedLaunch], watched: int) -> Parting | None:
    """A library's kernel, or one whose results depend on the order of its threads, is named only if no other is."""
    theirs, ours = _numbered(expected), _numbered(found)
    fallback = None
    for key in theirs | ours:
        if parting := next(_partings(theirs.get(key), ours.get(key), watched), None):
            if parting.kernel.location and not parting.kernel.map.depends_on_order:
                return parting
            fallback = fallback or parting
    return fallback
