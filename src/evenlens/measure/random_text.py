"""FairPIVARA's random text columns: the paper's figure, beside what the same transform does to each draw and task."""

from dataclasses import replace

import numpy as np

from evenlens.measure.measurement import Measurement
from evenlens.measure.pool import group_sizes
from evenlens.measure.scan import repaired_chunks, weighted_members
from evenlens.measure.study import Study
from evenlens.measure.tasks import score_tasks
from evenlens.measure.word_bias import WordBias
from evenlens.metrics.association import valence_direction
from evenlens.metrics.draws import Figure, generator
from evenlens.metrics.vectors import unit
from evenlens.repairs.affine import Affine
from evenlens.repairs.columns import deviation
from evenlens.repairs.methods.fairpivara import random_text_columns, random_text_side
from evenlens.repairs.repair import Repair
from evenlens.results.base import Estimate
from evenlens.results.fix import RandomText, RandomTextPairs

DRAWS = 1000
TASK_DRAWS = 20
RANDOM_TEXT_NOTE = (
    f'With random text columns, "after" is the first of {DRAWS:,} draws, and accuracy is averaged over the first '
    f"{TASK_DRAWS}. Image and text columns no longer correspond, so no repair is saved."
)


def measure_random_text(before: Measurement, repair: Repair) -> tuple[Repair, RandomText]:
    """The first draw as a repair to measure in full, and the figures over all draws."""
    study, image_side = before.study, repair.image_transform
    if not isinstance(image_side, Affine):
        raise TypeError("random text columns need a repair that removes image columns")

    def drawn(draw: int) -> Repair:
        text_side = random_text_side(image_side, _stream(study, draw))
        return replace(repair, settings=repair.settings | {"text_dims": "random"}, text_transform=text_side)

    scores = [score_tasks(study.tasks, drawn(draw), study.settings.seed)[1] for draw in range(TASK_DRAWS)]
    tasks = {
        key: _mean(np.array([draw[key].estimate.value for draw in scores]), study, first.estimate.chance)
        for key, first in scores[0].items()
    }
    sums = _sums(study, repair, image_side)
    pairs = tuple(
        _pairs(bias, sums[bias.attribute.name][:, :, study.word_sets.index(bias.words)], study)
        for bias in before.word_bias
    )
    return drawn(0), RandomText(DRAWS, pairs, tasks)


def _stream(study: Study, draw: int) -> np.random.Generator:
    return generator(study.settings.seed, "text columns", draw)


def _sums(study: Study, repair: Repair, image_side: Affine) -> dict[str, np.ndarray]:
    """By attribute: the weight, Σφ and Σφ² of each group, under each word list and draw."""
    kept = np.flatnonzero(image_side.scale)
    columns = (random_text_columns(image_side, _stream(study, draw)) for draw in range(DRAWS))
    lists = list(zip(study.words, study.word_sets, strict=True))
    directions = np.array(
        [[valence_direction(unit(texts.vectors[:, draw]), words.good) for texts, words in lists] for draw in columns]
    ).swapaxes(0, 1)
    sums = np.zeros((3, sum(len(a.groups) for a in study.pool.attributes), len(lists) * DRAWS))
    for places, block in repaired_chunks(study.pool, repair):
        phi = (block[:, kept] @ directions.reshape(-1, len(kept)).T).astype(np.float64)
        members = weighted_members(study.pool, places).T
        sums += [members @ phi**power for power in range(3)]
    ends = np.cumsum([len(attribute.groups) for attribute in study.pool.attributes])
    parts = np.split(sums.reshape(3, -1, len(lists), DRAWS), ends[:-1], axis=1)
    return {attribute.name: part for attribute, part in zip(study.pool.attributes, parts, strict=True)}


def _pairs(bias: WordBias, sums: np.ndarray, study: Study) -> RandomTextPairs:
    (mass, first, second), (x, y) = sums, np.triu_indices(sums.shape[1], 1)
    sizes = group_sizes(bias.attribute)[:, None]
    rows = sizes[x] + sizes[y]
    scale = rows / (mass[x] + mass[y])  # ddof counts rows, whatever the scale of their weights
    spread = deviation((first[x] + first[y]) * scale, (second[x] + second[y]) * scale, rows)
    d = (first[x] / mass[x] - first[y] / mass[y]) / spread
    return RandomTextPairs(
        bias.attribute.name,
        bias.words.name,
        before=bias.summary().mean_abs_pair_d.value,
        signed=float(np.abs(d.mean(axis=1)).mean()),
        per_draw=_mean(np.abs(d).mean(axis=0), study),
    )


def _mean(by_draw: np.ndarray, study: Study, chance: float | None = None) -> Estimate:
    """The interval covers the draws."""
    return Figure.mean(by_draw, generator(study.settings.seed, "draws")).estimate(chance, floor=0)
