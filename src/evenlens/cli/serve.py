"""The `serve` command."""

from typing import Any

import typer

from evenlens.cli.flags import flags
from evenlens.workflows.search.options.jobs import ServeOptions

commands = typer.Typer()


@commands.command(epilog="Example: evenlens serve out/balance.safetensors --port 8000")
@flags(ServeOptions, report=False)
def serve(**given: Any) -> None:
    """Answer HTTP requests: rerank results, repair query vectors as OpenAI's embeddings API, and check alt text."""
    from evenlens.server.serve import serve

    serve(**given)
