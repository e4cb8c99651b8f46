"""Feeds the log reader mutated logs, and stops at the first that breaks or stalls it.

    python -m tools.fuzz_logs SECONDS [LOG...]

The logs in tests/triage/logs/samples are always among the seeds. A failing input is saved as fuzz-failure.log.
"""

import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from workbench.cxx.tree import Tree
from workbench.rules.api.build_error import BuildError
from workbench.triage.logs.lines import log_lines
from workbench.triage.logs.locating import Locator
from workbench.triage.logs.placing import place_errors
from workbench.triage.logs.reading import read_log

SEEDS = Path(__file__).parent.parent / "tests" / "triage" / "logs" / "samples"
# Processor time that counts as a stall: a fixed tolerance, and more for each line.
STALL_SECONDS, SECONDS_PER_LINE = 1.5, 50e-6
MAX_INPUT = 300_000
_TRACKED = ("Makefile", "CMakeLists.txt", "setup.py", "main.cu", "src/a/kernels.cuh", "src/b/kernels.cuh", "cuda/op.cu")
_PIECES = [
    b"\0",
    b"\r",
    b"\n",
    b"\x1b[",
    b"\x1b]",
    b"\xff",
    b":",
    b"(",
    b"'",
    b'"',
    b" ",
    b"\t",
    b"../",
    b"\\",
    b"9" * 30,
]


def mutated(seeds: Sequence[bytes], chance: random.Random) -> bytes:
    data = chance.choice(seeds)
    for _ in range(chance.randint(1, 8)):
        at = chance.randint(0, len(data))
        end = min(at + chance.choice((1, 2, 5, 20, 200)), len(data))
        other = chance.choice(seeds)
        lines = data.split(b"\n") + other.split(b"\n")
        data = chance.choices(
            [
                data[:at] + data[end:],
                data[at:],
                data[:at],
                data[:at] + chance.choice(_PIECES) + data[at:],
                data[:at] + chance.randbytes(chance.choice((1, 8, 2000))) + data[end:],
                data[:at] + other[chance.randint(0, len(other)) :],
                b"\n".join(chance.sample(lines, len(lines))),
                # Long runs of what a pattern half matches are what makes it backtrack.
                data[:at] + data[at:end] * (100_000 // max(end - at, 1)) + data[end:],
            ],
            weights=(5, 2, 2, 8, 4, 4, 2, 1),
        )[0][:MAX_INPUT]
    return data


def read_and_place(data: bytes) -> list[BuildError]:
    lines = log_lines(data)
    locator = Locator(Tree(Path("/project"), _TRACKED), ("/project",), "", lambda _: "int a;\n" * 50, {})
    errors = place_errors(read_log(lines), locator)
    for error in errors:
        assert all(0 <= line < len(lines) for line in error.log_lines)
        assert error.location is None or error.location.path in _TRACKED
    return errors


def main(seconds: float, *extra_seeds: Path) -> None:
    seeds = [path.read_bytes() for path in (*sorted(SEEDS.iterdir()), *extra_seeds)]
    chance, deadline = random.Random(), time.monotonic() + seconds
    runs, slowest = 0, 0.0
    while time.monotonic() < deadline:
        data, began = mutated(seeds, chance), time.process_time()
        try:
            read_and_place(data)
            took = time.process_time() - began
            runs, slowest = runs + 1, max(slowest, took)
            assert took < STALL_SECONDS + SECONDS_PER_LINE * len(data.splitlines()), f"one input took {took:.1f} s"
        except BaseException:
            Path("fuzz-failure.log").write_bytes(data)
            raise
    print(
        f"{runs:,} inputs in {seconds:.0f} s ({time.process_time():.0f} s of processor time); "
        f"the slowest took {slowest:.2f} s"
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(float(sys.argv[1]), *map(Path, sys.argv[2:]))
