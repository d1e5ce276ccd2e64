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

    `frequency` is how many images' references have each n-gram. `shared` lists the references' entries whose n-gram
    their image's candidate has too, and `candidate` gives that candidate's entry for each.
    """

    gram: np.ndarray
    sentence: np.ndarray
    times: np.ndarray
    frequency: np.ndarray
    shared: np.ndarray
    candidate: np.ndarray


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
        """One `Counts` for each order, from single words up. An n-gram is its prefix's number and its last word."""
        sentence = np.append(np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths), np.int32(-1))
        grams = np.zeros(len(self._words), np.int32)
        for order in range(ORDERS):
            positions = np.flatnonzero((sentence[order:] == sentence[: max(len(sentence) - order, 0)])[:-1])
            keys, positions = _sort(
                grams[positions] * np.int64(self._vocabulary) + self._words[positions + order], positions
            )
            new_gram = _changes(keys)
            grams[positions] = numbers = np.cumsum(new_gram, dtype=np.int32) - 1
            yield self._count(numbers, new_gram, sentence[positions])

    def _count(self, grams: np.ndarray, new_gram: np.ndarray, sentences: np.ndarray) -> Counts:
        firsts = np.flatnonzero(new_gram | _changes(sentences))
        times, sentence = np.diff(firsts, append=len(grams)).astype(np.int32), sentences[firsts]
        gram, in_candidate = grams[firsts], self.is_candidate[sentence]
        continues = ~(
            new_gram[firsts] | _changes(self.image[sentence])
        )  # the same n-gram and image as the entry before
        first_reference = ~in_candidate & (~continues | np.roll(in_candidate, 1))
        frequency = np.bincount(gram[first_reference], minlength=int(gram.max(initial=0)) + 1)
        heads = np.maximum.accumulate(np.arange(len(gram), dtype=np.int32) * ~continues)
        shared = np.flatnonzero(continues & in_candidate[heads])
        return Counts(gram, sentence, times, frequency, shared, heads[shared])


def _changes(values: np.ndarray) -> np.ndarray:
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def _sort(keys: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By key and then position. Where both fit in one number, a plain sort is several times faster than argsort."""
    shift = int(positions.max(initial=0)).bit_length()
    if int(keys.max(initial=0)).bit_length() + shift > 63:
        order = np.argsort(keys, kind="stable")
        return keys[order], positions[order]
    packed = keys << shift | positions
    packed.sort()
    return packed >> shift, packed & (1 << shift) - 1
