"""The noun phrase around a gendered word."""

from evenlens.text.document import Sentence
from evenlens.text.en.grammar import ADJECTIVES, DETERMINERS, NUMBERS, is_content, is_verb, words

_LONGEST = 8
_LEADS = DETERMINERS | ADJECTIVES | {"", *NUMBERS}
_SPORTS = words("boxing cycling dancing diving riding running skating skiing surfing swimming")


def phrase_start(sentence: Sentence, noun: int) -> int:
    """The first of the adjectives that stand before a noun, or the noun itself."""
    start = noun
    while noun - start < _LONGEST:
        before = sentence[start - 1]
        if sentence.hyphen(start - 2):
            if sentence[start - 4] not in _LEADS:
                break
            start -= 3
        elif before in ADJECTIVES or (before.endswith("ed") and sentence[start - 2] in _LEADS):
            start -= 1
        else:
            break
    return start


def lead_of(sentence: Sentence, noun: int) -> str:
    """The word before a noun's adjectives: its article or number, where it has one."""
    return sentence[phrase_start(sentence, noun) - 1]


def noun_group(sentence: Sentence, start: int) -> range:
    """The run of nouns and adjectives that begins at `start`, up to the first verb."""
    end = start
    while end - start < _LONGEST and (sentence.hyphen(end) or _continues_group(sentence, end)):
        end += 1
    return range(start, end)


def words_of_group(sentence: Sentence, start: int) -> list[str]:
    return [sentence[index] for index in noun_group(sentence, start)]


def _continues_group(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if sentence.hyphen(index - 1) or sentence.hyphen(index + 1):
        return word.isalnum()
    if word in _SPORTS:
        return sentence[index + 1] in ("instructor", "coach", "team", "champion", "partner", "star", "teacher")
    return is_content(word) and not is_verb(word)
