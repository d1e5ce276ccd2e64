"""The command that gets labels for a collection."""

import sys
from contextlib import closing
from typing import Any

import typer

from evenlens.cli.flags import flags
from evenlens.results.base import Result
from evenlens.workflows.search.label.options import LabelOptions

commands = typer.Typer()


@commands.command(epilog="Example: evenlens label photos/ --groups gender=woman,man --out labels.csv")
@flags(LabelOptions, report=False)
def label(**given: Any) -> Result | None:
    """Label pictures one key at a time in your browser, or read labels off their captions."""
    if given["from_text"] is not None:
        from evenlens.workflows.search.label.from_text import label_from_text

        return label_from_text(**given)

    from evenlens.masking import mask
    from evenlens.server.labelling.routes import LabellingServer
    from evenlens.workflows.search.asking.session import Session
    from evenlens.workflows.search.label.task import open_labelling

    options = LabelOptions(**given)
    options.check_not_inputs(options.out)
    with open_labelling(options) as task, closing(Session(task)) as session:
        for note in task.notes:
            print(f"Note: {mask(note)}", file=sys.stderr)
        with LabellingServer(session, options.port) as server:
            server.ask()
    if (result := task.result(session.skipped)) is None:
        print("No picture was labelled.")
    return result
