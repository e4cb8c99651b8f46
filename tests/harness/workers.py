"""Keeps a test's idle worker processes for later tests, since starting one costs more than most of its tasks."""

import os
import threading

from workbench.analysis.pool import WorkerError

_OF_ONE_TEST = ("HOME", "PYTEST_CURRENT_TEST")
_MAX_KEPT = 6


class WorkerStock:
    """No worker is lent twice in one test, so a port that is opened again remembers nothing of the first."""

    def __init__(self, start):
        self._start = start
        self._lock = threading.Lock()
        self._idle = {}  # each process, and the environment that it was started in; the latest to be used comes first
        self._returned = {}

    def lend(self):
        environment = {name: value for name, value in os.environ.items() if name not in _OF_ONE_TEST}
        with self._lock:
            process = next((each for each, its in self._idle.items() if its == environment and each.is_alive), None)
            self._idle.pop(process, None)
        process = process or self._start()
        return Loan(process, lambda: self._returned.update({process: environment}))

    def restock(self, keep=_MAX_KEPT):
        """Between tests."""
        with self._lock:
            self._idle, self._returned = self._returned | self._idle, {}
            for process in list(self._idle)[keep:]:
                del self._idle[process]
                process.end()


class Loan:
    """A real worker, as its pool sees it. Ending it gives it back, unless it is in the middle of a task."""

    def __init__(self, process, give_back):
        self._process = process
        self._give_back = give_back
        self._lock = threading.Lock()
        self._is_busy = self._is_over = False

    @property
    def is_alive(self):
        return not self._is_over and self._process.is_alive

    def run(self, *task):
        with self._lock:
            if self._is_over:
                raise WorkerError("it was ended")
            self._is_busy = True
        try:
            return self._process.run(*task)
        finally:
            self._is_busy = False

    def end(self):
        with self._lock:
            if self.is_alive and not self._is_busy:
                self._give_back()
            elif not self._is_over:
                self._process.end()
            self._is_over = True
