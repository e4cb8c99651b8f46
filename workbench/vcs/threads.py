"""Shares work on many files among threads, which mostly wait for git or for the disk."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

THREADS = 4
_SMALLEST_BATCH = 200

T = TypeVar("T")
R = TypeVar("R")


def in_batches(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> list[R]:
    size = max(-(-len(items) // THREADS), _SMALLEST_BATCH)
    if len(items) <= size:
        return [work(items)]
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(work, (items[start : start + size] for start in range(0, len(items), size))))
