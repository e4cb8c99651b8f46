"""From a log's path to the line to change."""

import pytest

from workbench.triage.logs.torch_copies import copy_path, lines_added

KERNEL = "// kernel\n__global__ void add(int *cell) {\n  *cell += amount;\n}\n"
FILES = {
    "ops/cuda/add_cuda.cuh": KERNEL,
    "ops/plain.cpp": "int a;\nint b = amount;\n",
    "left/util.h": "int left = amount;\n",
    "right/util.h": "int right = amount;\n",
    "my src/a b.cu": KERNEL,
    "include/vector": "int mine;\n",
}


@pytest.fixture
def triage(make_repo, scanned):
    port = scanned(make_repo(FILES))

    def read(log):
        port._workspace.builder.read_log("log", log.encode())
        return port

    return read


ERROR = ": error: use of undeclared identifier 'amount'\n"


@pytest.mark.parametrize(
    ("log", "place"),
    [
        ("/var/lib/ci/work/left/util.h:1:12" + ERROR, "left/util.h:1"),
        ("/usr/src/app/left/util.h:1:12" + ERROR, "left/util.h:1"),
        ("C:\\work\\right\\util.h:1:12" + ERROR, "right/util.h:1"),
        ("../../right/./util.h:1:12" + ERROR, "right/util.h:1"),
        ("make[1]: Entering directory '/ci/right'\nutil.h:1:12" + ERROR, "right/util.h:1"),
        ("util.h:1:13" + ERROR + "    1 | int right = amount;\n", "right/util.h:1"),
        ("my src/a b.cu:3:12" + ERROR, "my src/a b.cu:3"),
        ("/ci/ops/cuda/../hip/add_hip.cuh:5:12" + ERROR, "ops/cuda/add_cuda.cuh:3"),
        ("/ci/ops/hip/add_hip.cuh:9:12" + ERROR + "  *cell += amount;\n           ^\n", "ops/cuda/add_cuda.cuh:3"),
        ("/ci/ops/plain_hip.cpp:3:9" + ERROR, "ops/plain.cpp:2"),
        ("In file included from ops/plain.cpp:1:\n/usr/include/c++/12/vector:1:1" + ERROR, "ops/plain.cpp:1"),
        ("/elsewhere/other.cu:1:1" + ERROR, "None"),
    ],
)
def test_places(log, place, triage):
    assert [str(problem.location) for problem in triage(log).problems()] == [place]


def test_a_link_leads_to_its_tracked_file(triage):
    port = triage("")
    (port.root / "ops/plain.cu").symlink_to("plain.cpp")
    port._workspace.builder.read_log("log", f"ops/plain.cu:2:9{ERROR}".encode())
    assert [str(problem.location) for problem in port.problems()] == ["ops/plain.cpp:2"]


def test_a_program_that_a_script_misses_is_named(triage):
    (problem,) = triage("/my work/hip_compat/translate: line 27: clang: command not found\n").problems()
    assert problem.rule == "missing-dependency"
    assert "Install it: clang on Debian." in problem.explanation


@pytest.mark.parametrize(
    ("header", "advice"),
    [("cublasXt.h", "hipBLAS"), ("cutensorMg.h", "hipTensor"), ("helper_cuda.h", "NVIDIA/cuda-samples")],
)
def test_a_header_of_nvidias_is_not_taken_for_a_missing_package(header, advice, triage):
    (problem,) = triage(f"ops/plain.cpp:1:10: fatal error: '{header}' file not found\n").problems()
    assert advice in problem.explanation


def test_the_last_words_of_an_unknown_tool_are_kept(triage):
    said = "Fatal error: can't create obj/main.o: No such file or directory"
    log = f"g++ -c main.cpp -o obj/main.o\nAssembler messages:\n{said}\nmake: *** [Makefile:2: obj/main.o] Error 1\n"
    (problem,) = triage(log).problems()
    assert said in problem.message


def test_a_missing_gpu_counts_only_where_nothing_else_fails(triage):
    log = "error at main.cu(18): [100] no ROCm-capable device is detected.\n"
    assert [each.rule for each in triage(log).problems()] == ["program-in-build"]
    assert [each.rule for each in triage(f"{log}sh: 1: clang: not found\n").problems()] == ["missing-dependency"]


def test_files_that_fit_equally_are_offered_and_not_guessed(triage):
    port = triage("In file included from ops/plain.cpp:1:\nutil.h:1:12" + ERROR)
    (problem,) = port.problems()
    assert problem.location is None
    assert [str(each.location) for each in problem.related[:2]] == ["left/util.h:1", "right/util.h:1"]
    port._workspace.builder.latest.problems.choose("util.h", "right/util.h")
    assert str(port.problems()[0].location) == "right/util.h:1"


def test_follow_on_errors_sit_under_their_cause(triage):
    port = triage(
        "ops/plain.cpp:1:1: error: unknown type name 'Sum'\n    1 | Sum amount;\n"
        "ops/plain.cpp:2:9" + ERROR + "left/util.h:1:1: error: expected expression\n"
    )
    assert [(str(each.location), len(each.log_lines)) for each in port.problems()] == [
        ("ops/plain.cpp:1", 2),
        ("left/util.h:1", 1),
    ]


@pytest.mark.parametrize(
    ("header", "added"),
    [("cuda.h", 1), ("cuda_profiler_api.h", 1), ("cuda_fp16.h", 2), ("curand_kernel.h", 2), ("THC/THCAtomics.cuh", 2)],
)
def test_torch_adds_the_runtimes_header_unless_the_file_itself_names_it(header, added):
    assert lines_added(f"#include <{header}>\n{KERNEL}") == added


def test_torchs_names_for_its_copies():
    paths = ["csrc/cuda/nms_cuda.cu", "THC/THCAtomics.cuh", "csrc/bind.cpp", "csrc/op.cu"]
    assert list(map(copy_path, paths)) == [
        "csrc/hip/nms_hip.hip",
        "THH/THHAtomics.cuh",
        "csrc/bind_hip.cpp",
        "csrc/op.hip",
    ]


def test_the_symbols_of_one_file_that_is_not_linked_are_one_problem(make_repo, scanned):
    files = {"sizes.cpp": "int width() { return 2; }\nint height() { return 3; }\n", "name.cpp": "void name() {}\n"}
    port = scanned(make_repo({**files, "main.cu": "int main() {}\n"}))
    missing = (f"main.cu:(.text+0x2): undefined reference to `{each}()'\n" for each in ("width", "height", "name"))
    port.read_log("log", ("/usr/bin/ld: main.o: in function `main':\n" + "".join(missing)).encode())
    assert [each.related[0].location.path for each in port.problems()] == ["sizes.cpp", "name.cpp"]
