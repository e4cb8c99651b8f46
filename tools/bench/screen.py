"""The app in a terminal: its start, its keys under load, and the bytes that it sends."""

import random
import shlex
import sys
import time
from collections.abc import Iterator
from statistics import median, quantiles

from tools.bench.corpus import forget, generate
from tools.bench.programs import HIPWB, Terminal
from tools.bench.table import Bench, Row, duration, ratio_row

_EMPTY_APP = "from textual.app import App\nApp().run()"
_LIST_APP = """
from textual.app import App
from textual.widgets import Label, ListItem, ListView
class Rows(App):
    def compose(self):
        yield ListView(*(ListItem(Label(f"row {number}")) for number in range(10)))
Rows().run()
"""
# A million lines in about twenty seconds: commands, warnings with their excerpts, and now and then an error.
_NOISY_BUILD = r"""
import time
for burst in range(1000):
    source = f"program{burst % 200:04}/part{burst % 10}.cu"
    warning = f"{source}:%d:7: warning: unused variable 'x' [-Wunused-variable]\n   20 |   float x = 0;\n      |   ^\n"
    print("".join(f"hipcc -O3 --offload-arch=gfx90a -c {source}\n" + warning % line for line in range(1, 251)), end="")
    if burst % 50 == 0:
        print(f"{source}:9:3: error: use of undeclared identifier 'lost{burst}'")
    time.sleep(0.02)
time.sleep(600)
"""
_PAINTED = r"\x1b\[\d+;\d+H {20}"  # a blank row, put in its place
_STARTS = 7
_KEYS = 200
_MAX_MOVE_BYTES = 16_000


def start(bench: Bench) -> Iterator[Row]:
    empty, usable, listed = [], [], []
    for _ in range(_STARTS):
        forget(bench.cache)
        with Terminal([sys.executable, "-c", _EMPTY_APP], bench.scratch) as terminal:
            terminal.until(_PAINTED)
            empty.append(time.perf_counter() - terminal.began)
        with Terminal([HIPWB], bench.repository, bench.memory) as terminal:
            terminal.until("q quit")
            usable.append(time.perf_counter() - terminal.began)
            terminal.until(r"\b1 of \d|No findings")
            listed.append(time.perf_counter() - terminal.began)
        time.sleep(1.5)  # for its workers to end
    yield ratio_row("first screen, taking keys", median(usable), "an empty Textual app", median(empty), 1.5)
    yield Row("first findings on it, cold", duration(median(listed)))


def _slow_key(terminal: Terminal, *, is_counted: bool) -> float:
    """The 95th percentile, walking down nine rows and up again.

    The workbench sends its log all the time, so there the answer to a key is the list's new "N of M".
    """
    chance, row, seconds = random.Random(1), "", []
    for number in range(_KEYS):
        terminal.bytes_within(chance.uniform(0.05, 0.12))
        began = time.perf_counter()
        terminal.press("\x1b[B" if number // 9 % 2 == 0 else "\x1b[A")
        row = terminal.until(rf"━ (?!{row} )([\d,]+) of \d" if is_counted else r"row (\d)")[1].decode()
        seconds.append(time.perf_counter() - began)
    return quantiles(seconds, n=20)[-1]


def keys(bench: Bench) -> Iterator[Row]:
    root = generate(bench.scratch / "findings", projects=200, units=10, size=0, findings=50)
    with Terminal([sys.executable, "-c", _LIST_APP], root) as terminal:
        terminal.until("row 9")
        terminal.bytes_within(1)
        plain = _slow_key(terminal, is_counted=False)
    build = shlex.join([sys.executable, "-u", "-c", _NOISY_BUILD])
    options = ["--style", "convert", "--arch", "gfx90a", "--yes", "--build-command", build]
    with Terminal([HIPWB, *options], root, bench.memory) as terminal:
        found = terminal.until(r"parsing \d+/\d+\W+(1\d\d,\d\d\d) left")[1].decode()
        terminal.press("v", "by file")
        terminal.press("lb", "building")
        (root / "program0000/Makefile").touch()  # the token pass starts over, beside libclang's
        try:
            loaded = _slow_key(terminal, is_counted=True)
        finally:
            terminal.press("x", "cancelled")
    what = f"key to repaint, 95th percentile: {found} findings, analysis, a log of a million lines"
    yield ratio_row(what, loaded, "a ten-row ListView", plain, 3)


def traffic(bench: Bench) -> Iterator[Row]:
    with Terminal([HIPWB], bench.project, bench.memory) as terminal:
        terminal.until("analysed")
        terminal.bytes_within(2)
        idle, moves = terminal.bytes_within(10), []
        for key in "j" * 20 + "vjl" + "j" * 30:
            terminal.press(key)
            sent = terminal.bytes_within(0.4)
            moves += [sent] * (key == "j")
    yield Row("bytes to a 120x40 terminal in 10 idle seconds", f"{idle}", "", "none", idle == 0)
    measured = f"{max(moves) / 1000:.1f} kB"
    yield Row(f"for a cursor move, the most of {len(moves)}", measured, "", "under 16 kB", max(moves) < _MAX_MOVE_BYTES)
