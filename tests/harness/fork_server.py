"""Starts forking/server.py. Most of a short `hipwb` command, and of a worker's life, is importing the engine."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER = Path(__file__).with_name("forking")


@contextmanager
def serving():
    """Gives the variables that make new processes use the server."""
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        with subprocess.Popen(
            [sys.executable, "-P", FOLDER / "server.py", str(listener.fileno())],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        ):
            listener.close()  # if the server fails, connecting to it must fail too, and not wait
            yield {"HIPWB_TEST_FORK_SERVER": f"{folder}/socket", "PYTHONPATH": str(FOLDER)}
