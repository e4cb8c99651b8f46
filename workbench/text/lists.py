"""Lists in a sentence."""

from collections.abc import Sequence


def named(names: Sequence[str], at_most: int = 6) -> str:
    return ", ".join(names[:at_most]) + f" and {len(names) - at_most} more" * (len(names) > at_most)
