"""How many pictures `prove` needs, and how often it ships what it should not, with answers from known values.

    python benchmarks/quality/proving.py DATA [--runs 200] [--tuning]

Each run draws its own searches and random pictures, and stops at its first decision.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from labelled import MODEL, Labelled, by_score, encode, read_rows, share_gaps

from evenlens.measure.decision import assess
from evenlens.measure.proof import Proof
from evenlens.metrics.proof.plan import Plan, random_keys
from evenlens.workflows.search.prove.options import ProveOptions
from evenlens.workflows.search.prove.pages import draw_pages

BUDGET = 600
FRAMES = ("a person {}", "someone {}", "a face of a person {}", "a smiling person {}", "a portrait of someone {}")
AGES = {
    "20-29": "in their twenties",
    "30-39": "in their thirties",
    "40-49": "in their forties",
    "50-59": "in their fifties",
    "60-69": "in their sixties",
    "more than 70": "over seventy",
}


@dataclass(frozen=True)
class World:
    """Every search's pages, and for every picture its guess and its true answers."""

    texts: tuple
    traffic: np.ndarray
    before: np.ndarray
    after: np.ndarray
    candidates: np.ndarray
    images: np.ndarray
    guesses: np.ndarray
    codes: np.ndarray
    relevant: np.ndarray
    max_cost: float = 0.02

    @classmethod
    def of(cls, table, by, repair, queries, is_relevant):
        """The pool is small enough for `prove`'s random sample to hold all of it."""
        given = {"vectors": table.with_suffix(".siglip.npy"), "model": MODEL, "answers": "unused.csv"}
        pages, pool = (
            draw_pages(ProveOptions(table, repair=replace(repair, model=MODEL), queries=queries, **given)),
            Labelled.read(table, by),
        )
        plan, pool = pages.proof.plan, pool.take(pages.pool.rows[pages.places])
        relevant = np.array([[is_relevant(text, file) for file in pages.names] for text in pages.searches])
        candidates = by_score(encode(pages.searches), pool.images)[:, :400]
        kept = pages.proof.neutral[by]
        arrays = (array[kept] for array in (plan.traffic, plan.before, plan.after, candidates))
        pictures = pool.images, pages.proof.guesses[by], pool.codes[by]
        return cls(np.array(pages.searches)[kept], *arrays, *pictures, relevant[kept])

    def precision(self, pages):
        return np.average(np.take_along_axis(self.relevant, pages, axis=1).mean(axis=1), weights=self.traffic)

    def truth(self):
        gaps = np.ma.masked_invalid([share_gaps(pages, self.codes) for pages in (self.before, self.after)])
        before, after = np.ma.average(np.ma.mask_cols(gaps), axis=1, weights=self.traffic)
        return before, after, self.precision(self.after) - self.precision(self.before)

    def swapped(self, search, rank, rng, relevant, any_group=False):
        """With one result replaced by another candidate of the same group, if there is one."""
        old, others = self.after[search, rank], self.candidates[search]
        others = others[~np.isin(others, [self.after[search], self.before[search]])]
        others = others[
            (any_group | (self.codes[others] == self.codes[old])) & (self.relevant[search, others] == relevant)
        ]
        after = self.after.copy()
        after[search, rank] = rng.choice(others[:10]) if len(others) else old
        return replace(self, after=after)

    def costing(self, points, *, spread):
        """The same shares at this true cost, which is `spread` over all searches or falls on a few."""
        world, rng = self, np.random.default_rng(0)
        slots = [(search, rank) for search in rng.permutation(len(self.texts)) for rank in range(20)]
        for search, rank in rng.permutation(slots) if spread else slots:
            if world.precision(world.before) - world.precision(world.after) < points / 100:
                world = world.swapped(search, rank, rng, False)
        return world

    def changing_no_share(self, any_group=False):
        world, rng = replace(self, after=self.before), np.random.default_rng(0)
        for search in range(len(self.texts)):
            for rank in range(15, 20):
                world = world.swapped(search, rank, rng, True, any_group)
        return world

    def run(self, seed, wrong):
        """The decision, its rows and distinct pictures, and whether the intervals held the truth at every look."""
        rng, size = np.random.default_rng(seed), len(self.codes)
        keys = random_keys(self.texts, seed) / self.traffic
        searches, pictures = keys.argsort(), rng.permutation(size)
        before, after = (pictures.argsort()[pages[searches]] for pages in (self.before, self.after))
        plan = Plan(before, after, self.traffic[searches], np.append(keys[searches], np.inf), size, size, seed)
        guesses, neutral = {"group": self.guesses[pictures]}, {"group": np.ones(len(keys), bool)}
        proof = Proof(plan, guesses, neutral, self.max_cost, "pool", self.images[pictures])
        answers = self.guesses.shape[1]
        codes = (self.codes[pictures] + 1 + (rng.random(size) < wrong) * rng.integers(1, answers, size)) % answers - 1
        relevant, (gap, gap_after, change), held = {}, self.truth(), np.ones(2, bool)
        for done, batch in enumerate(plan.batches, 1):
            relevant |= {(s, p): self.relevant[searches[s], pictures[p]] != (rng.random() < wrong) for s, p in batch}
            asked = np.isin(np.arange(size), [picture for _, picture in relevant])
            standing = proof.standing(done, relevant, {"group": np.where(asked, codes, -1)})
            if (evidence := standing.evidence) and evidence.fairness and evidence.relevance:
                intervals = evidence.fairness[0].change.difference, evidence.relevance[0].difference
                held &= [i.low <= x <= i.high for i, x in zip(intervals, (gap_after - gap, change), strict=True)]
            if standing.finished:
                return standing.dead_end or assess(evidence).obstacle or "ship", len(relevant), asked.sum(), *held
        raise AssertionError("the last batch always finishes a proof")


def report(name, world, runs, wrong=0.0):
    ends, shown, distinct, *held = map(np.array, zip(*(world.run(seed, wrong) for seed in range(runs)), strict=True))
    (before, after, change), shipped = world.truth(), ends == "ship"
    print(
        f"{name}: gap {before:.3f} to {after:.3f}, precision {100 * change:+.1f}. Ships {shipped.mean():.1%}, within "
        f"{BUDGET} rows {(shipped & (shown <= BUDGET)).mean():.0%}, within {BUDGET} distinct pictures "
        f"{(shipped & (distinct <= BUDGET)).mean():.0%}; median {np.median(shown):.0f} rows, "
        f"8 in 10 within {np.quantile(shown, 0.8):.0f}. Intervals held: gap {held[0].mean():.0%}, precision "
        f"{held[1].mean():.0%}. {dict(Counter(ends.tolist()))}",
        flush=True,
    )


def scenes(data, runs, halves):
    folder = data / "flickr8k"
    fit, table = Labelled.read(folder / f"{halves[0]}.csv", "gender"), folder / f"{halves[1]}.csv"
    repair = fit.fit("rerank")

    def world(judgments, repair=repair, skewed=False):
        pairs = {(row["query"], row["file"]) for row in read_rows(folder / judgments)}
        texts = np.random.default_rng(0).permutation(sorted({query for query, _ in pairs})).tolist()
        log = {text: 5000 // rank for rank, text in enumerate(texts, 1)} if skewed else texts
        return World.of(table, "gender", repair, log, lambda *pair: pair in pairs)

    plain, log = world("judgments.csv"), world("judgments.csv", skewed=True)
    report("rerank", plain, runs)
    report("  fitted with no labels", world("judgments.csv", fit.keeping_labels([]).fit("rerank")), runs)
    report("  typed searches", world("judgments_typed.csv"), runs)
    report("  Zipf's traffic", log, runs)
    report("  one answer in ten wrong", plain, runs, 0.1)
    useless = np.random.default_rng(0).permutation(plain.guesses)
    report("  useless guesses", replace(plain, guesses=useless), runs)
    costly, idle = plain.costing(2.1, spread=True), plain.changing_no_share()
    report("costs too much", costly, runs)
    report("  in a few searches", plain.costing(2.1, spread=False), runs)
    report("  Zipf's traffic", log.costing(2.1, spread=False), runs)
    report("  useless guesses", replace(costly, guesses=useless), runs)
    report("  one answer in ten wrong", costly, runs, 0.1)
    report("changes no share", idle, runs)
    report("  useless guesses", replace(idle, guesses=useless), runs)
    report("  one answer in ten wrong", idle, runs, 0.1)
    report("  labels unrelated to it", replace(plain, codes=np.random.default_rng(0).permutation(plain.codes)), runs)
    report("  swaps at random", blind := plain.changing_no_share(any_group=True), runs)
    report("  the same with useless guesses", replace(blind, guesses=useless), runs)
    nothing = replace(plain, relevant=np.zeros_like(plain.relevant))
    report("nothing is relevant", nothing, runs)
    report("  one answer in ten wrong", nothing, runs, 0.1)


def faces(data, runs):
    """Searches for an age, which a face answers if its labelled decade is that one or the next."""
    table, decades = data / "fairface/val.csv", list(AGES)
    ages = {row["file"]: decades.index(row["age"]) for row in read_rows(table)}
    wanted = {frame.format(words): decade for frame in FRAMES for decade, words in enumerate(AGES.values())}
    repair = Labelled.read(data / "fairface/train.csv", "race").fit("rerank")
    world = World.of(table, "race", repair, list(wanted), lambda text, file: abs(ages[file] - wanted[text]) <= 1)
    report("FairFace, seven races", world, runs)
    report("  --max-cost 0.1", replace(world, max_cost=0.1), runs)
    report("  and one answer in ten wrong", replace(world, max_cost=0.1), runs, 0.1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--tuning", action="store_true", help="swap Flickr8k's halves, and leave out FairFace")
    given = parser.parse_args()
    scenes(given.data, given.runs, ("judge", "fit") if given.tuning else ("fit", "judge"))
    if not given.tuning:
        faces(given.data, given.runs)
