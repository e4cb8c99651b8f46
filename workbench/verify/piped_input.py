"""Gives every run the input that was piped to the workbench, which can be read only once and may never end."""

import os
import shlex
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

MAX_INPUT_BYTES = 256 * 2**20
CUT_MARK = "input-cut"  # in the folder of a run that has read up to the limit

# A shell function. It prints the file as that grows, until the second file says why it has stopped.
_FEED = """\
feed() {{
  sent=0 ending=
  while [ -z "$ending" ]; do
    ending=$(cat {file}.ending) size=$(wc -c < {file})
    tail -c +$((sent + 1)) {file} | head -c $((size - sent)) || return
    [ "$ending" ] || {{ sent=$size; sleep 0.05; }}
  done
  [ "$ending" = whole ] || : > "$HIPWB_FOLDER/{mark}"
}}
"""


def _copy(descriptor: int, file: BinaryIO, ending: BinaryIO) -> None:
    with file, ending:
        with suppress(OSError):
            while file.tell() <= MAX_INPUT_BYTES:
                if not (chunk := os.read(descriptor, 2**20)):
                    ending.write(b"whole")
                    return
                file.write(chunk)
        ending.write(b"cut")


def start_keeping(descriptor: int, file: Path) -> None:
    streams = [each.open("wb", buffering=0) for each in (file, file.with_suffix(".ending"))]
    threading.Thread(target=_copy, args=[descriptor, *streams], name="keep input", daemon=True).start()


def feed_function(file: str) -> str:
    return _FEED.format(file=shlex.quote(file), mark=CUT_MARK)
