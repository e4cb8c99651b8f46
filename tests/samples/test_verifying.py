"""The sample projects, ported with the machine's own hipcc. They verify, and still build with nvcc."""

import pytest

from tests.repositories import Repo, needs_nvcc
from tests.toolchains import other_toolchain
from tests.variations import variation, varied
from tests.verify.running import verify
from workbench.session.demo import make_demo

# Those that are CUDA, each with its program. test_kinds.py has the one for CMake, and the rest need a library.
FOR_NVIDIA = {"heat-plate": "heat-plate", "guarded-overload": "survey"}
NAMES = (
    *varied(("ambiguous-shuffle", "library-argument-order"), in_ci=()),
    pytest.param("heat-plate", marks=[other_toolchain, needs_nvcc, variation]),
    pytest.param("guarded-overload", marks=[other_toolchain, needs_nvcc]),
)


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
def test_a_ported_sample_is_the_same_at_both_widths(name, tmp_path):
    repo = Repo(make_demo(name, tmp_path))
    done = repo.hipwb("port", "--review", "--yes", "--arch=gfx90a")
    assert done.returncode == 0, done.stdout + done.stderr
    said = verify(repo)
    assert (said["outcome"], {each["status"] for each in said["runs"]}) == ("same", {0}), said["summary"]
    assert all(each["launches"] for each in said["kernels"])
    if name in FOR_NVIDIA:
        assert b".nv_fatbin" in (repo.clone("nvidia").build_for_nvidia().root / FOR_NVIDIA[name]).read_bytes()
