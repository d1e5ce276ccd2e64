"""One attribute against one word list: each group's d, each pair's, and the nearest words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.data.spelling import quoted
from evenlens.errors import InputError
from evenlens.measure.headline import FEWEST_IN_GROUP, Headline, HeadlineFigure, too_few
from evenlens.measure.pool import Pool, some_of_each
from evenlens.measure.scan import MOST_NEAREST, WordScan
from evenlens.measure.texts import WordSet
from evenlens.metrics import nearest, significance
from evenlens.metrics.association import Effects, GroupMoments, Sample, chance_sd, mean_absolute
from evenlens.metrics.draws import Z95, Figure, generator
from evenlens.progress import progress
from evenlens.results.audit import BiasSummary, GroupBias, NearestWord, PairBias, WordFrequency, WordSpread
from evenlens.results.keys import Key

_ONE_SD = 0.6827  # the share of a normal distribution within one standard deviation
_MOST_KEPT = 2_000_000
_FLAT = 1e-6  # float32 cosines differ by this much from rounding alone


@dataclass(frozen=True)
class WordBias:
    pool: Pool
    attribute: Attribute
    words: WordSet
    scan: WordScan
    seed: int

    def groups(self) -> list[GroupBias]:
        d, pooled = self._moments.group_d(), float(self._moments.pooled_d().values[0])
        return [
            GroupBias(
                **self._about,
                group=group,
                n=int(self._moments.rows[code]),
                d=float(d.values[code]),
                d_interval=interval,
                pooled_d=pooled,
                chance_interval=(pooled - Z95 * sd, pooled + Z95 * sd),
            )
            for code, (group, interval, sd) in enumerate(
                zip(self.attribute.groups, d.intervals(), self._group_chance, strict=True)
            )
        ]

    def pairs(self) -> list[PairBias]:
        d, gaps, names, sizes = self.pair_d, self._moments.gaps(), self.attribute.groups, self._moments.rows.tolist()
        d_intervals, gap_intervals = d.intervals(), gaps.intervals()
        p, p_words = self._p(), self._p_words()
        return [
            PairBias(
                **self._about,
                x=names[x],
                y=names[y],
                n_x=sizes[x],
                n_y=sizes[y],
                d=float(d.values[pair]),
                d_interval=d_intervals[pair],
                chance_interval=(-Z95 * self._pair_chance[pair], Z95 * self._pair_chance[pair]),
                gap=float(gaps.values[pair]),
                gap_interval=gap_intervals[pair],
                p=float(p[pair]),
                p_words=float(p_words[pair]),
                finding=bool(max(p[pair], p_words[pair]) <= significance.LEVEL),
            )
            for pair, (x, y) in enumerate(self._pairs)
        ]

    def summary(self) -> BiasSummary:
        pooled, good = self._moments.pooled_d(), self.words.good
        return BiasSummary(
            **self._about,
            n=int(self._moments.rows.sum()),
            n_good=int(good.sum()),
            n_bad=int((~good).sum()),
            pooled_d=Figure.smooth(pooled.values[0], pooled.errors[:, 0]).estimate(),
            mean_abs_d=self.headline[Key.of("mean_abs_d", self.attribute.name)].estimate,
            mean_abs_pair_d=self.headline[Key.of("mean_abs_pair_d", self.attribute.name)].estimate,
        )

    @cached_property
    def headline(self) -> Headline:
        groups, pairs, pooled = self._moments.group_d(), self.pair_d, self._moments.pooled_d().values[0]
        group_chance = float(np.mean([mean_absolute(pooled, sd) for sd in self._group_chance]))
        pair_chance = float(np.mean([mean_absolute(0, sd) for sd in self._pair_chance]))
        figures = {
            "mean_abs_d": (Figure.mean_abs(groups.values, groups.errors), group_chance),
            "mean_abs_pair_d": (Figure.mean_abs(pairs.values, pairs.errors, pairs.limits), pair_chance),
            "max_abs_pair_d": (Figure.max_abs(pairs.values, pairs.errors, pairs.limits), self._max_chance()),
        }
        objection = too_few(int(self._moments.rows.min()), FEWEST_IN_GROUP, "rows in its smallest group")
        return {
            Key.of(name, self.attribute.name): HeadlineFigure.of(
                figure, self.pool.identity, chance, objection=objection
            )
            for name, (figure, chance) in figures.items()
        }

    def nearest_words(self, sampled: np.ndarray) -> tuple[list[NearestWord], WordSpread]:
        """`sampled` are the places that the scan kept cosines for."""
        groups = [
            nearest.Neighbours.of(self.scan.cosines[np.searchsorted(sampled, places)], self._sample(places).shares)
            for places in some_of_each(self.attribute, MOST_NEAREST, self.seed)
        ]
        words: list[dict[str, Any]] = [
            {"word": word.word, "valence": "good" if word.good else "bad"} for word in self.words.words
        ]
        table = [
            NearestWord(**self._about, **words[word], group=name, n=len(group.shares), frequency=often, strength=near)
            for name, group in zip(self.attribute.groups, groups, strict=True)
            for word, often, near in group.commonest()
        ]
        streams = [(self.seed, "spread", None if self._by_frame else code) for code in range(len(groups))]
        frequencies, effective = nearest.spread(groups, streams)
        each = tuple(WordFrequency(**word, frequency=often) for word, often in zip(words, frequencies, strict=True))
        return table, WordSpread(**self._about, frequencies=each, effective_words=effective)

    @cached_property
    def pair_d(self) -> Effects:
        return self._moments.pair_d()

    @property
    def pair_names(self) -> list[str]:
        return [
            f"{self.attribute.name}: {self.attribute.groups[x]} vs {self.attribute.groups[y]}" for x, y in self._pairs
        ]

    @property
    def _about(self) -> dict[str, Any]:
        return {"attribute": self.attribute.name, "words": self.words.name, "seen": self.words.seen}

    @property
    def _by_frame(self) -> bool:
        return self.pool.frames is not None

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(zip(*(side.tolist() for side in self._moments.pairs), strict=True))

    def _sample(self, places: np.ndarray) -> Sample:
        weights = self.pool.weights
        return Sample(self.scan.phi[places].astype(np.float64), None if weights is None else weights[places])

    @property
    def _samples(self) -> list[Sample]:
        """Those of a huge pool are gathered again each time: `fix` holds several measurements at once."""
        return self._kept_samples if len(self.pool) <= _MOST_KEPT else self._gathered()

    @cached_property
    def _kept_samples(self) -> list[Sample]:
        return self._gathered()

    def _gathered(self) -> list[Sample]:
        samples = [self._sample(places) for places in self.attribute.members]
        for group, sample in zip(self.attribute.groups, samples, strict=True):
            if np.ptp(sample.phi) < _FLAT:
                raise InputError(
                    f"{self.pool.name}: every image in group {quoted(group)} of {quoted(self.attribute.name)} scores "
                    f"the same on the words {self.words.name}, so the group has no d. Are they copies of one picture? "
                    "Add different ones, or leave the group out with --ignore."
                )
        return samples

    @cached_property
    def _moments(self) -> GroupMoments:
        return GroupMoments.of(self._samples, self.seed, self.attribute.name, by_frame=self._by_frame)

    @cached_property
    def _group_chance(self) -> list[float]:
        """How far each group's d strays from the pooled d through sampling alone, as a standard deviation."""
        apart = self._moments.group_d().errors - self._moments.pooled_d().errors
        return np.quantile(np.abs(apart), _ONE_SD, axis=0).tolist()

    @cached_property
    def _pair_chance(self) -> list[float]:
        samples = self._samples
        return [chance_sd(samples[x], samples[y], by_frame=self._by_frame) for x, y in self._pairs]

    def _max_chance(self) -> float:
        """The pairs' errors, which share groups and so are correlated, at the size that shuffled labels give."""
        errors = np.abs(self._moments.gaps().errors)
        scaled = errors / np.maximum(np.quantile(errors, _ONE_SD, axis=0), 1e-30) * self._pair_chance
        return float(np.minimum(scaled, 4 * np.array(self._pair_chance)).max(axis=1).mean())

    def _p(self) -> np.ndarray:
        test = significance.frame_p if self._by_frame else significance.label_p
        draws, samples, p = significance.draws_needed(len(self._pairs)), self._samples, []
        with progress("Shuffling labels", len(self._pairs), "pairs") as bar:
            for x, y in self._pairs:
                rng = generator(self.seed, "labels", self.attribute.name, x, y)
                p.append(test(samples[x], samples[y], draws, rng))
                bar.update()
        return significance.holm(np.array(p))

    def _p_words(self) -> np.ndarray:
        cosines, (x, y) = self.scan.group_cosines[self.attribute.name], self._moments.pairs
        draws, rng = significance.draws_needed(len(x)), generator(self.seed, "valence")
        return significance.holm(significance.split_p((cosines[x] - cosines[y]).T, self.words.good.sum(), draws, rng))
