"""Neutral pronouns, and making the verbs of "he" and "she" agree with "they"."""

from itertools import pairwise

from evenlens.captions.en.rewriting.possessives import before_noun, is_possessive, reads_both_ways
from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.document import may_be_writing
from evenlens.text.lexicon import GenderWord

_AUXILIARY_PAIRS = (("is", "are"), ("was", "were"), ("has", "have"), ("does", "do"))
_THERE_IS = (["there", "is"], ["there", "was"])
_ASIDES = {",": ",", "(": ")", "—": "—", "–": "–", "-": "-"}
_BEFORE_A_VERB, _OF_PEOPLE, _MOSTLY_VERBS = g.lists("pronouns", "before_a_verb of_people mostly_verbs")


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
    bare = doc.current(index).lower() in ("them", "they")
    if bare and may_be_writing(doc, index) and doc[index - 1] not in g.PLACES | {"as", "while"}:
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


def agree(doc: Doc, first: int, last: int) -> None:
    """The subject is tokens `first` to `last`: more than one in "he or she"."""
    if _is_question(doc, first):
        _make_plural(doc, first - 1)
        return
    verb = _skip_adverbs(doc, last + 1)
    if doc[verb] in _ASIDES and (closing := _aside_end(doc, verb)):
        verb = _skip_adverbs(doc, closing + 1)
    if doc[verb] == "'s":
        doc.replace(verb, "'ve" if _means_has(doc, verb) else "'re")
    elif doc[verb] in g.COORDINATORS or (doc[first - 1] == "and" and doc[verb] in ("are", "were", "have")):
        return
    else:
        _make_plural(doc, verb)
    _agree_later_verbs(doc, verb, _closing_mark(doc, first))


def _is_question(doc: Doc, index: int) -> bool:
    if doc[index - 1].removesuffix("n't") not in ("is", "was", "has", "does", "'s"):
        return False
    following = doc[_skip_adverbs(doc, index + 1)]
    if following in g.AUXILIARIES - {"have", "do", "been", "being"} or following in g.VERBS_IN_S:
        return False  # "the truth is she runs"
    lead = doc[index - 2]
    linked = lead in g.SUBORDINATORS or lead in g.COORDINATORS or lead in (",", "neither", "as", "so")
    return doc.opens(index - 1) or linked or "?" in doc.words[index:]


def _aside_end(doc: Doc, opening: int) -> int | None:
    """The mark that closes an aside: the first that a verb follows."""
    marks = [i for i in range(opening + 1, doc.around(opening).stop) if doc[i] == _ASIDES[doc[opening]]]
    verbs = ((mark, doc[_skip_adverbs(doc, mark + 1)]) for mark in marks)
    return next(
        (mark for mark, verb in verbs if g.is_finite(verb) or verb in g.NOUN_VERBS_IN_S), marks[0] if marks else None
    )


def _skip_adverbs(doc: Doc, index: int) -> int:
    while g.is_adverb(word := doc[index]) or word in _BEFORE_A_VERB:
        index += 1
        if doc[index] == "and" and doc[index + 1].endswith("ly"):
            index += 1
    return index + 2 if (doc[index], doc[index + 1]) == ("no", "longer") else index


def _means_has(doc: Doc, index: int) -> bool:
    verb = _skip_adverbs(doc, index + 1)
    always = ("got", "gotten", "been", "had", "fallen", "become", "eaten", "come", "arrived", "let", "put", "gone")
    participle = g.is_participle(doc[verb]) or doc[verb] in ("left", "set", "cut", "hit", "run", "read", "hurt")
    particle = doc[verb + 1] in ("up", "off", "out", "down") and doc[verb + 2] in g.OBJECT_STARTS
    particle |= doc[verb - 1] in ("just", "already", "never")
    if participle and not (particle or doc[verb + 1] in g.OBJECT_STARTS | g.PREPOSITIONS or doc[verb] in always):
        doc.flag(index - 1, "can mean “is” or “has”, and is taken for “is”", verb)
    return doc[verb] in always or (participle and (doc[verb + 1] in g.OBJECT_STARTS or particle))


def _make_plural(doc: Doc, index: int) -> None:
    word = doc[index]
    for singular, plural in (*_AUXILIARY_PAIRS, ("'s", "'re")):
        if word in (singular, f"{singular}n't", f"{singular}nt"):
            doc.replace(index, plural + word.removeprefix(singular))
            return
    if doc.hyphen(index + 1) and g.ends_in_s(doc[index + 2]):  # "she high-fives"
        index, word = index + 2, doc[index + 2]
    elif word in ("water", "ice", "para", "wind", "kite", "roller", "snow", "skate") and doc[index + 1] in (
        g.NOUN_VERBS_IN_S
    ):
        index, word = index + 1, doc[index + 1]
    if g.ends_in_s(word) and g.is_content(word):
        doc.replace(index, g.without_s(word))


def _closing_mark(doc: Doc, pronoun: int) -> str | None:
    """The mark that ends the pronoun's aside, where a noun waits for its verb: "a man, who says he is lost, waves"."""
    start = doc.around(pronoun).start
    marks = [i for i in range(start, pronoun) if doc[i] in _ASIDES and not doc.hyphen(i)]
    if marks and (mark := doc[marks[-1]]) != ",":
        return _ASIDES[mark] if mark == "(" or mark not in doc.words[start : marks[-1]] else None
    if marks:
        before = doc.words[start : marks[-1]]
        aside = marks[-1] < pronoun - 1 and doc[marks[-1] + 1] not in g.COORDINATORS and any(map(_is_person, before))
    else:  # "the bag that she carries, a tote, hangs low"
        before = doc.words[start:pronoun]
        aside = doc[start] == "the" and doc[pronoun - 1] in ("that", "which", "whom")
    verbs = (word in g.NOUN_VERBS_IN_S and (_is_person(previous) or not marks) for previous, word in pairwise(before))
    has_verb = any(map(g.is_finite, before[1:])) or any(verbs)
    return "," if aside and not has_verb and "he" not in before and "she" not in before else None


def _is_person(word: str) -> bool:
    return word in g.ANY_PEOPLE or word in g.LEXICON


def _agree_later_verbs(doc: Doc, verb: int, closing: str | None) -> None:
    """Follow "she sits, reads and smiles" until another subject takes over, or the aside closes."""
    last_verb, rival = verb, ""
    for index in range(verb + 1, doc.around(verb).stop if verb < len(doc) else 0):
        word = doc[index]
        if index <= last_verb:
            continue
        subject = word in ("he", "she", "they", "i", "we") or doc.words[index + 1 : index + 3] in _THERE_IS
        if subject or (word == closing and not doc.hyphen(index)):
            return
        if word in g.COORDINATORS or word == ",":
            candidate = _skip_adverbs(doc, index + 1)
            if word == "," and doc[candidate] in ("says", "asks") and doc[candidate + 1] in g.ARTICLES:
                return
            if not _is_next_verb(doc, candidate, follows_verb=last_verb == index - 1):
                if doc[candidate] in g.NOUN_VERBS_IN_S and not rival:
                    doc.flag(candidate, "is taken for a noun, but may be the person's verb")
                continue
            if not rival or _returns_to_subject(doc, candidate, rival):
                _make_plural(doc, candidate)
            if rival != "another" and rival and word != "," and doc[candidate] not in _OF_PEOPLE:
                doc.flag(candidate, "may belong to the person or to what the sentence names in between")
            last_verb, rival = candidate, "" if doc.edited(candidate) else rival
        elif not rival:
            rival = _new_subject(doc, index)


def _new_subject(doc: Doc, index: int) -> str:
    """Whether another subject takes over here: a "relative" one such as "which", or "another" of a new clause."""
    word, before, after = doc[index], doc[index - 1], doc[_skip_adverbs(doc, index + 1)]
    if word == "who":
        return "person"
    if word == "which" or (word == "that" and (g.is_finite(after) or after in g.NOUN_VERBS_IN_S or after == "'s")):
        return "relative"
    if word == "it" and (after in g.VERBS_IN_S or after in g.NOUN_VERBS_IN_S or after == "'s"):
        return "another"
    if before == "what" or before in g.OBJECT_STARTS | g.PLACES:
        return ""
    clause = not g.SUBORDINATORS.isdisjoint(doc.words[index - 4 : index]) or "as" in doc.words[index - 4 : index]
    led = clause and doc[index - 2] in g.DETERMINERS and word in g.NOUN_VERBS_IN_S
    return "another" if word in ("is", "was", "has", "does") or word in g.VERBS_IN_S or led else ""


def _returns_to_subject(doc: Doc, verb: int, rival: str) -> bool:
    """Whether a verb after another subject's is the person's again."""
    word = doc[verb]
    if rival == "relative":
        return word in _OF_PEOPLE or doc[verb - 2] == "," or (word == "is" and g.is_gerund(doc[verb + 1]))
    return rival == "person" and doc[verb - 2] == ","


def _is_next_verb(doc: Doc, index: int, *, follows_verb: bool) -> bool:
    word, after = doc[index], doc[index + 1]
    if word.removesuffix("n't") in ("is", "was", "has", "does"):
        return after not in ("he", "she", "it", "what")
    if not (g.ends_in_s(word) and g.is_content(word)) or after in ("are", "were", "have", "of") or after in g.VERBS:
        return False
    relative = after == "that" and (g.is_finite(doc[index + 2]) or doc[index + 2] in g.VERBS)  # "or stairs that are"
    listed_verb = follows_verb and (word in g.NOUN_VERBS_IN_S or not g.is_content(after))
    if word in g.VERBS_IN_S or (after in g.OBJECT_STARTS and not relative) or listed_verb:
        return True
    closed = doc[index - 2] == "," and "and" in doc.words[index - 5 : index - 2]  # a list has just ended
    if closed and word in g.NOUN_VERBS_IN_S:
        return True
    listed = g.ends_in_s(doc[index - 2]) or doc[index - 2] in g.MASS_NOUNS
    if word not in g.NOUN_VERBS_IN_S and (
        listed or word in g.ANY_PEOPLE or word in g.ANY_ANIMALS or g.is_content(after)
    ):
        return False
    if after in ("up", "down", "away", "off", "out", "back", "at", "into", "toward", "towards") or g.is_adverb(after):
        return True
    if g.is_content(after) and not g.is_gerund(after) and not g.is_participle(after):
        return True  # it has an object: "and drinks coffee"
    # Left open by what follows, as in "a bag and skis" or "a phone and waves".
    ends = after in g.PREPOSITIONS or not g.is_content(after)
    return (not listed or after in ("from", "to")) and word in _MOSTLY_VERBS and ends
