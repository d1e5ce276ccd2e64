"""FramedWord lists: read, and split into those to fit on and those to judge by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evenlens.data.spelling import label_key
from evenlens.data.texts.words import BUILT_IN_WORDS, WordList, load_words
from evenlens.errors import InputError
from evenlens.measure.texts import FEWEST_WORDS, FramedWord, WordSet
from evenlens.metrics.draws import generator
from evenlens.workflows.options import as_tuple


def read_word_sets(sources: Any, template: str | None, lang: str) -> tuple[WordSet, ...]:
    """The built-in lists, where none is named."""
    sets: list[WordSet] = []
    for source in as_tuple(sources) or BUILT_IN_WORDS:
        found = _word_set(load_words(source, lang), template)
        if found not in sets:
            taken = any(found.name == other.name for other in sets)
            sets.append(replace(found, name=f"{found.name} {len(sets) + 1}") if taken else found)
    return tuple(sets)


def split_words(
    sets: Sequence[WordSet], fitted: Sequence[WordSet], seed: int
) -> tuple[tuple[WordSet, ...], tuple[str, ...]]:
    """The words to fit on, then each list without them; and notes. With no `fitted`, half of each valence is fitted."""
    parts = fitted or [_half(one, seed) for one in sets]
    chosen = {label_key(word.word): word for part in parts for word in part.words}
    names = " + ".join(one.name for one in fitted or sets)
    words = tuple(sorted(chosen.values(), key=lambda word: (not word.good, word.word)))
    seen = WordSet(f"{names} (seen)", words, (fitted or sets)[0].template, seen=True)
    if not seen.usable:
        raise InputError(
            f"The word list {names} is too short to halve: that takes {2 * FEWEST_WORDS} good and as many bad words. "
            "Add words, or give the ones to fit on with --fit-words."
        )
    unseen = [replace(one.without(chosen), name=f"{one.name} (unseen)", seen=False) for one in sets]
    notes = tuple(
        f"The repair was fitted on nearly all of the list {words.name}, so that list has no unseen figures."
        for words, rest in zip(sets, unseen, strict=True)
        if not rest.usable
    )
    return (seen, *(rest for rest in unseen if rest.usable)), notes


def _word_set(listed: WordList, template: str | None) -> WordSet:
    frame = template or listed.template
    valences = ((True, listed.good), (False, listed.bad))
    words = (FramedWord(word, frame.replace("{}", word), good) for good, side in valences for word in sorted(side))
    return WordSet(listed.name, tuple(words), frame)


def _half(one: WordSet, seed: int) -> WordSet:
    rng = generator(seed, "words")
    places = [rng.permutation(np.flatnonzero(side))[: side.sum() // 2] for side in (one.good, ~one.good)]
    return replace(one, words=tuple(one.words[place] for place in np.concatenate(places)))
