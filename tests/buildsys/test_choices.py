"""What a build is asked for: the switches that turn its GPU code on, and its targets."""

import pytest

from tests.repositories import Repo
from tests.toolchains import other_toolchain
from workbench.building.result import Outcome
from workbench.buildsys.make.switches import gpu_switches
from workbench.buildsys.make.syntax import Makefile
from workbench.text.file import TextFile

KERNEL = "__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n"
ON = "OBJECTS += kernels.cu\nendif\n"


@pytest.mark.parametrize(
    ("text", "switches"),
    [
        (f"GPU=0\nifeq ($(GPU), 1)\n{ON}", {"GPU": "1"}),
        (f'ifeq "${{WITH_CUDA}}" "yes"\n{ON}', {"WITH_CUDA": "yes"}),
        (f"ifdef USE_CUDA\r\n{ON}", {"USE_CUDA": "1"}),
        (
            f"BACKEND ?= cpu\nifeq ($(BACKEND),cl)\nA = 1\nelse ifeq ($(strip $(BACKEND)),cuda)\n{ON}",
            {"BACKEND": "cuda"},
        ),
        (f"GPU = 1\nifeq ($(GPU),1)\n{ON}", {}),
        (f"BACKEND ?= cudastatic\nifeq ($(BACKEND),cuda)\n{ON}", {}),
        (f"USE_CUDA := $(shell ./probe)\nifeq ($(USE_CUDA),1)\n{ON}", {}),
        (f"ifeq ($(GPU),1)\nLIBS += -lOpenCL\nelse\n{ON}", {}),
        (f"ifeq ($(NO_CUDA),1)\n{ON}", {}),
        (f"ifeq ($(CUDA_DEBUG),1)\n{ON}", {}),
    ],
)
def test_only_a_switch_without_which_there_is_no_gpu_code_is_set(text, switches):
    assert gpu_switches([Makefile(TextFile("Makefile", text))]) == switches


def test_a_makefiles_own_switch_is_on_unless_the_user_sets_it(make_repo, scanned):
    repo = make_repo({"Makefile": "all:\nifeq ($(BUILD_CUDA),1)\n\tnvcc -o app a.cu\nendif\n", "a.cu": KERNEL})
    assert scanned(repo, arch="gfx90a").plan_build().command.endswith(" BUILD_CUDA=1")
    given = scanned(repo, arch="gfx90a", configure_options=["BUILD_CUDA=2"]).plan_build().command
    assert given.count("BUILD_CUDA") == 1


def test_the_project_that_compiles_kernels_is_the_default(make_repo, scanned):
    other = {"web/CMakeLists.txt": "project(web CXX)\nadd_subdirectory(src)\n", "nvidia/sum.cu": KERNEL}
    assert scanned(make_repo(other), arch="gfx90a").plan_build().project.kind == "loose"


@pytest.mark.parametrize(
    "offer", ['set_property(CACHE API PROPERTY STRINGS "cuda;Hip")', 'if(A AND "${API}" STREQUAL "Hip")\nendif()']
)
def test_a_projects_own_back_end_behind_a_string_is_chosen(offer, make_repo, scanned):
    lists = (
        f'project(sum CXX)\nset(API cuda CACHE STRING "")\n{offer}\n'
        'if(API STREQUAL "cuda")\n  enable_language(CUDA)\nelse()\n  enable_language(HIP)\nendif()\n'
    )
    repo = make_repo({"CMakeLists.txt": lists, "sum.cu": KERNEL})
    assert " -DAPI=Hip " in scanned(repo, arch="gfx90a").plan_build().command


@pytest.mark.parametrize(
    "build",
    [
        {"Makefile": "broken:\n\tnvcc -o $@ broken.cu\n\nwanted:\n\tnvcc -o $@ wanted.cu\n"},
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(two CXX CUDA)\n"
            "add_executable(broken broken.cu)\nadd_executable(wanted wanted.cu)\n"
        },
    ],
    ids=["make", "cmake"],
)
@pytest.mark.long
def test_only_the_target_is_built_and_the_readme_names_it(build, make_repo):
    repo = make_repo({**build, "wanted.cu": KERNEL, "broken.cu": "#error no\n", "README.md": "# Two\n"})
    given = ("--yes", "--arch", "gfx90a", "--target", "wanted")
    done = repo.hipwb("port", "--review", *given)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " wanted\n" in repo.read("README.md")


@pytest.mark.parametrize(("target", "advice"), [("gfx90a", "--arch gfx90a"), ("-f other", "must name a target")])
def test_what_is_no_target_is_refused(target, advice, make_repo):
    done = make_repo({"a.cu": KERNEL}).hipwb("build", f"--target={target}")
    assert (done.returncode, advice in done.stderr) == (2, True)


WITH_CUDNN = {
    "Makefile": "USE_CUDNN ?= 1\nifeq ($(USE_CUDNN),1)\nFLAGS = -DFAST\nendif\napp:\n\tnvcc $(FLAGS) -o app main.cu\n",
    "CMakeLists.txt": (
        'cmake_minimum_required(VERSION 3.18)\nproject(net CXX CUDA)\noption(USE_CUDNN "" ON)\n'
        "add_executable(app main.cu)\nif(USE_CUDNN)\n  target_compile_definitions(app PRIVATE FAST)\nendif()\n"
    ),
}


@pytest.mark.long
@pytest.mark.plain_hipcc
@pytest.mark.parametrize("build_file", WITH_CUDNN)
def test_a_library_that_rocm_lacks_is_switched_off_for_amd_alone(build_file, make_repo):
    main = "#ifdef FAST\n#include <cudnn.h>\n#endif\n__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n"
    repo = make_repo({"main.cu": main, build_file: WITH_CUDNN[build_file]})
    done = repo.hipwb("port", "--review", "--yes", "--arch=gfx90a")
    assert "holds gfx90a code" in done.stdout, done.stdout + done.stderr
    assert "by turning USE_CUDNN off" in repo.git("log", "--format=%s")
    assert repo.read("main.cu") == main


@pytest.mark.parametrize(
    "makefile",
    [
        "all:\n\tnvcc --version\n\tcd build && cmake .. && make\nlint:\n\tclang-format -n main.cu\n",
        "help:\n\t@echo 'gpu: builds main.cu'\ngpu:  ## needs nvcc\n\t./scripts/build.sh --gpu\n",
        "app: src/main.cu\n\tnvcc -o app $^\n",
    ],
)
def test_a_makefile_that_only_calls_cmake_or_scripts_or_is_outdated_is_not_the_build(makefile, make_repo, scanned):
    repo = make_repo({"main.cu": KERNEL, "Makefile": makefile, "CMakeLists.txt": WITH_CUDNN["CMakeLists.txt"]})
    assert scanned(repo, arch=["gfx90a"]).plan_build().command.count("cmake --build") == 1


@other_toolchain
@pytest.mark.plain_hipcc
def test_an_old_project_with_nvccs_options_goes_native_with_cmake_4(place_for, scanned):
    place = place_for(hip="6.4")
    lists = (
        "cmake_minimum_required(VERSION 2.8)\nproject(old)\nfind_package(CUDA)\n"
        "cuda_add_executable(app a.cu OPTIONS -arch=sm_35)\n"
    )
    repo = Repo.create(place.folder, {"CMakeLists.txt": lists, "a.cu": KERNEL})
    port = scanned(repo, arch="gfx90a", **place.options)
    loop = port.unattended(review=True, say=print)
    loop.accept_scanned()
    port.confirm_build(plan := port.plan_build())
    assert loop.build_and_fix(plan).outcome is Outcome.BUILT
    assert "hip.cmake" not in repo.read("CMakeLists.txt")
