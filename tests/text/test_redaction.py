"""What is local does not leave."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.text.redaction import Redactor

REDACTOR = Redactor(Path("/home/me/project"), "src", ["LICENSE_KEY=abc123xyz", "MODE=fast"], ["MODE ?= fast"])
NAMES = st.text("abcXYZ019_.-é", min_size=1, max_size=6).map(lambda name: f"secret{name}")


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("./app /home/me/project/src/in.dat /home/me/project/README", "./app ./in.dat ../README"),
        ("./app '/home/me/my client/in.dat' > /dev/null", "./app 'LOCAL_PATH' > /dev/null"),
        ("cat /home/me/project-2/x ~/y", "cat LOCAL_PATH LOCAL_PATH"),
        (
            "make USE_HIP=1 HIP_ARCH=gfx90a MODE=fast LICENSE_KEY=abc123xyz",
            "make USE_HIP=1 HIP_ARCH=gfx90a MODE=fast LICENSE_KEY=…",
        ),
        ("cmake '-Dtoken:STRING=a b' -DFAST=ON", "cmake '-Dtoken:STRING=…' -DFAST=ON"),
        ("error: abc123xyz has expired", "error: … has expired"),
        ("12 GB/s, 1/2 and/or https://example.com/a/b", "12 GB/s, 1/2 and/or https://example.com/a/b"),
    ],
)
def test_a_command(text, public):
    assert REDACTOR.command(text) == public


@given(st.sampled_from(["", "-I", "--in=", "<", "A:", "x,", "“", "file://"]), st.lists(NAMES, min_size=2, max_size=4))
def test_no_part_of_a_path_is_left_however_it_is_given(before, names):
    assert "secret" not in REDACTOR.prose(f"./app {before}/{'/'.join(names)} next")
