"""Any build system takes the toolkit for CUDA's: an untouched project builds and verifies, and so does its port."""

import json
import shutil

import pytest

from tests.repositories import require
from tests.variations import varied

KERNELS = """\
#include "count.h"
#ifdef __CUDACC__
#define ON_GPU __device__
#endif
ON_GPU int twice(int value) {
#if __CUDA_ARCH__ >= 700 || defined(__HIP_DEVICE_COMPILE__)
  return 2 * value;
#else
  return -1;
#endif
}
__global__ void fill(int *cells) { cells[threadIdx.x] = twice(__shfl_xor_sync(~0u, threadIdx.x, 1)) + STEP; }
void fill_cells(int *cells, cudaStream_t stream) { fill<<<1, 64, 0, stream>>>(cells); }
"""
SOURCES = {
    "count.h": "#include <cuda_runtime_api.h>\nvoid fill_cells(int *cells, cudaStream_t stream);\n",
    "kernels.cu": KERNELS,
    "main.cpp": """\
#include "count.h"
#include <cstdio>
int main() {
  int *cells, host[64];
  cudaMalloc((void **)&cells, sizeof host);
  fill_cells(cells, nullptr);
  cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d %d\\n", host[0], host[63]);
}
""",
}
MAKEFILE = """\
CUDA = /usr/local/cuda-9.1
app: main.o kernels.o
\tg++ -o $@ $^ -L$(CUDA)/lib64 -lcudart
main.o: main.cpp
\tg++ -Wall -Werror -I$(CUDA)/include -c $<
kernels.o: kernels.cu
\t$(CUDA)/bin/nvcc -DSTEP=5 -arch=sm_70 -Xcompiler -fno-tree-pre -c $<
"""
BUILDS = {
    "make": {"Makefile": MAKEFILE},
    "cmake": {
        "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.18)
project(count CXX CUDA)
find_package(CUDAToolkit 11 REQUIRED)
add_library(kernels kernels.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_definitions(kernels PRIVATE STEP=5)
add_executable(app main.cpp)
target_link_libraries(app kernels CUDA::cudart)
"""
    },
    "findcuda": {
        "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.10)
project(count CXX)
find_package(CUDA REQUIRED)
file(WRITE ${CMAKE_BINARY_DIR}/like_rocthrust.h "#ifdef __CUDACC__\\n#error takes the compiler for nvcc\\n#endif\\n")
list(APPEND CUDA_NVCC_FLAGS -DSTEP=5 -include ${CMAKE_BINARY_DIR}/like_rocthrust.h)
cuda_add_executable(app main.cpp kernels.cu)
"""
    },
    "meson": {
        "meson.build": """\
project('count', 'cpp', 'cuda')
executable('app', 'main.cpp', 'kernels.cu', cuda_args: '-DSTEP=5', dependencies: dependency('cuda', modules: 'cudart'))
"""
    },
    "script": {"build.sh": "set -e\n/usr/local/cuda/bin/nvcc -O2 -DSTEP=5 -o app main.cpp kernels.cu\n"},
    "autotools": {
        "configure.ac": """\
AC_INIT([count], [1])
AC_PROG_CXX
AC_PATH_PROG([NVCC], [nvcc])
AC_CHECK_LIB([cudart], [cudaFree])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""",
        "Makefile.in": "app: main.cpp kernels.cu\n\t@NVCC@ -DSTEP=5 -o $@ $^ @LIBS@\n",
    },
}


def answer(repo, *words):
    return json.loads(repo.hipwb(*words, "--yes", "--arch", "gfx90a", "--format", "json").stdout)


def assert_same(verdict):
    assert (verdict["outcome"], verdict["borrowed"]) == ("same", []), verdict
    assert {"".join(each["output"]).strip() for each in verdict["runs"]} == {"7 129"}


@pytest.mark.long
@pytest.mark.parametrize("kind", varied(BUILDS, in_ci=("make", "cmake", "findcuda", "script")))
def test_it_builds_and_verifies_untouched_and_ported(kind, make_repo):
    for program in {"meson": ["meson"], "autotools": ["autoreconf"]}.get(kind, []):
        require(shutil.which(program), program)
    repo = make_repo(SOURCES | BUILDS[kind])
    built = answer(repo, "build")["build"]
    assert (built["outcome"], built["on_toolkit"]) == ("built", True), built
    assert "without ported build files" in built["summary"]
    assert_same(untouched := answer(repo, "verify")["verify"])
    assert untouched["on_toolkit"]
    assert repo.git("status", "--porcelain", "--ignored") == ""
    if kind in ("cmake", "findcuda", "autotools"):  # other tests port these, or the same way
        return

    built = answer(repo, "port", "--review")["build"]
    assert (built["outcome"], built["on_toolkit"]) == ("built", False), built
    assert_same(ported := answer(repo, "verify")["verify"])
    assert not ported["on_toolkit"]


@pytest.mark.long
def test_a_script_may_ask_nvidia_smi_for_the_architecture(make_repo):
    script = "set -e\nsm=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d .)\ntest $sm -gt 50\n"
    repo = make_repo(SOURCES | {"build.sh": script + "nvcc -arch=sm_$sm -DSTEP=5 -o app main.cpp kernels.cu\n"})
    built = answer(repo, "port", "--review")["build"]
    assert (built["outcome"], built["on_toolkit"]) == ("built", False), built


SETUP = """\
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithNvcc(build_ext):
    def build_extensions(self):
        self.compiler.src_extensions.append(".cu")
        self.compiler.set_executable("compiler_so", "nvcc --compiler-options=-fPIC")
        self.compiler.set_executable("linker_so", "nvcc --shared")
        super().build_extensions()


kernels = Extension("kernels", ["kernels.cu"], define_macros=[("STEP", "5")])
setup(name="count", ext_modules=[kernels], cmdclass={"build_ext": BuildWithNvcc})
"""


@pytest.mark.long
def test_a_setup_script_without_torch_builds_untouched_and_ported(make_repo):
    repo = make_repo(SOURCES | {"setup.py": SETUP})
    require(repo.run("python3", "-c", "import setuptools").returncode == 0, "setuptools")
    for step, on_toolkit in ((["build"], True), (["port", "--review"], False)):
        built = answer(repo, *step)["build"]
        assert (built["outcome"], built["on_toolkit"]) == ("built", on_toolkit), built
        assert ".so holds gfx90a code" in built["summary"]
