"""What `prove` asks, on the page or in a sheet, and what the answers show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from evenlens.data.images.find import ImageRef
from evenlens.data.spelling import counted
from evenlens.data.tables.answers import ADDRESS, CHANGED, DRAWN, PENDING, RANDOM, WHOLE_PAGE
from evenlens.errors import InputError
from evenlens.measure.proof import Standing
from evenlens.metrics.proof.plan import Row
from evenlens.results.decision import Recommendation
from evenlens.workflows.search.asking.files import only_writer
from evenlens.workflows.search.asking.session import Bars, Item, Status
from evenlens.workflows.search.prove.advice import advise, outlook
from evenlens.workflows.search.prove.answers import Answers, Pair
from evenlens.workflows.search.prove.options import ProveOptions
from evenlens.workflows.search.prove.pages import Pages, draw_pages
from evenlens.workflows.search.prove.pictures import addresses, images_of

_MARKS = ("", PENDING, CHANGED, WHOLE_PAGE, RANDOM)  # a row keeps the last of these that any proof gave it
_HEADINGS = {"ship": "Ship {}.", "dont_ship": "Don't ship {}.", "unknown": "Can't tell for {}."}
_MOST_NOTES = 3

Answered = tuple[tuple[Row, tuple[str, ...]], ...]


class Proving:
    """The rows of a plan, batch by batch. A batch counts once it and all before it are answered."""

    skips = False  # a picture that can't be shown is a result all the same

    def __init__(self, pages: Pages, options: ProveOptions) -> None:
        self.pages, self.options, self.groups = pages, options, pages.groups
        self.path, self._planned = Path(options.answers).resolve(), set(pages.names)
        self.batches = pages.proof.plan.batches if pages.searches else ()
        self._rows = [row for batch in self.batches for row in batch]
        self.answers = Answers(self.path, pages.groups, self._spell)
        self._standing = lru_cache(1)(self._measure)

    def cells_of(self, row: Row) -> dict[str, str]:
        return self.answers.cells(self._pair(row))

    def answered(self) -> tuple[int, Answered]:
        """How many batches count, and their rows with the answers."""
        rows: list[tuple[Row, tuple[str, ...]]] = []
        for done, batch in enumerate(self.batches):
            answers = [(row, tuple(self.cells_of(row).values())) for row in batch]
            if not all(all(cells) for _, cells in answers):
                return done, tuple(rows)
            rows += answers
        return len(self.batches), tuple(rows)

    @property
    def standing(self) -> Standing:
        return self._standing(*self.answered())

    def open_rows(self, start: int, end: int | None) -> list[Row]:
        """The rows of these batches that lack an answer."""
        rows = dict.fromkeys(row for batch in self.batches[start:end] for row in batch)
        return [row for row in rows if not all(self.cells_of(row).values())]

    def needed(self, standing: Standing) -> int | None:
        if standing.dead_end or standing.expected is None:
            return None
        return len(self.open_rows(standing.done, standing.expected))

    def advice(self, standing: Standing) -> Recommendation:
        return advise(self.pages, standing, self.needed(standing), self.options)

    def add_batch(self) -> None:
        """Add the next batch's rows to the sheet, unless the proof is finished."""
        if self.answers.faults:
            raise InputError(" ".join(_first(self.answers.faults)))
        standing = self.standing
        rows = [] if standing.finished else self.open_rows(standing.done, standing.done + 1)
        new = [row for row in rows if self.answers.drawn(self._pair(row)) is None]
        found = addresses(self.pages, sorted({picture for _, picture in new}), self.options.data) if new else {}
        changes = {self._pair(row): {ADDRESS: found[row[1]]} if found else {} for row in new}
        if changes := changes | self._marks(standing.done):
            self.answers.update(changes)

    def mark(self) -> None:
        if marks := self._marks(self.answered()[0]):
            self.answers.update(marks)

    def has_questions(self) -> bool:
        """Whether a page is needed. If so, its pictures are looked for now, so that a wrong folder shows at once."""
        self.mark()
        return not self.standing.finished and bool(self.images)

    def refresh(self) -> Sequence[str]:
        self.answers.refresh()
        return [*self.answers.notes, *_first(self.answers.faults), *_first(self.answers.doubts)]

    def waiting(self) -> Iterator[Item]:
        standing = self.standing
        start = len(self._rows) if standing.finished else sum(map(len, self.batches[: standing.done]))
        for number, row in enumerate(self._rows[start:], start):
            if not all(self.cells_of(row).values()):
                query, name = self._pair(row)
                yield Item(number, name, replace(self.images[row[1]], name=name), query)

    def cells(self, item: Item) -> dict[str, str]:
        return self.cells_of(self._rows[item.row])

    def update(self, item: Item, cells: Mapping[str, str]) -> None:
        self.answers.update({(item.query, item.name): dict(cells)})

    def status(self, *, finished: bool) -> Status:
        standing = self.standing
        self.mark()
        if standing.finished:
            advice = self.advice(standing)
            return Status(
                (), (), (_HEADINGS[advice.decision].format(advice.method), *advice.reasons), advice.next, True
            )
        size, left = len(set(self.batches[standing.done])), len(self.open_rows(standing.done, standing.done + 1))
        bars = Bars(
            f"Batch {standing.done + 1}", [("pictures", size - left, size)], "The answers are weighed after each batch."
        )
        return Status([bars], [outlook(standing, self.needed(standing))])

    @cached_property
    def images(self) -> dict[int, ImageRef]:
        return images_of(self.pages, sorted({picture for _, picture in self._rows}), self.options.data)

    def _pair(self, row: Row) -> Pair:
        return self.pages.searches[row[0]], self.pages.names[row[1]]

    def _measure(self, done: int, answered: Answered) -> Standing:
        codes = {name: np.full(len(self.pages.names), -1) for name in self.groups}
        for (_, picture), (_, *labels) in answered:
            for (name, groups), label in zip(self.groups.items(), labels, strict=True):
                codes[name][picture] = groups.index(label) if label in groups else -1
        return self.pages.proof.standing(done, {row: cells[0] == "yes" for row, cells in answered}, codes)

    def _marks(self, done: int) -> dict[Pair, dict[str, str]]:
        """How the answered rows were drawn, where the file does not say so yet. Until then it would be a hint."""
        plan, marks = self.pages.proof.plan, {}
        for search, picture in (row for batch in self.batches[:done] for row in batch):
            look, pair = plan.looks[done - 1], self._pair((search, picture))
            is_random = picture < look.sampled and plan.decoys[picture] == search
            mark = RANDOM if is_random else WHOLE_PAGE if search < look.whole else CHANGED
            if self.answers.drawn(pair) not in _MARKS[_MARKS.index(mark) :]:
                marks[pair] = {DRAWN: mark}
        return marks

    def _spell(self, files: list[str]) -> list[str]:
        """A spreadsheet may have dropped an id's zeros, or a service its folder."""
        pool, others = self.pages.pool, sorted(set(files) - self._planned - {""})
        places = pool.places_of(others, [], self.options.id_column).tolist() if others else []
        spelling = {file: pool.id_of(place) for file, place in zip(others, places, strict=True) if place >= 0}
        return [spelling.get(file, file) for file in files]


@contextmanager
def open_proving(options: ProveOptions) -> Iterator[Proving]:
    with only_writer(Path(options.answers).resolve()):
        yield Proving(draw_pages(options), options)


def _first(messages: Sequence[str]) -> Iterable[str]:
    more = len(messages) - _MOST_NOTES
    return [*messages[:_MOST_NOTES], *([f"So it is with {counted(more, 'more cell')}."] if more > 0 else [])]
