"""Programs under measurement: their time, their memory, and what they send to a terminal."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

HIPWB = str(Path(sys.executable).with_name("hipwb"))
PATIENCE = int(os.environ.get("PATIENCE", 300))  # seconds
_STYLE = re.compile(rb"\x1b\[[\d;]*m")
Words = Sequence[str | Path]


class Memory:
    """The peaks of all watched programs, in MB, by the kernel's own high-water marks."""

    def __init__(self) -> None:
        self.app = self.worker = 0.0
        self.workers = 0

    def watch(self, process: subprocess.Popen[bytes]) -> None:
        def look() -> None:
            while process.returncode is None:
                with suppress(OSError):  # a process has just ended
                    self._note(Path(f"/proc/{process.pid}"))
                time.sleep(0.1)

        threading.Thread(target=look, daemon=True).start()

    def _note(self, folder: Path) -> None:
        self.app = max(self.app, _peak(folder))
        servers = [each for each in _children(folder) if _is_fork_server(each, folder)]
        workers = [each for server in servers for each in _children(server)]
        self.workers, self.worker = max(self.workers, len(workers)), max([self.worker, *map(_peak, workers)])


def _is_fork_server(child: Path, parent: Path) -> bool:
    command = (child / "cmdline").read_bytes()
    return b"analysis.worker" in command or command == (parent / "cmdline").read_bytes()


def _children(folder: Path) -> list[Path]:
    return [Path("/proc", each) for file in folder.glob("task/*/children") for each in file.read_text().split()]


def _peak(folder: Path) -> float:
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", (folder / "status").read_text()))) * 1024 / 1e6


def for_amd_on_all_cores(*words: str) -> list[str]:
    return ["env", "HIP_PLATFORM=amd", f"MAKEFLAGS=-j{len(os.sched_getaffinity(0))}", *words]


def seconds_of(words: Words, folder: Path, memory: Memory | None = None) -> float:
    began = time.perf_counter()
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if memory:
        memory.watch(process)
    complaint = process.communicate()[1]
    if process.returncode:
        raise SystemExit(f"{words[0]} failed in {folder}:\n{complaint.decode(errors='replace')[-2000:]}")
    return time.perf_counter() - began


class Terminal:
    """A pseudo-terminal."""

    def __init__(
        self, words: Words, folder: Path, memory: Memory | None = None, size: tuple[int, int] = (120, 40)
    ) -> None:
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.began = time.perf_counter()
        environment = {**os.environ, "TERM": "xterm-256color"}
        self._process = subprocess.Popen(
            words, cwd=folder, env=environment, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
        )
        os.close(theirs)
        if memory:
            memory.watch(self._process)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._ours)

    def read(self, timeout: float) -> bytes:
        return os.read(self._ours, 2**16) if select.select([self._ours], [], [], max(timeout, 0))[0] else b""

    def until(self, pattern: str) -> re.Match[bytes]:
        """Waits for text that is sent from now on."""
        received, deadline = b"", time.monotonic() + PATIENCE
        while not (found := re.search(pattern.encode(), _STYLE.sub(b"", received))):
            if time.monotonic() > deadline:
                raise SystemExit(f"waited in vain for {pattern!r}")
            received = received[-300:] + self.read(1)
        return found

    def bytes_within(self, seconds: float) -> int:
        total, deadline = 0, time.monotonic() + seconds
        while time.monotonic() < deadline:
            total += len(self.read(deadline - time.monotonic()))
        return total

    def send(self, keys: str) -> None:
        os.write(self._ours, keys.encode())

    def press(self, keys: str, then: str = "") -> float:
        """The seconds until that text is sent."""
        began = time.perf_counter()
        self.send(keys)
        self.until(then)
        return time.perf_counter() - began
