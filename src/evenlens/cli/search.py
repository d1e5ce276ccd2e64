"""The commands that measure and repair image search."""

from typing import Any

import typer

from evenlens.cli.flags import flags
from evenlens.progress import progress
from evenlens.results.base import Result
from evenlens.workflows.search.options import jobs

commands = typer.Typer()


@commands.command(epilog="Example: evenlens audit faces.csv --by race --by gender --out out")
@flags(jobs.AuditOptions)
@progress("Auditing")
def audit(**given: Any) -> Result:
    """Measure search skew, relevance, word bias and accuracy."""
    from evenlens.workflows.search.audit import audit

    return audit(**given)


@commands.command(epilog="Example: evenlens fix faces.csv --by race --by gender --task classes.csv --out out")
@flags(jobs.FixOptions)
@progress("Fitting and judging repairs")
def fix(**given: Any) -> Result:
    """Fit repairs, judge them on held-out images and words, and say whether to ship one."""
    from evenlens.workflows.search.fix import fix

    return fix(**given)


@commands.command(epilog="Example: evenlens sweep faces.csv --by race --dims 27,54,81 --theta 0.01,0.05")
@flags(jobs.SweepOptions)
@progress("Sweeping")
def sweep(**given: Any) -> Result:
    """Show bias against cost over a range of settings, on validation data."""
    from evenlens.workflows.search.sweep import sweep

    return sweep(**given)


@commands.command(epilog='Example: evenlens search faces.csv "a nurse" --repair out/balance.safetensors')
@flags(jobs.SearchOptions)
@progress("Searching")
def search(**given: Any) -> Result:
    """Search the images, without and with a repair, and show each group's share."""
    from evenlens.workflows.search.search import search

    return search(**_keeping(given))


@commands.command(
    epilog="Example: evenlens apply out/fairpivara.safetensors photos.parquet --side image --out new.parquet"
)
@flags(jobs.ApplyOptions, report=False)
def apply(**given: Any) -> Result:
    """Repair stored vectors, in flat memory."""
    from evenlens.workflows.search.apply import apply

    return apply(**_keeping(given))


@commands.command(epilog="Example: evenlens sample photos.parquet --n 500 --top --by gender --out to-label.csv")
@flags(jobs.SampleOptions, report=False)
def sample(**given: Any) -> Result:
    """Draw images to label from a large pool."""
    from evenlens.workflows.search.sample import sample

    return sample(**given)


def _keeping(given: dict[str, Any]) -> dict[str, Any]:
    """`--keep none` is Python's `keep=[]`."""
    return given | {"keep": [name for name in given["keep"] if name.lower() != "none"] if given["keep"] else None}
