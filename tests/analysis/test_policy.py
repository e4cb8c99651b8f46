"""What a repository says about its own findings."""

import pytest

from tests.repositories import of_rule
from workbench.errors import WorkbenchError
from workbench.rules.api.policy import Policy
from workbench.storage.settings import Settings

LAUNCH = "void f() { k << <1, 1>>>(); }\n"


def places(findings):
    return [str(finding.location) for finding in findings]


def test_excluded_paths_and_ignored_rules(make_repo, scanned):
    files = dict.fromkeys(
        ["a.cu", "old/b.cu", "src/old/c.cu", "gen/d.cu", "src/gen/e.cu", "f_test.cu", "b/CMakeFiles/g.cu"],
        LAUNCH + "#include <cuda.h>\n",
    )
    files["src/._e.cu"] = "\0\5\26\7Mac OS X"
    settings = 'exclude = ["old", "/gen/", "*_test.cu"]\nignore = ["runtime-header"]\n'
    assert places(scanned(make_repo({**files, ".hipwb.toml": settings})).findings()) == ["a.cu:1", "src/gen/e.cu:1"]


@pytest.mark.parametrize(
    ("patterns", "excluded"),
    [
        (["src/*.cu"], ["src/a.cu", "src/gen/b.cu"]),
        (["*/gen"], ["src/gen/b.cu", "lib/x/gen/c.cu"]),
        (["**/gen/"], ["src/gen/b.cu", "lib/x/gen/c.cu", "gen/d.cu"]),
        (["[ab].c?", ""], ["src/a.cu", "src/gen/b.cu"]),
        (["*.cu", "!a.cu", "!/gen/*"], ["src/gen/b.cu", "lib/x/gen/c.cu"]),
    ],
)
def test_patterns(patterns, excluded):
    policy = Policy.from_settings(Settings(exclude=tuple(patterns)), "", [])
    assert list(filter(policy.excludes, ["src/a.cu", "src/gen/b.cu", "lib/x/gen/c.cu", "gen/d.cu"])) == excluded


def test_a_pattern_that_is_none_is_refused():
    with pytest.raises(WorkbenchError, match="vendored"):
        Policy.from_settings(Settings(vendored=("old\\",)), "", [])


def test_a_comment_silences_its_line_or_the_next(make_repo, scanned):
    lines = [
        "k << <1, 1>>>(); // hipwb: ignore",
        "k << <2, 2>>>();",
        "/* hipwb: ignore runtime-name, spaced-launch because it is generated */",
        "k << <4, 4>>>();",
        "k << <5, 5>>>(); // hipwb: ignore runtime-name",
    ]
    assert places(scanned(make_repo({"a.cu": "\r\n".join(lines)})).findings()) == ["a.cu:2", "a.cu:5"]


def test_a_users_pairs_add_to_the_catalog_and_override_it(make_repo, scanned):
    settings = '[names]\ncudaMalloc = "hipMallocManaged"\nwarpWait = "waveWait"\ncudaFree = ""\n'
    source = "#include <cuda.h>\nvoid f() { cudaMalloc(0, 1); warpWait(); cudaFree(0); }\n"
    port = scanned(make_repo({"a.cu": source, ".hipwb.toml": settings}), style="convert")
    assert port.changes(port.findings())[0].after.endswith("{ hipMallocManaged(0, 1); waveWait(); cudaFree(0); }\n")
    assert [finding.message for finding in of_rule(port.findings(), "missing-name")] == [
        "cudaFree has no HIP counterpart"
    ]


def test_vendored_code_and_submodules_are_reported_and_mapped_but_not_edited(make_repo, scanned):
    module = make_repo({"m.cuh": LAUNCH + "void g() { cudaFree(0); }\n"}, "module")
    repo = make_repo({"third_party/lib/v.cuh": LAUNCH, "own.cuh": LAUNCH})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(module.root), "module")
    repo.git("commit", "-qm", "Add a module")
    port = scanned(repo)
    port.accept_by_rule(port.findings())
    assert repo.git("diff", "--name-only", "main").split() == ["hip_compat/cuda_to_hip.h", "own.cuh"]
    assert places(port.findings()) == ["module/m.cuh:1", "third_party/lib/v.cuh:1"]
    assert all("nothing edits it here" in finding.explanation for finding in port.findings())
    assert scanned(repo, "third_party/lib").findings()[0].is_safe


@pytest.mark.parametrize("setting", ['ignore = ["no-such-rule"]', 'exclude = "old"', 'names = { "a b" = "c" }'])
def test_bad_settings_are_refused(setting, make_repo, scanned):
    with pytest.raises(WorkbenchError, match=setting.split()[0]):
        scanned(make_repo({".hipwb.toml": setting}))
