"""The port's fixes and headers in the lane model, against what the same programs printed on an NVIDIA GPU."""

import pytest

from tests.lanes.model import HERE, Model, recorded
from workbench.catalog.names import in_hip_spelling
from workbench.model import Impact, Style

HAZARDS = sorted(f"hazards/{path.name}" for path in (HERE / "hazards").iterdir())
PROGRAMS = sorted(f"programs/{path.name}" for path in (HERE / "programs").glob("*.cu"))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return Model(tmp_path_factory.mktemp("model"))


def each_in_its_project(names):
    files = {}
    for name in names:
        files[f"{name}/main.cu"] = (HERE / name).read_text()
        files[f"{name}/Makefile"] = "main: main.cu\n\tnvcc -o main main.cu\n"
        if name in PROGRAMS:
            files[f"{name}/report.h"] = (HERE / "programs/report.h").read_text()
    return files


def port_and_compare(names, port, model):
    port.unattended(review=True, allow_dirty=False, say=print).accept_scanned()
    assert [each for each in port.findings() if each.impact is not Impact.NOTE] == []
    root = port.repository.root
    for name in names:
        for lanes in (32, 64):
            printed = model.run(root / name / "main.cu", lanes, f"-I{root / 'hip_compat'}")
            assert printed.splitlines() == recorded(name).splitlines() != [], f"{name} at {lanes} lanes"


@pytest.mark.parametrize("name", HAZARDS)
def test_a_hazard_that_is_merely_renamed_goes_wrong_at_64_lanes(name, model, tmp_path):
    source = tmp_path / "main.cu"
    source.write_text(in_hip_spelling((HERE / name).read_text()).replace("cuda_runtime.h", "hip/hip_runtime.h"))
    assert model.run(source, 64, "-DLANES_DROP_MASKS") not in ("", recorded(name))
    at_32 = "the kernel hangs\n" if "atomicCAS" in source.read_text() else recorded(name)
    assert model.run(source, 32, "-DLANES_DROP_MASKS") == at_32


@pytest.mark.parametrize("style", Style)
def test_ported_hazards_give_cudas_results_on_both_widths(style, make_repo, scanned, model):
    port = scanned(make_repo(each_in_its_project(HAZARDS)), style=style)
    warned = {
        each.location.path.removesuffix("/main.cu") for each in port.findings() if each.impact is Impact.WRONG_RESULT
    }
    assert warned == set(HAZARDS) - {"hazards/compaction.cu"}  # which is consistent, and does not even compile
    port_and_compare(HAZARDS, port, model)


def test_the_supplied_headers_give_cudas_results_on_both_widths(make_repo, scanned, model):
    port_and_compare(PROGRAMS, scanned(make_repo(each_in_its_project(PROGRAMS))), model)
