"""What AMD's GPU targets have."""

import re

# A family of instructions, as builtins, intrinsics and target features spell it; what it is; the targets that have it.
_FEATURES = (
    (r"fp8|bf8", "8-bit float instructions", ("gfx942", "gfx950", "gfx1200")),
    (r"mfma|mai-insts|smfmac", "matrix-core (MFMA) instructions", ("gfx908", "gfx90a", "gfx942")),
    (r"wmma|gfx11-insts", "WMMA instructions", ("gfx1100", "gfx1101", "gfx1102")),
    (r"[suf]dot\d|v_dot|dot\d+-insts", "dot-product instructions", ("gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030")),
    (r"permlane|gfx10-insts|dpp8", "RDNA's lane permutes", ("gfx1030", "gfx1100")),
    (r"atomic[._]fadd|gfx90a-insts", "hardware float atomics", ("gfx90a", "gfx942")),
)
COMMON_TARGETS = ("gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100")
FIRST_RELEASE = {
    "gfx908": "3.0",
    "gfx90a": "4.3",
    "gfx1030": "4.3",
    "gfx1100": "5.5",
    "gfx1101": "5.5",
    "gfx1102": "5.5",
}
FIRST_RELEASE |= {
    "gfx942": "5.7",
    "gfx1150": "6.1",
    "gfx1151": "6.1",
    "gfx1200": "6.3",
    "gfx1201": "6.3",
    "gfx950": "7.0",
}


def feature_in(text: str) -> tuple[str, tuple[str, ...]] | None:
    return next(((what, targets) for pattern, what, targets in _FEATURES if re.search(pattern, text)), None)


def lanes_of(target: str) -> int:
    """In a wavefront, by default."""
    return 32 if re.match(r"gfx1\d(\d\d|-)", target) else 64
