"""The two builds' commands are recorded and compared, and each difference is a finding at its line."""

import json
import os
import re
import shutil

import pytest

from tests.repositories import PROGRAM, SMALL, needs_nvcc, of_rule
from tests.toolchains import other_toolchain
from workbench.errors import WorkbenchError

HALF_FINISHED = """\
ifeq ($(USE_HIP),1)
all:
\thipcc -std=c++14 -O0 -DSIZE=2 -ffast-math -c main.cu
\tg++ main.o -Wl,-rpath,/usr/local/cuda/lib64 -o app
else
all:
\tnvcc -std=c++17 -DSIZE=4 -c main.cu \\
\t  -DEXACT \\
\t  -Iinclude \\
\t  -rdc=true
\tnvcc -c extra.cu
\tnvcc main.o extra.o -lcublas -o app
\tg++ tool.cpp -o tool
endif
"""


@pytest.fixture
def compared(make_repo, scanned):
    def compare(files, **options):
        repo = make_repo({"main.cu": PROGRAM, **files})
        port = scanned(repo, **options)
        port.confirm_build(plan := port.plan_build())
        return repo, port, port.compare_builds(plan)

    return compare


def test_each_kind_of_difference_is_a_finding_at_its_line(compared, scanned):
    repo, port, _ = compared({"Makefile": HALF_FINISHED, "extra.cu": "", "tool.cpp": ""})
    found = {each.message: (each.location.line, each.impact) for each in of_rule(port.findings(), "build-difference")}
    assert found == {
        "the AMD build has -DSIZE=2 in place of -DSIZE=4, for main.cu": (7, "wrong-result"),
        "the AMD build lacks -DEXACT, for main.cu": (8, "wrong-result"),
        "only the AMD build has -ffast-math, for the kernels of main.cu": (3, "wrong-result"),
        "only the AMD build has -ffast-math, for the host code of main.cu": (3, "wrong-result"),
        "the AMD build lacks -Iinclude, for main.cu": (9, "build"),
        "the AMD build has -std=c++14 in place of -std=c++17, for main.cu": (7, "build"),
        "the AMD build compiles main.cu without relocatable device code": (10, "build"),
        "the AMD build does not compile extra.cu and 1 more": (11, "build"),
        "the AMD build does not link tool": (13, "build"),
        "the AMD build lacks -lcublas, for app": (12, "build"),
        "app would still look for libraries in /usr/local/cuda/lib64": (4, "build"),
        "the kernels of main.cu are not optimised for AMD, as they are by nvcc": (3, "performance"),
    }
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert len(of_rule(scanned(repo).findings(), "build-difference")) == len(found), "a later scan knows them"
    repo.commit({"Makefile": HALF_FINISHED + "# changed\n"})
    port.refresh()
    assert (port.comparison(), of_rule(port.findings(), "build-difference")) == (None, [])


def test_a_comparison_stands_until_another_target_is_named(compared, scanned):
    repo, _, comparison = compared({"Makefile": HALF_FINISHED, "extra.cu": "", "tool.cpp": ""}, arch=["gfx90a"])
    repo.commit({"README.md": "How to build\n", ".github/workflows/amd.yml": "name: AMD\n"})
    assert scanned(repo, arch=[]).comparison() == comparison
    assert scanned(repo, arch=["gfx1030"]).comparison() is None


def test_nothing_is_recorded_before_the_build_is_confirmed(make_repo, scanned, tmp_path):
    port = scanned(make_repo({**SMALL, "Makefile": f"$(shell touch {tmp_path}/ran)\n{SMALL['Makefile']}"}))
    for ask in (port.learn_flags, port.compare_builds):
        with pytest.raises(WorkbenchError, match="not confirmed"):
            ask(port.plan_build())
    assert not (tmp_path / "ran").exists()


def test_the_original_is_recorded_again_only_when_a_build_file_changes(compared):
    makefile = "all:\n\t$(if $(USE_HIP),hipcc,nvcc) -DRECORDING=$(shell cat /proc/sys/kernel/random/uuid) main.cu\n"
    repo, port, _ = compared({"Makefile": makefile})
    first = port.compare_builds(port.plan_build()).differences
    assert "RECORDING" in repr(first)
    for files, is_kept in (({"main.cu": PROGRAM + "// more\n"}, True), ({"Makefile": makefile + "# more\n"}, False)):
        repo.commit(files)
        port.refresh()
        assert (port.compare_builds(port.plan_build()).differences == first) == is_kept


def test_a_makefile_is_recorded_without_cuda_and_gives_libclang_its_flags(make_repo, scanned, monkeypatch):
    kept = (folder for folder in os.get_exec_path() if not shutil.which("nvcc", path=folder) or folder == "/usr/bin")
    monkeypatch.setenv("PATH", os.pathsep.join(kept))
    makefile = (
        "NAMES := $(addprefix -D,$(shell echo WIDTH=4))\n"
        "all:\n\tmkdir -p made; echo '#define HEIGHT 2' > made/config.h\n\tnvcc $(NAMES) -Imade main.cu\n"
    )
    repo = make_repo({"Makefile": makefile, "main.cu": '#include "config.h"\nint cells[WIDTH * HEIGHT];\n'})
    port = scanned(repo, types=True)
    assert "in part" in str(port.depths()["main.cu"])
    assert (port.overview().parsed_files, port.overview().partly_parsed_files) == (0, 1)
    port.confirm_build(plan := port.plan_build())
    port.learn_flags(plan)
    port.wait_for_analysis()
    assert str(port.depths()["main.cu"]) == "tokens and types"


@pytest.mark.long
def test_options_reach_both_builds_and_what_is_left_out_is_said(make_repo):
    makefile = "all:\n\tnvcc -o app main.cu\nifdef MORE\n\tnvcc -c more/extra.cu\nendif\n"
    repo = make_repo({**SMALL, "Makefile": makefile, "more/extra.cu": ""})
    said = repo.hipwb("port", "--arch", "gfx90a", "--yes").stdout
    assert "for 1 source: no difference" in said
    assert "this build leaves out: more/extra.cu" in said
    assert "not confirmed" in repo.hipwb("build", "--arch", "gfx90a", "-DMORE=1").stderr
    done = repo.hipwb("build", "--arch", "gfx90a", "-D", "MORE=1", "--yes", "--quick", "--format", "json")
    comparison = json.loads(done.stdout)["build"]["comparison"]
    assert (comparison["sources"], comparison["differences"], comparison["never_compiled"]) == (2, 0, [])


@pytest.mark.parametrize(
    ("makefile", "options", "reason"),
    [
        (SMALL["Makefile"], {"build_command": "true"}, "a build command of your own"),
        (
            "ifndef USE_HIP\n$(error no licence)\nendif\nall:\n\thipcc main.cu\n",
            {},
            "CUDA build was not recorded.*no licence",
        ),
    ],
)
def test_why_there_is_no_comparison_is_said(makefile, options, reason, compared):
    assert re.search(reason, compared({"Makefile": makefile}, **options)[2].why_not)


@other_toolchain
@needs_nvcc
def test_the_nvidia_build_is_run_and_its_commands_are_held_against_those_before_the_port(make_repo):
    repo = make_repo(SMALL)
    repo.hipwb("port", "--arch", "gfx90a", "--yes")
    repo.git("switch", "-q", "main")
    repo.commit({"Makefile": SMALL["Makefile"].replace("app:", "FLAGS += -DNEXT\n\napp:")})
    repo.git("switch", "-q", "hip-port")
    repo.git("merge", "-q", "--no-edit", "main")
    done = repo.hipwb("build", "--nvidia", "--yes")
    assert (done.returncode, "are what they were before the port" in done.stdout) == (0, True), done.stdout
    repo.commit({"Makefile": repo.read("Makefile").replace("-O2", "-O1")})
    done = repo.hipwb("build", "--nvidia")
    assert (done.returncode, [line[0] for line in done.stdout.splitlines() if "nvcc -O" in line]) == (1, ["-", "+"])


def test_a_build_that_strips_what_it_links_is_recorded_to_its_end(compared):
    rules = "all:\n\t{0} -shared -o lib.so main.cu\n\tstrip lib.so\n\t{0} -o app main.cu\n"
    makefile = f"ifeq ($(USE_HIP),1)\n{rules.format('hipcc')}else\n{rules.format('nvcc')}endif\n"
    _, _, comparison = compared({"Makefile": makefile})
    assert (comparison.stopped_at, comparison.products) == ("", ["app", "lib.so"])
