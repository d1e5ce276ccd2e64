"""Signs that a noun should not have been rewritten word for word."""

from evenlens.captions.en.lexicon import LEXICON
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ADJECTIVES,
    DETERMINERS,
    NOUN_VERBS,
    NUMBERS,
    VERBS,
    ends_in_s,
    is_content,
    is_verb,
    words,
)
from evenlens.text.en.phrases import lead_of
from evenlens.text.en.writing import may_be_writing
from evenlens.text.lexicon import GenderWord, Kind

HEDGES = words("apparently appear appears likely maybe perhaps possibly presumably probably seemingly seems whether")
_AFTER_A_NOUN = words("about asleep close deep far half high knee mid ready visible")
_PERSON = words("figure guess individual person subject think who")
_YOUNG = words("baby child infant kid toddler")
_LINKING = words("appear appears are as be is look looks seem seems was were")


def flag_noun(sentence: Sentence, mention: GenderWord) -> None:
    index, before, entry = mention.last, sentence[mention.first - 1], mention.entry
    earlier = sentence.words[max(index - 5, sentence.around(index).start) : index - 1]
    hedged = not HEDGES.isdisjoint(earlier) or (earlier[-1:] == ["like"] and not _LINKING.isdisjoint(earlier))
    predicate = before in _LINKING or before in HEDGES or (before == ":" and not is_content(sentence[index + 1]))
    predicate |= before in ("mostly", "mainly", "predominantly") or (
        before in ("all", "both") and earlier[-1:] == [","]
    )
    predicate |= before == "a" and (
        earlier[-2:] in (["those", "of"], ["that", "of"], ["it", "'s"], ["it", "is"], ["to", "be"])
        or (earlier[-1:] == ["is"] and not _PERSON.isdisjoint(earlier[-2:]))
    )
    if lead_of(sentence, mention.first) not in DETERMINERS - {"my", "your"} and may_be_writing(sentence, index):
        sentence.flag(index, "may be part of writing in the picture")
    elif (
        sentence.written(index).istitle()
        and not sentence.titled(sentence.around(index))
        and _before_capitals(sentence, index)
    ):
        sentence.flag(index, "may be part of a name or a title")
    elif entry.singular == "person" and ((hedged and before in ("a", "or", *NUMBERS)) or predicate):
        sentence.flag(index, "may be a guess at gender, which now says nothing")
    elif entry.singular == "little one" or (hedged and before == "a" and not _YOUNG.isdisjoint(sentence.words[:index])):
        sentence.flag(mention.first, "may have gained or lost something about age", index)
    elif before == "good" and entry.singular == "child":
        sentence.flag(index - 1, "may be said of an animal", index)
    elif entry.singular == "monarch" and before in ("his", "her", "their"):
        sentence.flag(index, "may be a chess piece or a card")
    elif _may_be_a_compound(sentence, mention):
        sentence.flag(index, "may be a set phrase that means no person", index + 1 + sentence.hyphen(index + 1))


def _before_capitals(sentence: Sentence, index: int) -> bool:
    following = range(index + 1, min(index + 4, sentence.around(index).stop))
    return any(sentence.written(place).istitle() for place in following)


def _may_be_a_compound(sentence: Sentence, mention: GenderWord) -> bool:
    after = sentence[mention.last + 1]
    if sentence.hyphen(mention.last + 1):
        return sentence[mention.last + 2] not in LEXICON and sentence[mention.last + 2] not in ("in", "to", "and")
    known = is_verb(after) or after in VERBS or after in NOUN_VERBS or after in ADJECTIVES or after in NUMBERS
    acts = ends_in_s(after) and (mention.entry.kind is Kind.PLAIN or lead_of(sentence, mention.first) != "the")
    return is_content(after) and not (mention.entry.many or known or acts or after in _AFTER_A_NOUN)
