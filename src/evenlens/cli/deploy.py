"""The commands for a repair in use: `queries`, `serve` and `watch`."""

from typing import Any

import typer

from evenlens.cli.flags import flags
from evenlens.results.base import Result
from evenlens.workflows.search.options.jobs import ReviewOptions, ServeOptions
from evenlens.workflows.search.watch.options import WatchOptions

commands = typer.Typer()


@commands.command(epilog="Example: evenlens queries log.csv --repair out/balance.safetensors --out review.xlsx")
@flags(ReviewOptions, report=False)
def queries(**given: Any) -> Result:
    """List your searches with what a repair does to each and why, as a sheet to correct."""
    from evenlens.workflows.search.review import review_queries

    return review_queries(**given)


@commands.command(epilog="Example: evenlens serve out/balance.safetensors --port 8000")
@flags(ServeOptions, report=False)
def serve(**given: Any) -> None:
    """Answer HTTP requests: rerank results, repair query vectors as OpenAI's embeddings API, and check alt text."""
    from evenlens.server.serve import serve

    serve(**given)


@commands.command(epilog="Example: evenlens watch photos.parquet --repair out/rerank.safetensors --shown logs/")
@flags(WatchOptions)
def watch(**given: Any) -> Result:
    """Show from a log of shown results whether a repair still works. Exits 3 while an alert stands."""
    from evenlens.workflows.search.watch.watch import watch

    return watch(**given)
