"""Which words of an English text give a person's gender, and one pass of rewriting in the order that the rules need."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evenlens.captions.en import naming as naming
from evenlens.captions.en.animals import of_people
from evenlens.captions.en.no_one import in_set_phrase, is_no_one
from evenlens.captions.en.rewriting.ages import with_ages
from evenlens.captions.en.rewriting.hedges import drop_hedges, drop_restated
from evenlens.captions.en.rewriting.labels import introduce, label_people
from evenlens.captions.en.rewriting.nouns import described_noun, drop_adjective, rewrite_noun
from evenlens.captions.en.rewriting.pairs import rewrite_pair
from evenlens.captions.en.rewriting.pronouns import make_it, rewrite_pronoun
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import phrase_start
from evenlens.text.lexicon import Entry, Gender, GenderWord, Lexicon, Sort
from evenlens.text.names import cast_of, is_plain
from evenlens.text.vocabulary import split_words

# People often type these compounds as two words.
_FIRST_HALVES = g.words(
    "police fire mail fisher camera base cow grand gentle sales weather stunt sports bats handy bat"
)
_TAG = re.compile(r"\d\+?[a-z]+$|[a-z]+(?:_[a-z]+)+$")
_TAG_CUE = re.compile(r"[_\d]\+?[a-z]")
_LETTERS = re.compile(r"[a-zé]+")
_DIGITS = str.maketrans("0123456789", " " * 10)
_HUMANS = g.ANY_PEOPLE - g.with_plurals(g.words("adult baby family figure individual"))
_TITLES = frozenset(g.TITLES)
_HINTS = frozenset((*g.LEXICON, *g.BARE_POSSESSIVES, *g.TITLES, *g.GENDERED_ADJECTIVES))


def find_gendered(doc: Doc) -> list[tuple[int, int, Gender | None, bool]]:
    found = [
        (m.first, m.last, m.entry.gender, cast_of(doc).knows(m.last)) for m in find_gender_words(doc, g.LEXICON)[0]
    ]
    found += [(index, index, gender, False) for index, gender in find_tags(doc)]
    titles = (i for i in doc.places(_TITLES) if i in doc.capitals and i + 1 + (doc[i + 1] == ".") in doc.capitals)
    return found + [(index, index, g.TITLES[doc[index]], True) for index in titles if index not in doc.protected]


def find_tags(doc: Doc) -> list[tuple[int, Gender | None]]:
    """The gendered tags of a picture for training, such as "1girl" and "mature_male"."""
    if ("," not in doc.text and len(doc) > 1) or not _TAG_CUE.search(doc.text):
        return []
    tags = (
        (i, re.findall("[a-z]+", word)) for i, word in enumerate(doc.words) if not word.isalpha() and _TAG.match(word)
    )
    listed = ((i, g.LEXICON.get(part)) for i, parts in tags for part in parts if i not in doc.protected)
    return [*{i: entry.gender for i, entry in listed if entry and entry.sort in (Sort.PLAIN, Sort.SEX)}.items()]


def may_be_gendered(text: str, lexicon: Lexicon) -> bool:
    """False for a text with no listed word, which needs no parsing."""
    words = split_words(text.translate(_DIGITS)) if text.isascii() else _LETTERS.findall(text.lower())
    return lexicon is not g.LEXICON or not _HINTS.isdisjoint(words)


def find_gender_words(doc: Doc, lexicon: Lexicon) -> tuple[list[GenderWord], list[GenderWord]]:
    """The words for people, and animals' pronouns that must become "it". A user's words count wherever unquoted."""
    unquoted = (m for m in _listed(doc, lexicon) if m.last not in doc.quoted and m.last not in doc.kept)
    kept = [m for m in unquoted if m.entry.sort is Sort.USER or not (m.last in doc.protected or is_no_one(doc, m))]
    return of_people(doc, kept)


def _listed(doc: Doc, lexicon: Lexicon) -> Iterator[GenderWord]:
    free = 0
    for index, word in [(i, word) for i, word in enumerate(doc.words) if word in lexicon or word in _HINTS]:
        if index >= free and (entry := lexicon.get(g.BARE_POSSESSIVES.get(word, word))):
            mention = _longest(doc, GenderWord(index, index, entry), lexicon, free)
            free = mention.last + 1
            yield mention


def _longest(doc: Doc, word: GenderWord, lexicon: Lexicon, free: int) -> GenderWord:
    """The compound that the word is part of, such as "police man" or "flower girl", or else the word."""
    index, entry = word.last, word.entry
    first = index - (2 if doc.hyphen(index - 1) else 1)
    if entry.sort is Sort.USER or first < free - 1:
        return word
    if doc[index] in ("maid", "maids") and doc[index + 1] == "of" and doc[index + 2] in ("honor", "honour"):
        return GenderWord(index, index + 2, replace(g.COMPOUNDS["best man"], gender="woman", many=entry.many))
    whole = g.COMPOUNDS.get(f"{doc[first]} {doc[index]}")
    if doc[first] == "best" and entry.many:
        return word
    if doc[first] in _FIRST_HALVES:
        whole = lexicon.get(doc[first] + doc[index])
    return GenderWord(first, index, whole) if whole and first >= free else word


def neutralize(doc: Doc, lexicon: Lexicon) -> None:
    mentions, animals_pronouns = find_gender_words(doc, lexicon)
    if mentions:
        cast = cast_of(doc)
        for mention in (mention for mention in mentions if mention.last in cast.doubts):
            doc.flag(mention.last, cast.doubts[mention.last])
        for name in (name for name in cast.names if not name.sure and any(name.last == m.last for m in mentions)):
            doc.flag(name.first, "is kept as a name, because of its capitals", name.last)
        mentions = [m for m in mentions if m.entry.sort is Sort.USER or not cast.knows(m.last)]
        first = mentions[0] if mentions and mentions[0].entry.sort is Sort.PRONOUN else None
        if first and (cast.may_name(first.entry.gender) or _may_be_named(doc, first.last)):
            doc.flag(first.last, "has no noun before it, and may speak of someone whom the text names")
        animals_pronouns = [m for m in animals_pronouns if not cast.knows(m.last)]
    gendered = {mention.last for mention in mentions if mention.entry.sort is not Sort.USER}
    if drop_hedges(doc, gendered):
        return  # the next pass reads what is left
    for pronoun in animals_pronouns:
        make_it(doc, pronoun.last)
    mentions = with_ages(doc, mentions)
    people = label_people(doc, mentions)
    drop_restated(doc, gendered)
    mentions = sorted([*mentions, *_plain_partners(doc, mentions)], key=lambda mention: mention.last)
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if doc.edited(mention.last):
            continue
        if mention.entry.sort is Sort.PRONOUN:
            rewrite_pronoun(doc, mention)
        elif following and not doc.edited(following.last) and rewrite_pair(doc, mention, following):
            continue
        elif (noun := described_noun(doc, mention)) is not None:
            drop_adjective(doc, mention, noun)
        elif doc[mention.last] not in ("person", "people"):
            rewrite_noun(doc, mention)
    introduce(doc, people)
    _flag_leftovers(doc, mentions)
    for index, _ in find_tags(doc):
        _rewrite_tag(doc, index)
    if not g.GENDERED_ADJECTIVES.isdisjoint(doc.words):
        for index, word in enumerate(doc.words):
            if word in g.GENDERED_ADJECTIVES and index not in doc.protected and not cast_of(doc).names:
                doc.flag(index, "may give a gender, but is kept")


def _flag_leftovers(doc: Doc, mentions: list[GenderWord]) -> None:
    """A noun that is rewritten in one place and kept in another, and rewrites in a text of animals alone."""
    changed = {doc[m.last] for m in mentions if m.entry.sort is not Sort.PRONOUN}
    for index, word in enumerate(doc.words if changed else ()):
        left = word in changed and not (doc.edited(index) or index in doc.protected or index in doc.capitals)
        if left and word in g.LEXICON and not (cast_of(doc).knows(index) or in_set_phrase(doc, index)):
            doc.flag(index, "is kept here, but may give a gender")
    human = any(m.entry.sort in (Sort.PLAIN, Sort.ROLE, Sort.USER) for m in mentions)
    human |= not _HUMANS.isdisjoint(doc.words)
    doubtful = changed or any(word in g.LEXICON and not doc.edited(i) for i, word in enumerate(doc.words))
    if mentions and doubtful and not (human or g.ANY_ANIMALS.isdisjoint(doc.words)):
        doc.flag(mentions[0].last, "is taken for a person's, but the text has only animals")


def _may_be_named(doc: Doc, pronoun: int) -> bool:
    plain = (
        index for index in doc.capitals if len(doc[index]) == 1 or (doc.opens(index) and is_plain(doc[index], "en"))
    )
    named = bool(doc.capitals.keys() - doc.protected - set(plain))
    return named and not doc.text.isupper() and g.ANY_PEOPLE.isdisjoint(doc.words[:pronoun])


def _plain_partners(doc: Doc, mentions: list[GenderWord]) -> Iterator[GenderWord]:
    """Each "person" that "and" joins to a gendered noun, so that the two are counted together."""
    for mention in mentions:
        after, before = mention.last + 1, phrase_start(doc, mention.first) - 1
        for link, step in ((after, 1), (before - (doc[before] != "and"), -1)):
            index = link + step * (1 + (step > 0 and doc[link + 1] in ("a", "another", *g.NUMBERS)))
            if doc[link] == "and" and doc[index] in ("person", "people") and mention.entry.singular == "person":
                yield GenderWord(index, index, Entry(None, Sort.PLAIN, "person", "people", doc[index] == "people"))


def _rewrite_tag(doc: Doc, index: int) -> None:
    """A tag's "girl" or "boy" is of any age, so "2girls" becomes "2people"."""
    nouns = {word: g.LEXICON[word].many for word in re.findall("[a-z]+", doc[index]) if word in g.LEXICON}
    doc.replace(
        index, re.sub("[a-z]+", lambda m: ("person", "people")[nouns[m[0]]] if m[0] in nouns else m[0], doc[index])
    )
    if "_" in doc[index]:
        doc.flag(index, "is taken for a tag that gives a gender")


def mend_plain_nouns(doc: Doc) -> None:
    """English has no agreement to mend."""
