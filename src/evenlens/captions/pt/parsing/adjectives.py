"""Which phrase an adjective or a participle describes."""

from evenlens.captions.pt.parsing.phrases import Phrase
from evenlens.text.pt import grammar as g

# A choice, and the phrase that it might be instead.
Choice = tuple[Phrase | None, Phrase | None]


def is_person(phrase: Phrase | None) -> bool:
    return phrase is not None and phrase.referent.being == "person"


def is_named(phrase: Phrase) -> bool:
    return any(link.named for link in phrase.chain)


def first_person(phrases: list[Phrase]) -> Phrase | None:
    return next(filter(is_person, phrases), None)


def beside(word: str, nearest: Phrase, fitting: list[Phrase]) -> Choice:
    """For an adjective straight after a phrase. `fitting` are the sentence's phrases that agree, latest first."""
    person = first_person(fitting)
    if (
        (word in g.OF_THINGS or word in g.WRITING)
        and nearest not in fitting
        and nearest.is_noun
        and not is_person(nearest)
    ):
        return next((phrase for phrase in fitting if not is_person(phrase)), None), None
    stranger = first_person([phrase for phrase in fitting if not is_named(phrase)])
    if stranger and person and is_named(person) and (word in g.POSTURES or word in g.STANCES):
        return stranger, person  # "um homem ouve Roberto Carlos deitado"
    for phrase in fitting:
        if phrase is person or person is None:
            return phrase, None
        if phrase.referent.being == "animal":
            doubtful = (phrase.preposition or phrase is not nearest) and (word in g.POSTURES or word in g.STANCES)
            return phrase, person if doubtful else None
        if phrase is not nearest and not phrase.preposition and word not in g.POSTURES:
            return phrase, person if word in g.ANIMATE else None
        if not _skips(word, phrase, phrase is nearest):
            doubtful = word in g.POSTURES or (phrase.preposition in ("em", "com") and word in g.STANCES - g.OF_CLOTHES)
            return phrase, person if doubtful and phrase.text not in g.BODY else None
    return None, None


def _skips(word: str, thing: Phrase, adjacent: bool) -> bool:
    """Whether the adjective reaches over this thing to a person."""
    stance = word in g.STANCES and word not in g.OF_CLOTHES
    if thing.text in g.WORN:
        return word in g.ANIMATE or stance or (not adjacent and word not in g.OF_THINGS)
    if thing.text in g.BODY:
        posture = word in g.POSTURES and not word.startswith(("descal", "concentrad", "distraíd"))
        return posture or (stance and thing.text.startswith(("cabelo", "bigode", "ano", "cavanhaque")))
    if thing.text in g.SIDES or thing.text == "fundo":
        return (
            word not in g.OF_THINGS
            and word not in g.LOOKS
            and (word in g.ANIMATE or word in g.STANCES or g.is_participle(word))
        )
    posture = word in g.POSTURES and (bool(thing.preposition) or not word.startswith(("deitad", "montad", "vestid")))
    return posture or (not adjacent and word in g.ANIMATE)


def continues(word: str, owner: Phrase, comma: bool) -> bool:
    """Whether an adjective in a list describes the same `owner` as the one before it."""
    if is_person(owner) or word in g.OF_THINGS:
        return True
    if owner.referent.being == "animal":
        return not comma
    if owner.text in g.BODY:
        return word in g.LOOKS or not (comma or word in g.POSTURES)
    return not (word in g.ANIMATE or (comma and (owner.text in g.WORN or word in g.STANCES or g.is_participle(word))))


def apart(word: str, subject: Phrase | None, fitting: list[Phrase]) -> Choice:
    """For an adjective after a comma, a conjunction or a gerund."""
    person = subject if subject in fitting and is_person(subject) else first_person(fitting)
    if person is None:
        return next(iter(fitting), None), None
    rivals = [p for p in fitting if not is_person(p) and (p.index > person.index or p is subject)]
    if word in g.OF_THINGS and rivals:
        return rivals[0], None
    if word in g.ANIMATE or word in g.LOOKS:
        animal = next((phrase for phrase in rivals if phrase.referent.being == "animal"), None)
        return (animal, person) if animal is subject and animal else (person, animal)
    if subject in rivals and word not in g.STANCES:
        return subject, person
    rivals = [p for p in rivals if p.before and not (p.text in g.WORN or p.text in g.BODY or p.text in g.SIDES)]
    return person, next(iter(rivals), None)
