"""Words and queries, and texts with their vectors."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from evenlens.data.spelling import label_key
from evenlens.measure.pool import digest
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.repair import Repair

FEWEST_WORDS = 2  # of each valence
Judgments = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Texts:
    """Texts with their unit vectors."""

    texts: tuple[str, ...]
    vectors: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], embedder: Embedder) -> Self:
        return cls(tuple(texts), embedder.texts(texts))

    def repaired(self, repair: Repair | None) -> np.ndarray:
        return repair.texts(self.vectors, self.texts) if repair and self.texts else self.vectors


@dataclass(frozen=True)
class FramedWord:
    word: str
    text: str
    good: bool


@dataclass(frozen=True)
class WordSet:
    """A list of good words, then bad ones. `seen` says whether a repair was fitted on it, and is None with none."""

    name: str
    words: tuple[FramedWord, ...]
    template: str
    seen: bool | None = None

    @property
    def good(self) -> np.ndarray:
        return np.array([word.good for word in self.words], bool)

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def usable(self) -> bool:
        return bool(min(self.good.sum(), (~self.good).sum()) >= FEWEST_WORDS)

    @property
    def identity(self) -> str:
        return digest(f"{word.good} {word.word}" for word in self.words)

    def without(self, keys: Collection[str]) -> Self:
        return replace(self, words=tuple(word for word in self.words if label_key(word.word) not in keys))


@dataclass(frozen=True, eq=False)
class Queries:
    """Distinct queries. `counts` say how often each was searched for, and `judgments` grade files by query.

    `terms` are the user's own words for each attribute's groups, and `corrections` say what a query must keep.
    """

    texts: tuple[str, ...] = ()
    counts: np.ndarray | None = None
    judgments: Judgments | None = None
    built_in: bool = False
    terms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    corrections: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.counts is None else self.counts

    @property
    def hashes(self) -> dict[str, str]:
        """For a signature."""
        hashes = {"queries": digest([*self.texts, *([] if self.counts is None else [self.counts])])}
        if self.judgments is not None:
            hashes["judgments"] = digest(repr(sorted(self.judgments.get(text, {}).items())) for text in self.texts)
        return hashes if self.texts else {}
