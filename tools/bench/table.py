"""One line of the benchmark's result, and the table of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.bench.programs import Memory


@dataclass(frozen=True)
class Bench:
    """What every measurement is given."""

    scratch: Path
    cache: Path
    repository: Path
    project: Path  # a smaller one, which builds once it is ported
    memory: Memory
    hipify: str | None


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    yardstick: str = ""
    limit: str = ""
    holds: bool | None = None  # None where there is no limit, or nothing could be measured


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def ratio_row(what: str, seconds: float, yardstick: str, its_seconds: float, limit: float) -> Row:
    ratio = seconds / its_seconds
    against = f"{duration(its_seconds)}, {yardstick}"
    return Row(what, duration(seconds), against, f"ratio {ratio:.2f}, at most {limit:.3g}", ratio <= limit)


def as_markdown(rows: Sequence[Row]) -> str:
    verdicts = {True: "yes", False: "NO", None: ""}
    cells = [("what", "measured", "yardstick", "limit", "holds")]
    cells += ((row.what, row.measured, row.yardstick, row.limit, verdicts[row.holds]) for row in rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells]
    return "\n".join([lines[0], "|" + "|".join("-" * (width + 2) for width in widths) + "|", *lines[1:]])
