"""Whom each noun and pronoun means, and keeping people apart where only their gender did: "She smiles, he reads"."""

from dataclasses import dataclass, field
from itertools import pairwise

from evenlens.captions.en.rewriting.nouns import described_noun, is_plural
from evenlens.captions.en.rewriting.possessives import is_possessive
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import lead_of, noun_group, phrase_start
from evenlens.text.lexicon import GENDERS, Gender, GenderWord, Sort

_NO_ONE, _CLAUSES = g.lists("referents", "no_one clauses")
_DEFINITE = ("the", "this", "that", "these", "those")
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_PLACES = g.words("at behind in on with")
_CHILDREN = g.words("baby child grandchild kid schoolchild teenager toddler")
_PLURALS = (g.ANY_PEOPLE - g.PEOPLE) | (g.ANY_ANIMALS - g.ANIMALS) | g.words("cattle couple crowd others")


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


def label_people(doc: Doc, mentions: list[GenderWord]) -> list[Person]:
    """Rewrite the later references that "they" or "the person" would leave unclear. Returns the people to introduce."""
    opens = (doc[m.last] in ("he", "she") and not _PLURALS.isdisjoint(_sentence_before(doc, m.last)) for m in mentions)
    nouns = [m.first for m in mentions if m.entry.sort is not Sort.PRONOUN]
    nouns += [index for index, word in enumerate(doc.words) if word == "person"] if "person" in doc.words else ()
    newcomers = len(nouns) > 1 and any(lead_of(doc, index) in ("a", "an") for index in sorted(nouns)[1:])
    if len({mention.entry.gender for mention in mentions}) < 2 and not newcomers and not any(opens):
        return []
    people = find_people(doc, mentions)
    gendered = [person for person in people if person.gender]
    if len({person.gender for person in gendered}) < 2:
        subjects = [m.last for m in mentions if doc[m.last] in ("he", "she") and not _in_twins(doc, m.last)]
        if subjects and len({mention.entry.gender for mention in mentions} - {None}) > 1:
            doc.flag(subjects[0], "became “they”, which may now mean either of two people")
        for person in gendered:
            _avoid_plural_reading(doc, person, people)
        return [person for person in people if person not in _paired(doc, people)]
    paired = _paired(doc, gendered)
    named: list[Person] = []
    unclear = [r for person in gendered for r in person.references[1:] if _is_unclear(doc, r, gendered, paired)]
    for reference in sorted(unclear, key=lambda r: r.first):
        label = _label(doc, reference, gendered, paired, named)
        if not named:
            doc.flag(reference.first, f"became “{label}”, to tell people apart: check who is meant", reference.last)
        named.append(reference.person)
        _put(doc, reference, label)
    return [person for person in people if person not in paired]


def introduce(doc: Doc, people: list[Person]) -> None:
    """Once the nouns are rewritten, "a person hands a person" becomes "a person hands another person"."""
    for place, person in enumerate(people):
        lead, phrase = person.start - 1, _phrase(doc, person)
        twins = [p for p in people[:place] if _phrase(doc, p) == phrase and not p.many]
        if not twins or person.many or doc.edited(lead) or not phrase or not (person.gender or twins[0].gender):
            continue
        if doc[lead] in ("a", "an"):  # a later sentence may bring in the same person again: "The focus is a woman"
            if doc.ends(lead - 1) or twins[-1].noun in doc.around(lead) or doc[lead - 1] in (",", "while", "and"):
                doc.replace(lead, "another")
        elif doc[lead] == "the" and {person.gender, twins[0].gender} == {*GENDERS} and not _described(doc, person):
            doc.replace(lead, "the other")
            if doc[first := twins[0].start - 1] == "the" and not _described(doc, twins[0]):
                doc.replace(first, "one")


def _phrase(doc: Doc, person: Person) -> str:
    return " ".join(filter(None, map(doc.current, range(person.start, person.noun + 1)))).lower()


def _paired(doc: Doc, people: list[Person]) -> list[Person]:
    """Those who are introduced as "a man and a woman", and so become "two people" with nothing to tell them by."""
    paired = []
    for left, right in pairwise(people):
        adjacent = doc[left.noun + 1] in ("and", "&") and right.start - left.noun <= 3
        adjectives = [doc.words[p.start : p.noun] for p in (left, right)]
        alike = left.neutral == right.neutral and (adjectives[0] == adjectives[1] or right.start == left.noun + 2)
        if left.noun == right.noun or (adjacent and alike):
            paired += [left, right]
    return paired


def _is_unclear(doc: Doc, reference: Reference, people: list[Person], paired: list[Person]) -> bool:
    person, word, latest = reference.person, doc[reference.last], reference.latest
    rivals = [p for p in people if p.gender != person.gender and p.start < reference.first + (p in paired) * 5]
    if not rivals or latest is None or word.endswith("self") or _in_pair(doc, reference):
        return False
    if not reference.pronoun:
        bare = not _described(doc, Person(reference.first + 1, reference.last, "", None))
        counted = [word for word in doc.words[reference.first : reference.last] if word in g.NUMBERS]
        if doc[reference.first - 1 - len(counted)] == "of" and person.many:  # "one of the women"
            return False
        bare &= not counted or g.NUMBERS.index(counted[0]) == person.count
        return bare and any(rival.neutral == person.neutral for rival in rivals)
    same_sentence = doc.around(reference.first).start <= latest.last
    if latest.last == reference.first - 1 and reference.subject is person:  # "a woman he is talking to"
        return False
    if reference.leads:
        return not (latest.person is person and reference.subject is person) or (
            latest.person.references[0] is latest and not same_sentence
        )
    if reference.subject is person and same_sentence:
        return False
    if word == "him" or (word == "her" and not is_possessive(doc, reference.last)):
        # After "he thanks", which is itself renamed, "the server" says more than "them".
        renamed = latest.pronoun and latest.leads and person.neutral not in ("person", rivals[0].neutral)
        return person in paired or len(rivals) > 1 or not same_sentence or renamed
    return not (latest.person is person and same_sentence)


def _in_twins(doc: Doc, index: int) -> bool:
    return doc[index + 1] in ("or", "/") or doc[index - 1] in ("or", "/")


def _in_pair(doc: Doc, reference: Reference) -> bool:
    """As in "the man and the woman" or "his or her", which become one phrase."""
    for link, step in ((reference.last + 1, 1), (reference.first - 1, -1)):
        other = link + step * (1 + (doc[link + step] == "the"))
        if doc[link] in ("and", "&", "or", "/") and doc[other] in g.LEXICON:
            return g.LEXICON[doc[other]].sort is getattr(g.LEXICON.get(doc[reference.last]), "sort", None)
    return False


def _described(doc: Doc, person: Person) -> str:
    """What tells someone from the others: "older {}" or "{} in the red coat". Empty if there is nothing."""
    adjectives = [doc.written(i) for i in range(person.start, person.noun) if doc[i] not in g.LEXICON]
    if adjectives and all((word.isalpha() or word == "-") and word not in g.NUMBERS for word in adjectives):
        said = " ".join(word.lower() if doc.opens(person.start) else word for word in adjectives)
        return said.replace(" - ", "-") + " {}"
    link = person.noun + 1
    if doc[link] not in _PLACES and doc[link] != "wearing":
        return ""
    article = doc[link + 1] in ("a", "an", "the")
    group = noun_group(doc, link + 1 + article)
    verbs = (i for i in group[1:] if (doc[i] in g.VERBS or doc[i] in g.NOUN_VERBS) and doc[i] not in g.WORN)
    group = range(group.start, next(verbs, group.stop))
    named = [doc[i] for i in group]
    if not group or doc[link + 1] in g.DETERMINERS - {"a", "an", "the"} or doc[group.stop] in ("of", "and", "'s"):
        return ""
    if any(word in g.LEXICON or word in g.ANY_PEOPLE for word in named) or (
        len(named) > 1 and g.ends_in_s(named[-1]) and article
    ):
        return ""
    thing = doc.text[doc.spans[group[0]][0] : doc.spans[group[-1]][1]]
    return " ".join(["{}", doc[link], *["the"] * article, thing])


def _label(doc: Doc, reference: Reference, people: list[Person], paired: list[Person], named: list[Person]) -> str:
    person = reference.person
    rivals = [p for p in people if p is not person and p.neutral == person.neutral]
    noun = g.plural_of(person.neutral) if person.many and not g.ends_in_s(person.neutral) else person.neutral
    if not rivals:
        others = {p.neutral for p in people if p is not person}
        if person.neutral == "person" and others <= _CHILDREN:
            return "the adults" if person.many else "the adult"
        return f"the {noun}"
    if person in paired:
        partner = paired[paired.index(person) ^ 1]
        earlier = [p for p in named if p in (person, partner)]
        count = g.NUMBERS[person.count] if person.many and person.count and person.count < len(g.NUMBERS) else ""
        if not earlier:
            return f"{count or 'some'} of them" if person.many else f"one {noun}"
        if person.many:
            return f"the other {count or noun}" if earlier[0] is partner else f"those {count or noun}"
        if earlier[0] is person:
            return f"the first {noun}"
        return f"the other {noun}"
    description = _described(doc, person)
    theirs = [_described(doc, rival) for rival in rivals]
    # "A man greets a woman on a bridge" puts both there.
    placed = description.startswith(("{} on", "{} at", "{} in")) and g.WORN.isdisjoint(description.split())
    shared = placed and not all(theirs)
    clumsy = description.startswith("{}") and (_owns(doc, reference) or doc[reference.last + 1] == "'s")
    if description and description not in theirs and not shared and not clumsy:
        return f"the {description.replace('{}', noun)}"
    place = sum(rival.start < person.start for rival in rivals)
    if all(rival.many != person.many for rival in rivals):
        return f"the other {noun}" if person.many else f"that {noun}"
    return f"the {_ORDINALS[min(place, len(_ORDINALS) - 1)]} {noun}"


def _owns(doc: Doc, reference: Reference) -> bool:
    return doc[reference.last] in ("his", "hers") or is_possessive(doc, reference.last)


def _put(doc: Doc, reference: Reference, label: str) -> None:
    index = reference.last
    if _owns(doc, reference):
        label += "'s"
    elif reference.pronoun and doc[index + 1] == "'d":
        doc.replace(index + 1, " had" if g.is_verb(doc[index + 2]) else " would")
    first = reference.first - (doc[reference.first] in g.NUMBERS)
    first -= not reference.pronoun and doc[first] not in g.DETERMINERS and doc[first - 1] in g.NUMBERS
    first -= not reference.pronoun and doc[first] in g.NUMBERS and doc[first - 1] in g.DETERMINERS
    doc.remove(first + 1, index)
    doc.replace(first, label)


def _avoid_plural_reading(doc: Doc, person: Person, people: list[Person]) -> None:
    """After "a man with two dogs.", "They are smiling" would mean all three."""
    if person.many or any(other is not person and other.neutral == person.neutral for other in people):
        return
    for reference in person.references[1:]:
        index = reference.last
        several = doc[index] in ("he", "she") and not _PLURALS.isdisjoint(_sentence_before(doc, index))
        if several and not _in_pair(doc, reference):
            _put(doc, reference, f"the {person.neutral}")


def _sentence_before(doc: Doc, index: int) -> list[str]:
    """Its words, if this token opens the next one."""
    if index == 0 or not doc.ends(index - 1):
        return []
    return doc.words[doc.around(index - 1).start : index]
