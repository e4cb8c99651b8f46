"""Starts the analysis, and keeps the screens in step with the port."""

import asyncio
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from screens.tui.finding_screen import FindingScreen
from screens.tui.flows import building, deciding
from screens.tui.flows.session import Session
from screens.tui.workbench_screen import WorkbenchScreen
from workbench.errors import WorkbenchError

# Seconds between two updates of the screen.
_SHORTEST_PAUSE = 0.05
_PAUSE_IN_A_BUILD = 0.25
_LONGEST_PAUSE = 1
_PAUSE_FOR_THE_CURSOR = 2  # at most, while it keeps running


class Follower:
    def __init__(self, session: Session, main: WorkbenchScreen) -> None:
        self.session = session
        self.main = main
        self._changed = asyncio.Event()
        self._stop_watching = threading.Event()
        self._watcher = threading.Thread(target=self._watch_files, name="watch files", daemon=True)

    def start(self, log: Path | None) -> None:
        loop = asyncio.get_running_loop()

        def on_change() -> None:
            if not self._changed.is_set():
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self._changed.set)

        self.session.port.on_change = on_change
        if cursor := self.session.port.arrive():
            self.main.call_later(self.main.take_cursor, cursor)
        self.session.app.run_worker(self._keep_in_step(), group="updates")
        self.session.app.run_worker(self._begin(log), group="start")

    async def _begin(self, log: Path | None) -> None:
        session = self.session
        try:
            await building.confirm_settings(session)
            self._watcher.start()
            await asyncio.to_thread(session.port.analyse)
            await asyncio.to_thread(session.port.join_build)
        except WorkbenchError as error:
            self.main.complain(str(error))
        session.started.set()
        session.port.on_change()
        if told := session.port.notices():
            self.main.message.show(" ".join(told), "yellow")
        if await asyncio.to_thread(session.port.can_resume):
            await self.main.start(deciding.offer_to_resume)
        if log:
            await self.main.start(partial(building.open_log, path=log))

    async def _keep_in_step(self) -> None:
        """However fast changes come, most of the time is left for keys. With none, nothing runs."""
        while await self._changed.wait():
            waiting_since = time.monotonic()
            while self.main.is_cursor_running and time.monotonic() - waiting_since < _PAUSE_FOR_THE_CURSOR:
                await asyncio.sleep(_SHORTEST_PAUSE)
            self._changed.clear()
            began = time.monotonic()
            for screen in self.session.app.screen_stack:
                if isinstance(screen, FindingScreen):
                    await screen.update()
            shortest = _PAUSE_IN_A_BUILD if self.session.port.is_building() else _SHORTEST_PAUSE
            await asyncio.sleep(min(max(shortest, 5 * (time.monotonic() - began)), _LONGEST_PAUSE))

    def _watch_files(self) -> None:
        self.session.port.watch(self._stop_watching, self._on_watching_error)

    def _on_watching_error(self, error: Exception) -> None:
        self.main.call_later(self.main.complain, str(error))

    def stop(self) -> None:
        self._stop_watching.set()
        if self._watcher.is_alive():
            self._watcher.join(2)
