"""`hipwb export`, and what a maintainer and a fresh clone then see."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from tests.repositories import HIPWB, of_rule
from tests.verify.running import files_in, makefile, verify
from workbench.port import Port

FILES = {
    "main.cu": """\
#include <cuda_runtime.h>
__global__ void spread(int *cells) { cells[threadIdx.x / warpSize] = __shfl_sync(~0u, cells[threadIdx.x], 0); }

__global__ void idle() {}

int main() { idle << <1, 1>> >(); }
""",
    "Makefile": "app: main.cu\n\tnvcc -o app main.cu\n",
    "README.md": "# Spread\n\nIt spreads.\n\n## Licence\n\nMIT\n",
}


@pytest.fixture
def ported(make_repo, scanned):
    port = scanned(repo := make_repo(FILES), prove=False)
    port.unattended(review=True, say=print).accept_scanned()
    return repo, port


def exported(repo, *options):
    done = repo.hipwb("export", "--format=json", "--arch=gfx90a", *options)
    assert done.returncode == 0, done.stderr
    made = json.loads(done.stdout)["export"]
    assert repo.git("rev-parse", f"{made['branch']}^{{tree}}") == repo.git("rev-parse", "HEAD^{tree}")
    return made


def test_topics_without_reverts_or_trailers_and_a_persons_own_commit_kept(ported, tmp_path):
    repo, port = ported
    port.undo(next(each for each in port.commits if "spaced-launch" in each.rules))
    repo.write("main.cu", repo.read("main.cu").replace("idle() {}", "idle() { /* rests */ }"))
    repo.git("commit", "-qam", "Say what idle does", "--author=Other <other@example.com>")
    before = repo.git("rev-parse", "HEAD")
    made = exported(repo, f"--patches={tmp_path / 'patches'}")
    assert [each["subject"] for each in made["commits"]] == [
        "Add the headers that let CUDA code compile with HIP",
        "Keep warps at 32 lanes on AMD GPUs",
        "Say what idle does",
        "Build for AMD GPUs when USE_HIP is set",
        "Compile for AMD GPUs in CI",
        "Say in the README how to build for AMD GPUs",
    ]
    headers = repo.git("show", "--name-only", "--format=", f"{made['branch']}~5").split()
    assert {path.rpartition(".")[2] for path in headers} == {"h"}
    log = repo.git("log", "-p", f"main..{made['branch']}")
    assert ("Hipwb-" in log, "<<<1" in log, log.count("Author: Other")) == (False, False, 1)
    assert (repo.git("rev-parse", "HEAD"), repo.git("branch", "--show-current")) == (before, "hip-port")
    repo.git("switch", "-qc", "mailed", "main")
    repo.git("am", *made["patches"])
    assert repo.git("diff", "hip-port") == ""
    assert "\n    make USE_HIP=1 HIP_ARCH=gfx90a\n" in made["description"]
    assert "- These files were not built for AMD GPUs as they stand." in made["description"]
    assert "- `main.cu:" in made["description"].partition("## Still open")[2]


def test_patches_replace_an_earlier_exports_and_nobody_elses(ported, tmp_path):
    repo, option = ported[0], f"--patches={tmp_path / 'patches'}"
    assert len(exported(repo, option)["patches"]) > 1
    (only,) = map(Path, exported(repo, option, "--squash")["patches"])
    assert list(only.parent.iterdir()) == [only]
    only.write_text("mine")
    assert ("holds other patches" in repo.hipwb("export", option).stderr, only.read_text()) == (True, "mine")


def test_an_export_that_is_killed_as_it_moves_the_branch_does_not_block_the_next(ported):
    repo, _ = ported
    hook = repo.root / ".git/hooks/reference-transaction"
    hipwb = "$(ps -o ppid= $PPID)"
    hook.write_text(f'#!/bin/sh\n[ $1 = committed ] && grep -q refs/heads/ && rm "$0" && kill -9 {hipwb}\nexit 0\n')
    hook.chmod(0o755)
    assert repo.run(HIPWB, "export").returncode == -9
    assert exported(repo)["branch"] == "hip-port-export"


def test_an_export_is_replaced_only_while_nobody_has_added_to_it(ported):
    repo, _ = ported
    exported(repo)
    made = exported(repo, "--squash", "--trailers")
    assert len(made["commits"]) == 1
    assert "Hipwb-Rule: warp-function" in repo.git("log", "-1", made["branch"])
    added = repo.git("commit-tree", "-p", made["branch"], "-m", "Mine", "HEAD^{tree}")
    repo.git("update-ref", f"refs/heads/{made['branch']}", added)
    done = repo.hipwb("export")
    assert (done.returncode, "holds commits that no export made" in done.stderr) == (2, True)
    assert repo.git("rev-parse", made["branch"]) == added


def test_a_squashed_port_is_still_one(ported):
    repo, _ = ported
    repo.git("reset", "--soft", "main")
    repo.git("commit", "-qm", "AMD")
    assert "| Commits made | 1 |" in repo.hipwb("report").stdout
    assert "Build for AMD GPUs when USE_HIP is set" in [each["subject"] for each in exported(repo)["commits"]]


def accept_job(repo, choice=0):
    with Port(repo.root, {"arch": ["gfx90a"]}) as port:
        port.wait_for_analysis(quick=True)
        [offer] = of_rule(port.findings(), "ci-job")
        port.accept([replace(offer, fix=offer.choices[choice])])


def steps_of(repo, name):
    [job] = yaml.safe_load(repo.read(f".github/workflows/{name}.yml"))["jobs"].values()
    return job, [each["run"] for each in job["steps"] if "run" in each]


@pytest.mark.long
def test_a_second_job_runs_what_was_verified(make_repo, tmp_path):
    repo = make_repo({**files_in("verdicts"), "Makefile": makefile("main.cu", "nvcc"), "README.md": "# Sums\n"})
    repo.accept_all()
    accept_job(repo)
    command, options = "./app layout # it's: ${{ small }}", ["-DSIZE=1", "-DLICENSE_KEY=abc123"]
    assert verify(repo, command, *options, f"--check=test -d {tmp_path}", "--tolerance=0.001")["outcome"] == "same"
    accept_job(repo)
    job, (*_, check) = steps_of(repo, "amd-verify")
    assert 'hipwb verify --yes --arch gfx90a -DSIZE=1 -DLICENSE_KEY="${LICENSE_KEY:?}"' in check
    assert shlex.split(check)[7:11] == ["--run", command, "--tolerance", "0.001"]
    assert ("${{" in check, "||" in check, "fork != true" in job["if"]) == (False, False, True)
    assert "ci-job" not in [each["rule"] for each in repo.findings("scan", "--quick")]
    made = exported(repo, *options)
    public = made["description"] + repo.git("log", "-p", f"main..{made['branch']}")
    assert ("abc123" in public, str(tmp_path) in public) == (False, False)
    assert "--tolerance 0.001" in made["description"]
    assert all(each in public for each in ("fetch-depth: 0", "LICENSE_KEY: ${{ secrets.LICENSE_KEY }}"))


def test_a_description_replaces_no_text_of_a_persons(ported):
    repo, _ = ported
    done = repo.hipwb("export", "--description=README.md")
    assert (done.returncode, "git tracks README.md" in done.stderr, repo.git("status", "-s")) == (2, True, "")

    def written():
        return Path(re.search(r"The description is in (.*)\.\n", repo.hipwb("export").stderr)[1])

    first = written()
    assert first == written()
    first.write_text("mine")
    assert (written().read_text().startswith("# Add support"), first.read_text()) == (True, "mine")


def test_a_shallow_clone_is_told_what_it_lacks(ported, tmp_path):
    repo, _ = ported
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(tmp_path / "shallow"))
    assert "git fetch --unshallow" in repo.hipwb("export", tmp_path / "shallow").stderr


def test_the_first_job_needs_neither_the_workbench_nor_a_variable(make_repo):
    readme = "# Sums\n\n    sudo apt-get install libfoo-dev nvidia-cuda-dev vim\n"
    repo = make_repo({**FILES, "README.md": readme, "io.cpp": "#include <zlib.h>\n"})
    repo.accept_all()
    accept_job(repo, choice=1)
    _, (install, build) = steps_of(repo, "amd")
    assert build == "make USE_HIP=1 HIP_ARCH=gfx90a"
    assert install.split()[-4:] == ["hipcc", "libamdhip64-dev", "libfoo-dev", "zlib1g-dev"]
    assert not re.search(r"hipwb|\$\{\{", repo.read(".github/workflows/amd.yml"))
    # A copy from a folder installs nothing by name, which may be a stranger's on an index.
    job, commands = steps_of(repo, "amd-verify")
    assert (job["if"], commands[1].split()[-1]) == ("vars.HIPWB_SOURCE != ''", '"$HIPWB_SOURCE"')


@pytest.mark.parametrize(
    "tags",
    ["default:\n  before_script: [nvidia-smi]\n  tags:\n    - big # ours\n    - 'x86'", "cuda:\n  tags: [big, x86]"],
)
def test_a_gitlab_job_has_the_runners_tags_and_the_submodules(make_repo, tags):
    repo = make_repo({**FILES, ".gitlab-ci.yml": tags})
    repo.accept_all()
    accept_job(repo)
    job = yaml.safe_load(repo.read(".gitlab-ci.yml"))["amd"]
    assert (job["tags"], job["inherit"]) == (["big", "x86"], {"default": False})
    assert job["variables"] == {"GIT_SUBMODULE_STRATEGY": "recursive"}


def test_every_message_of_a_persons_is_kept_with_just_its_change(ported):
    repo, _ = ported
    edits = {
        "Link the maths library": ("Makefile", "-o app", "-lm -o app"),
        "Map one more name": ("hip_compat/cuda_to_hip.h", "#pragma once\n", "#pragma once\n#define cudaOne hipOne\n"),
        "Say what it spreads": ("README.md", "It spreads.", "It spreads cells."),
        "Name the kernel's job": ("main.cu", "idle() {}", "idle() { /* rests */ }"),
    }
    for subject, (path, old, new) in edits.items():
        repo.write(path, repo.read(path).replace(old, new))
        repo.git("commit", "-qam", f"{subject}\n\nBecause of {path}.")
    made = exported(repo)
    own = {each["subject"]: each["id"] for each in made["commits"] if each["subject"] in edits}
    assert list(own) == list(edits)
    for subject, (path, _, _) in edits.items():
        assert repo.git("show", "--numstat", "--format=%b", own[subject]).split()[:4] == [
            "Because",
            "of",
            f"{path}.",
            "1",
        ]
        assert f"- **{subject}** (`{path}`). Because of" in made["description"].partition("## Edited by hand")[2]
    body = repo.git("log", "-1", "--format=%B", exported(repo, "--squash")["branch"])
    assert all(subject in body for subject in edits)


def test_a_commit_of_several_kinds_says_what_changed_where(make_repo, scanned):
    port = scanned(repo := make_repo({**FILES, "more.cu": "void stop() { cudaDeviceReset(); }\n"}))
    port.accept([each for each in port.findings() if each.rule in ("spaced-launch", "runtime-name")])
    message = repo.git("log", "-1", "--format=%B")
    assert message.startswith("Port main.cu, more.cu to HIP\n\n- main.cu: ")
    assert "cudaDeviceReset → hipDeviceReset" in message


CHECKED = """\
#include <chrono>
#include <cstdio>
__global__ void third(float *cell) { *cell /= 3; }
int main() {
  float value = 1, *cell;
  cudaMalloc(&cell, 4);
  cudaMemcpy(cell, &value, 4, cudaMemcpyHostToDevice);
  auto start = std::chrono::steady_clock::now();
  third<<<1, 1>>>(cell);
  cudaMemcpy(&value, cell, 4, cudaMemcpyDeviceToHost);
  printf("took %ld ns\\nEND\\n", long((std::chrono::steady_clock::now() - start).count()));
  printf("7 cells of $(x): %.7f\\n", value);
}
"""


@pytest.mark.long
def test_the_script_for_a_gpu_compares_with_the_reference(make_repo, tmp_path):
    repo = make_repo({"main.cu": CHECKED, "Makefile": FILES["Makefile"]})
    assert repo.hipwb("port", "--yes", "--arch=gfx90a").returncode == 0
    assert "run `hipwb verify`" in repo.hipwb("export", "--gpu-check").stderr
    assert verify(repo, "./app")["outcome"] == "same"
    description = repo.hipwb("export", "--gpu-check").stdout
    assert all(each in description for each in ("1 of 1 kernel ran", "It makes 1 of 1 programs", "sh check-on-amd.sh"))
    clone = repo.clone("clone", "hip-port-export")
    # No GPU is here, so the program that it builds fails, and scripts then stand in for that.
    assert "Differs on gfx1030." in clone.run("sh", "check-on-amd.sh", "gfx1030").stdout
    assert clone.targets_in("app") == {"gfx1030"}
    results = {"7 cells of $(x): 0.3333334": 0, "7 cells of $(x): 0.3343333": 1, "8 cells of $(x): 0.3333333": 1}
    for line, status in results.items():
        clone.write("app", f"#!/bin/sh\necho took 5 ns; echo END; echo '{line}'\n")
        assert (line, clone.run("sh", "check-on-amd.sh", "gfx1030").returncode) == (line, status)


def test_what_is_not_ported_cannot_be_exported(make_repo):
    done = make_repo(FILES).hipwb("export")
    assert (done.returncode, "run `hipwb port` first" in done.stderr) == (2, True)


def test_a_fresh_clone_knows_what_was_rejected(make_repo, scanned, tmp_path):
    repo = make_repo(
        {"main.hip": "#include <hip/hip_runtime.h>\n__global__ void count(int *c) { *c = __popc(__ballot(*c)); }\n"}
    )
    repo.git("init", "-q", "--bare", "-b", "main", str(remote := tmp_path / "remote.git"))
    repo.git("remote", "add", "origin", str(remote))
    repo.git("push", "-q", "origin", "main")
    repo.git("clone", "-q", str(remote), str(clone := tmp_path / "fresh"))
    verdict = ("scan", "--quick", "--fail-on=wrong-result", str(clone))
    assert repo.hipwb(*verdict).returncode == 1
    (hazard,) = of_rule(scanned(repo).findings(), "ballot-truncated")
    assert repo.hipwb("reject", hazard.id, "only for Radeon").returncode == repo.hipwb("sync").returncode == 0
    assert repo.hipwb(*verdict).returncode == 0


def test_only_what_a_change_brings_is_listed(make_repo):
    repo = make_repo({"main.cu": "#include <cuda_runtime.h>\nvoid stop() { cudaDeviceReset(); }\n"})
    repo.git("switch", "-qc", "feature")
    repo.commit({"main.cu": repo.read("main.cu").replace("void", "void wait() { cudaDeviceSynchronize(); }\nvoid")})
    found = repo.findings("scan", "--quick", "--since=main")
    assert [(each["line"], each["rule"]) for each in found] == [(2, "runtime-name")]
    assert "names no commit" in repo.hipwb("scan", "--quick", "--since=nowhere").stderr
