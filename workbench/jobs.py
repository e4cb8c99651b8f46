"""Slow work says how far it is, and stops when it is asked to. Without a job around it, it does neither."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

_SECONDS_BETWEEN_LOOKS = 0.05
T = TypeVar("T")


class JobCancelled(BaseException):
    """As with an interrupt, no handler of errors may take it for one."""


@dataclass
class Job:
    on_progress: Callable[[], None] = lambda: None  # it is called from any thread
    text: str = ""
    done: int = 0
    total: int = 0  # 0 where that is not known
    cancelled: threading.Event = field(default_factory=threading.Event)


_current: ContextVar[Job | None] = ContextVar("job", default=None)


@contextmanager
def working_on(job: Job) -> Iterator[None]:
    token = _current.set(job)
    try:
        yield
    finally:
        _current.reset(token)


def threads(count: int | None) -> ThreadPoolExecutor:
    """They work on the caller's job, and so stop with it."""
    return ThreadPoolExecutor(count, initializer=_current.set, initargs=(_current.get(),))


@contextmanager
def meanwhile(work: Callable[[], T]) -> Iterator[Future[T]]:
    """Does `work` beside the block, as a job of its own. That job is cancelled when the block ends."""
    job = Job()
    with ThreadPoolExecutor(1, initializer=_current.set, initargs=(job,)) as thread:
        try:
            yield thread.submit(work)
        finally:
            job.cancelled.set()


def can_be_cancelled() -> bool:
    return _current.get() is not None


def stop_if_cancelled() -> None:
    if (job := _current.get()) and job.cancelled.is_set():
        raise JobCancelled


def report(text: str, done: int = 0, total: int = 0) -> None:
    """Call it only where stopping loses nothing."""
    stop_if_cancelled()
    if (job := _current.get()) and (text, done, total) != (job.text, job.done, job.total):
        job.text, job.done, job.total = text, done, total
        job.on_progress()


def wait_for(
    has_ended: Callable[[float | None], bool],
    progress: Callable[[], tuple[str, int, int]] | None = None,
    seconds: float | None = None,
) -> bool:
    """`has_ended` waits for so many seconds, as `threading.Event.wait` does. False where the time is up first."""
    if (job := _current.get()) is None:
        return has_ended(seconds)
    for _ in range(int(seconds / _SECONDS_BETWEEN_LOOKS)) if seconds else count():
        if has_ended(_SECONDS_BETWEEN_LOOKS):
            return True
        report(*(progress() if progress else (job.text, job.done, job.total)))
    return False


def result_of(future: Future[T]) -> T:
    def has_ended(seconds: float | None) -> bool:
        with suppress(TimeoutError):
            future.exception(seconds)
        return future.done()

    wait_for(has_ended)
    return future.result()


def finish_even_if_cancelled(work: Callable[[], None], when_late: Callable[[], None]) -> None:
    """A cancel ends only the wait. The work then goes on in the background, and `when_late` follows it."""
    if not can_be_cancelled():
        work()
        return
    future = ThreadPoolExecutor(1).submit(work)
    try:
        result_of(future)
    except JobCancelled:
        future.add_done_callback(lambda _: when_late())
