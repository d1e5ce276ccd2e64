"""Ordered work in threads, a bounded distance ahead of whoever reads it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def ahead(work: Callable[[Item], Output], items: Iterable[Item], threads: int, depth: int) -> Iterator[Output]:
    """`map(work, items)` with at most `depth` outputs in the making. Pillow, torch and OpenVINO all release the GIL."""
    pool = ThreadPoolExecutor(threads, thread_name_prefix="evenlens")
    pending: deque[Future[Output]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= depth:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
