"""How today's pool differs from the one that a repair was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evenlens.metrics.skew.shares import share_gap
from evenlens.repairs.fitted_pool import FittedPool, unlabelled_weight
from evenlens.repairs.repair import Repair

_MOST_SHARE_GAP = 0.05
_MOST_SHIFT = 0.04  # the squared distance between the pools' means, over the variance within one
_MOST_STRAYS = 0.02
_STRAY_DEVIATIONS, _STRAY_NEARNESS = 6, 1 / 3
_Z = 3.3
_RIDGE = 0.05  # of the mean variance


class Rise(NamedTuple):
    """The group whose share of the pool has risen most. `labelled` shares are counted, and others guessed."""

    group: int
    then: float
    now: float
    labelled: bool


@dataclass(frozen=True, eq=False)
class Drift:
    """By attribute, the guessed `shares` of today's pool, those `fitted` where known, and any group that has `risen`.

    `strays` is the share of vectors that lie nowhere near the fitted ones, as another model's would, and `shift` how
    far the mean has moved. Both are 0 unless they are large enough to matter.
    """

    shares: list[np.ndarray]
    fitted: list[np.ndarray] | None
    risen: dict[int, Rise]
    strays: float
    shift: float

    @property
    def foreign(self) -> bool:
        """Whether the vectors are so unlike the fitted ones that no guess or replay means anything."""
        return self.strays > 0.5


def measure_drift(repair: Repair, sense: FittedPool, sample: np.ndarray, codes: Sequence[np.ndarray]) -> Drift:
    """`sample` holds unit rows of today's pool, and `codes` their labels. `sense` is the fitted pool, or a stand-in."""
    guesses, mean = np.hstack(sense.probe(sample)), sample.mean(axis=0)
    mass = sense.by_attribute(guesses.mean(axis=0))
    shares, centre = [part / part.sum() for part in mass], sense.centre
    if repair.pool and sense.count is not None and sense.guessed is not None:
        rows, earlier = float(sense.count), sense.by_attribute(sense.guessed)
    elif repair.fitted_rows:
        rows, centre = len(repair.fitted_rows.hashes), (repair.pool or repair.fitted_rows).centre
        earlier = sense.by_attribute(_guessed_at(centre, sample, guesses))
    else:
        return Drift(shares, None, {}, 0.0, 0.0)
    fitted, risen = [part / part.sum() for part in earlier], dict[int, Rise]()
    for number, target in enumerate(sense.by_attribute(sense.shares)):
        people = np.array([len(sample) * mass[number].sum(), rows * earlier[number].sum()])
        rise = _rise(fitted[number], shares[number], people, labelled=False)
        # Guesses understate a change. Labels on most people show it in full, if the target was the pool's own shares.
        counts = np.bincount(codes[number] + 1, minlength=len(target) + 1)[1:]
        pools_own = repair.pool and share_gap(fitted[number], target) < _MOST_SHARE_GAP / 2
        if pools_own and not unlabelled_weight(counts.sum(), people[0]):
            counted = people * counts.sum() / people[0]
            rise = _rise(target, counts / counts.sum(), counted, labelled=True) or rise
        risen |= {number: rise} if rise else {}
    # An earlier repair may have been fitted on the labelled pictures alone, so those of people are compared too.
    means = (mean, np.average(sample, axis=0, weights=guesses.sum(axis=1) + 1e-30))
    distance = min(float(np.square(one - centre).sum()) for one in means) / max(1 - float(centre @ centre), 1e-9)
    shift, strays = distance - 2 * (1 / len(sample) + 1 / rows), _strays(sample, centre)
    return Drift(shares, fitted, risen, strays * (strays > _MOST_STRAYS), shift * (shift > _MOST_SHIFT))


def _rise(then: np.ndarray, now: np.ndarray, people: np.ndarray, *, labelled: bool) -> Rise | None:
    surely, group = np.abs(now - then) > _Z * np.sqrt(then * (1 - then) * (1 / people).sum()), (now - then).argmax()
    moved = share_gap(now, then) > _MOST_SHARE_GAP and surely.any()
    return Rise(int(group), float(then[group]), float(now[group]), labelled) if moved else None


def _strays(sample: np.ndarray, centre: np.ndarray) -> float:
    """A model's vectors lie in a narrow cone around their mean, and another model's lie outside it."""
    nearness, usual = sample @ centre, float(centre @ centre)
    alike = nearness > _STRAY_NEARNESS * usual
    most = nearness[alike] if alike.mean() > 0.5 else nearness[~alike]
    return float((~alike & (nearness < usual - _STRAY_DEVIATIONS * most.std())).mean())


def _guessed_at(centre: np.ndarray, sample: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """The probe's mean over a pool of which only the `centre` was stored, by regressing its guesses on the vectors."""
    rows = sample - sample.mean(axis=0)
    scatter = (rows.T @ rows).astype(np.float64)
    ridge = (_RIDGE * np.trace(scatter) / len(scatter) + 1e-9) * np.eye(len(scatter))
    slopes = np.linalg.solve(scatter + ridge, rows.T @ guesses)
    return np.maximum(guesses.mean(axis=0) + (centre - sample.mean(axis=0)) @ slopes, 1e-4)
