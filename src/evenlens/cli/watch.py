"""The `watch` command."""

from typing import Any

import typer

from evenlens.cli.flags import flags
from evenlens.results.base import Result
from evenlens.workflows.search.watch.options import WatchOptions

commands = typer.Typer()


@commands.command(epilog="Example: evenlens watch photos.parquet --repair out/rerank.safetensors --shown logs/")
@flags(WatchOptions)
def watch(**given: Any) -> Result:
    """Show from a log of shown results whether a repair still works. Exits 3 while an alert stands."""
    from evenlens.workflows.search.watch.watch import watch

    return watch(**given)
