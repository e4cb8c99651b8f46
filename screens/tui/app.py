"""The app: starts the analysis, and keeps the screen in step with the port."""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.worker import WorkerFailed

from screens.tui.desk import Desk
from screens.tui.flows import building, deciding
from screens.tui.flows.session import Session
from screens.tui.workbench_screen import WorkbenchScreen
from workbench.errors import WorkbenchError
from workbench.logs.lines import read_log_file
from workbench.port import Port
from workbench.sharing import look_at_others, notices
from workbench.watching import watch

_SHORTEST_PAUSE = 0.05  # seconds between two updates of the screen


class WorkbenchApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "HIP Workbench"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    VERTICAL_BREAKPOINTS: list[tuple[int, str]] | None = [(0, "low"), (34, "tall")]  # noqa: RUF012

    def __init__(self, port: Port, *, yes: bool = False, log: Path | None = None) -> None:
        super().__init__()
        self.theme = "ansi-dark"
        self.animation_level = "none"
        self.session = Session(self, port, yes)
        self.main = WorkbenchScreen(self.session)
        self.crash: BaseException | None = None
        self._first_log = log
        self._changed = asyncio.Event()
        self._stop_watching = threading.Event()
        self._watcher = threading.Thread(target=self._watch_files, name="watch files", daemon=True)

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def on_change() -> None:
            if not self._changed.is_set():
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self._changed.set)

        self.session.port.on_change = on_change
        if place := self.session.port.presence.arrive():
            self.main.call_later(self.main.take_place, place)
        self.run_worker(self._keep_in_step(), group="updates")
        self.run_worker(self._begin(), group="start")

    async def _begin(self) -> None:
        session = self.session
        try:
            await building.confirm_settings(session)
            self._watcher.start()
            await asyncio.to_thread(session.port.analyse)
            await asyncio.to_thread(session.port.builder.join, is_opening=True)
        except WorkbenchError as error:
            self.main.complain(str(error))
        session.started.set()
        session.port.on_change()
        if told := notices(session.port):
            self.main.message.show(" ".join(told), "yellow")
        if await asyncio.to_thread(session.port.can_resume):
            await self.main.start(deciding.offer_to_resume)
        if self._first_log:
            await self.main.start(partial(building.open_log, path=self._first_log))

    async def _keep_in_step(self) -> None:
        """However fast changes come, most of the time is left for keys. With none, nothing runs."""
        while await self._changed.wait():
            self._changed.clear()
            began = time.monotonic()
            for screen in self.screen_stack:
                if isinstance(screen, Desk):
                    await screen.update()
            await asyncio.sleep(max(_SHORTEST_PAUSE, 2 * (time.monotonic() - began)))

    def _watch_files(self) -> None:
        port = self.session.port

        def minding_errors(look: Callable[[], None]) -> None:
            try:
                look()
            except (WorkbenchError, OSError) as error:
                self.main.call_later(self.main.complain, str(error))

        def on_others() -> None:
            if self.session.started.is_set():
                minding_errors(partial(look_at_others, port))

        folders = [port.repository.root, port.repository.common_folder]
        watch(folders, partial(minding_errors, port.refresh), on_others, self._stop_watching)

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print the variables of every frame, and with them the user's source."""
        self.crash = self.crash or (error.error if isinstance(error, WorkerFailed) else error)
        self.exit()

    async def action_quit(self) -> None:
        self.session.has_quit = True
        self.exit()

    def on_unmount(self) -> None:
        self._stop_watching.set()
        if self._watcher.is_alive():
            self._watcher.join(2)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for group in screen.COMMAND_GROUPS if isinstance(screen, Desk) else ():
            for command in group:
                yield SystemCommand(f"{command.title}  ({command.key})", "", partial(screen.run_action, command.action))


def run_workbench(port: Port, *, yes: bool, log: Path | None) -> int:
    if log:
        read_log_file(log)  # a wrong path is told before the screen opens
    for name in ("COLUMNS", "LINES"):  # exported by some shells; Textual would believe them over the terminal
        os.environ.pop(name, None)
    app = WorkbenchApp(port, yes=yes, log=log)
    # While the mouse is reported, GNU screen holds Esc back until the next key.
    app.run(mouse="STY" not in os.environ)
    if app.crash:
        raise app.crash
    if app.session.has_quit:
        port.presence.leave()
    if port.builder.is_running:
        print("The build goes on. Open hipwb again to see it, or to cancel it.")
    return app.return_code or 0
