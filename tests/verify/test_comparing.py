"""What the comparisons let pass, and above all what they do not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.verify.comparing.data import Circumstances, compare_data
from workbench.verify.comparing.result import Allowance
from workbench.verify.comparing.rounding import FLOAT
from workbench.verify.comparing.text import TextComparison

WIDTHS = Circumstances(lanes=(32, 64), unwritten=(0, 0x4B1D5EA7), float_types=[FLOAT])
FRACTIONS = st.lists(st.integers(1, 10_000), min_size=4, max_size=64).map(lambda each: np.float32(each) / 7 + 0.01)


def lines_differ(expected, found):
    return TextComparison([expected], [expected]).first_difference([found], set(), is_ordered=False) is not None


def mismatch(expected, found, used=None):
    one, other = (np.ascontiguousarray(each).view(np.uint8) for each in (expected, found))
    return compare_data(one, other, one, WIDTHS, set() if used is None else used)


@pytest.mark.parametrize(
    ("expected", "found"),
    [
        ("kernel took 1.25 ms", "kernel took 310.5 ms"),
        ("Elapsed (s): 3", "Elapsed (s): 17"),
        ("Elements per second: 7.5", "Elements per second: 0.2"),
        ("12.5 GB/s", "0.3 GB/s"),
        ("Device: Model of an NVIDIA H100, warp size 32", "Device: Model of an AMD Instinct MI210, warp size 64"),
        ('GPU 0: "Hopper" with compute capability 9.0', 'GPU 0: "Blackwell" with compute capability 10.3'),
        ("priority range: LOW: 0 to HIGH: -5", "priority range: LOW: 1 to HIGH: -1"),
        ("timing: min=0.1, max=0.3", "timing: min=0.4, max=2.5"),
        ("mean 0.333333", "mean 0.333334"),
        ("max error 1.2e-07", "max error 4.7e-07"),
    ],
)
def test_lines_that_say_the_same(expected, found):
    assert not lines_differ(expected, found)


@pytest.mark.parametrize(
    ("expected", "found"),
    [
        ("PASS", "FAIL"),
        ("count 1000000", "count 1000001"),
        ("sum 64.0 in 1.5 ms", "sum 63.0 in 1.5 ms"),
        ("mean 0.5", "mean nan"),
        ("took 3 ms, total: 7", "took 3 ms, total: 8"),
        ("max error 0.0", "max error 0.25"),
    ],
)
def test_lines_that_differ(expected, found):
    assert lines_differ(expected, found)


@given(st.lists(st.text(st.sampled_from("0123456789.-+ex: nifms/é"), max_size=24), max_size=6))
def test_any_text_is_the_same_as_itself_and_not_as_a_part_of_it(lines):
    comparison = TextComparison([*lines, "end"], [*lines, "end"])
    assert comparison.first_difference([*lines, "end"], set(), is_ordered=False) is None
    assert comparison.first_difference(lines, set(), is_ordered=False) == len(lines)


@given(FRACTIONS, st.data())
def test_rounding_passes_and_one_wrong_value_is_found(values, data):
    used, index = set(), data.draw(st.integers(0, len(values) - 1))
    rounded = np.nextafter(values, np.float32(np.inf))
    assert (mismatch(values, rounded, used), used) == (None, {Allowance.ROUNDING})
    rounded[index] += np.median(values) / 50 + values[index] / 50
    assert mismatch(values, rounded).offset == 4 * index


@given(st.lists(st.integers(1, 2**20), min_size=1, max_size=64), st.data())
def test_a_count_that_is_off_by_one_is_found(counts, data):
    found, index = np.int32(counts), data.draw(st.integers(0, len(counts) - 1))
    found[index] += 1
    assert mismatch(np.int32(counts), found).offset == 4 * index


@given(FRACTIONS)
def test_a_sum_for_each_warp_follows_the_width_unless_it_lacks_the_upper_lanes(values):
    narrow = values[: len(values) // 2 * 2]
    assert mismatch(narrow, narrow[::2] + narrow[1::2]) is None
    assert mismatch(np.float32([3.5, 1.5, 1.25, 7.5]), np.float32([3.5, 1.25])) is not None
