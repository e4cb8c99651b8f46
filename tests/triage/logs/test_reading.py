"""Logs of each tool, however they arrive."""

import gzip
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.fuzz_logs import SEEDS, mutated, read_and_place
from workbench.toolchain.diagnostic import Step
from workbench.triage.logs.lines import LogLines, log_lines, read_log_file
from workbench.triage.logs.reading import read_log

LOGS = {path.stem: path.read_text() for path in sorted(SEEDS.iterdir())}


def summary(text):
    return [(str(error.location or error.recipe), error.message) for error in read_and_place(text.encode())]


@pytest.mark.parametrize(
    ("tool", "place", "message"),
    [
        ("clang", "main.cu:9", "use of undeclared identifier 'missing_bias'"),
        ("gcc", "src/a/kernels.cuh:1", "‘missing_bias’ was not declared in this scope"),
        ("nvcc", "main.cu:9", 'identifier "missing_bias" is undefined'),
        ("ld", "main.cu:3", "undefined reference to `weigh(int)'"),
        ("lld", "Makefile:2", "undefined hidden symbol: weigh(int)"),
        ("backend", "Makefile:2", "Cannot select: intrinsic %llvm.amdgcn.sdot4"),
        (
            "cmake",
            "CMakeLists.txt:4",
            'By not providing "Findhipfft.cmake" in CMAKE_MODULE_PATH this project has asked',
        ),
        ("pip", "setup.py:3", "KeyError: 'ROCM_HOME_FOLDER'"),
    ],
)
def test_the_first_error_of_each_tool(tool, place, message):
    first = summary(LOGS[tool])[0]
    assert (first[0], first[1][: len(message)]) == (place, message)


@pytest.mark.parametrize("tool", ["clang", "gcc"])
def test_errors_in_templates_and_system_headers_lead_to_the_users_line(tool):
    errors = read_and_place(LOGS[tool].encode())
    in_template = next(error for error in errors if "int" in error.message and not error.is_in_library)
    assert [str(each.shown) for each in in_template.steps(Step.HERE, Step.INSTANTIATION)] == [
        "src/a/kernels.cuh:3",
        "src/a/kernels.cuh:4",
        "main.cu:6",
    ]
    assert str(next(error for error in errors if error.is_in_library).location) == "main.cu:7"


WRAPPINGS = {
    "srun -l": lambda line: " 3: " + line,
    "cloud build": lambda line: 'Step #1 - "compile": ' + line,
    "teamcity": lambda line: "[10:11:12]W:\t [Step 2/5] " + line,
    "a prefix that nobody has seen": lambda line: "<node07|pid=4121> ~~ " + line,
    "no-break spaces": lambda line: line.replace(" ", "\xa0"),
    "colours": lambda line: "\x1b[1m" + line.replace("error:", "\x1b[0;1;31merror:\x1b[0m\x1b[K") + "\x1b[0m",
    "crlf": lambda line: line + "\r",
    "github": lambda line: "2026-03-01T10:11:12.1234567Z " + line,
    "gh run view": lambda line: "build\tCompile\t2026-03-01T10:11:12.1234567Z " + line,
    "jenkins": lambda line: "[2026-03-01T10:11:12.123Z] " + line,
    "clock": lambda line: "10:11:12  " + line,
    "docker build": lambda line: "#12 34.56 " + line,
    "docker compose": lambda line: "main-1  | " + line,
    "subproject": lambda line: "[hipBLASLt] " + line,
    "buildkite": lambda line: "\x1b_bk;t=1700000000\x07" + line,
    "indented": lambda line: "      " + line,
    "quoted": lambda line: "> " + line,
}


@given(st.sampled_from(list(LOGS)), st.lists(st.sampled_from(list(WRAPPINGS)), max_size=2, unique=True))
def test_wrappings_and_prose_change_nothing(tool, wrappings):
    lines = LOGS[tool].splitlines()
    for name in wrappings:
        lines = [WRAPPINGS[name](line).rstrip(" ") for line in lines]
    report = ["Hello, I get an error when I build this (see below).", "```", *lines, "```", "Any idea? Thanks: Sam"]
    assert summary("\n".join(report)) == summary(LOGS[tool])


@given(st.sampled_from(list(LOGS)), st.integers(2, 4))
def test_repeats_count_once(tool, times):
    assert summary(LOGS[tool] * times) == summary(LOGS[tool])


@given(st.sampled_from(["clang", "gcc", "nvcc"]), st.data())
def test_a_cut_off_log_keeps_the_errors_that_it_has(tool, data):
    lines = LOGS[tool].splitlines()
    end = data.draw(st.integers(0, len(lines)))
    whole = [(each.log_line, each.message) for each in read_log(lines) if each.log_line < end]
    assert [(each.log_line, each.message) for each in read_log(lines[:end])] == whole


@given(st.sampled_from(["nvcc", "ld", "lld", "backend"]), st.randoms(use_true_random=False))
def test_another_jobs_lines_in_between_change_nothing(other, chance):
    jobs = [LOGS["clang"].splitlines()[:-1], [line for line in LOGS[other].splitlines()[:-1] if "^" not in line]]
    mixed = []
    while left := [job for job in jobs if job]:
        mixed.append(chance.choice(left).pop(0))
    found = summary("\n".join(mixed))
    assert set(summary(LOGS["clang"])) < set(found)
    assert len(found) == len(summary(LOGS["clang"])) + 1


def test_notes_of_parallel_compilations_find_their_own_errors():
    log = """
        In file included from a.cu:1:
        /opt/rocm/include/lib/scan.hpp:9:3: error: no matching function for call to 'inner'
        b.cu:4:1: error: expected expression
        a.cu:20:5: note: in instantiation of function template specialization 'outer<int>' requested here
        /opt/rocm/include/lib/scan.hpp:5:3: note: candidate function not viable
    """
    first, second = read_log(log.splitlines())
    assert [frame.step for frame in first.frames] == [Step.HERE, Step.INSTANTIATION, Step.CANDIDATE, Step.INCLUDE]
    assert len(second.frames) == 1


def test_a_warnings_notes_are_not_an_errors():
    log = "a.cu:1:1: error: bad\na.cu:2:1: warning: old\nb.h:7:1: note: expanded from macro 'OLD'\n"
    assert [len(each.frames) for each in read_log(log.splitlines())] == [1]


def test_nvccs_instantiations_and_old_hcc_crashes():
    log = """
        /opt/lib/sort.h(61): error: Buffer is not a template
                  detected during:
                    instantiation of "void sort(T) [with T=int]" at line 12 of main.cu
        LLVM ERROR: Cannot select: 0x1: v2i16 = SMAX3 0x2
          0x2: v2i16 = Register %3
        In function: _Z3maxIsEvPT_
        Generating AMD GCN kernel failed in llc for target: gfx900
        clang-6.0: error: linker command failed with exit code 1 (use -v to see invocation)
    """
    template, crash = read_and_place(log.encode())
    assert (str(template.location), crash.diagnostic.symbol, crash.targets) == (
        "main.cu:12",
        "_Z3maxIsEvPT_",
        ["gfx900"],
    )


@pytest.mark.parametrize("lead", ["Error: ", "It stops with: `", "and then I see ", "What I get is /builds/x/"])
def test_an_error_at_the_end_of_a_sentence(lead):
    assert summary(f"{lead}main.cu:3:1: error: expected expression") == [("main.cu:3", "expected expression")]


@given(st.binary(max_size=200), st.lists(st.integers(0, 200)))
def test_lines_do_not_depend_on_how_the_bytes_arrive(data, cuts):
    collected = LogLines()
    edges = [0, *sorted(cuts), len(data)]
    for index in range(len(edges) - 1):
        collected.feed(data[edges[index] : edges[index + 1]])
    collected.finish()
    assert list(collected) == log_lines(data)


@pytest.mark.parametrize(
    "junk",
    [b"$e" * 50_000, b"a:" * 50_000, b"(" * 100_000, b" ^" * 50_000, random.Random(1).randbytes(100_000)],
    ids=range(5),
)
def test_a_huge_line_or_binary_junk_hides_nothing(junk):
    errors = read_and_place(junk + b"\n" + LOGS["nvcc"].encode())
    assert [str(error.location) for error in errors] == ["main.cu:9"]


def test_mutated_logs_keep_the_readers_promises():
    seeds, chance = [path.read_bytes() for path in sorted(SEEDS.iterdir())], random.Random(7)
    assert sum(len(read_and_place(mutated(seeds, chance))) for _ in range(300)) > 100


@given(
    st.lists(st.sampled_from(["a", "B", "ab", ""]), min_size=1),
    st.integers(-1, 40),
    st.sampled_from([1, -1]),
    st.data(),
)
def test_a_search_finds_the_nearest_line_in_any_block(lines, start, direction, data):
    log = LogLines()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(lines)))))
    for first, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
        log.feed("".join(f"{line}\n" for line in lines[first:end]).encode())
    order = ((start + direction * step) % len(lines) for step in range(len(lines)))
    assert (log[-3:], log[0]) == (lines[-3:], lines[0])
    assert log.find("b", start, direction) == next((index for index in order if "b" in lines[index].lower()), None)


def test_the_one_new_error_at_the_end_of_a_long_log_is_found(make_repo, scanned):
    text = b"main.cu:3:1: error: expected expression\n" * 6000 + b"hipcc -c main.cu  # and its many flags\n" * 120_000
    port = scanned(make_repo({"main.cu": "int x;\n" * 9}))
    build = port._workspace.builder.read_log("log", text + b"main.cu:8:1: error: unknown type name 'last'\n")
    assert [(each.location.line, each.log_lines[0]) for each in port.problems()] == [(3, 0), (8, 126_000)]
    assert len(build.log) == 126_001


def test_a_long_log_with_carriage_returns_alone():
    text = "Compiling.\n" * 20_000 + LOGS["clang"]
    assert summary(text.replace("\n", "\r")) == summary(LOGS["clang"])


def test_a_gzipped_log():
    assert read_log_file(io.BytesIO(gzip.compress(LOGS["ld"].encode()))).decode() == LOGS["ld"]
