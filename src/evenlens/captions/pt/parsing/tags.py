"""Each word's part of speech, from the word lists, its ending and its neighbours."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NewType

from evenlens.text.document import STOPS
from evenlens.text.lexicon import Lexicon
from evenlens.text.names import cast_of
from evenlens.text.pt import grammar as g
from evenlens.text.pt.document import PortugueseDoc
from evenlens.text.pt.people import QUALIFIERS, TYPED, UNGENDERED, is_common

# Constants, since in Python 3.11 an Enum's member takes ten times as long to look up.
Tag = NewType("Tag", str)
DETERMINER = Tag("determiner")  # also a number, and a contraction such as "do"
LEADING = Tag("leading")  # an adjective before its noun
NOUN = Tag("noun")
PRONOUN = Tag("pronoun")
CLITIC = Tag("clitic")
ADJECTIVE = Tag("adjective")
VERB = Tag("verb")
NONFINITE = Tag("nonfinite")
ADVERB = Tag("adverb")
PREPOSITION = Tag("preposition")
CONJUNCTION = Tag("conjunction")
RELATIVE = Tag("relative")
COMMA = Tag("comma")  # also a dash, a bracket and a colon
STOP = Tag("stop")


@dataclass(eq=False, slots=True)
class Word:
    """The token at `index`, or a compound such as "guarda-chuva" that runs to `last`."""

    index: int
    last: int
    text: str
    tag: Tag = STOP


_ENCLITICS = g.words("o a os as lo la los las no na nos nas se lhe lhes me te")
_ARTICLES, _DEGREES = g.words("o a os as"), g.words("mais menos muito tão bem")
_HOW = g.words("de com como em para a à igual iguais")  # after "vestido" these make it "dressed"
# These can stand with no noun, so a verb may follow them.
_ALONE = g.with_plurals(g.words("outro outra todo toda primeiro primeira segundo segunda terceiro terceira último"))
_ALONE |= g.words("ambos ambas alguns algumas nenhum nenhuma muitos vários um uns dois duas três quatro")
_VERB_ENDING, _ADJECTIVE_ENDING = re.compile(r"(?:[ae]m?|ou|[ei]u)$"), re.compile(r"(?:os|ud|ent|ic|iv)[oa]s?$")
_CLASSES = {ADVERB: g.ADVERBS, DETERMINER: g.DETERMINERS | g.CONTRACTIONS, PREPOSITION: g.PREPOSITIONS - {"a"}}
_CLASSES |= {CONJUNCTION: g.CONJUNCTIONS, PRONOUN: g.PRONOUNS, RELATIVE: g.words("que qual quais")}
_FIXED = {word: tag for tag, words in _CLASSES.items() for word in words}


def tagged(doc: PortugueseDoc, lexicon: Lexicon) -> list[Word]:
    words, before = _words(doc), Word(-1, -1, "")
    earlier = ["", *doc.words]
    for word, after in zip(words, [word.text for word in words[1:]] + [""], strict=False):
        if word.tag is STOP and not (word.text in STOPS and doc.ends(word.index)):
            previous = earlier[word.index]
            word.tag = _closed_class(word.text, before, after, previous)
            if word.tag is NOUN and word.index not in doc.names:
                word.tag = _open_class(word.text, before, after, previous, lexicon)
        if word.tag is not ADVERB:
            before = word
    return words


def _words(doc: PortugueseDoc) -> list[Word]:
    """A quotation or a sign is one noun. Only words whose form settles their tag have one yet."""
    words: list[Word] = []
    hidden = doc.quoted.union(*doc.signs)
    names = {name.first: name.last for name in cast_of(doc).names}
    for index, text in enumerate(doc.words):
        if words and index <= words[-1].last:
            continue
        if index in names and index not in hidden:
            words.append(Word(index, names[index], text, NOUN))
        elif index in hidden:
            if index - 1 not in hidden:
                words.append(Word(index, index, "", NOUN))
            words[-1].last = index
        elif text == "-" and words and doc.hyphen(index):
            if doc[index + 1] in _ENCLITICS and not doc.hyphen(index + 2):
                stem = words[-1].text
                words[-1].tag = NONFINITE if stem.endswith(("ndo", "á", "ê", "i", "r")) else VERB
                tag = CLITIC if g.is_feminine(doc[index + 1]) is not None else ADVERB
                words.append(Word(index + 1, index + 1, doc[index + 1], tag))
            else:
                words[-1].text, words[-1].last = f"{words[-1].text}-{doc[index + 1]}", index + 1
        elif text == "um" and doc[index + 1] in ("pouco", "tanto") and doc[index + 2] != "de":
            words.append(Word(index, index + 1, f"um {doc[index + 1]}", ADVERB))
        else:
            words.append(Word(index, index, text))
    return words


def is_finite(word: str) -> bool:
    return word in g.FINITE or ((word in g.COPULAS or word in g.PERFECT) and not word.endswith(("r", "do")))


@lru_cache(maxsize=2**14)
def is_adjective(word: str) -> bool:
    last = word.rpartition("-")[2]
    return last in g.ADJECTIVES or g.is_participle(last)


def _closed_class(word: str, before: Word, after: str, previous: str) -> Tag:
    """NOUN stands for any word that is not a function word."""
    tag = _FIXED.get(word)
    if tag is None:
        if word.isdecimal():
            return NOUN if before.tag is PREPOSITION and not g.is_content(after) else DETERMINER
        return COMMA if not word[0].isalnum() else ADVERB if g.is_adverb(word) else NOUN
    if word in _ARTICLES and before.tag not in (PREPOSITION, STOP, VERB, NONFINITE):
        unlike = word != "a" and after.endswith(("a", "am")) and g.is_content(after)  # "o parabeniza"
        known = is_finite(after) or g.is_gerund(after)
        verb = known or (unlike and before.tag in (CONJUNCTION, RELATIVE))
        if verb and not (after in g.NOUNS or is_common(after) or (word == "a" and before.tag is COMMA)):
            return CLITIC
    if word == "a" and after not in _DEGREES:
        no_noun = after in g.INFINITIVES or after in g.PRONOUNS or after in g.NUMBERS or after in ("se", "ser")
        masculine = g.is_feminine(after) is False and not is_common(after)  # but "a modelo"
        return PREPOSITION if no_noun or masculine or after.endswith("s") else tag
    if word == "primeiro" and before.tag is not DETERMINER and (after == "," or is_adjective(after)):
        return ADVERB
    if word.startswith(("mesm", "própri")) and (previous in ("si", "consigo") or previous in g.PRONOUNS):
        return ADJECTIVE
    if previous == before.text and before.tag is DETERMINER and word in ("meio", "pouco", "pelo", "pelos"):
        return tag if after.startswith("outr") else NOUN
    return tag


def _is_noun(word: str, lexicon: Lexicon) -> bool:
    return word in g.NOUNS or word in lexicon or word in UNGENDERED or is_common(word)


def _open_class(word: str, before: Word, after: str, previous: str, lexicon: Lexicon) -> Tag:
    noun, opening = _is_noun(word, lexicon), before.tag in (DETERMINER, PREPOSITION, LEADING)
    if word in TYPED and word in g.FINITE and before.text == "a" and before.index:  # "a fotografa"
        return VERB
    if word in g.LEADING and before.tag not in (NOUN, ADJECTIVE) and previous not in _DEGREES:
        leads = _is_noun(after, lexicon) and after not in g.ADJECTIVES and after not in g.PRONOUNS
        if leads or (opening and not noun and g.is_content(after) and not is_finite(after)):
            return LEADING
    if before.tag is PREPOSITION and word not in lexicon and word.endswith(("ar", "er", "ir")):
        return NONFINITE if word in g.INFINITIVES or not noun else NOUN
    if g.is_gerund(word) and not (opening and noun):
        return NONFINITE
    if previous in _DEGREES and is_adjective(word) and word not in g.FINITE:
        return ADJECTIVE
    if not opening:
        return _after_phrase(word, before, after, noun, lexicon)
    if before.tag is DETERMINER:
        if previous in _DEGREES or (word in ("maior", "menor") and not _is_noun(after, lexicon) and after != "parte"):
            return ADJECTIVE
        if before.text in _ALONE and is_finite(word) and not (noun and after not in g.DETERMINERS):
            return VERB
        if before.text in _ALONE and (word in g.POSTURES or word in g.STANCES or (word in g.ADJECTIVES and not noun)):
            return NOUN if (before.text, word) == ("um", "vestido") else ADJECTIVE
    return NOUN


def _after_phrase(word: str, before: Word, after: str, noun: bool, lexicon: Lexicon) -> Tag:
    """The tag of a word that no article or preposition announces."""
    described, verbal = before.tag in (NOUN, ADJECTIVE), before.tag in (VERB, NONFINITE)
    has_object = after in g.DETERMINERS
    if word in g.COPULAS or word in g.PERFECT:
        return VERB if is_finite(word) else NONFINITE
    if word in g.INFINITIVES or (word.endswith(("ar", "er", "ir")) and not noun and (verbal or has_object)):
        return NONFINITE
    if word in g.FINITE and not (verbal and before.text not in g.COPULAS):
        adjective = word in g.ADJECTIVES and (verbal or (described and g.is_feminine(before.text)))
        if has_object or not (
            adjective or (noun and not described and before.tag is not PRONOUN and word not in TYPED)
        ):
            return VERB
    if word in lexicon and not described and before.text not in g.COPULAS:
        adjective = word in g.ADJECTIVES or (word in QUALIFIERS and after in (",", ".") and not is_common(word))
        listed = (
            before.tag is COMMA or before.text in ("e", "ou", "mas") or (before.tag is STOP and after in (",", "e"))
        )
        listed &= not word.startswith(("adult", "idos")) or not word.endswith("s")
        is_subject = is_finite(after) and (before.tag is not CONJUNCTION or word.endswith("s"))
        return ADJECTIVE if adjective and listed and not is_subject else NOUN
    if word in g.WORN and not described and word not in g.OF_THINGS and before.text not in g.COPULAS:
        how = after in _HOW or g.is_adverb(after)
        return ADJECTIVE if how and not verbal and is_adjective(word) else NOUN
    if is_adjective(word) or word in QUALIFIERS:
        return ADJECTIVE
    if noun:
        return NOUN
    if not verbal and _VERB_ENDING.search(word):
        subject = before.tag in (PRONOUN, RELATIVE, CLITIC)
        unlike = described and (
            word[-1] in "mu" or word.endswith("õe") or (word[-1] == "a" and g.is_feminine(before.text) is False)
        )
        if has_object or subject or unlike:
            return VERB
    if before.text in g.INTRANSITIVE and word.endswith(("o", "os")):
        return ADJECTIVE
    if described or before.text in g.COPULAS or (before.tag is not STOP and _ADJECTIVE_ENDING.search(word)):
        return NOUN if verbal and before.text not in g.COPULAS else ADJECTIVE
    return NOUN
