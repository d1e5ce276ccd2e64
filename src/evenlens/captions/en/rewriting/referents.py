"""Whom each noun and pronoun of a text means, as far as gender and the order of mention show."""

from dataclasses import dataclass, field

from evenlens.captions.en.rewriting.nouns import described_noun, is_plural
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import phrase_start
from evenlens.text.lexicon import GENDERS, Gender, GenderWord, Sort

_NO_ONE, _CLAUSES = g.lists("referents", "no_one clauses")
_DEFINITE = ("the", "this", "that", "these", "those")


@dataclass(eq=False)
class Person:
    """Someone, or a group, that a noun introduces. Tokens `start` to `noun` are its adjectives and the noun."""

    start: int
    noun: int
    neutral: str
    gender: Gender | None
    many: bool = False
    count: int | None = 1
    references: list["Reference"] = field(default_factory=list)


@dataclass(frozen=True)
class Reference:
    """A noun phrase or a pronoun: tokens `first` to `last`.

    `leads` says that it opens a clause, `subject` is who last did so, and `latest` is the reference before it.
    """

    first: int
    last: int
    person: Person
    pronoun: bool
    subject: Person | None
    leads: bool
    latest: "Reference | None"


def find_people(doc: Doc, mentions: list[GenderWord]) -> list[Person]:
    """The people in the order of their first mention. A pronoun with no noun before it belongs to none of them."""
    people: list[Person] = []
    subject: Person | None = None
    latest: Reference | None = None
    for item in [*_couple(doc, mentions), *_in_order(doc, mentions)]:
        if isinstance(item, Person):
            person = _same_as(doc, item, people) or item
            people += [item] * (person is item)
            first, last = item.start - (doc[item.start - 1] in g.DETERMINERS), item.noun
        elif found := _antecedent(doc, item, people, subject):
            person, first, last = found, item.last, item.last
        else:
            continue
        leads = latest is None or doc[last] in ("he", "she") or _new_clause(doc, latest.last, first)
        opens = doc.opens(first) or doc[first - 1] in _CLAUSES or doc.words[first - 2 : first] == [",", "and"]
        leads &= opens or doc[last] not in ("him", "her", "his", "hers")
        latest = Reference(
            first, last, person, item is not person and not isinstance(item, Person), subject, leads, latest
        )
        person.references.append(latest)
        subject = person if leads else subject
    return people


def _couple(doc: Doc, mentions: list[GenderWord]) -> list[Person]:
    """The two of "a couple", where only "he" and "she" speak of each."""
    if len({m.entry.gender for m in mentions}) < 2 or any(m.entry.sort is not Sort.PRONOUN for m in mentions):
        return []
    if not {"he", "she"} & {doc[m.last] for m in mentions} or "person" in doc.words:
        return []
    for index, word in enumerate(doc.words[: mentions[0].first]):
        two = word in g.ANY_PEOPLE and doc[phrase_start(doc, index) - 1] == "two"
        if two or (word in ("couple", "pair") and doc[index + 1] != "of"):
            return [Person(index, index, "person", gender) for gender in GENDERS]
    return []


def _in_order(doc: Doc, mentions: list[GenderWord]) -> list[Person | GenderWord]:
    found: dict[int, Person | GenderWord] = {}
    taken = {index for m in mentions for index in range(m.first, m.last + 1)}
    for mention in mentions:
        if mention.entry.sort is Sort.PRONOUN:
            found[mention.last] = mention
        elif doc[mention.last] not in g.BARE_POSSESSIVES and not doc.hyphen(mention.last + 1):
            noun = described_noun(doc, mention)
            many = is_plural(doc, mention) if noun is None else doc[noun] not in g.PEOPLE
            neutral = mention.entry.singular if noun is None else doc[noun]
            if noun is None or (doc[noun] in g.ANY_PEOPLE and noun not in taken):
                start = phrase_start(doc, mention.first)
                count = _count(doc[start - 1]) if many else 1
                last = mention.last if noun is None else noun
                found[last] = Person(start, last, neutral, mention.entry.gender, many, count)
    for index, word in enumerate(doc.words):
        if word in g.PEOPLE and word not in _NO_ONE and index not in taken and index not in found:
            start, after = phrase_start(doc, index), doc[index + 1]
            start -= doc[start - 1] not in g.DETERMINERS and g.is_content(doc[start - 1])  # "a tennis player"
            is_head = word == "person" or g.is_verb(after) or not (g.is_content(after) or after == "-")
            said_of = doc[start - 2] in ("is", "be", "as", "like") and doc[start - 3] != "there"
            if doc[start - 1] in g.DETERMINERS and is_head and not said_of:
                found[index] = Person(start, index, word, None)
    return [found[index] for index in sorted(found)]


def _count(word: str) -> int | None:
    return g.NUMBERS.index(word) if word in g.NUMBERS else int(word) if word.isdecimal() and len(word) < 3 else None


def _same_as(doc: Doc, new: Person, people: list[Person]) -> Person | None:
    """The earlier person whom "the woman" means."""
    lead = new.start - 1 - (doc[new.start - 1] in g.NUMBERS)
    if doc[lead] not in _DEFINITE or "other" in doc.words[new.start : new.noun]:
        return None
    alike = [p for p in people if p.many == new.many and (new.gender is None or p.gender == new.gender)]
    return next((p for p in reversed(alike) if p.neutral == new.neutral), None)


def _antecedent(doc: Doc, pronoun: GenderWord, people: list[Person], subject: Person | None) -> Person | None:
    gender = pronoun.entry.gender
    single = [person for person in people if not person.many]
    fitting = [person for person in single if person.gender == gender]
    around = doc.around(pronoun.last)
    plain = subject and subject.gender is None and subject.neutral == "person" and subject.noun in around
    if not fitting or (
        plain and doc[pronoun.last] != "him" and all(p.references[-1].last not in around for p in fitting)
    ):
        fitting = [person for person in single if person.gender is None]
    if not fitting:
        return None
    is_object = doc[pronoun.last] == "him" and len(fitting) > 1
    person = subject if subject in fitting and not is_object else max(fitting, key=lambda p: p.references[-1].last)
    assert person is not None
    person.gender = gender
    return person


def _new_clause(doc: Doc, previous: int, first: int) -> bool:
    between = doc.words[previous + 1 : first]
    joined = between[-1:] == ["and"] and (len(between) > 2 or "," in between)
    return doc.around(first).start > previous or joined or not _CLAUSES.isdisjoint(between[-2:])
