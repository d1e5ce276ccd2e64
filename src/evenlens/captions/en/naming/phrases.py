"""The noun phrases of a neutral caption that speak of people, and those that only mean a likeness of one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evenlens.captions.gender import Age, Aside, Phrase
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.lexicon import Gender, Sort

_SHOWING, _MADE, _MATERIALS, _FAR, _FAINT = g.lists("naming_likenesses", "showing made materials far faint")
(_CLAUSE_ENDS,) = g.lists("naming_likenesses", "clause_ends")
_FIGURES, _ARTWORKS, _PHOTOS, _SURFACES = g.lists("naming_likenesses", "figures artworks photos surfaces", plural=True)
_ONLOOKERS = g.with_plurals(g.words("bystander onlooker spectator passerby")) | {"passersby"}
_NAMEABLE = g.with_plurals(g.words("person child kid adult")) | {"persons"}
_GROWN, _GROUPS, _PAIRS, _THEY, _BESIDE = g.lists("naming_phrases", "grown groups pairs they beside")
_CHILDREN, _ADULTS, _MORE_OFTEN_THINGS = g.lists("naming_phrases", "children adults more_often_things", plural=True)
(_MADE_FOR,) = g.lists("naming_phrases", "made_for", plural=True)
_NOUNS = [entry for entry in g.LEXICON.values() if entry.sort is not Sort.PRONOUN]
_REWRITTEN = frozenset(form.split()[-1] for entry in _NOUNS for form in (entry.singular, entry.plural))
_PEOPLE = (g.ANY_PEOPLE | _REWRITTEN | _NAMEABLE | _GROUPS | g.words("someone somebody others")) - _MORE_OFTEN_THINGS


def is_figure(doc: Doc, noun: int) -> bool:
    """Whether the word is a thing that "he" or "she" could mean: a statue, or "a portrait of Napoleon"."""
    word = doc[noun]
    if word in ("figure", "silhouette"):
        return doc[noun - 1] not in ("main", "central") and _is_noun(doc, noun)
    named = doc[noun + 1] == "of" and doc.written(noun + 2).istitle()
    return word in _FIGURES or ((named or word == "portrait") and holds_likeness(doc, noun))


def holds_likeness(doc: Doc, noun: int) -> bool:
    """Whether the word is a statue, a work of art, or a photo other than the one that the text describes."""
    if doc[noun] in _PHOTOS:
        return any(doc[at] == doc[noun] and _is_inner_photo(doc, at) for at in range(noun + 1))
    return doc[noun] in _FIGURES or (doc[noun] in _ARTWORKS and _is_noun(doc, noun))


def is_depicted(doc: Doc, first: int, noun: int) -> bool:
    """Whether the phrase from `first` to `noun` speaks of a likeness."""
    around = doc.around(noun)
    start = around.start
    if doc[start] in ("it", "one", "each") and start:  # "There is a mural. It shows a woman."
        start = doc.around(max(start - 2, 0)).start
    if any(holds_likeness(doc, at) or _is_showing(doc, at, first) for at in range(start, noun)):
        return True
    if not (_MADE | _MATERIALS).isdisjoint(doc.words[first:noun]) or doc[noun + 1] in _FIGURES:
        return True
    for at in _clause_after(doc, noun):
        placed = doc[_determiner(doc, at) - 1] in ("on", "in")
        if placed and (holds_likeness(doc, at) or _is_surface_for(doc, at)):
            return True
        if doc[at] in _MADE and (at == noun + 1 or doc[at - 1] in ("is", "are")):
            return True
    return False


def is_distant(doc: Doc, first: int, noun: int) -> bool:
    """Whether the text puts the phrase in the background."""
    if doc[noun] in _ONLOOKERS or not _FAINT.isdisjoint(doc.words[first:noun]):
        return True
    start = doc.around(noun).start
    opening = doc.words[start : min(start + 5, first)]
    fronted = not _FAR.isdisjoint(opening) and doc[start] in ("in", "the", "far", "off")
    return fronted or any(doc[at] in _FAR and "in" in doc.words[at - 3 : at] for at in _clause_after(doc, noun))


def _clause_after(doc: Doc, noun: int) -> range:
    """What is said of the noun: the words up to the clause's end, or to the next person."""
    stop = doc.around(noun).stop
    ends = (at for at in range(noun + 1, stop) if doc[at] in _CLAUSE_ENDS or doc[at] in g.ANY_PEOPLE)
    return range(noun + 1, next(ends, stop))


def _determiner(doc: Doc, noun: int) -> int:
    """Where the noun's phrase starts."""
    for at in range(noun - 1, max(noun - 7, -1), -1):
        if doc[at] in g.DETERMINERS:
            return at
        if not (g.is_content(doc[at]) or doc[at] in ("-", "and")):
            return at + 1
    return 0 if noun < 7 else noun


def _is_noun(doc: Doc, at: int) -> bool:
    """Whether it is no verb, as it is in "a man painting a fence" and "she is drawing"."""
    before, after = doc[at - 1], doc[at + 1]
    verb = before in ("is", "are") or before in g.ANY_PEOPLE or after in g.DETERMINERS - {"that"}
    return not (verb and doc[at].endswith("ing"))


def _is_inner_photo(doc: Doc, at: int) -> bool:
    """Whether it lies in the scene, unlike in "A photo of a man", "The image shows…" or "takes a photo of…"."""
    lead = _determiner(doc, at)
    if "framed" in doc.words[lead:at]:
        return True
    if doc[at] == "selfie" or "self" in doc.words[lead:at]:
        return False
    if doc[lead] in ("the", "this") or doc[lead - 1] in ("take", "takes", "taking", "for"):
        return False
    before = doc.words[:lead]
    return not set(before) <= _PHOTOS | _SHOWING | g.words("the this it here is appears to be in a an close - up")


def _is_showing(doc: Doc, at: int, phrase: int) -> bool:
    """Whether a surface shows the phrase: "A screen shows…", "a shirt with a man on it" or "On the screen, …"."""
    if doc[at].startswith(("depict", "portray")):
        return (_PHOTOS | g.words("scene shot view")).isdisjoint(doc.words[doc.around(at).start : at])
    if doc[at] not in _SURFACES:
        return False
    lead = _determiner(doc, at) - 1
    fronted = doc[lead] in ("on", "in") and doc.opens(lead)
    links = set(doc.words[at + 1 : min(at + 7, phrase)])
    return fronted or doc[at + 1] in _SHOWING or not links.isdisjoint(_SHOWING - {"of", "with"})


def _is_surface_for(doc: Doc, at: int) -> bool:
    """Whether "a man on" or "in" it is a likeness: on a screen, but not on a phone or in a shirt."""
    return doc[at] in _SURFACES and not doc[at].startswith(("phone", "laptop", "shirt", "shadow", "print"))


def find_phrases(doc: Doc, written: Mapping[int, Gender] = {}) -> list[Phrase]:
    phrases: list[Phrase] = []
    for noun, word in enumerate(doc.words):
        figure = is_figure(doc, noun)
        if noun in doc.protected or not (figure or (word in _PEOPLE and not _is_no_one(doc, noun))):
            continue
        first = _first_adjective(doc, noun)
        if doc[first - 2] in ("as", "like") and doc[first - 1] in ("a", "an") and word not in _NAMEABLE:
            continue  # "dressed as a clown"
        if figure and doc[noun + 1] == "of" and not _PEOPLE.isdisjoint(doc.words[noun + 2 : noun + 7]):
            continue  # "a statue of a man" is one figure, not two
        depicted = figure or is_depicted(doc, first, noun)
        aside: Aside | None = "depicted" if depicted else "distant" if is_distant(doc, first, noun) else None
        gender = next((written[at] for at in range(first, noun + 1) if at in written), None)
        count, age = _count(doc, first, noun), _age(doc, first, noun)
        phrase = Phrase(first, noun, count, age, word in _NAMEABLE, False, aside, gender)
        if doc[first - 1] in ("the", "one") and first - 1 in written:  # "the second person", for an unclear "she"
            meant = [phrases[row].aside for row in antecedents(doc, phrases, noun, written[first - 1])]
            aside = next(filter(None, meant), aside)
            # "The first woman" would say that a statue or a bystander is the second.
            nameable = phrase.nameable and not any(other.aside for other in phrases)
            phrases.append(Phrase(first, noun, count, age, nameable, bool(meant), aside, written[first - 1]))
        else:
            phrases.append(_referring_back(doc, phrase, phrases))
    for at, gender in written.items():
        if doc[at] in _THEY and not antecedents(doc, phrases, at, gender):
            phrases.append(Phrase(at, at, 1, None, False, False, "implied", gender))
    return phrases


def antecedents(doc: Doc, phrases: Sequence[Phrase], pronoun: int, written: Gender) -> list[int]:
    """Which phrases a he or a she could mean: earlier ones, or else later ones of its sentence."""
    fitting = [row for row, phrase in enumerate(phrases) if phrase.count == 1 and phrase.written in (None, written)]
    earlier = [row for row in fitting if phrases[row].noun <= pronoun]
    leading = doc[pronoun] == "their" or doc[pronoun - 1] in ("as", "while", "when")
    return earlier or [row for row in fitting if leading and phrases[row].noun in doc.around(pronoun)]


def _referring_back(doc: Doc, phrase: Phrase, earlier: Sequence[Phrase]) -> Phrase:
    """The phrase, marked if it repeats an earlier one. It is aside if any that it could repeat is."""
    first, noun = phrase.first, phrase.noun
    said_of = doc[first - 2] in ("is", "was") and doc[first - 3] != "there"
    if said_of and earlier and earlier[-1].noun in doc.around(noun):
        return replace(phrase, repeats=True, aside=phrase.aside or earlier[-1].aside)
    if doc[first - 1] not in ("the", "this"):
        return phrase
    candidates = () if _is_someone_else(doc, phrase) else earlier
    meant = [other for other in candidates if _may_repeat(doc, phrase, other)]
    if not meant and any(holds_likeness(doc, at) for at in range(first)):  # "There is a mural. The man…"
        return replace(phrase, aside="depicted")
    aside = phrase.aside or next((other.aside for other in meant if other.aside), None)
    return replace(phrase, repeats=bool(meant), aside=aside)


def _is_someone_else(doc: Doc, phrase: Phrase) -> bool:
    """Whether it is set against an earlier person: "the other person", "the person standing behind them"."""
    after = doc.words[phrase.noun + 1 : phrase.noun + 6]
    placed = not _BESIDE.isdisjoint(after[:2]) and "them" in after
    return placed or not {"other", "second", "third"}.isdisjoint(doc.words[phrase.first : phrase.noun])


def _may_repeat(doc: Doc, phrase: Phrase, other: Phrase) -> bool:
    """Whether both may mean one person. "The person" can repeat "a surfer", but "the catcher" is someone new."""
    if phrase.written and other.written and phrase.written != other.written:
        return False
    if doc[phrase.noun] == doc[other.noun]:
        return True
    general = doc[phrase.noun] in ("person", "individual") or phrase.age == other.age == "child"
    plain = not is_figure(doc, other.noun) and (other.age != "child" or phrase.age == "child")
    return general and plain and phrase.count == other.count == 1 and other.noun not in doc.around(phrase.noun)


def _is_no_one(doc: Doc, noun: int) -> bool:
    """Whether the word is part of a set phrase or a name, or only describes the next noun."""
    word, before, after = doc[noun], doc[noun - 1], doc[noun + 1]
    if doc.hyphen(noun - 1) or doc.hyphen(noun + 1):
        return True
    if word == "person" and (before in ("in", "per") or (before in g.NUMBERS[2:] and g.is_content(after))):
        return True
    if word == "person" and before in ("first", "third") and after in ("view", "perspective", "shooter"):
        return True
    if word in _GROUPS and after == "of":
        return True
    if word in ("children", "kids", "people") and after in ("'s", "'"):  # "a children's book", "people's bags"
        return before not in (*g.NUMBERS[2:], "the")
    if doc.written(noun)[0].isupper() and not (doc.opens(noun) or doc.title_case):
        return doc.written(noun + 1).istitle() or (doc.written(noun - 1).istitle() and noun > 1)
    if after in g.ANY_ANIMALS and not g.is_verb(after):
        return True
    if word in ("baby", "police", "team", "family", "adult") and g.is_content(after) and not g.is_verb(after):
        return True
    return (after in _MADE_FOR and word in _CHILDREN and not g.is_verb(after)) or (
        after in _PEOPLE and not g.is_verb(after) and word in g.PEOPLE
    )


def _first_adjective(doc: Doc, noun: int) -> int:
    """Goes back to the determiner or the number, if one is near."""
    first = noun
    while first > max(noun - 6, 0):
        word = doc[first - 1]
        if word in g.DETERMINERS or (_number(word) and doc[first] not in ("year", "-")):
            return first
        if not (g.is_content(word) or doc.hyphen(first - 1)) or word in _PEOPLE - {"adult", "baby"}:
            break
        first -= 1
    return noun


def _number(word: str) -> int | None:
    return int(word) if word.isdecimal() and len(word) < 3 else g.NUMBERS.index(word) if word in g.NUMBERS else None


def _count(doc: Doc, first: int, noun: int) -> int | None:
    word, lead = doc[noun], doc[first - 1]
    if word == "couple":
        return 2
    if word in _GROUPS:
        return None
    if not (g.ends_in_s(word) or word.endswith(("people", "children"))):
        return 1
    return 2 if lead == "both" or (lead == "of" and doc[first - 2] in _PAIRS) else _number(lead) or None


def _age(doc: Doc, first: int, noun: int) -> Age | None:
    adjectives = set(doc.words[first:noun])
    if doc[noun] in _CHILDREN:
        return "child"
    return "adult" if doc[noun] in _ADULTS or (adjectives & _GROWN and "year" not in adjectives) else None
