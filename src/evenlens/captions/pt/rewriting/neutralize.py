"""One pass over a Portuguese text, in the order that the rules need."""

from evenlens.captions.pt.mentions import is_orphan, sex_adjectives, titles
from evenlens.captions.pt.parsing.adjectives import is_person
from evenlens.captions.pt.parsing.links import Reading
from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.captions.pt.rewriting import nouns
from evenlens.captions.pt.rewriting.agreement import agree, new_gender
from evenlens.captions.pt.rewriting.doubts import flag_doubts
from evenlens.captions.pt.rewriting.hedges import find_hedges
from evenlens.captions.pt.rewriting.pairs import merge_pairs, tell_apart
from evenlens.text.document import Sentence
from evenlens.text.lexicon import Kind, Lexicon, user_phrase
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseSentence
from evenlens.text.pt.people import FEMININE_PEOPLE, LEXICON, SEX_ADJECTIVES

_FOR_PRONOUN = {"e": "a", "d": "da", "n": "na"}


def neutralize(sentence: Sentence, lexicon: Lexicon) -> None:
    assert isinstance(sentence, PortugueseSentence)
    if _drop_hedges(sentence, lexicon) or (lexicon is not LEXICON and _put_user_phrases(sentence, lexicon)):
        return  # the next pass reads what is left
    reading, named = Reading(sentence, lexicon), titles(sentence)
    neutrals = {p: nouns.neutral_of(sentence, p, p.entry) for p in reading.phrases if p.entry and p.last not in named}
    for phrase in reading.phrases:
        if is_orphan(phrase) and phrase.text in lexicon and phrase.index not in sentence.protected:
            neutrals[phrase] = "pessoas" if phrase.plural else "pessoa"
    for phrase in filter(is_person, reading.phrases):
        agree(sentence, phrase, new_gender(phrase, neutrals))
    merged = merge_pairs(sentence, reading, neutrals)
    for phrase in reading.phrases:
        if phrase.being == "person":
            nouns.put_apposition(sentence, phrase)
        if phrase in neutrals and phrase not in merged:
            _put(sentence, phrase, neutrals[phrase])
    tell_apart(sentence, reading, neutrals, merged)
    _drop_sex_adjectives(sentence, reading)
    for index in named:
        sentence.flag(index, "gives a gender, but is kept as part of a name")
    flag_doubts(sentence, reading, neutrals)


def _drop_hedges(sentence: PortugueseSentence, lexicon: Lexicon) -> bool:
    """Whether there was any. What agreed with "um homem" in "uma pessoa, talvez um homem," is left with "pessoa"."""
    hedges = find_hedges(sentence)
    if hedges and not FEMININE_PEOPLE.isdisjoint(sentence.words[: hedges[0].start]):
        phrases = Reading(sentence, lexicon).phrases
        neutrals = {p: "pessoa" for p in phrases if p.entry and any(p.last in tokens for tokens in hedges)}
        for phrase in phrases if neutrals else ():
            agree(sentence, phrase, new_gender(phrase, neutrals))
    for tokens in hedges:
        sentence.remove(tokens[0], tokens[-1])
    return bool(hedges)


def _put_user_phrases(sentence: Sentence, lexicon: Lexicon) -> bool:
    """Replace the user's phrases of several words. Whether there was any."""
    found = [user_phrase(sentence, index, lexicon) for index in range(len(sentence)) if index not in sentence.protected]
    for match in filter(None, found):
        if not sentence.edited(match.first):
            sentence.remove(match.first, match.last)
            sentence.replace(match.first, match.entry.neutral)
            sentence.flag(match.first, "is rewritten, but the words that agree with it are not", match.last)
    return any(found)


def _put(sentence: Sentence, phrase: Phrase, neutral: str) -> None:
    if not phrase.entry:
        article = _FOR_PRONOUN[phrase.text[0]] + "s" * phrase.plural
        if phrase.preposition == "a":
            sentence.remove(phrase.index - 1)
            article = "à" + article[1:]
        sentence.replace(phrase.index, f"{article} {neutral}")
        return
    if phrase.text != neutral:
        nouns.put_noun(sentence, phrase, neutral)
    if phrase.entry.kind is Kind.KIN and (neutral.startswith("pessoa") or "família" in neutral):
        _drop_possessive(sentence, phrase)
    if (phrase.entry.kind is Kind.KIN and "família" in neutral) or neutral.startswith("pessoa respons"):
        sentence.flag(phrase.last, "has no neutral form, so the tie between these people is vaguer")
    elif phrase.entry.kind is Kind.USER and g.is_feminine(neutral.split()[0].lower()) is None:
        sentence.flag(phrase.last, f"becomes “{neutral}”, which is taken to be masculine")


def _drop_possessive(sentence: Sentence, phrase: Phrase) -> None:
    """ "Sua pessoa" would mean "themself"."""
    for place, word in enumerate(phrase.before):
        if word.text in g.POSSESSIVES:
            sentence.replace(word.index, "uma") if not (place or phrase.plural) else sentence.remove(word.index)


def _drop_sex_adjectives(sentence: PortugueseSentence, reading: Reading) -> None:
    found = sex_adjectives(sentence, reading)
    for index, phrase in found.items():
        first = index - (sentence[index - 1] == "e" or g.is_adverb(sentence[index - 1]))
        if sentence[first - 1] in g.COPULAS or phrase.text in ("sexo", "gênero", "género", "aparência", "traços"):
            sentence.flag(index, "gives a gender, but can't be taken out of its sentence")
        else:
            sentence.remove(first, index + (sentence[index + 1] == "e" and index == phrase.last + 1 and first == index))
    for index, word in enumerate(sentence.words):
        if word in SEX_ADJECTIVES and index not in found and index not in sentence.protected:
            sentence.flag(index, "may give a gender, but is kept")
