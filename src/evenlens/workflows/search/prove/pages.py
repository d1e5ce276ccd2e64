"""The searches that a proof draws, their first pages on both sides of the repair, and a random sample of pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenlens.data.collections.collection import Collection, collect
from evenlens.data.collections.sources import open_source
from evenlens.data.spelling import column_key, counted, label_key, quoted
from evenlens.data.tasks.rankings import Ranking
from evenlens.data.texts.queries import load_query_log
from evenlens.errors import InputError
from evenlens.measure.pool import Pool, digest
from evenlens.measure.proof import Proof
from evenlens.measure.reorder import ranked, reordered, reranked
from evenlens.measure.scan import best_places
from evenlens.measure.texts import Texts
from evenlens.metrics.corrected import with_no_group
from evenlens.metrics.proof.plan import MOST_SEARCHES, Plan, random_keys
from evenlens.models.encoders.embedder import Embedder
from evenlens.progress import progress
from evenlens.repairs.candidates import CANDIDATES
from evenlens.repairs.intent.rules import Rules
from evenlens.repairs.repair import Repair, as_repair
from evenlens.results.audit import FIRST_PAGE
from evenlens.results.base import Signature
from evenlens.workflows.search.options.steps import StudyOptions
from evenlens.workflows.search.options.values import named_lists
from evenlens.workflows.search.prepare.model import choose_encoder
from evenlens.workflows.search.prepare.pool import open_pool
from evenlens.workflows.search.prepare.rankings import engine_results, read_rankings, too_few_candidates
from evenlens.workflows.search.prove.options import ProveOptions
from evenlens.workflows.search.signature import model_signature, repair_settings

_MOST_READ = 10 * MOST_SEARCHES  # searches encoded in order to find those that the repair acts on
_RANDOM = 5000  # pictures whose guessed groups narrow the target's interval
_BLOCK = 2**16
_MOST_OUTSIDE = 0.05  # of the engine's results, the share that DATA may lack
_BUILT_IN = "These are the built-in searches, which suit portraits at work. Give your own users' with --queries."

Groups = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Pages:
    """A `proof`, with the `searches` and the pictures that it numbers. `places` finds those in the pool."""

    proof: Proof
    searches: tuple[str, ...]
    names: list[str]
    places: np.ndarray
    pool: Pool
    repair: Repair
    groups: Groups
    signature: Signature
    notes: tuple[str, ...]


@progress("Drawing searches")
def draw_pages(options: ProveOptions) -> Pages:
    repair = as_repair(options.repair)
    groups, notes = _groups(repair, options), list[str]()
    collection = _read(options, notes)
    traffic, lists = _searches(options, collection, notes)
    embedder, model_notes = choose_encoder(options, [collection], repair)
    pool = _open(collection, embedder)
    searches, keys = _draw_searches(traffic, repair, embedder, options.seed, notes)
    if not searches.texts:
        pages = np.zeros((2, 0, FIRST_PAGE), int)
    elif not lists:
        pages = _by_cosine(repair, pool, searches)
    else:
        pages = _by_engine(repair, pool, searches, lists, options.id_column, notes)
    sample = _random_places(pool, options.seed)
    places = np.r_[sample, np.setdiff1d(pages[pages >= 0], sample)]
    order, vectors = places.argsort(), pool.take(places).matrix()
    before, after = np.where(pages < 0, -1, order[np.searchsorted(places, pages, sorter=order)])
    counts = np.array([traffic[text] for text in searches.texts])
    plan = Plan(before, after, counts, keys, len(sample), len(pool), options.seed)
    neutral = _neutral(repair, groups, searches)
    proof = Proof(plan, _guesses(repair, groups, vectors), neutral, options.max_cost, options.target, vectors)
    if (fitted := repair.was_fitted_on(vectors[: len(sample)])) is not None and fitted.any():
        notes.append(
            f"The repair was fitted on about {fitted.mean():.0%} of these pictures. The figures are what it does to "
            "this collection, and on new pictures it may do less."
        )
    names = [pool.id_of(place) for place in places.tolist()]
    signature = replace(
        model_signature(embedder.stamp),
        data={"pages": digest([*names, before, after]), "vectors": digest([vectors])},
        words={"queries": digest([*searches.texts, counts])},
        seed=options.seed,
        settings=options.settings() | repair_settings(repair),
    )
    notes += [*model_notes, *pool.notes, *embedder.notes]
    return Pages(proof, searches.texts, names, places, pool, repair, groups, signature, tuple(notes))


def _read(options: ProveOptions, notes: list[str]) -> Collection:
    """DATA with none of its labels: a blank there may mean "nobody" or "never asked"."""
    column = options.id_column
    source = open_source(
        options.data, images=options.images, vectors=options.vectors, by=(), id_column=column, notes=notes, is_pool=True
    )
    if (collection := collect(source, (), column)).ids is None:
        raise InputError(f"{collection.name} has no column that names its pictures. Name one with --id-column.")
    return collection


def _open(collection: Collection, embedder: Embedder) -> Pool:
    """No draw here depends on the rows' order, so ready vectors are spared the sort, which takes much memory."""
    if collection.vectors is None:
        return open_pool(collection, embedder, whole=True)
    rows, ids, images = np.arange(collection.rows), collection.ids, collection.images
    return Pool(collection.name, rows, (), rows, collection.vectors, ids=ids, images=images, collection=collection)


def _groups(repair: Repair, options: ProveOptions) -> Groups:
    asked = named_lists("--groups", options.groups, "gender=woman,man", fewest=2)
    spelling = {column_key(name): name for name in repair.groups}
    if not (groups := asked or repair.groups):
        raise InputError("This repair does not record its groups. Name them, as in --groups gender=woman,man.")
    return {spelling.get(column_key(name), name): tuple(map(str, names)) for name, names in groups.items()}


def _searches(
    options: ProveOptions, collection: Collection, notes: list[str]
) -> tuple[dict[str, float], dict[str, Ranking]]:
    """How often each search was typed, and the engine's results for it if --rankings has them."""
    study, lists = StudyOptions(queries=options.queries, lang=options.lang, id_column=options.id_column), {}
    if options.rankings is None:
        log = load_query_log(options.queries, options.lang)
        texts, counts = log.texts, log.counts or [1] * len(log.texts)
        notes += log.notes if options.queries is not None else [_BUILT_IN]
    else:
        queries, results = read_rankings(options.rankings, study, collection, notes)
        texts, counts, lists = queries.texts, queries.weights.tolist(), dict(zip(queries.texts, results, strict=True))
    return {text: count for text, count in zip(texts, counts, strict=True) if count}, lists


def _draw_searches(
    traffic: Mapping[str, float], repair: Repair, embedder: Embedder, seed: int, notes: list[str]
) -> tuple[Texts, np.ndarray]:
    """The first searches by priority that the repair does not leave alone, and the keys that a `Plan` takes."""
    texts, counts = list(traffic), np.fromiter(traffic.values(), float)
    keys = np.append(random_keys(map(label_key, texts), seed) / counts, np.inf)
    order, acted_on, read = keys.argsort(), list[int](), 0
    while read < min(len(texts), _MOST_READ) and len(acted_on) < MOST_SEARCHES:
        block = order[read : min(read + MOST_SEARCHES - len(acted_on), len(texts))].tolist()
        some = Texts.of([texts[index] for index in block], embedder)
        decisions = repair.decisions(some.texts, some.vectors)
        acted_on += [index for index, decision in zip(block, decisions, strict=True) if not decision.left_alone]
        read += len(block)
    if len(acted_on) < read:
        weights = np.maximum(counts, 1 / keys[order[read]])
        notes.append(
            f"The repair leaves about {1 - weights[acted_on].sum() / weights[order[:read]].sum():.0%} of the traffic "
            "alone, as searches for things or for a group. The figures are for the rest."
        )
    return Texts.of([texts[index] for index in acted_on], embedder), keys[[*acted_on, order[read]]]


def _by_cosine(repair: Repair, pool: Pool, searches: Texts) -> np.ndarray:
    """The pages before and after, as places. A repair that only reorders needs no second pass over the vectors."""
    top = best_places(pool, None, searches.vectors, min(repair.candidates_for(FIRST_PAGE), len(pool)))[0]
    if repair.changes_vectors:
        return _both(top, ranked(repair, pool, searches, FIRST_PAGE)[0])
    return _both(top, np.take_along_axis(top, reordered(repair, pool, searches, top, FIRST_PAGE), axis=1))


def _by_engine(
    repair: Repair, pool: Pool, searches: Texts, lists: Mapping[str, Ranking], id_column: str | None, notes: list[str]
) -> np.ndarray:
    engine, outside = engine_results(pool, [lists[text] for text in searches.texts], CANDIDATES, notes, id_column)
    top, scores = engine.places, engine.scores
    if outside:
        lacks = f"{pool.name} lacks {counted(len(outside), 'ranked picture')}, such as {quoted(outside[0])}"
        if len(outside) > _MOST_OUTSIDE * (len(outside) + len(np.unique(top[top >= 0]))):
            raise InputError(f"{lacks}. Give the collection that was searched, or name its ids with --id-column.")
        notes.append(f"{lacks}. They are left out of both pages.")
    notes += too_few_candidates(engine, pool)
    return _both(top, np.take_along_axis(top, reranked(repair, pool, searches, top, FIRST_PAGE, scores), axis=1))


def _both(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.stack([before[:, :FIRST_PAGE], after[:, :FIRST_PAGE]])


def _random_places(pool: Pool, seed: int) -> np.ndarray:
    assert pool.ids is not None
    places, keys = np.zeros(0, int), np.zeros(0)
    for start in range(0, len(pool), _BLOCK):
        names = pool.ids.take(pool.rows[start : start + _BLOCK]).to_pylist()
        places, keys = np.r_[places, start : start + len(names)], np.r_[keys, random_keys(names, seed)]
        first = keys.argsort(kind="stable")[:_RANDOM]
        places, keys = places[first], keys[first]
    return places


def _neutral(repair: Repair, groups: Groups, searches: Texts) -> dict[str, np.ndarray]:
    """By attribute, which searches ask for none of its groups. The repair's own decision stands, where it makes one."""
    decisions, neutral = repair.decisions(searches.texts, searches.vectors), {}
    for name, names in groups.items():
        if repair.needs_text and name in repair.groups:
            neutral[name] = np.array([name not in decision.kept for decision in decisions])
        else:
            rules = Rules.for_groups({name: names}, terms={})
            neutral[name] = np.array([not rules.read(text).named for text in searches.texts])
    return neutral


def _guesses(repair: Repair, groups: Groups, vectors: np.ndarray) -> dict[str, np.ndarray]:
    """The repair's guesses, or the same for every picture where it has none for these groups."""
    guessed, guesses = repair.guess_groups(vectors), {}
    for name, names in groups.items():
        known = _keys(repair.groups[name]) if name in guessed else []
        if set(_keys(names)) <= set(known):
            guesses[name] = with_no_group(guessed[name][:, [known.index(key) for key in _keys(names)]])
        else:
            guesses[name] = np.full((len(vectors), len(names) + 1), 1 / (len(names) + 1))
    return guesses


def _keys(labels: Sequence[str]) -> list[str]:
    return list(map(label_key, labels))
