"""Flags for what a rewrite may have got wrong, or missed."""

from evenlens.captions.pt.mentions import may_be_a_job
from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.choices import is_named
from evenlens.captions.pt.parsing.links import Reading
from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.captions.pt.rewriting.nouns import Neutrals, new_gender
from evenlens.text.lexicon import Sort
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseDoc
from evenlens.text.pt.people import FEMININE_PEOPLE, IF_ACTING, LEXICON

_UNLISTED = "may give a person's gender, but has no known neutral form"
_LONG_SIGN = 6  # words


def flag_doubts(doc: PortugueseDoc, reading: Reading, neutrals: Neutrals) -> None:
    for item, chosen, rival in reading.doubts:
        changes = [new_gender(phrase, neutrals) not in (None, phrase.feminine) for phrase in (chosen, rival)]
        if changes[0] != changes[1] and (isinstance(item, Phrase) or g.is_feminine(item.text) is not None):
            ends = ((phrase.referent.index, phrase.referent.last) for phrase in (chosen, rival))
            names = (doc.text[doc.spans[first][0] : doc.spans[last][1]] for first, last in ends)
            doc.flag(item.index, "is taken to speak of “{}”, but may speak of “{}”".format(*names), item.last)
    for sign in doc.signs:
        unmarked = doc.written(sign[0]).islower() or len(sign) > _LONG_SIGN
        if unmarked and any(doc[index] in LEXICON for index in sign):
            doc.flag(sign[0], "is taken for words in the picture, and kept", sign[-1])
    owned = {word for phrase in reading.phrases for word in phrase.adjectives}
    # A feminine adjective with no noun of its own agrees with "pessoa" or "criança", where there is one.
    feminine = bool(neutrals) or not FEMININE_PEOPLE.isdisjoint(doc.words)
    for place, item in enumerate(reading.items):
        if isinstance(item, Phrase):
            reason = _about(item, reading, place)
        else:
            stray = (item.text in g.ANIMATE or item.text in g.LOOKS) and item not in owned
            stray &= item.text in g.ANIMATE or not isinstance(reading.at(place - 1, -1), Phrase)
            shows = stray and g.is_feminine(item.text) not in (None, feminine or None)
            reason = "may give a person's gender, but is kept" if shows else None
        if reason and item.last not in doc.protected:
            doc.flag(item.index, reason, item.last)


def _about(phrase: Phrase, reading: Reading, place: int) -> str | None:
    word = phrase.text
    if is_named(phrase) and not may_be_a_job(word):
        return None
    if phrase.entry:
        said = phrase.entry.singular == "pessoa" and reading.at(place - 1, -1).text in g.COPULAS
        guess = said and not phrase.preposition and reading.at(place + 1).tag is not tags.ADJECTIVE
        return "may be a guess at gender, so its sentence may now say little" if guess else None
    if phrase.being == "person" and not phrase.named:
        return None
    if word in ("ele", "eles", "dele", "deles") and not phrase.antecedent:
        return "may speak of a person, but is kept"
    if "-" in word and any(part in LEXICON and LEXICON[part].sort is Sort.PLAIN for part in word.split("-")):
        return _UNLISTED
    if phrase.preposition and not phrase.before:
        return None
    if not (may_be_a_job(word) or word in IF_ACTING):  # any unlisted noun may be a person, by what it does
        acts = reading.at(place + 1).text in g.HUMAN_VERBS or any(one.text in g.POSTURES for one in phrase.adjectives)
        unlisted = phrase.is_noun and word and phrase.being == "thing" and word not in g.NOUNS and word not in LEXICON
        return _UNLISTED if acts and unlisted and phrase.before and not phrase.preposition and place == 0 else None
    after = reading.at(place + 1)
    acts = after.tag in (tags.VERB, tags.NONFINITE) and after.text not in g.COPULAS and not phrase.preposition
    acts |= any(adjective.text in g.ANIMATE for adjective in phrase.adjectives)
    related = any(before.text in g.POSSESSIVES for before in phrase.before) and word.endswith("s")
    return (
        _UNLISTED
        if acts or (may_be_a_job(word) and (related or (place == 0 and getattr(after, "preposition", "") != "de")))
        else None
    )
