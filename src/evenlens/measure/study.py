"""Everything that judges a repair, as vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.measure.pool import Pool, digest
from evenlens.measure.texts import Queries, Texts, WordSet
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.intent.rules import Rules
from evenlens.results.audit import FIRST_PAGE


@dataclass(frozen=True)
class StudySettings:
    """The user's choices that decide a study's figures. `depths` are measured besides the usual ones."""

    seed: int = 0
    lang: str = "en"
    target: str = "pool"
    depths: tuple[int, ...] = ()
    id_column: str | None = None

    @property
    def served(self) -> int:
        """The deepest result that the user is taken to show."""
        return max((FIRST_PAGE, *self.depths))


@dataclass(frozen=True, eq=False)
class Task:
    """An encoded task: classes to tell apart, or captions whose images are to be found.

    For classes, `truth` goes by place and `texts` has every template of each class in turn. For captions,
    `truth` gives each text's place, and `metric` is None.
    """

    name: str
    pool: Pool
    texts: Texts
    truth: np.ndarray
    classes: int
    metric: str | None

    @cached_property
    def subsets(self) -> dict[str, np.ndarray]:
        """The captions that each kind of recall is measured on. A repair's cost falls on those about people."""
        rules = Rules.for_groups({"gender": ("woman", "man")}, terms={})
        people = np.flatnonzero([bool(r.person or r.named) for r in map(rules.read, self.texts.texts)])
        return {"recall": np.arange(len(self.truth))} | ({"people_recall": people} if len(people) else {})

    def size(self, metric: str) -> int:
        """How many images or captions the metric rests on."""
        return len(self.subsets["people_recall"] if metric.startswith("people") else self.truth)

    @property
    def identity(self) -> str:
        return digest([self.pool.identity, self.pool.fingerprints, np.ascontiguousarray(self.truth), *self.texts.texts])


@dataclass(frozen=True, eq=False)
class EngineResults:
    """An engine's own results, a row for each query: `places`, with -1 after a list's end, and `scores`, or zeros."""

    places: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Study:
    """The images, words, queries and tasks that judge a repair. Texts are encoded when first used.

    The queries' results are the `engine`'s, or else the pool ranked by cosine.
    """

    settings: StudySettings
    embedder: Embedder
    pool: Pool
    word_sets: tuple[WordSet, ...]
    queries: Queries
    tasks: tuple[Task, ...]
    groups: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    engine: EngineResults | None = None

    @cached_property
    def unrepaired(self) -> dict[object, Any]:
        """Work on the vectors as they are, which all the repairs that change none of them share."""
        return {}

    @cached_property
    def words(self) -> tuple[Texts, ...]:
        return tuple(Texts.of(words.texts, self.embedder) for words in self.word_sets)

    @cached_property
    def explicit(self) -> dict[str, list[str]]:
        """By attribute, searches that ask for each of its groups in turn."""
        phrases = load_tuning_texts(self.settings.lang)
        return {
            a.name: [text for group in a.groups for text in phrases.asking_for(a.name, group)]
            for a in (self.pool.attributes if self.queries else ())
        }
