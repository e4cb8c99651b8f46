"""An explanation and a diff."""

from rich.text import Text
from textual.message import Message

from screens.tui.drawing.lines import Line
from screens.tui.panes.pane import Pane
from workbench.model import Location


class DetailPane(Pane):
    has_cursor = False
    keys = "a accept, r reject, j/k scroll, ] next place, z zoom, esc back"

    class Visit(Message):
        def __init__(self, location: Location) -> None:
            super().__init__()
            self.location = location

    class Resized(Message):
        pass

    def __init__(self, title: str = "Fix") -> None:
        super().__init__(title)
        self._lines: list[Line] = []
        self._subject: object = None

    def show(self, lines: list[Line], subject: object) -> None:
        """The scroll position is kept while the subject stays the same."""
        before = self._visible() if subject == self._subject and len(lines) == self.line_count else None
        self._lines = lines
        if before is None or before != self._visible():
            self.set_line_count(len(lines))
        if subject != self._subject:
            self._subject = subject
            self.scroll_to_line(0)

    def _visible(self) -> list[Text]:
        top = self.scroll_offset.y
        return [line.draw() for line in self._lines[top : top + self.rows]]

    def draw(self, index: int) -> Text:
        return self._lines[index].draw()

    def clicked(self, index: int) -> None:
        if target := self._lines[index].target:
            self.post_message(self.Visit(target))

    def on_resize(self) -> None:
        self.post_message(self.Resized())
