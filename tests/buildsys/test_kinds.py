"""Whole projects of each kind, through the command line."""

import ast
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.buildsys.cmake_projects import configure_for_amd
from tests.repositories import PROGRAM, SMALL, Repo, needs_nvcc
from tests.toolchains import other_toolchain
from tests.variations import variation
from tests.verify.running import verify
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.torch.porting import port_setup_script
from workbench.session.demo import make_demo
from workbench.text.changes import apply_edits
from workbench.text.file import TextFile, encode

PORT = ("port", "--arch", "gfx90a", "--yes")


@other_toolchain
@needs_nvcc
@variation
def test_a_cmake_project_shows_its_hazards_and_builds_without_the_workbench(tmp_path):
    repo = Repo(make_demo("row-statistics", tmp_path))
    assert repo.hipwb("scan", "--quick", "--fail-on", "wrong-result").returncode == 1
    assert "kernels/normalise.cu:12: the kernel counts by warpSize" in repo.hipwb("report").stdout
    done = repo.hipwb(*PORT, "--review")
    assert done.stdout.endswith("row-statistics holds gfx90a code (compiled, not run).\n"), done.stdout + done.stderr
    assert repo.git("status", "--porcelain") == ""
    assert repo.hipwb("scan", "--quick", "--fail-on", "wrong-result").returncode == 0
    report = repo.hipwb("report").stdout
    assert "built: build-hip/row-statistics holds gfx90a code" in report
    assert "libamdhip64-dev (Debian) or hip-dev (AMD), installed" in report
    clone = repo.clone("amd")
    configured = clone.run(*configure_for_amd("gfx1030"), "-B.")
    assert configured.returncode == 0, configured.stderr
    assert clone.make().targets_in("row-statistics") == {"gfx1030"}
    assert b".nv_fatbin" in (repo.clone("nvidia").build_for_nvidia().root / "row-statistics").read_bytes()
    said = verify(repo)
    assert (said["outcome"], all(each["launches"] for each in said["kernels"])) == ("same", True), said["summary"]


def test_a_cu_file_that_cmake_leaves_out_is_no_build(make_repo):
    lists = "cmake_minimum_required(VERSION 3.21)\nproject(p CXX HIP)\nadd_library(p one.hip two.cu)\n"
    kernel = "#include <hip/hip_runtime.h>\n__global__ void idle() {}\n"
    done = make_repo({"CMakeLists.txt": lists, "one.hip": kernel, "two.cu": kernel}).hipwb(
        "build", "--arch", "gfx90a", "-y"
    )
    assert (done.returncode, "never compiled two.cu" in done.stdout) == (1, True), done.stdout + done.stderr


@pytest.mark.long
def test_a_torch_extension_keeps_its_names_and_gets_the_rest(tmp_path):
    repo = Repo(make_demo("torch-softmax", tmp_path))
    done = repo.hipwb(*PORT, "--review")
    assert (done.returncode, "needs PyTorch for ROCm" in done.stdout) == (1, True), done.stdout + done.stderr
    kernel = repo.read("csrc/cuda/softmax.cu")
    assert "#ifndef USE_ROCM\n#include <device_launch_parameters.h>\n#endif" in kernel
    assert ("cudaStream_t" in kernel, "warpSize" in kernel) == (True, False)
    assert '(["-O3"] if torch.version.hip else ["-O3", ' in repo.read("setup.py")
    assert not (repo.root / "hip_compat/cuda_to_hip.h").exists()
    # What torch would make of it.
    repo.write("csrc/hip/softmax.hip", kernel.replace("cuda_runtime.h", "hip/hip_runtime.h").replace("cudaS", "hipS"))
    compiled = repo.run(
        "env", "HIP_PLATFORM=amd", "hipcc", "-DUSE_ROCM", "--offload-arch=gfx90a", "-c", "csrc/hip/softmax.hip"
    )
    assert compiled.returncode == 0, compiled.stderr


def test_loose_files_build_with_a_hazard_open_and_new_upstream_code_is_ported_alone(make_repo):
    guarded = "__global__ void clear(int *cell) {\n#if __CUDA_ARCH__ >= 500\n  *cell = 0;\n#endif\n}\n"
    repo = make_repo({"a b.cu": PROGRAM})
    assert repo.hipwb(*PORT).returncode == 0
    ported = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-q", "main")
    repo.commit({"more/clear.cu": guarded + "bool reset() { return cudaDeviceReset() == cudaSuccess; }\n"})
    repo.git("switch", "-q", "hip-port")
    repo.git("merge", "-q", "--no-edit", "main")
    build = json.loads(repo.hipwb(*PORT, "--format", "json").stdout)["build"]
    assert (build["hazards"], build["summary"][:27]) == (1, "builds, with 1 hazard open:")
    assert repo.git("diff", "--name-only", ported).splitlines() == ["hip_compat/cuda_to_hip.h", "more/clear.cu"]


def test_the_project_that_builds_gpu_code_is_chosen_and_several_are_named(make_repo, scanned):
    lists = "project(p CUDA)\n"
    files = {"Makefile": "all:\n\tcmake -B build\n", "CMakeLists.txt": lists, "docs/Makefile": "", "main.cu": PROGRAM}
    repo = make_repo(files | {"setup.py": "CUDAExtension()\n"})
    assert [each.kind for each in scanned(repo).projects] == ["cmake"]
    assert scanned(repo, build_system="torch")._workspace.setup.is_torch
    several = make_repo({f"{name}/{path}": text for name in "ab" for path, text in SMALL.items()}, "several")
    assert "2 projects are here (a, b)" in several.hipwb(*PORT).stderr


def test_a_projects_own_hip_switch_is_respected(make_repo, scanned):
    source = "#ifdef APP_USE_HIP\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_runtime.h>\n#endif\n"
    makefile = "ifdef ROCM\nCC = hipcc -DAPP_USE_HIP\nelse\nCC = nvcc\nendif\n"
    assert scanned(make_repo({"Makefile": makefile, "gpu.h": source})).findings() == []


SETUP_LINES = [
    'f = ["-O3", "--use_fast_math"] + g  # größer\n',
    'h = {"é": 1, "nvcc": ["-Xptxas", "-v", f"-I{x}"]}\n',
    'if new:\n\tf.append("-gencode")\n\tf.append("arch=compute_80,code=sm_80")\n\tf.append("-DA")\n',
    'f += [f"-gencode=arch=compute_{n}"]\n',
    "from torch.utils.cpp_extension import CUDAExtension\n",
]


@given(
    st.lists(st.sampled_from(SETUP_LINES), max_size=5), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"])
)
def test_a_ported_setup_script_is_python_and_settles(lines, newline, mark):
    before = mark + "".join(lines).replace("\n", newline)
    after = apply_edits(before, port_setup_script(TextFile("setup.py", before))[1])
    ast.parse(encode(after))
    assert (after != before) == any("import" not in line for line in lines)
    assert port_setup_script(TextFile("setup.py", after)) == ([], ())


@pytest.mark.parametrize(
    "test",
    [
        "builds = CUDA_HOME is not None",
        "builds = not (cpp_extension.CUDA_HOME == None)",
        "builds = bool(CUDA_HOME)",
        "builds = True if CUDA_HOME and torch else False",
        "builds = True\nif not CUDA_HOME:\n    builds = False",
    ],
)
@pytest.mark.parametrize(("home", "hip", "builds"), [("/cuda", None, True), (None, "6.2", True), (None, None, False)])
def test_a_setup_script_that_asks_for_cuda_home_builds_for_both_vendors(test, home, hip, builds):
    before = f"import torch\n{test}\n"
    after = apply_edits(before, port_setup_script(TextFile("setup.py", before))[1])
    torch = SimpleNamespace(version=SimpleNamespace(hip=hip))
    names = {"torch": torch, "CUDA_HOME": home, "cpp_extension": SimpleNamespace(CUDA_HOME=home)}
    exec(after.removeprefix("import torch"), names)
    assert names["builds"] is builds
    assert port_setup_script(TextFile("setup.py", after)) == ([], ())


def test_a_test_that_guards_the_value_of_cuda_home_is_left_to_a_person():
    script = TextFile("setup.py", "if CUDA_HOME:\n    include = CUDA_HOME + '/include'\n")
    rewrites, edits = port_setup_script(script)
    assert ([each.message for each in rewrites], edits) == (
        ["CUDA_HOME is None on ROCm, and line 2 needs its value"],
        (),
    )


def test_a_makefile_is_for_gpus_however_it_capitalises_the_compiler():
    assert MakeProject.is_for_gpus.search("all:\n\t$(Nvcc) $(SOURCES)\n")
    assert not MakeProject.is_for_gpus.search("all:\n\t$(CC) -Iinclude main.c\n")
