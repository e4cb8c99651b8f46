"""A build's log, as it grows."""

import re
from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.message import Message

from screens.tui.drawing.lines import plain
from screens.tui.latest_task import LatestTask
from screens.tui.panes.pane import Pane
from workbench.building.result import Outcome
from workbench.building.run import Build

_STYLES = (
    (re.compile(r"^[^\s:]+:\d+(?::\d+)?(?=:)"), "bright_blue"),
    (re.compile(r"\b(?:fatal )?error\b:?|\*\*\*|undefined reference|FAILED:|ERROR"), "bold red"),
    (re.compile(r"\bwarning:"), "yellow"),
    (re.compile(r"\bnote:"), "cyan"),
)
_OUTCOME_STYLES = {Outcome.BUILT: "green", Outcome.RUNNING: "yellow", Outcome.CANCELLED: "yellow"}


def outcome_style(build: Build) -> str:
    return _OUTCOME_STYLES.get(build.outcome, "red")


class LogPane(Pane):
    keys = "enter show source, n/N problems, / search, f follow, x cancel, b build, h/l sideways, z zoom, L hide"

    class Opened(Message):
        pass

    def __init__(self) -> None:
        super().__init__("Build")
        self.build: Build | None = None
        self.follows = True
        self.search = ""
        self._searches: LatestTask[int | None] = LatestTask(self)
        self._shown: object = None

    def show(self, build: Build) -> None:
        if build is not self.build:
            self.build, self.follows, self.search, self.left, self.cursor = build, True, "", 0, 0
        self.when_empty = "Waiting for the first line…" if build.outcome is Outcome.RUNNING else "It printed nothing."
        if self._shown != (shown := (build, len(build.log), id(build.causes), build.outcome)):
            self._shown = shown
            self.set_line_count(shown[1])
            if self.follows:
                self.place_cursor(self.line_count - 1)
        self._label()

    def _label(self) -> None:
        if self.build:
            self.label(title=plain(f"Build: {self.build.title}"[:200]))
            is_running = self.build.outcome is Outcome.RUNNING
            state = ("following · x cancels" if self.follows else "f follows") if is_running else self.build.summary
            self.label(subtitle=plain(f"/{self.search} · " * bool(self.search) + state, outcome_style(self.build)))

    def draw(self, index: int) -> Text:
        if self.build is None:
            return Text()
        line = plain(self.build.log[index][: self.left + 4 * self.columns])
        for pattern, style in _STYLES:
            line.highlight_regex(pattern, style)
        if self.search:
            line.highlight_words([self.search], "bold reverse yellow", case_sensitive=False)
        is_error = self.build.is_error_line(index)
        pointer = "›" if index == self.cursor and not self.follows else " "
        return Text.assemble(pointer, ("✗" if is_error else " ", "bold red"), line[self.left :], end="")

    def go_to(self, index: int) -> None:
        self.follows = False
        self.place_cursor(index, centre=True)
        self._label()

    def find(self, direction: int, start: int, tell: Callable[[str], None]) -> None:
        """Goes to the nearest line with the search text, from `start` on, and round the end."""

        def go(index: int | None) -> None:
            self.go_to(self.cursor if index is None else index)
            self.refresh()
            tell("No line has that." if index is None else "")

        if self.build:
            self._searches.ask(partial(self.build.find_in_log, self.search, start, direction), go)

    def follow(self) -> None:
        self.action_move(self.line_count)

    def action_move(self, step: int) -> None:
        super().action_move(step)
        self.follows = step > 0 and self.cursor >= self.line_count - 1
        self._label()

    def on_mouse_scroll_up(self) -> None:
        self.follows = False
        self._label()

    def action_open(self) -> None:
        self.post_message(self.Opened())
