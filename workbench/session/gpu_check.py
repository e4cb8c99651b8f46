"""A script with which someone who has an AMD GPU checks a port against the reference run's results."""

import hashlib
import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.text.file import decode
from workbench.text.redaction import Redactor

if TYPE_CHECKING:
    from workbench.verify.execution import Execution

FILE_NAME = "check-on-amd.sh"
MAX_LINES = 200

_DEFAULT_TOLERANCE = 1e-4
_NUMBER = re.compile(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?")
_TEMPLATE = Path(__file__).with_name(FILE_NAME)


@dataclass(frozen=True)
class Expected:
    """What the reference run gave, without what its experiments have shown to vary."""

    status: int
    lines: tuple[str | None, ...]  # of its output; none for one that varies, as with the clock or the device
    line_count: int
    is_sorted: bool  # the lines come in any order
    files: dict[str, str]  # each with its SHA-256, by its path from the root
    tolerance: float


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_near(one: str, other: str, tolerance: float) -> bool:
    """As the script compares. Integers must be equal."""
    pairs = zip(_NUMBER.findall(one), _NUMBER.findall(other), strict=False)
    return _NUMBER.sub("0", one) == _NUMBER.sub("0", other) and all(
        a == b
        or (
            not (a + b).replace("-", "").isdigit()
            and abs(float(a) - float(b)) <= tolerance * max(abs(float(a)), abs(float(b)))
        )
        for a, b in pairs
    )


def expected_of(executions: Sequence["Execution"], tolerance: float | None, ignored: Sequence[str]) -> Expected:
    """The reference comes first, and then the experiments on it."""
    if not all(each.has_exited for each in executions):
        raise WorkbenchError("the baseline has passed a limit this time, so no script was made")
    tolerance = tolerance or _DEFAULT_TOLERANCE
    outputs = [
        decode(each.output.read_bytes()).replace(each.prefix, "").replace("\r", "").split("\n") for each in executions
    ]
    outputs = [each[:-1] if not each[-1] else each for each in outputs]
    is_sorted = any(each != outputs[0] for each in outputs) and all(
        sorted(each) == sorted(outputs[0]) for each in outputs
    )
    reference, *others = (sorted(each) if is_sorted else each for each in outputs)

    def steady(at: int, line: str) -> str | None:
        is_same = all(at < len(each) and _is_near(line, each[at], tolerance) for each in others)
        return (
            line
            if is_same and line.replace("\t", "").isprintable() and not any(re.search(each, line) for each in ignored)
            else None
        )

    digests = [{name: _sha256(file) for name, file in each.files.items()} for each in executions]
    files = {name: digest for name, digest in digests[0].items() if all(each.get(name) == digest for each in digests)}
    lines = tuple(steady(*row) for row in enumerate(reference[:MAX_LINES]))
    return Expected(executions[0].status, lines, len(reference), is_sorted, files, tolerance)


def script_for(expected: Expected, build: str, command: str, folder: str, redactor: Redactor) -> str:
    """`build` names its target as gfx90a. The script lies in `folder`, where both commands run."""
    if redactor.is_private(build) or redactor.is_private(command):
        raise WorkbenchError(
            "the build or the verified command names something local to this machine, so no script was made"
        )
    lines = [each if each is not None and redactor.command(each) == each else None for each in expected.lines]
    names = {
        posixpath.relpath(name, folder or "."): digest for name, digest in expected.files.items() if name[0] not in "/$"
    }
    sums = [f"{digest}  {name}" for name, digest in names.items() if name.isprintable() and "\\" not in name]
    if not (sums or any(lines)):
        raise WorkbenchError("the verified command prints and writes nothing that a script could compare")
    values = {
        "BUILD": build.replace("=gfx90a", '="$HIP_ARCH"'),
        "COMMAND": shlex.quote(redactor.relative(command)),
        "STATUS": str(expected.status),
        "ORDER": "LC_ALL=C sort" if expected.is_sorted else "cat",
        "TOLERANCE": repr(expected.tolerance),
        "COUNT": str(expected.line_count),
        "FILES": f"sha256sum --quiet --check << 'END' || differs=1\n{''.join(f'{each}{chr(10)}' for each in sums)}END\n"
        * bool(sums),
        "LINES": "".join("?\n" if each is None else f"={each}\n" for each in lines),
    }
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], _TEMPLATE.read_text())
