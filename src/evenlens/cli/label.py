"""The commands that ask a person about pictures."""

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import typer

from evenlens.cli.flags import flags
from evenlens.masking import mask
from evenlens.results.base import Result, Skipped
from evenlens.workflows.search.label.options import LabelOptions
from evenlens.workflows.search.prove.options import ProveOptions

if TYPE_CHECKING:
    from evenlens.workflows.search.asking.session import Task

commands = typer.Typer()


@commands.command(
    epilog="Example: evenlens prove photos/ --repair out/rerank.safetensors --queries log.csv --answers answers.csv"
)
@flags(ProveOptions)
def prove(**given: Any) -> Result:
    """Answer questions about the results that a repair changes, until they show whether to ship it."""
    from evenlens.workflows.search.prove import prove as job
    from evenlens.workflows.search.prove.task import open_proving

    if given["sheet"]:
        return job.prove(**given)
    options = ProveOptions(**given)
    options.check_not_inputs(options.answers)
    with open_proving(options) as task:
        skipped = _ask(task, task.pages.notes, options.port) if task.has_questions() else ()
        return job.result_of(task, skipped)


@commands.command(epilog="Example: evenlens label photos/ --groups gender=woman,man --out labels.csv")
@flags(LabelOptions, report=False)
def label(**given: Any) -> Result | None:
    """Label pictures one key at a time in your browser, or read labels off their captions."""
    if given["from_text"] is not None:
        from evenlens.workflows.search.label.from_text import label_from_text

        return label_from_text(**given)

    from evenlens.workflows.search.label.task import open_labelling

    options = LabelOptions(**given)
    options.check_not_inputs(options.out)
    with open_labelling(options) as task:
        result = task.result(_ask(task, task.notes, options.port))
    if result is None:
        print("No picture was labelled.")
    return result


def _ask(task: "Task", notes: Sequence[str], port: int) -> tuple[Skipped, ...]:
    """Serve the page until the task is decided or the user stops it. Returns the pictures that could not be shown."""
    from evenlens.server.labelling.routes import LabellingServer
    from evenlens.workflows.search.asking.session import Session

    for note in notes:
        print(f"Note: {mask(note)}", file=sys.stderr)
    with closing(Session(task)) as session, LabellingServer(session, port) as server:
        server.ask()
    return session.skipped
