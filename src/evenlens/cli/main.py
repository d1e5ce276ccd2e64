"""The `evenlens` command: its subcommands, and what each kind of failure exits with."""

import errno
import gc
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from evenlens._version import __version__
from evenlens.cli import captions
from evenlens.errors import EvenlensWarning, InputError
from evenlens.masking import mask
from evenlens.progress import progress


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """The commands. `captions check` runs at every commit, so for it the others are not loaded."""
    app = typer.Typer(
        help="Measure social bias in vision-language models, reduce it, and prove what that did and cost.",
        epilog="Example: evenlens fix faces.csv --by race --by gender --out out",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        callback=_root,
    )
    caption_commands = typer.Typer(
        help="Check, audit, rewrite, score and generate alt text and captions.",
        epilog="Example: evenlens captions check site",
        no_args_is_help=True,
    )
    caption_commands.add_typer(captions.commands)
    if list(arguments[:2]) != ["captions", "check"]:
        from evenlens.cli import deploy, embed, generate, label, saved, search

        app.command(epilog="Example: evenlens demo")(demo)
        for family in (search, label, deploy, embed, saved):
            app.add_typer(family.commands)
        caption_commands.add_typer(generate.commands)
    app.add_typer(caption_commands, name="captions")
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"evenlens {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None: ...


def demo() -> None:
    """See both jobs, search and alt text, with no data of your own."""
    with progress("Fitting a repair for the demo"):
        from evenlens.workflows.demo import demo

        lines = list(demo())
    print(*lines, sep="\n")


def run(arguments: list[str]) -> int:
    """Run one command. 0 is done, 2 bad input, 3 a limit passed, 130 interrupted; our own faults raise."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", EvenlensWarning)
        warnings.filterwarnings("ignore", "Image size .* exceeds limit")  # Pillow's; evenlens has a limit of its own
        warnings.showwarning = lambda message, *_, **__: print(mask(f"Warning: {message}"), file=sys.stderr)
        try:
            application(arguments)(arguments, prog_name="evenlens")
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            return 2
        except OSError as error:  # standard output sent to a file is written by no code that could name it
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            print(f"Error: Can't write the output: {error.strerror}. Free some space and run again.", file=sys.stderr)
            return 2
        except SystemExit as stop:
            if stop.code == 130:
                print("Interrupted. Earlier results are untouched, and finished work is cached.", file=sys.stderr)
            return int(stop.code or 0)
    return 0


def main() -> None:
    gc.set_threshold(10_000)  # at Python's 700 objects, looking for cycles takes a third of a second in a short job
    sys.excepthook = lambda _, error, __: sys.stderr.write(mask("".join(traceback.format_exception(error))))
    status = run(sys.argv[1:])
    if status == 2:
        with suppress(OSError):
            sys.stdout.close()  # on a full disk, Python's own flush at exit would fail and change the status
    gc.freeze()  # or Python looks through every object once more as it exits
    sys.exit(status)
