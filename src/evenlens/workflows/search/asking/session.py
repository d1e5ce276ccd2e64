"""A sitting at the page: which question each browser tab is asked, its answers, and their undoing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

from evenlens.data.collections.groups import NO_GROUP_LABELS
from evenlens.data.images.find import ImageRef
from evenlens.data.spelling import label_key, quoted
from evenlens.errors import InputError
from evenlens.results.base import Skipped, short_hash
from evenlens.workflows.search.asking.pictures import Pictures

NOBODY, SEVERAL, CANT_TELL = NO_GROUP_LABELS
_RELEVANCE_KEYS = {"y": "yes", "n": "no", "c": CANT_TELL}
_OTHER_KEYS = {"n": NOBODY, "s": SEVERAL, "c": CANT_TELL}
_GROUP_KEYS = "1234567890abdefghijklmopqrtvwxyz"  # u is undo
_AHEAD = 3


@dataclass(frozen=True)
class Item:
    """A picture to ask about, with the search that it may answer. `row` is the task's own number for it."""

    row: int
    name: str
    image: ImageRef = field(compare=False)
    query: str = ""

    @property
    def key(self) -> str:
        """The same in a later run, so that an old tab can't answer for another picture."""
        return short_hash(f"{self.name}\0{self.query}".encode(errors="replace"))


@dataclass(frozen=True)
class Bars:
    """Progress under one heading: each bar's name, count and goal."""

    heading: str
    bars: Sequence[tuple[str, int, int]]
    note: str = ""


@dataclass(frozen=True)
class Status:
    """What the page shows beside the question. `ending` leads up to the `next` command, and `decided` ends the job."""

    progress: Sequence[Bars]
    lines: Sequence[str]
    ending: Sequence[str] = ()
    next: str = ""
    decided: bool = False


class Task(Protocol):
    """What to ask, and where the answers go. A task that `skips` needs no answer for a picture that can't be read."""

    path: Path
    skips: bool

    @property
    def groups(self) -> Mapping[str, Sequence[str]]: ...

    def refresh(self) -> Sequence[str]:
        """Take in what another program has saved, and return what the user should know of the file."""

    def waiting(self) -> Iterator[Item]:
        """The items that lack an answer, in their order."""

    def cells(self, item: Item) -> dict[str, str]:
        """The item's answers in the order of their questions, with "" for none. One that is no attribute's says
        whether the picture answers the search."""

    def update(self, item: Item, cells: Mapping[str, str]) -> None: ...

    def status(self, *, finished: bool) -> Status: ...


@dataclass(frozen=True)
class _Answer:
    """The `label` that was given, the `earlier` text of each cell that it went into, and how to speak of it."""

    item: Item
    label: str
    earlier: Mapping[str, str]
    words: str


@dataclass
class _Tab:
    item: Item | None = None
    history: list[_Answer] = field(default_factory=list)


class Session:
    """Threads may share it. `show`, `answer` and `undo` return what the tab is to show next, ready for JSON."""

    def __init__(self, task: Task) -> None:
        for name, groups in task.groups.items():
            if len(set(map(label_key, groups))) > len(_GROUP_KEYS):
                raise InputError(f"The page has keys for {len(_GROUP_KEYS)} groups, and {quoted(name)} has more.")
        self.task, self.pictures, self._lock = task, Pictures(), Lock()
        self._tabs: defaultdict[str, _Tab] = defaultdict(_Tab)
        self._offered: dict[str, Item] = {}
        self._notes: Sequence[str] = ()
        self._closed = False

    def show(self, tab: str) -> dict[str, Any]:
        with self._turn():
            return self._view(self._tabs[tab])

    def answer(self, tab: str, key: str, column: str, label: str) -> dict[str, Any]:
        """Save one answer. "Nobody" and "several" replace the picture's answers for all attributes."""
        with self._turn():
            asker = self._tabs[tab]
            if key not in self._offered:  # a tab that outlived a restart most likely shows the next item
                self._next_item(asker)
            if (item := self._offered.get(key)) is None:
                return self._view(asker, warning="Not saved: that picture is from an earlier run. Go on with this one.")
            cells = self.task.cells(item)
            if column not in cells or label not in self._choices(column).values():
                return self._view(asker, warning="Not saved: the groups have changed. Please answer again.")
            if cells[column]:
                return self._view(asker, warning=f"Not saved: the earlier answer, {quoted(cells[column])}, was kept.")
            columns = list(self.task.groups) if label in (NOBODY, SEVERAL) else [column]
            if item.name in self.pictures.unreadable and label == CANT_TELL:
                columns = [name for name, cell in cells.items() if not cell]
            self.task.update(item, dict.fromkeys(columns, label))
            about = " and ".join(name if name in self.task.groups else f"“{item.query}”" for name in columns)
            answer = _Answer(item, label, {name: cells[name] for name in columns}, f"“{label}” for {about}")
            asker.history.append(answer)
            return self._view(asker, f"Saved {answer.words}.")

    def undo(self, tab: str) -> dict[str, Any]:
        """Take back this tab's last answer, and show its picture again."""
        with self._turn():
            asker = self._tabs[tab]
            if not asker.history:
                return self._view(asker, warning="There is nothing to undo in this tab.")
            last = asker.history[-1]
            cells = self.task.cells(last.item)
            if unchanged := {name: text for name, text in last.earlier.items() if cells[name] == last.label}:
                self.task.update(last.item, unchanged)
            asker.history.pop()
            asker.item = last.item
            if not unchanged:
                return self._view(asker, warning=f"Nothing was undone: the answer {last.words} had been changed.")
            return self._view(asker, f"Took back {last.words}.")

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(*pair) for pair in sorted(self.pictures.unreadable.items()))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.pictures.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise InputError("evenlens has stopped. Start it again to go on.")
            self._notes = self.task.refresh()
            yield

    def _view(self, tab: _Tab, message: str = "", warning: str = "") -> dict[str, Any]:
        """Where the pictures are away, the answer that was just saved is still confirmed, and the page waits."""
        question, ahead, waits = None, [], False
        try:
            if item := self._next_item(tab):
                question = self._question(item)
                following = (other for other in self._free() if other.name not in self.pictures.unreadable)
                ahead = [self.pictures.offer(other.image) for other in islice(following, _AHEAD)]
        except InputError as error:
            warning, waits = f"{warning} {error}".strip(), True
        return {
            "question": question,
            "ahead": ahead,
            "message": message,
            "warning": warning,
            "waits": waits,
            "notes": self._notes,
            "unreadable": len(self.pictures.unreadable),
            "status": self.task.status(finished=not (question or waits)),
        }

    def _question(self, item: Item) -> dict[str, Any]:
        column = next(name for name, cell in self.task.cells(item).items() if not cell)
        text = f"Which {column}?" if column in self.task.groups else f"Does it answer the search “{item.query}”?"
        picture, choices = self.pictures.offer(item.image), self._choices(column)
        if not self.pictures.is_readable(item.image):
            text = f"This picture can't be shown: {self.pictures.unreadable.get(item.name, 'it can not be read')}."
            picture, choices = "", {"c": CANT_TELL}
        asked = {"key": item.key, "name": item.name, "column": column, "text": text}
        return asked | {"picture": picture, "choices": [*choices.items()]}

    def _choices(self, column: str) -> dict[str, str]:
        if column not in self.task.groups:
            return _RELEVANCE_KEYS
        return dict(zip(_GROUP_KEYS, self.task.groups[column], strict=False)) | _OTHER_KEYS

    def _next_item(self, tab: _Tab) -> Item | None:
        """The tab's item until it is answered; then one that no other tab shows, while there is any."""
        if tab.item is None or all(self.task.cells(tab.item).values()) or not self._can_ask(tab.item):
            tab.item = None
            tab.item = next(filter(self._can_ask, self._free()), None)
            tab.item = tab.item or next(filter(self._can_ask, self.task.waiting()), None)
        if tab.item:
            self._offered[tab.item.key] = tab.item
        return tab.item

    def _free(self) -> Iterator[Item]:
        shown = {tab.item for tab in self._tabs.values()}
        return (item for item in self.task.waiting() if item not in shown)

    def _can_ask(self, item: Item) -> bool:
        return self.pictures.is_readable(item.image) or not self.task.skips
