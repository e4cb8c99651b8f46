"""What to say of a failure in which no problem was recognised."""

import re

from workbench.building.result import Outcome
from workbench.building.run import Build

_FAILURE = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )(?<![-/.])"
    r"\b(?:error|fail(?:ed|ure)|fatal|killed|abort|segmentation|exit\w* (?:with )?(?:code|status) [1-9])"
)
_LOOKED_AT, _SHOWN = 200, 10


def unexplained_failure(build: Build) -> str:
    """For a build with no problems. Empty where nothing says that it failed."""
    last = [line for line in build.log[-_LOOKED_AT:] if line.strip()]
    if build.outcome is Outcome.FAILED or (build.outcome is Outcome.READ and any(map(_FAILURE.search, last))):
        ending = "".join(f"\n  {line[:200]}" for line in last[-_SHOWN:])
        return f"The log shows a failure, but no problem was recognised in it. It ends with:{ending}"
    return ""
