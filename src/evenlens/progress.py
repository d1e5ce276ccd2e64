"""Progress bars on standard error, shown only once a job has proved slow."""

import sys

from tqdm import tqdm


def progress(what: str, total: int | None, unit: str) -> tqdm:
    """A bar to use as a context manager and advance with `update`. In a log file it redraws rarely."""
    interval = 0.2 if sys.stderr.isatty() else 20
    return tqdm(desc=what, total=total, unit=f" {unit}", delay=2, mininterval=interval, maxinterval=60, leave=False)
