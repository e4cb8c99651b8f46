"""Gives libclang the flags that the build gave each source, and the headers that the build generated."""

import os
from contextlib import suppress
from pathlib import Path

from workbench.building.recording.recorder import Recording
from workbench.buildsys.commands import Compilation, compilations_of
from workbench.buildsys.flags import Flags, read_flags
from workbench.text.paths import is_compat

_NVCCS_OWN = ("__CUDACC__", "NVCC")  # FindCUDA defines these
_DEFAULT_STANDARD = 17  # ROCm's libraries cannot be parsed with an old one


def flags_by_source(recording: Recording, root: Path, mirror: Path) -> dict[str, Flags]:
    """By the path from the root. The generated headers are written into `mirror`, where they lie as in the tree."""
    for path, content in recording.headers.items():
        with suppress(OSError):  # the cache may be read-only
            if not (mirror / path).is_file() or (mirror / path).read_bytes() != content:
                (mirror / path).parent.mkdir(parents=True, exist_ok=True)
                (mirror / path).write_bytes(content)
    return {
        os.path.relpath(each.source, root): read_flags(_words(each, root, mirror), Path(command.folder))
        for command in recording.commands
        for each in compilations_of(command)
    }


def _words(compilation: Compilation, root: Path, mirror: Path) -> list[str]:
    folders = [folder for folder in compilation.include_folders if not is_compat(f"{folder}/")]
    inside = (Path(each) for each in (os.path.dirname(compilation.source), *folders) if Path(each).is_relative_to(root))
    mirrored = [str(twin) for each in inside if (twin := mirror / each.relative_to(root)).is_dir()]
    standard = compilation.standard or 0
    return [
        *(f"-I{folder}" for folder in (*folders, *mirrored)),
        *(f"-D{name}={value}" for name, value in compilation.definitions.items() if name not in _NVCCS_OWN),
        *(word for header in compilation.forced_includes for word in ("-include", header)),
        *[f"-std=c++{standard}"] * (standard > _DEFAULT_STANDARD),
    ]
