"""Builds are parallel and incremental, and never so at the cost of a wrong verdict."""

import re
from pathlib import Path

import pytest

from workbench.building.races import may_swap_sources
from workbench.buildsys.make.project import MakeProject
from workbench.cxx.tree import Tree

KERNEL = '#include <hip/hip_runtime.h>\n#include "step.h"\n__global__ void step(int *cell) { *cell += STEP; }\n'
FILES = {
    "step.hip": KERNEL,
    "step.h": "#define STEP 1\n",
    "listed.c": "int listed;\n",
    "unlisted.c": "int unlisted;\n",
    "Makefile": (
        "all: step.o listed.o unlisted.o\n"
        "step.o: step.hip\n\thipcc --offload-arch=gfx90a -c step.hip\n"
        "unlisted.o:\n\t$(CC) -c unlisted.c\n"
    ),
    ".gitignore": "*.o\n",
}


def build(repo):
    done = repo.hipwb("build", "--yes", "--quick", "--arch=gfx90a")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stderr


@pytest.mark.long
def test_only_what_make_is_sure_to_notice_is_left_to_it(make_repo):
    build(repo := make_repo(FILES))
    for path, compiles_kernel in (("listed.c", False), ("unlisted.c", True), ("step.h", True)):
        repo.commit({path: repo.read(path) + "\n"})
        assert ("-c step.hip" in build(repo)) == compiles_kernel, path


def test_another_projects_program_does_not_pass_for_this_ones(make_repo):
    files = {f"{folder}/{path}": text for folder in ("first", "second") for path, text in FILES.items()}
    repo = make_repo({**files, "second/Makefile": "all:\n\t@echo hipcc has nothing to do\n"})
    options = ("--yes", "--quick", "--arch=gfx90a")
    assert "first/step.o holds gfx90a code" in repo.hipwb("build", "first", *options).stdout
    assert "first/step.o" not in repo.hipwb("report", "second").stdout
    assert "made no gfx90a code" in repo.hipwb("build", "second", *options).stdout


def test_a_makefile_that_counts_on_its_order_is_built_one_job_at_a_time(make_repo, signals):
    # The first time, the header is not written before the compiler has looked for it. A recording cannot signal.
    looked = signals / "looked"
    wait = f"until [ -e {looked} ] || ! touch {signals}/waiting; do sleep 0.1; done"
    header = f"\ttimeout 60 sh -c '{wait}'; echo '#define STEP 1' > step.h\n"
    rules = f"all: header step.o\nheader:\n{header}"
    repo = make_repo(
        {
            "step.hip": KERNEL,
            ".hipwb.toml": "jobs = 2\n",
            "Makefile": f"{rules}step.o:\n\thipcc --offload-arch=gfx90a -c step.hip || ! touch {looked}\n",
        }
    )
    assert "Building again, one job at a time." in build(repo)


def test_a_makefile_that_swaps_a_header_gives_each_program_its_own(make_repo):
    # With two jobs, `full` waits until `light` has put its header in place, and `light` waits until that is read.
    wait = "case '$(MAKEFLAGS)' in *-j*) timeout 20 sh -c 'until [ -e {} ]; do sleep 0.1; done';; esac"
    makefile = f"""\
all: full light
full:
\t{wait.format("kept.h")}
\tcat step.h > full.txt
\thipcc --offload-arch=gfx90a -c step.hip
light:
\tcp step.h copy.h; echo '#define STEP 2' > step.h; mv copy.h kept.h
\t{wait.format("step.o")}
\tmv kept.h step.h
"""
    repo = make_repo({**FILES, ".hipwb.toml": "jobs = 2\n", "Makefile": makefile})
    assert "Building again, one job at a time." in build(repo)
    said = repo.hipwb("build", "--yes", "--quick", "--arch=gfx90a")
    assert "Building again" not in said.stderr
    products = Path(re.search(r"The products are in (.+)\.", said.stdout + said.stderr)[1])
    assert (products / "full.txt").read_text() == "#define STEP 1\n"


@pytest.mark.parametrize(
    ("rules", "swaps"),
    [
        ("fast slow:\n\tcp $@.h $(CONFIG)\n\thipcc -o $@ step.hip\n", True),
        ("define choose\n\tcp $(1).h gen/config.h\nendef\n", True),
        ("$(CONFIG): fast.h\n\tcp $< $(CONFIG)\n", False),
        ("gen/%.h: %.in\n\tcp $< $@\nclean:\n\trm $(CONFIG)\n", False),
        ("all:\n\t./configure && rm -f my_config.h\n", False),
    ],
)
def test_an_untracked_header_may_be_swapped_unless_a_rule_makes_it(rules, swaps, tmp_path):
    (tmp_path / "Makefile").write_text(f"CONFIG = gen/config.h\n{rules}")
    project = MakeProject(Tree(tmp_path, ["Makefile"]), "", "Makefile")
    assert may_swap_sources(project, ["step.o", "gen/config.h"]) == swaps
