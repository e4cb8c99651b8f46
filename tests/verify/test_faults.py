"""`hipwb run` shows what a GPU hides, and stops at what it does not model."""

import pytest

from tests.verify.running import files_in, line_marked, makefile, run

FILES = {**files_in("faults"), "Makefile": makefile("faults.hip")}
COULD_NOT_TELL = 4
# An argument of the program's: the mark on the line to blame, and what is said of it.
MISTAKES = {
    "allocation": (
        "allocation",
        "kernel past_the_end writes outside an allocation, at byte 1,024 of 1,024 (block 1, thread 127, lane 63)",
    ),
    "shared": ("shared", "writes outside shared memory, at byte 512 of 512 (block 0, thread 127, lane 63)"),
    "freed": ("reads", "kernel add_up reads memory that has been freed"),
    "unwritten": ("reads", "kernel add_up reads memory that was never written"),
    "shuffle": ("shuffle", "kernel half_shuffle reads from lane 32, which "),
    "barrier": ("barrier", "has a barrier that 64 threads miss, as they have ended"),
    "deadlock": ("deadlock", "kernel wait_for_nobody waits for ever"),
    "launch": ("launch", "is refused: blocks of 2048 threads are more than the device allows"),
}


def place_of(mark):
    return f"hipwb: faults.hip:{line_marked(FILES['faults.hip'], mark)}: "


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_shown_at_its_line(mistake, built_once):
    mark, message = MISTAKES[mistake]
    said = run(built_once(FILES), "./app", mistake).stderr
    assert any(line.startswith(place_of(mark)) and message in line for line in said.splitlines()), said


@pytest.mark.parametrize(("mark", "name"), [("assembly", "v_sad_u8"), ("call", "hipIpcOpenEventHandle")])
def test_what_is_not_modelled_stops_the_run_by_name(mark, name, built_once):
    done = run(built_once(FILES), "./app", mark)
    assert (done.returncode, place_of(mark) in done.stderr) == (COULD_NOT_TELL, True), done.stderr
    assert name in done.stderr.partition("could not tell: ")[2]


def test_a_right_program_is_left_alone_and_the_work_tree_stays_clean(built_once):
    done = run(repo := built_once(FILES), "./app", "none")
    assert (done.returncode, done.stdout) == (0, "the last block wrote 4\n"), done.stderr
    assert done.stderr.endswith("ran on the CPU, in an emulator of gfx90a (64 lanes), with 1 kernel launch.\n")
    assert "faults.hip:" not in done.stderr
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_the_command_has_the_terminal_and_gives_the_exit_status(built_once):
    done = run(built_once(FILES), "sh", "-c", "cat; exit 7", input="typed\n")
    assert (done.returncode, done.stdout) == (7, "typed\n")


def test_a_run_past_its_time_is_stopped(built_once):
    done = run(built_once(FILES), "sleep", "600", options=["--time-limit=1"])
    assert done.returncode == COULD_NOT_TELL
    assert "passed its limit of 1 s" in done.stderr
    assert "smaller input" in done.stderr


def test_nothing_is_run_without_consent(make_repo):
    done = make_repo(FILES).hipwb("verify", "--run", "touch ran")
    assert (done.returncode, "pass --yes" in done.stderr) == (2, True)


def test_an_unknown_gpu_is_refused(make_repo):
    done = run(make_repo(FILES), "true", like="h100")
    assert (done.returncode, "--like must be cuda or one AMD target" in done.stderr) == (2, True)
