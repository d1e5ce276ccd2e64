"""One line on standard error that says what a slow job is doing. TQDM_DISABLE=1 turns it off.

A thread draws it, so that it also moves while the job waits for a network or a library.
"""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event, Lock, Thread

from evenlens.masking import mask

_QUIET_SECONDS = 0.4  # a job that is done sooner shows nothing
_REDRAW_SECONDS = 0.2
_LOG_STEP_SECONDS, _LOG_REPEAT_SECONDS = 1, 20  # a log names each step that lasts, and then repeats it rarely


@dataclass(eq=False)
class Step:
    what: str
    total: int | None
    unit: str
    done: int = 0
    start: float = field(default_factory=time.monotonic)

    def update(self, count: int = 1) -> None:
        self.done += count

    def line(self) -> str:
        what, seconds = mask(self.what), time.monotonic() - self.start
        if not (self.total or self.done):
            return f"{what}... {seconds:.0f} s"
        from tqdm import tqdm  # most jobs end before they show a line

        scaled = self.unit == "bytes"
        return tqdm.format_meter(
            self.done, self.total, seconds, prefix=what, ascii=True, unit=f" {self.unit}", unit_scale=scaled
        )


_steps: list[Step] = []
_starting = Lock()


@contextmanager
def progress(what: str, total: int | None = None, unit: str = "") -> Iterator[Step]:
    """A step of a job, to advance with `update` if it has a `total`. The innermost step is the one shown."""
    step, ended = Step(what, total, unit), Event()
    with _starting:
        drawer = None if _steps or os.environ.get("TQDM_DISABLE") else Thread(target=_draw, args=(ended,), daemon=True)
        _steps.append(step)
    try:
        if drawer:
            drawer.start()
        yield step
    finally:
        _steps.remove(step)
        ended.set()
        if drawer and drawer.is_alive():
            drawer.join()


def _draw(ended: Event) -> None:
    if not ended.wait(_QUIET_SECONDS):
        with suppress(OSError, ValueError, AttributeError):  # standard error is closed, full or absent
            (_redraw if sys.stderr.isatty() else _log)(ended)


def _shown(ended: Event) -> Iterator[Step]:
    while not ended.is_set():
        yield from _steps[-1:]
        ended.wait(_REDRAW_SECONDS)


def _redraw(ended: Event) -> None:
    """The cursor goes back to the line's start, so that a warning is written over it."""
    width = shutil.get_terminal_size().columns - 1
    for step in _shown(ended):
        print(f"{step.line():{width}.{width}}", end="\r", file=sys.stderr, flush=True)
    print(" " * width, end="\r", file=sys.stderr, flush=True)


def _log(ended: Event) -> None:
    named, last = set[str](), -float("inf")
    for step in _shown(ended):
        now = time.monotonic()
        if now - last > _LOG_REPEAT_SECONDS or (step.what not in named and now - step.start > _LOG_STEP_SECONDS):
            print(f"{step.line()}\n", end="", file=sys.stderr, flush=True)
            named.add(step.what)
            last = now
