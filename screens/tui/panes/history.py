"""The port's commits, newest first."""

from rich.text import Text

from screens.tui.drawing.lines import plain
from screens.tui.panes.pane import Pane
from workbench.vcs.history import PortCommit


class HistoryPane(Pane):
    keys = "u revert this commit, tab next pane, b build, z zoom"

    def __init__(self) -> None:
        super().__init__("History")
        self.commits: list[PortCommit] = []
        self.when_empty = "Each accept is a commit."

    @property
    def commit(self) -> PortCommit | None:
        return self.commits[self.cursor] if self.commits else None

    def show(self, commits: list[PortCommit]) -> None:
        if commits != self.commits:
            self.commits = commits
            self.set_line_count(len(commits))
            self.place_cursor(0)
            self.label(title=plain(f"History ({len(commits)})" if commits else "History"))

    def draw(self, index: int) -> Text:
        commit = self.commits[index]
        subject = plain(commit.subject, "dim strike" if commit.is_reverted else "")
        pointer = "›" if index == self.cursor and self.has_focus else " "
        text = Text.assemble(
            pointer, (f"{commit.id[:7]} ", "yellow"), "(undone) " * commit.is_reverted, subject, end=""
        )
        text.truncate(self.visible_columns, overflow="ellipsis")
        return text
