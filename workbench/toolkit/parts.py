"""Cuts a header to what one function needs, by the index that tools/index_headers.py writes."""

import json
import re
from collections.abc import Set
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from workbench.cxx.includes import reach
from workbench.cxx.tokens import mask
from workbench.model import Supply
from workbench.text.paths import join
from workbench.toolkit.supplies import header_text, with_its_includes

INDEX = Path(__file__).with_name("index.json")
# Their functions are independent and called by name, so a port gets only the used ones.
DIVISIBLE = (
    *("address_spaces.h", "atomics.h", "bfloat16_functions.h", "cache_hints.h", "complex_functions.h", "conversions.h"),
    *("half_functions.h", "launch_features.h", "packed_integers.h", "ptx_instructions.h", "rounding.h"),
    *("scalar_conversions.h", "scalar_functions.h", "surfaces.h", "wide_vectors.h"),
    *("blas_calls.h", "cub_utilities.h", "library_versions.h", "random_functions.h", "sparse_calls.h"),
    "host_math.h",
)
# A fix provides these whole, since half of one could be wrong. A native port cuts them to the names in its sources.
CUT_WHEN_NATIVE = (
    *("constants.h", "host_layouts.h", "integers.h", "later_calls.h", "legacy_blas.h", "legacy_launch.h"),
    *("management.h", "runtime_overloads.h", "small_constants.h", "warp.h"),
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
def texts_of(header: str) -> tuple[str, ...]:
    """Of its parts."""
    ends = accumulate((part.size for part in index()[header]), initial=0)
    return tuple(header_text(header)[start:end] for start, end in pairwise(ends))


def words_in(text: str) -> frozenset[str]:
    """Those of the toolkit's namespace also with its name."""
    words = re.findall(r"\w+", code := mask(text))
    inside = words if "namespace hip_compat" in code else re.findall(r"hip_compat::(\w+)", code)
    return frozenset([*words, *(f"hip_compat::{each}" for each in inside)])


def parts_for(header: str, names: Set[str]) -> list[str]:
    """The texts of the parts that code with these names needs, in their order."""
    parts, texts = index()[header], texts_of(header)
    wanted = reach(
        (at for at, part in enumerate(parts) if not part.declares or _is_called(part, names)),
        lambda user: [
            at for at, part in enumerate(parts) if part.declares & (parts[user].uses | words_in(texts[user]))
        ],
    )
    return [texts[at] for at in sorted(wanted)]


def _is_called(part: Part, names: Set[str]) -> bool:
    """A helper's name, such as `lane`, is a use only where the code names its namespace."""
    return (
        bool(part.declares & names) if part.is_public else any(f"hip_compat::{each}" in names for each in part.declares)
    )


def is_cut_from(header: str, text: str) -> bool:
    """False for another release's header, and for one that a person has edited."""
    rest = text.replace("\r\n", "\n")
    for part in texts_of(header):
        rest = rest.removeprefix(part)
    return not rest


@cache
def cut_to(folder: str, header: str, name: str = "") -> tuple[Supply, ...]:
    """What declares the name, and all that this needs. Without a name, the whole header."""
    if header not in DIVISIBLE:
        return with_its_includes(folder, header)
    parts, texts = index()[header], texts_of(header)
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
