"""Runs a function in a copy of this process, which then needs no import of its own."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress


def run_in_fork(work: Callable[[], None], kept_descriptor: int | None = None) -> int | None:
    """The fork's process id. There is no fork beside another thread, since that one may hold a lock.

    The fork has no terminal and none of this process's files, so whoever reads our output does not wait for it.
    """
    if threading.active_count() > 1:
        return None
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        os.chdir("/")
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, kept_descriptor}:
            with suppress(OSError):  # the listing's own is closed already
                os.close(descriptor)
        work()
    finally:
        os._exit(0)
