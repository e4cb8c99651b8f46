"""Runs shell commands where the toolchain is: here, or behind `docker exec`, `ssh`, `srun` or `chroot`."""

import shlex
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from workbench import jobs
from workbench.errors import WorkbenchError
from workbench.storage.settings import Settings
from workbench.text.file import decode


def _rebase(path: str, pairs: list[tuple[str, str]]) -> str:
    for old, new in sorted(pairs, key=lambda pair: -len(pair[0])):
        if PurePosixPath(path).is_relative_to(old):
            return str(PurePosixPath(new) / PurePosixPath(path).relative_to(old))
    return path


def _outputs_of(process: subprocess.Popen[bytes], timeout: float | None) -> list[bytes]:
    """What has no time limit is slow work, and ends when its job is cancelled."""
    outputs: list[bytes] = []

    def has_ended(seconds: float | None) -> bool:
        with suppress(subprocess.TimeoutExpired):
            outputs.extend(process.communicate(timeout=seconds))
        return bool(outputs)

    try:
        if not (has_ended(timeout) if timeout else jobs.wait_for(has_ended)):
            raise WorkbenchError(f"the toolchain gave no answer in {timeout:.0f} s: check it with `hipwb doctor`")
    except BaseException:
        from workbench.toolchain.descendants import kill_descendants  # psutil is slow to import

        process.send_signal(signal.SIGSTOP)
        kill_descendants(process.pid)
        process.kill()
        raise
    return outputs


@dataclass(frozen=True)
class Launcher:
    words: tuple[str, ...] = ()
    path_map: tuple[tuple[str, str], ...] = ()  # a folder here, and the same folder there
    sysroot: str | None = None  # where the other side's / can be read from here
    is_silent: bool = False  # what it says itself on standard error is dropped

    @classmethod
    def from_settings(cls, settings: Settings) -> "Launcher":
        words = tuple(shlex.split(settings.launcher or ""))
        names = [Path(word).name for word in words]
        after_chroot = words[names.index("chroot") + 1 :] if "chroot" in names else ()
        jail = next((word for word in after_chroot if not word.startswith("-")), None)
        path_map = (*settings.path_map, *([(jail, "/")] if jail else []))
        return cls(words, path_map, settings.sysroot or jail)

    def silenced(self) -> "Launcher":
        """A script's own errors then come on standard output."""
        return replace(self, is_silent=bool(self.words))

    def there(self, path: Path | str) -> str:
        return _rebase(str(path), list(self.path_map))

    def here(self, path: str) -> str:
        return _rebase(path, [(there, here) for here, there in self.path_map])

    def command(self, script: str, folder: Path | None = None, env: Mapping[str, str] | None = None) -> list[str]:
        # Left to itself, hipcc drives nvcc wherever that is installed.
        exports = " ".join(
            f"{name}={shlex.quote(value)}" for name, value in {"HIP_PLATFORM": "amd", **(env or {})}.items()
        )
        if self.words:  # it may pass on a TMPDIR that only this side has
            script = f'[ -d "$TMPDIR" ] || unset TMPDIR\n{script}'
        if self.is_silent:
            script = f"exec 2>&1\n{script}"
        shell = [
            "sh",
            "-c",
            f"cd {shlex.quote(self.there(folder) if folder else '/')} || exit\nexport {exports}\n{script}",
        ]
        if any(Path(word).name == "ssh" for word in self.words):
            shell = [shlex.join(shell)]  # ssh hands its words to one more shell
        silencing = ["sh", "-c", 'exec "$@" 2> /dev/null', "sh"] * self.is_silent
        return [*silencing, *self.words, *shell]

    def run(self, script: str, folder: Path | None = None, timeout: float | None = 120) -> tuple[int, str]:
        """The exit status, and all output.

        Linux shares the cores out by session, so a compiler in the app's own would slow its keys. Only what neither
        a timeout nor a cancel can end stays in the caller's process group, to end with it.

        What the launcher itself says, such as that a job is queued, is given only for a silent failure.
        """
        try:
            process = subprocess.Popen(
                self.command(f"exec 2>&1\n{script}", folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=timeout is not None or jobs.can_be_cancelled(),
                cwd="/",
            )
        except OSError as error:
            raise self.start_failure(error) from None
        with process:
            output, complaints = _outputs_of(process, timeout)
        return process.returncode, decode(output or (complaints if process.returncode else b""))

    def start_failure(self, error: OSError) -> WorkbenchError:
        return WorkbenchError(f"{error.filename} cannot be started ({error.strerror}): check the launcher setting")
