"""One run of a build command, whose output goes to a file and is read back as it grows."""

import os
import secrets
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from workbench.build.log import LogLines
from workbench.errors import WorkbenchError
from workbench.toolchain.launcher import Launcher

_POLL_SECONDS = 0.03
_GRACE_SECONDS = 2


class BuildProcess:
    def __init__(self, command: str, folder: Path, launcher: Launcher, env: Mapping[str, str], log_path: Path) -> None:
        self.cancelled = False
        self._launcher = launcher
        self._log_path = log_path
        # A signal does not pass through ssh or docker, so the other side notes which processes are the build's.
        self._group_file = f"${{TMPDIR:-/tmp}}/hipwb-build-{secrets.token_hex(8)}"
        if launcher.words:
            command = f"echo $$ > {self._group_file}; trap 'rm -f {self._group_file}' EXIT\n({command}\n)"
        with log_path.open("wb") as log:
            try:
                self._process = subprocess.Popen(
                    launcher.command(command, folder, env),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                    cwd="/",
                )
            except OSError as error:
                raise launcher.start_failure(error) from None

    def follow(self, lines: LogLines, on_lines: Callable[[], None]) -> int:
        """Feeds `lines` until the build ends, and returns its exit status."""
        with self._log_path.open("rb") as log:
            while True:
                status = self._process.poll()
                if chunk := log.read(2**18):
                    lines.feed(chunk)
                    on_lines()
                elif status is not None:
                    lines.finish()
                    on_lines()
                    return status
                else:
                    with suppress(subprocess.TimeoutExpired):
                        self._process.wait(_POLL_SECONDS)

    def cancel(self) -> None:
        """Ends the whole process group, without waiting for it."""
        if self._process.poll() is None and not self.cancelled:
            self.cancelled = True
            threading.Thread(target=self._end_group, name="cancel build").start()

    def _end_group(self) -> None:
        if self._launcher.words:
            with suppress(WorkbenchError):
                self._launcher.run(f"kill -TERM -$(cat {self._group_file}); rm -f {self._group_file}", timeout=10)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            os.killpg(self._process.pid, signal.SIGKILL)
