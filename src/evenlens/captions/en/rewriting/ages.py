"""Whether a "boy" or a "girl" is a child, a teenager or an adult, from what the text says of them."""

import re
from dataclasses import replace

from evenlens.text.document import Sentence
from evenlens.text.en.grammar import ANY_PEOPLE, NUMBERS, is_content, plural_of, with_plurals, words
from evenlens.text.en.phrases import phrase_start
from evenlens.text.lexicon import GenderWord, Kind

_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate((*NUMBERS, *_TEENS))} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_YEARS = rf"(?:\d{{1,3}}|{'|'.join(_VALUES)})"
_AGE = re.compile(
    rf"(?<!\S)(?:(?:aged?|turning|turns|turned|of about|of around|all over|both over|who is|now|all|both"
    r"|(?<=, )about|(?<=, )around|(?<=[yl] ),|(?<=(?:boy|irl) )of) "
    r"(?:about |around |perhaps |maybe |roughly |nearly )?"
    rf"(?P<after>{_YEARS} )(?=[,.;)\-]|years|and|today|$|\w+s )"
    rf"|(?P<before>{_YEARS} )(?:- \w+ )?(?:- )?(?:years? (?:- )?old|something)"
    r"|(?P<decade>(?:their|his|her) (?:early |mid |late )?(?:- )?"
    r"(?:[2-9]0 ?'?s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties) )"
    r"|(?:their|his|her) (?:early |mid |late )?(?:- )?(?P<teens>teens )|(?P<birthday>\d\d(?:st|nd|rd|th) )birthday)"
)
_GROWN = words("""adult aged bearded college elderly grown married middle old pregnant retired sorority working""")
_SMALL = words("baby little small tiny toddler infant newborn preteen")
_ADULT_LIFE = with_plurals(
    words(
        """bachelor bachelorette beard beer boyfriend business champagne cigar cigarette cocktail colleague college
        coworker fiance fiancé fraternity girlfriend husband margarita martini moustache mustache nightclub office
        pint pub retired retirement reunion sorority tattoo tequila university vodka whiskey whisky wife wine"""
    )
)
_OUTINGS = with_plurals(words("brunch getaway night trip weekend"))


def with_ages(sentence: Sentence, mentions: list[GenderWord]) -> list[GenderWord]:
    """The same words, each boy and girl with the neutral noun that fits their age."""
    nouns: dict[str, str] = {}
    aged = []
    for mention in mentions:
        entry, word = mention.entry, sentence[mention.last]
        if entry.kind is Kind.PLAIN and entry.singular == "child":
            again = sentence[phrase_start(sentence, mention.first) - 1] == "the" and nouns.get(word)
            noun = nouns[word] = _noun(sentence, mention, mentions) or again or "child"
            entry = replace(entry, singular=noun, plural=plural_of(noun))
        aged.append(replace(mention, entry=entry))
    return aged


def _noun(sentence: Sentence, mention: GenderWord, mentions: list[GenderWord]) -> str | None:
    index, start = mention.last, phrase_start(sentence, mention.first)
    if mention.entry.many and sentence[index + 1 + (sentence[index + 1] == "'")] in _OUTINGS:
        return "friend"
    others = [m.last for m in mentions if m.entry.kind is not Kind.PRONOUN and m.entry.singular != "child"]
    others += [
        i for i, word in enumerate(sentence.words) if word in ANY_PEOPLE and word not in ("team", "crew", "band")
    ]
    until = min((i for i in others if i > index + 1), default=len(sentence))
    for match in sentence.find(_AGE):
        at = match["all"].start
        next_persons = until < len(sentence) and until - match["all"].stop <= 1 and sentence[until - 1] in ("old", "-")
        if index - 7 <= at < until and not next_persons and (at > index or match["all"].stop >= start - 1):
            years = _years(sentence, match)
            return "child" if years < 13 else "teenager" if years < 20 else "person"
    if sentence[mention.first - 1] in ("college", "school", "university"):
        return "student" if sentence[mention.first - 1] != "school" or sentence[mention.first - 2] == "high" else None
    adjectives = set(sentence.words[start : mention.first])
    if adjectives & _GROWN or sentence[mention.first - 1] == "working":
        return "person"
    around = sentence.around(index)
    cue = next((i for i in around if sentence[i] in _ADULT_LIFE or (i > index and _is_adult_age(sentence, i))), None)
    if cue is None or adjectives & _SMALL:
        return None
    if "young" in adjectives or any(i in around and sentence[i] not in _ADULT_LIFE for i in others):
        sentence.flag(index, f"is taken for a child, though the text has “{sentence[cue]}”")
        return None
    sentence.flag(index, f"is taken for an adult, because of “{sentence[cue]}”")
    return "person"


def _is_adult_age(sentence: Sentence, index: int) -> bool:
    word, after = sentence[index], sentence[index + 1]
    if word in ("gray", "grey", "silver"):
        return sentence[index + 1 + (after == "-")] in ("hair", "haired")
    years = _VALUES.get(word) or (int(word) if word.isdecimal() and len(word) == 2 else 0)
    return years >= 20 and not is_content(after) and after != "-" and sentence[index - 1] not in ("number", "#", "$")


def _years(sentence: Sentence, match: dict[str, range]) -> int:
    if "decade" in match or "teens" in match:
        return 20 if "decade" in match else 13
    word = sentence[next(match[name].start for name in ("after", "before", "birthday") if name in match)]
    return _VALUES[word] if word in _VALUES else int(word.rstrip("stndrh"))
