"""Worker processes that may crash or hang, at the cost of one task."""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Concatenate, TypeVar

from workbench.analysis import fork_server
from workbench.rules.api.context import Context, Setup

T = TypeVar("T")
MAX_WORKERS = 8
_BACKGROUND_NICENESS = 5
_SECONDS_TO_START = 120


class WorkerError(Exception):
    """A task crashed, hung or raised."""


class WorkerTimeoutError(WorkerError):
    pass


class _Process:
    def __init__(self) -> None:
        self.setup: Setup | None = None
        self.pid = 0  # known from its first task on
        self._niceness = 0
        self._socket = fork_server.new_worker()
        self._connection: Connection = Connection(os.dup(self._socket.fileno()))

    def _set_niceness(self, niceness: int) -> None:
        """That of its session, which needs no privilege to go back to 0. Linux may refuse, and is then asked again."""
        if niceness != self._niceness:
            with suppress(OSError):
                Path(f"/proc/{self.pid}/autogroup").write_text(str(niceness))
                self._niceness = niceness

    def _answer(self, timeout: float) -> Any:
        if not self._connection.poll(timeout):
            self.end()
            raise WorkerTimeoutError(f"no answer in {timeout:.0f} s")
        return self._connection.recv()

    def run(self, setup: Setup, task: Callable[..., Any], arguments: tuple[Any, ...], timeout: float, nice: int) -> Any:
        try:
            if not self.pid:
                self.pid = self._answer(_SECONDS_TO_START)
                self._connection.send(dict(os.environ))
            self._set_niceness(nice)
            self._connection.send((None if setup is self.setup else setup, task, arguments))
            self.setup = setup
            result, error, is_too_large = self._answer(timeout)
        except (EOFError, OSError):
            self.end()
            raise WorkerError("it crashed") from None
        if is_too_large:
            self.end()
        if error:
            raise WorkerError(error)
        return result

    @property
    def is_alive(self) -> bool:
        """It is the server's child, so only its socket tells: that hangs up when it ends."""
        return not fork_server.has_hung_up(self._socket)

    def end(self) -> None:
        with suppress(ProcessLookupError):
            if self.pid and self.is_alive:
                os.killpg(self.pid, signal.SIGKILL)
        self._socket.shutdown(socket.SHUT_RDWR)  # one that has not started yet ends at that


class Pool:
    """Processes start when there is work for them."""

    def __init__(self, timeout: float, size: int = MAX_WORKERS, is_awaited: Callable[[], bool] = lambda: True) -> None:
        """A task that starts while nobody waits for it gives way to the screen."""
        self._is_awaited = is_awaited
        self.size = min(size, len(os.sched_getaffinity(0)))
        self._timeout = timeout
        self._queue: SimpleQueue[Any] = SimpleQueue()
        self._idle: list[_Process] = []
        self._tasks = 0
        self._threads: list[threading.Thread] = []
        self._processes: set[_Process] = set()
        self._lock = threading.Lock()
        self._closed = False

    def submit(
        self,
        setup: Callable[[], Setup],
        task: Callable[Concatenate[Context, ...], T],
        *arguments: object,
        more_seconds: float = 0,
    ) -> Future[T]:
        """`setup` is asked when the task starts, so that a task that waited is current."""
        future: Future[T] = Future()
        with self._lock:
            if self._closed:
                future.cancel()
                return future
            self._tasks += 1
            self._queue.put((future, setup, task, arguments, self._timeout + more_seconds))
            if len(self._threads) < min(self.size, self._tasks):
                self._threads.append(threading.Thread(target=self._serve, daemon=True))
                self._threads[-1].start()
        return future

    @contextmanager
    def _process(self) -> Iterator[_Process]:
        """The one that worked last, since it has the files at hand."""
        with self._lock:
            if self._closed:
                raise WorkerError("the workbench is closing")
            self._processes = {each for each in self._processes if each.is_alive}
            self._idle = [each for each in self._idle if each in self._processes]
            process = self._idle.pop() if self._idle else _Process()
            self._processes.add(process)
        try:
            yield process
        finally:
            with self._lock:
                self._idle.append(process)
                self._tasks -= 1

    def _serve(self) -> None:
        while job := self._queue.get():
            future, setup, task, arguments, timeout = job
            if not future.set_running_or_notify_cancel():
                with self._lock:
                    self._tasks -= 1
                continue
            try:
                with self._process() as process:
                    niceness = 0 if self._is_awaited() else _BACKGROUND_NICENESS
                    result = process.run(setup(), task, arguments, timeout, niceness)
            except (WorkerError, OSError) as error:
                future.set_exception(WorkerError(error))
            except Exception as error:  # such as an argument that cannot be pickled; its caller must not wait for ever
                future.set_exception(error)
            else:
                future.set_result(result)

    def interrupt(self) -> None:
        """The tasks that are running fail."""
        with self._lock:
            for process in self._processes.difference(self._idle):
                process.end()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for _ in self._threads:
                self._queue.put(None)
            for process in self._processes:
                process.end()
