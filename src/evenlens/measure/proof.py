"""Where a proof stands: what the answered batches show, and how many more it will take."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evenlens.measure.decision import assess
from evenlens.metrics.predictability import beats_chance, predictability
from evenlens.metrics.proof.figures import Means, Shift, gap_means, precision_means
from evenlens.metrics.proof.plan import USUAL_ROWS, Plan, Row
from evenlens.metrics.significance import LEVEL
from evenlens.results.audit import FIRST_PAGE
from evenlens.results.decision import FEWEST_CHANGED, TELLING, Change, Evidence, Fairness
from evenlens.results.keys import Key

_WORTH_REPAIRING = 0.03  # a gap beyond chance that must be ruled out before there is said to be nothing to repair
_PATIENCE = 3  # batches in which a group must show

DeadEnd = Literal["few changed", "nothing relevant", "no people", "stray labels", "exhausted"]


@dataclass(frozen=True)
class Standing:
    """The `evidence` after `done` batches. It is expected to decide after `expected` of them, or None if never.

    At a `dead_end`, more answers would not help. A `guessed` expectation is what proofs usually take.
    """

    done: int
    evidence: Evidence | None
    expected: int | None
    dead_end: DeadEnd | None = None
    guessed: bool = False

    @property
    def finished(self) -> bool:
        return self.dead_end is not None or self.expected == self.done


@dataclass(frozen=True, eq=False)
class Proof:
    """A plan, and by attribute each picture's `guesses` and which searches are `neutral`: ask for no group of it."""

    plan: Plan
    guesses: Mapping[str, np.ndarray]
    neutral: Mapping[str, np.ndarray]
    max_cost: float
    target: str
    vectors: np.ndarray

    def standing(self, done: int, relevant: Mapping[Row, bool], codes: Mapping[str, np.ndarray]) -> Standing:
        """`relevant` and the pictures' `codes` must answer the first `done` batches. No other answer is read."""
        plan = self.plan
        if not len(plan.traffic) or plan.effective_changed(len(plan.traffic)) < FEWEST_CHANGED:
            return Standing(0, None, None, "few changed")
        usual = max(1, sum(rows <= USUAL_ROWS for rows in plan.rows))
        if not done:
            return Standing(0, None, usual, guessed=True)
        look, uniform = plan.looks[done - 1], self.target == "uniform"
        gaps = {
            name: means
            for name, guesses in self.guesses.items()
            if (means := gap_means(plan, look, codes[name], guesses, self.neutral[name], uniform=uniform))
        }
        precision = self._precision(done - 1, relevant)
        now = self._evidence(gaps, precision, done - 1)
        if assess(now).gain in (None, "no skew") and (stray := [name for name in gaps if self._is_stray(codes[name])]):
            marked = (replace(one, uninformative=one.change.key.subject in stray) for one in now.fairness)
            now = replace(now, fairness=tuple(marked))
            return (
                Standing(done, now, usual, guessed=True) if done < usual else Standing(done, now, None, "stray labels")
            )
        prices = set()
        for expected in range(done, len(plan.looks) + 1):
            verdict = assess(now if expected == done else self._evidence(gaps, precision, expected - 1))
            if verdict.decision != "unknown":
                return Standing(done, now, expected, None if expected == done else self._dead_end(done, now))
            prices.add(verdict.price)
        # Once every search is drawn, no answer can move the price.
        stuck = done == len(plan.looks) or (look.searches == len(plan.traffic) and prices == {"unsure cost"})
        dead_end = self._dead_end(done, now) or ("exhausted" if stuck else None)
        if done < usual - 1 and not dead_end:  # such early figures are too rough to give up hope on
            return Standing(done, now, usual, guessed=True)
        return Standing(done, now, None, dead_end)

    def _is_stray(self, codes: np.ndarray) -> bool:
        """Labels that do not belong to their pictures would show no skew, or a gain by luck."""
        area = predictability(self.vectors[codes >= 0], codes[codes >= 0])
        return area is not None and not beats_chance(area)

    def _precision(self, number: int, relevant: Mapping[Row, bool]) -> Means | None:
        plan, look = self.plan, self.plan.looks[number]
        if not plan.changed[: look.searches].any():
            return None
        before, after = (
            np.array([[relevant.get((search, p), False) for p in page] for search, page in enumerate(pages)], float)
            for pages in (plan.before[: look.searches].tolist(), plan.after[: look.searches].tolist())
        )
        decoys = np.array([relevant[search, p] for p, search in enumerate(plan.decoys[: look.sampled].tolist())])
        return precision_means(plan, look, before, after, decoys)

    def _evidence(self, gaps: Mapping[str, Means], precision: Means | None, number: int) -> Evidence:
        """A gain in any attribute ships a repair, so they share the chance of a false one.

        The change carries the proof. Luck alone gives most of a first page's gap, and to show clearly that it lay
        beyond chance would take every page in full, so here the estimate of that is enough.
        """
        plan, level, fairness = self.plan, LEVEL / len(self.guesses), []
        for name, means in gaps.items():
            shift = means.shift(plan, number, level)
            fairness.append(
                Fairness(
                    _change(Key.of("share_gap", name, FIRST_PAGE), shift),
                    skewed=shift.excess.value > 0 or self.target == "uniform",
                    unsettled=shift.excess.high > _WORTH_REPAIRING,
                    k=FIRST_PAGE,
                )
            )
        key = Key.of(f"precision_at_{FIRST_PAGE}")
        return Evidence(
            fairness=tuple(fairness),
            relevance=(_change(key, precision.shift(plan, number)),) if precision else (),
            n_changed=plan.effective_changed(plan.looks[number].searches),
            max_cost=self.max_cost,
            target=self.target,
            unmeasured=tuple(name for name in self.guesses if name not in gaps),
        )

    def _dead_end(self, done: int, evidence: Evidence) -> DeadEnd | None:
        """Giving up early can only spare a "ship", so these tests need no allowance for repeated looks."""
        plan, start = self.plan, evidence.relevance[0].before if evidence.relevance else None
        if start and start.high < (start.chance or 0) + TELLING:
            return "nothing relevant"
        if not evidence.fairness and done >= min(_PATIENCE, len(plan.looks)):
            return "no people"
        return None


def _change(key: Key, shift: Shift) -> Change:
    return Change(key, shift.before, shift.after, shift.difference)
