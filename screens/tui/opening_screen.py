"""The first screen: the workbench's panes, still empty. Help and quitting work, and other keys wait their turn."""

import asyncio

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Static

from screens.tui.drawing.lines import plain
from screens.tui.panes.bars import KeyBar
from screens.tui.panes.pane import Pane


class OpeningScreen(Screen[None], inherit_bindings=False):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.typed_ahead: list[events.Key] = []
        self.is_uncovered = asyncio.Event()  # by the help
        self.is_uncovered.set()
        self._place = name

    def compose(self) -> ComposeResult:
        findings, guidance = Pane("Findings by rule"), Pane("Next")
        findings.can_focus = guidance.can_focus = False
        guidance.when_empty = "Opening the repository…"
        yield Static(plain(f" {self._place}", "bold"))
        yield Horizontal(Vertical(findings, id="lists"), Vertical(guidance, id="preview"), id="middle")
        yield KeyBar()

    async def on_key(self, event: events.Key) -> None:
        event.stop()
        # After another key, these two may be meant as text.
        if self.typed_ahead or event.character not in ("q", "?"):
            self.typed_ahead.append(event)
        elif event.character == "q":
            await self.app.run_action("quit")
        else:
            from screens.tui.commands import help_lines
            from screens.tui.dialogs import Notice

            self.is_uncovered.clear()
            self.app.push_screen(Notice("Help", help_lines), lambda _: self.is_uncovered.set())
