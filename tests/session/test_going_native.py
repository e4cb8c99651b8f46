"""`hipwb port` ends with native build lines where they are shown to do the same. Clean clones judge the result."""

import json
import os
import re
import shutil

import pytest

from tests.buildsys.cmake_projects import configure_for_amd
from tests.repositories import needs_nvcc
from tests.toolchains import other_toolchain
from tests.variations import variation

pytestmark = [pytest.mark.long, pytest.mark.plain_hipcc]

PROGRAM = """\
#include <cstdio>
#include <cuda_runtime.h>

__global__ void scale(float *cells) { cells[threadIdx.x] = cells[threadIdx.x] / (STEP + threadIdx.x); }

int main() {
  float host[4] = {2, 3, 4, 5}, *cells;
  cudaMalloc(&cells, sizeof host);
  cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice);
  scale<<<1, 4>>>(cells);
  cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
  printf("%g %g\\n", host[0], host[3]);
}
"""
MAKEFILE = """\
NVCC ?= /usr/local/cuda/bin/nvcc
ARCH = -gencode arch=compute_75,code=sm_75
FLAGS = -O2 -std=c++14 -DSTEP=2 --use_fast_math --Wreorder -Xcompiler -Wall $(ARCH)

app: main.cu
\t$(NVCC) $(FLAGS) -o $@ main.cu
"""
LISTS = """\
cmake_minimum_required(VERSION 3.18)
project(scale LANGUAGES CXX CUDA)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -DSTEP=2 --expt-relaxed-constexpr")
add_executable(app main.cu)
target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math -O2>)
"""
ONE_FILE = {"make": {"Makefile": MAKEFILE}, "cmake": {"CMakeLists.txt": LISTS}}


def port(repo, *options):
    done = repo.hipwb("port", "--review", "--yes", "--arch=gfx90a", *options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stderr


def added(repo):
    rows = (each.split("\t") for each in repo.git("diff", "--numstat", "main").splitlines())
    return {path: int(count) for count, _, path in rows}


def run(repo, *command, **options):
    done = repo.run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_clone(repo, name="clone", target="gfx1030"):
    """For another target than the port was made for."""
    clone = repo.clone(name)
    if (clone.root / "CMakeLists.txt").exists():
        run(clone, *configure_for_amd(target), "-B.")
    return clone, run(clone, "make", "USE_HIP=1", f"HIP_ARCH={target}", "VERBOSE=1")


def assert_native(repo, said):
    assert not [each for each in added(repo) if re.search(r"hip_compat/.*(?<!\.h)$", each)], said


@other_toolchain
@needs_nvcc
@pytest.mark.parametrize("kind", ONE_FILE)
def test_one_file_gets_one_header_and_upstream_can_go_on(make_repo, kind):
    files = {path: text.replace("/usr/local/cuda/bin/", "") for path, text in ONE_FILE[kind].items()}
    repo = make_repo({"main.cu": PROGRAM, **files})
    said, [build_file] = port(repo), ONE_FILE[kind]
    assert set(added(repo)) == {build_file, "main.cu", "hip_compat/cuda_to_hip.h"}, said
    assert sum(added(repo).values()) <= 60
    assert repo.read(build_file).count("-DSTEP=2") == 1
    assert repo.findings("scan", "--arch=gfx90a") == []
    verified = json.loads(repo.hipwb("verify", "--yes", "--arch=gfx90a", "--format=json").stdout)["verify"]
    assert verified["outcome"] == "same"
    result = json.loads(repo.hipwb("build", "--nvidia", "--yes", "--format=json").stdout)["nvidia"]
    assert (result["lost"], result["gained"], result["why_not"]) == ([], [], "")

    later = repo.read("main.cu").replace("  printf", "  cudaFree(cells);\n  printf")
    later = later.replace("x] / (STEP", "x] / (__shfl_xor_sync(~0u, STEP, 1)")
    repo.commit({"main.cu": later, build_file: repo.read(build_file).replace("-DSTEP=2", "-DSTEP=3 -Xptxas -v")})
    assert_native(repo, port(repo))
    clone, commands = built_clone(repo)
    assert (clone.targets_in("app"), "-DSTEP=3" in commands, "ptxas" in commands) == ({"gfx1030"}, True, False)
    assert "-Xclang -no-enable-noundef-analysis" in commands


def test_native_lines_wait_for_a_person_and_then_take_the_gpus_target_and_no_other_default(make_repo, tmp_path):
    tile = "int tile(const cudaDeviceProp &gpu) { return gpu.major >= 9 ? 128 : 64; }\n"
    repo = make_repo({"main.cu": PROGRAM + tile, **ONE_FILE["make"]})
    assert "wait for the hazard at main.cu:14" in port(repo)
    assert "hip_compat/translate" in added(repo)
    (hazard,) = repo.findings("scan", "--quick", "--arch=gfx90a")
    assert repo.hipwb("reject", hazard["id"], "any tile will do").returncode == 0
    assert_native(repo, port(repo))

    (enumerator := tmp_path / "rocm_agent_enumerator").touch(0o755)
    with_it = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    enumerator.write_text("#!/bin/sh\necho gfx000\n")
    assert "set HIP_ARCH" in repo.run("make", "-n", "USE_HIP=1", env=with_it).stderr
    enumerator.write_text("#!/bin/sh\necho gfx000; echo gfx908; echo gfx908\n")
    assert re.findall(r"gfx\w+", run(repo, "make", "-n", "USE_HIP=1", env=with_it)) == ["gfx908"]


def test_headers_are_cut_to_what_is_called_and_grow_again(make_repo):
    program = PROGRAM.replace("(STEP +", "(assert(cells), __shfl_down_sync(~0u, STEP, 1) +")
    repo = make_repo({"main.cu": f"#include <cassert>\n{program}".replace("\n", "\r\n"), **ONE_FILE["make"]})
    assert_native(repo, port(repo))
    assert re.findall(r"__\w+_sync\b", repo.read("hip_compat/warp.h")) == ["__shfl_down_sync"]
    assert "#line" not in repo.read("main.cu")
    repo.commit({"main.cu": repo.read("main.cu").replace("STEP, 1)", "__any_sync(~0u, STEP), 1)")})
    port(repo)
    assert set(re.findall(r"__\w+_sync\b", repo.read("hip_compat/warp.h"))) == {
        "__shfl_down_sync",
        "__any_sync",
        "__ballot_sync",
    }
    assert built_clone(repo)[0].targets_in("app") == {"gfx1030"}


def test_a_library_may_stand_before_the_source_that_needs_it(make_repo):
    makefile = "app: main.cu libstep.a\n\tnvcc -DSTEP=2 -L. -lstep main.cu -o $@\n"
    makefile += "libstep.a: step.cpp\n\tg++ -fPIC -c step.cpp && ar rc $@ step.o\n"
    program = "int step();\n" + PROGRAM.replace("<<<1, 4>>>", "<<<1, step()>>>")
    repo = make_repo({"Makefile": makefile, "main.cu": program, "step.cpp": "int step() { return 4; }\n"})
    assert_native(repo, port(repo))
    assert built_clone(repo)[0].targets_in("app") == {"gfx1030"}


def test_a_program_that_cmake_writes_to_ask_the_gpu_compiles(make_repo):
    probe = '#include <cstdio>\nint main() { int n = 0; cudaGetDeviceCount(&n); puts(n ? "86" : "75"); }'
    lists = LISTS + (
        f"file(WRITE ${{CMAKE_BINARY_DIR}}/ask.cu [[{probe}]])\n"
        "if(NOT DEFINED GPUS)\n  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --run ask.cu -o ask\n"
        "    WORKING_DIRECTORY ${CMAKE_BINARY_DIR} OUTPUT_VARIABLE GPUS OUTPUT_STRIP_TRAILING_WHITESPACE)\nendif()\n"
        "set_target_properties(app PROPERTIES CUDA_ARCHITECTURES ${GPUS})\n"
    )
    repo = make_repo({"main.cu": PROGRAM, "CMakeLists.txt": lists, ".hipwb.toml": "native = false\n"})
    port(repo)
    assert "cudaGetDeviceCount" in repo.read("hip_compat/cuda_to_hip.h")


def test_an_include_that_a_fix_adds_gets_its_shim_before_the_next_build(make_repo):
    program = PROGRAM + "int most() { return cuda::std::numeric_limits<int>::max(); }\n"
    repo = make_repo({"main.cu": program, **ONE_FILE["make"], ".hipwb.toml": "native = false\n"})
    assert port(repo).count("Building:") == 2


def test_a_property_that_hip_leaves_empty_keeps_its_argument(make_repo):
    lists = LISTS + 'set(FOR "-arch=sm_86")\nset_source_files_properties(main.cu PROPERTIES COMPILE_FLAGS ${FOR})\n'
    lists += "set_target_properties(app PROPERTIES COMPILE_FLAGS -Wno-deprecated-gpu-targets)\n"
    repo = make_repo({"main.cu": PROGRAM, "CMakeLists.txt": lists})
    assert_native(repo, port(repo))


def test_sources_may_lie_outside_the_project_and_only_some_be_relocatable(make_repo):
    lists = LISTS.replace("main.cu", "../src/main.cu") + "add_library(apart OBJECT apart.cu)\n"
    lists += "set_target_properties(apart PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\ntarget_link_libraries(app apart)\n"
    repo = make_repo(
        {"src/main.cu": PROGRAM, "demo/apart.cu": "__global__ void idle() {}\n", "demo/CMakeLists.txt": lists}
    )
    assert_native(repo, said := port(repo, "demo"))
    assert "With fewer headers" not in said


def test_host_code_and_subfolders_are_built_by_their_own_compilers(make_repo):
    files = {
        "Makefile": "include rules.mk\napp: host.o\n\t$(MAKE) -C gpu\n\tg++ -o $@ host.o gpu/main.o $(LIBS)\n"
        "host.o: host.cpp\n\tg++ -c $<\n",
        "rules.mk": "CUDA_HOME ?= /usr/local/cuda\nLIBS = -L$(CUDA_HOME)/lib64 -lcudart -lm\n",
        "gpu/Makefile": "main.o: main.cu\n\tnvcc -arch=sm_75 -DSTEP=2 -c $< && echo done\n",
        "gpu/main.cu": PROGRAM,
        "host.cpp": "#include <cuda_runtime.h>\nint count() { int n = 0; return cudaGetDeviceCount(&n) + n; }\n",
    }
    repo = make_repo(files)
    assert_native(repo, port(repo))
    assert built_clone(repo)[0].targets_in("app") == {"gfx1030"}


def test_findcuda_and_a_makefile_beside_it_both_go_native(make_repo):
    lists = """\
cmake_minimum_required(VERSION 3.10)
project(scale CXX)
find_package(CUDA REQUIRED)
foreach(number 75)
  list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_${number},code=sm_${number} -DSTEP=2 -DNAME="a b")
endforeach()
add_subdirectory(src)
"""
    files = {
        "CMakeLists.txt": lists,
        "src/CMakeLists.txt": 'find_package(CUDA REQUIRED)\nset(CMAKE_CXX_FLAGS "-DSHARED=1")\n'
        "cuda_add_executable(app main.cu OPTIONS -DOWN=1)\n",
        "src/main.cu": f"{PROGRAM}#ifdef NAME\nconst char *name = NAME;\n#endif\n",
    }
    repo = make_repo({**files, "Makefile": MAKEFILE.replace("main.cu", "src/main.cu")})
    assert_native(repo, port(repo))
    assert repo.clone("by make").make("USE_HIP=1", "HIP_ARCH=gfx908").targets_in("app") == {"gfx908"}
    assert built_clone(repo)[0].targets_in("src/app") == {"gfx1030"}


def test_objects_may_follow_a_source_in_one_command(make_repo):
    makefile = "app: main.cu part.o\n\tnvcc -DSTEP=2 -o $@ main.cu part.o\n\npart.o: part.cu\n\tnvcc -c $< -o part.o\n"
    repo = make_repo({"main.cu": PROGRAM, "part.cu": "__global__ void idle() {}\n", "Makefile": makefile})
    assert_native(repo, port(repo))
    assert repo.read("Makefile").count("$(HIP_OBJECTS)") == 1


def test_relocatable_kernels_may_come_in_any_order_from_quiet_recipes(make_repo):
    makefile = "Q = @\nNVCC = nvcc\nWARN = -Wall\nFLAGS = -std=c++11 -rdc=true -DSTEP=2 -Xcompiler -fPIC,$(WARN)\n"
    makefile += "app: main.cu\n\t$(Q)$(NVCC) $(FLAGS) -o $@ $<\n"
    kernels = "template <int N> __global__ void set(int *cell) { *cell = N; }\n"
    kernels += "void all(int *cell) {" + "".join(f" set<{n}><<<1, 1>>>(cell);" for n in range(40)) + " }\n"
    repo = make_repo({"main.cu": PROGRAM + kernels, "Makefile": makefile})
    assert_native(repo, said := port(repo))
    assert "With fewer headers" not in said


def test_other_commands_keep_the_translator_and_the_description_says_why(make_repo):
    # A flag that a command makes is out of an edit's reach, and with it hipcc would also change the kernels.
    makefile = "app: main.cu\n\tnvcc -DSTEP=2 $$(echo -ffast-math) -o $@ main.cu\n"
    repo = make_repo({"main.cu": PROGRAM, "Makefile": makefile})
    assert "keeps its translator" in port(repo)
    assert "hip_compat/translate" in added(repo)
    assert "Trying" not in port(repo)
    assert re.search(r"carries a translator.*since .*-ffast-math", repo.hipwb("export").stdout)


def test_the_translator_stays_where_a_host_file_asks_for_its_compiler(make_repo):
    makefile = "app: main.cu real.cpp\n\tnvcc -DSTEP=2 -o $@ main.cu real.cpp\n"
    real = "#ifdef __CUDACC__\ntypedef float real;\n#else\ntypedef double real;\n#endif\n"
    sources = {"main.cu": f'#include "real.h"\n{PROGRAM}', "real.cpp": '#include "real.h"\nreal sum;\n', "real.h": real}
    repo = make_repo({**sources, "Makefile": makefile})
    assert "keeps its translator, since hipcc would take real.cpp for GPU code" in port(repo)


def test_what_only_the_device_code_shows_is_found(make_repo):
    # A line that includes the header would move this one.
    repo = make_repo({"main.cu": PROGRAM.replace("(STEP +", "(STEP + __LINE__ +"), **ONE_FILE["make"]})
    said = port(repo)
    assert "other device code" in said
    assert_native(repo, said)
    assert repo.git("diff", "main", "--", "main.cu") == ""


LIBRARY = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.18)
project(sums CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_library(sums src/clear.cu)
target_include_directories(sums PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(sums PUBLIC CUDA::cudart)
add_executable(check src/check.cu)
target_link_libraries(check sums)
configure_file(sumsConfig.cmake.in sumsConfig.cmake @ONLY)
install(TARGETS sums EXPORT targets)
install(EXPORT targets NAMESPACE sums:: DESTINATION lib/cmake/sums)
install(FILES ${PROJECT_BINARY_DIR}/sumsConfig.cmake DESTINATION lib/cmake/sums)
install(DIRECTORY include/ DESTINATION include FILES_MATCHING PATTERN *.cuh)
""",
    "sumsConfig.cmake.in": "include(CMakeFindDependencyMacro)\nfind_dependency(CUDAToolkit)\n"
    "include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)\n",
    "include/sums/clear.cuh": "#pragma once\n#include <cuda_runtime.h>\ncudaError_t clear(int *cells);\n",
    "include/sums/warp.cuh": "#pragma once\n__device__ inline int warp_sum(int value) {\n"
    "  for (int step = warpSize / 2; step; step /= 2) value += __shfl_xor_sync(~0u, value, step);\n"
    "  return value;\n}\n",
    "src/clear.cu": "#include <sums/clear.cuh>\n__global__ void zero(int *cells) { *cells = 0; }\n"
    "cudaError_t clear(int *cells) { zero<<<1, 1>>>(cells); return cudaGetLastError(); }\n",
    "src/check.cu": "#include <sums/warp.cuh>\n__global__ void sum(int *cells) { *cells = warp_sum(*cells); }\n"
    "int main() { sum<<<1, 32>>>(nullptr); }\n",
}
USER = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(user CXX HIP)\nfind_package(sums REQUIRED)\n"
    "add_executable(user user.hip)\ntarget_link_libraries(user sums::sums)\n",
    "user.hip": "#include <sums/warp.cuh>\n#include <sums/clear.cuh>\n"
    "__global__ void total(int *cells) { *cells = warp_sum(*cells); }\n"
    "int main() { total<<<1, 32>>>(nullptr); return clear(nullptr); }\n",
}


def test_a_library_takes_its_header_along_to_its_users(make_repo, tmp_path):
    repo = make_repo(LIBRARY)
    said = port(repo)
    assert_native(repo, said)
    assert "A user's kernel builds against the library, once it is installed." in said
    assert {each.rpartition("/")[0] for each in added(repo) if "hip_compat" in each} == {"include/sums/hip_compat"}
    repo.commit({"src/check.cu": repo.read("src/check.cu").replace("nullptr);", "nullptr); cudaDeviceReset();")})
    port(repo)
    assert "cudaDeviceReset" in repo.read("include/sums/hip_compat/cuda_to_hip.h")

    clone, _ = built_clone(repo)
    run(clone, "cmake", "--install", ".", "--prefix", str(tmp_path / "prefix"))
    compiler = re.search(r"CMAKE_HIP_COMPILER:\w+=(.*)", clone.read("CMakeCache.txt"))[1]
    shutil.rmtree(clone.root)
    user = make_repo(USER, "user")
    run(
        user,
        *configure_for_amd("gfx1030"),
        "-B.",
        f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix",
        f"-DCMAKE_HIP_COMPILER={compiler}",
    )
    assert user.make().targets_in("user") == {"gfx1030"}


@variation
def test_a_package_that_leaves_finding_cuda_to_its_users_gets_native_lines(make_repo):
    versioned = """\
include(CMakePackageConfigHelpers)
write_basic_package_version_file(sumsConfigVersion.cmake VERSION 1.0 COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sumsConfigVersion.cmake DESTINATION lib/cmake/sums)
"""
    bare = {
        "CMakeLists.txt": LIBRARY["CMakeLists.txt"] + versioned,
        "sumsConfig.cmake.in": "include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)\n",
    }
    repo = make_repo(LIBRARY | bare)
    assert_native(repo, said := port(repo))
    assert "A user's kernel builds against the library, once it is installed." in said


@variation
def test_a_converted_cmake_project_needs_no_module(make_repo):
    repo = make_repo({"main.cu": PROGRAM, **ONE_FILE["cmake"]})
    assert_native(repo, port(repo, "--style=convert"))
    assert "USE_HIP" not in repo.read("CMakeLists.txt")
    assert built_clone(repo)[0].targets_in("app") == {"gfx1030"}


TICKETS = """\
#include <cstdio>
#include <cuda_runtime.h>

__device__ int from_leader(int value) { return __shfl_sync(0xffffffff, value, 0); }

__global__ void draw(int *next) {
  int first;
  if (threadIdx.x % 32 == 0) first = atomicAdd(next, 32);
  next[1 + threadIdx.x] = from_leader(first);
}

int main() {
  int *next;
  cudaMallocManaged(&next, 65 * sizeof(int));
  *next = 0;
  draw<<<1, 64>>>(next);
  cudaDeviceSynchronize();
  printf("drawn %d\\n", *next);
}
"""


@pytest.mark.parametrize(
    ("kind", "style"),
    [("make", "dual"), *(pytest.param(*each, marks=variation) for each in (("cmake", "dual"), ("make", "convert")))],
)
def test_a_value_that_only_the_leader_sets_is_set_by_no_other_lane(kind, style, make_repo):
    repo = make_repo({**ONE_FILE[kind], "main.cu": TICKETS})
    port(repo, f"--style={style}")
    app = "./app" if kind == "make" else "build-hip/app"
    for like in ("gfx90a", "cuda"):
        done = repo.hipwb("run", "--yes", "--like", like, "--", app)
        assert "drawn 64\n" in done.stdout, done.stdout + done.stderr


@other_toolchain
def test_cuda_may_be_enabled_before_the_project(make_repo):
    lists = LISTS.replace("project(scale LANGUAGES CXX CUDA)", "enable_language(CUDA)\nproject(scale CXX)")
    repo = make_repo({"main.cu": PROGRAM.replace("#include <cuda_runtime.h>\n", ""), "CMakeLists.txt": lists})
    assert_native(repo, port(repo))


def test_a_header_that_comes_after_the_first_build_brings_its_flag(make_repo):
    shuffling = PROGRAM.replace("= cells[threadIdx.x] /", "= __shfl_sync(~0u, cells[threadIdx.x], 0) /")
    repo = make_repo({"main.cu": PROGRAM, "Makefile": MAKEFILE, ".hipwb.toml": "native = false\n"})
    port(repo)
    repo.commit({"main.cu": shuffling, ".hipwb.toml": ""})
    assert_native(repo, port(repo))
    assert "-no-enable-noundef-analysis" in repo.read("Makefile")
