"""Fixes are tried before they are offered, and taken back when they do harm."""

import shlex
from pathlib import Path

import pytest

from tests.repositories import SMALL, Repo, needs_nvcc
from tests.toolchains import other_toolchain
from workbench.rules.api.context import Context
from workbench.session.demo import make_demo
from workbench.text.changes import Change
from workbench.triage.logs.comparison import compare
from workbench.triage.logs.reading import read_log
from workbench.triage.scratch import compilation_of
from workbench.triage.trying import try_with_libclang

MAKEFILE = "main.o:\n\thipcc -std=c++17 --offload-arch=gfx90a -c main.cu\n"
HIP = "#include <hip/hip_runtime.h>\n"
# With __device__ added, `logged` would call two more host functions.
HARMFUL = (
    HIP
    + "int a(), b();\ninline int logged() {\n  a();\n  return b();\n}\n__global__ void k(int *c) { *c = logged(); }\n"
)
# The build itself objects to the cast, which no compilation of the file would show.
NEEDS_A_CAST = HIP + "void *behind(void *start) { return start + 4; }\n"
POLICED = MAKEFILE.replace(
    "\t", "\t@! grep -n char main.cu | sed 's/:.*/:1: error: no casts/; s/^/main.cu:/' | grep .\n\t"
)


def built(port):
    port.confirm_build(plan := port.plan_build())
    port.start_build(plan).finished.wait()
    return port.problems()


def test_libclang_answers_first_and_hipcc_last_without_touching_the_tree(make_repo, scanned):
    repo = make_repo(
        {
            "Makefile": MAKEFILE,
            "main.cu": HIP + '#include "a.h"\n',
            "a.h": "int one() { return 1; }\n__global__ void k(int *c) {\n*c = one();\n*c += one();\n}\n",
        }
    )
    port = scanned(repo)
    (problem,), before = built(port), repo.state()
    error = port.latest_build().problems.errors[problem.id]
    quick = try_with_libclang(Context(port._workspace.setup, port._workspace.tree), error, port.changes([problem]))
    assert str(quick) == "Tried with libclang: removes 2 errors, adds none; hipcc is checking…"
    assert str(port.verdict(problem, problem.fix, wait=True)) == "Tried with hipcc: removes 2 errors, adds none."
    assert repo.state() == before


def test_a_trial_has_the_flags_of_a_build_that_saw_the_repository_elsewhere(make_repo, scanned):
    repo = make_repo({"main.cu": "int area = side;\n", "lib/first.h": ""})
    port = scanned(repo, launcher="env", path_map={str(repo.root): "/there"})
    log = "hipcc -I/there/lib -include /there/lib/first.h -c /there/main.cu\n/there/main.cu:1:12: error: no side\n"
    (problem,) = port.read_log("log", log.encode()).problems.findings
    context, error = Context(port._workspace.setup, port._workspace.tree), port.latest_build().error_of(problem)
    words = compilation_of(context, error, ()).flags.words
    assert words == [f"-I{repo.root}/lib", "-include", f"{repo.root}/lib/first.h"]


def test_libclang_does_not_judge_a_fix_to_the_ports_own_headers(make_repo, scanned):
    files = {"Makefile": MAKEFILE, "main.cu": '#include "hip_compat/warp.h"\nint area = side;\n'}
    port = scanned(make_repo({**files, "hip_compat/warp.h": ""}))
    (problem,) = built(port)
    context, error = Context(port._workspace.setup, port._workspace.tree), port.latest_build().error_of(problem)
    assert not try_with_libclang(context, error, [Change("hip_compat/warp.h", "", "int side;\n")]).is_in_vain


def test_a_logs_words_never_reach_a_shell_and_an_error_from_elsewhere_is_not_tried(make_repo, scanned, tmp_path):
    port = scanned(make_repo({"main.cu": HIP + "int f(hipPointerAttribute_t of) { return of.memoryType; }\n"}))
    log = (
        f"hipcc '-DX=$(touch {tmp_path}/ran).a' -Xclang -load x.so -c main.cu\n"
        "main.cu:2:45: error: no member named 'memoryType' in 'hipPointerAttribute_t'\n"
    )
    port.read_log("log", log.encode())
    (problem,) = port.problems()
    assert str(port.verdict(problem, problem.fix, wait=True)).startswith(
        "Not tried: this error does not occur with the hipcc here"
    )
    assert not (tmp_path / "ran").exists()


def port_with_review(port):
    said = []
    port.confirm_build(plan := port.plan_build())
    port.unattended(review=True, allow_dirty=False, say=said.append).build_and_fix(plan)
    return "\n".join(said)


@pytest.mark.long
def test_port_leaves_out_a_fix_whose_trial_is_worse(make_repo, scanned):
    repo = make_repo({"Makefile": MAKEFILE, "main.cu": HARMFUL})
    assert (
        "Left out: Compile logged for the device too. Tried with hipcc: removes 1 error, adds 2."
        in port_with_review(scanned(repo))
    )
    assert repo.git("branch", "--list", "hip-port") == ""


@pytest.mark.long
def test_a_trial_sees_a_fix_to_the_header_that_the_command_forces_in(make_repo, scanned):
    files = {
        "Makefile": "main.o:\n\thipcc --offload-arch=gfx90a -include $(CURDIR)/hip_compat/cuda_to_hip.h -c main.cu\n",
        "hip_compat/cuda_to_hip.h": "#include <hip/hip_runtime.h>\n#define cudaDeviceProp hipDeviceProp_t\n",
        "hip_compat/cuda_runtime.h": '#include "cuda_to_hip.h"\n',
        "main.cu": "int overlaps(cudaDeviceProp gpu) { return gpu.deviceOverlap; }\n",
    }
    said = port_with_review(scanned(repo := make_repo(files)))
    assert "device_features.h" in repo.read("hip_compat/cuda_to_hip.h"), said


@pytest.mark.long
def test_port_backs_out_a_fix_that_makes_the_build_worse_and_does_not_repeat_it(make_repo, scanned):
    repo = make_repo({"Makefile": POLICED, "main.cu": NEEDS_A_CAST})
    assert 'Reverted "Count in bytes where the pointer has no type": it removes 1 error, adds 1' in port_with_review(
        scanned(repo)
    )
    tip = repo.git("rev-parse", "HEAD")
    port_with_review(scanned(repo))
    assert (repo.git("diff", "main"), repo.git("rev-parse", "HEAD")) == ("", tip)


@pytest.mark.parametrize(
    ("new_error", "is_worse"),
    [
        ("a.cu:9:1: error: no member named 'other' in 'Grid'", False),
        ("a.cu:2:1: error: expected expression", True),
        ("a.cu:9:1: error: expected expression\na.cu:2:5: note: expanded from macro 'M'", True),
        ("a.cu:9:1: error: no matching function for call to 'scale'", True),
    ],
)
def test_an_error_that_has_nothing_to_do_with_an_edit_was_hidden(new_error, is_worse):
    change = Change("a.cu", "\nint scale(int by = 1);\n" + "\n" * 9, "\nint scale(int by);\n" + "\n" * 9)
    before = read_log(["a.cu:2:1: error: redefinition of default argument"])
    assert compare(before, read_log(new_error.split("\n")), changes=[change]).is_worse is is_worse


def test_more_errors_of_the_kind_that_a_fix_mends_were_hidden():
    change = Change("a.cu", "register int a;\n" + "\n" * 9, "int a;\n" + "\n" * 9)
    errors = [read_log([f"a.cu:{line}:1: error: no 'register'" for line in lines]) for lines in ([1], [5, 6])]
    assert not compare(*errors, changes=[change]).is_worse


@pytest.mark.parametrize("prefix", ["", "[12:00:01] "])
def test_a_linkers_warning_does_not_hide_its_errors(prefix):
    lines = ["/usr/bin/ld: a.o: warning: relocation in read-only section", "/usr/bin/ld: a.o: bad reloc symbol index"]
    assert [each.message for each in read_log([prefix + each for each in lines])] == ["a.o: bad reloc symbol index"]


def test_errors_that_a_fatal_one_hid_are_not_worse():
    before = read_log(["a.cu:1:10: fatal error: 'x.h' file not found"])
    after = read_log(["a.cu:4:1: error: one", "a.cu:5:1: error: two"])
    assert str(compare(before, after)) == "removes 1 error, adds none, reveals 2 that were hidden"
    assert not compare(before, after).is_worse
    assert compare(after[:1], after).is_worse


@pytest.mark.long
def test_a_crash_report_reproduces_the_crash(tmp_path, scanned):
    port = scanned(Repo(make_demo("backend-crash", tmp_path)))
    found = port.investigate(built(port)[0])
    assert {("-O0", False), ("--offload-arch=gfx906", True)} < set(found.outcomes)
    report = (found.report / "report.md").read_text()
    assert f"clang {port._workspace.configuration.toolchain.clang_version}, target gfx900" in report
    command = next(line for line in report.splitlines() if line.endswith("source.hipi"))
    assert "Cannot select: intrinsic %llvm.amdgcn.sdot4" in Repo(found.report).run(*shlex.split(command)).stderr


@other_toolchain
def test_a_launcher_probes_builds_and_parses_in_another_root(place_for, scanned):
    place = place_for(launcher=True)
    source = SMALL["main.cu"] + "void tune() { cudaFuncSetCacheConfig(fill, cudaFuncCachePreferL1); }\n"
    repo = Repo.create(place.folder, {**SMALL, "main.cu": source})
    repo.write(".hipwb.toml", f'launcher = "{place.options["launcher"]}"\n')
    assert "until you confirm it" in repo.hipwb("build", "--arch", "gfx942").stderr
    assert "HIP 5.7" in repo.hipwb("doctor", "--yes").stdout
    assert "supplied-intrinsic" in [finding["rule"] for finding in repo.findings("scan")]
    assert "app holds gfx942 code" in repo.hipwb("port", "--arch", "gfx942", "--yes").stdout


@pytest.mark.long
def test_an_ssh_launcher_maps_paths_both_ways_and_cancels_the_other_side(ssh, make_repo, scanned, tmp_path, signals):
    repo = make_repo({"a/main.cu": "int a;\n", "b/main.cu": "int b;\n"}, "my project")
    (tmp_path / "there").symlink_to(repo.root)
    complaint = 'echo "$PWD/b/main.cu:1:1: error: it is $HIP_PLATFORM"'
    command = f"{complaint}; sleep 600 & echo $! > {signals}/pid; echo started; wait"
    port = scanned(
        repo,
        launcher=shlex.join(["ssh", *ssh]),
        path_map={str(repo.root): str(tmp_path / "there")},
        build_command=command,
    )
    port.confirm_build(plan := port.plan_build())
    build = port.start_build(plan)
    while not (port.problems() and "started" in build.log):
        assert not build.finished.wait(0.05)
    assert build.log[0].startswith(f"{tmp_path}/there/b")
    assert (str(port.problems()[0].location), port.problems()[0].message) == ("b/main.cu:1", "it is amd")
    build.cancel()
    build.finished.wait()
    status = Path("/proc", (signals / "pid").read_text().strip(), "stat")
    assert not status.exists() or status.read_text().split()[2] == "Z"


@other_toolchain
@needs_nvcc
def test_an_error_that_nvcc_has_too_is_said_to_be_no_fault_of_the_port(make_repo):
    broken = "struct Box { int side; };\n__global__ void grow(Box *box) { box->volume++; }\nint main() {}\n"
    repo = make_repo({"Makefile": "app:\n\tnvcc -o app main.cu\n", "main.cu": broken})
    said = repo.hipwb("port", "--review", "--yes", "--arch=gfx90a").stdout
    assert "main.cu:2: the CUDA build fails too: no member named 'volume'" in said


@other_toolchain
@needs_nvcc
def test_code_that_nvcc_takes_for_a_later_gpu_is_not_called_broken(make_repo):
    box = "struct Box {\n#if !defined(__HIP__) && !(__CUDA_ARCH__ == 750)\n  int volume;\n#endif\n};\n"
    source = f"{box}__global__ void grow(Box *box) {{ box->volume++; }}\nint main() {{}}\n"
    repo = make_repo({"Makefile": "app:\n\tnvcc -arch=sm_80 -o app main.cu\n", "main.cu": source})
    assert repo.run("make", "--always-make").returncode == 0
    said = repo.hipwb("port", "--review", "--yes", "--arch=gfx90a").stdout
    assert "main.cu:6: no member named 'volume'" in said
