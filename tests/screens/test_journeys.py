"""People's ways through the app, by keys, in a real terminal."""

import os
import shutil
from pathlib import Path

import pytest

from tests.repositories import PROGRAM, SMALL
from tests.terminal import Terminal


@pytest.mark.new_processes
@pytest.mark.long
def test_from_cuda_to_a_program_with_amd_code(demo):
    start = demo.git("rev-parse", "main")
    with Terminal(demo) as app:
        app.expect("heat-plate │ main │ HIP ", "analysed", "29 left", "not built", "▸ CUDA runtime names")
        for rule, preview, left in (
            ("makefile-nvcc", "+ ifeq ($(USE_HIP),1)", 28),  # with it come the offers for the README and CI
            ("readme", "+ ## Building for AMD GPUs", 27),
            ("ci-job", ".github/workflows/amd.yml (new)", 26),
            ("runtime-name", "+ #define cudaError_t hipError_t", 3),
            ("spaced", "+   relax<<<grid, block>>>(", 2),
        ):
            app.filter(rule)
            app.expect(preview)
            app.press("a", "Committed", "│ hip-port │", f" {left} left")
        app.press("Escape", "Functions that the")
        app.press("b", "Which GPU")
        app.press("Enter", "make -k USE_HIP=1 HIP_ARCH=gfx90a", "Run the build?")
        app.press("Enter", "✗ failed", "Build problems", "Press n")
        app.press("n", "▶15   CHECK(cudaFuncSetCacheConfig(relax", "›✗src/diffuse.cu:15")
        app.expect("Safe fix: Provide the runtime's missing")
        app.press("a", "Its fix is committed", " 1 left")
        app.press("b", "builds, 1 hazard open", "heat-plate holds gfx90a code (compiled, not run)")
        app.expect("Slow float atomics", " 2 left")
        app.press("a", "the finding that you had selected is gone")
        app.filter("mixed-warp")
        app.press("a", "Committed", " 1 left")
        app.press("b", "│ building")
        app.expect("✓ built", "Next: s runs it on the CPU")
        app.press("q", "exit status 0")
    assert demo.git("rev-parse", "main") == start
    assert demo.git("status", "--porcelain") == ""
    assert demo.clone("amd").make("USE_HIP=1", "HIP_ARCH=gfx90a").targets_in("heat-plate") == {"gfx90a"}


@pytest.mark.long
def test_a_failed_build_leads_to_the_open_fix_that_mends_it(make_repo):
    guarded = "#ifdef __CUDACC__\n#define CHECK cudaGetLastError();\n#endif\n"
    source = f"{guarded}__global__ void idle() {{}}\nint main() {{\n  idle<<<1, 1>>>(); CHECK\n}}\n"
    with Terminal(make_repo({**SMALL, "main.cu": source}), "--arch=gfx90a", size=(80, 24)) as app:
        app.expect("analysed")
        app.press("s", "Run the build?")
        app.press("Enter", "✗Build", "Next: n shows a fix to review; a accepts it.")
        app.press("n", "+ #if defined(__CUDACC__)")
        app.press("a", "Next: s ")
        app.press("s", "✓Build")


def test_accept_all_reject_undo_and_history(make_repo):
    repo = make_repo(SMALL)
    with Terminal(repo, size=(160, 50)) as app:
        app.expect("analysed", "6 left")
        app.filter("spaced")
        app.press("r", "Why?")
        app.type("generated [b]code")
        app.press("Enter", "5 left", "▾ Rejected")
        app.press("Escape", "nvcc in Makefiles")
        app.press("A", "Accept all safe fixes", "2  CUDA runtime names")
        assert repo.git("branch", "--list", "hip-port") == ""
        app.press("Enter", "Made 3 commits", " 0 left", "History (3)")
        app.press("H j", "─ Commit", "+ #define cudaMalloc hipMalloc")
        app.press("u", "Reverted", "2 left", "(undone) Map CUDA")
        app.press("Escape")
        app.expect(gone="─ Commit")
        app.press("G Enter", "▾ Rejected")
        app.press("j", "by Porter: generated [b]code")
        app.press("r", "Reopened", "3 left")
        app.press("v", "Findings by file", "▸ Renames")
        app.press("?", "Accept all safe fixes, after a summary")
        app.press("Escape", gone="Esc closes")
        app.press(":", "Search for commands")
        app.type("group by", "Group by rule or by file")
        app.press("Enter", "Findings by rule")
    assert "<< <" in repo.read("main.cu")
    assert "cudaMalloc" not in repo.read("hip_compat/cuda_to_hip.h")


def test_editor_then_commit_and_saved_files(make_repo, tmp_path, monkeypatch):
    repo = make_repo(SMALL)
    editor = tmp_path / "my editor"
    editor.write_text('#!/bin/sh\nsed -i "${1#+}s/ << <1, 32 >> > /<<<1, 32>>>/" "$2"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", f"'{editor}'")
    with Terminal(repo) as app:
        app.expect("analysed", "6 left", "▶ 8")
        repo.write("main.cu", "// mine\n" + PROGRAM + "void stop() { cudaDeviceReset(); }\n")
        app.expect("7 left", "▶ 9")
        app.press("e", "Commit your edit", "+   fill<<<1, 32>>>(cells);")
        app.press("Enter", "Committed", "6 left")
    assert repo.git("show", "HEAD:main.cu") + "\n" == PROGRAM.replace(" << <1, 32 >> > ", "<<<1, 32>>>")
    assert "+// mine" in repo.git("diff")


def test_a_fix_to_an_edited_file_asks_first(make_repo):
    repo = make_repo(SMALL)
    repo.write("main.cu", PROGRAM + "// mine\n")
    with Terminal(repo) as app:
        app.expect("analysed", "Your uncommitted edits")
        app.press("a", "Uncommitted edits", "Only the fix is committed")
        app.press("Escape", gone="Only the fix")
        assert repo.git("branch", "--show-current") == "main"
        app.press("a", "Only the fix is committed")
        app.press("Enter", "Committed")
    assert repo.git("diff", "--numstat") == "1\t0\tmain.cu"


def test_log_streams_searches_jumps_and_cancels(make_repo, signals):
    repo = make_repo({"main.cu": "int first;\n__global__ void k() { threadIdx.x; }\nint wrong = ;\n"})
    script = (
        "echo 'main.cu:3:13: error: expected expression [red]'; seq -f 'step %g' 40; "
        "printf '\\033]0;title\\007\\033[2J'; "
        f"echo waiting; sleep 600 & echo $! > {signals}/pid; wait"
    )
    with Terminal(repo, "--arch", "gfx90a", "--build-command", script, "--yes", size=(120, 40)) as app:
        app.expect("analysed")
        app.press("b", "building", "step 40", "following", "Build problems")
        app.filter("implicit")
        app.press("a", "Committed")
        app.press("BTab", "enter show source")
        app.press("/", gone="q quit")
        app.type("step 7", "› step 7")
        app.press("Enter", "f follows")
        app.press("g", "›✗main.cu:3:13: error: expected expression [red]")
        app.click("✗main.cu:3:13", "▶5 int wrong = ;")
        app.press("f", "following", "step 40")
        app.press("x", "cancelled")
    status = Path("/proc", (signals / "pid").read_text().strip(), "stat")
    assert not status.exists() or status.read_text().split()[2] == "Z"


@pytest.mark.new_processes
def test_empty_states_and_refusals_say_what_to_do(make_repo):
    repo = make_repo({"README": "nothing\n"})
    with Terminal(repo, "--arch", "gfx90a") as app:
        app.expect("No C, C++ or CUDA file is tracked here.")
        app.press("b", "no build file and no .cu file", "--build-command")
        app.press("u", "there is nothing to undo")
        repo.commit(SMALL)
        repo.git("switch", "-q", "--detach")
        app.expect("detached", "6 left")
        app.press("a", "HEAD is detached")
        app.resize(60, 16)
        app.expect("6 left", "q quit")
        app.press("q", "exit status 0")


def test_hostile_names_and_text_stay_text(make_repo):
    source = b"#include <cuda_runtime.h> // [bold red]caf\xe9 \x1b[2J [/]\n"
    repo = make_repo({os.fsdecode(b"[b]a \xe9[/x].cu"): source})
    with Terminal(repo, size=(160, 50)) as app:
        app.expect("analysed", "[b]a �[/x].cu:1", "[bold red]caf� ␛[2J [/]")


@pytest.mark.new_processes
def test_the_first_screen_answers_and_keeps_keys_while_the_repository_is_slow(make_repo, tmp_path, monkeypatch):
    repo, gate, tools = make_repo(SMALL), tmp_path / "gate", tmp_path / "tools"
    tools.mkdir()
    (tools / "git").write_text(
        f'#!/bin/sh\nuntil [ -e "{gate}" ]; do sleep 0.1; done\nexec {shutil.which("git")} "$@"\n'
    )
    (tools / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    with Terminal(repo) as app:
        app.expect("Opening the repository", "q quit")
        app.press("?", "Accept all safe fixes, after a summary")
        app.press("Escape", gone="Esc closes")
        app.type("/spaced\r")
        gate.touch()
        app.expect("rule /spaced", "fill<<<1, 32>>>", "6 left")
        app.press("q", "exit status 0")
    repo.write(".hipwb.toml", "arch = 'sm_80'\n")
    with Terminal(repo, size=(200, 24)) as app:
        assert "arch must name AMD GPU targets" in app.expect("exit status 2")
