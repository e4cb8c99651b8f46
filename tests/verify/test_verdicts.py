"""What `hipwb verify` calls the same, different, and beyond telling."""

import re
from pathlib import Path

import pytest

from tests.verify.running import files_in, line_marked, makefile, run, verify

FILES = {**files_in("verdicts"), "Makefile": makefile("main.cu", "nvcc")}


@pytest.fixture
def ported(built_once):
    return built_once(FILES, is_ported=True)


def place_of(repo, mark):
    return "main.cu", line_marked(repo.read("main.cu"), mark)


@pytest.mark.parametrize("tolerance", ["layout", "rounding", "order"])
def test_what_rightly_follows_the_width_is_the_same(tolerance, ported):
    said = verify(ported, f"./app {tolerance}")
    assert (said["status"], said["outcome"]) == (0, "same"), said
    assert tolerance in said["allowed"] or tolerance == "rounding"  # two sums may round alike
    assert [(each["like"], each["lanes"], each["status"]) for each in said["runs"]] == [
        ("cuda", 32, 0),
        ("gfx90a", 64, 0),
        ("gfx1030", 32, 0),
    ]
    launches = {each["name"]: each["launches"] for each in said["kernels"]}
    assert (sum(launches.values()), launches["idle"]) == (1, 0)
    assert "never ran" in said["summary"]
    assert "on the CPU, in an emulator of" in said["summary"]


def test_a_difference_that_is_never_printed_leads_to_its_line_and_launch(ported):
    said = verify(ported, "./app wrong")
    assert (said["status"], said["outcome"]) == (1, "differs")
    first = said["findings"][0]
    assert (first["rule"], first["file"], first["line"]) == ("run-difference", *place_of(ported, "parts"))
    assert "on gfx90a (64 lanes), and 1." in first["message"]
    assert "(block 0, thread 32)" in first["message"]
    assert place_of(ported, "launch") in [(each["file"], each["line"]) for each in first["related"]]
    assert ported.git("status", "--porcelain", "--ignored") == ""
    assert "It differs on gfx90a" in ported.hipwb("report").stdout


@pytest.mark.long
def test_what_a_scheduler_says_is_no_answer_and_no_output(make_repo, tmp_path):
    (launcher := tmp_path / "queue").write_text('#!/bin/sh\necho "queue: job $$ is waiting" >&2\nexec "$@"\n')
    launcher.chmod(0o755)
    repo = make_repo({**FILES, ".hipwb.toml": f'launcher = "{launcher}"\n'})
    assert repo.hipwb("doctor", "--yes").returncode == 0
    repo.accept_all()
    said = verify(repo, "./app layout; echo mine >&2")
    assert said["outcome"] == "same", said
    assert all(each["output"].rstrip().endswith("mine") and "queue" not in each["output"] for each in said["runs"])


@pytest.mark.long
def test_a_fix_is_verified_before_it_is_accepted(ported):
    hazard = next(each for each in ported.findings("scan", "--quick") if each["rule"] == "mixed-warp-width")
    assert verify(ported, "./app wrong")["outcome"] == "differs"  # other tests leave their verdicts in this repository
    before = ported.state()
    assert verify(ported, "./app wrong", f"--with={hazard['id']}")["outcome"] == "same"
    assert ported.state() == before
    assert "Same at" not in ported.hipwb("report").stdout


def test_a_result_that_needs_fresh_memory_to_be_zero_differs(ported):
    first = verify(ported, "./app unwritten")["findings"][0]
    assert (first["file"], first["line"]) == place_of(ported, "unwritten")
    assert "reads memory that was never written" in first["message"]


def test_an_update_past_the_end_at_one_width_differs_though_no_result_does(ported):
    said = verify(ported, "./app stray")
    assert (said["outcome"], said["findings"][0]["line"]) == ("differs", place_of(ported, "stray")[1])


def test_an_original_that_refuses_old_gpus_is_run_as_a_later_one(ported):
    assert verify(ported, "./app ampere")["outcome"] == "same"


def test_what_follows_the_device_or_the_clock_is_found_by_varying_them(ported):
    for task, tolerance in (("device", "device"), ("threads", "timings")):
        said = verify(ported, f"./app {task}")
        assert (said["outcome"], said["allowed"]) == ("same", [tolerance]), said["summary"]


def test_a_timing_that_the_faster_clock_happens_to_repeat_is_still_a_timing(ported):
    # A first execution is slow, since it compiles. Here the baseline's takes as long as the one with the faster clock.
    seconds = "case $HIPWB_CUDA$HIPWB_CHECKED$HIPWB_CLOCK_VARIED in 110|101) t=0.25;; 010) t=0.39;; *) t=0.02;; esac"
    said = verify(ported, f'./app layout; {seconds}; echo "Passed $t sec"')
    assert said["outcome"] == "same", said["summary"]


def test_a_host_that_miscounts_warps_differs_at_the_line_that_prints(ported):
    first = verify(ported, "./app miscount")["findings"][0]
    assert (first["file"], first["line"]) == place_of(ported, "prints")


@pytest.mark.parametrize(("task", "words"), [("ones", "flag_warps"), ("fallback", "the number of launches is 0")])
def test_work_that_the_port_leaves_out_differs(task, words, ported):
    said = verify(ported, f"./app {task}")
    assert (said["outcome"], words in said["findings"][0]["message"]) == ("differs", True)


def test_a_crash_on_the_host_has_a_backtrace(ported):
    first = verify(ported, "./app segfault")["findings"][0]
    assert (first["file"], first["line"]) == place_of(ported, "crashes")
    assert "(Segmentation fault), called from {}:{}".format(*place_of(ported, "calls")) in first["message"]


def test_every_run_gets_the_piped_input(ported):
    said = verify(ported, "./app input", input="17\n")
    assert [each["output"].splitlines()[-1] for each in said["runs"]] == ["read 17"] * 3


def test_what_a_run_wrote_outlasts_the_next_run(ported):
    said = run(ported, "sh", "-c", "echo kept > out.txt").stderr
    assert run(ported, "true").returncode == 0
    assert Path(re.search(r"it wrote out.txt in (.*)", said)[1], "out.txt").read_text() == "kept\n"


def test_a_write_outside_is_redirected_and_compared_or_else_named(ported, tmp_path):
    said = verify(ported, f"./app layout; echo $HIP_ARCH > {tmp_path}/new.txt")
    assert (said["outcome"], (tmp_path / "new.txt").exists()) == ("differs", False)
    (mine := tmp_path / "mine.txt").write_text("mine")
    reason = verify(ported, f"./app layout; echo lost > {mine}; true")["reasons"][0]
    assert (str(mine) in reason, "`writable`" in reason, mine.read_text()) == (True, True, "mine")


def test_a_written_file_is_compared(ported):
    said = verify(ported, "./app layout; echo $HIP_ARCH | tr a-z A-Z > result.txt")
    assert said["outcome"] == "differs"
    assert "ine 1 of result.txt is “GFX90A”" in said["findings"][0]["message"] + said["findings"][0]["explanation"]


@pytest.mark.parametrize(
    ("command", "options", "reason"),
    [
        ("./app nothing", [], "the command launched no kernel"),
        ("./app timed", [], "no result of any kernel reached the host"),
        ("./app crash", [], "the command fails in every run"),
        ("./app layout; exit 3", [], "fails in every run (up to then, all runs were the same for 1 launch and 1"),
        ("./app layout; echo Test FAILED", [], "every run prints “Test FAILED”"),
        ("./app layout; echo 'Results do not match'", [], "every run prints"),
        ("./app input < /dev/null; ./app crash; true", [], "the program crashes on the host"),
        ("./app threads; ./app crash; true", [], "neither explained nor clearly wrong"),
        ("./app unseeded", [], "different results at main.cu:"),
        ("./app memory", ["--memory-limit=300"], "passed its limit of 300 MiB: give it a smaller input"),
    ],
)
def test_what_cannot_be_told_is_said(command, options, reason, ported):
    said = verify(ported, command, *options)
    assert (said["status"], said["outcome"]) == (4, "unknown")
    assert reason in said["reasons"][0]


@pytest.mark.parametrize("command", ["./app wrong; exit 3", "./app wrong then-crash"])
def test_a_failure_in_every_run_hides_no_difference(command, ported):
    said = verify(ported, command)
    assert (said["outcome"], said["findings"][0]["line"]) == ("differs", place_of(ported, "parts")[1])


def test_a_wrong_path_is_answered_with_the_programs_that_were_built(ported):
    assert verify(ported, "bin/app")["reasons"][-1].endswith("the build makes ./app")


def test_a_port_that_does_not_build_lists_its_problems(make_repo):
    files = {"main.hip": "int main() { return missing; }\n", "Makefile": makefile("main.hip")}
    said = verify(make_repo(files))
    assert (said["status"], said["outcome"], said["runs"]) == (1, "unknown", [])
    assert (said["findings"][0]["file"], said["findings"][0]["line"]) == ("main.hip", 1)


@pytest.mark.long
def test_each_project_of_a_repository_runs_its_own_program(make_repo):
    source = """\
#include <hip/hip_runtime.h>
__global__ void NAME(int *cell) { *cell = 1; }
int main() {
  int *cell, value;
  (void)hipMalloc(&cell, sizeof value);
  NAME<<<1, 1>>>(cell);
  return hipMemcpy(&value, cell, sizeof value, hipMemcpyDeviceToHost);
}
"""
    names = ("first", "second")
    files = {f"{name}/main.hip": source.replace("NAME", name) for name in names}
    repo = make_repo(files | {f"{name}/Makefile": makefile("main.hip") for name in names})
    for name in names:
        said = verify(repo, None, name)
        assert (said["outcome"], [each["name"] for each in said["kernels"]]) == ("same", [name])


@pytest.mark.long
@pytest.mark.keeps_translator
def test_a_kernel_that_is_empty_for_older_gpus_is_not_the_same_as_an_empty_port(make_repo):
    source = """\
#include <cuda_runtime.h>
__global__ void mark(int *cell) {
#if __CUDA_ARCH__ >= 800
  *cell = 1;
#endif
}
int main() {
  int *cell, value;
  (void)cudaMalloc(&cell, sizeof value);
  (void)cudaMemset(cell, 0, sizeof value);
  mark<<<1, 1>>>(cell);
  return cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
}
"""
    repo = make_repo({"main.cu": source, "Makefile": makefile("main.cu", "nvcc")})
    repo.hipwb("port", "--yes", "--arch=gfx90a")
    assert verify(repo)["outcome"] == "differs"
    repo.hipwb("port", "--yes", "--review", "--arch=gfx90a")
    assert verify(repo)["outcome"] == "same"
