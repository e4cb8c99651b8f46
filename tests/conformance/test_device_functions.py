"""Every device function that nvcc declares is provided or listed, and gives what an NVIDIA GPU gave."""

import json

import pytest

from tests.repositories import needs_nvcc
from tests.toolchains import other_toolchain
from tools.conformance import checking
from tools.conformance.declarations import Function, device_functions
from tools.conformance.inputs import CASES
from tools.conformance.judging import first_difference, recording
from tools.conformance.programs import Call


@other_toolchain
@needs_nvcc
def test_at_most_one_in_twenty_is_a_gap():
    functions = device_functions()
    assert len(functions) > 2000
    assert sum(bool(checking.gap_for(each)) for each in functions) <= len(functions) / 20


# One release and one width take minutes. `python -m tools.conformance check` makes all three runs.
@other_toolchain
@needs_nvcc
@pytest.mark.plain_hipcc
def test_the_others_are_ported_and_give_the_recorded_results(place_for, own_home):
    place = place_for(hip="6.4")
    settings = (f"{key} = {json.dumps(value).replace(': ', ' = ')}\n" for key, value in place.options.items())
    with (own_home / ".config/hipwb/config.toml").open("a") as file:
        file.writelines(settings)
    checking.port(place.folder)
    assert checking.differing(place.folder, "gfx90a") == {}


@pytest.mark.parametrize(
    ("name", "units", "is_allowed"),
    [("sqrtf", 1, False), ("__fsqrt_rn", 1, False), ("expf", 4, True), ("expf", 5, False)],
)
def test_only_a_documented_error_is_allowed(name, units, is_allowed):
    call = Call(Function(name, ("float",), "float", ""))
    recorded, at = recording()[str(call)], 8 * 4  # the case of 0.5
    moved = int.from_bytes(bytes.fromhex(recorded[at : at + 8]), "little") + units
    found = recorded[:at] + moved.to_bytes(4, "little").hex() + recorded[at + 8 :]
    assert (len(found), first_difference(call, recorded, found) is None) == (8 * CASES, is_allowed)
