"""Whether to ship a repair, from answers about the results that it changes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np

from evenlens.data.images.find import thumbnail
from evenlens.data.spelling import counted
from evenlens.errors import InputError
from evenlens.measure.pool import digest
from evenlens.metrics.proof.plan import Look, Plan, Row
from evenlens.results.audit import Hit
from evenlens.results.base import Skipped
from evenlens.results.prove import ChangedSearch, PagePair, ProveResult
from evenlens.workflows.options import takes
from evenlens.workflows.search.prove.options import ProveOptions
from evenlens.workflows.search.prove.pictures import images_of
from evenlens.workflows.search.prove.task import Proving, open_proving
from evenlens.workflows.search.thumbnails import THUMBNAIL_SIZE

Cells = Mapping[Row, tuple[str, ...]]  # whether a result is relevant, and then its groups


@takes(ProveOptions)
def prove(options: ProveOptions) -> ProveResult:
    """What the `answers` show of a repair, and how many more it will take. From Python no page opens.

    With `sheet`, the next batch of rows is added to the answers, with blank cells to fill in.
    """
    with open_proving(options) as task:
        if options.sheet:
            task.add_batch()
        return result_of(task)


def result_of(task: Proving, unreadable: tuple[Skipped, ...] = ()) -> ProveResult:
    pages, standing, cells = task.pages, task.standing, dict(task.answered()[1] if task.standing.done else ())
    advice, evidence, plan = task.advice(standing), standing.evidence, pages.proof.plan
    waiting = 0 if standing.finished else len(task.open_rows(standing.done, standing.done + 1))
    if waiting and task.options.sheet:
        fill = (
            f"Fill in the blank cells of {counted(waiting, 'row')} in {task.path.name}, and run this again. For "
            "relevant give yes or no; for a group its name, nobody, several or can't tell, once for each picture."
        )
        advice = replace(advice, reasons=(*advice.reasons, fill))
    changes = (*(one.change for one in evidence.fairness), *evidence.relevance) if evidence else ()
    look = plan.looks[standing.done - 1] if standing.done else Look()
    examples = list(_examples(task, look, cells))
    undecided = "the answers have not decided." if advice.decision == "unknown" else None
    return ProveResult(
        signature=replace(pages.signature, data=pages.signature.data | {"answers": digest([repr(cells)])}),
        headline={str(change.key): change.after.value for change in changes},
        ungated={str(change.key): undecided for change in changes if undecided},
        source=pages.pool.name,
        date=date.today().isoformat(),
        recommendation=advice,
        answered=len(cells),
        waiting=waiting,
        needed=task.needed(standing),
        finished=standing.finished,
        changes=changes,
        searches=tuple(_search(task, look, cells, search) for search in range(look.searches)),
        examples=tuple(pair for _, pair in examples),
        thumbnails=_thumbnails(task, [search for search, _ in examples]),
        notes=tuple(dict.fromkeys((*pages.notes, *task.refresh()))),
        skipped=pages.pool.skipped + unreadable,
    )


def _moved(plan: Plan, cells: Cells, search: int) -> Iterator[list[tuple[str, ...]]]:
    """The answers about the results that left the search's page, and then about those that entered."""
    for page, moved in ((plan.before, plan.left), (plan.after, plan.entered)):
        yield [cells[search, picture] for picture in page[search, moved[search]].tolist()]


def _search(task: Proving, look: Look, cells: Cells, search: int) -> ChangedSearch:
    plan = task.pages.proof.plan
    left, entered = ([answers[0] == "yes" for answers in side] for side in _moved(plan, cells, search))
    weight = float(plan.weights(look.searches)[search])
    return ChangedSearch(task.pages.searches[search], weight, len(left), len(entered), sum(left), sum(entered))


def _examples(task: Proving, look: Look, cells: Cells) -> Iterator[tuple[int, PagePair]]:
    """Of the searches whose whole pages were answered, the one that changed most and the one that lost most."""
    pages, plan = task.pages, task.pages.proof.plan
    whole = {search: _search(task, look, cells, search) for search in range(look.whole) if plan.changed[search]}
    losses = {search: one.relevant_left - one.relevant_entered for search, one in whole.items()}
    shown = {max(whole, key=lambda search: whole[search].entered): "changed most"} if whole else {}
    if max(losses.values(), default=0) > 0:
        shown[max(losses, key=losses.__getitem__)] = "lost most relevance"

    def hits(search: int, page: np.ndarray) -> tuple[Hit, ...]:
        groups = ((p, dict(zip(pages.groups, cells[search, p][1:], strict=True))) for p in page[page >= 0].tolist())
        return tuple(Hit(pages.names[picture], None, labels) for picture, labels in groups)

    for search, why in shown.items():
        sides = hits(search, plan.before[search]), hits(search, plan.after[search])
        yield search, PagePair(pages.searches[search], f"{why}, of the pages that were answered in full", *sides)


def _thumbnails(task: Proving, searches: list[int]) -> dict[str, bytes]:
    """With ready vectors there may be no pictures, and the report then has no gallery."""
    pages, plan, found = task.pages, task.pages.proof.plan, dict[str, bytes]()
    pictures = np.setdiff1d([plan.before[searches], plan.after[searches]], [-1]).tolist()
    with suppress(InputError):
        images = images_of(pages, pictures, task.options.data) if pictures and not task.options.no_images else {}
        for picture, image in images.items():
            with suppress(InputError):
                found[pages.names[picture]] = thumbnail(image.open(reduced=True), THUMBNAIL_SIZE)
    return found
