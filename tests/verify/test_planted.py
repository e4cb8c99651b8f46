"""Wrong values that are planted in a correct program, among its timings and roundings, are never the same."""

import random
import shlex

import pytest

from tests.verify.running import files_in, makefile, verify

KINDS = ("element", "half", "early-copy", "label", "file", "printf")
LABELS = ("max speed: %d", "cycles found: %d", "size: %d KB", "took %d ms", "warp size %d", "error 0.000%d", "3:%d")


@pytest.fixture
def planted(built_once):
    repo = built_once({**files_in("planted"), "Makefile": makefile("main.cu", "nvcc")}, is_ported=True)
    if "IS_PORT = false" in (source := repo.read("main.cu")):
        repo.commit({"main.cu": source.replace("IS_PORT = false", "IS_PORT = true")})
    return repo


def command(kind, seed):
    draw = random.Random(f"{kind} {seed}")
    words = ["./app", kind, draw.randrange(256), draw.choice([1, 2, 32, 999]), draw.choice(LABELS)]
    return shlex.join(map(str, words))


@pytest.mark.long
def test_with_nothing_planted_it_is_the_same(planted):
    said = verify(planted, command("nothing", 0))
    assert (said["outcome"], {"device", "rounding"} - set(said["allowed"])) == ("same", set()), said["summary"]


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_value_differs(kind, seed, planted):
    said = verify(planted, command(kind, seed))
    assert said["outcome"] == "differs", said["summary"]


@pytest.mark.long
def test_the_user_may_excuse_it_and_the_verdict_says_so(planted):
    run = "./app label 0 2 'score: %d'"
    for options, allowed in (
        (["--tolerance", "0.05"], "tolerance"),
        (["--ignore-lines", "^score"], "ignored-lines"),
        (["--check", 'grep -q "score: 6" && test -s result.txt -a -s "$HIPWB_BASELINE/result.txt"'], "check"),
    ):
        said = verify(planted, run, *options)
        assert (said["outcome"], allowed in said["allowed"], said["options"]) == ("same", True, options)
        assert shlex.join(options) in said["summary"]
    assert verify(planted, run, "--tolerance=0.01")["findings"][0]["rule"] == "run-difference"
    assert verify(planted, run, "--check=grep -q 'score: 64'")["outcome"] == "differs"
    assert "your check fails on the run like CUDA" in verify(planted, run, "--check=false")["reasons"][0]
