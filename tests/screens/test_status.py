"""The status line where it does not fit."""

import pytest
from rich.text import Text

from screens.tui.panes.status import fitted

STATUS = ["benchmarks/stencil", "hip-port", "HIP 5.2", "no target", "analysed", "4 left", "same at 32 and 64 lanes"]


@pytest.mark.parametrize("width", range(45, 100, 6))
def test_only_names_are_cut_and_the_verdict_stays(width):
    shown = [part.plain for part in fitted(list(map(Text, STATUS)), width, 3)]
    assert len(" │ ".join(shown)) <= width
    assert shown[-2:] == STATUS[-2:]
    assert all(part in STATUS or part.endswith("stencil") for part in shown)
