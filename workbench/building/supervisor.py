"""The process that runs one build, and outlives the app: it keeps the log within its limit, and ends all on a cancel.

Its one argument is a `Job` as JSON. Its standard input is the locked file that says that the build is running.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

TAIL_BYTES = 2**20

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.03
_SECONDS_FOR_LAST_OUTPUT = 1  # a server that the build has started may keep the pipe open
_SECONDS_FOR_THE_OTHER_SIDE = 10


class Job(NamedTuple):
    folder: str
    command: list[str]
    cancel_command: list[str]  # for a build behind a launcher, which a signal does not pass through
    max_log_bytes: int
    prefix: str  # of the paths in the copy. Without it, they are the user's own


class _Log:
    """Past the limit only the end is kept, where the errors usually are."""

    def __init__(self, file: BinaryIO, max_bytes: int, prefix: bytes) -> None:
        self._prefix = prefix
        self._file = file
        self._room = max_bytes - 2 * TAIL_BYTES
        self._overflow = 0
        self._tail = b""

    def copy_from(self, pipe: int) -> None:
        held = b""  # it may be the start of the prefix
        while chunk := os.read(pipe, TAIL_BYTES):
            text = (held + chunk).replace(self._prefix, b"")
            sizes = range(min(len(self._prefix) - 1, len(text)), 0, -1)
            end = len(text) - next((size for size in sizes if text.endswith(self._prefix[:size])), 0)
            self._keep(text[:end])
            held = text[end:]
        self._keep(held)

    def _keep(self, chunk: bytes) -> None:
        kept, rest = chunk[: self._room], chunk[self._room :]
        self._room -= len(kept)
        with suppress(OSError):  # a full disk must not block the build
            self._file.write(kept)
        self._overflow += len(rest)
        self._tail = (self._tail + rest)[-TAIL_BYTES:]

    def finish(self) -> None:
        if left_out := self._overflow - len(self._tail):
            self._file.write(f"\nhipwb: the log is over its limit, and {left_out:,} bytes are left out here\n".encode())
        self._file.write(self._tail)


def _end_descendants() -> None:
    """As their subreaper, this process inherits even those that have left its group or session."""
    import psutil  # slow to import, and seldom needed

    deadline, warned = time.monotonic() + _GRACE_SECONDS, set()
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                if time.monotonic() > deadline:
                    process.kill()
                elif process not in warned:
                    process.terminate()
        warned.update(descendants)
        time.sleep(_POLL_SECONDS)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if time.monotonic() > deadline + _GRACE_SECONDS:
            return  # what is left belongs to another account, or is stuck in the kernel


def _exit_status(command: int) -> int:
    """As a shell gives it. Orphans are reaped on the way."""
    while (ended := os.wait())[0] != command:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _run(job: Job, log: _Log) -> int:
    output, into_output = os.pipe()
    copying = threading.Thread(target=log.copy_from, args=[output], daemon=True)
    copying.start()
    try:
        command = subprocess.Popen(job.command, stdin=subprocess.DEVNULL, stdout=into_output, stderr=into_output)
    except OSError as error:
        print(f"hipwb: {job.command[0]} cannot be started ({error.strerror}): check the launcher setting", flush=True)
        return 127
    os.close(into_output)
    status = _exit_status(command.pid)
    copying.join(_SECONDS_FOR_LAST_OUTPUT)
    return status


def supervise(job: Job) -> None:
    import ctypes  # slow to import, and the app imports this module for `Job` alone

    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    output = open(sys.stdout.fileno(), "wb", buffering=0, closefd=False)  # noqa: SIM115
    log = _Log(output, job.max_log_bytes, os.fsencode(job.prefix))
    try:
        Path(job.folder, "group").write_text(str(os.getpid()))
        status = _run(job, log)
        log.finish()
        Path(job.folder, "status").write_text(str(status))
    except KeyboardInterrupt:  # a cancelled build has no status
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(OSError, subprocess.TimeoutExpired):
            if job.cancel_command:
                subprocess.run(
                    job.cancel_command,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_SECONDS_FOR_THE_OTHER_SIDE,
                )
        _end_descendants()


if __name__ == "__main__":
    supervise(Job(*json.loads(sys.argv[1])))
