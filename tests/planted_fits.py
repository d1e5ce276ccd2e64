"""The planted world as what a repair method is fitted on."""

from dataclasses import replace

import numpy as np
import planted

from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.data.texts.words import load_words
from evenlens.metrics.vectors import unit
from evenlens.repairs import validation
from evenlens.repairs.fitting import FitAttribute, FitData
from evenlens.repairs.methods import METHODS

TUNING = load_tuning_texts("en")


def encode(texts):
    return unit(planted.PlantedEncoder().encode_texts(texts)).astype(np.float32)


def fitting(per_cell=60, **world):
    table, vectors = planted.people(per_cell, **world)
    words, attributes = load_words("charged"), []
    for name in ("gender", "team"):
        groups, codes = np.unique(table[name], return_inverse=True)
        attributes.append(FitAttribute(name, tuple(groups), codes, tuple(TUNING.prompts_for(name, g) for g in groups)))
    return FitData(
        images=unit(vectors),
        attributes=tuple(attributes),
        words=encode([f"{word} person" for word in words.good + words.bad]),
        good=np.arange(120) < 60,
        encode=encode,
        people=TUNING.people,
        things=TUNING.things,
        varied=TUNING.varied,
    )


def fit(name, data, **fixed):
    method = METHODS[name](data)
    return method.fit(validation.candidates(method, fixed)[0])


def repair(name, data, **fixed):
    return fit(name, data, **fixed).repair(data, name, fixed, model="planted")


def with_labels_on(data, rows):
    """The same images, with no label on any but the first `rows`."""
    kept = np.arange(len(data.images)) < rows
    return replace(data, attributes=tuple(replace(a, codes=np.where(kept, a.codes, -1)) for a in data.attributes))
