"""The port never stands in for the code that it was made from."""

import json

import pytest

from tests.repositories import Repo
from tests.verify.running import makefile, verify
from workbench.session.baselines import find_baseline

SOURCE = """\
#include <cuda_runtime.h>
#include <cstdio>
#define N 64
__global__ void count(int *cells) { cells[threadIdx.x] = threadIdx.x + 1; }
int main() {
  int *cells, host[N];
  (void)cudaMalloc(&cells, sizeof host);
  count<<<1, N>>>(cells);
  (void)cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d\\n", host[N - 1]);
}
"""
FILES = {"main.cu": SOURCE, "Makefile": makefile("main.cu", "nvcc")}


def edit(repo, old, new):
    return {"main.cu": repo.read("main.cu").replace(old, new)}


@pytest.fixture
def wrongly_ported(make_repo):
    repo = make_repo(FILES)
    repo.accept_all()
    repo.commit(edit(repo, "threadIdx.x + 1", "7"))
    return repo


def shallow_clone(repo, depth=1):
    repo.git("clone", "-q", f"--depth={depth}", f"file://{repo.root}", str(folder := repo.root.with_name("shallow")))
    return Repo(folder)


MERGES = {
    "fast-forward": ["merge hip-port"],
    "squash": ["merge --squash hip-port", "commit -m AMD"],
    "export": ["merge hip-port-export"],
    "merge of an export": ["commit --allow-empty -m Other", "merge --no-edit hip-port-export"],
}


@pytest.mark.parametrize("way", MERGES)
def test_a_clone_of_main_finds_the_code_before_a_merged_port(way, wrongly_ported, scanned):
    repo = wrongly_ported
    assert repo.hipwb("export", "--arch=gfx90a").returncode == 0
    for command in ("switch main", *MERGES[way]):
        repo.git(*command.split())
    baseline = find_baseline(scanned(repo.clone("clone", "main"))._workspace, ())
    assert (baseline.texts, baseline.later_commits) == (FILES, 0)
    assert "git fetch --unshallow" in find_baseline(scanned(shallow_clone(repo))._workspace, ()).why_missing


def test_a_port_with_no_history_has_no_baseline_unless_one_is_named(wrongly_ported, scanned):
    repo = wrongly_ported
    repo.git("checkout", "-q", "--orphan", "imported")
    repo.git("commit", "-qm", "Import")
    assert "--baseline" in find_baseline(scanned(repo)._workspace, ()).why_missing
    assert find_baseline(scanned(repo, baseline="main")._workspace, ()).texts == FILES


def test_only_an_uncommitted_size_goes_into_the_baseline(wrongly_ported, scanned):
    repo = wrongly_ported
    repo.write("main.cu", repo.read("main.cu").replace("N 64", "N (1 << 4)").replace("= 7", "= 8"))
    baseline = find_baseline(scanned(repo)._workspace, ())
    assert (baseline.texts, baseline.edited) == (
        FILES | {"main.cu": SOURCE.replace("N 64", "N (1 << 4)")},
        ("main.cu",),
    )


@pytest.mark.long
def test_the_verdicts_that_follow(wrongly_ported):
    repo = wrongly_ported
    assert verify(repo)["outcome"] == "differs"
    said = verify(shallow_clone(repo))
    assert (said["status"], "shallow" in said["reasons"][0]) == (4, True)
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.write("main.cu", edit(repo, "N 64", "N 16")["main.cu"])
    said = verify(repo)
    assert (said["outcome"], said["baseline"]) == ("same", repo.git("rev-parse", "main")), said["summary"]
    assert "uncommitted change of a number" in said["summary"]


@pytest.mark.long
def test_a_persons_edit_does_not_stand_in_for_a_line_that_does_not_build(make_repo):
    repo = make_repo({"main.cu": SOURCE.replace("+ 1", "+ missing"), "Makefile": makefile("main.cu", "nvcc")})
    repo.accept_all()
    repo.commit(edit(repo, "missing", "7"))
    assert "only with a person's edit at main.cu" in verify(repo)["reasons"][0]


@pytest.mark.long
def test_no_edit_to_the_ports_headers_reaches_the_baseline(make_repo):
    source = """\
#include <cstdio>
__global__ void mean(int *cell) { *cell = __hadd(99, 200 + int(__shfl_sync(~0u, threadIdx.x, 1))); }
int main() {
  int *cell, result = 0;
  if (cudaMalloc(&cell, 4) || cudaMemcpy(cell, &result, 4, cudaMemcpyHostToDevice)) return 1;
  mean<<<1, 32>>>(cell);
  return cudaMemcpy(&result, cell, 4, cudaMemcpyDeviceToHost) || printf("%d\\n", result) < 0;
}
"""
    repo = make_repo({"main.cu": source, "Makefile": makefile("main.cu", "nvcc")})
    assert repo.hipwb("port", "--yes", "--review", "--arch=gfx90a").returncode == 0
    said = verify(repo)
    assert (said["outcome"], {each["output"] for each in said["runs"]}) == ("same", {"150\n"})
    header = "hip_compat/scalar_functions.h"
    repo.commit({header: repo.read(header).replace("(x & y) +", "(x | y) +")})
    said = verify(repo)
    assert (said["outcome"], said["runs"][0]["output"]) == ("differs", "150\n")


@pytest.mark.long
@pytest.mark.parametrize("flag", ["HIPCC_FLAGS += -DSTEP=2\nendif", "endif\nexport NVCC_APPEND := -DSTEP=2"])
def test_a_flag_of_the_port_does_not_reach_the_baseline(flag, make_repo):
    source = "#ifndef STEP\n#define STEP 1\n#endif\n" + SOURCE.replace("x + 1", "x + STEP")
    repo = make_repo({"main.cu": source, "Makefile": "app: main.cu\n\tnvcc $(NVCC_APPEND) -o app main.cu\n"})
    repo.accept_all()
    repo.commit({"Makefile": repo.read("Makefile").replace("endif", flag)})
    said = json.loads(repo.hipwb("verify", "--yes", "--format", "json").stdout)["verify"]
    outputs = {each["like"]: "".join(each["output"]).strip() for each in said["runs"]}
    assert (said["outcome"], outputs) == ("differs", {"cuda": "64", "gfx90a": "65", "gfx1030": "65"})


@pytest.mark.long
def test_neither_the_date_of_a_build_nor_a_pinned_host_compiler_stands_in_the_way(make_repo):
    lists = """\
cmake_minimum_required(VERSION 3.21)
set(CMAKE_CUDA_HOST_COMPILER /usr/bin/g++-4.9)
project(stamped LANGUAGES CXX CUDA)
execute_process(COMMAND date +%N OUTPUT_VARIABLE now OUTPUT_STRIP_TRAILING_WHITESPACE)
add_executable(app main.cu)
target_compile_definitions(app PRIVATE BUILT=1${now})
"""
    source = SOURCE.replace("int main() {", 'int main() {\n  printf("built at %d\\n", BUILT);')
    repo = make_repo({"main.cu": source, "CMakeLists.txt": lists})
    assert repo.hipwb("port", "--yes", "--review", "--arch=gfx90a").returncode == 0
    assert "hip_compat/translate" not in repo.git("ls-files")
    said = verify(repo)
    assert (said["outcome"], ["built at 1" in each["output"] for each in said["runs"]]) == ("same", [True] * 3), said
