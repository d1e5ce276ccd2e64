"""The noun phrase around a gendered word."""

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g

_LONGEST = 8
_LEADS = g.DETERMINERS | g.ADJECTIVES | {"", *g.NUMBERS}
_SPORTS = g.words("boxing cycling dancing diving riding running skating skiing surfing swimming")


def phrase_start(doc: Doc, noun: int) -> int:
    """The first of the adjectives that stand before a noun, or the noun itself."""
    start = noun
    while noun - start < _LONGEST:
        before = doc[start - 1]
        if doc.hyphen(start - 2):
            if doc[start - 4] not in _LEADS:
                break
            start -= 3
        elif before in g.ADJECTIVES or (before.endswith("ed") and doc[start - 2] in _LEADS):
            start -= 1
        else:
            break
    return start


def lead_of(doc: Doc, noun: int) -> str:
    """The word before a noun's adjectives: its article or number, where it has one."""
    return doc[phrase_start(doc, noun) - 1]


def noun_group(doc: Doc, start: int) -> range:
    """The run of nouns and adjectives that begins at `start`, up to the first verb."""
    end = start
    while end - start < _LONGEST and (doc.hyphen(end) or _continues_group(doc, end)):
        end += 1
    return range(start, end)


def words_of_group(doc: Doc, start: int) -> list[str]:
    return [doc[index] for index in noun_group(doc, start)]


def _continues_group(doc: Doc, index: int) -> bool:
    word = doc[index]
    if doc.hyphen(index - 1) or doc.hyphen(index + 1):
        return word.isalnum()
    if word in _SPORTS:
        return doc[index + 1] in ("instructor", "coach", "team", "champion", "partner", "star", "teacher")
    return g.is_content(word) and not g.is_verb(word)
