"""The supplied headers compile, with every function in use, against each HIP release at hand."""

import shutil
import subprocess

import pytest

from tests.repositories import Repo
from tests.toolchains import other_toolchain, switch_to
from tests.verify.running import RECORDED
from tools.bench import instructions
from workbench.catalog.names import in_hip_spelling
from workbench.storage.settings import Settings
from workbench.toolchain.launcher import Launcher
from workbench.toolkit.supplies import HEADERS

NEED_LIBRARIES = {"sparse_errors.h", "blas.h", "blas_solvers.h", "legacy_blas.h", "management.h"}
NEED_OPENGL = {"gl_interop.h"}
USES = """
__global__ void __launch_bounds__(256, 2) others(const __grid_constant__ float4 v, float4 *cells, int *count) {
  static __nv_fp8_e4m3 small[2];
  *count = umin(*count, __ffsll(1ul));
  if (!__ldcv(count)) __trap();
  __stcs(cells, __ldcg(cells + 1)), __nanosleep(100), atomicAdd(cells, v), atomicAdd_block(count, 1);
  *count += float(__ldg((nv_bfloat16 *)cells)) + float(__ldg((nv_bfloat162 *)cells).x);
  *small = __nv_fp8_e4m3(float(small[1]) * 2);
  *count = __shfl_sync(-1, *count, 0) + __shfl_down_sync(0xffff, *count, 1) + __ballot_sync(__activemask(), 1);
}
__global__ void rows(unsigned *cells) {
  namespace groups = cooperative_groups;
  groups::thread_block_tile<64> row = groups::tiled_partition<64>(groups::this_thread_block());
  cells[row.thread_rank()] = groups::tiled_partition<32>(row).shfl(row.meta_group_rank(), 0);
}
#include <algorithm>
namespace beside_std {
using namespace std;
static_assert(is_same<decltype(min(1, 2u)), unsigned>::value);
int chosen(unsigned size) { return *&min<int>(1, size); }  // std's, which gives a reference
__host__ __device__ float larger(size_t size, float share) { return min(size, size) + max(share, share) + max(1, 2); }
}
void CUDART_CB on_done(hipStream_t, hipError_t, void *) {}
bool reserve(float *&rows, size_t &pitch, hipEvent_t &event) {
  if (hipMemcpyToSymbolAsync(rows, &pitch, 4) || hipMemcpyFromSymbolAsync(&pitch, rows, 4, 0)) return true;
  if (hipStreamSynchronize(hipStreamLegacy)) return true;
  if (hipMemPrefetchAsync(rows, 4, hipMemLocation{hipMemLocationTypeHost, 0}, 0)) return true;
  hipStreamCaptureStatus status;
  hipGraph_t graph;
  if (hipStreamGetCaptureInfo(0, &status) || hipStreamGetCaptureInfo(0, &status, nullptr, &graph)) return true;
  return hipMallocPitch(&rows, &pitch, 4, 4) || hipEventCreate(&event, 0) || hipStreamWaitEvent(0, std::ref(event));
}
"""
HALF_USES = """
__global__ void halves(__half *one, __half2 *two) {
  atomicAdd(one, __hmax(one[1], htanh(__double2half(1))));
  atomicAdd(two, __hfma2_relu(two[1], two[2], __hmin2(two[3], two[4])));
}
void on_host(__half *one) { one[0] += one[1] * one[2]; }
"""
BLAS_USES = """
bool solve(hipblasHandle_t blas, const float **factors, float **rows, int *info) {
  return hipblasSgetrsBatched(blas, HIPBLAS_OP_N, 2, 1, factors, 2, NULL, rows, 2, info, 1);
}
bool multiply(hipblasHandle_t blas, float *m) {
  return hipblasSetMathMode(blas, HIPBLAS_TF32_TENSOR_OP_MATH) ||
    hipblasGemmEx(blas, HIPBLAS_OP_N, HIPBLAS_OP_N, 2, 2, 2, m, m,
    HIP_R_32F, 2, m, HIP_R_32F, 2, m, m, HIP_R_32F, 2, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT);
}
"""


def includes(without):
    headers = sorted({path.name for path in HEADERS.glob("*.h")} - without - NEED_OPENGL)
    return ["#include <hip/hip_runtime.h>", *(f'#include "{name}"' for name in headers)]


def write_program(folder, without, more=""):
    """The programs in tests/verify/recorded use the rest."""
    shutil.copytree(HEADERS, folder)
    parts = [*includes(without), (RECORDED / "programs/report.h").read_text()]
    for name in ("warp_functions", "groups", "numbers"):
        lines = (RECORDED / f"programs/{name}.cu").read_text().replace("int main", f"int {name}").splitlines()
        parts += (line for line in lines if not line.startswith("#include"))
    (folder / "all.hip").write_text(in_hip_spelling("\n".join([*parts, USES, more])).replace("#pragma once", ""))
    return ["-std=c++17", "-O0", "-Wall", "-Werror", "-Wno-unused-value", "all.hip"]


@other_toolchain
@pytest.mark.parametrize("release", ["6.2", "7.1"])
def test_against_later_releases_with_clang_20(release, tmp_path, monkeypatch):
    switch_to(release, monkeypatch)
    folder = tmp_path / "compat"
    words = write_program(folder, NEED_LIBRARIES, HALF_USES)  # these toolchains have no libraries
    for step in (["-c"], ["--cuda-device-only", "-c", "-S", "-Wno-unused-command-line-argument"]):
        command = ["hipcc", "--offload-arch=gfx942,gfx1100", *step, *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert Repo(folder).targets_in("all.o") == {"gfx942", "gfx1100"}
    for target, lanes in (("gfx942", 64), ("gfx1100", 32)):
        assembly = next(folder.glob(f"*{target}.s")).read_text()
        assert f".wavefront_size: {lanes}" in assembly
        assert "ds_bpermute_b32" in assembly
        assert "__hip_readfirstlane" not in assembly  # which HIP's own *_sync functions call


@other_toolchain
@pytest.mark.parametrize("release", ["6.2", "7.1"])
def test_bfloat16_passes_between_gcc_and_hipcc(release, tmp_path, monkeypatch):
    """HIP's own header needs a type that g++ has only from 13."""
    switch_to(release, monkeypatch)
    shutil.copytree(HEADERS, folder := tmp_path / "compat")
    start = '#include "bfloat16.h"\nfloat doubled(__nv_bfloat16 *value)'
    (folder / "gpu.hip").write_text(start + " { return 2 * __bfloat162float(*value); }\n")
    (folder / "host.cpp").write_text(start + ";\nint main() { auto x = __float2bfloat16(1.5f); return doubled(&x); }\n")
    script = (
        'g++ -std=c++17 -D__HIP_PLATFORM_AMD__ -isystem "$ROCM_PATH/include" -c host.cpp'
        " && hipcc --offload-arch=gfx942 gpu.hip -x none host.o -o app && ./app"
    )
    status, output = Launcher().run(script, folder)
    assert status == 3, output


@pytest.mark.parametrize("with_libraries", [False, pytest.param(True, marks=other_toolchain)])
@pytest.mark.plain_hipcc
@pytest.mark.long
def test_against_hip_5(with_libraries, place_for):
    place = place_for(launcher=with_libraries)
    words = write_program(
        place.folder, set() if with_libraries else NEED_LIBRARIES, HALF_USES + BLAS_USES * with_libraries
    )
    launcher = Launcher.from_settings(Settings(**place.options))
    status, output = launcher.run(
        f"hipcc --offload-arch=gfx90a --offload-arch=gfx1030 -Wno-unused-command-line-argument -c {' '.join(words)}",
        place.folder,
        600,
    )
    assert status == 0, output
    assert Repo(place.folder).targets_in("all.o") == {"gfx90a", "gfx1030"}


@other_toolchain
def test_two_sources_of_one_program_may_include_them(place_for):
    place = place_for(launcher=True)
    shutil.copytree(HEADERS, place.folder)
    for name, more in (("main.hip", "int main() {}"), ("other.hip", "")):
        (place.folder / name).write_text("\n".join([*includes(set()), more]))
    launcher = Launcher.from_settings(Settings(**place.options))
    status, output = launcher.run("hipcc --offload-arch=gfx90a -std=c++17 -fgpu-rdc *.hip", place.folder, 600)
    assert status == 0, output


@other_toolchain
def test_a_new_gcc_reads_its_own_library_and_bfloat16_after_hips_header(place_for):
    place = place_for(hip="6.4")
    shutil.copytree(HEADERS, place.folder)
    (place.folder / "host.cpp").write_text('#include "cuda_to_hip.h"\n#include "bfloat16.h"\n#include <format>\n')
    options = {**place.options, "path_map": tuple(place.options["path_map"].items())}
    script = "g++ -std=c++20 -D__HIP_PLATFORM_AMD__ -fsyntax-only host.cpp"
    assert Launcher.from_settings(Settings(**options)).run(script, place.folder) == (0, "")


@pytest.mark.long
@pytest.mark.plain_hipcc
@pytest.mark.parametrize("target", ["gfx90a", "gfx1030"])
def test_a_warps_sum_costs_about_what_a_hand_written_one_does(target):
    counts = instructions.counts_for(target)
    ratios = {name: counts[name][0] / counts[name][1] for name in instructions.REDUCTIONS}
    assert max(ratios.values()) <= instructions.MAX_RATIO, ratios
