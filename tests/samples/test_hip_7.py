"""Ports with HIP 7.1's headers and clang 20: the sample projects, and what only that release does."""

import json
import shutil
from pathlib import Path

import pytest

from tests.repositories import Repo
from tests.toolchains import other_toolchain, switch_to
from tests.variations import varied
from tests.verify.running import makefile, verify
from workbench.session.demo import make_demo, samples
from workbench.storage.settings import Settings
from workbench.toolchain.features import targets_with
from workbench.toolchain.hipcc import find_toolchain

pytestmark = other_toolchain
BOTH_WIDTHS = {"gfx942", "gfx1201"}
# A sample: the program that it makes, and for which targets.
PROGRAMS = {
    "ambiguous-shuffle": ("ledger", BOTH_WIDTHS),
    "backend-crash": ("likeness", {"gfx942"}),  # its Makefile names one target
    "guarded-overload": ("survey", BOTH_WIDTHS),
    "heat-plate": ("heat-plate", BOTH_WIDTHS),
    "library-argument-order": ("queue", BOTH_WIDTHS),
    "row-statistics": ("build-hip/row-statistics", BOTH_WIDTHS),
}
VERIFIED = ("ambiguous-shuffle",)  # it is HIP, and WARP_SUM below is CUDA
# A sample that cannot be built: the rule that has to say so, and what this toolchain lacks.
LACKING = {
    "mixed-cub-includes": ("missing-package", "hipCUB is not installed"),
    "torch-softmax": ("setup-py-flags", "needs PyTorch for ROCm"),
}


@pytest.fixture(autouse=True)
def hip_7(monkeypatch):
    switch_to("7.1", monkeypatch)


def port_command(targets):
    return ["port", "--review", "--yes", *(f"--arch={target}" for target in sorted(targets))]


WARP_SUM = """\
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
__global__ void total(int *cells) {
  const uint64_t all = ~uint64_t(0);
  int sum = cells[threadIdx.x];
  for (int step = 16; step; step /= 2) sum += __shfl_up_sync(all, sum, step);
  cells[threadIdx.x] = sum;
}
int main() {
  int *cells;
  if (cudaMallocManaged(&cells, 64 * sizeof(int))) return 2;
  for (int at = 0; at < 64; at++) cells[at] = at;
  total<<<1, 64>>>(cells);
  return cudaDeviceSynchronize() || printf("%d\\n", cells[40]) < 0;
}
"""


@pytest.mark.keeps_translator
def test_a_mask_of_64_bits_keeps_its_warp_of_32(make_repo):
    repo = make_repo({"main.cu": WARP_SUM, "Makefile": makefile("main.cu", "nvcc")})
    assert repo.hipwb(*port_command({"gfx950"})).returncode == 0
    assert verify(repo)["outcome"] == "same"


@pytest.mark.parametrize("has_own_library", [True, False])
def test_a_target_that_is_newer_than_pypis_libclang_is_analysed(has_own_library, make_repo, monkeypatch):
    if not has_own_library:
        monkeypatch.undo()  # a scan takes a target that its toolchain lacks
    repo = make_repo({"main.cu": "__global__ void fill(float4 *cell, float x) { *cell = float4{x}; }\n"})
    said = json.loads(repo.hipwb("scan", "--arch=gfx950", "--format=json").stdout)
    assert said["depth"] == {"main.cu": "tokens and types"}


def test_compressed_code_of_two_sources_counts_as_built(make_repo):
    files = {f"{name}.hip": f"#include <hip/hip_runtime.h>\n__global__ void {name}() {{}}\n" for name in ("one", "two")}
    recipe = "app:\n\thipcc --offload-arch=gfx942 --offload-compress -shared -fPIC one.hip two.hip -o app\n"
    done = make_repo({**files, "Makefile": recipe}).hipwb("build", "--yes", "--arch=gfx942")
    assert done.returncode == 0, done.stdout


def test_a_target_of_cu_files_alone_links_where_hipcc_names_clang(make_repo, tmp_path, monkeypatch):
    """As ROCm 6.0's does."""
    (hipcc := tmp_path / "bin/hipcc").parent.mkdir()
    hipcc.write_text(
        f'#!/bin/bash\nset -o pipefail\n{shutil.which("hipcc")} "$@" | sed "/^hipcc-cmd/s/clang++/clang/"\n'
    )
    hipcc.chmod(0o755)
    lists = "cmake_minimum_required(VERSION 3.21)\nproject(one LANGUAGES CUDA)\nadd_executable(app main.cu)\n"
    source = "#include <iostream>\n__global__ void idle() {}\nint main() { std::cout << 1; }\n"
    (repo := make_repo({"CMakeLists.txt": lists, "main.cu": source})).accept_all()
    monkeypatch.setenv("HIPCC", str(hipcc))
    done = repo.run("sh", "-c", "cmake -B build -DUSE_HIP=ON -DCMAKE_HIP_ARCHITECTURES=gfx942 && cmake --build build")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"HIPCC_PROGRAM:FILEPATH={hipcc}" in repo.read("build/CMakeCache.txt")


def test_the_compiler_says_which_targets_have_a_feature():
    assert targets_with(find_toolchain(Settings()), "gfx12-insts,wavefrontsize32") == ("gfx1201",)
    assert "gfx950" in targets_with(find_toolchain(Settings()), "mai-insts")


def test_no_sample_is_left_out():
    assert {*PROGRAMS, *LACKING} == set(samples())


@pytest.mark.parametrize("name", varied(PROGRAMS, in_ci=("ambiguous-shuffle", "row-statistics")))
def test_a_sample_is_ported_and_builds(name, tmp_path):
    (program, targets), repo = PROGRAMS[name], Repo(make_demo(name, tmp_path))
    done = repo.hipwb(*port_command(targets), "--format=json")
    assert done.returncode == 0, done.stdout + done.stderr
    built = Repo(Path(json.loads(done.stdout)["build"]["folder"]))
    assert built.targets_in(program) == targets
    assert b"clang version 20" in (built.root / program).read_bytes()
    if name in VERIFIED:
        said = verify(repo)
        assert (said["outcome"], {each["status"] for each in said["runs"]}) == ("same", {0}), said["summary"]


@pytest.mark.parametrize("name", LACKING)
def test_a_sample_that_needs_a_library_is_ported_and_says_what_is_missing(name, tmp_path):
    (rule, cause), repo = LACKING[name], Repo(make_demo(name, tmp_path))
    (problem,) = repo.findings(*port_command(BOTH_WIDTHS))
    assert (problem["rule"], cause in problem["message"]) == (rule, True)
    assert repo.git("branch", "--show-current") == "hip-port"
