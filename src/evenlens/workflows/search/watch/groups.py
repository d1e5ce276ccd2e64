"""How far each picture counts toward each group: by the repair's guesses, corrected by whatever labels there are.

These values are summed over pages. No picture's own is kept or shown.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.errors import InputError
from evenlens.measure.pool import Pool
from evenlens.measure.reorder import repair_codes
from evenlens.metrics.corrected import calibrated
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.fitted_pool import FittedPool, unlabelled_weight
from evenlens.repairs.fitting import FitAttribute, FitData
from evenlens.repairs.soft_groups import describe_pool, fit_soft_groups

_FEWEST_LABELS = 3  # of each of two groups; labels of one group alone would teach that everyone is of it


@dataclass(frozen=True, eq=False)
class Members:
    """One attribute over some pictures. `guesses` and `best` are (pictures, groups), and the same with no labels.

    `guessed` is the share of the shown people in `best` who have no label. `doubt` is the standard error that
    correcting their guesses from few labels adds to each group's share.
    """

    attribute: str
    groups: Sequence[str]
    target: np.ndarray
    guesses: np.ndarray
    best: np.ndarray
    labelled: int
    guessed: float
    doubt: np.ndarray


def label_codes(groups: Mapping[str, Sequence[str]], pool: Pool) -> dict[str, np.ndarray]:
    """By attribute, each place's index among these groups, or -1."""
    return {name: np.broadcast_to(-1, len(pool)) for name in groups} | repair_codes(groups, pool)


def stand_in_pool(
    groups: Mapping[str, Sequence[str]], sample: Pool, embedder: Embedder | None, lang: str
) -> FittedPool:
    """A probe and target shares from today's pool, for a repair whose file has none."""
    if not groups:
        raise InputError("This repair's file names no groups. Give labels, with --labels and --by.")
    if embedder is None:
        raise InputError("This repair's file has no sense of the groups, so watch needs its model. Give --model.")
    tuning, codes = load_tuning_texts(lang), label_codes(groups, sample)
    attributes = tuple(
        FitAttribute(name, tuple(names), codes[name], tuple(tuning.prompts_for(name, group) for group in names))
        for name, names in groups.items()
    )
    texts = {"encode": embedder.texts, "people": tuning.people, "things": tuning.things}
    data = FitData(images=sample.matrix(), attributes=attributes, words=np.zeros(0), good=np.zeros(0), **texts)  # type: ignore[arg-type]
    return describe_pool(data, fit_soft_groups(data))


def members(
    attribute: str, groups: Sequence[str], target: np.ndarray, guesses: np.ndarray, codes: np.ndarray, shown: np.ndarray
) -> Members:
    """`shown` indexes the pictures of the log. The labels of all the pictures serve to correct the guesses."""
    labelled, people = np.flatnonzero(codes >= 0), guesses.sum(axis=1, keepdims=True)
    if not len(labelled):
        return Members(attribute, groups, target, guesses, guesses, 0, 1.0, np.zeros(len(groups)))
    shares, truth = guesses / np.maximum(people, 1e-30), np.eye(len(groups), dtype=np.float32)[codes[labelled]]
    known, varied = codes[shown] >= 0, (truth.sum(axis=0) >= _FEWEST_LABELS).sum() > 1
    if varied:
        shares = calibrated(shares, labelled, codes[labelled]).astype(np.float32)
    weight = unlabelled_weight(known.sum(), known.sum() + people[shown[~known]].sum()) if varied else 1.0
    best = shares * people * np.float32(weight)
    best[labelled] = truth
    guessed = float(best[shown[~known]].sum() / max(best[shown].sum(), 1e-30))
    doubt = guessed * np.sqrt((np.square(truth - shares[labelled]).sum(axis=0) + 0.25) / len(labelled) ** 2)
    return Members(attribute, groups, target, guesses, best, int(known.sum()), guessed, doubt * varied)
