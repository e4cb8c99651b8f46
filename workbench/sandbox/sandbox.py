"""A copy of the repository, the confined commands that run in it, and what they have written."""

import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.sandbox.confinement import Confinement, confinement_of
from workbench.sandbox.contents import Contents
from workbench.sandbox.copy import Copy, Stamp, remove, stamps_under
from workbench.storage import cache
from workbench.text.file import decode, encode
from workbench.toolchain.launcher import Launcher

# Tools that would write beside what they read, or in the user's home.
_QUIET_TOOLS = {"PYTHONDONTWRITEBYTECODE": "1", "GIT_OPTIONAL_LOCKS": "0", "CUDA_CACHE_DISABLE": "1"}
_CACHES = ("CCACHE_DIR", "CCACHE_TEMPDIR", "SCCACHE_DIR", "AMD_COMGR_CACHE_DIR", "TORCH_EXTENSIONS_DIR")

FIXED_DATE = 979516800  # 15 January 2001
# The second form is for options that name a time of their own.
_DATE = f'#!/bin/sh\ncommand -p date -d @{FIXED_DATE} "$@" 2> /dev/null || command -p date "$@"\n'


def refusal_of(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - 1} more" * (len(paths) > 1)
    return f"a write to {paths[0]}{more}, outside the copy, was refused: the setting `writable` can allow its folder"


@dataclass(frozen=True)
class Sandboxes:
    """Where one repository's sandboxes are made, and what they may change. Worker processes are given one."""

    repository: Path
    home: Path  # the toolchain can see this, and the next
    shared_home: Path  # for what serves every repository
    launcher: Launcher
    writable: tuple[Path, ...] = ()
    clang: str = "clang"

    @property
    def confinement(self) -> Confinement:
        return confinement_of(self.launcher, self.shared_home, self.clang)

    def without_writable(self) -> "Sandboxes":
        return replace(self, writable=())

    def without_launcher(self) -> "Sandboxes":
        return replace(self, launcher=Launcher())

    def kept(self, name: str) -> "Sandbox":
        return Sandbox(self, self.home / name)

    @contextmanager
    def temporary(self, contents: Contents) -> Iterator["Sandbox"]:
        self.home.mkdir(parents=True, exist_ok=True)
        sandbox = Sandbox(self, Path(tempfile.mkdtemp(prefix="hipwb-scratch-", dir=self.home)))
        try:
            sandbox.fill(contents)
            yield sandbox
        finally:
            remove(sandbox.home)


class Sandbox:
    def __init__(self, sandboxes: Sandboxes, home: Path) -> None:
        self.home = home = home.resolve()
        self.launcher = sandboxes.launcher
        self.copy = Copy(home, sandboxes.repository, sandboxes.launcher)
        self.root = self.copy.root
        self.prefix = self.launcher.there(self.copy.tree)  # a path in the copy is this, and then the user's own
        self._sandboxes = sandboxes
        self._outside = home / "outside"  # `confine` moves here what a command has left in temporary folders
        self._journal = home / "journal"
        self._checkpoint = home / "checkpoint"

    def fill(self, contents: Contents, *, keeps_products: bool = False) -> None:
        earlier = self._noted("w") if keeps_products else []
        for path in (self._checkpoint, self._journal, *[self._outside] * (not keeps_products)):
            remove(path)
        if earlier:
            self._journal.write_bytes(encode("".join(f"w{path}\0" for path in earlier)))
        self.copy.fill(contents, keeps_products=keeps_products)

    def relocated(self, command: str) -> str:
        """A command of the user's own may name the work tree."""
        root = self.launcher.there(self._sandboxes.repository)
        return re.sub(rf"(?<![\w.~/]){re.escape(root)}(?![\w.+-])", lambda _: self.prefix + root, command)

    def at_fixed_date(self, script: str) -> str:
        """For a build that is compared with another. Many put the date into a flag or a header."""
        (program := self.home / "clock" / "date").parent.mkdir(exist_ok=True)
        program.write_text(_DATE)
        program.chmod(0o755)
        folder = shlex.quote(self.launcher.there(program.parent))
        return f'export SOURCE_DATE_EPOCH={FIXED_DATE} PATH={folder}:"$PATH"; {script}'

    def confined(self, script: str, variables: Mapping[str, str] | None = None) -> str:
        """A script for the toolchain's side. Where the kernel offers no confinement, only the copy protects."""
        there, sandboxes = self.launcher.there, self._sandboxes
        caches = {name: there(self.home / "caches" / name.lower()) for name in _CACHES}
        exports = (f"{name}={value}" for name, value in {**_QUIET_TOOLS, **caches, **(variables or {})}.items())
        words = ["env", *exports, "sh", "-c", script]
        if program := sandboxes.confinement.program:
            words[:0] = [program, *map(there, (self.home, sandboxes.repository, *sandboxes.writable)), "--"]
        return f"exec {shlex.join(words)}"

    def run(self, script: str, folder: str = "", variables: Mapping[str, str] | None = None) -> tuple[int, str]:
        """The exit status, and all output with the user's own paths."""
        status, output = self.launcher.run(self.confined(script, variables), self.root / folder, timeout=None)
        return status, output.replace(self.prefix, "")

    def _noted(self, kind: str) -> list[str]:
        with suppress(OSError):
            entries = decode(self._journal.read_bytes()).split("\0")
            return list(dict.fromkeys(each[1:] for each in entries if each.startswith(kind)))
        return []

    def refused(self) -> list[str]:
        """The paths outside that commands have tried to change, since the last `fill` or `roll_back`."""
        return self._noted("r")

    def _stamps(self) -> dict[str, Stamp | None]:
        return stamps_under(self.copy.tree) | stamps_under(self._outside)

    def _name_of(self, file: str) -> str:
        outside = file.removeprefix(str(self._outside))
        return os.path.relpath(file, self.root) if outside == file else outside.replace("/$TMPDIR", "$TMPDIR", 1)

    def written(self) -> dict[str, Path]:
        """The files that commands have written since the checkpoint, or else since `fill`.

        They are named from the repository's root, or by the absolute path that the command gave.
        """
        before = next(iter(cache.load(self._checkpoint, cache.key_of())), None) or self.copy.filled()
        files = {self._name_of(file): file for file, stamp in self._stamps().items() if stamp != before.get(file)}
        files |= {path: self.launcher.here(path) for path in self._noted("w")}
        return {
            name: Path(file)
            for name, file in sorted(files.items())
            if os.path.isfile(file) and not os.path.islink(file)
        }

    def checkpoint(self, key: str) -> None:
        remove(self._journal)
        cache.store(self._checkpoint, cache.key_of(), [self._stamps(), key])

    def roll_back(self, key: str, contents: Contents) -> bool:
        """To the checkpoint of that key. False where there is none, or a command has changed a product of it."""
        if not (stored := cache.load(self._checkpoint, cache.key_of())) or stored[1] != key:
            return False
        before, now, filled = stored[0], self._stamps(), self.copy.filled()
        changed = sorted(path for path, _ in before.items() - now.items())
        if any(path not in filled or filled[path] != before[path] for path in changed):
            return False
        for path in (*now.keys() - before.keys(), self._journal):
            remove(path)
        if changed:
            self.copy.restore(changed, contents)
            self.checkpoint(key)
        return True
