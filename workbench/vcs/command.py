"""Runs git."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import IO

from workbench.errors import WorkbenchError
from workbench.text.file import decode, encode

# A file-system monitor is a program named in the repository's configuration, and looking must run none.
_GIT = ("git", "-c", "core.fsmonitor=false")
_QUIET_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
_IN_ENGLISH = {"LANGUAGE": "C", "LC_ALL": "C"}


class GitError(WorkbenchError):
    def __init__(self, command: str, output: str) -> None:
        self.output = output
        lines = [line.strip() for line in output.splitlines() if line.strip() and not line.startswith("hint:")]
        self.reason = next((line for line in lines if line.startswith(("error:", "fatal:"))), "".join(lines[-1:]))
        super().__init__(f"git {command} failed: {self.reason or 'it gave no reason'}")


def run_git(
    folder: Path,
    *words: str,
    stdin: str | IO[bytes] = "",
    env: Mapping[str, str] | None = None,
    held: Sequence[int] = (),
) -> str:
    """`held` are file descriptors for git to inherit.

    An interrupt neither kills git nor cuts its input short, so it leaves no lock and no half of a change behind.
    """
    with ExitStack() as files:
        if stdin and isinstance(stdin, str):
            text, stdin = stdin, files.enter_context(tempfile.TemporaryFile())
            stdin.write(encode(text))
            stdin.seek(0)
        try:
            process = subprocess.Popen(
                [*_GIT, "-C", folder, *words],
                stdin=subprocess.DEVNULL if isinstance(stdin, str) else stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **_IN_ENGLISH, **_QUIET_ENVIRONMENT, **(env or {})},
                pass_fds=held,
            )
        except FileNotFoundError:
            raise WorkbenchError("git is not installed: install it (sudo apt-get install git)") from None
        output, complaints = files.enter_context(process).communicate()
    if process.returncode:
        raise GitError(words[0], decode(output + complaints))
    return decode(output)


def nul_separated(output: str) -> list[str]:
    return output.split("\0")[:-1]


@lru_cache(maxsize=2)
def by_path(listing: str) -> dict[str, str]:
    """For rows of fields, a tab and a path. A run of commits asks about the same two listings many times."""
    return {path: fields for fields, _, path in (row.partition("\t") for row in nul_separated(listing))}


def nul_terminated(items: Iterable[str]) -> str:
    return "".join(f"{item}\0" for item in items)


def with_settings(settings: Mapping[str, str]) -> dict[str, str]:
    """An environment in which git, and any git that it starts, has more settings."""
    more = " ".join(f"'{name}={value}'" for name, value in settings.items())
    return {"GIT_CONFIG_PARAMETERS": f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} {more}".strip()}


def create_repository(folder: Path, message: str) -> None:
    """Makes a throw-away repository of a folder, with a placeholder identity if the user has none."""
    run_git(folder, "init", "--quiet", "--initial-branch=main")
    for key, value in (("user.name", "HIP Workbench demo"), ("user.email", "demo@example.com")):
        if not run_git(folder, "config", "--default=", "--get", key).strip():
            run_git(folder, "config", key, value)
    run_git(folder, "add", "--all")
    run_git(folder, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", message)
