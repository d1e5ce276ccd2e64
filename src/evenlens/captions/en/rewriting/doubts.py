"""Signs that a noun should not have been rewritten word for word."""

from evenlens.text.document import OPAQUE, Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.document import may_be_writing
from evenlens.text.en.phrases import lead_of
from evenlens.text.lexicon import GenderWord, Sort
from evenlens.text.names import cast_of

_AFTER_A_NOUN = g.words("about asleep close deep far half high knee mid ready visible")
_PERSON = g.words("figure guess individual person subject think who")
_RANKS = g.words("deity monarch noble royal")
_YOUNG = g.words("baby child infant kid toddler")
_LINKING = g.words("appear appears are as be is look looks seem seems was were")


def flag_noun(doc: Doc, mention: GenderWord) -> None:
    index, before, entry = mention.last, doc[mention.first - 1], mention.entry
    earlier = doc.words[max(index - 5, doc.around(index).start) : index - 1]
    hedged = not g.HEDGES.isdisjoint(earlier) or (earlier[-1:] == ["like"] and not _LINKING.isdisjoint(earlier))
    predicate = before in _LINKING or before in g.HEDGES or (before == ":" and not g.is_content(doc[index + 1]))
    predicate &= before != "as" or not g.is_verb(doc[index + 1])
    predicate |= before in ("mostly", "mainly", "predominantly") or (
        before in ("all", "both") and earlier[-1:] == [","]
    )
    predicate |= before == "a" and (
        earlier[-2:] in (["those", "of"], ["that", "of"], ["it", "'s"], ["it", "is"], ["to", "be"])
        or (earlier[-1:] == ["is"] and not _PERSON.isdisjoint(earlier[-2:]))
    )
    if lead_of(doc, mention.first) not in g.DETERMINERS - {"my", "your"} and may_be_writing(doc, index):
        doc.flag(index, "may be part of writing in the picture")
    elif doc.written(index).istitle() and not doc.titled(doc.around(index)) and _before_capitals(doc, index):
        doc.flag(index, "may be part of a name or a title")
    elif entry.singular == "person" and ((hedged and before in ("a", "or", *g.NUMBERS)) or predicate):
        doc.flag(index, "may be a guess at gender, which now says nothing")
    elif entry.singular == "little one" or (hedged and before == "a" and not _YOUNG.isdisjoint(doc.words[:index])):
        doc.flag(mention.first, "may have gained or lost something about age", index)
    elif before == "good" and entry.singular == "child":
        doc.flag(index - 1, "may be said of an animal", index)
    elif entry.singular == "monarch" and before in ("his", "her", "their"):
        doc.flag(index, "may be a chess piece or a card")
    elif entry.singular in _RANKS and (lead_of(doc, index) == "the" or cast_of(doc).names):
        doc.flag(index, "may be a title, and so a known fact")
    elif entry.sort is Sort.KIN and any(name.sure for name in cast_of(doc).names):
        doc.flag(index, "may be kin of someone whom the text names")
    elif index in doc.capitals and not doc.opens(mention.first) and not doc.shouted(index) and len(doc.capitals) > 2:
        doc.flag(index, "may be part of a name or a title")
    elif entry.sort is Sort.ROLE and doc[index + 1] == "'s" and before in ("a", "an") and doc[index + 2] not in g.OWNED:
        doc.flag(index, "may name a kind of thing", index + 1)
    elif _may_be_a_compound(doc, mention):
        doc.flag(index, "may be a set phrase that means no person", index + 1 + doc.hyphen(index + 1))


def _before_capitals(doc: Doc, index: int) -> bool:
    following = range(index + 1, min(index + 4, doc.around(index).stop))
    return any(
        doc.written(i).istitle() and not (doc.written(i + 1).islower() and g.is_content(doc[i + 1])) for i in following
    )


def _may_be_a_compound(doc: Doc, mention: GenderWord) -> bool:
    after = doc[mention.last + 1]
    if doc.hyphen(mention.last + 1):
        return doc[mention.last + 2] not in g.LEXICON and doc[mention.last + 2] not in ("in", "to", "and")
    known = g.is_verb(after) or after in g.ANY_VERBS or after in g.ADJECTIVES or after in g.NUMBERS
    acts = g.ends_in_s(after) and (mention.entry.sort is Sort.PLAIN or lead_of(doc, mention.first) != "the")
    return (
        g.is_content(after) and after != OPAQUE and not (mention.entry.many or known or acts or after in _AFTER_A_NOUN)
    )
