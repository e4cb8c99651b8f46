"""Finds the write at which two runs part. Right programs differ in their scratch data too, so this only locates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.emulator.retarget.sites import Site
from workbench.verify.comparing.numbers import Values, number_types
from workbench.verify.comparing.result import Parting
from workbench.verify.events import TracedLaunch

# As runtime/core/trace.cpp writes and samples them.
_WRITE = np.dtype(
    [("place", "<u8"), ("value", "<u8"), ("block", "<u8"), ("site", "<u4"), ("thread", "<u2"), ("size", "<u2")]
)
_AS_FLOATS = {"i32": "float", "i64": "double"}  # the optimiser stores floats as integers where it only moves them
_CLOSENESS = {"half": 2**-8, "float": 1e-4, "double": 1e-9}  # a write that is nearer than this is not blamed
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def writes_of(launch: TracedLaunch) -> Values:
    return np.fromfile(launch.file, _WRITE, launch.count, offset=launch.offset)


def _is_watched(writes: Values, watched: int) -> Values:
    return np.asarray(np.uint64(watched) - writes["place"] < writes["size"])


def _writes(launch: TracedLaunch | None, level: int, watched: int) -> Values:
    """Those that both runs have sampled."""
    writes = writes_of(launch) if launch else np.zeros(0, _WRITE)
    if not level:
        return writes
    is_sampled = (writes["place"] * _HASH_FACTOR) >> np.uint64(64 - level) == 0
    return np.asarray(writes[is_sampled | _is_watched(writes, watched)])


def _values(writes: Values, site: Site) -> Values:
    """Of writes from one site."""
    dtype = np.dtype(
        next((each.dtype for each in number_types([site.type]) if each.is_float), f"<i{writes['size'][0]}")
    )
    return np.ascontiguousarray(writes["value"]).view(dtype)[:: 8 // dtype.itemsize]


def _are_unlike(theirs: Values, ours: Values, sites: Sequence[Site]) -> Values:
    """For each pair of writes to one place."""
    are_unlike = (theirs["value"] != ours["value"]) & (theirs["size"] == ours["size"])
    for index in np.unique(ours["site"][are_unlike]):
        site = replace(sites[index], type=_AS_FLOATS.get(sites[index].type, sites[index].type))
        if site.type in _CLOSENESS:
            chosen = are_unlike & (ours["site"] == index)
            one, other = (_values(each[chosen], site) for each in (theirs, ours))
            with np.errstate(all="ignore"):
                are_close = np.isclose(one, other, _CLOSENESS[site.type], 0, equal_nan=True)
            are_unlike[chosen] = ~are_close | (np.abs(one) < number_types([site.type])[0].smallest)
    return np.asarray(are_unlike)


def _candidates(
    launch: TracedLaunch | None, theirs: Values | None, ours: Values | None, watched: int
) -> Iterator[tuple[bool, Parting]]:
    """The best of these writes, which are `launch`'s unless both runs have them, and whether it is the watched one."""
    writes = theirs if ours is None else ours
    if launch and writes is not None and len(writes):
        is_watched = _is_watched(writes, watched)
        best = np.lexsort((writes["place"], writes["site"], ~is_watched))[:1]
        write = writes[best[0]]
        site = launch.kernel.map.sites[write["site"]]
        texts = (None if each is None else str(_values(each[best], site)[0]) for each in (theirs, ours))
        yield bool(is_watched[best[0]]), Parting(launch.kernel, site, int(write["block"]), int(write["thread"]), *texts)


def _parting(expected: TracedLaunch | None, found: TracedLaunch | None, watched: int) -> Parting | None:
    """At the watched place, or else where both runs write, or else where only one does."""
    level = max(each.level for each in (expected, found) if each)
    theirs, ours = _writes(expected, level, watched), _writes(found, level, watched)
    _, in_theirs, in_ours = np.intersect1d(theirs["place"], ours["place"], assume_unique=True, return_indices=True)
    are_unlike = _are_unlike(theirs[in_theirs], ours[in_ours], found.kernel.map.sites if found else ())
    candidates = [
        *_candidates(found, theirs[in_theirs[are_unlike]], ours[in_ours[are_unlike]], watched),
        *_candidates(found, None, np.delete(ours, in_ours), watched),
        *_candidates(expected, np.delete(theirs, in_theirs), None, watched),
    ]
    return max(candidates, key=lambda each: each[0])[1] if candidates else None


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
        if parting := _parting(theirs.get(key), ours.get(key), watched):
            if parting.kernel.location and not parting.kernel.map.depends_on_order:
                return parting
            fallback = fallback or parting
    return fallback
