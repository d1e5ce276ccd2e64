"""Two nouns that become one word: "a man and a woman" are two people, not "a person and a person"."""

from evenlens.captions.en.rewriting import nouns
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import phrase_start
from evenlens.text.lexicon import GenderWord, Sort

_ONE = ("a", "an", "one")
_LINKS = ("and", "&", "or", "/")


def rewrite_pair(doc: Doc, left: GenderWord, right: GenderWord) -> bool:
    """Rewrite two mentions together if they are a pair. Otherwise change nothing and return False."""
    link = left.last + 1
    sorts = {left.entry.sort, right.entry.sort}
    if sorts & {Sort.PRONOUN, Sort.USER} or doc[link] not in (*_LINKS, ","):
        return False
    start = phrase_start(doc, right.first)
    article = _spelled(doc, link + 1) if start == link + 2 else ""
    if start > link + 2 or (article and article not in (*g.DETERMINERS, *g.NUMBERS)):
        return False
    noun = nouns.described_noun(doc, right)
    if noun is not None and not (left.entry.sort is right.entry.sort is Sort.PLAIN and doc[noun] in g.NOUN_VERBS):
        if not left.entry.sort is right.entry.sort is Sort.SEX or start != right.first:
            return False
        nouns.drop_adjective_pair(doc, left, right, noun)
        return True
    if left.entry.singular != right.entry.singular or doc[right.last] in g.BARE_POSSESSIVES:
        return False
    if not _merge(doc, left, right, article, start):
        nouns.rewrite_noun(doc, left)
        nouns.rewrite_noun(doc, right)
        if start == right.first:
            _say_another(doc, right, article)
    return True


def _spelled(doc: Doc, index: int) -> str:
    """The token, with a small count such as "3" as a word. The end of "2-3" or "1,003" is no count."""
    word = doc[index]
    small = word.isdecimal() and len(word) <= 2 and int(word) < len(g.NUMBERS) and not doc.joined(index)
    return g.NUMBERS[int(word)] if small else word


def _merge(doc: Doc, left: GenderWord, right: GenderWord, article: str, start: int) -> bool:
    """`article` is the second noun's own, if it has one, and `start` is where its adjectives begin."""
    first = phrase_start(doc, left.first)
    lead, link = _spelled(doc, first - 1), doc[left.last + 1]
    adjectives = doc.words[first : left.first], doc.words[start : right.first]
    if adjectives[0] != adjectives[1] and (article or adjectives[1]):
        return False
    plurals = nouns.is_plural(doc, left), nouns.is_plural(doc, right)
    age = nouns.age_noun(doc, left)
    alternatives = link in ("or", "/") and plurals[0] == plurals[1]
    uncounted = all(plurals) and article in ("", lead) and article not in g.NUMBERS
    sentence_start = doc.opens(first) and article in _ONE and not adjectives[0]
    new = left.entry.neutral if alternatives else left.entry.plural
    if not (alternatives or uncounted):
        listed = (
            doc[first - 2] == "," and doc.edited(first - 3) and doc[first - 3] in g.LEXICON
        )  # the last two of three
        if link == "," or listed or _only_the_second(doc, right):
            return False
        total = _count(lead, plurals[0]) + _count("a" if article in ("", "another") else article, plurals[1])
        if total < len(g.NUMBERS):
            doc.replace(first - 1, str(total) if doc[first - 1].isdecimal() else g.NUMBERS[int(total)])
        elif any(plurals) or not (article in ("", lead) or sentence_start):
            return False
        elif lead in g.DETERMINERS:
            if not _lead_two(doc, left, first - 1):
                return False
        elif g.is_content(lead) and (first == left.first or not g.is_verb(lead)):
            return False  # perhaps an adjective that we don't know, with the article out of sight before it
        elif first < left.first:
            doc.replace(first, f"two {doc[first]}")
        else:
            new = f"two {new}"
    elif new == "people" and doc[right.last + 2 + (doc[right.last + 1] == ",")] in ("children", "kids"):
        new = "adults"
        if doc[right.last + 1] == ",":
            doc.remove(right.last + 1)
    if alternatives and lead not in g.DETERMINERS and not plurals[0]:
        doc.flag(left.first, "may be a guess at gender, which now says nothing", right.last)
    if age and not alternatives:
        two = doc.current(left.first - 1).lower().startswith("two ")
        doc.replace(left.first - 1, "two" if two else "")
        new = g.plural_of(age)
    doc.remove(left.first + 1, right.last)
    doc.replace(left.first, new)
    nouns.mend_possessive(doc, right.last, new)
    return True


def _lead_two(doc: Doc, left: GenderWord, determiner: int) -> bool:
    """Fit the determiner to two people. False where it can't be."""
    word = doc[determiner]
    if word in ("this", "that"):
        doc.replace(determiner, "these two" if word == "this" else "those two")
    elif word == "the" and left.entry.sort is Sort.PLAIN and doc[determiner - 1] != "both":
        doc.replace(determiner, "the two")
    return word not in ("another", "each", "every", "no")


def _count(word: str, plural: bool) -> float:
    """How many people a phrase counts. Infinite where it doesn't say."""
    if word in _ONE and not plural:
        return 1
    return g.NUMBERS.index(word) if plural and word in g.NUMBERS[2:] else float("inf")


def _only_the_second(doc: Doc, right: GenderWord) -> bool:
    """Whether what follows may speak of the second person alone: "a man and a woman in a red dress"."""
    after = [doc[right.last + step] for step in range(1, 8)]
    if after[0] in ("is", "was", "has") or after[0] in g.VERBS_IN_S or after[0] in g.NOUN_VERBS_IN_S:
        return True
    if after[0] == "who" and after[1] in g.AUXILIARIES - {"are", "were", "have"}:
        return True
    return after[0] in ("in", "wearing", "with") and after[1] in _ONE and not g.WORN.isdisjoint(after)


def _say_another(doc: Doc, right: GenderWord, article: str) -> None:
    noun = doc.current(right.first).lower()
    if article in ("a", "an"):
        doc.replace(right.first - 1, "another")
    elif article == "the" or (nouns.is_plural(doc, right) and article in ("", "some", *g.NUMBERS[2:])):
        doc.replace(right.first, f"other {noun}")
    elif not article:
        doc.replace(right.first, f"another {noun}")
