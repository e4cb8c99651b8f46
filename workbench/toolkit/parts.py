"""Cuts a header to what one function needs, by the index that tools/index_headers.py writes."""

import json
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from workbench.cxx.includes import reach
from workbench.model import Supply
from workbench.text.paths import join
from workbench.toolkit.supplies import header_text, with_its_includes

INDEX = Path(__file__).with_name("index.json")
# Their functions are independent and called by name, so a port gets only the used ones.
DIVISIBLE = (
    *("address_spaces.h", "atomics.h", "bfloat16_functions.h", "cache_hints.h", "complex_functions.h", "conversions.h"),
    *("half_functions.h", "launch_features.h", "packed_integers.h", "ptx_instructions.h", "rounding.h"),
    *("scalar_conversions.h", "scalar_functions.h", "surfaces.h", "wide_vectors.h"),
)


class Part(NamedTuple):
    size: int  # of whole lines, with the comment before them and the blank lines after
    declares: frozenset[str] = frozenset()  # none for guards and namespaces, which are never cut
    uses: frozenset[str] = frozenset()
    included: str = ""  # another header, which is included only where a name of it is used
    is_public: bool = False  # it has CUDA's names, and not helpers


def operators_of(type: str) -> str:
    """A name for them that no code uses, so that they are provided only on request."""
    return f"operators of {type}"


@cache
def index() -> dict[str, list[Part]]:
    return {
        header: [Part(size, frozenset(declares), frozenset(uses), *rest) for size, declares, uses, *rest in rows]
        for header, rows in json.loads(INDEX.read_bytes()).items()
    }


@cache
def cut_to(folder: str, header: str, name: str = "") -> tuple[Supply, ...]:
    """What declares the name, and all that this needs. Without a name, the whole header."""
    if header not in DIVISIBLE:
        return with_its_includes(folder, header)
    parts, whole = index()[header], header_text(header)
    texts = tuple(whole[start:end] for start, end in pairwise(accumulate((part.size for part in parts), initial=0)))
    declaring = [at for at, part in enumerate(parts) if part.declares]
    wanted = reach(
        [at for at in declaring if name in parts[at].declares] or declaring,
        lambda user: [at for at in declaring if parts[at].declares & parts[user].uses],
    )
    seed = "".join(text for text, part in zip(texts, parts, strict=True) if not part.declares)
    supplies = [Supply(join(folder, header), seed, texts[at].rstrip("\n"), texts) for at in wanted]
    used = frozenset[str]().union(*(parts[at].uses for at in wanted))
    for part in (parts[at] for at in wanted if parts[at].included):
        supplies += (supply for each in sorted(part.declares & used) for supply in cut_to(folder, part.included, each))
    return tuple(dict.fromkeys(supplies))
