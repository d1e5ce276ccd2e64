"""Timing, peak memory, and the table that every benchmark prints."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

EVENLENS = (sys.executable, "-m", "evenlens")


@dataclass(frozen=True)
class Row:
    """`met` is None where the row has no target or this machine can't run it."""

    work: str
    ours: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The quickest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL).returncode
if str(status) not in sys.argv[1].split():
    sys.exit(f"{sys.argv[2:]} exited with {status}")
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cost(*command: object, repeats: int = 1, statuses: Sequence[int] = (0,)) -> Cost:
    """Wall time and peak resident memory of a whole command, from its quickest run."""
    meter = [sys.executable, "-c", _METER, " ".join(map(str, statuses)), *map(str, command)]
    runs = [subprocess.run(meter, check=True, stdout=subprocess.PIPE, text=True).stdout.split() for _ in range(repeats)]
    elapsed, peak = min((float(elapsed), float(peak)) for elapsed, peak in runs)
    return Cost(elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10))


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
    return f"{name}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def show(rows: Sequence[Row]) -> None:
    table = Table("work", "evenlens", "baseline", "ratio", "target", "met", caption=hardware())
    for row in rows:
        table.add_row(row.work, row.ours, row.baseline, row.ratio, row.target, {True: "yes", False: "NO"}.get(row.met))
    Console(markup=False).print(table)
