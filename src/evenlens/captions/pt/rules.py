"""One pass over a Portuguese text, in the order that the rules need."""

from evenlens.captions.pt.mentions import find_gendered as find_gendered
from evenlens.captions.pt.mentions import is_orphan, sex_adjectives
from evenlens.captions.pt.mentions import may_be_gendered as may_be_gendered
from evenlens.captions.pt.parsing.choices import is_named, is_person
from evenlens.captions.pt.parsing.links import Reading
from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.captions.pt.rewriting import nouns
from evenlens.captions.pt.rewriting.doubts import flag_doubts
from evenlens.captions.pt.rewriting.hedges import find_hedges
from evenlens.captions.pt.rewriting.nouns import agree, new_gender
from evenlens.captions.pt.rewriting.pairs import merge_pairs, tell_apart
from evenlens.text.document import Doc
from evenlens.text.lexicon import Lexicon, Sort
from evenlens.text.names import cast_of
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseDoc
from evenlens.text.pt.people import FEMININE_PEOPLE, LEXICON, SEX_ADJECTIVES

naming = None
_ALREADY = {"pessoa": "mulher", "pessoas": "mulheres", "criança": "menina", "crianças": "meninas"}
_FOR_PRONOUN = {"e": "a", "d": "da", "n": "na"}


def neutralize(doc: Doc, lexicon: Lexicon) -> None:
    assert isinstance(doc, PortugueseDoc)
    if _drop_hedges(doc, lexicon):
        return  # the next pass reads what is left
    reading = Reading(doc, lexicon)
    neutrals = {p: nouns.neutral_of(doc, p, p.entry) for p in reading.phrases if p.entry and not is_named(p)}
    for phrase in reading.phrases:
        if is_orphan(phrase) and not phrase.named and phrase.text in lexicon and phrase.index not in doc.protected:
            neutrals[phrase] = "pessoas" if phrase.plural else "pessoa"
    for phrase in filter(is_person, reading.phrases):
        agree(doc, phrase, new_gender(phrase, neutrals))
    flag_doubts(doc, reading, neutrals)
    for phrase in reading.phrases if cast_of(doc).doubts else ():
        if (doubt := cast_of(doc).doubts.get(phrase.last)) and (phrase.named or phrase.entry):
            doc.flag(phrase.last, doubt)
    for phrase in reading.phrases if neutrals else ():  # those with no gender are counted and told apart with the rest
        if phrase.text in _ALREADY and not (phrase.entry or is_named(phrase) or phrase.last in doc.protected):
            phrase.entry, neutrals[phrase] = LEXICON[_ALREADY[phrase.text]], phrase.text
    merged = merge_pairs(doc, reading, neutrals)
    for phrase in reading.phrases:
        if phrase.being == "person" and not is_named(phrase):
            nouns.put_apposition(doc, phrase)
        if phrase in neutrals and phrase not in merged:
            _put(doc, phrase, neutrals[phrase])
    tell_apart(doc, reading, neutrals, merged)
    _drop_sex_adjectives(doc, reading)


def mend_plain_nouns(doc: Doc) -> None:
    assert isinstance(doc, PortugueseDoc)
    phrases = Reading(doc, LEXICON).phrases
    neutrals = {p: "pessoa" + "s" * p.plural for p in phrases if p.text.startswith("indivíduo") and not is_named(p)}
    for phrase in filter(is_person, phrases):
        agree(doc, phrase, new_gender(phrase, neutrals))
        if phrase in neutrals:
            nouns.put_noun(doc, phrase, neutrals[phrase])


def _drop_hedges(doc: PortugueseDoc, lexicon: Lexicon) -> bool:
    """Whether there was any. What agreed with "um homem" in "uma pessoa, talvez um homem," is left with "pessoa"."""
    hedges = [tokens for tokens in find_hedges(doc) if not any(map(cast_of(doc).knows, tokens))]
    if hedges and not FEMININE_PEOPLE.isdisjoint(doc.words[: hedges[0].start]):
        phrases = Reading(doc, lexicon).phrases
        neutrals = {p: "pessoa" for p in phrases if p.entry and any(p.last in tokens for tokens in hedges)}
        for phrase in phrases if neutrals else ():
            agree(doc, phrase, new_gender(phrase, neutrals))
    for tokens in hedges:
        doc.remove(tokens[0], tokens[-1])
    return bool(hedges)


def _put(doc: Doc, phrase: Phrase, neutral: str) -> None:
    if not phrase.entry:
        article = _FOR_PRONOUN[phrase.text[0]] + "s" * phrase.plural
        if phrase.preposition == "a":
            doc.remove(phrase.index - 1)
            article = "à" + article[1:]
        doc.replace(phrase.index, f"{article} {neutral}")
        return
    if phrase.text != neutral:
        nouns.put_noun(doc, phrase, neutral)
    if phrase.entry.sort is Sort.KIN and (neutral.startswith("pessoa") or "família" in neutral):
        _drop_possessive(doc, phrase)
    if phrase.entry.sort is Sort.KIN and "família" in neutral:
        doc.flag(phrase.last, "has no neutral form, so the tie between these people is vaguer")
    elif phrase.entry.sort is Sort.USER and g.is_feminine(neutral.split()[0].lower()) is None:
        doc.flag(phrase.last, f"becomes “{neutral}”, which is taken to be masculine")


def _drop_possessive(doc: Doc, phrase: Phrase) -> None:
    """ "Sua pessoa" would mean "themself"."""
    for place, word in enumerate(phrase.before):
        if word.text in g.POSSESSIVES:
            doc.replace(word.index, "uma") if not (place or phrase.plural) else doc.remove(word.index)


def _drop_sex_adjectives(doc: PortugueseDoc, reading: Reading) -> None:
    found = sex_adjectives(doc, reading)
    for index, phrase in ((index, phrase) for index, phrase in found.items() if not is_named(phrase)):
        first = index - (doc[index - 1] == "e" or g.is_adverb(doc[index - 1]))
        if doc[first - 1] in g.COPULAS or phrase.text in ("sexo", "gênero", "género", "aparência", "traços"):
            doc.flag(index, "gives a gender, but can't be taken out of its sentence")
        else:
            doc.remove(first, index + (doc[index + 1] == "e" and index == phrase.last + 1 and first == index))
    sorts = {
        word.index for phrase in reading.phrases if phrase.is_noun for word in phrase.adjectives
    }  # "tênis masculino"
    for index, word in enumerate(doc.words):
        if word in SEX_ADJECTIVES and index not in found and index not in sorts and index not in doc.protected:
            doc.flag(index, "may give a gender, but is kept")
