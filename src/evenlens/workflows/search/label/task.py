"""What `label` asks on the page, and what it says to do next."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from evenlens.data.collections.groups import PRIORITY_COLUMN
from evenlens.data.spelling import counted
from evenlens.errors import InputError
from evenlens.metrics.draws import generator
from evenlens.results.base import Signature, Skipped
from evenlens.results.search import Written
from evenlens.workflows.search.asking.pictures import with_images
from evenlens.workflows.search.asking.session import Item, Status
from evenlens.workflows.search.label.options import LabelOptions
from evenlens.workflows.search.label.order import OnePersonPriorities, Priorities, draw_order, equal_priorities
from evenlens.workflows.search.label.progress import advice, progress
from evenlens.workflows.search.label.sheet import Sheet, open_sheet
from evenlens.workflows.search.prepare.model import choose_encoder


class Labelling:
    """The groups of pictures in a random order. Rows that the file already has, and that lack an answer, come first."""

    skips = True

    def __init__(self, sheet: Sheet, options: LabelOptions, priorities: Priorities) -> None:
        self.path, self.groups = sheet.path, sheet.groups
        self._sheet, self._options = sheet, options
        known = sheet.known_rows()
        self._priorities = {row: priority for row in known if (priority := sheet.cell(row, PRIORITY_COLUMN))}
        self._met: list[int] = generator(options.seed, "unfinished").permutation(known).tolist()
        self.notes = [*sheet.collection.notes, *sheet.notes, *self._notes_on_resuming(known)]
        wanted = ~np.isin(sheet.pictures, known) & (not sheet.is_fixed_sample)
        self._order = draw_order(sheet.pictures, wanted, priorities, options.seed)

    def refresh(self) -> Sequence[str]:
        self._sheet.refresh()
        return self._sheet.notes

    def waiting(self) -> Iterator[Item]:
        yield from (self._item(row) for row in self._met if self._sheet.unanswered(row))
        for row, priority in self._order:
            self._met.append(row)
            if self._sheet.unanswered(row):
                self._priorities[row] = str(priority)
                yield self._item(row)

    def cells(self, item: Item) -> dict[str, str]:
        return {name: self._sheet.cell(item.row, name) for name in self.groups}

    def update(self, item: Item, cells: Mapping[str, str]) -> None:
        drawn = {PRIORITY_COLUMN: self._priorities[item.row]} if item.row in self._priorities else {}
        self._sheet.update({item.row: {**cells, **drawn}})

    def status(self, *, finished: bool) -> Status:
        sheet = self._sheet
        words, command, enough = advice(sheet, self._options, finished=finished)
        lines = [f"Answered {sheet.answered:,} of {counted(len(sheet.pictures), 'picture')}."]
        if finished or enough:
            return Status(progress(sheet), lines, [words], command)
        return Status(progress(sheet), [*lines, words])

    def result(self, skipped: Sequence[Skipped]) -> Written | None:
        """What the file holds, or None if it has no answer."""
        sheet, unreadable = self._sheet, {one.item for one in skipped}
        if not sheet.answered:
            return None
        rows = self._met if sheet.is_fixed_sample else map(int, sheet.pictures)
        finished = all(not sheet.unanswered(row) or self._item(row).name in unreadable for row in rows)
        words, command, enough = advice(sheet, self._options, finished=finished)
        words += "" if finished or enough else " Run the same command to go on."
        return Written(
            signature=Signature(seed=self._options.seed),
            headline={"rows": sheet.answered},
            skipped=tuple(skipped),
            path=str(self._options.out),
            rows=sheet.answered,
            summary=f"It has answers for {counted(sheet.answered, 'picture')}. {words}",
            next=command,
        )

    def close(self) -> None:
        self._order.close()

    def _item(self, row: int) -> Item:
        assert self._sheet.collection.images is not None
        name = self._sheet.ids[row].as_py()
        return Item(row, name, replace(self._sheet.collection.images[row], name=name))

    def _notes_on_resuming(self, known: list[int]) -> Iterator[str]:
        sheet, out = self._sheet, self._options.out
        if sheet.is_fixed_sample:
            yield f"{out} is a sample with weights from elsewhere, so only its open rows are shown."
        elif others := [row for row in known if not sheet.cell(row, PRIORITY_COLUMN)]:
            yield (
                f"{out} has {counted(len(others), 'row')} from elsewhere. Any that lack an answer come first. Each "
                "stands for itself, and the new answers for all the other pictures. A new --out avoids that."
            )


@contextmanager
def open_labelling(options: LabelOptions) -> Iterator[Labelling]:
    with open_sheet(options) as sheet:
        sheet.collection = collection = with_images(sheet.collection, options.data)
        priorities: Priorities = equal_priorities
        if not (options.random or sheet.is_fixed_sample):
            try:
                priorities = OnePersonPriorities.of(collection, choose_encoder(options, [collection])[0], options.lang)
            except InputError as error:
                raise InputError(f"{error} Or label with no model, by adding --random.") from error
        with closing(Labelling(sheet, options, priorities)) as task:
            yield task
