"""Repositories to measure on: generated from a seed, or copied from a real one."""

import random
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from workbench.text.paths import SOURCE_SUFFIXES
from workbench.vcs.command import create_repository, run_git
from workbench.vcs.repository import Repository

_MAKEFILE = """\
CC = nvcc
ARCH = sm_75
CFLAGS := -std=c++17 -O3 -Xcompiler -Wall -arch=$(ARCH) -Iinclude

objects = $(patsubst %.cu,%.o,$(wildcard *.cu))

main: $(objects)
\t$(CC) $(CFLAGS) $(objects) -o $@

%.o: %.cu
\t$(CC) $(CFLAGS) -c $< -o $@
"""
_HEADER = """\
#pragma once
#include <cstdio>
#include <cuda_runtime.h>

constexpr int kBlock = 256;
#define CHECK(call) do { if ((call) != cudaSuccess) printf("failed: %s\\n", #call); } while (0)
"""
_STANDARD_HEADERS = ("vector", "chrono", "random", "iostream", "algorithm", "cstring", "map", "fstream")
_KERNEL = """
/* Relaxes each cell towards its neighbours.
 * Cells on the border keep their values. */
__global__ void relax_{name}(const float *before, float *after, int width, int height) {{
  const int x = blockIdx.x * kBlock + threadIdx.x, y = blockIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  float sum = before[y * width + x - 1] + before[y * width + x + 1];  // the row
  sum += before[(y - 1) * width + x] + before[(y + 1) * width + x];
  after[y * width + x] = {weight}f * sum + (1 - 4 * {weight}f) * before[min(y * width + x, width * height)];
}}
"""
_WARP_KERNEL = """
__global__ void total_{name}(const float *cells, float *totals) {{
  float sum = cells[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(totals + threadIdx.x / 32, sum);
}}

void run_total_{name}(const float *cells, float *totals, int count) {{
  total_{name}<<<count / kBlock, kBlock>>>(cells, totals);
}}
"""
_LAUNCH = """
void run_{name}(float *cells, int width, int height) {{
  float *copy;
  CHECK(cudaMalloc(&copy, 2 * sizeof(float) * width * height));
  CHECK(cudaMemcpy(copy, cells, sizeof(float) * width * height, cudaMemcpyHostToDevice));
  relax_{name}<<<dim3(width / kBlock + 1, height), kBlock>>>(copy, copy + width * height, width, height);
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFree(copy));
}}
"""
_HOST = """
// The largest difference from the reference, over the rows that both have.
double difference_{name}(const float *cells, const float *reference, int width, int height) {{
  double largest = 0;
  for (int y = 0; y < height; y++) {{
    for (int x = 0; x < width; x++) {{
      const double step = cells[y * width + x] - {weight} * reference[y * width + x];
      if (step * step > largest) largest = step * step;
    }}
    if (largest > 1e6) printf("row %d has diverged: %f\\n", y, largest);
  }}
  return largest;
}}
"""
_FINDINGS_IN_A_LAUNCH = 5


def _unit(chance: random.Random, number: int, size: int, findings: int) -> str:
    includes = "".join(f"#include <{name}>\n" for name in chance.sample(_STANDARD_HEADERS, 3))
    parts = [f'{includes}#include <cuda.h>\n#include "common.cuh"\n']
    while sum(map(len, parts)) < size or findings > 0:
        values = {"name": f"{number}_{len(parts)}", "weight": round(chance.uniform(0.1, 0.2), 4)}
        kind = _KERNEL + _LAUNCH if findings > 0 else chance.choice((_KERNEL, _HOST, _HOST))
        findings -= _FINDINGS_IN_A_LAUNCH
        parts.append(kind.format(**values))
    return "".join(parts)


def generate(folder: Path, *, projects: int, units: int, size: int, findings: int) -> Path:
    """Make projects that build. `size` and `findings` are for each unit; every fifth project has warp hazards."""
    chance = random.Random(7)
    files: dict[str, str] = {}
    for project in range(projects):
        home = f"program{project:04}/" * (projects > 1)
        files |= {f"{home}Makefile": _MAKEFILE, f"{home}include/common.cuh": _HEADER}
        for unit in range(units):
            text = _unit(chance, unit, int(size * chance.uniform(0.3, 1.7)), findings)
            warps = _WARP_KERNEL.format(name=unit) * (project % 5 == 0 and unit % 2 == 0)
            files[f"{home}part{unit}.cu"] = text + warps + "\nint main() { return 0; }\n" * (unit == 0)
    return _committed(folder, files)


def _committed(folder: Path, files: Mapping[str, str]) -> Path:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    create_repository(folder, "Start")
    return folder


def copies(source: Path, folder: Path, count: int = 1) -> Path:
    """A new repository with the tracked files of a folder, so many times over. The original is never changed."""
    paths = run_git(source, "ls-files", "-z").split("\0")
    for number in range(count):
        for path in (each for each in paths if (source / each).is_file()):
            copy = folder / (f"copy{number}" * (count > 1)) / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / path, copy)
    return _committed(folder, {})


def sources_of(root: Path) -> list[Path]:
    return [root / path for path in Repository(root).tracked_files() if path.endswith(SOURCE_SUFFIXES)]


def forget(cache: Path) -> None:
    """Makes the next run cold. The files themselves stay in the system's memory, for the yardsticks too."""
    shutil.rmtree(cache, ignore_errors=True)
    subprocess.run(["sync"], check=True)
