"""HIP's runtime, as programs see it. Each program checks itself."""

import pytest

from tests.verify.running import files_in, run

NAMES = ("mathematics", "memory", "repetition", "services", "streams", "textures")
RULES = f"all: {' '.join(NAMES)}\n%: %.hip\n\thipcc -O1 -std=c++17 --offload-arch=gfx90a -o $@ $< -lpthread\n"
FILES = {**files_in("api"), "Makefile": RULES}
PRINTED = "-1  2.50|ab |c -1099511627776 0xff   7% 1 16\n"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.long
def test_the_runtime_behaves_as_hips(name, built_once):
    done = run(built_once(FILES), f"./{name}")
    assert (done.returncode, done.stdout) == (0, PRINTED * 2 * (name == "services") + "done\n"), done.stderr


@pytest.mark.long
def test_a_failed_assertion_spoils_the_device_until_it_is_reset(built_once):
    done = run(built_once(FILES), "./services", "fail")
    assert done.stdout == PRINTED * 2 + "done\n"
    line = next(at for at, text in enumerate(FILES["services.hip"].splitlines(), 1) if "task != fail" in text)
    assert ("task != fail" in done.stderr, f"hipwb: services.hip:{line}: " in done.stderr) == (True, True)


def test_shared_libraries_relocatable_code_threads_and_children(make_repo):
    done = run(make_repo(files_in("processes"), "with space"), "./app")
    assert (done.returncode, done.stdout) == (0, "4 threads made 1024\n" * 2), done.stderr
    assert "with 8 kernel launches" in done.stderr
