"""One run of a build command. All its state is in files, so it outlives the app, and any other hipwb can follow it."""

import fcntl
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.toolchain.launcher import Launcher
from workbench.triage.logs.lines import MAX_LOG_BYTES, LogLines

_POLL_SECONDS = 0.03
_GRACE_SECONDS = 2
# Its standard input is the locked file: the lock lasts as long as this shell, and the build does not inherit it.
_KEEPER = 'at=$1; shift; echo $$ > "$at/group"; "$@" < /dev/null; echo $? > "$at/status"'


class BuildProcess:
    def __init__(self, folder: Path, launcher: Launcher) -> None:
        """`folder` is this run's own."""
        self.folder = folder
        self._launcher = launcher
        # A signal does not pass through ssh or docker, so the other side notes which processes are the build's.
        self._group_file = f"${{TMPDIR:-/tmp}}/hipwb-build-{int(folder.name)}"

    def start(self, command: str, place: Path, env: Mapping[str, str]) -> None:
        if self._launcher.words:
            command = f"echo $$ > {self._group_file}; trap 'rm -f {self._group_file}' EXIT\n({command}\n)"
        with (self.folder / "log").open("wb") as log, (self.folder / "running").open("wb") as running:
            fcntl.flock(running, fcntl.LOCK_EX)
            keeper = subprocess.Popen(
                ["sh", "-c", _KEEPER, "hipwb-build", self.folder, *self._launcher.command(command, place, env)],
                stdin=running,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                cwd="/",
            )
        threading.Thread(target=keeper.wait, name="reap build", daemon=True).start()

    @property
    def is_running(self) -> bool:
        try:
            with (self.folder / "running").open("rb") as running:
                fcntl.flock(running, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def _number(self, name: str) -> int | None:
        with suppress(OSError, ValueError):
            return int((self.folder / name).read_text())
        return None

    def follow(self, lines: LogLines, on_lines: Callable[[], None]) -> int | None:
        """Feeds `lines` until the build ends. Returns its exit status, or None if it was cancelled or killed."""
        with (self.folder / "log").open("rb") as log:
            while True:
                was_running = self.is_running
                if log.tell() < MAX_LOG_BYTES and (chunk := log.read(2**18)):
                    lines.feed(chunk)
                    if log.tell() >= MAX_LOG_BYTES:
                        lines.feed(
                            f"\nhipwb: only the first {MAX_LOG_BYTES >> 20} MiB are read of {log.name}\n".encode()
                        )
                    on_lines()
                elif not was_running:
                    lines.finish()
                    on_lines()
                    return self._number("status")
                else:
                    time.sleep(_POLL_SECONDS)

    def cancel(self) -> None:
        """Ends the whole process group, without waiting for it."""
        while self.is_running and self._number("group") is None:  # it has only just begun
            time.sleep(_POLL_SECONDS)
        if self.is_running and (group := self._number("group") or 0) > 1:
            try:
                os.killpg(group, 0)
            except PermissionError:
                raise WorkbenchError("another account started this build, and only that can cancel it") from None
            except ProcessLookupError:
                return
            threading.Thread(target=self._end_group, args=[group], name="cancel build").start()

    def _end_group(self, group: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(group, signal.SIGSTOP)  # so that it notes no exit status
            if self._launcher.words:
                with suppress(WorkbenchError):
                    self._launcher.run(f"kill -TERM -$(cat {self._group_file}); rm -f {self._group_file}", timeout=10)
            os.killpg(group, signal.SIGTERM)
            os.kill(group, signal.SIGKILL)
            deadline = time.monotonic() + _GRACE_SECONDS
            while time.monotonic() < deadline:
                os.killpg(group, 0)
                time.sleep(_POLL_SECONDS)
            os.killpg(group, signal.SIGKILL)
