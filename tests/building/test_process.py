"""A build is a process of its own: it can be joined, it ends whole, and its log has a limit."""

import subprocess

import psutil
import pytest

from tests.repositories import HIPWB, SMALL
from tests.waiting import wait_until
from workbench.building import process
from workbench.building.result import Outcome
from workbench.building.supervisor import TAIL_BYTES


def start(port):
    port.confirm_build(plan := port.plan_build())
    return port.start_build(plan)


@pytest.mark.parametrize(
    "wrapper", ["timeout 300", "setsid --fork", "env -i", "trap '' TERM;"], ids=lambda wrapper: wrapper.split()[0]
)
def test_a_cancelled_build_leaves_no_process(wrapper, make_repo, scanned, signals):
    noted = signals / "pid"
    command = (
        f"{wrapper} /bin/sh -c 'echo $$ > {noted}.new; /bin/mv {noted}.new {noted}; exec /bin/sleep 300'; sleep 300"
    )
    build = start(scanned(make_repo(SMALL), build_command=command))
    wait_until(noted.exists)
    build.cancel()
    build.wait()
    assert build.outcome is Outcome.CANCELLED
    assert not psutil.pid_exists(int(noted.read_text()))


def test_a_flood_is_cut_on_disk_and_its_last_error_is_kept(make_repo, scanned, monkeypatch):
    monkeypatch.setattr(process, "MAX_LOG_BYTES", limit := 3 * TAIL_BYTES)
    repo = make_repo(SMALL)
    port = scanned(
        repo, build_command=f"yes {'x' * 999} | head -c {4 * limit}; echo; echo 'main.cu:3:1: error: no'; exit 2"
    )
    build = start(port)
    build.wait()
    assert [log.stat().st_size <= limit for log in repo.root.glob(".git/hipwb/builds/*/log")] == [True]
    assert any("bytes are left out" in line for line in build.log)
    assert (build.status, [str(each.location) for each in port.problems()]) == (2, ["main.cu:3"])


def test_a_port_that_is_killed_while_it_builds_is_joined_by_the_next(make_repo, signals):
    repo, runs, gate = make_repo(SMALL), signals / "runs", signals / "gate"
    command = f"echo run >> {runs}; until [ -e {gate} ]; do sleep 0.05; done; make USE_HIP=1"
    words = [HIPWB, "port", "--arch", "gfx90a", "--yes", "--build-command", command]
    with subprocess.Popen(words, cwd=repo.root, stderr=subprocess.DEVNULL) as first:
        wait_until(runs.exists)
        first.kill()
    with subprocess.Popen(words, cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as second:
        said = second.stderr.readline()
        gate.touch()
        output, _ = second.communicate()
    assert said.startswith("Joining the build")
    assert (second.returncode, "app holds gfx90a code" in output, runs.read_text()) == (0, True, "run\n")


@pytest.mark.long
def test_products_are_found_in_objects_archives_and_modules(make_repo, scanned):
    compile_it = "hipcc --offload-arch=gfx90a k.hip"
    steps = [f"{compile_it} {rest}" for rest in ("-c -o a.o", "-fgpu-rdc -c -o r.o", "--genco -o k.co")]
    command = " && ".join([*steps, "ar rc 'my lib.a' a.o"])
    decoy = "echo 'char text[] = \"amdgcn-amd-amdhsa--gfx90a\";' | cc -x c -c - -o decoy.o"
    repo = make_repo({"k.hip": "#include <hip/hip_runtime.h>\n__global__ void k() {}\n"})
    build = start(scanned(repo, build_command=f"{command} && {decoy}"))
    build.wait()
    assert build.products == ["k.co", "my lib.a", "a.o", "r.o"]
