"""How today's pool differs from the one that a repair was fitted on."""

from dataclasses import dataclass

import numpy as np

from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.repair import Repair

_MOST_SHARE_GAP = 0.05
_MOST_SHIFT = 0.1  # the squared distance between the pools' means, over the variance within one
_MOST_STRAYS = 0.02
_STRAY_DEVIATIONS, _STRAY_NEARNESS = 6, 1 / 3
_Z = 3.3
_RIDGE = 0.05  # of the mean variance


@dataclass(frozen=True, eq=False)
class Drift:
    """By attribute, the guessed `shares` of today's pool, those `fitted` where known, and the groups that have `risen`.

    `strays` is the share of vectors that lie nowhere near the fitted ones, as another model's would. `shift` is how far
    the mean has moved, along `direction`. Both are 0 unless they are large enough to matter.
    """

    shares: list[np.ndarray]
    fitted: list[np.ndarray] | None
    risen: dict[int, int]
    strays: float
    shift: float
    direction: np.ndarray

    @property
    def foreign(self) -> bool:
        """Whether the vectors are so unlike the fitted ones that no guess or replay means anything."""
        return self.strays > 0.5


def measure_drift(repair: Repair, sense: FittedPool, sample: np.ndarray) -> Drift:
    """`sample` holds unit rows of today's pool. `sense` is the repair's fitted pool, or a stand-in for it."""
    guesses, mean = np.hstack(sense.probe(sample)), sample.mean(axis=0)
    mass = sense.by_attribute(guesses.mean(axis=0))
    shares, recorded = [part / part.sum() for part in mass], repair.pool or repair.fitted_rows
    if recorded is None:
        return Drift(shares, None, {}, 0.0, 0.0, np.zeros_like(mean))
    centre = recorded.centre
    rows = (
        float(sense.count)
        if repair.pool and sense.count
        else len(repair.fitted_rows.hashes)
        if repair.fitted_rows
        else 1
    )
    known = repair.pool and repair.pool.guessed
    earlier = sense.by_attribute(_guessed_at(centre, sample, guesses) if known is None else known)  # type: ignore[arg-type]
    fitted, risen = [part / part.sum() for part in earlier], {}
    for number, (now, then) in enumerate(zip(shares, fitted, strict=True)):
        people = np.array([len(sample) * mass[number].sum(), rows * earlier[number].sum()])
        surely = np.abs(now - then) > _Z * np.sqrt(then * (1 - then) * (1 / people).sum())
        if np.abs(now - then).sum() / 2 > _MOST_SHARE_GAP and surely.any():
            risen[number] = int((now - then).argmax())
    # An earlier repair may have been fitted on the labelled pictures alone, so those of people are compared too.
    means = (mean, np.average(sample, axis=0, weights=guesses.sum(axis=1) + 1e-30))
    distance = min(float(np.square(one - centre).sum()) for one in means) / max(1 - float(centre @ centre), 1e-9)
    shift, strays = distance - 2 * (1 / len(sample) + 1 / rows), _strays(sample, centre)
    return Drift(shares, fitted, risen, strays * (strays > _MOST_STRAYS), shift * (shift > _MOST_SHIFT), mean - centre)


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
