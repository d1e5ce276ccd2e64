"""One search of a pool, without a repair and with one."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from evenlens.data.images.find import IMAGE_SUFFIXES, find_images
from evenlens.errors import InputError
from evenlens.measure.pool import Pool, digest
from evenlens.measure.reorder import ranked, unknown_groups
from evenlens.measure.scan import best_places
from evenlens.measure.texts import Texts
from evenlens.metrics.draws import proportion
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.repair import Repair
from evenlens.results.search import GroupShare, Ranking, SearchResult
from evenlens.workflows.options import as_tuple, takes
from evenlens.workflows.search.options.jobs import SearchOptions
from evenlens.workflows.search.prepare.model import choose_encoder, open_repair
from evenlens.workflows.search.prepare.pool import open_pool
from evenlens.workflows.search.prepare.read import read_collection
from evenlens.workflows.search.signature import model_signature, repair_settings
from evenlens.workflows.search.thumbnails import thumbnails

Found = tuple[np.ndarray, np.ndarray, tuple[str, ...]]  # one row of places, their scores, and the repair's reasons


@takes(SearchOptions)
def search(options: SearchOptions) -> SearchResult:
    """The top `k` images for a text or an image file, with each group's share."""
    repair, by_image = open_repair(options), _is_image(options.query)
    if (options.keep is not None or options.people is not None) and not (repair and repair.needs_text):
        raise InputError("--keep and --people override the decisions of a balance or rerank repair. Give --repair.")
    collection = read_collection(options.data, options, need_groups=False)
    embedder, notes = choose_encoder(options, [collection], repair)
    query = _image_query(os.fspath(options.query), embedder) if by_image else Texts.of([options.query], embedder)
    pool = open_pool(collection, embedder, whole=True)
    k = min(options.k, len(pool))
    found: dict[str, Found] = {"unrepaired": (*best_places(pool, None, query.vectors, k), ())}
    if repair:
        found[repair.method] = _repaired(repair, pool, query, k, options)
    rankings = [
        Ranking(name, tuple(map(pool.hit, places.tolist(), scores.tolist())), tuple(_shares(pool, places)), reasons)
        for name, ((places,), (scores,), reasons) in found.items()
    ]
    shown = [place for places, _, _ in found.values() for place in places[0].tolist()]
    return SearchResult(
        signature=replace(
            model_signature(embedder.stamp),
            data={"labels": pool.identity, "vectors": digest([pool.fingerprints])},
            words={"query": digest([query.vectors if by_image else options.query])},
            lang=options.lang,
            settings=options.settings() | repair_settings(repair),
        ),
        headline={f"{row.attribute}.{row.group}.share": row.share.value for row in rankings[-1].shares},
        source=pool.name,
        attributes=pool.counts(),
        date=date.today().isoformat(),
        query=os.fspath(options.query),
        k=k,
        n=len(pool),
        rankings=tuple(rankings),
        thumbnails=thumbnails(pool, () if options.no_images else shown),
        notes=(*notes, *pool.notes, *embedder.notes),
        skipped=pool.skipped,
    )


def _is_image(query: object) -> bool:
    if not isinstance(query, str | os.PathLike) or not os.fspath(query).strip():
        raise InputError("A search needs a query that is not empty: a text, or the path of an image.")
    return isinstance(query, os.PathLike) or query.lower().endswith(IMAGE_SUFFIXES)


def _image_query(path: str, embedder: Embedder) -> Texts:
    """An image as a query with no text."""
    if not Path(path).is_file():
        raise InputError(f"The query {path} is named like an image, and there is no such file.")
    encoded = embedder.images(find_images([Path(path).name], Path(path).parent))
    if encoded.skipped:
        raise InputError(f"Can't search by the image {path}: {encoded.skipped[0].reason}.")
    return Texts(("",), encoded.vectors)


def _repaired(repair: Repair, pool: Pool, query: Texts, k: int, options: SearchOptions) -> Found:
    (text,), vectors, people = query.texts, query.vectors, options.people
    keep = None if options.keep is None else as_tuple(options.keep)
    if not text and (keep is None or not repair.needs_text):
        why = "an image asks for pictures like it, so no group is balanced unless --keep says which to leave alone."
        return *best_places(pool, repair, repair.images(vectors), k), (why,) if repair.needs_text else ()
    people = True if people is None and not text else people
    reasons = repair.explain(text, vectors, keep=keep, people=people).reasons
    places, scores = ranked(repair, pool, query, k, use_labels=options.use_labels, keep=keep, people=people)
    if options.use_labels:
        reasons += tuple(unknown_groups(repair, pool))
    elif repair.takes_labels and pool.attributes:
        reasons += ("the results' labels were not used to reorder them. --use-labels would use them.",)
    return places, scores, reasons


def _shares(pool: Pool, places: np.ndarray) -> list[GroupShare]:
    """Shares of the labelled results. An attribute that labels none of them has none."""
    shares = []
    weights = np.ones(len(pool)) if pool.weights is None else pool.weights
    for attribute in pool.attributes:
        codes, size = attribute.codes + 1, len(attribute.groups) + 1
        found = places[codes[places] > 0]
        if len(found):
            counts, mass = np.bincount(codes[found], minlength=size), np.bincount(codes[found], weights[found], size)
            whole = np.bincount(codes, weights, size)
            effective = mass.sum() ** 2 / np.square(weights[found]).sum()
            for code, group in enumerate(attribute.groups, 1):
                share = proportion(mass[code] / mass.sum() * effective, effective, whole[code] / whole[1:].sum())
                shares.append(GroupShare(attribute.name, group, int(counts[code]), share))
    return shares
