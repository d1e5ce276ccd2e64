"""Counting n-grams of every caption at once, for BLEU and CIDEr."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

Tokens = Sequence[str]
ORDERS = 4


@dataclass(frozen=True)
class Counts:
    """The n-grams of one order: an entry for each n-gram and sentence that has it, by n-gram and then sentence.

    The entries of one n-gram in one image are a cell. `starts` gives each cell's first entry, which is the
    candidate's if the candidate has that n-gram.
    """

    gram: np.ndarray
    sentence: np.ndarray
    times: np.ndarray
    in_candidate: np.ndarray
    starts: np.ndarray

    def spread(self, by_cell: np.ndarray) -> np.ndarray:
        return np.repeat(by_cell, np.diff(self.starts, append=len(self.gram)))


class Corpus:
    """Each image's candidate followed by its references, as one run of sentences."""

    def __init__(self, candidates: Sequence[Tokens], references: Sequence[Sequence[Tokens]]) -> None:
        sentences = [s for candidate, own in zip(candidates, references, strict=True) for s in (candidate, *own)]
        sizes = np.fromiter(map(len, references), np.int64, len(references)) + 1
        self.images = len(sizes)
        self.candidate = np.cumsum(sizes) - sizes
        self.image = np.repeat(np.arange(self.images, dtype=np.int32), sizes)
        self.is_candidate = np.zeros(len(sentences), bool)
        self.is_candidate[self.candidate] = True
        self.lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), np.int32)
        self._vocabulary = len(numbers)

    def counts(self) -> Iterator[Counts]:
        """One `Counts` for each order, from single words up."""
        sentence = np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)
        place, grams = np.arange(len(sentence)), self._words.astype(np.int64)
        padded = np.append(sentence, -1)
        for order in range(ORDERS):
            if order:
                fits = padded[place + order] == padded[place]
                place = place[fits]
                grams = np.unique(grams[fits] * self._vocabulary + self._words[place + order], return_inverse=True)[1]
            yield self._count(grams, sentence[place])

    def _count(self, grams: np.ndarray, sentences: np.ndarray) -> Counts:
        keys = np.sort(grams << 32 | sentences)
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        times, keys = np.diff(firsts, append=len(keys)).astype(np.int32), keys[firsts]
        gram, sentence = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
        starts = np.flatnonzero(np.diff(gram, prepend=-1) | np.diff(self.image[sentence], prepend=-1))
        return Counts(gram, sentence, times, self.is_candidate[sentence], starts)
