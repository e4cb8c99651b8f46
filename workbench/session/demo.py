"""Copies a sample project into a fresh repository."""

import shutil
import tempfile
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.vcs.command import create_repository

DEFAULT_SAMPLE = "heat-plate"


def samples() -> dict[str, Path]:
    folders = sorted(Path(__file__).parents[2].joinpath("sample_projects").iterdir())
    return {folder.name: folder for folder in folders if folder.is_dir() and not folder.name.startswith("_")}


def make_demo(name: str, parent: Path | None = None) -> Path:
    if name not in samples():
        raise WorkbenchError(f"there is no sample {name!r}: choose one of {', '.join(samples())}")
    folder = (parent or Path(tempfile.mkdtemp(prefix="hipwb-demo-"))) / name
    shutil.copytree(samples()[name], folder, ignore=shutil.ignore_patterns("__pycache__"))
    create_repository(folder, f"Add the {name} sample")
    return folder
