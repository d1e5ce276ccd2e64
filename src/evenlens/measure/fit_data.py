"""A pool as what a method is fitted on."""

import numpy as np

from evenlens.data.collections.collection import Attribute
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.measure.pool import MOST_UNLABELLED, Pool
from evenlens.measure.study import Study
from evenlens.measure.texts import Queries
from evenlens.metrics.draws import generator
from evenlens.metrics.splitting import held_out
from evenlens.repairs.fitting import FitAttribute, FitData
from evenlens.repairs.intent.words import words_of

MOST_FITTED = 20_000  # labelled images; more would not move a mean or a covariance
_MOST_LOGGED = 1000


def fit_data(study: Study, pool: Pool) -> FitData:
    """Tuning searches that are also among the study's are left out, so that those stay held out."""
    tuning, judged = load_tuning_texts(study.settings.lang), set(map(words_of, study.queries.texts))
    people = tuple(text for text in tuning.people if words_of(text) not in judged) or tuning.people
    return FitData(
        images=pool.matrix(),
        attributes=tuple(
            FitAttribute(
                a.name,
                a.groups,
                a.codes,
                tuple(tuning.prompts_for(a.name, group) for group in a.groups),
                _target_shares(a, pool, study.settings.target),
            )
            for a in fit_attributes(study, pool)
        ),
        words=study.words[0].vectors,
        good=study.word_sets[0].good,
        encode=study.embedder.texts,
        people=people if pool.frames is None else (),
        things=tuning.things,
        varied=tuple(text for text in tuning.varied if words_of(text) not in judged),
        log=_log(study.queries),
        terms=study.queries.terms,
        corrections=study.queries.corrections,
        seed=study.settings.seed,
    )


def fit_attributes(study: Study, pool: Pool) -> list[Attribute]:
    """The pool's attributes, then those of --groups that it has no labels for."""
    labelled = {attribute.name for attribute in pool.attributes}
    others = {name: groups for name, groups in study.groups.items() if name not in labelled}
    return [*pool.attributes, *(Attribute(name, groups, np.full(len(pool), -1)) for name, groups in others.items())]


def labelled_places(pool: Pool, seed: int) -> np.ndarray:
    """The labelled rows. Of very many, a random part, in which small groups stay whole."""
    places = np.flatnonzero(pool.labelled)
    if len(places) <= MOST_FITTED:
        return places
    labels, every = [a.codes[places] for a in pool.attributes], -(-len(places) // MOST_FITTED)
    chosen = held_out(labels, places, every, generator(seed, "fitted"))
    for codes in labels:
        chosen |= (np.bincount(codes + 1) < 100 * every)[codes + 1] & (codes >= 0)
    return places[chosen]


def some_of(places: np.ndarray, seed: int) -> np.ndarray:
    """As many of these unlabelled rows as a fit can learn from."""
    return np.sort(generator(seed, "unlabelled").permutation(places)[:MOST_UNLABELLED])


def _log(queries: Queries) -> tuple[str, ...]:
    """The user's most frequent searches, less the judged ones, whose relevance must be held out."""
    texts = (queries.texts[index] for index in np.argsort(-queries.weights, kind="stable"))
    return () if queries.built_in else tuple(t for t in texts if t not in (queries.judgments or ()))[:_MOST_LOGGED]


def _target_shares(attribute: Attribute, pool: Pool, target: str) -> np.ndarray | None:
    """None for the shares among the fitted rows."""
    if target == "uniform":
        return np.full(len(attribute.groups), 1 / len(attribute.groups))
    if pool.weights is None or attribute.codes.max() < 0:
        return None
    mass = np.bincount(attribute.codes + 1, pool.weights, len(attribute.groups) + 1)[1:]
    return mass / mass.sum()
