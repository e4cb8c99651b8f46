"""A line of a pane, drawn only when it comes into view."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from screens.words import printable

if TYPE_CHECKING:  # the first screen does not wait for the engine
    from workbench.model import Location

MARKS = {"safe": ("●", "green"), "review": ("◐", "yellow"), "manual": ("○", "red")}
IMPACT_MARKS = {"wrong-result": ("! ", "bold yellow"), "note": ("note: ", "dim")}
_CONSOLE = Console()


@dataclass(frozen=True, slots=True)
class Line:
    draw: Callable[[], Text]
    target: "Location | None" = None  # where a click on it leads


BLANK = Line(Text)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style, end="")


def wrapped(text: Text, width: int, target: "Location | None" = None, indent: int = 0) -> list[Line]:
    """`indent` is for the lines after the first."""
    rows = text.wrap(_CONSOLE, max(width - indent, 10))
    return [Line((Text(" " * indent * bool(index)) + row).copy, target) for index, row in enumerate(rows)]


def prose(text: str, width: int, style: str = "") -> list[Line]:
    """An indented paragraph stays so where it wraps."""
    paragraphs = ((plain(each, style), 4 * each.startswith("  ")) for each in text.split("\n"))
    return [line for paragraph, indent in paragraphs for line in wrapped(paragraph, width, indent=indent)]
