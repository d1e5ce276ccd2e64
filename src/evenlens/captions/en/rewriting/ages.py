"""Whether a "boy" or a "girl" is a child, a teenager or an adult, from what the text says of them."""

from dataclasses import replace

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import phrase_start
from evenlens.text.lexicon import GenderWord, Sort

_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate((*g.NUMBERS, *_TEENS))} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS)
}
_YEARS = rf"(?:\d{{1,3}}|{'|'.join(_VALUES)})"
_AGE = (
    rf"(?<!\S)(?:(?:aged?|turning|turns|turned|of about|of around|all over|both over|who is|now|all|both"
    r"|(?<=, )about|(?<=, )around|(?<=[yl] ),|(?<=(?:boy|irl) )of) "
    r"(?:about |around |perhaps |maybe |roughly |nearly )?"
    rf"(?P<after>{_YEARS} )(?=[,.;)\-]|years|and|today|$|\w+s )"
    rf"|(?P<before>{_YEARS} )(?:- \w+ )?(?:- )?(?:years? (?:- )?old|something)"
    r"|(?P<decade>(?:their|his|her) (?:early |mid |late )?(?:- )?"
    r"(?:[2-9]0 ?'?s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties) )"
    r"|(?:their|his|her) (?:early |mid |late )?(?:- )?(?P<teens>teens )|(?P<birthday>\d\d(?:st|nd|rd|th) )birthday)"
)
_GROWN, _SMALL = g.lists("ages", "grown small")
(_ADULT_LIFE,) = g.lists("ages", "adult_life", plural=True)


def with_ages(doc: Doc, mentions: list[GenderWord]) -> list[GenderWord]:
    """The same words, each boy and girl with the neutral noun that fits their age."""
    nouns: dict[str, str] = {}
    aged = []
    for mention in mentions:
        entry, word = mention.entry, doc[mention.last]
        if entry.sort is Sort.PLAIN and entry.singular == "child":
            again = doc[phrase_start(doc, mention.first) - 1] == "the" and nouns.get(word)
            noun = nouns[word] = _noun(doc, mention, mentions) or again or "child"
            entry = replace(entry, singular=noun, plural=g.plural_of(noun))
        aged.append(replace(mention, entry=entry))
    return aged


def _noun(doc: Doc, mention: GenderWord, mentions: list[GenderWord]) -> str | None:
    index, start = mention.last, phrase_start(doc, mention.first)
    if mention.entry.many and doc[index + 1 + (doc[index + 1] == "'")] in g.OUTINGS:
        return "friend"
    others = [m.last for m in mentions if m.entry.sort is not Sort.PRONOUN and m.entry.singular != "child"]
    others += [i for i, word in enumerate(doc.words) if word in g.ANY_PEOPLE and word not in ("team", "crew", "band")]
    until = min((i for i in others if i > index + 1), default=len(doc))
    for match in doc.find(_AGE):
        at = match["all"].start
        next_persons = until < len(doc) and until - match["all"].stop <= 1 and doc[until - 1] in ("old", "-")
        if index - 7 <= at < until and not next_persons and (at > index or match["all"].stop >= start - 1):
            years = _years(doc, match)
            return "child" if years < 13 else "teenager" if years < 20 else "person"
    if doc[mention.first - 1] in ("college", "school", "university"):
        return "student" if doc[mention.first - 1] != "school" or doc[mention.first - 2] == "high" else None
    adjectives = set(doc.words[start : mention.first])
    if adjectives & _GROWN or doc[mention.first - 1] == "working":
        return "person"
    around = doc.around(index)
    cue = next((i for i in around if doc[i] in _ADULT_LIFE or (i > index and _is_adult_age(doc, i))), None)
    if cue is None or adjectives & _SMALL:
        return None
    if "young" in adjectives or any(i in around and doc[i] not in _ADULT_LIFE for i in others):
        doc.flag(index, f"is taken for a child, though the text has “{doc[cue]}”")
        return None
    doc.flag(index, f"is taken for an adult, because of “{doc[cue]}”")
    return "person"


def _is_adult_age(doc: Doc, index: int) -> bool:
    word, after = doc[index], doc[index + 1]
    if word in ("gray", "grey", "silver"):
        return doc[index + 1 + (after == "-")] in ("hair", "haired")
    years = _VALUES.get(word) or (int(word) if word.isdecimal() and len(word) == 2 else 0)
    return years >= 20 and not g.is_content(after) and after != "-" and doc[index - 1] not in ("number", "#", "$")


def _years(doc: Doc, match: dict[str, range]) -> int:
    if "decade" in match or "teens" in match:
        return 20 if "decade" in match else 13
    word = doc[next(match[name].start for name in ("after", "before", "birthday") if name in match)]
    return _VALUES[word] if word in _VALUES else int(word.rstrip("stndrh"))
