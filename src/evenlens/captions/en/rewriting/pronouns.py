"""Neutral pronouns."""

from evenlens.captions.en.rewriting.agreement import agree
from evenlens.captions.en.rewriting.possessives import before_noun, is_possessive, reads_both_ways
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    PLACES,
    is_content,
)
from evenlens.text.en.writing import may_be_writing
from evenlens.text.lexicon import GenderWord


def rewrite_pronoun(sentence: Sentence, mention: GenderWord) -> None:
    index = mention.last
    last = _drop_twin(sentence, index)
    word = sentence[index]
    if (
        word == "his"
        and sentence[index + 1] in ("and", "&")
        and sentence[last] == "hers"
        and is_content(sentence[last + 1])
    ):
        sentence.replace(index, "matching")
    elif "his" in (word, sentence[last]):
        sentence.replace(index, "their" if before_noun(sentence, last) else "theirs")
    elif word == "her" and sentence[last] == "her":
        sentence.replace(index, "their" if is_possessive(sentence, index) else "them")
        if reads_both_ways(sentence, index):
            sentence.flag(
                index, f"can mean “them” or “their”, and became “{sentence.current(index).lower()}”", index + 1
            )
    else:
        sentence.replace(index, mention.entry.plural)
    if (
        sentence.current(index).lower() in ("them", "they")
        and may_be_writing(sentence, index)
        and sentence[index - 1] not in PLACES | {"as", "while"}
    ):
        sentence.flag(index, "may be part of writing in the picture")
    if sentence.joined(index) and sentence.words[max(index - 2, 0) : index] in (["s", "/"], ["s", ")"]):  # "s/he"
        sentence.remove(index - 2 - (sentence[index - 1] == ")"), index - 1)
    if word in ("he", "she"):
        agree(sentence, index, last)


def make_it(sentence: Sentence, index: int) -> None:
    word = sentence[index]
    possessive = word in ("his", "hers") or is_possessive(sentence, index)
    sentence.replace(index, "itself" if word.endswith("self") else "its" if possessive else "it")
    sentence.flag(index, "is taken for an animal's pronoun, since no person of that gender is named")


def _drop_twin(sentence: Sentence, index: int) -> int:
    """Make one pronoun of "he or she" and "his/her". Returns the last token of the pair."""
    twins = ({"he", "she"}, {"him", "her"}, {"his", "her"}, {"his", "hers"}, {"himself", "herself"})
    if sentence[index + 1] in ("or", "/", "and", "&") and {sentence[index], sentence[index + 2]} in twins:
        if sentence[index] == "her" and sentence[index + 1] in ("and", "&") and sentence[index + 2] == "his":
            return index  # "looks at her and his dog"
        if sentence[index] != "him" or sentence[index + 1] == "/" or not is_possessive(sentence, index + 2):
            sentence.remove(index + 1, index + 2)
            return index + 2
    return index
