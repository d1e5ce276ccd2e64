"""Each person's neutral noun: choosing it, making words agree with it, and keeping two people apart under it."""

import re

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.choices import is_named, is_person
from evenlens.captions.pt.parsing.links import DEFINITE, Reading
from evenlens.captions.pt.parsing.phrases import Item, Phrase
from evenlens.captions.pt.parsing.tags import is_adjective
from evenlens.text.document import Doc
from evenlens.text.lexicon import Entry, Sort
from evenlens.text.pt import grammar as g
from evenlens.text.pt.people import ADULT_SCENES, BABIES, FEMININE_PEOPLE, LEXICON, QUALIFIERS, is_common, parts_of

Neutrals = dict[Phrase, str]  # each phrase that is rewritten, and its new noun
_AGES = g.with_plurals(
    g.words("jovem adolescente idoso idosa velho velha novo nova adulto adulta pequeno pequena maduro madura")
)
_YEARS = re.compile(r"(?:de|com|dos|uns|seus) (\w+)(?: (?:e|a) \w+)? anos\b|casa dos (\w+)")
_ADULT_AGE = 18
# "Jogador de tênis" is "pessoa que joga tênis".
_TAKE_OBJECTS = g.words("joga jogam vende vendem luta lutam canta cantam dança dançam treina treinam ensina ensinam")
_TAKE_OBJECTS |= g.words("opera operam conduz conduzem apresenta apresentam pinta pintam pesca pescam caça caçam")
_ORDINALS = ("primeira", "segunda", "terceira", "quarta", "quinta")
_ANOTHER = {"um": "outra", "uma": "outra", "num": "noutra", "numa": "noutra", "dum": "de outra", "duma": "de outra"}
_ANOTHER |= {"uns": "outras", "umas": "outras", "alguns": "outras", "algumas": "outras"}
_ARTICLES = {"de": "da", "em": "na"}


def neutral_of(doc: Doc, phrase: Phrase, entry: Entry) -> str:
    """The entry's neutral form, less any age that the text gives or contradicts."""
    if entry.sort is Sort.USER or phrase.text in BABIES:
        return entry.neutral
    noun, _, rest = entry.neutral.partition(" ")
    person, young = ("pessoas", "pessoas jovens") if entry.many else ("pessoa", "pessoa jovem")
    ages = _AGES.intersection(word.text for word in (*phrase.before, *phrase.adjectives))
    after = " ".join(doc.words[phrase.last + 1 : min(phrase.last + 12, doc.around(phrase.last).stop)])
    if noun.startswith("criança") and entry.sort is not Sort.ROLE:
        grown = ages & g.with_plurals(("adolescente", "adulto", "adulta"))
        if grown or _years(after) >= _ADULT_AGE - 4:
            return person
        if phrase.text.startswith("garot") and not rest and not ADULT_SCENES.isdisjoint(doc.words):
            return person if ages else young
        if phrase.antecedent and doc.current(phrase.referent.last).lower().startswith("pessoa"):
            return young
        return noun if ages and rest.startswith("pequen") else entry.neutral
    gives_age = ages - {"pequeno", "pequena"} or _years(after) or after.startswith(("de meia", "de idade"))
    return noun if gives_age and rest in _AGES and entry.sort is Sort.PLAIN else entry.neutral


def _years(text: str) -> int:
    """The age in years that these words give, or 0."""
    found = _YEARS.search(text)
    number = (found[1] or found[2]) if found else ""
    if number.isdecimal():
        return int(number[:3])
    return g.COUNTS.index(number) + 1 if number in g.COUNTS else _ADULT_AGE * (number in g.NUMBERS)


def is_feminine(neutral: str) -> bool:
    noun = neutral.split()[0].lower()
    return noun.startswith(("pessoa", "criança")) or (bool(g.is_feminine(noun)) and not is_common(noun))


def put_noun(doc: Doc, phrase: Phrase, neutral: str) -> None:
    """A clause such as "que pesca" goes after the adjectives that follow the noun."""
    assert phrase.head is not None
    head, rest = parts_of(neutral) if phrase.entry and phrase.entry.sort is not Sort.USER else (neutral, "")
    end = phrase.last
    for word in phrase.adjectives:
        if is_adjective(word.text) and all(
            token == "e" or g.is_adverb(token) for token in doc.words[end + 1 : word.index]
        ):
            end = max(end, word.last)
    if rest.removeprefix("que ") in _TAKE_OBJECTS and doc[end + 1] == "de" and _is_object(doc[end + 2]):
        doc.remove(end + 1)
    doc.remove(phrase.head.index + 1, phrase.head.last)
    if end == phrase.last or not rest.startswith("que "):
        doc.replace(phrase.head.index, neutral)
    else:
        doc.replace(phrase.head.index, head)
        doc.replace(end, f"{doc.current(end).lower()} {rest}".strip())


def _is_object(word: str) -> bool:
    describes = word in g.WORN or word in g.BODY or word in ("rua", "meia", "cerca")
    return word in ("tênis", "ténis") or (g.is_content(word) and not describes)


def put_apposition(doc: Doc, phrase: Phrase) -> None:
    """ "Bebê menino" loses its second noun, and "menina bailarina" becomes "criança do balé"."""
    noun = phrase.apposition
    if noun and (entry := LEXICON.get(noun.text)) and not is_common(noun.text) and noun.index not in doc.protected:
        doc.remove(noun.index, noun.last)
        if entry.sort is not Sort.PLAIN and (rest := entry.neutral.partition(" ")[2]):
            doc.replace(noun.index, rest)


def new_gender(phrase: Phrase, neutrals: Neutrals) -> bool | None:
    """Whether the words that agree with the phrase become feminine or masculine. None if they stay."""
    if is_named(phrase):
        return None
    source = next((link for link in phrase.chain if link.is_noun or link in neutrals), phrase.referent)
    if source in neutrals:
        return is_feminine(neutrals[source])
    if any(member in neutrals for member in source.members):
        return all(is_feminine(neutrals[m]) if m in neutrals else m.feminine for m in source.members)
    return True if source.text in FEMININE_PEOPLE and phrase.text in g.PRONOUNS else None


def agree(doc: Doc, phrase: Phrase, feminine: bool | None) -> None:
    if feminine is None or (feminine == phrase.feminine and not phrase.members):
        return
    pronoun = [phrase.head] if phrase.head and not phrase.is_noun else []
    for word in (*phrase.before, *pronoun, *phrase.adjectives):
        old = doc[word.last]
        fixed = max(word.last, phrase.last) in doc.protected - doc.kept
        fixed |= word.last > word.index and not is_adjective(old)  # "sem-teto"
        if not fixed and (new := g.inflect(old, feminine)) != old:
            doc.replace(word.last, new)
            if word.tag is tags.ADJECTIVE and not (is_adjective(old) or old in g.DETERMINERS or old in QUALIFIERS):
                doc.flag(word.last, "is taken for an adjective, and made to agree")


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
