"""Kernels in the CPU model, beside PoCL running them as OpenCL, and beside plain loops."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tools.bench.programs import HIPWB, Words
from tools.bench.table import Bench, Row, duration, ratio_row
from workbench.errors import WorkbenchError
from workbench.vcs.command import create_repository

_MAKEFILE = "model: model.hip\n\thipcc -O3 -std=c++17 --offload-arch=gfx90a -o $@ $<\n"
# A kernel: its description, what stands for it in the other two programs, and its limit.
_KERNELS = {
    "saxpy": ("saxpy of 16 million", "saxpy", 2),
    "product": ("a tiled product of 512 by 512", "product", 4),
    "barriers": ("a reduction of 16 million, with barriers", "barriers", 4),
    "shuffles": ("the same, with shuffles", "barriers", 4),
}
_MAX_EXTRA_MB = 200


def _printed(words: Words, folder: Path) -> dict[str, tuple[float, float]]:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise WorkbenchError(f"{words[0]} failed: {done.stderr[-2000:]}")
    return {name: (float(first), float(second)) for name, first, second in map(str.split, done.stdout.splitlines())}


def kernels(bench: Bench) -> Iterator[Row]:
    root = Path(shutil.copytree(Path(__file__).with_name("kernels"), bench.scratch / "kernels"))
    (root / "Makefile").write_text(_MAKEFILE)
    create_repository(root, "Add the kernels")
    model = _printed([HIPWB, "run", "--yes", "--like", "gfx90a", "--", "./model"], root)
    pocl, loops = (
        _printed(["sh", "-c", f"g++ -O3 -march=native -o ../{name} {name}.cpp {flag} && ../{name}"], root)
        for name, flag in (("opencl", "-lOpenCL"), ("loops", "-fopenmp"))
    )
    for name, (what, other, limit) in _KERNELS.items():
        seconds, checksum = model[name]
        if checksum != pocl[other][1] or checksum != loops[other][1]:
            raise WorkbenchError(f"the three programs disagree on the result of {name}")
        yardstick = f"PoCL; {duration(loops[other][0])}, a loop"
        yield ratio_row(f"run at 64 lanes: {what}", seconds, yardstick, pocl[other][0], limit)
    extra = (model["memory"][0] - model["memory"][1]) / 1e6
    yield Row("its memory beyond the program's arrays", f"{extra:.0f} MB", "", "at most 200 MB", extra <= _MAX_EXTRA_MB)
