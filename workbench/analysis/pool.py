"""Worker processes that may crash or hang, at the cost of one task.

They are plain subprocesses, not multiprocessing's: those need a real stderr, which Textual takes away, and they
import from the current folder, which is somebody's repository.
"""

import itertools
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from queue import PriorityQueue
from typing import Any, Concatenate, TypeVar

from workbench.rules.context import Context, Setup

T = TypeVar("T")
MAX_WORKERS = 8


class WorkerError(Exception):
    """A task crashed, hung or raised."""


class _Process:
    def __init__(self) -> None:
        self.setup: Setup | None = None
        self.connection: Connection
        self.connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "workbench.analysis.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )

    def run(self, setup: Setup, task: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
        try:
            self.connection.send((None if setup is self.setup else setup, task, arguments))
            self.setup = setup
            if not self.connection.poll(timeout):
                self.end()
                raise WorkerError(f"no answer in {timeout:.0f} s")
            result, error = self.connection.recv()
        except (EOFError, OSError):
            self.end()
            raise WorkerError("it crashed") from None
        if error:
            raise WorkerError(error)
        return result

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        with suppress(ProcessLookupError):
            if self.is_alive:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class Pool:
    """Processes start when there is work for them."""

    def __init__(self, timeout: float, size: int = MAX_WORKERS, tasks_per_worker: int = 1) -> None:
        """Another process is worth starting only for `tasks_per_worker` waiting tasks."""
        self._tasks_per_worker = tasks_per_worker
        self._timeout = timeout
        self._size = min(size, len(os.sched_getaffinity(0)))
        self._queue: PriorityQueue[tuple[int, int, Any]] = PriorityQueue()
        self._order = itertools.count()
        self._threads: list[threading.Thread] = []
        self._processes: dict[int, _Process] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(
        self,
        setup: Callable[[], Setup],
        task: Callable[Concatenate[Context, ...], T],
        *arguments: object,
        priority: int = 1,
    ) -> Future[T]:
        """Lower priorities run first. `setup` is asked when the task starts, so that a task that waited is current."""
        future: Future[T] = Future()
        with self._lock:
            if self._closed:
                future.cancel()
                return future
            self._queue.put((priority, next(self._order), (future, setup, task, arguments)))
            if len(self._threads) < min(self._size, self._queue.unfinished_tasks / self._tasks_per_worker):
                self._threads.append(threading.Thread(target=self._serve, args=[len(self._threads)], daemon=True))
                self._threads[-1].start()
        return future

    def _process(self, slot: int) -> _Process:
        with self._lock:
            if self._closed:
                raise WorkerError("the workbench is closing")
            if slot not in self._processes or not self._processes[slot].is_alive:
                self._processes[slot] = _Process()
            return self._processes[slot]

    def _serve(self, slot: int) -> None:
        while job := self._queue.get()[2]:
            future, setup, task, arguments = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._process(slot).run(setup(), task, arguments, self._timeout))
                except (WorkerError, OSError) as error:
                    future.set_exception(WorkerError(error))
            self._queue.task_done()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for _ in self._threads:
                self._queue.put((sys.maxsize, next(self._order), None))
            for process in self._processes.values():
                process.end()
