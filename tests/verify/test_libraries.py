"""ROCm's libraries as the CPU serves them. One project has them all, so that the runtime is compiled once."""

import re

from tests.repositories import Repo
from tests.toolchains import other_toolchain
from tests.verify.running import PROGRAMS, RECORDED, as_one_program, recorded, run, sources_in

# The math functions are here too, as this clang has LLVM's own intrinsics where clang 15 has AMD's.
SELF_CHECKING = ("blas/routines.hip", "api/mathematics.hip")
MAKEFILE = """\
all: app reset blas/routines api/mathematics
app: main.cu
\tnvcc -O2 -std=c++17 -o app main.cu -lcufft -lcurand -lcusolver -lcusparse
reset: reset.cpp
\tnvcc -g -o $@ $< -lcufft -lcusparse
%: %.hip
\tnvcc -x cu -O2 -std=c++17 -o $@ $< -lhipblas
"""
RESET = """\
#include <cufft.h>
#include <cusparse.h>
#include <cuda_runtime.h>
int main() {
  cusparseHandle_t sparse;
  int version = 0;
  if (cusparseCreate(&sparse) || cusparseGetVersion(sparse, &version) || version < 200000) return 3;
  cufftHandle plan;
  if (cufftPlan1d(&plan, 8, CUFFT_C2C, 1) || cudaDeviceReset()) return 2;
  return cufftDestroy(plan);
}
"""


@other_toolchain
def test_they_give_what_nvidias_do_and_pass_their_own_checks(place_for):
    place, sources = place_for(hip="5.7", launcher=True), sources_in("libraries")
    files = {
        **{name: (PROGRAMS / name).read_text() for name in (*SELF_CHECKING, "api/expect.h")},
        "main.cu": as_one_program(sources),
        "arrays.h": (RECORDED / "libraries/arrays.h").read_text(),
        "reset.cpp": RESET,
        "Makefile": MAKEFILE,
        ".hipwb.toml": f'launcher = "{place.options["launcher"]}"\n',
    }
    done = run(Repo.create(place.folder, files), "sh", "-c", "./app && blas/routines && api/mathematics && ./reset")
    expected = "".join(map(recorded, sources)) + "done\n" * len(SELF_CHECKING)
    assert done.stdout.splitlines() == expected.splitlines(), done.stderr
    # The checks of hipBLAS read their results without waiting, which is a race.
    faults = [line for line in done.stderr.splitlines() if "routines.hip" not in line]
    faults = [line for line in faults if re.search("reset| with no|without waiting", line)]
    assert faults == ["hipwb: reset.cpp:10: hipfftDestroy gets a handle that was created before the device was reset"]
