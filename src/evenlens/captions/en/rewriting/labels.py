"""Keeping people apart where only their gender did: "She smiles while he reads" needs other words for each."""

from itertools import pairwise

from evenlens.captions.en.lexicon import LEXICON
from evenlens.captions.en.rewriting.pairs import WORN
from evenlens.captions.en.rewriting.possessives import is_possessive
from evenlens.captions.en.rewriting.referents import Person, Reference, find_people
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ANIMALS,
    ANY_ANIMALS,
    ANY_PEOPLE,
    DETERMINERS,
    NOUN_VERBS,
    NUMBERS,
    PEOPLE,
    VERBS,
    ends_in_s,
    is_verb,
    plural_of,
    words,
)
from evenlens.text.en.phrases import noun_group
from evenlens.text.lexicon import GenderWord

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_PLACES = words("at behind in on with")
_CHILDREN = words("baby child grandchild kid schoolchild teenager toddler")
_PLURALS = (ANY_PEOPLE - PEOPLE) | (ANY_ANIMALS - ANIMALS) | words("cattle couple crowd others")


def label_people(sentence: Sentence, mentions: list[GenderWord]) -> list[Person]:
    """Rewrite the later references that "they" or "the person" would leave unclear. Returns the people to introduce."""
    opens = (
        sentence[m.last] in ("he", "she") and not _PLURALS.isdisjoint(_sentence_before(sentence, m.last))
        for m in mentions
    )
    if len({mention.entry.gender for mention in mentions}) < 2 and not any(opens):
        return []
    people = find_people(sentence, mentions)
    gendered = [person for person in people if person.gender]
    if len({person.gender for person in gendered}) < 2:
        subjects = [m.last for m in mentions if sentence[m.last] in ("he", "she") and not _in_twins(sentence, m.last)]
        if subjects and len({mention.entry.gender for mention in mentions} - {None}) > 1:
            sentence.flag(subjects[0], "became “they”, which may now mean either of two people")
        for person in gendered:
            _avoid_plural_reading(sentence, person, people)
        return []
    paired = _paired(sentence, gendered)
    named: list[Person] = []
    unclear = [r for person in gendered for r in person.references[1:] if _is_unclear(sentence, r, gendered, paired)]
    for reference in sorted(unclear, key=lambda r: r.first):
        label = _label(sentence, reference, gendered, paired, named)
        if not named:
            sentence.flag(
                reference.first, f"became “{label}”, to tell people apart: check who is meant", reference.last
            )
        named.append(reference.person)
        _put(sentence, reference, label)
    return [person for person in gendered if person not in paired]


def introduce(sentence: Sentence, people: list[Person]) -> None:
    """Once the nouns are rewritten, "a person hands a person" becomes "a person hands another person"."""
    for place, person in enumerate(people):
        lead, phrase = person.start - 1, _phrase(sentence, person)
        twins = [
            p for p in people[:place] if p.gender != person.gender and _phrase(sentence, p) == phrase and not p.many
        ]
        if not twins or person.many or sentence.edited(lead) or not sentence.edited(person.noun) or not phrase:
            continue
        if sentence[lead] in ("a", "an"):
            sentence.replace(lead, "another")
        elif sentence[lead] == "the" and not _described(sentence, person):
            sentence.replace(lead, "the other")
            if sentence[first := twins[0].start - 1] == "the" and not _described(sentence, twins[0]):
                sentence.replace(first, "one")


def _phrase(sentence: Sentence, person: Person) -> str:
    return " ".join(filter(None, map(sentence.current, range(person.start, person.noun + 1)))).lower()


def _paired(sentence: Sentence, people: list[Person]) -> list[Person]:
    """Those who are introduced as "a man and a woman", and so become "two people" with nothing to tell them by."""
    paired = []
    for left, right in pairwise(people):
        adjacent = sentence[left.noun + 1] in ("and", "&") and right.start - left.noun <= 3
        adjectives = [sentence.words[p.start : p.noun] for p in (left, right)]
        if left.noun == right.noun or (
            adjacent
            and left.neutral == right.neutral
            and (adjectives[0] == adjectives[1] or right.start == left.noun + 2)
        ):
            paired += [left, right]
    return paired


def _is_unclear(sentence: Sentence, reference: Reference, people: list[Person], paired: list[Person]) -> bool:
    person, word, latest = reference.person, sentence[reference.last], reference.latest
    rivals = [p for p in people if p.gender != person.gender and p.start < reference.first + (p in paired) * 5]
    if not rivals or latest is None or word.endswith("self") or _in_pair(sentence, reference):
        return False
    if not reference.pronoun:
        bare = not _described(sentence, Person(reference.first + 1, reference.last, "", None))
        counted = [word for word in sentence.words[reference.first : reference.last] if word in NUMBERS]
        if sentence[reference.first - 1 - len(counted)] == "of" and person.many:  # "one of the women"
            return False
        bare &= not counted or NUMBERS.index(counted[0]) == person.count
        return bare and any(rival.neutral == person.neutral for rival in rivals)
    same_sentence = sentence.around(reference.first).start <= latest.last
    if latest.last == reference.first - 1 and reference.subject is person:  # "a woman he is talking to"
        return False
    if reference.leads:
        return not (latest.person is person and reference.subject is person) or (
            latest.person.references[0] is latest and not same_sentence
        )
    if reference.subject is person and same_sentence:
        return False
    if word == "him" or (word == "her" and not is_possessive(sentence, reference.last)):
        # After "he thanks", which is itself renamed, "the server" says more than "them".
        renamed = latest.pronoun and latest.leads and person.neutral not in ("person", rivals[0].neutral)
        return person in paired or len(rivals) > 1 or not same_sentence or renamed
    return not (latest.person is person and same_sentence)


def _in_twins(sentence: Sentence, index: int) -> bool:
    return sentence[index + 1] in ("or", "/") or sentence[index - 1] in ("or", "/")


def _in_pair(sentence: Sentence, reference: Reference) -> bool:
    """As in "the man and the woman" or "his or her", which become one phrase."""
    for link, step in ((reference.last + 1, 1), (reference.first - 1, -1)):
        other = link + step * (1 + (sentence[link + step] == "the"))
        if sentence[link] in ("and", "&", "or", "/") and sentence[other] in LEXICON:
            return LEXICON[sentence[other]].kind is getattr(LEXICON.get(sentence[reference.last]), "kind", None)
    return False


def _described(sentence: Sentence, person: Person) -> str:
    """What tells someone from the others: "older {}" or "{} in the red coat". Empty if there is nothing."""
    adjectives = [sentence.written(i) for i in range(person.start, person.noun) if sentence[i] not in LEXICON]
    if adjectives and all(word.isalpha() and word not in NUMBERS for word in adjectives):
        return " ".join([*(word.lower() if sentence.opens(person.start) else word for word in adjectives), "{}"])
    link = person.noun + 1
    if sentence[link] not in _PLACES and sentence[link] != "wearing":
        return ""
    article = sentence[link + 1] in ("a", "an", "the")
    group = noun_group(sentence, link + 1 + article)
    verbs = (i for i in group[1:] if (sentence[i] in VERBS or sentence[i] in NOUN_VERBS) and sentence[i] not in WORN)
    group = range(group.start, next(verbs, group.stop))
    named = [sentence[i] for i in group]
    if (
        not group
        or sentence[link + 1] in DETERMINERS - {"a", "an", "the"}
        or sentence[group.stop] in ("of", "and", "'s")
    ):
        return ""
    if any(word in LEXICON or word in ANY_PEOPLE for word in named) or (
        len(named) > 1 and ends_in_s(named[-1]) and article
    ):
        return ""
    thing = sentence.text[sentence.spans[group[0]][0] : sentence.spans[group[-1]][1]]
    return " ".join(["{}", sentence[link], *["the"] * article, thing])


def _label(
    sentence: Sentence, reference: Reference, people: list[Person], paired: list[Person], named: list[Person]
) -> str:
    person = reference.person
    rivals = [p for p in people if p is not person and p.neutral == person.neutral]
    noun = plural_of(person.neutral) if person.many and not ends_in_s(person.neutral) else person.neutral
    if not rivals:
        others = {p.neutral for p in people if p is not person}
        if person.neutral == "person" and others <= _CHILDREN:
            return "the adults" if person.many else "the adult"
        return f"the {noun}"
    if person in paired:
        partner = paired[paired.index(person) ^ 1]
        earlier = [p for p in named if p in (person, partner)]
        count = NUMBERS[person.count] if person.many and person.count and person.count < len(NUMBERS) else ""
        if not earlier:
            return f"{count or 'some'} of them" if person.many else f"one {noun}"
        if person.many:
            return f"the other {count or noun}" if earlier[0] is partner else f"those {count or noun}"
        if earlier[0] is person:
            return f"the first {noun}"
        return f"the other {noun}"
    description = _described(sentence, person)
    theirs = [_described(sentence, rival) for rival in rivals]
    # "A man greets a woman on a bridge" puts both there.
    shared = (
        description.startswith(("{} on", "{} at", "{} in")) and not all(theirs) and WORN.isdisjoint(description.split())
    )
    clumsy = description.startswith("{}") and (_owns(sentence, reference) or sentence[reference.last + 1] == "'s")
    if description and description not in theirs and not shared and not clumsy:
        return f"the {description.replace('{}', noun)}"
    place = sum(rival.start < person.start for rival in rivals)
    if all(rival.many != person.many for rival in rivals):
        return f"the other {noun}" if person.many else f"that {noun}"
    return f"the {_ORDINALS[min(place, len(_ORDINALS) - 1)]} {noun}"


def _owns(sentence: Sentence, reference: Reference) -> bool:
    return sentence[reference.last] in ("his", "hers") or is_possessive(sentence, reference.last)


def _put(sentence: Sentence, reference: Reference, label: str) -> None:
    index = reference.last
    if _owns(sentence, reference):
        label += "'s"
    elif reference.pronoun and sentence[index + 1] == "'d":
        sentence.replace(index + 1, " had" if is_verb(sentence[index + 2]) else " would")
    first = reference.first - (sentence[reference.first] in NUMBERS)
    first -= not reference.pronoun and sentence[first] not in DETERMINERS and sentence[first - 1] in NUMBERS
    first -= not reference.pronoun and sentence[first] in NUMBERS and sentence[first - 1] in DETERMINERS
    sentence.remove(first + 1, index)
    sentence.replace(first, label)


def _avoid_plural_reading(sentence: Sentence, person: Person, people: list[Person]) -> None:
    """After "a man with two dogs.", "They are smiling" would mean all three."""
    if person.many or any(other is not person and other.neutral == person.neutral for other in people):
        return
    for reference in person.references[1:]:
        index = reference.last
        several = sentence[index] in ("he", "she") and not _PLURALS.isdisjoint(_sentence_before(sentence, index))
        if several and not _in_pair(sentence, reference):
            _put(sentence, reference, f"the {person.neutral}")


def _sentence_before(sentence: Sentence, index: int) -> list[str]:
    """Its words, if this token opens the next one."""
    if index == 0 or not sentence.ends(index - 1):
        return []
    return sentence.words[sentence.around(index - 1).start : index]
