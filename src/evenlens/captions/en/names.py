"""Gendered words that speak of no one: names, titles of works, verbs, and styles of things."""

from evenlens.captions.en.lexicon import LEXICON, TITLES
from evenlens.captions.en.set_phrases import in_set_phrase
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ADJECTIVES,
    ANY_PEOPLE,
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    NOUN_VERBS,
    NUMBERS,
    VERBS,
    VERBS_IN_S,
    ends_in_s,
    is_content,
    is_finite,
    is_gerund,
    is_participle,
    is_verb,
    with_plurals,
    words,
)
from evenlens.text.en.phrases import phrase_start
from evenlens.text.en.writing import BEARS_TEXT
from evenlens.text.lexicon import GenderWord, Kind

_STYLES = words("ballerina cowboy cowgirl duke emperor goddess hostess king monk prince princess queen")
_DESCRIBES = ADJECTIVES | FUNCTION_WORDS | frozenset(NUMBERS)
_NAMELESS = ANY_PEOPLE | _DESCRIBES | VERBS | NOUN_VERBS | words("tennis baseball soccer")
_LINKS = words("a an and at by for from in of on the to with & - 's '")
_WORKS = BEARS_TEXT | with_plurals(
    words("album artwork book comic copy dvd episode film game magazine movie musical novel painting print series song")
)


def is_no_one(sentence: Sentence, mention: GenderWord) -> bool:
    index = mention.last
    paired = (
        sentence[index - 1] == "and" and sentence[index - 2] in LEXICON and sentence[index + 1] in VERBS | NOUN_VERBS
    )
    if paired and sentence.written(index).islower():
        return False  # "the king and queen wave"
    if mention.first == index and in_set_phrase(sentence, index):
        return True
    if sentence.written(index).istitle() and _is_name(sentence, mention):
        return True
    if mention.entry.kind is Kind.PRONOUN:
        return sentence.hyphen(index + 1) and sentence[index] in ("he", "she")
    return _is_a_verb(sentence, index) or _describes_a_thing(sentence, mention)


def _is_a_verb(sentence: Sentence, index: int) -> bool:
    """As in "to man the boat" and "a cat grooms itself"."""
    word, before, after = sentence[index], sentence[index - 1], sentence[index + 1]
    if word in ("man", "mans") and after in ("a", "an", "the", "their", "his", "her"):
        subject = before in ("who", "they", "men", "women", "people") or (before in ANY_PEOPLE and before[-1] == "s")
        return word == "mans" or subject or (before == "to" and sentence[index - 2] not in ("next", "close"))
    if word not in ("groom", "grooms") or index == 0 or after == "'s" or after in AUXILIARIES:
        return False
    if before in DETERMINERS or before in ADJECTIVES or before in NUMBERS:
        return False
    return {"bride", "brides", "newlywed", "wedding", "married"}.isdisjoint(sentence.words)


def _describes_a_thing(sentence: Sentence, mention: GenderWord) -> bool:
    """As in "man-sized" and "a cowboy hat"."""
    index = mention.last
    hyphen = sentence.hyphen(index + 1)
    after = sentence[index + 1 + hyphen]
    if hyphen and (after in ("like", "size", "style", "eating") or is_participle(after)):
        return True
    if (sentence[index] not in _STYLES and sentence[mention.first] != "cow") or mention.entry.many:
        return False
    if not is_content(after) or after in LEXICON or after in ANY_PEOPLE:
        return False
    if ends_in_s(after) and sentence[phrase_start(sentence, mention.first) - 1] in ("a", "an", "one"):
        return False
    return after in ("dresses", "themed", "styled") or not (is_verb(after) or after in VERBS)


def _is_name(sentence: Sentence, mention: GenderWord) -> bool:
    """Whether the word's capital makes it part of a name or a title: "Lady Gaga", "Little Women"."""
    index, around = mention.last, sentence.around(mention.last)
    if sentence.written(index + 1) in ("Scout", "Scouts", "Guides") or _follows_title(sentence, index):
        return True
    if sentence.titled(around) or (mention.entry.kind is Kind.SEX and not _capital(sentence, index + 1)):
        return False
    run = _capitalised_run(sentence, mention)
    others = [i for i in run if _capital(sentence, i) and not mention.first <= i <= index and not sentence.opens(i)]
    if mention.entry.kind is Kind.PRONOUN:
        if sentence.opens(index):  # "She Wolf plays", but not "His Nikon lies"
            return len(others) > 1 and all(sentence[i] in _NAMELESS for i in others)
        return bool(others) or (
            sentence[index - 1].isalpha() and not is_content(sentence[index + 1]) and _has_work(sentence, around)
        )
    if sentence.opens(mention.first):
        return _opens_a_name(sentence, index, others)
    lead = phrase_start(sentence, mention.first) - 1
    if sentence[lead] in ("and", ",") and sentence[lead - 1] in LEXICON and sentence.opens(lead - 1) and not others:
        return False
    counted = not {sentence[lead - step] for step in range(3)}.isdisjoint(NUMBERS) or sentence[lead] in (
        "a",
        "an",
        "another",
    )
    counted &= lead not in others or sentence[lead] not in NUMBERS  # "at Five Guys"
    if (
        index + 1 in others
        and index + 2 not in others
        and not is_verb(sentence[index + 1])
        and is_content(sentence[index + 2])
        and not is_verb(sentence[index + 2])
    ):
        return True  # "a Lady Grey teapot"
    described = all(_describes_people(sentence, i) for i in others)
    if described and (sentence[index + 1] not in _WORKS) and (counted or (sentence.opens(lead) and len(others) < 2)):
        return False  # a stray capital: "a Man rides", "an Asian Woman"
    if counted and lead == around.start and not _capital(sentence, index + 1) and lead + 1 == mention.first:
        return False
    if not others and not (sentence.opens(index - 1) and _capital(sentence, index - 1)):
        determined = sentence[lead] in DETERMINERS or sentence[lead] == "and" or is_gerund(sentence[index + 1])
        if determined and not _has_work(sentence, around) and sentence[index] not in ("guy", "queens", "prince"):
            return False
        sentence.flag(index, "is kept as a name, because of its capital")
    elif not others:  # "Burger King", but not "Young Man"
        return not _describes_people(sentence, index - 1) or _has_work(sentence, around)
    return True


def _follows_title(sentence: Sentence, index: int) -> bool:
    before = index - 1 - (sentence[index - 1] == ".")
    return (sentence[before] in TITLES or sentence[before] == "dr") and _capital(sentence, before)


def _capital(sentence: Sentence, index: int) -> bool:
    return sentence.written(index)[:1].isupper()


def _has_work(sentence: Sentence, around: range) -> bool:
    return any(sentence[index] in _WORKS for index in around)


def _describes_people(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    return word in _NAMELESS or word in LEXICON or is_verb(word) or word.endswith(("ian", "can", "ish", "ese"))


def _capitalised_run(sentence: Sentence, mention: GenderWord) -> range:
    """The capitalised words around this one, with the small words that link them."""
    ends = []
    for edge, step in ((mention.first, -1), (mention.last, 1)):
        index = edge + step
        while abs(index - edge) <= 3 and (_capital(sentence, index) or sentence[index] in _LINKS):
            edge = index if _capital(sentence, index) else edge
            index += step
        ends.append(edge)
    return range(ends[0], ends[1] + 1)


def _opens_a_name(sentence: Sentence, index: int, others: list[int]) -> bool:
    """Here the word's capital says nothing, so those after it decide: "King Charles", but not "Man in Paris"."""
    after = index + (2 if sentence[index + 1] in ("'s", "'", "-") else 1)
    if after in others and sentence[after] not in LEXICON:
        return (sentence[after] not in _NAMELESS and not is_verb(sentence[after])) or (
            is_finite(sentence[after + 1]) and sentence[after] not in ANY_PEOPLE
        )
    if sentence[index] in _STYLES and sentence[after] == "of":
        return after + 1 in others
    if others and LEXICON.get(sentence[index], LEXICON["man"]).many and sentence[others[-1] + 1] in VERBS_IN_S:
        return True  # "Men in Black plays" is one thing
    if others and sentence[index + 1] == "and" and sentence[others[-1] + 1] in VERBS_IN_S:
        return True  # so is "Lady and the Tramp"
    following = sentence[others[-1] + 1] if len(others) > 1 else ""  # "Girl with a Pearl Earring hangs in a gallery"
    if following in ("by", "hangs") or (is_finite(following) and _has_work(sentence, sentence.around(index))):
        sentence.flag(index, "is kept as a title", others[-1])
        return True
    return False
