"""Keeping two people apart once both are "pessoa": by counting them, by "outra", or by "a primeira" and "a segunda"."""

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.choices import is_named, is_person
from evenlens.captions.pt.parsing.links import DEFINITE, Reading
from evenlens.captions.pt.parsing.phrases import Item, Phrase
from evenlens.captions.pt.rewriting.nouns import Neutrals
from evenlens.text.document import Doc
from evenlens.text.lexicon import Sort
from evenlens.text.pt import grammar as g

_ORDINALS = ("primeira", "segunda", "terceira", "quarta", "quinta")
_ANOTHER = {"um": "outra", "uma": "outra", "num": "noutra", "numa": "noutra", "dum": "de outra", "duma": "de outra"}
_ANOTHER |= {"uns": "outras", "umas": "outras", "alguns": "outras", "algumas": "outras"}
_ARTICLES = {"de": "da", "em": "na"}


def merge_pairs(doc: Doc, reading: Reading, neutrals: Neutrals) -> set[Phrase]:
    """Rewrite "um homem e uma mulher" as "duas pessoas". Returns the phrases that are done."""
    done: set[Phrase] = set()
    for place, (first, link, second) in enumerate(zip(*(reading.items[n:] for n in range(3)), strict=False)):
        if not (isinstance(first, Phrase) and isinstance(second, Phrase) and link.text in ("e", "ou", ",", "/")):
            continue
        if first in done or not (first in neutrals and second in neutrals and first.entry and second.entry):
            continue
        same = first.entry.singular == second.entry.singular and first.entry.sort is not Sort.USER
        if not same or neutrals[first].split()[0][:5] != neutrals[second].split()[0][:5] or second.apposition:
            continue
        listed = (
            reading.at(place - 1, -1).text == "," and reading.at(place - 2, -1) in neutrals
        )  # the last two of three
        bare_plurals = first.plural and second.plural and not second.before and _count(first) is None
        if link.text in ("ou", "/") or bare_plurals:
            with_children = doc[second.last + 2] == "crianças" and neutrals[first] == "pessoas"
            neutrals[first] += " adultas" * with_children
        elif link.text != "e" or listed or not _add_up(doc, first, second, reading.at(place + 3), neutrals):
            continue
        else:
            done.add(first)
        doc.remove(first.last + 1, second.last)
        done.add(second)
    return done


def _count(phrase: Phrase) -> int | None:
    word = g.inflect(phrase.before[0].text, feminine=False) if len(phrase.before) == 1 else ""
    if word.isdecimal() or word in g.COUNTS:
        return int(word[:6]) if word.isdecimal() else g.COUNTS.index(word) + 1
    return 1 if not phrase.plural and (not phrase.before or word in DEFINITE or word == "outro") else None


def _add_up(doc: Doc, first: Phrase, second: Phrase, after: Item, neutrals: Neutrals) -> bool:
    """Unless something is said of the second alone."""
    counts = _count(first), _count(second)
    if counts[0] is None or counts[1] is None or second.preposition not in ("", first.preposition):
        return False
    alone = after.tag in (tags.VERB, tags.ADJECTIVE) and not after.text.endswith(("m", "ão", "s"))
    dressed = isinstance(after, Phrase) and after.preposition in ("de", "com") and not after.plural
    if alone or dressed or second.adjectives or after.tag is tags.RELATIVE or not (first.entry and first.head):
        return False
    total = counts[0] + counts[1]
    number = g.inflect(g.COUNTS[total - 1], feminine=True) if total <= len(g.COUNTS) else str(total)
    noun = "pessoas" if neutrals[first] in ("pessoa", "pessoas") else first.entry.plural
    if not first.before:
        doc.replace(first.index, f"{number} {noun}")
        return True
    article = first.before[0].text
    doc.replace(first.index, f"{g.inflect(article, feminine=True)}s {number}" if article in DEFINITE else number)
    doc.replace(first.head.index, noun)
    return True


def tell_apart(doc: Doc, reading: Reading, neutrals: Neutrals, merged: set[Phrase]) -> None:
    people: list[Phrase] = []
    for place, phrase in enumerate(reading.items):
        if not (isinstance(phrase, Phrase) and is_person(phrase)) or phrase.index in doc.protected or is_named(phrase):
            continue
        picks = phrase.is_noun and not phrase.plural and phrase.text != neutrals.get(phrase, phrase.text)
        if picks and phrase.before and phrase.before[0].text in DEFINITE and phrase not in merged:
            group = any(p.plural and _noun(p, neutrals) == _noun(phrase, neutrals) for p in people)
            if phrase.referent in merged or (group and not phrase.antecedent):
                doc.flag(phrase.index, "may no longer pick out one of the group", phrase.last)
        if phrase.is_noun and not phrase.antecedent:
            if phrase in neutrals and phrase not in merged:
                _introduce(doc, phrase, people, neutrals, reading.at(place + 1))
            people += [phrase] * (doc[phrase.last + 1] != ":")  # a field's name brings no one in
        elif phrase.referent in people and not phrase.plural and not phrase.referent.plural and phrase not in merged:
            _label(doc, phrase, [person for person in people if not person.plural], neutrals)


def _noun(phrase: Phrase, neutrals: Neutrals) -> str:
    """What the person is called now, in the singular."""
    neutral = neutrals.get(phrase, phrase.text)
    return phrase.entry.singular if phrase.entry and neutral == phrase.entry.plural else neutral.removesuffix("s")


def _alike(phrase: Phrase, people: list[Phrase], neutrals: Neutrals) -> list[Phrase]:
    """The people whom this one's noun could also mean."""
    noun = _noun(phrase, neutrals)
    return [person for person in people if f"{_noun(person, neutrals)} ".startswith(f"{noun} ")]


def _introduce(doc: Doc, phrase: Phrase, people: list[Phrase], neutrals: Neutrals, after: Item) -> None:
    words = [word.text for word in phrase.before]
    counts = phrase.preposition == "para" and phrase.text == neutrals[phrase]  # "um carro para uma pessoa"
    if not words or counts or any(word.startswith(("outr", "segund", "terceir", "mesm")) for word in words):
        return
    alike = _alike(phrase, people, neutrals)
    earlier = [p for p in alike if not p.plural or _noun(p, neutrals) == _noun(phrase, neutrals)]
    # After a comma or a colon it may be one of those already counted: "duas pessoas, um homem de azul e...".
    if not earlier or (doc[phrase.index - 1] in ",:(" and not earlier[-1].entry):
        return
    definite = any(word.text in DEFINITE for word in earlier[-1].before[:1])
    if definite and doc[phrase.index - 1] == "," and earlier[-1].last == phrase.index - 2:
        return  # "o baixista, um homem de barba,"
    first = doc.current(phrase.index).lower()
    same = not earlier[-1].plural and _noun(earlier[-1], neutrals) == _noun(phrase, neutrals)
    if words[0] in _ANOTHER:
        doc.replace(phrase.index, _ANOTHER[words[0]])
    elif words[0] in g.NUMBERS or words[0].isdecimal():
        doc.replace(phrase.index, f"outras {first}")
    elif words[0] in DEFINITE and len(words) == 1 and same:
        doc.replace(phrase.index, f"{first} outra{'s' * phrase.plural}")


def _label(doc: Doc, phrase: Phrase, people: list[Phrase], neutrals: Neutrals) -> None:
    """Name a person met before, where gender alone told who was meant."""
    person = phrase.referent
    alike = _alike(person, people, neutrals)
    ordinal = _ORDINALS[min(alike.index(person), len(_ORDINALS) - 1)] if len(alike) > 1 else ""
    if phrase.is_noun:
        differed = any(other.text != person.text for other in alike)
        if ordinal and differed and phrase in neutrals and [word.text in DEFINITE for word in phrase.before] == [True]:
            doc.replace(phrase.index, f"{doc.current(phrase.index).lower()} {ordinal}")
        return
    rivals = [p for p in people if p.feminine != person.feminine and (p in neutrals or person in neutrals)]
    rivals = [p for p in rivals if p.feminine or neutrals.get(p, "").startswith(("pessoa", "criança"))]
    if not rivals or phrase.text not in g.PRONOUNS or not (person.feminine or person in neutrals):
        return
    subject = phrase.subject
    near = subject if subject and phrase.preposition and subject.index >= doc.around(phrase.index).start else None
    if near and (near.referent is person) == (phrase.text in ("dele", "dela")):  # it reads as before
        return
    if subject and subject.referent is person and subject.antecedent and not phrase.preposition:
        return
    article = _ARTICLES.get(phrase.preposition, "a") if phrase.text[0] != "e" else "a"
    if phrase.preposition == "a":
        doc.remove(phrase.index - 1)
        article = "à"
    noun = _noun(person, neutrals)
    doc.replace(phrase.index, " ".join(filter(None, (article, ordinal, noun))))
    if ordinal:
        doc.flag(phrase.index, f"told two people apart, and now reads “{ordinal} {noun}”")
