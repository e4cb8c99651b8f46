"""A bordered pane of lines, with or without a cursor."""

from typing import ClassVar, Self

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from screens.tui.drawing.lines import plain, prose

_CURSOR = Style.parse("bold not dim bright_white on blue")
_RESTING_CURSOR = Style.parse("bold")
_SIDEWAYS = 16  # columns for one key press


def shortened(text: str, width: int) -> str:
    """Cuts from the left, since a path's end says most."""
    return text if cell_len(text) <= width else "…" + text[len(text) - max(width - 1, 0) :]


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "move(1)", priority=True),
        Binding("k,up", "move(-1)", priority=True),
        Binding("pagedown,ctrl+d", "page(1)", priority=True),
        Binding("pageup,ctrl+u", "page(-1)", priority=True),
        Binding("g,home", "move(-1000000000)", priority=True),
        Binding("G,end", "move(1000000000)", priority=True),
        Binding("l,right", "sideways(1)", priority=True),
        Binding("h,left", "sideways(-1)", priority=True),
        Binding("enter,space", "open", priority=True),
    ]
    ALLOW_SELECT = False
    has_cursor: ClassVar[bool] = True
    keys = ""  # for the key bar, as "key word" pairs between commas

    _labelled_row: Region | None = None

    class Moved(Message):
        """The user has moved the cursor."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._labels: dict[str, tuple[str, object]] = {}
        self.label(title=plain(title))
        self.cursor = 0
        self.line_count = 0
        self.left = 0
        self.when_empty = ""
        self._base_style, self.visible_columns = Style(), 0

    def label(self, **texts: Text) -> None:
        """Its `title` or `subtitle`."""
        for place, text in texts.items():
            if self._labels.get(place) != (label := (text.plain, text.style)):
                self._labels[place] = label
                self._labelled_row = Region(-1, -1 if place == "title" else self.size.height, self.outer_size.width, 1)
                setattr(self, f"border_{place}", Text.assemble((text.plain, text.style)) if text else "")
                self._labelled_row = None

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        """For a new label, Textual would draw and send the whole pane again."""
        regions = (self._labelled_row,) if self._labelled_row else regions
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def draw(self, index: int) -> Text:
        raise NotImplementedError

    @property
    def rows(self) -> int:
        return max(self.size.height, 1)

    @property
    def columns(self) -> int:
        """Less the scroll bar's, so that lines do not shift when it appears."""
        return max(self.size.width - 1, 10)

    def set_line_count(self, line_count: int) -> None:
        self.line_count = line_count
        self.cursor = max(min(self.cursor, line_count - 1), 0)
        # Setting it the usual way lays out the whole screen again.
        self.set_reactive(Pane.virtual_size, Size(0, line_count))
        if self.is_mounted:
            self._scroll_update(self.virtual_size)
        self.refresh(*[self.size.region] * bool(self.size))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual works these out anew each time that they are asked for."""
        self._base_style, self.visible_columns = self.rich_style, self.scrollable_content_region.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.visible_columns
        if index < self.line_count:
            text = self.draw(index)
        else:
            advice = prose(self.when_empty, width - 2, "dim") if not self.line_count else []
            text = Text(" ") + advice[y].draw() if y < len(advice) else Text()
        style = Style()
        if self.has_cursor and index == self.cursor < self.line_count:
            style = _CURSOR if self.has_focus else _RESTING_CURSOR
        text.stylize(style)
        strip = Strip((Text(end="") + text).render(self.app.console))
        return strip.crop_extend(0, width, style).apply_style(self._base_style)

    def scroll_to_line(self, top: int) -> None:
        self.scroll_target_y = self.scroll_y = max(top, 0)

    def place_cursor(self, index: int, *, centre: bool = False) -> None:
        self.refresh_line(self.cursor)
        self.cursor = max(min(index, self.line_count - 1), 0)
        top = self.scroll_offset.y
        wanted = (
            self.cursor - (self.rows - 1) // 2 if centre else min(max(top, self.cursor - self.rows + 1), self.cursor)
        )
        if wanted != top:
            self.scroll_to_line(wanted)
        self.refresh_line(self.cursor)

    def action_move(self, step: int) -> None:
        if self.has_cursor:
            self.place_cursor(self.cursor + step)
            self.post_message(self.Moved())
        else:
            self.scroll_to(y=self.scroll_offset.y + step, animate=False, immediate=True)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(self.rows - 1, 1))

    def action_sideways(self, direction: int) -> None:
        self.left = max(self.left + direction * _SIDEWAYS, 0)
        self.refresh()

    def action_open(self) -> None:
        """Enter, or a click."""

    def clicked(self, index: int) -> None:
        self.action_move(index - self.cursor)
        self.action_open()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (index := offset.y + self.scroll_offset.y) < self.line_count:
            self.clicked(index)

    def on_resize(self) -> None:
        if self.has_cursor:
            self.place_cursor(self.cursor)

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.refresh()
