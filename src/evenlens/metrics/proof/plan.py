"""Which pictures to ask about, batch by batch. The plan is fixed before any answer, so no answer can tilt it."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from evenlens.metrics.draws import generator

MOST_SEARCHES = 300
MOST_SAMPLED = 600
USUAL_ROWS = 600  # about twenty minutes' answers, where decisions are meant to fall
_BATCH = 100
_LATE_BATCH, _GROWTH = 50, 0.3  # past the usual rows, a decision is often near: batches start small, and grow
# These two were chosen on Flickr8k's fitting half.
_WHOLE = 0.3  # of the drawn searches, those whose unchanged results are asked about too
_SAMPLED = 0.15  # of the rows, those that are random pictures of the collection
_FEWEST_WHOLE, _FEWEST_SAMPLED = 3, 300
_SLIPS = 0.3  # of a search's variance, the share put down to wrong answers: about what one in ten would add

Row = tuple[int, int]  # a search and a picture


def random_keys(texts: Iterable[str], seed: int) -> np.ndarray:
    """A uniform number for each text. It depends on that text alone, so a longer log or a grown collection draws
    much the same sample, and earlier answers still count."""
    hashes = np.fromiter((zlib.crc32(text.encode(errors="replace")) for text in texts), np.uint64)
    for multiplier in generator(seed, "keys").integers(2**63, size=3, dtype=np.uint64):
        hashes = (hashes ^ multiplier ^ hashes >> np.uint64(31)) * (2 * multiplier + np.uint64(1))
    return hashes / 2.0**64 + 1e-20


@dataclass(frozen=True)
class Look:
    """What is known after a batch: the changed results of the first `searches`, the `whole` pages of fewer, and the
    first `sampled` pictures of the collection."""

    searches: int = 0
    whole: int = 0
    sampled: int = 0


@dataclass(frozen=True, eq=False)
class Plan:
    """The drawn searches' first pages, as pictures' numbers with -1 past a page's end.

    The searches are a priority sample (Duffield, Lund and Thorup 2005): `keys` are their rising uniform numbers over
    their `traffic`, and then the next search's, or infinity if there is none. The first `random` pictures are a random
    sample, in random order, of the collection's `population`.
    """

    before: np.ndarray
    after: np.ndarray
    traffic: np.ndarray
    keys: np.ndarray
    random: int
    population: int
    seed: int

    @cached_property
    def left(self) -> np.ndarray:
        """Which results of the pages before are not on the pages after."""
        return _only_in(self.before, self.after)

    @cached_property
    def entered(self) -> np.ndarray:
        return _only_in(self.after, self.before)

    @cached_property
    def stayed(self) -> np.ndarray:
        return (self.before >= 0) & ~self.left

    @cached_property
    def changed(self) -> np.ndarray:
        """Which searches have other pictures on their first page."""
        return (self.left | self.entered).any(axis=1)

    def weights(self, searches: int) -> np.ndarray:
        """The share of all traffic that each of the first searches stands for."""
        weights = np.maximum(self.traffic[:searches], 1 / self.keys[searches])
        return weights / weights.sum()

    def variance(self, searches: int, *, beyond_log: bool) -> float:
        """The variance of a mean over the first searches, as a share of one search's.

        A search that is sure to be drawn stands for itself, and only slips in its answers can move the mean. With
        `beyond_log`, the log is itself a sample of what users type, so one that is rare stands for others like it.
        """
        traffic = self.traffic[:searches]
        certain = np.minimum(traffic * self.keys[searches], 1) * (1 - beyond_log / np.maximum(traffic, 1))
        return float(np.square(self.weights(searches)) @ (1 - (1 - _SLIPS) * certain))

    def effective_changed(self, searches: int) -> int:
        """How many of the first searches have another page, or as many of equal weight if that is fewer."""
        changed = self.changed[:searches]
        return round(min(changed.sum(), self.weights(searches) @ changed / self.variance(searches, beyond_log=True)))

    def undrawn(self, searches: int) -> float:
        """About what share of the traffic lies outside the first searches."""
        traffic = self.traffic[:searches]
        return float(1 - traffic.sum() / np.maximum(traffic, 1 / self.keys[searches]).sum())

    @cached_property
    def looks(self) -> tuple[Look, ...]:
        looks, last, limit = list[Look](), Look(), _BATCH
        for look, rows in self._steps():
            if rows > limit and last.whole and last.sampled:
                looks.append(last)
                limit += _BATCH if limit < USUAL_ROWS else _LATE_BATCH + int(_GROWTH * (limit - USUAL_ROWS))
            last = look
        return (*looks, last)

    def _steps(self) -> Iterator[tuple[Look, int]]:
        """Ever larger looks, one search or picture at a time, each with its number of rows."""
        changed, stayed = (self.left.sum(axis=1) + self.entered.sum(axis=1)).tolist(), self.stayed.sum(axis=1).tolist()
        searches = whole = sampled = rows = 0
        while whole < len(changed) or sampled < min(self.random, _FEWEST_SAMPLED):
            if whole == len(changed) or sampled < min(_SAMPLED * rows, self.random, MOST_SAMPLED):
                sampled, rows = sampled + 1, rows + 1
            elif whole < searches and (whole < max(_WHOLE * searches, _FEWEST_WHOLE) or searches == len(changed)):
                whole, rows = whole + 1, rows + stayed[whole]
            else:
                searches, rows = searches + 1, rows + changed[searches]
            yield Look(searches, whole, sampled), rows

    @cached_property
    def decoys(self) -> np.ndarray:
        """For each picture of the random sample, the search that it is shown with: one of its batch, by traffic."""
        rng, searches, earlier = generator(self.seed, "decoys"), list[int](), Look()
        for look in self.looks:
            among = np.unique(np.r_[earlier.whole : look.whole, earlier.searches : look.searches]).astype(int)
            among = among if len(among) else np.arange(look.searches)
            weights = self.weights(look.searches)[among]
            searches += rng.choice(among, look.sampled - earlier.sampled, p=weights / weights.sum()).tolist()
            earlier = look
        return np.array(searches, int)

    @cached_property
    def rows(self) -> tuple[int, ...]:
        """How many rows each look rests on."""
        return tuple(accumulate(map(len, self.batches)))

    @cached_property
    def batches(self) -> tuple[list[Row], ...]:
        """The rows that each look adds: search by search, and within a search in a random order."""
        rng, batches, earlier = generator(self.seed, "batches"), [], Look()
        for look in self.looks:
            rows = {(int(self.decoys[picture]), picture) for picture in range(earlier.sampled, look.sampled)}
            for pages, asked, searches in (
                (self.before, self.left, range(earlier.searches, look.searches)),
                (self.after, self.entered, range(earlier.searches, look.searches)),
                (self.before, self.stayed, range(earlier.whole, look.whole)),
            ):
                rows |= {(search, picture) for search in searches for picture in pages[search, asked[search]].tolist()}
            turns, ordered = rng.permutation(look.searches), sorted(rows)
            batches.append(sorted((ordered[index] for index in rng.permutation(len(rows))), key=lambda r: turns[r[0]]))
            earlier = look
        return tuple(batches)


def _only_in(pages: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (pages >= 0) & (pages[:, :, None] != others[:, None, :]).all(axis=2)
