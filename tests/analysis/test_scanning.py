import json
import os
import signal
import threading
import time

import pytest

from tests.repositories import PROGRAM, SMALL, of_rule
from workbench.analysis import fork_server, scanner
from workbench.analysis.passes import type_pass
from workbench.analysis.pool import Pool, WorkerError
from workbench.collab.decisions import Kind
from workbench.port import Port
from workbench.toolchain.hipcc import gpu_targets

TUNED = PROGRAM + "void tune() { cudaFuncSetCacheConfig(fill, cudaFuncCachePreferL1); }\n"


def test_ids_survive_edits_elsewhere_and_renames_of_equal_lines(make_repo, scanned):
    repo = make_repo({"main.cu": "#include <cuda.h>\nvoid f() {\n  cudaFree(0);\n  cudaFree(0);\n}\n"})
    port = scanned(repo, style="convert")
    first, second = of_rule(port.findings(), "runtime-name")
    port.decide(Kind.REJECT, [second], "on purpose")
    port.accept([first])
    repo.commit({"main.cu": repo.read("main.cu").replace("void f", "void g() {\n  cudaFree(0);\n}\nvoid f")})
    port = scanned(repo)
    assert [finding.location.line for finding in of_rule(port.findings(), "runtime-name")] == [3]
    assert [(finding.id, finding.location.line) for finding in port.rejected()] == [(second.id, 7)]


def test_a_changed_header_is_felt_by_the_files_that_include_it(make_repo, scanned):
    repo = make_repo({"main.cu": '#include "a.h"\n__global__ void k() {}\n', "a.h": "#include <cuda_runtime.h>\n"})
    port = scanned(repo, style="convert")
    assert of_rule(port.findings(), "implicit-include") == []
    repo.write("a.h", "\n")
    port.analyse().wait()
    assert [finding.rule for finding in port.findings()] == ["implicit-include"]


def test_an_opened_folder_brings_what_it_uses_from_outside(make_repo, scanned):
    repo = make_repo(
        {
            "one/Makefile": "all:\n\tg++ -I../common src/a.cu ../common/b.cu\n",
            "one/src/a.cu": "#include <util.h>\n",
            "common/util.h": "#include <cuda.h>\n",
            "common/b.cu": "#include <cuda.h>\n",
            "two/other.cu": "#include <cuda.h>\n",
        }
    )
    findings = scanned(repo, "one/src").findings()
    assert [finding.location.path for finding in findings] == ["common/b.cu", "common/util.h"]
    assert findings[0].fix.paths == {"one/hip_compat/cuda.h", "one/hip_compat/cuda_to_hip.h"}


def test_cmake_reaches_outside_through_a_computed_folder_and_a_glob(make_repo, scanned):
    lists = 'project(p CUDA)\nget_filename_component(ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)\n'
    lists += "file(GLOB parts ../parts/*.cu)\nadd_executable(app ${ROOT}/src/a.cu ${parts})\n"
    sources = dict.fromkeys(["parts/b.cu", "parts/old/c.cu", "src/a.cu", "src/unused.cu"], "#include <cuda.h>\n")
    findings = of_rule(scanned(make_repo({"one/CMakeLists.txt": lists, **sources}), "one").findings(), "runtime-header")
    assert [finding.location.path for finding in findings] == ["parts/b.cu", "src/a.cu"]


def test_a_header_from_outside_finds_others_by_the_projects_flags(make_repo, scanned):
    repo = make_repo(
        {
            "one/Makefile": "all:\n\tnvcc -I../common a.cu\n",
            "one/a.cu": "#include <cuda.h>\n#include <util.h>\n",
            "common/util.h": "#include <checks.h>\n",
            "common/checks.h": "#define FAILED(call) ((call) != cudaSuccess)\n",
        }
    )
    [name] = of_rule(scanned(repo, "one").findings(), "runtime-name")
    assert name.location.path == "common/checks.h"


def test_flags_come_from_the_compilation_database_and_load_nothing(make_repo, scanned):
    repo = make_repo({"main.cu": f"#ifdef TUNE\n{TUNED}#endif\n"})
    assert of_rule(scanned(repo, types=True).findings(), "supplied-intrinsic") == []
    command = "nvcc -D TUNE -Xclang -load -Xclang ./evil.so -MD -MF written -c ../main.cu"
    entry = {"directory": str(repo.root / "build"), "file": "../main.cu", "command": command}
    repo.write("build/compile_commands.json", json.dumps([entry]))
    port = scanned(repo, types=True)
    assert len(of_rule(port.findings(), "supplied-intrinsic")) == 1
    assert port._workspace.setup.database["main.cu"].words == ["-DTUNE"]


def give_up_on(path, monkeypatch):
    """After a second, while other files keep their time."""
    submit = Pool.submit

    def impatient(pool, setup, task, *arguments, **options):
        if task is type_pass and arguments == ([path],):
            options["more_seconds"] = 1 - scanner.PARSE_SECONDS
        return submit(pool, setup, task, *arguments, **options)

    monkeypatch.setattr(Pool, "submit", impatient)


@pytest.mark.parametrize(("pragma", "remark"), [("crash", "libclang failed"), ("overflow_stack", "libclang failed")])
def test_a_crash_or_hang_in_libclang_costs_one_files_depth(pragma, remark, make_repo, scanned, monkeypatch):
    if pragma == "overflow_stack":  # which the optimiser has turned into an endless loop
        give_up_on("bad.cu", monkeypatch)
    port = scanned(make_repo({"bad.cu": f"#pragma clang __debug {pragma}\n{TUNED}", "good.cu": TUNED}), types=True)
    depths = port._workspace.scanner.depths(["bad.cu", "good.cu"])
    assert depths["bad.cu"].startswith(f"tokens only: {remark}")
    assert depths["good.cu"].startswith("tokens, and types")
    assert [finding.location.path for finding in of_rule(port.findings(), "supplied-intrinsic")] == ["good.cu"]
    assert len(of_rule(port.findings(), "spaced-launch")) == 2


@pytest.mark.new_processes
def test_a_worker_that_dies_is_replaced(make_repo, scanned):
    port, pool = scanned(make_repo(SMALL)), Pool(timeout=60, size=1)
    pool.submit(lambda: port._workspace.setup, bool).result()
    (worker,) = pool._processes
    os.kill(worker.pid, signal.SIGKILL)
    while worker.is_alive:
        time.sleep(0.01)
    with pytest.raises(WorkerError, match="AttributeError"):
        pool.submit(lambda: port._workspace.setup, getattr, "nothing").result()
    assert pool.submit(lambda: port._workspace.setup, getattr, "style").result() == "dual"
    pool.close()


def test_a_fork_server_that_has_died_is_replaced(make_repo, scanned):
    repo = make_repo(SMALL)
    before = scanned(repo).findings()
    for server in fork_server._servers.values():
        server.process.kill()
        server.process.wait()
    repo.commit({"notes.txt": "second\n", "more.txt": ""})  # a new file outdates what is stored
    assert scanned(repo).findings() == before


def test_parses_that_a_bulk_accept_interrupts_are_made_afterwards(make_repo):
    repo = make_repo({"spaced.cu": PROGRAM, **{f"tuned{number}.cu": TUNED for number in range(4)}})
    with Port(repo.root, {"arch": ["gfx90a"]}) as port:
        port.wait_for_analysis(with_types=False)
        spaced = of_rule(port.findings(), "spaced-launch")
        port.accept_by_rule([each for each in spaced if each.location.path == "spaced.cu"])
        port.wait_for_analysis()
        assert len(of_rule(port.findings(), "supplied-intrinsic")) == 4


def test_a_task_that_cannot_be_sent_fails_and_the_next_one_runs(make_repo, scanned):
    port, pool = scanned(make_repo(SMALL)), Pool(timeout=60, size=1)
    with pytest.raises(TypeError, match="pickle"):
        pool.submit(lambda: port._workspace.setup, getattr, threading.Lock()).result()
    assert pool.submit(lambda: port._workspace.setup, getattr, "style").result() == "dual"
    pool.close()


def test_the_gpus_target_is_read_from_the_drivers_numbers():
    nodes = "".join(f"gfx_target_version {number}\n" for number in (0, 90010, 90010, 110000, 90402))
    assert gpu_targets(nodes) == ("gfx90a", "gfx1100", "gfx942")


def test_a_header_that_picks_hips_runtime_needs_no_other_include(make_repo, scanned):
    header = "#ifdef __CUDACC__\n#include <cuda.h>\n#elif defined __HIPCC__\n#include <hip/hip_runtime.h>\n#endif\n"
    repo = make_repo({"gpu.h": header, "main.cu": '#include "gpu.h"\nvoid f() { cudaFree(0); }\n'})
    assert of_rule(scanned(repo, style="convert").findings(), "implicit-include") == []
