"""Lets background threads stand back while the screen's thread has work. All share one interpreter lock."""

import io
import selectors
import threading
import time

_LONGEST_WAIT = 0.1  # seconds; the screen's thread may itself be waiting for one of the others
_screen_is_idle = threading.Event()
_screen_is_idle.set()
_deadline = 0.0


class ScreenSelector(selectors.DefaultSelector):
    """For the screen's event loop, which is idle just while it waits here."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        global _deadline
        if timeout == 0:
            return super().select(timeout)
        _screen_is_idle.set()
        ready = super().select(timeout)
        _deadline = time.monotonic() + _LONGEST_WAIT
        _screen_is_idle.clear()
        return ready


def give_way() -> None:
    """Long loops call this every millisecond or so."""
    if not _screen_is_idle.is_set() and threading.current_thread() is not threading.main_thread():
        _screen_is_idle.wait(_deadline - time.monotonic())


class Paced:
    """A stream that gives way at each call, for pickles, which are read and written in frames of 64 KiB."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def read(self, size: int, /) -> bytes:
        give_way()
        return self._stream.read(size)

    def readline(self) -> bytes:
        return self._stream.readline()

    def write(self, data: bytes, /) -> int:
        give_way()
        return self._stream.write(data)
