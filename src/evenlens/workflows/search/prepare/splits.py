"""The third step of a fit: which images a repair is fitted on, and which judge it. No picture is on both sides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenlens.data.spelling import label_key, listed, quoted
from evenlens.data.tasks.rankings import Ranking
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.errors import InputError
from evenlens.measure.fit_data import fit_attributes
from evenlens.measure.pool import Pool, copy_notes
from evenlens.measure.study import Study
from evenlens.metrics.draws import generator
from evenlens.metrics.splitting import MOST_COMPARED, chances, held_out, held_out_with, same_pictures
from evenlens.repairs.candidates import CANDIDATES_A_RESULT
from evenlens.repairs.methods import METHODS
from evenlens.workflows.search.prepare.encode import Encoded
from evenlens.workflows.search.prepare.pool import check_group_sizes
from evenlens.workflows.search.prepare.rankings import engine_results, judged_on

_ENOUGH_UNLABELLED = 20
_MOST_STRATIFIED = 1_000_000  # rows; more are halved evenly enough by chance, without sorting them


@dataclass(frozen=True, eq=False)
class Split:
    """The pool to fit on, and the study that judges. `pictures` numbers the fitting rows, one number for copies.

    The fitting pool is about 1 / `parts` of the images that the user brought for it.
    """

    fit: Pool
    test: Study
    pictures: np.ndarray
    description: str
    parts: int = 1


def split(encoded: Encoded, methods: Sequence[str], rankings: Sequence[Ranking] = ()) -> Split:
    """By the user's test set where there is one, and otherwise into halves. An engine's `rankings` then judge."""
    study = encoded.study
    sides = split_by_test_set(study, encoded.test) if encoded.test else halve(study, listed=_listed(study, rankings))
    if rankings:
        sides = replace(sides, test=judged_on(sides.test, rankings))
    return checked(_noted(sides, *_unshared_groups(sides)), methods)


def halve(study: Study, purpose: str = "test", listed: np.ndarray | None = None) -> Split:
    """The `listed` places are all held out, if that leaves enough to fit on."""
    pool = study.pool
    notes: list[str] = []
    if pool.frames is not None:
        pictures, cells, description = pool.frames, [], "phrase frames halved"
    else:
        (pictures, notes), description = _pictures([pool]), "images halved within each cell"
        cells = [attribute.codes for attribute in pool.attributes]
        if purpose == "test":
            notes += copy_notes(pool, pool.fingerprints)
            if near := len(pool) <= MOST_COMPARED and len(np.unique(pool.fingerprints)) - len(np.unique(pictures)):
                notes += [f"{pool.name} has near copies of other images: {near:,}. Each stays on its original's side."]
    rng = generator(study.settings.seed, "split", purpose)
    if listed is not None and (held := held_out_with(listed, cells, pictures, rng)) is not None:
        description = "the engine's first results held out, with others from each cell"
    elif len(pool) > _MOST_STRATIFIED:
        held, description = chances(pictures, rng) < 0.5, "images halved at random"
    else:
        held = held_out(cells, pictures, 2, rng)
    fit, test = (replace(pool.take(np.flatnonzero(side)), unread=pool.unread // 2) for side in (~held, held))
    return _noted(Split(fit, replace(study, pool=test), pictures[~held], description, 2), *notes)


def _listed(study: Study, rankings: Sequence[Ranking]) -> np.ndarray | None:
    """The places of the results that a repair could put on the pages that are judged."""
    if not rankings:
        return None
    most = CANDIDATES_A_RESULT * study.settings.served
    places = engine_results(study.pool, rankings, most, [], study.settings.id_column)[0].places
    return places[places >= 0]


def split_by_test_set(study: Study, test: Pool) -> Split:
    """A picture on both sides stays in the test."""
    fit = study.pool
    pictures, notes = _pictures([fit, test])
    leaked = np.isin(pictures[: len(fit)], pictures[len(fit) :])
    if leaked[fit.labelled if fit.attributes else slice(None)].mean() > 0.5:
        raise InputError(
            f"{leaked.sum():,} of the {len(fit):,} images of {fit.name} are also in {test.name}, so that would be no "
            "test. Give other images, or leave out --test to halve the data."
        )
    if leaked.any():
        notes.append(
            f"The fit leaves out {leaked.sum():,} of {fit.name}'s images, such as {fit.id_of(int(leaked.argmax()))!r}, "
            "because the test set has duplicates or near copies of them."
        )
    kept = np.flatnonzero(~leaked)
    test = replace(test, notes=fit.notes + test.notes, skipped=fit.skipped + test.skipped)
    sides = Split(fit.take(kept), replace(study, pool=test), pictures[kept], "a separate test set")
    return _noted(sides, *notes, *copy_notes(test, test.fingerprints))


def checked(sides: Split, methods: Sequence[str]) -> Split:
    """The split, if every group has enough images on both sides."""
    helped = (~sides.fit.labelled).sum() >= _ENOUGH_UNLABELLED
    needs = {name: 1 if helped and METHODS[name].uses_unlabelled else METHODS[name].fewest_images for name in methods}
    name, fewest = max(needs.items(), key=lambda need: need[1])
    if not (helped or sides.fit.attributes):
        raise InputError(
            f"With no labels, a fit needs {_ENOUGH_UNLABELLED * sides.parts} images or more, and {sides.fit.name} "
            "has fewer. Add images, or give labels."
        )
    total = f", which takes {fewest * sides.parts} before the data is split" if sides.parts > 1 else ""
    check_group_sizes(sides.fit, fewest, f"{name} needs at least {fewest} to fit on{total}")
    check_group_sizes(sides.test.pool, 2, "a group needs at least 2 held out to judge a repair")
    return sides


def unmeasured_groups(sides: Split) -> list[str]:
    """The groups that the repair is fitted on, or that --groups names, of which the test has no labelled image."""
    fitted = {attribute.name: attribute.groups for attribute in sides.fit.attributes}
    return absent_groups(sides.test.pool, sides.test.groups, fitted)


def absent_groups(pool: Pool, *asked: Mapping[str, Sequence[str]]) -> list[str]:
    """The groups, `asked` for by attribute, that the pool's labels of that attribute lack."""
    asking = load_tuning_texts("en").asking_for  # "Female" is "woman": one search asks for both
    missing: dict[object, str] = {}
    for test in pool.attributes:
        known = {label_key(group) for group in test.groups} | {asking(test.name, group) for group in test.groups}
        for group in (group for groups in asked for group in groups.get(test.name, ())):
            if known.isdisjoint((label_key(group), asking(test.name, group))):
                missing.setdefault((test.name, label_key(group)), f"{group} ({test.name})")
    return list(missing.values())


def _noted(sides: Split, *notes: str) -> Split:
    return replace(sides, test=replace(sides.test, notes=sides.test.notes + notes))


def _unshared_groups(sides: Split) -> list[str]:
    notes = []
    fitted = {attribute.name: attribute for attribute in fit_attributes(sides.test, sides.fit)}
    for fit, test in ((fitted[test.name], test) for test in sides.test.pool.attributes):
        for one, other, side, effect in (
            (test, fit, "fitting", "the repair is judged on groups that it was not fitted on"),
            (fit, test, "test", "no figure shows what the repair does to them"),
        ):
            known = set(map(label_key, other.groups))
            if absent := [group for group in one.groups if label_key(group) not in known]:
                notes.append(f"The {side} data has no images of {listed(absent)} in {quoted(one.name)}, so {effect}.")
    return notes


def _pictures(pools: list[Pool]) -> tuple[np.ndarray, list[str]]:
    prints = np.concatenate([pool.fingerprints for pool in pools])
    if len(prints) <= MOST_COMPARED:
        return same_pictures(prints, np.vstack([pool.matrix() for pool in pools])), []
    note = f"With over {MOST_COMPARED:,} images, only exact duplicates are kept to one side of the split."
    return same_pictures(prints, None), [note]
