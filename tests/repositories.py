"""Real git repositories, and the real `hipwb` command run in them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workbench.port import Port
from workbench.storage.settings import Settings
from workbench.toolchain.bundles import targets_in_files
from workbench.toolchain.hipcc import find_toolchain

HIPWB = str(Path(sys.executable).with_name("hipwb"))
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc: run `make test-all`")

MAKEFILE = "NVCC = nvcc\nFLAGS = -O2 -std=c++17 -arch=sm_75\n\napp: main.cu\n\t$(NVCC) $(FLAGS) -o $@ main.cu\n"
PROGRAM = """\
#include <cuda_runtime.h>

__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }

int main() {
  int *cells;
  cudaMalloc(&cells, 128);
  fill << <1, 32 >> > (cells);
  cudaDeviceSynchronize();
  return 0;
}
"""
SMALL = {"Makefile": MAKEFILE, "main.cu": PROGRAM, "notes.txt": "first\n"}


def require(is_there, what):
    """CI installs everything, and counts a skip as a failure."""
    if not is_there:
        pytest.skip(f"needs {what}")


def of_rule(findings, rule):
    return [finding for finding in findings if finding.rule == rule]


class Repo:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root, files):
        repo = cls(root)
        root.mkdir(parents=True)
        repo.git("init", "-qb", "main")
        repo.commit(files)
        return repo

    def run(self, *command, **options):
        options.setdefault("input", "")
        if options.keys() <= {"input", "env"}:  # others bear on the process itself, and a fork would not get them
            options["env"] = {**options.get("env", os.environ), "HIPWB_TEST_MAY_FORK": "1"}
        return subprocess.run(
            command, cwd=self.root, capture_output=True, text=True, errors="surrogateescape", **options
        )

    def git(self, *words):
        done = self.run("git", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def hipwb(self, *words, **options):
        done = self.run(HIPWB, *map(str, words), **options)
        assert f'  File "{HIPWB}", line' not in done.stderr, done.stderr
        return done

    def findings(self, *words, **options):
        done = self.hipwb(*words, "--format", "json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["findings"]

    def accept_all(self):
        """The safe fixes, with no build."""
        with Port(self.root, {"arch": ["gfx90a"]}) as port:
            port.analyse(quick=True).wait()
            port.unattended(review=False, say=print).accept_scanned()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape"))
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode("utf-8", "surrogateescape")

    def commit(self, files):
        for path, content in files.items():
            self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")

    def hook(self, name, script):
        self.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def state(self):
        """All that a refused command must leave alone."""
        files = {
            path: path.read_bytes() for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts
        }
        return files, (self.root / ".git/HEAD").read_text(), self.git("for-each-ref"), self.git("ls-files", "--stage")

    def clone(self, name, branch="hip-port"):
        self.git("clone", "-qb", branch, ".", str(self.root.parent / name))
        return Repo(self.root.parent / name)

    def make(self, *words):
        done = self.run("make", *words)
        assert done.returncode == 0, done.stdout + done.stderr
        return self

    def build_for_nvidia(self):
        if (self.root / "CMakeLists.txt").exists():
            done = self.run("cmake", "-B.", "-DCMAKE_CUDA_ARCHITECTURES=75")
            assert done.returncode == 0, done.stdout + done.stderr
        return self.make()

    def targets_in(self, path):
        return targets_in_files(find_toolchain(Settings()), self.root, [path])[path]
