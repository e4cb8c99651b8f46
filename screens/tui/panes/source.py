"""A file, at the line in question."""

from rich.text import Text

from screens.tui.drawing.code import coloured
from screens.tui.drawing.lines import plain
from screens.tui.panes.pane import Pane, shortened
from workbench.analysis.depth import Depth, Level
from workbench.cxx.tokens import SourceFile
from workbench.model import Location
from workbench.text.paths import SOURCE_SUFFIXES

_LEVELS = {Level.TYPES: "parsed", Level.SOME_TYPES: "partly parsed", Level.TOKENS: "not parsed"}


class SourcePane(Pane):
    keys = "e edit this line, h/l sideways, tab next pane, z zoom, esc back"

    def __init__(self) -> None:
        super().__init__("Source")
        self._source: SourceFile | None = None
        self._shown: Location | None = None

    @property
    def location(self) -> Location | None:
        """Of the cursor."""
        return Location(self._source.path, self.cursor + 1) if self._source else None

    def show_depth(self, depth: Depth | None) -> None:
        text = ": ".join(filter(None, [_LEVELS.get(depth.level), depth.reason])) if depth else ""
        room = max(self.size.width - 6, 18)
        self.label(subtitle=plain(text if len(text) < room else text[: room - 1] + "…", "not bold dim"))

    def show(self, source: SourceFile | None, location: Location | None) -> None:
        self.label(title=plain(shortened(str(location or "Source"), max(self.size.width - 4, 20))))
        if source is self._source and location == self._shown:
            return
        self._source, self._shown, self.left = source, location, 0
        self.when_empty = "This file is not here to be shown." if location else ""
        self.set_line_count(len(source.line_starts) - source.text.endswith("\n") if source else 0)
        self.place_cursor(location.line - 1 if location else 0, centre=True)

    def on_resize(self) -> None:
        self.place_cursor(self.cursor, centre=True)

    def draw(self, index: int) -> Text:
        if (source := self._source) is None:
            return Text()
        start = source.line_starts[index]
        opening = source.text.rfind("/*", 0, start) if source.path.endswith(SOURCE_SUFFIXES) else -1
        in_comment = (
            opening >= 0 and source.text.find("*/", opening, start) < 0 and not source.code[opening:start].strip()
        )
        code = coloured(source.line(index + 1), source.path, in_comment=in_comment)
        is_marked = self._shown is not None and index + 1 == self._shown.line
        gutter = f"{'▶' if is_marked else ' '}{index + 1:>{len(str(self.line_count))}} "
        return Text.assemble(
            (gutter, "bold yellow" if is_marked else "dim"), code[self.left : self.left + self.columns], end=""
        )
