"""The `embed` and `cache` commands."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import evenlens
from evenlens.cli.flags import flags
from evenlens.progress import progress
from evenlens.workflows.embed.options import EmbedOptions

if TYPE_CHECKING:
    from evenlens.results.base import Result

commands = typer.Typer()


@commands.command(epilog="Example: evenlens embed photos/ --out photos.parquet")
@flags(EmbedOptions, report=False)
@progress("Embedding")
def embed(**options: Any) -> "Result":
    """Encode images once, into Parquet that records its model."""
    return evenlens.embed(**options)


@commands.command(epilog="Example: evenlens cache --clear")
def cache(clear: Annotated[bool, Option("--clear", help="Delete everything in it.")] = False) -> None:
    """Show the size of the cache, or clear it."""
    from rich.filesize import decimal

    from evenlens.workflows.cache import cache_size, clear_cache

    size = clear_cache() if clear else cache_size()
    total = decimal(sum(size.kinds.values()))
    print(f"Cleared {total} from {size.folder}." if clear else f"The cache in {size.folder} holds {total}.")
    for kind, count in size.kinds.items():
        print(f"  {kind:<12}{decimal(count):>12}")
    if size.kinds and not clear:
        print("To empty it: evenlens cache --clear")
