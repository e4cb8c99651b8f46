"""What the comparisons let pass, and above all what they do not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.verify.comparing.data import Circumstances, compare_data
from workbench.verify.comparing.numbers import DOUBLE, FLOAT, INT
from workbench.verify.comparing.result import Tolerance, Varied
from workbench.verify.comparing.text import Leeway, compare_lines, rewritten
from workbench.verify.own_failures import own_failure

FRESH = 0x4B1D5EA7
FRACTIONS = st.lists(st.integers(1, 10_000), min_size=4, max_size=64).map(lambda each: np.float32(each) / 7 + 0.01)
WORDS = ["max speed", "cycles found", "time", "elapsed (ms)", "size", "warp size", "max error", "GB/s", "3", "SM 9.0"]
LABELS = st.sampled_from(WORDS) | st.text(st.characters(categories=["L", "P", "Zs"]), max_size=12)
UNITS = st.sampled_from(["", " ms", "s", " KB", " GB/s", " cycles", "%", " lanes"])


def outcome(mismatch):
    return "same" if mismatch is None else "unknown" if mismatch.is_doubtful else "differs"


def of_text(expected, found, *, tolerance=0, **experiments):
    witnesses = [(Varied[name.upper()], text.split("\n")) for name, text in experiments.items()]
    return outcome(compare_lines(expected.split("\n"), found.split("\n"), witnesses, Leeway(tolerance), set()))


def mismatch(expected, found, used=None, *, types=(INT, FLOAT), tolerance=0, **experiments):
    def as_bytes(values):
        return np.ravel(values).view(np.uint8)

    witnesses = [(Varied[name.upper()], as_bytes(values)) for name, values in experiments.items()]
    circumstances = Circumstances((0, FRESH), types, tolerance)
    return compare_data(as_bytes(expected), as_bytes(found), witnesses, circumstances, set() if used is None else used)


def next_up(values, steps=1):
    return (values.view(f"<i{values.itemsize}") + steps).view(values.dtype)


@given(LABELS, UNITS, st.integers(0, 10**6), st.integers(1, 10**6))
def test_no_label_or_unit_excuses_a_number_that_no_experiment_changes(label, unit, value, error):
    def text(number, seconds):
        return f"{label}: {number}{unit}, after {seconds} s"

    unchanged = {"order": text(value, 1.5), "rounding": text(value, 1.5), "clock": text(value, 15.25)}
    assert of_text(text(value, 1.5), text(value + error, 0.75), **unchanged) == "differs"
    assert of_text(text(value, 1.5), text(value, 0.75), **unchanged) == "same"


@pytest.mark.parametrize(
    ("expected", "found", "experiments", "verdict"),
    [
        ("took 1.25 ms", "took 310.5 ms", {}, "differs"),
        ("zork    1.25", "zork 310.5", {"clock": "zork   19"}, "same"),
        ("at 0x7ffd10", "at 0x7ffe20", {"clock": "at 0x7ffa30"}, "same"),
        ("won 10", "won 12", {"order": "won 12"}, "same"),
        ("won 10", "won 13", {"order": "won 12"}, "unknown"),
        ("won 10", "won 999999", {"order": "won 12"}, "differs"),
        ("won 10", "won 999999", {"clock": "won 12"}, "unknown"),
        ("mean 0.333333", "mean 0.333335", {"rounding": "mean 0.333334"}, "same"),
        ("mean 0.333333", "mean 0.334333", {"rounding": "mean 0.333334"}, "differs"),
        ("mean 0.333333", "mean 0.334333", {"tolerance": 0.01}, "same"),
        ("mean 0.5", "mean nan", {"rounding": "mean 0.500001", "tolerance": 0.9}, "differs"),
        ("mean nan", "mean -nan", {}, "same"),
        ("max error 1.2e-07", "max error 4.7e-04", {"rounding": "max error 1.3e-07"}, "differs"),
        ("hash 12345678901234567890", "hash 12345678901234567891", {}, "differs"),
        ("PASS", "FAIL", {"rounding": "FAIL"}, "unknown"),
        ("*  *", " * *", {}, "differs"),
        ("a\nb\nc", "b\na\nc", {"order": "b\na\nc"}, "same"),
        ("a\nb\nc", "a\nc\nb", {"order": "b\na\nc"}, "differs"),
        ("a\nb", "b\na", {"order": "a\nb"}, "differs"),
        ("a\nb", "a", {"order": "a\nb"}, "differs"),
    ],
)
def test_text_is_judged_by_the_experiments(expected, found, experiments, verdict):
    assert of_text(expected, found, **experiments) == verdict


def test_only_what_an_idle_run_prints_alike_follows_the_device():
    idle = ["on H100 PCIe, 32 lanes: sum 0"], ["on MI210, 64 lanes: sum 0"]
    assert rewritten(["on H100 PCIe, 32 lanes: sum 32"], *idle) == ["on MI210, 64 lanes: sum 32"]
    assert rewritten(["32", "32"], ["32", "0"], ["64", "0"]) == ["64", "32"]


@given(st.lists(st.text(st.sampled_from("0123456789.-+ex: nifms/é"), max_size=24), max_size=6))
def test_any_text_is_the_same_as_itself_and_not_as_a_part_of_it(lines):
    whole = [*lines, "end"]
    assert compare_lines(whole, whole, [(Varied.ORDER, whole)], Leeway(), set()) is None
    assert compare_lines(whole, lines, [(Varied.ORDER, whole)], Leeway(), set()).index == len(lines)


@given(FRACTIONS, st.data())
def test_rounding_passes_as_far_as_it_was_seen_and_one_wrong_value_is_found(values, data):
    used, index, rounded = set(), data.draw(st.integers(0, len(values) - 1)), next_up(values, 3)
    assert (mismatch(values, rounded, used, rounding=next_up(values, -1)), used) == (None, {Tolerance.ROUNDING})
    assert outcome(mismatch(values, rounded, rounding=values)) == "differs"
    rounded[index] += values.max() / 10_000
    assert mismatch(values, rounded, rounding=next_up(values, -1)).index == 4 * index


@given(FRACTIONS, st.data())
def test_floats_are_not_excused_as_halves_of_doubles(values, data):
    values = values[: len(values) // 2 * 2]
    found = values.copy()
    found[2 * data.draw(st.integers(0, len(values) // 2 - 1))] *= 2
    assert mismatch(values, found, types=(FLOAT, DOUBLE), rounding=next_up(values)) is not None


@given(st.lists(st.integers(-(2**20), 2**20), min_size=1, max_size=64), st.data())
def test_a_count_that_is_off_by_one_is_found_even_among_floats(counts, data):
    records = np.zeros(len(counts), [("count", "<i4"), ("mean", "<f4"), ("variance", "<f4")])
    records["count"], records["mean"], records["variance"] = counts, 1.1, 2.3
    found, rounded, index = records.copy(), records.copy(), data.draw(st.integers(0, len(counts) - 1))
    found["count"][index] += 1
    rounded["mean"] = next_up(np.float32([1.1]))
    assert mismatch(records, found, rounding=rounded).index == 12 * index


def test_a_value_that_varies_excuses_only_those_that_were_seen():
    verdicts = [outcome(mismatch(np.int32([10]), np.int32([each]), order=np.int32([12]))) for each in (12, 13, 999999)]
    assert verdicts == ["same", "unknown", "differs"]


def test_only_whole_records_may_change_places_and_only_where_order_moves_them():
    pairs = np.int32([[1, 10], [2, 20], [3, 30], [4, 40]])
    assert mismatch(pairs, pairs[[2, 0, 3, 1]], order=pairs[::-1]) is None
    assert mismatch(pairs, np.int32([[1, 20], [2, 10], [3, 30], [4, 40]]), order=pairs[::-1]) is not None
    assert mismatch(pairs, pairs[[0, 1, 3, 2]], order=pairs[[1, 0, 2, 3]]) is not None


def test_a_zero_that_the_baseline_has_written_is_not_unwritten_memory():
    expected, found = np.uint32([7, 0]), np.uint32([7, FRESH])
    assert mismatch(expected, found, fresh_memory=found) is None
    assert mismatch(expected, found, fresh_memory=expected).found == "never written"


@pytest.mark.parametrize(
    "line",
    [
        "Test FAILED",
        "test failed!",
        "Mismatch at 0: 3 vs 4",
        "Results do not match",
        "ERROR",
        "Error: bad sum",
        "3 errors",
        "errors: 17",
        "\x1b[31mIncorrect\x1b[0m",
        "2 tests failed out of 3",
        "5 failed, 0 skipped",
    ],
)
def test_a_program_says_that_it_fails(line):
    assert own_failure(["fine", line])


@pytest.mark.parametrize(
    "line",
    [
        "100% tests passed, 0 tests failed out of 1",
        "Failures: 0",
        "no mismatches",
        "max error: 1.5e-7",
        "errors = 0",
        "Max ERROR: 0.001",
        "standard error 0.2",
        "fail_count 0",
        "PASS",
    ],
)
def test_a_program_does_not_say_that_it_fails(line):
    assert not own_failure([line])
