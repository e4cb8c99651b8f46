"""The jobs that one pass has yet to do, handed to its workers a batch at a time."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Generic, TypeVar

from workbench.analysis.pool import Pool

R = TypeVar("R")


class JobQueue(Generic[R]):
    """Nothing waits in the pool, so the order can change until the last moment. Call it with the lock held."""

    def __init__(
        self,
        pool: Pool,
        lock: threading.Condition,
        send: Callable[[Pool, list[str]], Future[list[R]]],
        receive: Callable[[dict[str, R | BaseException]], None],
        weight: Callable[[str], float] = lambda _: 1,
    ) -> None:
        """A batch is full at a weight of 1."""
        self.unfinished: set[str] = set()
        self.is_paused = False  # then only what was put first is started
        self._pool = pool
        self._lock = lock
        self._send = send
        self._receive = receive
        self._weight = weight
        self._waiting: OrderedDict[str, None] = OrderedDict()
        self._first: set[str] = set()
        self._suspects: set[str] = set()  # their batch has failed, so each goes alone
        self._running: dict[str, list[str]] = {}  # by job: the batch whose answer counts
        self._batches = 0
        self._closed = False

    def add(self, jobs: Iterable[str]) -> None:
        """One that is running starts over."""
        for job in jobs:
            self._running.pop(job, None)
            self._waiting[job] = None
            self.unfinished.add(job)

    def forget(self, job: str) -> None:
        self._running.pop(job, None)
        self._waiting.pop(job, None)
        self.unfinished.discard(job)

    def put_first(self, jobs: Iterable[str]) -> None:
        for job in sorted(filter(self._waiting.__contains__, jobs), reverse=True):
            self._waiting.move_to_end(job, last=False)
            self._first.add(job)

    def interrupt(self) -> None:
        """Frees the cores at once. The jobs that were running wait again."""
        self.add(list(self._running))
        self._pool.interrupt()

    def start(self) -> None:
        while self._batches < self._pool.size and not self._closed and (batch := self._next_batch()):
            self._batches += 1
            self._running |= dict.fromkeys(batch, batch)
            self._send(self._pool, batch).add_done_callback(partial(self._finished, batch))

    def _next_batch(self) -> list[str]:
        batch: list[str] = []
        room = 1.0
        for job in self._waiting:
            is_first = job in self._first
            # What somebody waits for is not held up by a batch of others.
            is_apart = batch and (job in self._suspects or (batch[0] in self._first and not is_first))
            if room <= 0 or is_apart or (self.is_paused and not is_first):
                break
            batch.append(job)
            room -= 1 if job in self._suspects else self._weight(job)
        if batch and self._batches and room > 0 and batch[0] not in self._first:
            return []  # too little to start another process for
        for job in batch:
            del self._waiting[job]
        self._first.difference_update(batch)
        return batch

    def _finished(self, batch: list[str], future: Future[list[R]]) -> None:
        with self._lock:
            self._batches -= 1
            if self._closed:
                return
            error = future.exception()
            outcomes: Iterable[R | BaseException] = [error] * len(batch) if error else future.result()
            current = {job: each for job, each in zip(batch, outcomes, strict=True) if self._running.get(job) is batch}
            if error and len(batch) > 1:
                self._suspects.update(current)
                self.add(current)
                self.put_first(current)
                current = {}
            for job in current:
                self.forget(job)
                self._suspects.discard(job)
            self._receive(current)

    def close(self) -> None:
        self._closed = True
        self._pool.close()
