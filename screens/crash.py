"""An error that nobody expected goes to a file. The screen may be shared, and the error may quote private source."""

import platform
import sys
import tempfile
import traceback
from importlib.metadata import version

import platformdirs


def crash_notice(error: BaseException) -> str:
    """Writes the report, without the values of any variables, and returns the line to show."""
    heading = (
        f"hipwb {version('hip-workbench')}, Python {platform.python_version()}, {platform.platform()}\n{sys.argv}\n\n"
    )
    try:
        folder = platformdirs.user_state_path("hipwb", ensure_exists=True)
        with tempfile.NamedTemporaryFile(
            "w", errors="replace", dir=folder, prefix="crash-", suffix=".txt", delete=False
        ) as report:
            report.write(heading + "".join(traceback.format_exception(error)))
    except OSError as failure:
        return f"an unexpected {type(error).__name__} occurred, and no report could be written ({failure.strerror})"
    return (
        f"an unexpected {type(error).__name__} occurred; your commits and decisions are kept. "
        f"Please read and send {report.name}"
    )
