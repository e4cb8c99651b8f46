"""Makes the scratch copy, runs the build there, and reads what was recorded."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from workbench.buildsys.commands import Invocation
from workbench.buildsys.project import Project, Recipe
from workbench.errors import WorkbenchError
from workbench.text.changes import Change
from workbench.text.file import decode, encode
from workbench.text.paths import HEADER_SUFFIXES
from workbench.toolchain.hipcc import Toolchain
from workbench.triage.logs.lines import log_lines
from workbench.triage.logs.reading import first_error

MAX_COPY_BYTES = 500 * 2**20
MAX_SECONDS = 600

_MAX_HEADER_BYTES = 2**20
_ASSETS = Path(__file__).parent
_CONFIGURED = "hipwb: configured"
# The library lies outside the copy, whose path may have spaces, which LD_PRELOAD cannot take.
_SCRIPT = """\
{exports}
library=$(mktemp -d) || exit; trap 'rm -r "$library"' EXIT
cc=$(command -v cc || echo {clang})
"$cc" -x c -shared -fPIC -w -o "$library/intercept.so" "$HIPWB_SCRATCH/intercept.c" -ldl || exit
{{ {configure}
}} || exit
echo '{configured}'
export HOME="$HIPWB_SCRATCH/home" HIPWB_STAND_IN="$HIPWB_SCRATCH/stand_in.sh" LD_PRELOAD="$library/intercept.so"
sh -c {build}
"""


class NotRecordedError(WorkbenchError):
    """Says why."""


@dataclass(frozen=True)
class Recording:
    commands: tuple[Invocation, ...]  # with the repository's paths in place of the copy's
    stopped_at: str = ""  # the error, where the build did not go through with empty products
    headers: dict[str, bytes] = field(default_factory=dict)  # those that it generated, by their paths from the root
    options_off: tuple[str, ...] = ()


@dataclass(frozen=True)
class Snapshot:
    """Files to copy: the tracked ones as they are on disk, with some changes."""

    root: Path
    paths: Sequence[str]
    changes: Sequence[Change] = ()


@contextmanager
def scratch_copy(snapshot: Snapshot, home: Path) -> Iterator[Path]:
    """The copy has the repository's name, in a folder of its own."""
    files = [file for path in snapshot.paths if os.path.lexists(file := snapshot.root / path)]
    if sum(file.lstat().st_size for file in files) > MAX_COPY_BYTES:
        raise NotRecordedError(f"the repository is over {MAX_COPY_BYTES >> 20} MiB, too large to copy")
    with tempfile.TemporaryDirectory(prefix="hipwb-scratch-", dir=home) as name:
        copy = Path(name).resolve() / "copy" / snapshot.root.name
        copy.mkdir(parents=True)
        for file in files:
            target = copy / file.relative_to(snapshot.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, target, follow_symlinks=False)
        for change in snapshot.changes:
            _apply(change, copy / change.path)
        yield copy


def _apply(change: Change, file: Path) -> None:
    mode = file.lstat().st_mode if file.is_file() and not file.is_symlink() else 0o644
    file.unlink(missing_ok=True)
    if change.after is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encode(change.after))
        file.chmod(mode)


def record(snapshot: Snapshot, project: Project, recipe: Recipe, toolchain: Toolchain, home: Path) -> Recording:
    """`home` is a folder for scratch copies that the toolchain can see."""
    launcher = toolchain.launcher
    with scratch_copy(snapshot, home) as copy:
        scratch = copy.parents[1]
        for name in ("commands", "home"):
            (scratch / name).mkdir()
        for name in ("intercept.c", "stand_in.sh"):
            shutil.copyfile(_ASSETS / name, scratch / name)
        variables = {**toolchain.environment, "HIPWB_SCRATCH": launcher.there(scratch)}
        variables |= {"HIPWB_PRETEND_NVCC": "1"} if recipe.may_lack_nvcc else {}
        script = _SCRIPT.format(
            exports="\n".join(f"export {name}={shlex.quote(value)}" for name, value in variables.items()),
            clang=shlex.quote(toolchain.clang),
            configure=recipe.configure or ":",
            configured=_CONFIGURED,
            build=shlex.quote(recipe.build),
        )
        status, output = launcher.run(
            f"timeout -k 1 {MAX_SECONDS} sh -c {shlex.quote(script)}", copy / project.folder, None
        )
        places = _Places(copy, launcher.there(copy), str(snapshot.root))
        error = places.in_repository(_cause(output, status)) if status else ""
        if _CONFIGURED not in output:
            raise NotRecordedError(f"it cannot be configured ({error})")
        commands = tuple(sorted(places.command_in(file) for file in (scratch / "commands").iterdir()))
        if error and not commands:
            raise NotRecordedError(f"it runs no compiler ({error})")
        headers = dict(_generated(copy, set(snapshot.paths)))
        return Recording(commands, error, headers, tuple(project.options_off(copy / project.folder)))


def _cause(output: str, status: int) -> str:
    if status == 124:
        return f"no end in {MAX_SECONDS} s"
    return first_error(line for line in log_lines(encode(output)) if line != _CONFIGURED) or f"exit status {status}"


def _generated(copy: Path, tracked: set[str]) -> Iterator[tuple[str, bytes]]:
    for folder, _, names in os.walk(copy):
        for file in (Path(folder, name) for name in names if name.endswith(HEADER_SUFFIXES)):
            path = str(file.relative_to(copy))
            if path not in tracked and not file.is_symlink() and file.stat().st_size < _MAX_HEADER_BYTES:
                yield path, file.read_bytes()


@dataclass(frozen=True)
class _Places:
    copy: Path
    copy_there: str  # behind the launcher
    root: str

    def in_repository(self, text: str) -> str:
        return text.replace(self.copy_there, self.root)

    def command_in(self, file: Path) -> Invocation:
        folder, program, *words = decode(file.read_bytes()).split("\0")[:-1]
        here = Path(folder.replace(self.copy_there, str(self.copy), 1))
        expanded = tuple(map(self.in_repository, self._with_response_files(words, here)))
        return Invocation(self.in_repository(folder), self.in_repository(program), expanded)

    def _with_response_files(self, words: Iterable[str], folder: Path) -> Iterator[str]:
        stream = iter(words)
        for word in stream:
            name = next(stream, "") if word in ("--options-file", "-optf") else word[1:] if word[:1] == "@" else None
            if name is None:
                yield word
                continue
            with suppress(OSError, ValueError):
                yield from shlex.split(decode((folder / name.replace(self.copy_there, str(self.copy))).read_bytes()))
