"""After a dual port, the CUDA samples build with nvcc as before."""

import pytest

from tests.repositories import Repo, needs_nvcc
from tests.toolchains import other_toolchain
from workbench.session.demo import make_demo

pytestmark = [other_toolchain, needs_nvcc]
PROGRAMS = {"heat-plate": "heat-plate", "row-statistics": "row-statistics", "guarded-overload": "survey"}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_ported_sample_builds_with_nvcc(name, tmp_path):
    repo = Repo(make_demo(name, tmp_path))
    done = repo.hipwb("port", "--review", "--arch", "gfx90a", "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    assert b".nv_fatbin" in (repo.clone("nvidia").build_for_nvidia().root / PROGRAMS[name]).read_bytes()
