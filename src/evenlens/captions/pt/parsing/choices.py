"""Which phrase an adjective describes, and which one a pronoun stands for. Candidates come latest first."""

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.phrases import Item, Phrase
from evenlens.text.pt import grammar as g

# A choice, and the phrase that it might be instead.
Choice = tuple[Phrase | None, Phrase | None]
_OF_BEINGS = g.ANIMATE | g.LOOKS | g.MOODS
_HAS = g.words("tem têm possui possuem contém exibe mostra")


def is_person(phrase: Phrase | None) -> bool:
    return phrase is not None and phrase.referent.being == "person"


def is_named(phrase: Phrase) -> bool:
    return phrase.named or (phrase.antecedent is not None and is_named(phrase.antecedent))


def first_person(phrases: list[Phrase]) -> Phrase | None:
    return next(filter(is_person, phrases), None)


def beside(word: str, nearest: Phrase, fitting: list[Phrase]) -> Choice:
    """For an adjective straight after a phrase. `fitting` are the sentence's phrases that agree, latest first."""
    person = first_person(fitting)
    disagrees = nearest not in fitting and nearest.is_noun and not is_person(nearest)
    if disagrees and (word in g.OF_THINGS or word in g.WRITING):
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
        of_people = word in g.ANIMATE or word in g.STANCES or g.is_participle(word)
        return of_people and word not in g.OF_THINGS and word not in g.LOOKS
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


def suggested(clause: list[str]) -> str | None:
    """Whether these words are said of a "person", an "animal", either ("alive") or a "thing"."""
    if not g.OF_ANIMALS.isdisjoint(clause):
        return "animal"
    if not (g.HUMAN_VERBS.isdisjoint(clause) and g.WORN.isdisjoint(set(clause) - g.OF_THINGS - g.INVARIABLE)):
        return "person"
    start = [word for word in clause if not (g.is_adverb(word) or word in ("todo", "todos"))][:3]
    if not (_OF_BEINGS.isdisjoint(start) and g.BODY.isdisjoint(clause)):
        return "alive"
    if start and (start[0] in _HAS or (start[0] in g.COPULAS and start[-1:] != start[:1] and _of_things(start[1]))):
        return "thing"
    return "thing" if start and start[0] in g.OF_THINGS else None


def _of_things(word: str) -> bool:
    return word in g.OF_THINGS or word in g.COLOURS or word in ("de", "cheio", "cheios")


def _by_being(candidates: list[Phrase]) -> tuple[Phrase | None, Phrase | None, Phrase | None]:
    """The latest person, animal and thing. A place such as "ao fundo" or "de terno" is seldom picked up again."""
    animal = next((p for p in candidates if p.referent.being == "animal"), None)
    things = (p for p in candidates if p.referent.being == "thing" and p.text not in g.SIDES and p.text != "fundo")
    return first_person(candidates), animal, next((p for p in things if p.before or not p.preposition), None)


def of_subject(clause: list[str], subject: Phrase | None, candidates: list[Phrase]) -> Choice:
    """For "ele" before a verb. `subject` is that of the clause before."""
    (person, animal, thing), said = _by_being(candidates), suggested(clause)
    topic = subject if subject in candidates else None
    latest, person = person, topic if is_person(topic) else person
    if person is None:
        worn = thing is not None and thing.text in g.WORN and said is None
        return animal or (None if said in ("person", "alive") or worn else thing), None
    if said == "person":
        return person, None
    if animal:
        certain = said == "animal"
        return (animal, None if certain else person) if certain or topic is animal else (person, animal)
    if thing and said == "thing" and thing.index > person.index:
        return thing, None if clause[0] in g.COPULAS else person
    if thing and said is None and (thing is topic or (thing.index > person.index and set(clause[:1]) <= g.COPULAS)):
        posed = not g.STANCES.isdisjoint(clause[:3]) or "pé" in clause or any(map(g.is_gerund, clause[:2]))
        return person, None if posed and thing is not topic else thing
    return person, latest if latest and latest.referent is not person.referent else None


def of_object(phrase: Phrase, before: list[Item], subject: Phrase | None, candidates: list[Phrase]) -> Choice:
    """For a clitic, or a pronoun after a preposition. `subject` is that of its clause, which `before` starts."""
    previous = before[-1].text if before else ""
    placed = previous in g.SIDES or previous in g.ADVERBS
    possessive = phrase.preposition == "de" and not placed and bool(before) and isinstance(before[-1], Phrase)
    # "Com um cão ao lado dele" can speak of the subject, and "senta ao lado dele" can't.
    earlier = [item for item in before[:-1] if item.tag is not tags.ADVERB]
    carried = placed and previous not in ("dentro", "cima") and bool(earlier) and earlier[-1].tag is not tags.VERB
    carried = carried and any(isinstance(item, Phrase) and item is not subject for item in earlier[-3:])
    if subject and not (possessive or carried):
        candidates = [p for p in candidates if p.referent is not subject.referent] or candidates
    person, animal, thing = _by_being(candidates)
    if person is None:
        return animal or thing, None
    if previous in ("metade", "parte", "maioria", "resto") and thing and not phrase.plural:
        return thing, None
    if animal and previous in g.OF_ANIMALS:
        return animal, None
    inside = phrase.preposition in ("em", "sobre") or previous in ("dentro", "cima")
    if thing and inside and thing.index > person.index:
        return thing, person if previous != "dentro" else None
    if animal and previous not in g.WORN:
        return person, animal
    handled = thing and not phrase.preposition and not thing.preposition and thing.index > person.index
    return person, thing if handled else None


def of_ellipsis(phrase: Phrase, clause: list[str], subject: Phrase | None, candidates: list[Phrase]) -> Choice:
    """For "o outro", "ambos" or "um de boné"."""
    (person, animal, thing), said = _by_being(candidates), suggested(clause)
    other = max(filter(None, (animal, thing)), key=lambda p: p.index, default=None)
    if person is None or other is None:
        return person or other, None
    if phrase.preposition == "em" or said in ("thing", "animal"):
        return other, None
    acts = bool(clause) and clause[0] in g.FINITE
    if said == "person" or other.index < person.index or (not animal and (said or acts)):
        return person, None
    if phrase.plural or "outro" in clause or "outros" in clause:
        return (person, other) if subject is person else (other, person)
    return other, person
