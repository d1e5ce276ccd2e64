"""Neutral pronouns."""

from evenlens.captions.en.rewriting.agreement import agree
from evenlens.captions.en.rewriting.possessives import before_noun, is_possessive, reads_both_ways
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.document import may_be_writing
from evenlens.text.lexicon import GenderWord


def rewrite_pronoun(doc: Doc, mention: GenderWord) -> None:
    index = mention.last
    last = _drop_twin(doc, index)
    word = doc[index]
    if word == "his" and doc[index + 1] in ("and", "&") and doc[last] == "hers" and g.is_content(doc[last + 1]):
        doc.replace(index, "matching")
    elif "his" in (word, doc[last]):
        doc.replace(index, "their" if before_noun(doc, last) else "theirs")
    elif word == "her" and doc[last] == "her":
        doc.replace(index, "their" if is_possessive(doc, index) else "them")
        if reads_both_ways(doc, index):
            doc.flag(index, f"can mean “them” or “their”, and became “{doc.current(index).lower()}”", index + 1)
    else:
        doc.replace(index, mention.entry.plural)
    if (
        doc.current(index).lower() in ("them", "they")
        and may_be_writing(doc, index)
        and doc[index - 1] not in g.PLACES | {"as", "while"}
    ):
        doc.flag(index, "may be part of writing in the picture")
    if doc.joined(index) and doc.words[max(index - 2, 0) : index] in (["s", "/"], ["s", ")"]):  # "s/he"
        doc.remove(index - 2 - (doc[index - 1] == ")"), index - 1)
    if word in ("he", "she"):
        agree(doc, index, last)


def make_it(doc: Doc, index: int) -> None:
    word = doc[index]
    possessive = word in ("his", "hers") or is_possessive(doc, index)
    doc.replace(index, "itself" if word.endswith("self") else "its" if possessive else "it")
    doc.flag(index, "is taken for an animal's pronoun, since no person of that gender is named")


def _drop_twin(doc: Doc, index: int) -> int:
    """Make one pronoun of "he or she" and "his/her". Returns the last token of the pair."""
    twins = ({"he", "she"}, {"him", "her"}, {"his", "her"}, {"his", "hers"}, {"himself", "herself"})
    if doc[index + 1] in ("or", "/", "and", "&") and {doc[index], doc[index + 2]} in twins:
        if doc[index] == "her" and doc[index + 1] in ("and", "&") and doc[index + 2] == "his":
            return index  # "looks at her and his dog"
        if doc[index] != "him" or doc[index + 1] == "/" or not is_possessive(doc, index + 2):
            doc.remove(index + 1, index + 2)
            return index + 2
    return index
