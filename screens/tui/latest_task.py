"""Work that is too slow for the screen's thread, and of which only the latest request counts."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.dom import DOMNode

T = TypeVar("T")


class LatestTask(Generic[T]):
    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._request: tuple[Callable[[], T], Callable[[T], None]] | None = None

    def ask(self, work: Callable[[], T], show: Callable[[T], None]) -> None:
        """It replaces any request that has not been started on."""
        is_busy, self._request = self._request is not None, (work, show)
        if not is_busy:
            self._owner.run_worker(self._run(), group="latest tasks")

    async def _run(self) -> None:
        while request := self._request:
            request[1](await asyncio.to_thread(request[0]))
            if request is self._request:
                self._request = None
