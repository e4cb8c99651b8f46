"""Work that is too slow for the screen's thread, and of which only the latest wish counts."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.dom import DOMNode

T = TypeVar("T")


class Errand(Generic[T]):
    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._wish: tuple[Callable[[], T], Callable[[T], None]] | None = None

    def ask(self, work: Callable[[], T], show: Callable[[T], None]) -> None:
        """It replaces any wish that has not been started on."""
        is_busy, self._wish = self._wish is not None, (work, show)
        if not is_busy:
            self._owner.run_worker(self._run(), group="errands")

    async def _run(self) -> None:
        while wish := self._wish:
            wish[1](await asyncio.to_thread(wish[0]))
            if wish is self._wish:
                self._wish = None
