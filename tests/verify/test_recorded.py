"""The emulator, and the port's fixes and headers, against what the same programs printed on an NVIDIA GPU."""

import pytest

from tests.toolchains import other_toolchain, switch_to
from tests.verify.running import RECORDED, as_one_program, makefile, recorded, run, sources_in, verify
from workbench.catalog.names import in_hip_spelling
from workbench.model import Impact, Style

pytestmark = pytest.mark.long
MASKS_DROPPED = """\
#include <hip/hip_runtime.h>
#define __ballot_sync(mask, vote) __ballot(vote)
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
"""


def cuda_project(folder):
    return {
        "main.cu": as_one_program(sources_in(folder)),
        "report.h": (RECORDED / "programs/report.h").read_text(),
        "Makefile": makefile("main.cu", "nvcc", "--fmad=false"),
    }


def assert_all_runs_print_what_was_recorded(repo, folder):
    said = verify(repo)
    expected = "".join(map(recorded, sources_in(folder))).splitlines()
    assert {each["like"]: each["output"].splitlines() for each in said["runs"]} == dict.fromkeys(
        ["cuda", "gfx90a", "gfx1030"], expected
    ), said["summary"]
    assert (said["outcome"], said["borrowed"]) == ("same", [])


def test_hazards_that_are_merely_renamed_go_wrong_at_64_lanes(make_repo):
    sources = {
        name: in_hip_spelling(text).replace("cuda_runtime.h", "hip/hip_runtime.h")
        for name, text in sources_in("hazards").items()
    }
    repo = make_repo({"main.cu": MASKS_DROPPED + as_one_program(sources), "Makefile": makefile("main.cu")})
    script = f"for name in {' '.join(sources)}; do echo $name; ./app $name; done; true"
    at_64, at_32 = (run(repo, "sh", "-c", script, like=like) for like in ("gfx90a", "gfx1030"))
    for name in sources:
        whole = f"{name}\n{recorded(name)}"
        assert whole not in at_64.stdout
        assert whole in at_32.stdout or name == "hazards/spin_lock.cu"
    assert "kernel sign waits for ever" in at_32.stderr  # lanes do not take turns


@pytest.mark.parametrize("style", Style)
def test_ported_hazards_give_cudas_results(style, make_repo, scanned):
    port = scanned(repo := make_repo(cuda_project("hazards")), style=style)
    port.unattended(review=True, say=print).accept_scanned()
    assert [each for each in port.findings() if each.impact is not Impact.NOTE] == []
    assert_all_runs_print_what_was_recorded(repo, "hazards")


def test_the_supplied_headers_give_cudas_results(make_repo, scanned):
    port = scanned(repo := make_repo(cuda_project("programs")), types=True)
    port.unattended(review=True, say=print).accept_scanned()
    assert_all_runs_print_what_was_recorded(repo, "programs")


COUNTS_BLOCKS = """\
#include <cstdio>
__global__ void count(int *blocks) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < 2000);
  unsigned number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  if (threadIdx.x == 0) atomicAdd(&blocks[number], 1);
}
int main() {
  int size, *blocks, total = 0, idle = 0;
  cudaDeviceGetAttribute(&size, cudaDevAttrMultiProcessorCount, 0);
  cudaMallocManaged(&blocks, size * sizeof(int));
  cudaMemset(blocks, 0, size * sizeof(int));
  count<<<1000, 96>>>(blocks);
  cudaDeviceSynchronize();
  for (int at = 0; at < size; at++) total += blocks[at], idle += !blocks[at];
  printf("%d blocks, %d idle\\n", total, idle);
}
"""


def test_the_timer_advances_and_the_multiprocessors_numbers_have_no_gaps(make_repo, scanned):
    repo = make_repo({"main.cu": COUNTS_BLOCKS, "Makefile": makefile("main.cu", "nvcc")})
    scanned(repo).unattended(review=True, say=print).accept_scanned()
    said = verify(repo)
    assert (said["outcome"], {each["output"] for each in said["runs"]}) == ("same", {"1000 blocks, 0 idle\n"}), said


@other_toolchain
@pytest.mark.keeps_translator
def test_textures_on_a_target_that_has_none_give_cudas_results(make_repo, monkeypatch):
    switch_to("7.1", monkeypatch)
    done = (repo := make_repo(cuda_project("textures"))).hipwb("port", "--review", "--yes", "--arch=gfx942")
    assert done.returncode == 0, done.stdout + done.stderr
    for like in ("gfx942", "gfx1030"):
        assert run(repo, "./app", like=like).stdout.splitlines() == recorded("textures/sampling.cu").splitlines() != []


def test_the_emulator_like_cuda_serves_what_no_fix_translates(make_repo):
    repo = make_repo(cuda_project("originals"))
    done = run(repo, "./app", like="cuda")
    assert done.stdout.splitlines() == "".join(map(recorded, sources_in("originals"))).splitlines() != [], done.stderr
