"""Starts worker processes by forking them from one server, so that the engine is imported once for all.

multiprocessing's own server needs a real stderr, which Textual takes away, and it imports from the current folder,
which is somebody's repository. This module imports little, so a command can start the server before its own imports.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress

_READ_AS_PYTHON_STARTS = ("PYTHON", "LC_", "LANG", "LD_")


class _Server:
    """It ends when its socket closes, and its workers end with it."""

    def __init__(self) -> None:
        self.requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "workbench.analysis.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )


_servers: dict[frozenset[tuple[str, str]], _Server] = {}
_lock = threading.Lock()


def start() -> socket.socket:
    """Returns at once, while the server is still importing."""
    settings = frozenset(pair for pair in os.environ.items() if pair[0].startswith(_READ_AS_PYTHON_STARTS))
    with _lock:
        if settings not in _servers or _servers[settings].process.poll() is not None:
            _servers[settings] = _Server()
        return _servers[settings].requests


def new_worker() -> socket.socket:
    """The socket that it serves. If the server has just died, the socket is closed at the other end."""
    ours, theirs = socket.socketpair()
    with theirs, suppress(BrokenPipeError):
        socket.send_fds(start(), [b"w"], [theirs.fileno()])
    return ours
