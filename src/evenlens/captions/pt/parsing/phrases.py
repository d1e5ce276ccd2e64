"""Noun phrases, and which of them speak of people."""

from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Literal

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.tags import Word, tagged
from evenlens.text.lexicon import Entry, Gender, Lexicon, Sort
from evenlens.text.names import Someone, cast_of
from evenlens.text.pt import grammar as g
from evenlens.text.pt import people
from evenlens.text.pt.document import PortugueseDoc

_PREPOSITION_IN = {"d": "de", "n": "em", "a": "a", "à": "a", "p": "por"}
_WITH_PRONOUN = ("dele", "dela", "nele", "nela")
_PICTURES = g.words("foto fotografia imagem retrato ilustração desenho pintura estátua silhueta apresentação show")
_HEADS = (tags.NOUN, tags.PRONOUN, tags.CLITIC)


@dataclass(eq=False, slots=True)
class Phrase:
    """A noun or a pronoun with the words before it. "O outro" has no `head`, and "um homem e um cão" has `members`."""

    before: list[Word]
    head: Word | None
    preposition: str = ""
    feminine: bool | None = None
    plural: bool = False
    being: Literal["person", "animal", "thing"] = "thing"
    entry: Entry | None = None  # set if the noun is to be rewritten
    apposition: Word | None = None  # a second noun, as in "mulher médica"
    adjectives: list[Word] = field(default_factory=list)  # near and far
    antecedent: "Phrase | None" = None
    members: "list[Phrase]" = field(default_factory=list)
    subject: "Phrase | None" = None  # of the clause before it, or around it
    tag: None = None
    text: str = ""  # of the head
    is_noun: bool = False
    mixed: bool = False  # a masculine plural that serves for anyone, as "os alunos" does
    named: bool = False  # a name, or a noun for someone who has one

    def take_head(self, word: Word) -> None:
        self.head, self.text, self.is_noun = word, word.text, word.tag is tags.NOUN

    @property
    def index(self) -> int:
        return (self.before[0] if self.before else self.head or self.members[0]).index

    @property
    def last(self) -> int:
        return (self.apposition or self.head or (self.before or self.members)[-1]).last

    @property
    def chain(self) -> "list[Phrase]":
        """This phrase, its antecedent, and so on."""
        chain = [self]
        while earlier := chain[-1].antecedent:
            chain.append(earlier)
        return chain

    @property
    def referent(self) -> "Phrase":
        """The phrase that first spoke of whoever this one does."""
        return self.chain[-1] if self.antecedent else self

    @property
    def gender(self) -> Gender | None:
        """The gender that the noun or its article gives a person."""
        if not self.entry or self.entry.gender or self.entry.sort is Sort.USER or self.mixed:
            return self.entry.gender if self.entry else None
        return "woman" if self.feminine else "man"

    def fits(self, feminine: bool | None, plural: bool) -> bool:
        return self.plural == plural and (self.feminine == feminine or None in (self.feminine, feminine))


Item = Phrase | Word


def items_of(doc: PortugueseDoc, lexicon: Lexicon) -> list[Item]:
    """The text as phrases, and the words between them."""
    items: list[Item] = []
    for word in tagged(doc, lexicon):
        last = items[-1] if items else None
        if isinstance(last, Phrase) and _extends(last, word, doc):
            continue
        if word.tag is tags.DETERMINER or word.tag is tags.LEADING or word.tag in _HEADS:
            phrase = Phrase([], None)
            phrase.take_head(word) if word.tag in _HEADS else phrase.before.append(word)
            if word.tag is not tags.CLITIC and (word.text in g.CONTRACTIONS or word.text[:4] in _WITH_PRONOUN):
                phrase.preposition = _PREPOSITION_IN[word.text[0]] if word.tag is not tags.NOUN else ""
            elif last and last.tag is tags.PREPOSITION:
                phrase.preposition = items.pop().text
            items.append(phrase)
        else:
            items.append(word)
    cast = cast_of(doc).people
    for place, item in enumerate(items):
        if isinstance(item, Phrase):
            _describe(item, items, place, doc, lexicon)
            if cast and item.head and item.is_noun and (someone := cast.get(item.head.last)) and someone.named:
                _name(item, someone, doc)
    for place, item in enumerate(items if cast else ()):
        if isinstance(item, Phrase) and item.entry and item.entry.sort is Sort.ROLE and not item.plural:
            item.named |= _is_title(item, items[place + 1 : place + 8], doc)
    return items


def _is_title(role: Phrase, ahead: list[Item], doc: PortugueseDoc) -> bool:
    """As in "a cantora e atriz Ana Moura" and "o prefeito de São Luís, Rui Costa,"."""
    beyond = dropwhile(lambda item: getattr(item, "preposition", "") == "de" or item.index in doc.names, ahead)
    link, name, after = (next(beyond, role) for _ in range(3))
    if not isinstance(name, Phrase) or name.before or name.preposition or name is role:
        return False
    if not (name.named or (name.last > name.index and cast_of(doc).knows(name.last))):
        return False
    apposed = link.text == "," and doc[role.index] in ("o", "a") and after.tag is tags.COMMA
    return (role.feminine == name.feminine or not name.named) and (
        apposed or (link.text == "e" and name.entry is not None)
    )


def _name(phrase: Phrase, someone: Someone, doc: PortugueseDoc) -> None:
    """A name that may be a thing's is a person's only where it opens a sentence."""
    phrase.named = getattr(phrase.entry, "sort", None) is not Sort.USER and (
        someone.sure or phrase.entry is not None or doc.opens(phrase.index)
    )
    if phrase.named and phrase.last == someone.last and phrase.last in doc.capitals:
        phrase.being, phrase.plural = "person", False
        if not phrase.before:
            phrase.feminine = someone.gender and someone.gender == "woman"


def _extends(phrase: Phrase, word: Word, doc: PortugueseDoc) -> bool:
    """Add the word to the phrase if it belongs there."""
    if phrase.head:
        is_person = word.tag is tags.NOUN and (word.text in people.LEXICON or people.is_common(word.text))
        being = people.is_person(phrase.text) or phrase.text in g.ANIMALS
        is_person &= being or getattr(people.LEXICON.get(word.text), "sort", None) is not Sort.PLAIN
        if is_person and phrase.is_noun and phrase.text and not phrase.apposition:
            phrase.apposition = word
        return phrase.apposition is word
    if word.tag is tags.NOUN:
        phrase.take_head(word)
        return True
    previous = phrase.before[-1].text
    compound = word.text == "e" and previous in g.NUMBERS - {*g.COUNTS[:19]} and doc[word.index + 1] in g.NUMBERS
    if compound or word.tag is tags.LEADING or (word.tag is tags.DETERMINER and word.text not in g.CONTRACTIONS):
        phrase.before.append(word)
    return phrase.before[-1] is word


def _describe(phrase: Phrase, items: list[Item], place: int, doc: PortugueseDoc, lexicon: Lexicon) -> None:
    word, marked = phrase.text, None
    for before in phrase.before:
        marked = g.is_feminine(before.text) if marked is None else marked
    entry, common = lexicon.get(word), people.is_common(word)
    if common and entry is None and word not in people.LEXICON:
        entry = people.common_entry(word)
    phrase.feminine = marked if marked is not None or common else g.is_feminine(word.partition("-")[0])
    if phrase.before and not word:
        last = phrase.before[-1].text
        phrase.plural = last.endswith("s") or (last in g.NUMBERS and last not in g.SINGULARS)
    else:
        phrase.plural = word.endswith("s") and not (phrase.before and phrase.before[0].text in g.SINGULARS)
    if word in g.ANIMALS or word in g.FIGURES:
        phrase.being = "animal"
    elif word in people.UNGENDERED or word in people.BABIES:
        phrase.being = "person"
        phrase.feminine = word in people.FEMININE_PEOPLE if marked is None else marked
    if not (entry or word in people.LEXICON) or not (phrase.head and phrase.is_noun):
        return
    if phrase.head.index in doc.protected - doc.kept:
        return
    entry = None if phrase.head.index in doc.kept else entry
    if entry and entry.sort is not Sort.USER and not _is_someone(phrase, entry, items, place, doc):
        return
    phrase.being = "person"
    if marked is None and common:
        following = items[place + 1] if place + 1 < len(items) else None
        phrase.feminine = g.is_feminine(following.text) if following and following.tag is tags.ADJECTIVE else None
    elif marked is None and entry and word not in people.BABIES:
        phrase.feminine = entry.gender == "woman"
    if word in people.BABIES and entry and entry.sort is not Sort.USER:
        phrase.entry = entry if phrase.feminine else None
    elif entry and (entry.sort is Sort.USER or phrase.feminine is not None):
        phrase.entry = entry
        counted = any(word.text in g.NUMBERS or word.text.isdecimal() or word.text == "ambos" for word in phrase.before)
        phrase.mixed = phrase.plural and not (entry.gender or phrase.feminine or counted)


def _is_someone(phrase: Phrase, entry: Entry, items: list[Item], place: int, doc: PortugueseDoc) -> bool:
    """Whether the noun speaks of a person, and not of a style, a chess piece or an animal's kin."""
    word, following = phrase.text, doc[phrase.last + 1]
    if word in people.COMMON_IF_MASCULINE and phrase.feminine is not False:
        return False
    if word in people.IF_ACTING and not (phrase.feminine and word.startswith("modelo")):
        described = following in g.ANIMATE or following in g.LOOKS or following in people.SEX_ADJECTIVES
        described &= not (following.startswith("montad") or (phrase.preposition and word.endswith(("eira", "eiras"))))
        return described or (following in g.HUMAN_VERBS and not phrase.preposition)
    if word in people.AGENTS and following == "de" and not phrase.before and doc[phrase.last + 2] not in g.WORN:
        return False  # "administrador de tarefas"
    if word in people.DESCRIBED and (phrase.preposition == "em" or not (phrase.before or phrase.plural)):
        return False
    first = items[place - 2] if place > 1 and items[place - 1].text == "e" and not phrase.before else None
    if isinstance(first, Phrase) and first.preposition and first.being == "thing" and first.text in people.LEXICON:
        return False  # "roupas para meninos e meninas"
    product = place == 2 and items[0].text in g.WORN and items[1].tag is tags.ADJECTIVE
    if product and not (phrase.before or phrase.preposition or following in g.HUMAN_VERBS or g.is_gerund(following)):
        return False  # "tênis infantil menina"
    if phrase.preposition in ("de", "para", "como") and not phrase.before:
        earlier = [item.text for item in items[max(place - 2, 0) : place]]
        if earlier and earlier[-1] in g.ADJECTIVES and earlier[-1] not in people.MADE_FOR:
            earlier.pop()
        if earlier and (earlier[-1] in people.MADE_FOR or earlier[-1] in g.WORN):
            return False
        after_noun = place > 0 and isinstance(items[place - 1], Phrase)
        style = entry.sort is Sort.ROLE and phrase.preposition == "de" and after_noun
        style = style and not (earlier and (earlier[-1] in g.BODY | g.SIDES or earlier[-1] in _PICTURES))
        if (style or word in people.ALSO_THINGS) and not phrase.plural:  # "açúcar de confeiteiro"
            return False
    if word in people.ALSO_THINGS and not people.PIECES.difference([word] * bool(phrase.before)).isdisjoint(doc.words):
        return doc[phrase.last + 1] in g.HUMAN_VERBS
    if following in g.ANIMALS and following not in g.FINITE:  # "mãe ursa"
        phrase.being = "animal"
    elif entry.sort is Sort.KIN or word in people.BABIES:
        owner = items[place + 1] if place + 1 < len(items) else None
        beings = {item.being for item in items[:place] if isinstance(item, Phrase)}
        owned = isinstance(owner, Phrase) and owner.preposition == "de" and owner.text in g.ANIMALS
        if (owned or ("animal" in beings and "person" not in beings)) and following not in g.HUMAN_VERBS:
            phrase.being = "animal"
    return phrase.being != "animal"
