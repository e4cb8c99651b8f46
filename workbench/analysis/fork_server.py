"""Starts worker processes by forking them from one server, so that the engine is imported once for all.

multiprocessing's own server needs a real stderr, which Textual takes away, and it imports from the current folder,
which is somebody's repository. This module imports little, so a command can start the server before its own imports.
"""

import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from workbench.forking import run_in_fork

_READ_AS_PYTHON_STARTS = ("PYTHON", "LC_", "LANG", "LD_")


class _Server(NamedTuple):
    """It ends when its socket closes, and its workers end with it."""

    requests: socket.socket
    process: subprocess.Popen[bytes] | None = None


_servers: dict[frozenset[tuple[str, str]], _Server] = {}
_lock = threading.Lock()


def _settings() -> frozenset[tuple[str, str]]:
    return frozenset(pair for pair in os.environ.items() if pair[0].startswith(_READ_AS_PYTHON_STARTS))


def has_hung_up(connection: socket.socket) -> bool:
    hang_up = select.poll()
    hang_up.register(connection, select.POLLHUP)
    return bool(hang_up.poll(0))


def start() -> socket.socket:
    """Returns at once, while the server is still importing."""
    with _lock:
        if (settings := _settings()) not in _servers or has_hung_up(_servers[settings].requests):
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "workbench.analysis.worker", str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    cwd="/",
                    start_new_session=True,
                )
            _servers[settings] = _Server(ours, process)
        return _servers[settings].requests


def start_as_fork(serve: Callable[[socket.socket], None]) -> None:
    """For a process that has imported the engine already."""
    ours, theirs = socket.socketpair()
    with theirs:
        run_in_fork(partial(serve, theirs), theirs.fileno())
    _servers[_settings()] = _Server(ours)  # if there was no fork, it has hung up and is replaced


def new_worker() -> socket.socket:
    """The socket that it serves. If the server has just died, the socket is closed at the other end."""
    ours, theirs = socket.socketpair()
    with theirs, suppress(BrokenPipeError):
        socket.send_fds(start(), [b"w"], [theirs.fileno()])
    return ours
