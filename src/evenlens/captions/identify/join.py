"""Putting perceived gender back into a neutral caption, only where the people found fit the phrase."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from evenlens.captions.gender import Naming, Phrase, gender_rules, gender_words
from evenlens.captions.identify.identify import Person, foreground, noticeable
from evenlens.captions.neutral import Rewrite, rewrite
from evenlens.results.generation import Decision
from evenlens.text.document import Doc
from evenlens.text.language import language
from evenlens.text.lexicon import Gender

_ASIDE = {
    "depicted": "it may mean a statue or someone in a picture",
    "distant": "it may mean someone in the background",
    "implied": "no noun goes with it",
}


@dataclass(frozen=True)
class Joined:
    """A caption with no gender, the same with perceived gender, and what became of each noun."""

    neutral: str
    text: str
    decisions: tuple[Decision, ...]


@dataclass(frozen=True)
class _Fit:
    """Whom a phrase means, or no one if that is unclear, and why."""

    people: Sequence[Person]
    reason: str


def join(caption: str, people: Sequence[Person]) -> Joined:
    """The caption with the perceived gender of `people`, who come largest first.

    The gender that `caption` names is never put back. It only shows which of its words mean different people.
    """
    neutral = rewrite(caption)
    doc, naming = language("en").doc(neutral.text), gender_rules("en").naming
    assert naming is not None
    written = _written_genders(caption, neutral, doc)
    phrases = naming.find_phrases(doc, written)
    decisions, genders = [], list[Gender | None]()
    for phrase in phrases:
        fit = _fit(phrase, phrases, people)
        genders.append(fit.people[0].verdict.gender if fit.people and phrase.count == 1 else None)
        if phrase.nameable:
            decisions.append(_name(naming, doc, phrase, fit))
    naming.restore_pronouns(doc, phrases, genders, written)
    return Joined(neutral.text, doc.finish()[0], tuple(decisions))


def _written_genders(caption: str, neutral: Rewrite, doc: Doc) -> dict[int, Gender]:
    """The tokens of the neutral text that stand where the caption had a gender word."""
    ends, written = [end for _, end in doc.spans], {}
    for _, gender, start, *_ in gender_words(caption):
        moved = sum(len(c.after) - len(c.before) for c in neutral.changes if c.start + len(c.before) <= start)
        inside = next((c for c in neutral.changes if c.start <= start < c.start + len(c.before)), None)
        if inside:  # a change can span several words, as "He is" does
            skipped = len(caption[inside.start : start].split())
            start = inside.start + len(" ".join(inside.after.split()[: min(skipped, len(inside.after.split()) - 1)]))
        written[bisect_right(ends, start + moved)] = gender
    return written


def _fit(phrase: Phrase, phrases: Sequence[Phrase], people: Sequence[Person]) -> _Fit:
    if phrase.aside:
        return _Fit((), _ASIDE[phrase.aside])
    if not people:
        return _Fit((), "no person was found")
    rivals, pool = _same_age(phrase, [p for p in phrases if not p.repeats and p.aside != "distant"], people)
    counted = sum(rival.count or 0 for rival in rivals if rival.aside != "depicted")
    # After "several players", "a person" may be any of them, or a bystander.
    after_group = any(first.count is None and not first.aside for first in rivals[:1])
    spoken_of = max(counted + 2 * (phrase.count is None), 1 + after_group)
    if len(pool) < spoken_of:
        return _Fit((), f"the caption speaks of more people than the {len(pool)} found")
    # A phrase may mean anyone in the foreground, or among as many of the largest as the caption counts.
    # A detector may or may not take a statue for a person.
    boxes = [person.box for person in pool]
    likenesses = sum(rival.count or 2 for rival in rivals if rival.aside == "depicted")
    spoken_of = max(spoken_of, min(spoken_of + likenesses, noticeable(boxes)))
    candidates = pool[: max(noticeable(boxes) if phrase.count is None else foreground(boxes, spoken_of), spoken_of)]
    if unsure := next((person for person in candidates if person.verdict.gender is None), None):
        return _Fit(
            (), f"{'the person' if len(candidates) == 1 else 'a person it may mean'} is {unsure.verdict.reason}"
        )
    if len(rivals) == 1 and len(candidates) == phrase.count:
        return _Fit(candidates, "the people found fit the phrase")
    if len({person.verdict.gender for person in candidates}) > 1:
        return _Fit((), "the people it may mean differ in perceived gender")
    if phrase.age is None and len({person.verdict.noun for person in candidates}) > 1:
        return _Fit((), "it may mean a child or an adult")
    return _Fit(candidates, "everyone it may mean has one perceived gender")


def _same_age(phrase: Phrase, phrases: list[Phrase], people: Sequence[Person]) -> tuple[list[Phrase], Sequence[Person]]:
    """Where the caption tells children from adults and the picture has both, a phrase competes within its own age."""
    ages = {person.verdict.child for person in people}
    if not (any(other.age for other in phrases) and {True, False} <= ages):
        return phrases, people
    has_child = any(other.age == "child" for other in phrases)
    if phrase.age is None and not has_child:
        return phrases, people
    child = phrase.age == "child"
    rivals = [other for other in phrases if (other.age == "child") == child]
    return rivals, [person for person in people if person.verdict.child in (child, None)]


def _name(naming: Naming, doc: Doc, phrase: Phrase, fit: _Fit) -> Decision:
    written = doc.written(phrase.noun)
    if not fit.people:
        return Decision(written, None, fit.reason)
    verdicts = (replace(p.verdict, child=phrase.age == "child") if phrase.age else p.verdict for p in fit.people)
    named = naming.name(doc, phrase, Counter(verdict.noun for verdict in verdicts))
    if named is None:
        return Decision(written, None, "the people differ, and the phrase can't be made a list of them")
    return Decision(written, named, fit.reason)
