"""Projects that use NVIDIA's libraries in ways that ROCm's do not allow as they are."""

import subprocess

import pytest

from tests.repositories import Repo
from tests.toolchains import CHROOT, other_toolchain, root_with
from tests.variations import varied
from workbench.toolchain.launcher import Launcher
from workbench.toolkit.supplies import header_text

pytestmark = [other_toolchain, pytest.mark.plain_hipcc]

KEYS = {
    "main.cu": "__global__ void idle() {}\nint count();\nint main() { idle<<<1, 1>>>(); return count(); }\n",
    "keys.cpp": "#include <thrust/device_vector.h>\nint count() { return thrust::device_vector<int>(SIZE).size(); }\n",
}
BUILDS = {
    "Makefile": "app: main.cu keys.o\n\tnvcc -o app main.cu keys.o\nkeys.o: keys.cpp\n\tg++ -DSIZE=0 -c keys.cpp\n",
    "CMakeLists.txt": (
        "cmake_minimum_required(VERSION 3.18)\nproject(keys CXX CUDA)\nset(CMAKE_CXX_FLAGS -DSIZE=0)\n"
        "add_executable(app main.cu keys.cpp)\n"
    ),
}
# Two sockets, of which the second has two GPUs that give only what an MI300 gives.
FAKE_SMI = """
#include <amd_smi/amdsmi.h>
amdsmi_status_t amdsmi_get_socket_handles(uint32_t *count, amdsmi_socket_handle *sockets) {
  *count = 2, sockets[0] = (void *)1, sockets[1] = (void *)2;
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_get_processor_handles(amdsmi_socket_handle at, uint32_t *count, amdsmi_processor_handle *gpus) {
  *count = (uintptr_t)at, gpus[0] = (void *)(10 * (uintptr_t)at), gpus[1] = (char *)gpus[0] + 1;
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_get_temp_metric(amdsmi_processor_handle gpu, amdsmi_temperature_type_t sensor,
                                       amdsmi_temperature_metric_t metric, int64_t *degrees) {
  *degrees = 40 + (intptr_t)gpu;
  return sensor == TEMPERATURE_TYPE_HOTSPOT ? AMDSMI_STATUS_SUCCESS : AMDSMI_STATUS_NOT_SUPPORTED;
}
amdsmi_status_t amdsmi_get_power_info(amdsmi_processor_handle gpu, amdsmi_power_info_t *power) {
  power->current_socket_power = 140, power->average_socket_power = 0xffff;
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_get_power_cap_info(amdsmi_processor_handle gpu, uint32_t sensor, amdsmi_power_cap_info_t *cap) {
  cap->power_cap = 750000000;
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_get_processor_handle_from_bdf(amdsmi_bdf_t place, amdsmi_processor_handle *gpu) {
  *gpu = (void *)(uintptr_t)(place.fields.domain_number * 1000 + place.fields.bus_number);
  return place.fields.device_number == 3 && place.fields.function_number == 1 ? 0 : AMDSMI_STATUS_NOT_FOUND;
}
"""
QUERIES = """
#include "management.h"
int main(void) {
  unsigned count = 0, degrees = 0, milliwatts = 0, limit = 0;
  nvmlDevice_t gpu = 0, by_bus = 0;
  nvmlDeviceGetCount(&count);
  nvmlDeviceGetHandleByIndex(2, &gpu);
  nvmlDeviceGetTemperature(gpu, NVML_TEMPERATURE_GPU, &degrees);
  nvmlDeviceGetPowerUsage(gpu, &milliwatts);
  nvmlDeviceGetHandleByPciBusId("0002:c1:03.1", &by_bus);
  nvmlDeviceGetEnforcedPowerLimit(gpu, &limit);
  printf("%u %u %u %u %zu %s", count, degrees, milliwatts, limit, (size_t)by_bus,
         nvmlErrorString(nvmlDeviceGetHandleByIndex(3, &gpu)));
}
"""


def ported(place, files):
    repo = Repo.create(place.folder, files)
    repo.write(".hipwb.toml", f'launcher = "{place.options["launcher"]}"\n')
    done = repo.hipwb("port", "--review", "--yes", "--arch=gfx90a")
    assert "holds gfx90a code" in done.stdout, done.stdout + done.stderr
    return repo


@pytest.mark.parametrize("build_file", varied(BUILDS, in_ci=("Makefile",)))
@pytest.mark.keeps_translator
def test_a_file_for_the_host_compiler_may_use_thrust(build_file, place_for):
    repo = ported(place_for(launcher=True), {**KEYS, build_file: BUILDS[build_file]})
    assert repo.read("keys.cpp") == KEYS["keys.cpp"]


def test_a_program_that_asks_nvml_and_for_missing_features_links(place_for):
    main = """#include <cuda.h>
        #include <nvml.h>
        __global__ void idle() {}
        int main() {
          int has_multicast;
          CUcontext context;
          idle<<<1, 1>>>();
          cudaStreamAttrValue hint = {};
          hint.accessPolicyWindow.hitProp = cudaAccessPropertyPersisting;
          cudaStreamSetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &hint);
          cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, cudaDeviceProp().persistingL2CacheMaxSize);
          cuDeviceGetAttribute(&has_multicast, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED, 0);
          return cuStreamGetCtx(nullptr, &context) + nvmlInit() + cublasGetCudartVersion();
        }
    """
    repo = ported(place_for(launcher=True), {"main.cu": main, "Makefile": "app:\n\tnvcc -o app main.cu -lnvidia-ml\n"})
    assert "nvmlDeviceGetFanSpeed" not in repo.read("hip_compat/management.h")


def test_nvml_gives_what_amd_smi_has_in_its_own_units(place_for):
    folder, root = place_for(launcher=True).folder.parent, root_with("5.7")[0]
    for name, text in {"smi.c": FAKE_SMI, "main.c": QUERIES, "management.h": header_text("management.h")}.items():
        (folder / name).write_text(text)
    script = f"cd /{folder.relative_to(root)} && gcc -Wall -Werror -D__HIP_PLATFORM_AMD__ main.c smi.c && ./a.out"
    done = subprocess.run([CHROOT, root, "sh", "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "3 61 140000 750000 2193 invalid argument", done.stderr


IDIOMS = """#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <curand_kernel.h>
#include <curand_philox4x32_x.h>
#include <cusparse_v2.h>
#include <cuda/cmath>
#include <nvtx3/nvToolsExt.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#define NAME(status) case status: return #status
const char *name(cublasStatus_t status) { switch (status) { NAME(CUBLAS_STATUS_LICENSE_ERROR); default: return ""; } }
__device__ curandStatePhilox4_32_10 states[CUB_PTX_WARP_THREADS];
__global__ void draw(float *cell) { *cell = curand(states) * CURAND_2POW32_INV + cub::CTA_SYNC_OR(1); }
__global__ void shift(int *cells) {
  using Store = cub::BlockStore<int, 32, 2, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ Store::TempStorage storage;
  int own[2] = {1, 2};
  Store(storage).Store(cells, own);
}
void multiply(cublasHandle_t blas, const float *a, float *c, int n) {
  cublasSgemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, a, a, CUDA_R_32F, n, a, CUDA_R_32F, n, a, c, CUDA_R_32F, n);
  cublasStrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, n, n, a, a, n, c, n);
  cublasGetVersion(blas, &n), cublasSetWorkspace(blas, c, CUBLAS_VERSION + CUBLAS_GEMM_ALGO3);
  cusparseConstDnVecDescr_t vector;
  cusparseCreateConstDnVec(&vector, n, a, CUDA_R_32F);
}
void solve(cusparseHandle_t sparse, cusparseSpMatDescr_t a, cusparseDnVecDescr_t x, cusparseSpSVDescr_t plan, void *p) {
  nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  nvtxRangePushEx(&event);
  cusparseSpSV_analysis(sparse, {}, p, a, x, x, CUDA_R_32F, CUSPARSE_SPSV_ALG_DEFAULT, plan, p);
  cusparseSpSV_solve(sparse, {}, p, a, x, x, CUDA_R_32F, CUSPARSE_SPSV_ALG_DEFAULT, plan);
}
int main() {
  size_t size;
  float *cells = nullptr;
  int blocks;
  const cub::SwitchDevice last(cub::DeviceCountUncached() - 1);
  CubDebugExit(cub::MaxSmOccupancy(blocks, shift, 32));
  CubDebugExit(cub::DeviceReduce::Reduce(nullptr, size, cells, cells, cuda::ceil_div(9, 2), cuda::maximum<>(), 0.f));
  throw thrust::system_error(CUB_MAX(cub::CurrentDevice(), 0), thrust::cuda_category());
}
"""


@pytest.mark.keeps_translator
def test_a_program_may_use_what_rocms_libraries_lack(place_for):
    makefile = "app:\n\tnvcc -std=c++17 -o app main.cu -lcublas -lcusparse\n"
    repo = ported(place_for(launcher=True), {"main.cu": IDIOMS, "Makefile": makefile})
    assert "CUB_ROUND_UP_NEAREST" not in repo.read("hip_compat/cub_utilities.h")


def test_philox_gives_the_known_answer_of_its_authors(tmp_path):
    (tmp_path / "main.hip").write_text(
        header_text("random_functions.h") + "int main() {"
        " uint4 r = curand_Philox4x32_10({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0});"
        ' printf("%x %x %x %x", +r.x, +r.y, +r.z, +r.w); }\n'
    )
    done = Launcher().run("hipcc -w --offload-arch=gfx90a main.hip 2>&- && ./a.out", tmp_path)
    assert done == (0, "d16cfe09 94fdcceb 5001e420 24126ea1")


OLD_CODE = """#ifdef _OPENMP
#include <omp.h>
#endif
__global__ void twice(int *cell) { register int old = *cell; *cell = 2 * old; }
int main() {
#pragma omp parallel
  twice<<<omp_get_thread_num(), 1>>>(nullptr);
}
"""
WITH_OPENMP = {
    "Makefile": "app:\n\tnvcc -Xcompiler -fopenmp -c main.cu\n\tnvcc -o app main.o -lgomp\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(old CXX CUDA)\nadd_executable(app main.cu)\n"
    'set(CMAKE_CUDA_FLAGS "-Xcompiler -fopenmp")\ntarget_link_libraries(app gomp)\n',
}


@pytest.mark.parametrize("build_file", varied(WITH_OPENMP, in_ci=("Makefile",)))
def test_old_code_that_names_gccs_openmp_needs_no_edit(build_file, place_for):
    repo = ported(place_for(launcher=True), {"main.cu": OLD_CODE, build_file: WITH_OPENMP[build_file]})
    assert repo.read("main.cu") == OLD_CODE
    assert not list(repo.root.glob("hip_compat/**/hip.*")), "it has native lines"


@pytest.mark.keeps_translator
def test_cmake_finds_the_packages_of_nvidias_libraries(place_for):
    lists = (
        "cmake_minimum_required(VERSION 3.21)\nproject(sums LANGUAGES CXX CUDA)\n"
        "find_package(Thrust 2 REQUIRED CONFIG)\nthrust_create_target(Thrust)\nfind_package(CUB REQUIRED)\n"
        "add_executable(app main.cu)\ntarget_link_libraries(app Thrust CUB::CUB)\n"
    )
    program = "#include <thrust/pair.h>\n__global__ void first(int *n) { *n = thrust::make_pair(1, 2).first; }\n"
    repo = ported(place_for(launcher=True), {"CMakeLists.txt": lists, "main.cu": program + "int main() {}\n"})
    assert "find_package(Thrust 2" in repo.read("CMakeLists.txt")


RANGES = """#include <cstdio>
#include <nvtx3/nvToolsExt.h>
__global__ void greet() { printf("%d\\n", 6 * 7); }
int main() {
  nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  const nvtxRangeId_t range = nvtxRangeStartEx(&event);
  ::nvtxRangePushA("greeting");
  greet<<<1, 1>>>();
  nvtxMarkA("launched"), nvtxRangePop(), nvtxRangeEnd(range);
  return cudaDeviceSynchronize();
}
"""


def test_nvtx_3_needs_no_library_in_the_baseline(place_for):
    repo = ported(place_for(launcher=True), {"main.cu": RANGES, "Makefile": "app:\n\tnvcc -o app main.cu\n"})
    done = repo.hipwb("verify", "--yes", "--run=./app")
    assert "Same at 32 and 64 lanes" in done.stdout, done.stdout + done.stderr
