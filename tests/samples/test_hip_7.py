"""The sample projects, ported and built with HIP 7.1's headers and clang 20."""

import pytest

from tests.repositories import Repo
from tests.toolchains import other_toolchain, switch_to
from workbench.session.demo import make_demo, samples

pytestmark = other_toolchain
BOTH_WIDTHS = {"gfx942", "gfx1201"}
# A sample: the program that it makes, and for which targets.
PROGRAMS = {
    "ambiguous-shuffle": ("ledger", BOTH_WIDTHS),
    "backend-crash": ("likeness", {"gfx942"}),  # its Makefile names one target
    "guarded-overload": ("survey", BOTH_WIDTHS),
    "heat-plate": ("heat-plate", BOTH_WIDTHS),
    "library-argument-order": ("queue", BOTH_WIDTHS),
    "row-statistics": ("build-hip/row-statistics", BOTH_WIDTHS),
}
# A sample that cannot be built: the rule that has to say so, and what this toolchain lacks.
LACKING = {
    "mixed-cub-includes": ("missing-package", "hipCUB is not installed"),
    "torch-softmax": ("setup-py-flags", "needs PyTorch for ROCm"),
}


@pytest.fixture(autouse=True)
def hip_7(monkeypatch):
    switch_to("7.1", monkeypatch)


def port_command(targets):
    return ["port", "--review", "--yes", *(f"--arch={target}" for target in sorted(targets))]


def test_no_sample_is_left_out():
    assert {*PROGRAMS, *LACKING} == set(samples())


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_sample_is_ported_and_builds(name, tmp_path):
    (program, targets), repo = PROGRAMS[name], Repo(make_demo(name, tmp_path))
    done = repo.hipwb(*port_command(targets))
    assert done.returncode == 0, done.stdout + done.stderr
    assert repo.targets_in(program) == targets
    assert b"clang version 20" in (repo.root / program).read_bytes()


@pytest.mark.parametrize("name", LACKING)
def test_a_sample_that_needs_a_library_is_ported_and_says_what_is_missing(name, tmp_path):
    (rule, cause), repo = LACKING[name], Repo(make_demo(name, tmp_path))
    (problem,) = repo.findings(*port_command(BOTH_WIDTHS))
    assert (problem["rule"], cause in problem["message"]) == (rule, True)
    assert repo.git("branch", "--show-current") == "hip-port"
