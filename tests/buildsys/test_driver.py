"""Makefiles that are ported through the driver are judged by the commands that reach the compilers."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.buildsys.test_makefiles import FLAGS
from tests.repositories import PROGRAM, of_rule
from workbench.building.recording.recorder import record
from workbench.building.result import Outcome
from workbench.buildsys.commands import compilations_of, link_of
from workbench.buildsys.project import Vendor
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandboxes

KERNEL = "#include <cuda_runtime.h>\n__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n"
HOST = "#include <cuda_runtime.h>\nint count() { int n = 0; return cudaGetDeviceCount(&n) + n; }\n"


@pytest.fixture
def port_makefiles(make_repo, scanned):
    def port(files, name="project", **options):
        repo = make_repo({"a.cu": KERNEL, "b.cu": "", "host.cpp": HOST, "c.c": "", **files}, name)
        port = scanned(repo, **options)
        port.accept(of_rule(port.findings(), "makefile-nvcc"))
        assert of_rule(port.findings(), "makefile-nvcc") == []
        port.confirm_build(port.plan_build())
        return repo, port

    return port


def recorded(port, vendor, home):
    project, toolchain = port.plan_build().project, port.environment().toolchain
    recipe = project.recipe(vendor, ["gfx90a"], toolchain)
    contents = Contents(port.root, sorted(port._workspace.tree.paths))
    return record(contents, project, recipe, toolchain, Sandboxes(port.root, home, home, toolchain.launcher))


def assert_same_program(port, sources):
    comparison = port.compare_builds(port.plan_build())
    assert (comparison.why_not, comparison.stopped_at, list(comparison.differences)) == ("", "", [])
    assert comparison.sources == sources
    observer, project = port._workspace.observer, port.plan_build().project
    before, after = (
        observer._recording(project, port._workspace.setup, Vendor.NVIDIA, is_unported=each) for each in (True, False)
    )
    assert before.commands == after.commands


MORE_FLAGS = (
    "-DA=1,B",
    "-D C",
    "-DTEXT='\"one, two\"'",
    "-I=one,two",
    "--include-path three",
    "-isystem four",
    "-include host.cpp",
    "-O1",
    "-ftz=true",
    "-rdc=true",
    "-Xcompiler -ffast-math",
    "-Xcompiler -Wl,-z,now",
    "-lcudart_static -lz",
    "-L/usr/local/cuda/lib64 -Xlinker -rpath -Xlinker /usr/local/cuda/lib64",
    "-std=c++20",
    "--use_fast_math",
)


@pytest.mark.long
def test_random_flags_give_no_difference_and_none_of_nvccs_reaches_hipcc(port_makefiles, tmp_path):
    choices = random.Random(1)
    rules = [f"\tnvcc {' '.join(choices.sample([*FLAGS, *MORE_FLAGS], 5))} -o app{n} s{n}.cu\n" for n in range(60)]
    _, port = port_makefiles({"Makefile": "all:\n" + "".join(rules)})
    assert_same_program(port, 60)
    words = {word for each in recorded(port, Vendor.AMD, tmp_path).commands for word in each.words}
    flags = [
        word for word in words if word.startswith("-") and not word.startswith(("-X", "-o", "-include", "-isystem"))
    ]
    asked = subprocess.run(
        [
            port.environment().toolchain.clang,
            "-###",
            "-nogpulib",
            "-nogpuinc",
            *(each for each in flags if each != "-x"),
            "-x",
            "hip",
            os.devnull,
        ],
        capture_output=True,
        text=True,
    )
    assert [line for line in asked.stderr.splitlines() if "error: " in line] == []
    assert not [word for word in words if word.startswith("-X") and not word.startswith("-Xarch")]


LAYOUTS = {
    "a path in a variable": {"Makefile": "CC=/opt/cuda-9/bin/nvcc\nall:\n\t@${CC} -c a.cu\n"},
    "a path with flags": {"Makefile": "CU = /nowhere/bin/nvcc -O2\nCU += -DX\nall:\n\t$(CU) a.cu"},
    "a toolkit's root": {
        "Makefile": "CUDA_HOME ?= /nowhere\nall:\n\t$(CUDA_HOME)/bin/nvcc -I$(CUDA_HOME)/include a.cu\n"
    },
    "a test for nvcc": {
        "Makefile": "NVCC := $(shell which nvcc)\nifeq ($(NVCC),)\n$(error no CUDA)\nendif\nall:\n\t$(NVCC) a.cu\n"
    },
    "its version": {
        "Makefile": "V := $(shell nvcc --version | grep -c release)\nall:\n\tnvcc -DKNOWN=$(V) a.cu\n",
    },
    "a function": {"Makefile": "NVCC = nvcc\nall:\n\t$(foreach f,a.cu,$(NVCC) -arch=sm_75 -c $(f);)\n"},
    "generated rules": {
        "Makefile": "define rule\n$1.o: $1.cu\n\tnvcc -G -c $$<\nendef\nall: a.o\n$(eval $(call rule,a))\n"
    },
    "a script": {"Makefile": "all:\n\tsh build.sh\nother:\n\tnvcc b.cu\n", "build.sh": "nvcc -Xptxas -v a.cu\n"},
    "its own name": {"Makefile": "TOP := $(dir $(lastword $(MAKEFILE_LIST)))\nall:\n\tnvcc -I$(TOP)include a.cu\n"},
    "a fragment": {
        "Makefile": "include config/gpu.mk\nall:\n\t$(NVCC) a.cu\n",
        "config/gpu.mk": "NVCC = /x/bin/nvcc\n",
    },
    "make.inc": {"Makefile": "include make.inc\nall:\n\t$(GPU) a.cu\n", "make.inc": "GPU = /x/bin/nvcc\n"},
    "settings of any name": {"Makefile": "-include Config\nall:\n\t$(GPU) a.cu\n", "Config": "GPU = /x/bin/nvcc\n"},
    "a subfolder": {"Makefile": "all:\n\t$(MAKE) -C lib\n", "lib/Makefile": "all:\n\tnvcc -c ../a.cu\n"},
    "a module": {"Makefile": "all:\n\tnvcc -arch=compute_75 -ptx a.cu\n\ttest -e a.ptx\n"},
    "CRLF and a comment": {"Makefile": "# Builds.\r\n\r\nNVCC = nvcc\r\nall:\r\n\t$(NVCC) a.cu -c\r\n"},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.long
def test_layouts(files, port_makefiles):
    repo, port = port_makefiles(files, "my project")
    assert_same_program(port, 1)
    assert len(repo.git("grep", "-l", "USE_HIP),1").splitlines()) == 1


def test_a_flag_that_upstream_adds_reaches_both_builds(port_makefiles, tmp_path):
    repo, port = port_makefiles({"Makefile": "FLAGS = -O2 -arch=sm_75\nall:\n\tnvcc $(FLAGS) a.cu\n"})
    repo.commit({"Makefile": repo.read("Makefile").replace("-O2", "-O2 -DNEXT")})
    port.refresh()
    port.wait_for_analysis()
    assert of_rule(port.findings(), "makefile-nvcc") == []
    commands = recorded(port, Vendor.AMD, tmp_path).commands
    assert ["NEXT" in each.definitions for command in commands for each in compilations_of(command)] == [True]


def test_a_host_compiler_gets_rocm_and_its_run_path_in_place_of_the_toolkits(port_makefiles, tmp_path, monkeypatch):
    run_paths = "-Wl,-rpath,$(CUDA)/lib64 -Wl,-rpath,/opt/own:$(CUDA)/lib"
    link = f"g++ host.o a.o -L$(CUDA)/lib64 {run_paths} -lcudart -lm -o app"
    makefile = f"CUDA = /usr/local/cuda\nall:\n\tnvcc -c a.cu\n\t$(CXX) -I $(CUDA)/include -c host.cpp\n\t{link}\n"
    _, port = port_makefiles({"Makefile": makefile})
    (tmp_path / "rocm/include/hip").mkdir(parents=True)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))
    commands = recorded(port, Vendor.AMD, tmp_path).commands
    (linked,) = filter(None, map(link_of, commands))
    assert (linked.libraries, linked.run_paths) == ({"amdhip64", "m"}, ("/opt/own", f"{tmp_path}/rocm/lib"))
    assert not [word for command in commands for word in command.words if "/cuda" in word and "hip_compat" not in word]


@pytest.mark.parametrize("style", ["dual", "convert"])
@pytest.mark.long
def test_a_device_link_a_c_file_and_a_host_link_build_for_real(style, make_repo, scanned):
    steps = (
        "nvcc -O2 -dc main.cu part.cu",
        "nvcc -dlink main.o part.o -o link.o",
        "nvcc -lib part.o count.c -o libpart.a",
        "g++ main.o link.o -L. -lpart -lcudart -o app",
        "nvcc -fatbin module.cu",
    )
    header = "#include <cuda_runtime.h>\n"
    repo = make_repo(
        {
            "Makefile": "all:\n" + "".join(f"\t{step}\n" for step in steps),
            "main.cu": header + '__device__ int part();\nextern "C" int count(void);\n'
            "__global__ void use(int *cell) { *cell = part(); }\nint main() { use<<<count(), 1>>>(nullptr); }\n",
            "part.cu": header + "__device__ int part() { return 7; }\n",
            "module.cu": header + 'extern "C" __global__ void idle() {}\n',
            "count.c": "int count(void) { int class = 1; return class; }\n",
        }
    )
    port = scanned(repo, style=style)
    auto = port.unattended(review=False, say=print)
    auto.accept_scanned()
    port.confirm_build(plan := port.plan_build())
    build = auto.build(plan)
    assert build.outcome is Outcome.BUILT, "\n".join(build.log)
    assert {"app", "module.fatbin"} <= set(build.products)
    assert list(port.compare_builds(plan).differences) == []


@pytest.mark.parametrize("link", ["g++ start.o -L. -lpart", "g++ start.cpp -L. -lpart", "g++ -L. -lstart -lpart"])
@pytest.mark.long
def test_relocatable_kernels_in_a_static_library_reach_the_program(link, make_repo, scanned):
    steps = (
        "nvcc -dc use.cu part.cu && nvcc -dlink use.o part.o -o link.o && ar rc libpart.a use.o part.o link.o",
        "g++ -c start.cpp && ar rc libstart.a start.o",
        f"{link} -lcudart -o app",
    )
    repo = make_repo(
        {
            "Makefile": "all:\n" + "".join(f"\t{step}\n" for step in steps),
            "use.cu": "__device__ int part();\n__global__ void use(int *cell) { *cell = part(); }\n"
            "void go() { use<<<1, 1>>>(nullptr); }\n",
            "part.cu": "__device__ int part() { return 7; }\n",
            "start.cpp": "void go();\nint main() { go(); }\n",
        }
    )
    scanned(repo).unattended(review=False, say=print).accept_scanned()
    clone = repo.clone("clone").root
    (users := Path(clone, "mine")).mkdir()
    subprocess.run(["make", "USE_HIP=1", "HIP_ARCH=gfx90a", f"scratch={users}"], cwd=clone, check=True)
    assert b"_Z3usePi.kd" in Path(clone, "app").read_bytes()
    assert users.exists()


def test_a_refused_flag_is_dropped_for_hipcc_alone(make_repo, scanned):
    repo = make_repo({"Makefile": "all:\n\tnvcc -Xcompiler -Wall,-fconserve-stack -c main.cu\n", "main.cu": PROGRAM})
    port = scanned(repo)
    auto = port.unattended(review=True, say=print)
    auto.accept_scanned()
    port.confirm_build(plan := port.plan_build())
    assert auto.build_and_fix(plan).outcome is Outcome.BUILT
    assert "HIP_DROPPED_FLAGS += -fconserve-stack\n" in repo.read("Makefile")
    assert_same_program(port, 1)
    assert os.access(Path(repo.clone("clone").root, "hip_compat/bin/nvcc"), os.X_OK)


@pytest.mark.parametrize(("libraries", "outcome"), [("-lcudart", Outcome.BUILT), ("", Outcome.NO_GPU_CODE)])
def test_a_build_without_kernels_counts_where_it_links_the_runtime(libraries, outcome, make_repo, scanned):
    recipes = f"libcount.so:\n\tg++ -shared -fPIC count.cpp {libraries} -o $@\ncheck:\n\tnvcc check.cu\n"
    port = scanned(make_repo({"Makefile": recipes, "count.cpp": HOST, "check.cu": KERNEL}))
    auto = port.unattended(review=False, say=print)
    auto.accept_scanned()
    port.confirm_build(plan := port.plan_build())
    assert auto.build(plan).outcome is outcome


@pytest.mark.long
def test_an_empty_variable_for_cudas_folder_swallows_no_flag(port_makefiles):
    folders = "-I$(CUDA_INCLUDE) -Iinner"
    makefile = f"app:\n\tg++ {folders} -c host.cpp\n\tnvcc {folders} -o app a.cu host.o\n"
    sources = {name: '#include "grid.h"\n' + text for name, text in (("a.cu", KERNEL), ("host.cpp", HOST))}
    _, port = port_makefiles({"Makefile": makefile, "inner/grid.h": "", **sources})
    unattended = port.unattended(review=True, allow_dirty=False, say=print)
    unattended.accept_scanned()
    assert unattended.build(port.plan_build()).outcome is Outcome.BUILT


def test_a_makefile_that_looks_for_mpi_does_not_find_a_wrapper(port_makefiles):
    repo, _ = port_makefiles({"Makefile": "app:\n\tnvcc -c a.cu\nfound:\n\t@command -v mpic++ || echo none\n"})
    said = repo.run("make", "USE_HIP=1", "found").stdout
    assert said.strip() == (shutil.which("mpic++") or "none")
