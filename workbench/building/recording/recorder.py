"""Runs a build in a sandbox, with a wrapper in place of each compiler, and reads what was recorded."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from workbench.buildsys.commands import Invocation
from workbench.buildsys.project import Project, Recipe
from workbench.errors import WorkbenchError
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandbox, Sandboxes
from workbench.text.file import decode, encode
from workbench.text.paths import HEADER_SUFFIXES
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit.supplies import script_text
from workbench.triage.logs.lines import log_lines
from workbench.triage.logs.reading import first_error

MAX_SECONDS = 600

_MAX_HEADER_BYTES = 2**20
_CONFIGURED = "hipwb: configured"
# The library lies outside the copy, whose path may have spaces, which LD_PRELOAD cannot take.
_SCRIPT = """\
library=$(mktemp -d) || exit; trap 'rm -r "$library"' EXIT
cc=$(command -v cc || echo {clang})
"$cc" -x c -shared -fPIC -w -o "$library/intercept.so" "$HIPWB_SCRATCH/intercept.c" -ldl || exit
echo 'int main(void) {{ return 0; }}' | "$cc" -x c -o "$HIPWB_SCRATCH/idle" - || exit
{{ {configure}
}} || exit
echo '{configured}'
export HOME="$HIPWB_SCRATCH/home" HIPWB_WRAPPER="$HIPWB_SCRATCH/recording.sh" LD_PRELOAD="$library/intercept.so"
sh -c {build}
"""


class NotRecordedError(WorkbenchError):
    """Says why."""


@dataclass(frozen=True)
class Recording:
    commands: tuple[Invocation, ...]  # with the repository's paths in place of the copy's
    stopped_at: str = ""  # the error, where the build did not go through with dummy products
    headers: dict[str, bytes] = field(default_factory=dict)  # those that it generated, by their paths from the root
    options_off: tuple[str, ...] = ()


def record(
    contents: Contents, project: Project, recipe: Recipe, toolchain: Toolchain, sandboxes: Sandboxes
) -> Recording:
    """Its products are fakes, so they may go nowhere but into the sandbox."""
    if why_not := sandboxes.confinement.why_not:
        raise NotRecordedError(f"it cannot be confined: {why_not}")
    with sandboxes.without_writable().temporary(contents) as sandbox:
        for name in ("commands", "home"):
            (sandbox.home / name).mkdir()
        shutil.copy(Path(__file__).with_name("recording.sh"), sandbox.home)
        (sandbox.home / "intercept.c").write_text(script_text("intercept.c"))
        variables = {**toolchain.environment, "HIPWB_SCRATCH": toolchain.launcher.there(sandbox.home)}
        variables |= {"HIPWB_PRETEND_NVCC": "1"} if recipe.may_lack_nvcc else {}
        script = _SCRIPT.format(
            clang=shlex.quote(toolchain.clang),
            configure=sandbox.relocated(recipe.configure or ":"),
            configured=_CONFIGURED,
            build=shlex.quote(sandbox.relocated(recipe.build)),
        )
        limited = sandbox.at_fixed_date(f"timeout -k 1 {MAX_SECONDS} sh -c {shlex.quote(script)}")
        status, output = sandbox.run(limited, project.folder, variables)
        error = _cause(output, status) if status else ""
        if _CONFIGURED not in output:
            raise NotRecordedError(f"it cannot be configured ({error})")
        places = _Places(sandbox, str(contents.root))
        commands = tuple(sorted(places.command_in(file) for file in (sandbox.home / "commands").iterdir()))
        if error and not commands:
            raise NotRecordedError(f"it runs no compiler ({error})")
        headers = dict(_generated(sandbox, set(contents.tracked)))
        return Recording(commands, error, headers, tuple(project.options_off(sandbox.root / project.folder)))


def _cause(output: str, status: int) -> str:
    if status == 124:
        return f"no end in {MAX_SECONDS} s"
    return first_error(line for line in log_lines(encode(output)) if line != _CONFIGURED) or f"exit status {status}"


def _generated(sandbox: Sandbox, tracked: set[str]) -> Iterator[tuple[str, bytes]]:
    for path, file in sandbox.written().items():
        is_new = path not in tracked and file.is_relative_to(sandbox.root)
        if is_new and path.endswith(HEADER_SUFFIXES) and file.stat().st_size < _MAX_HEADER_BYTES:
            yield path, file.read_bytes()


@dataclass(frozen=True)
class _Places:
    sandbox: Sandbox
    root: str

    def _in_repository(self, text: str) -> str:
        return text.replace(self.sandbox.launcher.there(self.sandbox.root), self.root).replace(self.sandbox.prefix, "")

    def command_in(self, file: Path) -> Invocation:
        folder, program, *words = decode(file.read_bytes()).split("\0")[:-1]
        expanded = tuple(map(self._in_repository, self._with_response_files(words, folder)))
        return Invocation(self._in_repository(folder), self._in_repository(program), expanded)

    def _with_response_files(self, words: Iterable[str], folder: str) -> Iterator[str]:
        stream = iter(words)
        for word in stream:
            name = next(stream, "") if word in ("--options-file", "-optf") else word[1:] if word[:1] == "@" else None
            if name is None:
                yield word
                continue
            with suppress(OSError, ValueError):
                yield from shlex.split(
                    decode(Path(self.sandbox.launcher.here(os.path.join(folder, name))).read_bytes())
                )
