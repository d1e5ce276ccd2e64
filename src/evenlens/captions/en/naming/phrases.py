"""The phrases of a neutral caption that speak of people: how many each means, and whether it could name a gender."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evenlens.captions.en.lexicon import LEXICON
from evenlens.captions.en.naming.likenesses import holds_likeness, is_depicted, is_distant, is_figure
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ANY_ANIMALS,
    ANY_PEOPLE,
    DETERMINERS,
    NUMBERS,
    PEOPLE,
    ends_in_s,
    is_content,
    is_verb,
    with_plurals,
    words,
)
from evenlens.text.language import Age, Aside, Phrase
from evenlens.text.lexicon import Gender, Kind

_NAMEABLE = with_plurals(words("person child kid adult")) | {"persons"}
_CHILDREN = with_plurals(words("child kid toddler baby infant youngster grandchild schoolchild stepchild"))
_ADULTS = with_plurals(words("adult parent grandparent spouse"))
_GROWN = words("old older elderly elder aged grown senior mature bearded adult pregnant")
_GROUPS = words("audience band choir couple crew crowd family folk police team")
_MORE_OFTEN_THINGS = with_plurals(
    words("anchor band batter cook diner fan figure guard guide model pitcher speaker subject walker royal server host")
)
_REWRITTEN = frozenset(
    form
    for entry in LEXICON.values()
    if entry.kind is not Kind.PRONOUN
    for form in (entry.singular.split()[-1], entry.plural.split()[-1])
)
_PEOPLE = (ANY_PEOPLE | _REWRITTEN | _NAMEABLE | _GROUPS | words("someone somebody others")) - _MORE_OFTEN_THINGS
# "a child seat" and "a kids table" are things.
_MADE_FOR = with_plurals(words("care car chair labor meal menu mover safety seat size sized table toy watching"))
_PAIRS = words("couple pair")
_THEY = words("they them their theirs themselves themself")
_BESIDE = words("behind beside near next opposite across alongside facing")


def find_phrases(sentence: Sentence, written: Mapping[int, Gender] = {}) -> list[Phrase]:
    phrases: list[Phrase] = []
    for noun, word in enumerate(sentence.words):
        figure = is_figure(sentence, noun)
        if noun in sentence.protected or not (figure or (word in _PEOPLE and not _is_no_one(sentence, noun))):
            continue
        first = _first_adjective(sentence, noun)
        if sentence[first - 2] in ("as", "like") and sentence[first - 1] in ("a", "an") and word not in _NAMEABLE:
            continue  # "dressed as a clown"
        if figure and sentence[noun + 1] == "of" and not _PEOPLE.isdisjoint(sentence.words[noun + 2 : noun + 7]):
            continue  # "a statue of a man" is one figure, not two
        depicted = figure or is_depicted(sentence, first, noun)
        aside: Aside | None = "depicted" if depicted else "distant" if is_distant(sentence, first, noun) else None
        gender = next((written[at] for at in range(first, noun + 1) if at in written), None)
        count, age = _count(sentence, first, noun), _age(sentence, first, noun)
        phrase = Phrase(first, noun, count, age, word in _NAMEABLE, False, aside, gender)
        if sentence[first - 1] in ("the", "one") and first - 1 in written:  # "the second person", for an unclear "she"
            meant = [phrases[row].aside for row in antecedents(sentence, phrases, noun, written[first - 1])]
            aside = next(filter(None, meant), aside)
            # "The first woman" would say that a statue or a bystander is the second.
            nameable = phrase.nameable and not any(other.aside for other in phrases)
            phrases.append(Phrase(first, noun, count, age, nameable, bool(meant), aside, written[first - 1]))
        else:
            phrases.append(_referring_back(sentence, phrase, phrases))
    for at, gender in written.items():
        if sentence[at] in _THEY and not antecedents(sentence, phrases, at, gender):
            phrases.append(Phrase(at, at, 1, None, False, False, "implied", gender))
    return phrases


def antecedents(sentence: Sentence, phrases: Sequence[Phrase], pronoun: int, written: Gender) -> list[int]:
    """Which phrases a he or a she could mean: earlier ones, or else later ones of its sentence."""
    fitting = [row for row, phrase in enumerate(phrases) if phrase.count == 1 and phrase.written in (None, written)]
    earlier = [row for row in fitting if phrases[row].noun <= pronoun]
    leading = sentence[pronoun] == "their" or sentence[pronoun - 1] in ("as", "while", "when")
    return earlier or [row for row in fitting if leading and phrases[row].noun in sentence.around(pronoun)]


def _referring_back(sentence: Sentence, phrase: Phrase, earlier: Sequence[Phrase]) -> Phrase:
    """The phrase, marked if it repeats an earlier one. It is aside if any that it could repeat is."""
    first, noun = phrase.first, phrase.noun
    said_of = sentence[first - 2] in ("is", "was") and sentence[first - 3] != "there"
    if said_of and earlier and earlier[-1].noun in sentence.around(noun):
        return replace(phrase, repeats=True, aside=phrase.aside or earlier[-1].aside)
    if sentence[first - 1] not in ("the", "this"):
        return phrase
    candidates = () if _is_someone_else(sentence, phrase) else earlier
    meant = [other for other in candidates if _may_repeat(sentence, phrase, other)]
    if not meant and any(holds_likeness(sentence, at) for at in range(first)):  # "There is a mural. The man…"
        return replace(phrase, aside="depicted")
    aside = phrase.aside or next((other.aside for other in meant if other.aside), None)
    return replace(phrase, repeats=bool(meant), aside=aside)


def _is_someone_else(sentence: Sentence, phrase: Phrase) -> bool:
    """Whether it is set against an earlier person: "the other person", "the person standing behind them"."""
    after = sentence.words[phrase.noun + 1 : phrase.noun + 6]
    placed = not _BESIDE.isdisjoint(after[:2]) and "them" in after
    return placed or not {"other", "second", "third"}.isdisjoint(sentence.words[phrase.first : phrase.noun])


def _may_repeat(sentence: Sentence, phrase: Phrase, other: Phrase) -> bool:
    """Whether both may mean one person. "The person" can repeat "a surfer", but "the catcher" is someone new."""
    if phrase.written and other.written and phrase.written != other.written:
        return False
    if sentence[phrase.noun] == sentence[other.noun]:
        return True
    general = sentence[phrase.noun] in ("person", "individual") or phrase.age == other.age == "child"
    plain = not is_figure(sentence, other.noun) and (other.age != "child" or phrase.age == "child")
    return general and plain and phrase.count == other.count == 1 and other.noun not in sentence.around(phrase.noun)


def _is_no_one(sentence: Sentence, noun: int) -> bool:
    """Whether the word is part of a set phrase or a name, or only describes the next noun."""
    word, before, after = sentence[noun], sentence[noun - 1], sentence[noun + 1]
    if sentence.hyphen(noun - 1) or sentence.hyphen(noun + 1):
        return True
    if word == "person" and (before in ("in", "per") or (before in NUMBERS[2:] and is_content(after))):
        return True
    if word == "person" and before in ("first", "third") and after in ("view", "perspective", "shooter"):
        return True
    if word in _GROUPS and after == "of":
        return True
    if word in ("children", "kids", "people") and after in ("'s", "'"):  # "a children's book", "people's bags"
        return before not in (*NUMBERS[2:], "the")
    if sentence.written(noun)[0].isupper() and not (sentence.opens(noun) or sentence.title_case):
        return sentence.written(noun + 1).istitle() or (sentence.written(noun - 1).istitle() and noun > 1)
    if after in ANY_ANIMALS and not is_verb(after):
        return True
    if word in ("baby", "police", "team", "family", "adult") and is_content(after) and not is_verb(after):
        return True
    return (after in _MADE_FOR and word in _CHILDREN and not is_verb(after)) or (
        after in _PEOPLE and not is_verb(after) and word in PEOPLE
    )


def _first_adjective(sentence: Sentence, noun: int) -> int:
    """Goes back to the determiner or the number, if one is near."""
    first = noun
    while first > max(noun - 6, 0):
        word = sentence[first - 1]
        if word in DETERMINERS or (_number(word) and sentence[first] not in ("year", "-")):
            return first
        if not (is_content(word) or sentence.hyphen(first - 1)) or word in _PEOPLE - {"adult", "baby"}:
            break
        first -= 1
    return noun


def _number(word: str) -> int | None:
    return int(word) if word.isdecimal() and len(word) < 3 else NUMBERS.index(word) if word in NUMBERS else None


def _count(sentence: Sentence, first: int, noun: int) -> int | None:
    word, lead = sentence[noun], sentence[first - 1]
    if word == "couple":
        return 2
    if word in _GROUPS:
        return None
    if not (ends_in_s(word) or word.endswith(("people", "children"))):
        return 1
    return 2 if lead == "both" or (lead == "of" and sentence[first - 2] in _PAIRS) else _number(lead) or None


def _age(sentence: Sentence, first: int, noun: int) -> Age | None:
    adjectives = set(sentence.words[first:noun])
    if sentence[noun] in _CHILDREN:
        return "child"
    return "adult" if sentence[noun] in _ADULTS or (adjectives & _GROWN and "year" not in adjectives) else None
