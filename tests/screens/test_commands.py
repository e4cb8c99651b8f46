"""The command line, as a script would use it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.repositories import PROGRAM, SMALL, Repo
from tests.terminal import Terminal
from tests.variations import varied

PORT = ("port", "--arch", "gfx90a", "--yes")


@pytest.mark.new_processes
def test_scan_prints_the_documented_json_and_changes_nothing(make_repo):
    repo = make_repo({f"sub/{path}": text for path, text in SMALL.items()})
    before = repo.state()
    document = json.loads(repo.hipwb("scan", "sub", "--format", "json").stdout)
    first = document["findings"][0]
    assert document["schema"] == 1
    assert {"id", "message", "explanation", "related"} < first.keys()
    assert (first["rule"], first["impact"], first["file"], first["line"]) == (
        "spaced-launch",
        "build",
        "sub/main.cu",
        8,
    )
    assert first["fix"]["safety"] == "safe"
    assert "+  fill<<<1, 32>>>(cells);" in first["fix"]["diff"]
    results = json.loads(repo.hipwb("scan", "--quick", "--format", "sarif").stdout)["runs"][0]["results"]
    region = results[0]["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 8, "startColumn": 8, "endLine": 8, "endColumn": 31}
    assert repo.state() == before


@pytest.mark.parametrize("style", varied(("dual", "convert"), in_ci=("convert",)))
@pytest.mark.long
def test_port_builds_from_a_clean_clone_and_is_done_the_second_time(style, demo):
    done = demo.hipwb(*PORT, "--review", "--arch", "gfx1030", "--style", style)
    *_, left, compared, products, built = done.stdout.splitlines()
    assert left == "1 finding: 1 to review."
    assert products.startswith("The products are in ")
    assert (done.returncode, built) == (0, "Built: heat-plate holds gfx90a, gfx1030 code (compiled, not run).")
    assert compared.endswith("no difference.")
    tip = demo.git("rev-parse", "HEAD")
    demo.git("switch", "-q", "main")
    assert [each["rule"] for each in demo.findings(*PORT)] == ["float-atomic-loop"]
    assert demo.git("rev-parse", "HEAD") == tip
    assert demo.clone("clean").make("USE_HIP=1", "HIP_ARCH=gfx908").targets_in("heat-plate") == {"gfx908"}
    assert ("cudaMalloc(" in demo.read("src/main.cu")) == ("USE_HIP" in demo.read("Makefile")) == (style == "dual")


def test_accept_reject_note_undo_report_and_explain(make_repo):
    repo = make_repo(SMALL)
    launch, makefile, *_ = repo.findings("scan", "--quick")
    assert repo.hipwb("accept", launch["id"][:6]).returncode == 0
    assert repo.hipwb("note", makefile["id"], "ask upstream").returncode == 0
    assert repo.findings("scan", "--quick")[0]["notes"][0]["text"] == "ask upstream"
    assert repo.hipwb("reject", makefile["id"], "--reason", "generated").returncode == 0
    report = repo.hipwb("report").stdout
    assert "Close the gaps" in report
    assert f"Makefile:1: NVCC calls nvcc ({makefile['id']})\n  - Porter: generated" in report
    assert [repo.hipwb("undo").stdout.split()[0] for _ in range(2)] == ["Reopened", "Reverted"]
    assert "cudaHostAlloc is hipHostMalloc" in repo.hipwb("explain", "cudaHostAlloc").stdout


def test_the_problems_of_a_log_can_be_accepted_by_later_commands(make_repo):
    repo = make_repo({"a.hip": "#include <hip/hip_hcc.h>\nvoid f() {\n  register int a;\n}\n"})
    log = "a.hip:1:10: fatal error: 'hip/hip_hcc.h' file not found\na.hip:3:3: error: C++17 does not allow 'register'\n"
    problems = repo.findings("triage", "-", "--quick", input=log)
    repo.commit({"a.hip": "// moved\n" + repo.read("a.hip")})
    assert [repo.hipwb("accept", problem["id"]).returncode for problem in problems] == [0, 0]
    assert repo.read("a.hip") == "// moved\n#include <hip/hip_ext.h>\nvoid f() {\n  int a;\n}\n"


def test_a_failing_build_lists_its_problem_and_exits_1(make_repo):
    repo = make_repo({**SMALL, "main.cu": PROGRAM.replace("return 0", "return nothing")})
    done = repo.hipwb(*PORT, "--format", "json")
    (problem,) = json.loads(done.stdout)["findings"]
    rule = "broken-anyway" if shutil.which("nvcc") else None
    assert (done.returncode, problem["rule"], problem["file"], problem["line"]) == (1, rule, "main.cu", 10)


def test_an_exit_status_of_0_without_gpu_code_is_no_build(make_repo):
    repo = make_repo(SMALL)
    done = repo.hipwb("build", "--arch", "gfx90a", "--yes", "--build-command", "echo > app")
    assert (done.returncode, "made no gfx90a code" in done.stdout) == (1, True)


@pytest.mark.new_processes
def test_nothing_from_the_repository_runs_before_it_is_confirmed(make_repo, tmp_path):
    touch = f"touch {tmp_path}/ran"
    repo = make_repo(
        {
            **SMALL,
            "Makefile": f"X := $(shell {touch})\n" + SMALL["Makefile"],
            ".hipwb.toml": 'hipcc = "./cc"\n',
            **{f"{module}.py": f"import os; os.system('{touch}')" for module in ("struct", "workbench", "git")},
        }
    )
    repo.write("cc", f'#!/bin/sh\n{touch}\nexec hipcc "$@"\n').chmod(0o755)
    repo.git("config", "core.fsmonitor", touch)
    assert repo.findings("scan")
    assert "doctor --yes" in repo.hipwb("doctor").stdout
    assert [repo.hipwb(command, "--arch", "gfx90a").returncode for command in ("build", "port")] == [2, 2]
    assert not (tmp_path / "ran").exists()
    assert f"{repo.root}/cc, HIP " in repo.hipwb("doctor", "--yes").stdout


def test_the_target_and_the_command_are_asked_once_and_a_new_command_again(make_repo):
    repo = make_repo({"main.cu": "int main() {}\n", ".hipwb.toml": 'build_command = "touch made"\n'})
    with Terminal(repo, "build") as terminal:
        terminal.expect("Which target")
        terminal.press("Enter", "Run `touch made`")
        terminal.press("y Enter", "exit status 0")
    assert repo.hipwb("build").returncode == 0
    repo.write(".hipwb.toml", 'build_command = "touch other"\n')
    assert "`touch other` is not confirmed" in repo.hipwb("build").stderr


def test_without_hipcc_all_but_building_works(make_repo, tmp_path):
    if Path("/opt/rocm/bin/hipcc").exists():
        pytest.skip("/opt/rocm cannot be hidden")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    repo, env = make_repo(SMALL), {**os.environ, "PATH": str(tmp_path / "bin"), "ROCM_PATH": ""}
    assert "apt-get install hipcc" in repo.hipwb("doctor", env=env).stdout
    done = repo.hipwb(*PORT, env=env)
    assert (done.returncode, "hipcc was not found" in done.stderr.splitlines()[-1]) == (2, True)
    assert repo.findings("scan", env=env) == []


def merge_in_progress(repo):
    repo.git("switch", "-qc", "other")
    repo.commit({"other.txt": "a\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "other")


def unrelated_port_branch(repo):
    repo.git("branch", "hip-port")
    repo.commit({"notes.txt": "later\n"})


BAD_INPUT = {
    "does not know who you are": lambda repo: repo.git("config", "--global", "--remove-section", "user"),
    "HEAD is detached": lambda repo: repo.git("switch", "-q", "--detach"),
    "git merge --abort": merge_in_progress,
    "git switch hip-port": unrelated_port_branch,
    "Makefile is read-only": lambda repo: (repo.root / "Makefile").chmod(0o444),
    "main.cu is UTF-16": lambda repo: repo.commit({"main.cu": PROGRAM.encode("utf-16")}),
    "(lint failed)": lambda repo: repo.hook("pre-commit", "echo checking; echo lint failed; exit 1"),
    "--allow-dirty": lambda repo: repo.write("main.cu", PROGRAM + "// mine\n"),
    "index.lock": lambda repo: repo.write(".git/index.lock", ""),
    "did you mean style?": lambda repo: repo.write(".hipwb.toml", 'stile = "dual"\n'),
    '"dual" or "convert"': lambda repo: repo.write(".hipwb.toml", "style = 3\n"),
    "line 1": lambda repo: repo.write(".hipwb.toml", "style = \n"),
    "upgrade hipwb": lambda repo: repo.write(".hipwb.toml", "format = 2\n"),
    "which is not a program": lambda repo: repo.write(".hipwb.toml", 'hipcc = "/nowhere/hipcc"\n'),
    "not a valid branch name": lambda repo: repo.write(".hipwb.toml", 'branch = "a b"\n'),
    "not a compilation database": lambda repo: repo.write("compile_commands.json", "[{"),
}


def assert_one_line(done, words):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr
    assert words in done.stderr


@pytest.mark.parametrize("words", BAD_INPUT)
def test_bad_input_gets_one_line_and_changes_nothing(words, make_repo):
    repo = make_repo(SMALL)
    BAD_INPUT[words](repo)
    before = repo.state()
    assert_one_line(repo.hipwb(*PORT), words)
    assert repo.state() == before


def test_wrong_use_gets_one_line(make_repo, tmp_path):
    repo, plain = make_repo(SMALL), Repo(tmp_path / "home")
    assert_one_line(plain.hipwb(), "is not in a git repository")
    plain.git("init", "-q")
    assert_one_line(plain.hipwb("scan"), "has no commits")
    assert_one_line(repo.hipwb("nowhere"), "does not exist")
    assert_one_line(repo.hipwb(), "needs a terminal")
    assert_one_line(repo.hipwb("scan", "--fast"), "--fast")
    assert_one_line(repo.hipwb("port", "--arch", "sm_80"), "such as gfx90a")
    assert_one_line(repo.hipwb("port", "--arch", "gfx9999"), "cannot compile for gfx9999")
    assert_one_line(repo.hipwb("accept", "ffffffff"), "hipwb scan")
    assert_one_line(repo.hipwb("demo", "nothing"), "heat-plate")
    assert_one_line(repo.hipwb("explain", "cudaMaloc"), "did you mean cudaMalloc")


@pytest.mark.long
def test_the_wheel_holds_all_that_a_demo_and_a_port_need(tmp_path):
    project, site = Path(__file__).parents[2], tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, project], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    env = {**os.environ, "PYTHONPATH": str(site), "TMPDIR": str(tmp_path)}
    here = Repo(tmp_path)
    assert here.run(sys.executable, "-c", "import workbench; print(workbench.__file__)", env=env).stdout.startswith(
        str(site)
    )
    repo = Repo(Path(here.run(site / "bin/hipwb", "demo", env=env).stdout.split()[-1]))
    assert repo.run(site / "bin/hipwb", *PORT, env=env).returncode == 0
    assert (site / "screens/tui/app.tcss").exists()
