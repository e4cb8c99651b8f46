"""What every screen that shows a finding has: its source, its details, and the keys that act on it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import ClassVar

from textual import events
from textual.screen import Screen

from screens.tui import commands
from screens.tui.dialogs import Notice
from screens.tui.drawing.lines import Line
from screens.tui.flows import building, deciding, editing, orienting, sharing
from screens.tui.flows.session import Session
from screens.tui.panes.bars import KeyBar, MessageLine, StatusLine
from screens.tui.panes.detail import DetailPane
from screens.tui.panes.pane import Pane
from screens.tui.panes.source import SourcePane
from workbench.errors import WorkbenchError
from workbench.model import Finding, Location
from workbench.vcs.history import PortCommit

# Seconds for a flow to open its dialog, so that what is typed ahead is not read as commands.
_TIME_TO_ASK = 0.02


class Desk(Screen[None]):
    ALLOW_IN_MAXIMIZED_VIEW = "StatusLine, KeyBar, MessageLine, #prompt"
    COMMAND_GROUPS: ClassVar[tuple[tuple[commands.Command, ...], ...]]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.port = session.port
        self.status = StatusLine(self.port)
        self.source = SourcePane()
        self.detail = DetailPane()
        self.message = MessageLine()
        self.key_bar = KeyBar()
        self.visiting: Location | None = None  # a place shown instead of the selection's own
        self._details_wanted: tuple[Callable[[int, int], list[Line]], object] | None = None

    def selection(self) -> Sequence[Finding]:
        raise NotImplementedError

    def selected_commit(self) -> PortCommit | None:
        return None

    def show_selection(self) -> None:
        raise NotImplementedError

    async def update(self) -> None:
        """The port has changed."""
        raise NotImplementedError

    def show_source(self, location: Location | None) -> None:
        location = self.visiting or location
        is_ours = location is not None and location.path in self.port.tree.paths
        source = self.port.tree.get(location.path) if location and is_ours else None
        scanner = self.port.scanner
        self.source.show(source, location, scanner.depths([source.path])[source.path] if scanner and source else "")

    def show_details(self, make_lines: Callable[[int, int], list[Line]], subject: object) -> None:
        """A large diff takes a while, so it is made off the screen's thread, and only for the latest wish."""
        is_busy = self._details_wanted is not None
        self._details_wanted = make_lines, subject
        if not is_busy:
            self.run_worker(self._make_details(), group="details")

    async def _make_details(self) -> None:
        while wanted := self._details_wanted:
            lines = await asyncio.to_thread(wanted[0], self.detail.columns, self.detail.rows)
            if self._details_wanted and wanted[1] == self._details_wanted[1]:
                self.detail.show(lines, wanted[1])
            if wanted is self._details_wanted:
                self._details_wanted = None

    async def start(self, flow: Callable[[Session], Awaitable[str]], busy: str = "") -> None:
        async def run() -> None:
            async with self.session.turn:
                self.message.show(busy, "dim")
                try:
                    self.message.show(await flow(self.session), "green")
                except (WorkbenchError, OSError) as error:
                    self.complain(str(error))

        self.app.run_worker(run(), group="flows")
        await asyncio.sleep(_TIME_TO_ASK)

    def complain(self, message: str) -> None:
        self.message.show(f"✗ {message}", "bold red")

    def on_pane_moved(self) -> None:
        self.message.show("")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane):
            self.key_bar.show(event.widget.keys)

    def on_detail_pane_resized(self) -> None:
        self.show_selection()

    def on_detail_pane_visit(self, event: DetailPane.Visit) -> None:
        self.visiting = event.location
        self.show_selection()

    def action_place(self, step: int) -> None:
        if len(selection := self.selection()) != 1 or not selection[0].related:
            self.complain("this has no other places")
            return
        notes = {related.location: related.message for related in reversed(selection[0].related)}
        places = list(dict.fromkeys([None, *(related.location for related in selection[0].related)]))
        self.visiting = places[(places.index(self.visiting if self.visiting in places else None) + step) % len(places)]
        self.message.show(notes[self.visiting][:200] if self.visiting else "", "cyan")
        self.show_selection()

    async def action_accept(self) -> None:
        await self.start(partial(deciding.accept, findings=self.selection()), "Committing…")

    async def action_accept_safe(self) -> None:
        await self.start(deciding.accept_safe, "Accepting the safe fixes…")

    async def action_reject(self) -> None:
        await self.start(partial(deciding.reject, findings=self.selection()))

    async def action_note(self) -> None:
        await self.start(partial(deciding.note, findings=self.selection()))

    async def action_undo(self) -> None:
        await self.start(partial(deciding.undo, commit=self.selected_commit()), "Undoing…")

    async def action_edit(self) -> None:
        await self.start(
            partial(editing.edit, location=self.source.location, finding=next(iter(self.selection()), None))
        )

    async def action_build(self) -> None:
        await self.start(building.build)

    async def action_overview(self) -> None:
        await self.start(orienting.overview)

    async def action_choose_project(self) -> None:
        await self.start(orienting.choose_project)

    async def action_claim(self) -> None:
        await self.start(partial(sharing.claim, findings=self.selection()))

    async def action_follow_person(self) -> None:
        await self.start(sharing.follow)

    async def action_sync(self) -> None:
        await self.start(sharing.sync, "Syncing…")

    async def action_copy(self, what: str) -> None:
        await self.start(partial(sharing.copy, what=what, findings=self.selection(), location=self.source.location))

    async def action_open_log(self) -> None:
        await self.start(building.open_log)

    async def action_choose_target(self) -> None:
        await self.start(building.choose_target)

    def action_cancel_build(self) -> None:
        if self.port.builder.latest and self.port.builder.is_running:
            try:
                self.port.builder.latest.cancel()
            except WorkbenchError as error:
                self.complain(str(error))
        else:
            self.complain("no build is running")

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif isinstance(self.focused, Pane):
            self.maximize(self.focused, container=False)

    def action_next_pane(self, step: int) -> None:
        (self.focus_next if step > 0 else self.focus_previous)(Pane)

    def action_palette(self) -> None:
        self.app.action_command_palette()

    def action_help(self) -> None:
        self.app.push_screen(Notice("Help", commands.help_lines))

    async def action_quit(self) -> None:
        async def leave(_: Session) -> str:  # in its turn, after the commits that were asked for
            await self.app.run_action("quit")
            return ""

        await self.start(leave)
