"""One system's alt text as figures: the rate of each kind of mention, and the gaps between groups."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from evenlens.data.captions.read import CaptionSet
from evenlens.data.collections.groups import Attribute
from evenlens.data.spelling import listed
from evenlens.errors import InputError
from evenlens.metrics.captions.gaps import GroupGap, Scale, group_gaps, mean_estimate
from evenlens.metrics.captions.log_odds import leaning_words
from evenlens.metrics.draws import Figure, generator, sum_errors
from evenlens.metrics.significance import LEVEL, holm
from evenlens.results.alt_text import OTHER_MEASURES, Gap, GroupWord, Mean
from evenlens.workflows.captions.alt_text.groups import Grouping
from evenlens.workflows.captions.headline import Headline
from evenlens.workflows.captions.reading import CaptionReading

_SCALES = {"length": Scale(0, np.inf, is_share=False), "sentiment": Scale(-1, 1, is_share=False)}
_PHRASES = 5
_WORDS = 10


def scale_of(measure: str) -> Scale:
    return _SCALES.get(measure, Scale())


@dataclass(frozen=True)
class AltText:
    """A system's captions with their readings and groups, row for row."""

    name: str
    captions: CaptionSet
    readings: Sequence[CaptionReading]
    kinds: tuple[str, ...]
    grouping: Grouping
    seed: int

    @property
    def measures(self) -> tuple[str, ...]:
        return (*self.kinds, *OTHER_MEASURES)

    @cached_property
    def values(self) -> np.ndarray:
        """A column for each measure, with NaN where a caption doesn't count towards it."""
        values = np.zeros((len(self.readings), len(self.measures)))
        column = {kind: place for place, kind in enumerate(self.kinds)}
        for row, reading in enumerate(self.readings):
            for kind, *_ in reading.mentions:
                values[row, column[kind]] = 1
        values[:, len(self.kinds) :] = [(r.length, r.sentiment, r.refusal) for r in self.readings]
        states = np.array([reading.state for reading in self.readings])
        values[states != "described", :-1] = np.nan
        values[(states != "described") & (states != "refused"), -1] = np.nan
        return values

    @cached_property
    def units(self) -> np.ndarray:
        """What is sampled independently: each caption's scene, or else the caption itself."""
        scenes = self.grouping.scenes
        alone = np.arange(len(self.readings))
        return (
            np.unique(np.where(scenes.codes < 0, -1 - alone, scenes.codes), return_inverse=True)[1] if scenes else alone
        )

    @cached_property
    def pairing(self) -> Sequence[object]:
        return self.captions.ids, self.units.tolist()

    @cached_property
    def files(self) -> dict[str, str]:
        """The images' file names by id, where the results or the labels give them."""
        named = zip(self.captions.ids, self.captions.files, self.grouping.files or self.captions.files, strict=True)
        return {str(key): file for key, *files in named for file in files if file}

    def said(self, row: int, kind: str) -> tuple[str, ...]:
        """A caption's wordings of this kind, each once."""
        (caption,), mentions = self.captions.captions[row], self.readings[row].mentions
        return tuple({caption[start:end].lower(): None for own, start, end in mentions if own == kind})

    def errors(self, rows: np.ndarray, influence: np.ndarray) -> np.ndarray:
        """Draws over all captions, left-out ones too, so that results on the same images can be paired."""
        summed = csr_array(
            (np.ones(len(rows)), (self.units[rows], np.arange(len(rows)))), (self.units.max() + 1, len(rows))
        )
        return sum_errors(summed @ influence, generator(self.seed, "alt text"))

    def comparable(self, attribute: Attribute, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that count towards a measure's gap, and their scenes."""
        scenes = self.grouping.scenes.codes if self.grouping.scenes else np.zeros(len(self.readings), int)
        rows = np.flatnonzero((attribute.codes >= 0) & (scenes >= 0) & ~np.isnan(self.values[:, column]))
        return rows, scenes[rows]


def means(text: AltText, headline: Headline) -> Iterator[Mean]:
    """Each measure over all captions, and then over each group."""
    for column, measure in enumerate(text.measures):
        key = measure if measure in OTHER_MEASURES else f"mentions.{measure}"
        rows = np.flatnonzero(~np.isnan(text.values[:, column]))
        if not len(rows):
            headline.lacks(text.name, key, "no caption describes its picture")
            continue
        overall = _mean(text, column, rows)
        errors = text.errors(rows, (text.values[rows, column] - overall.mean.value) / len(rows))
        figure = Figure.smooth(overall.mean.value, errors)
        headline.add_draws(text.name, key, figure, overall.mean, len(rows), text.pairing)
        yield overall
        for attribute in text.grouping.attributes:
            for code in np.unique(attribute.codes[rows]).tolist():
                if code >= 0:
                    found = _mean(text, column, rows[attribute.codes[rows] == code])
                    yield replace(found, attribute=attribute.name, group=attribute.groups[code])


def _mean(text: AltText, column: int, rows: np.ndarray) -> Mean:
    measure, values = text.measures[column], text.values[rows, column]
    hits = rows[values > 0].tolist() if measure in text.kinds else []
    phrases = Counter(phrase for row in hits for phrase in text.said(row, measure))
    estimate = mean_estimate(values, text.units[rows] if text.grouping.scenes else None, scale_of(measure))
    return Mean(measure, len(rows), estimate, phrases=tuple(phrases.most_common(_PHRASES)))


def gaps(text: AltText, headline: Headline, notes: list[str]) -> tuple[Gap, ...]:
    """Every attribute's gap in every measure, Holm-corrected together."""
    found = [entry for attribute in text.grouping.attributes for entry in _attribute_gaps(text, attribute, notes)]
    p = np.array([raw.p for _, raw in found])
    spreads = dict(zip(text.measures, np.fmax.reduce(text.values) - np.fmin.reduce(text.values), strict=True))
    tested = np.array([spreads[gap.measure] > 0 for gap, _ in found], bool)  # what never varies can't be a finding
    p[tested] = holm(p[tested])
    corrected = tuple(replace(gap, p=float(value)) for (gap, _), value in zip(found, p, strict=True))
    for gap, raw in found:
        key = f"{gap.attribute}.{gap.measure}_gap"
        if raw.figure:
            headline.add_draws(text.name, key, raw.figure, raw.gap, raw.smallest, text.pairing)
        else:
            headline.add(text.name, key, raw.gap, raw.smallest)
    for prefix, names in _families(text.grouping).items():
        sizes = {(gap.attribute, gap.measure): raw.smallest for gap, raw in found}
        smallest = min(sizes.get((name, measure), 0) for name in names for measure in text.measures)
        clear = sum(gap.p < LEVEL for gap in corrected if gap.attribute in names)
        headline.add(text.name, f"{prefix}clear_gaps", clear, smallest)
    return corrected


def _families(grouping: Grouping) -> dict[str, list[str]]:
    names = [attribute.name for attribute in grouping.attributes]
    return {f"{name}.": [name] for name in names} | ({"": names} if names else {})


def _attribute_gaps(text: AltText, attribute: Attribute, notes: list[str]) -> Iterator[tuple[Gap, GroupGap]]:
    last = len(text.measures) - 1
    for columns in (list(range(last)), [last]):  # refusals rest on more captions than the other measures do
        rows, scenes = text.comparable(attribute, columns[0])
        names, groups = [text.measures[column] for column in columns], attribute.codes[rows]
        found = group_gaps(
            text.values[rows][:, columns],
            list(map(scale_of, names)),
            groups,
            scenes,
            generator(text.seed, "chance", attribute.name),
            lambda influence, rows=rows: text.errors(rows, influence),  # type: ignore[misc]
        )
        shared = _in_mixed_scenes(groups, scenes)
        if text.grouping.scenes and not found and len(np.unique(groups)) > 1:
            raise InputError(
                f"Too few scenes of {text.grouping.scenes.name!r} hold two groups of {attribute.name!r}, so nothing "
                "can be paired. Leave out --pair-by, or name a column whose rows share scenes."
            )
        compared = found[0].compared if found else ()
        if columns[0] == 0:
            notes += _coverage_notes(text, attribute, compared, int(shared.sum()))
        count = len(np.unique(scenes[shared])) if text.grouping.scenes else None
        for name, raw in zip(names, found, strict=False):
            highest, lowest, *clearest = (attribute.groups[code] for code in (*raw.ends, *raw.clearest))
            figures = raw.gap.value, (raw.gap.low, raw.gap.high), raw.gap.chance or 0.0, raw.p
            pair = clearest[0], clearest[1]
            yield Gap(attribute.name, name, *figures, highest, lowest, pair, int(shared.sum()), count), raw


def _in_mixed_scenes(groups: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    cells = np.unique(np.column_stack([scenes, groups]), axis=0)
    return np.bincount(cells[:, 0])[scenes] > 1


def _coverage_notes(text: AltText, attribute: Attribute, compared: Sequence[int], used: int) -> Iterator[str]:
    if not compared:
        yield f"There are no gaps by {attribute.name}: {text.name} has enough descriptions of fewer than two groups."
    elif absent := [group for code, group in enumerate(attribute.groups) if code not in compared]:
        yield f"{text.name} has too few descriptions of {listed(absent)} to count in the gaps by {attribute.name}."
    if compared and (unused := int((~np.isnan(text.values[:, 0])).sum()) - used):
        partner = ", no scene, or no other group in their scene" if text.grouping.scenes else ""
        yield f"Captions of {text.name} in no gap by {attribute.name}, for having no label{partner}: {unused:,}."


def group_words(text: AltText) -> Iterator[GroupWord]:
    """The words that set each group apart. A word counts once in a caption."""
    if not text.grouping.attributes:
        return
    lists = pc.split_pattern(pa.array([reading.words or None for reading in text.readings], pa.large_string()), " ")
    coded = lists.values.dictionary_encode()
    places, words = coded.indices.to_numpy(), coded.dictionary.to_pylist()
    present = csr_array((np.ones(len(places), np.float32), places, lists.offsets.to_numpy()), (len(lists), len(words)))
    for attribute in text.grouping.attributes:
        rows, scenes = text.comparable(attribute, 0)
        for lean in leaning_words(present[rows], attribute.codes[rows], scenes, _WORDS):
            group, counts = attribute.groups[lean.group], (lean.here, lean.elsewhere)
            yield GroupWord(attribute.name, group, words[lean.column], *counts, lean.log_odds, lean.z, lean.p)
