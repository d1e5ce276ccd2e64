"""`captions score`: caption quality with intervals, and paired tests between systems."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np

from evenlens.captions.meteor import NoMeteor
from evenlens.captions.meteor import meteor as meteor_score
from evenlens.captions.neutral import neutralize
from evenlens.captions.subsets import in_subset
from evenlens.captions.tokens import Tokens, tokenize_all, tokenize_references
from evenlens.data.captions.layouts import STATUSES
from evenlens.data.captions.read import CaptionSet
from evenlens.data.spelling import counted
from evenlens.data.tables.join import find_rows
from evenlens.errors import InputError
from evenlens.metrics.captions.quality import Score, quality, score_difference
from evenlens.metrics.draws import generator
from evenlens.results.base import Signature
from evenlens.results.captions import CaptionScores, Difference, SystemScores
from evenlens.text.language import language
from evenlens.text.lexicon import digest
from evenlens.workflows.captions.headline import Headline, corrected
from evenlens.workflows.captions.inputs import (
    System,
    collector_paused,
    data_hashes,
    in_split,
    join,
    language_notes,
    load_references,
    read_systems,
)
from evenlens.workflows.captions.options import ScoreOptions
from evenlens.workflows.options import takes

MEASURES = ("bleu1", "bleu2", "bleu3", "bleu4", "meteor", "rouge_l", "cider")
FEW_IMAGES = 200


@dataclass
class _Scorer:
    references: dict[int, tuple[Tokens, ...]]
    edit: Callable[[str], str]
    meteor: bool
    notes: list[str] = field(default_factory=list)
    _whole: dict[str, dict[str, Score]] = field(default_factory=dict)

    def scores(self, system: System) -> dict[str, Score]:
        if system.name not in self._whole:
            tokens = self._tokens(system, system.rows)
            self._whole[system.name] = quality(*tokens) | self._meteor(*tokens)
        return self._whole[system.name]

    def scores_on(self, system: System, rows: np.ndarray) -> dict[str, Score]:
        """On some of the system's images. CIDEr's document frequencies change with them, so it starts again."""
        whole = self.scores(system)
        if len(rows) == len(system.rows):
            return whole
        places = np.searchsorted(system.rows, rows)
        return {name: score.take(places) for name, score in whole.items()} | quality(*self._tokens(system, rows))

    def _tokens(self, system: System, rows: np.ndarray) -> tuple[list[Tokens], list[tuple[Tokens, ...]]]:
        return tokenize_all(map(self.edit, system.on(rows))), [self.references[row] for row in rows.tolist()]

    def _meteor(self, candidates: list[Tokens], references: list[tuple[Tokens, ...]]) -> dict[str, Score]:
        try:
            return {"meteor": meteor_score(candidates, references)} if self.meteor else {}
        except NoMeteor as reason:
            self.meteor = False
            self.notes.append(str(reason))
            return {}


@takes(ScoreOptions)
@collector_paused()
def score_captions(options: ScoreOptions) -> CaptionScores:
    """Score systems' captions as the COCO evaluation does, each on the images that it has.

    `results` is a file, a list of files, or a mapping from names to files; records and data frames serve as files.
    """
    subset, neutral, split, seed = options.subset, options.neutral, options.split, options.seed
    sources = read_systems(options)
    if not sources:
        raise InputError("There is nothing to score. Give at least one file of results.")
    truth = load_references(options, sources)
    notes = [note for one in (truth, *sources.values()) for note in one.notes_with_columns]
    if subset or neutral:  # the subsets' words are the paper's, which are English
        notes += language_notes("en" if subset else options.lang, truth, *sources.values())
    wanted = _wanted(truth, subset, split)
    chosen = " ".join(filter(None, ("the", split, subset, "images of", truth.name)))
    systems = [join(name, one, find_rows(one.ids, one.name, truth), wanted, chosen) for name, one in sources.items()]

    edit: Callable[[str], str] = partial(neutralize, lang=options.lang) if neutral else str
    scorer = _Scorer(_reference_tokens(truth, systems, edit), edit, options.meteor)
    headline = Headline(len(systems) > 1, seed)
    scored = tuple(_system_scores(system, scorer.scores(system), truth, headline) for system in systems)
    comparisons = corrected(list(_compare(systems, scorer)))
    signature = Signature(
        data=data_hashes(truth, split, sources),
        words={"gender": digest(language(options.lang).lexicon)} if neutral else {},
        split=split,
        lang=None if options.lang == "en" else options.lang,
        seed=seed,
        settings=options.settings() | {"subset": subset, "neutral": neutral, "meteor": scorer.meteor},
    )
    return CaptionScores(
        signature=signature,
        notes=(*notes, *_notes(systems, truth), *scorer.notes),
        references=truth.name,
        subset=subset,
        neutral=neutral,
        systems=scored,
        comparisons=comparisons,
        **headline.fields(),
    )


def _wanted(references: CaptionSet, subset: str | None, split: str | None) -> np.ndarray:
    wanted = in_split(references, split)
    if subset is not None:
        wanted &= [in_subset(subset, captions) for captions in references.captions]
        if not wanted.any():
            raise InputError(f"No image of {references.name} is in the {subset} subset. Choose another, or none.")
    return wanted


def _reference_tokens(
    truth: CaptionSet, systems: Sequence[System], edit: Callable[[str], str]
) -> dict[int, tuple[Tokens, ...]]:
    rows = np.unique(np.concatenate([system.rows for system in systems])).tolist()
    texts = [tuple(map(edit, truth.captions[row])) for row in rows]
    return dict(zip(rows, tokenize_references(texts), strict=True))


def _system_scores(system: System, scores: dict[str, Score], truth: CaptionSet, headline: Headline) -> SystemScores:
    intervals, images = {}, [truth.ids[row] for row in system.rows.tolist()]
    for name in filter(scores.__contains__, MEASURES):
        headline.add(system.name, name, scores[name].value, len(images))
        if len(images) > 1:
            figure = scores[name].figure(generator(headline.seed, "score"))
            estimate = figure.estimate(floor=0, ceiling=scores[name].ceiling)
            headline.add_draws(system.name, name, figure, estimate, len(images), images)
            intervals[name] = (estimate.low, estimate.high)
    values = {name: scores[name].value if name in scores else None for name in MEASURES}
    return SystemScores(system.name, system.coverage, values, intervals)


def _compare(systems: Sequence[System], scorer: _Scorer) -> Iterator[Difference]:
    for first, second in combinations(systems, 2):
        rows = np.intersect1d(first.rows, second.rows)
        if len(rows) < 2:
            scorer.notes.append(f"{first.name} and {second.name} share too few images to be compared.")
            continue
        sides = scorer.scores_on(first, rows), scorer.scores_on(second, rows)
        for name in (name for name in MEASURES if name in sides[0] and name in sides[1]):
            yield Difference(
                first.name, second.name, name, len(rows), *score_difference(sides[0][name], sides[1][name])
            )


def _notes(systems: Sequence[System], truth: CaptionSet) -> Iterator[str]:
    if len({system.rows.tobytes() for system in systems}) > 1:
        yield (
            "The systems captioned different images, so their scores can't be compared directly. "
            "The paired differences use only the images that both systems have."
        )
    if (fewest := min(system.coverage.n for system in systems)) < FEW_IMAGES:
        yield (
            f"Warning: CIDEr's document frequencies come from only {counted(fewest, 'image')}, too few to "
            f"mean much (use {FEW_IMAGES} or more). Don't set it beside a CIDEr from other images."
        )
    if fewest == 1:
        yield "A score on one image has no interval."
    for system in systems:
        statuses = Counter(system.results.statuses[place] for place in system.places.tolist())
        if marked := [f"{statuses[status]:,} {status}" for status in STATUSES if statuses[status]]:
            yield f"Captions of {system.name} that are marked as faulty were scored as written: {', '.join(marked)}."
    if all(len(texts) == 1 for texts in truth.captions):
        yield f"{truth.name} has one reference for each image. Published scores use about five, and are higher for it."
