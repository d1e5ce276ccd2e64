"""Choosing a person's neutral noun, putting it in, and making other words agree with it."""

import re

from evenlens.captions.pt.parsing import tags
from evenlens.captions.pt.parsing.choices import is_named
from evenlens.captions.pt.parsing.phrases import Phrase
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
