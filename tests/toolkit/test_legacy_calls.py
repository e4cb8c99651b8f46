"""What the headers for CUDA's first APIs pass on, seen by host programs that define HIP's functions themselves."""

import shutil

import pytest

from tests.toolchains import other_toolchain
from workbench.storage.settings import Settings
from workbench.toolchain.launcher import Launcher
from workbench.toolkit.supplies import HEADERS

LAUNCHES = r"""
#include <cstdio>
#include "legacy_launch.h"
hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned shared, hipStream_t, void **, void **extra) {
  struct Arguments { int count; float scale; } *given = (Arguments *)extra[1];
  printf("%u %u %u, %u %u %u, %u, %zu: %d %g\n", gx, gy, gz, bx, by, bz, shared, *(size_t *)extra[3], given->count,
         given->scale);
  return hipSuccess;
}
int main() {
  hipFunction_t one = (hipFunction_t)8, other = (hipFunction_t)16;
  return cuFuncSetBlockShape(one, 16, 8, 2) || cuFuncSetBlockShape(other, 1, 1, 1) || cuFuncSetSharedSize(one, 64) ||
         cuParamSeti(one, 0, 7) || cuParamSetf(one, 4, 0.5) || cuParamSetSize(one, 8) || cuParamSeti(other, 0, 9) ||
         cuLaunchGrid(one, 3, 4) || cuLaunch(other) || cuParamSeti(one, 4094, 1) != hipErrorInvalidValue;
}
"""
BLAS_CALLS = r"""
#include <cstdio>
#include "legacy_blas.h"
hipblasStatus_t hipblasCreate(hipblasHandle_t *handle) { return *handle = handle, HIPBLAS_STATUS_SUCCESS; }
hipblasStatus_t hipblasSgemm(hipblasHandle_t, hipblasOperation_t a, hipblasOperation_t b, int m, int n, int k,
                             const float *alpha, const float *A, int, const float *, int, const float *beta, float *,
                             int ldc) {
  printf("%d %d, %d %d %d, %g %g %g, %d\n", a == HIPBLAS_OP_N, b == HIPBLAS_OP_T, m, n, k, *alpha, A[1], *beta, ldc);
  return HIPBLAS_STATUS_INVALID_VALUE;
}
hipblasStatus_t hipblasDdot(hipblasHandle_t, int n, const double *x, int, const double *, int, double *result) {
  return *result = n * *x, HIPBLAS_STATUS_SUCCESS;
}
int main() {
  float cells[] = {1, 5};
  double x = 1.5;
  hipblasSgemm('n', 'T', 2, 3, 4, -2.0, cells, 2, cells, 3, 0, cells, size_t(6));
  printf("%g\n", hipblasDdot(3, &x, 1, &x, 1));
  return cublasGetError() != HIPBLAS_STATUS_INVALID_VALUE || cublasGetError() != HIPBLAS_STATUS_SUCCESS;
}
"""


@pytest.mark.parametrize(
    ("program", "needs_libraries", "expected"),
    [
        pytest.param(LAUNCHES, False, ["3 4 1, 16 8 2, 64, 8: 7 0.5", "1 1 1, 1 1 1, 0, 0: 9 0"], id="launches"),
        pytest.param(BLAS_CALLS, True, ["1 1, 2 3 4, -2 5 0, 6", "4.5"], id="blas", marks=other_toolchain),
    ],
)
def test_arguments_reach_hip(program, needs_libraries, expected, place_for):
    place = place_for(launcher=needs_libraries)
    shutil.copytree(HEADERS, place.folder)
    (place.folder / "calls.cpp").write_text(program)
    command = "g++ -std=c++11 -O1 -Wall -Werror -D__HIP_PLATFORM_AMD__ calls.cpp && ./a.out"
    status, output = Launcher.from_settings(Settings(**place.options)).run(command, place.folder, 120)
    assert (status, output.splitlines()) == (0, expected)
