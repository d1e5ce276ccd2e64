"""Which earlier phrase a pronoun, or a phrase with no noun, stands for. Candidates come latest first."""

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.adjectives import Choice, first_person, is_person
from evenlens.captions.pt.parsing.phrases import Item, Phrase
from evenlens.text.pt import grammar as g

_OF_BEINGS = g.ANIMATE | g.LOOKS | g.MOODS
_HAS = g.words("tem têm possui possuem contém exibe mostra")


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


def _split(candidates: list[Phrase]) -> tuple[Phrase | None, Phrase | None, Phrase | None]:
    """The latest person, animal and thing. A place such as "ao fundo" or "de terno" is seldom picked up again."""
    animal = next((p for p in candidates if p.referent.being == "animal"), None)
    things = (p for p in candidates if p.referent.being == "thing" and p.text not in g.SIDES and p.text != "fundo")
    return first_person(candidates), animal, next((p for p in things if p.before or not p.preposition), None)


def of_subject(clause: list[str], subject: Phrase | None, candidates: list[Phrase]) -> Choice:
    """For "ele" before a verb. `subject` is that of the clause before."""
    (person, animal, thing), said = _split(candidates), suggested(clause)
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
    person, animal, thing = _split(candidates)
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
    (person, animal, thing), said = _split(candidates), suggested(clause)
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
