"""The sample projects, ported and verified: with the machine's own hipcc, and with HIP 7.1's headers and clang 20."""

import pytest

from tests.repositories import Repo
from tests.toolchains import other_toolchain, switch_to
from tests.verify.running import verify
from workbench.session.demo import make_demo

# The others need a library.
NAMES = ("ambiguous-shuffle", "guarded-overload", "heat-plate", "library-argument-order", "row-statistics")


@pytest.mark.long
@pytest.mark.parametrize("release", ["own", pytest.param("7.1", marks=other_toolchain)])
@pytest.mark.parametrize("name", NAMES)
def test_a_ported_sample_is_the_same_at_both_widths(name, release, tmp_path, monkeypatch):
    if release != "own":
        switch_to(release, monkeypatch)
    repo = Repo(make_demo(name, tmp_path))
    assert repo.hipwb("port", "--review", "--yes", "--arch=gfx90a").returncode == 0
    said = verify(repo)
    assert (said["outcome"], {each["status"] for each in said["runs"]}) == ("same", {0}), said["summary"]
    assert all(each["launches"] for each in said["kernels"])
