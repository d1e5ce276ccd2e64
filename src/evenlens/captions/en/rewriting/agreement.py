"""Making the verbs of "he" and "she" agree with "they"."""

from itertools import pairwise

from evenlens.captions.en.lexicon import LEXICON
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ANY_ANIMALS,
    ANY_PEOPLE,
    ARTICLES,
    AUXILIARIES,
    COORDINATORS,
    DETERMINERS,
    MASS_NOUNS,
    NOUN_VERBS_IN_S,
    OBJECT_STARTS,
    PLACES,
    PREPOSITIONS,
    SUBORDINATORS,
    VERBS,
    VERBS_IN_S,
    ends_in_s,
    is_adverb,
    is_content,
    is_finite,
    is_gerund,
    is_participle,
    without_s,
    words,
)

_AUXILIARY_PAIRS = (("is", "are"), ("was", "were"), ("has", "have"), ("does", "do"))
_ASIDES = {",": ",", "(": ")", "—": "—", "–": "–", "-": "-"}
_BEFORE_A_VERB = words("both either first herself himself neither only quite rather somehow therefore then thus very")
# After "she wears a cap that shades her eyes and", these still have her as their subject.
_OF_PEOPLE = words(
    """carries checks chews clutches drinks eats frowns gazes glances grins grips holds laughs leans listens nods
    points pushes rides sings sips sits smiles speaks stares talks tries types waits walks watches waves wears writes"""
)
_MOSTLY_VERBS = words(
    "bows cooks dances drinks gestures paddles points skates slides splashes steps surfs swings watches waves"
)


def agree(sentence: Sentence, first: int, last: int) -> None:
    """The subject is tokens `first` to `last`: more than one in "he or she"."""
    if _is_question(sentence, first):
        _make_plural(sentence, first - 1)
        return
    verb = _skip_adverbs(sentence, last + 1)
    if sentence[verb] in _ASIDES and (closing := _aside_end(sentence, verb)):
        verb = _skip_adverbs(sentence, closing + 1)
    if sentence[verb] == "'s":
        sentence.replace(verb, "'ve" if _means_has(sentence, verb) else "'re")
    elif sentence[verb] in COORDINATORS or (sentence[first - 1] == "and" and sentence[verb] in ("are", "were", "have")):
        return
    else:
        _make_plural(sentence, verb)
    _agree_later_verbs(sentence, verb, _closing_mark(sentence, first))


def _is_question(sentence: Sentence, index: int) -> bool:
    if sentence[index - 1].removesuffix("n't") not in ("is", "was", "has", "does", "'s"):
        return False
    following = sentence[_skip_adverbs(sentence, index + 1)]
    if following in AUXILIARIES - {"have", "do", "been", "being"} or following in VERBS_IN_S:
        return False  # "the truth is she runs"
    lead = sentence[index - 2]
    return (
        sentence.opens(index - 1)
        or lead in SUBORDINATORS
        or lead in COORDINATORS
        or lead in (",", "neither", "as", "so")
        or ("?" in sentence.words[index:])
    )


def _aside_end(sentence: Sentence, opening: int) -> int | None:
    """The mark that closes an aside: the first that a verb follows."""
    marks = [i for i in range(opening + 1, sentence.around(opening).stop) if sentence[i] == _ASIDES[sentence[opening]]]
    verbs = ((mark, sentence[_skip_adverbs(sentence, mark + 1)]) for mark in marks)
    return next(
        (mark for mark, verb in verbs if is_finite(verb) or verb in NOUN_VERBS_IN_S), marks[0] if marks else None
    )


def _skip_adverbs(sentence: Sentence, index: int) -> int:
    while is_adverb(word := sentence[index]) or word in _BEFORE_A_VERB:
        index += 1
        if sentence[index] == "and" and sentence[index + 1].endswith("ly"):
            index += 1
    return index + 2 if (sentence[index], sentence[index + 1]) == ("no", "longer") else index


def _means_has(sentence: Sentence, index: int) -> bool:
    verb = _skip_adverbs(sentence, index + 1)
    always = ("got", "gotten", "been", "had", "fallen", "become", "eaten", "come", "arrived", "let", "put", "gone")
    participle = is_participle(sentence[verb]) or sentence[verb] in ("left", "set", "cut", "hit", "run", "read", "hurt")
    particle = sentence[verb + 1] in ("up", "off", "out", "down") and sentence[verb + 2] in OBJECT_STARTS
    particle |= sentence[verb - 1] in ("just", "already", "never")
    if participle and not (particle or sentence[verb + 1] in OBJECT_STARTS | PREPOSITIONS or sentence[verb] in always):
        sentence.flag(index - 1, "can mean “is” or “has”, and is taken for “is”", verb)
    return sentence[verb] in always or (participle and (sentence[verb + 1] in OBJECT_STARTS or particle))


def _make_plural(sentence: Sentence, index: int) -> None:
    word = sentence[index]
    for singular, plural in (*_AUXILIARY_PAIRS, ("'s", "'re")):
        if word in (singular, f"{singular}n't", f"{singular}nt"):
            sentence.replace(index, plural + word.removeprefix(singular))
            return
    if sentence.hyphen(index + 1) and ends_in_s(sentence[index + 2]):  # "she high-fives"
        index, word = index + 2, sentence[index + 2]
    elif word in ("water", "ice", "para", "wind", "kite", "roller", "snow", "skate") and sentence[index + 1] in (
        NOUN_VERBS_IN_S
    ):
        index, word = index + 1, sentence[index + 1]
    if ends_in_s(word) and is_content(word):
        sentence.replace(index, without_s(word))


def _closing_mark(sentence: Sentence, pronoun: int) -> str | None:
    """The mark that ends the pronoun's aside, where a noun waits for its verb: "a man, who says he is lost, waves"."""
    start = sentence.around(pronoun).start
    marks = [i for i in range(start, pronoun) if sentence[i] in _ASIDES and not sentence.hyphen(i)]
    if marks and (mark := sentence[marks[-1]]) != ",":
        return _ASIDES[mark] if mark == "(" or mark not in sentence.words[start : marks[-1]] else None
    if marks:
        before = sentence.words[start : marks[-1]]
        aside = marks[-1] < pronoun - 1 and sentence[marks[-1] + 1] not in COORDINATORS and any(map(_is_person, before))
    else:  # "the bag that she carries, a tote, hangs low"
        before = sentence.words[start:pronoun]
        aside = sentence[start] == "the" and sentence[pronoun - 1] in ("that", "which", "whom")
    has_verb = any(
        is_finite(word) or (word in NOUN_VERBS_IN_S and (_is_person(previous) or not marks))
        for previous, word in pairwise(before)
    )
    return "," if aside and not has_verb and "he" not in before and "she" not in before else None


def _is_person(word: str) -> bool:
    return word in ANY_PEOPLE or word in LEXICON


def _agree_later_verbs(sentence: Sentence, verb: int, closing: str | None) -> None:
    """Follow "she sits, reads and smiles" until another subject takes over, or the aside closes."""
    last_verb, rival = verb, ""
    for index in range(verb + 1, sentence.around(verb).stop if verb < len(sentence) else 0):
        word = sentence[index]
        if index <= last_verb:
            continue
        if word in ("he", "she", "they", "i", "we") or (word == closing and not sentence.hyphen(index)):
            return
        if word in COORDINATORS or word == ",":
            candidate = _skip_adverbs(sentence, index + 1)
            if word == "," and sentence[candidate] in ("says", "asks") and sentence[candidate + 1] in ARTICLES:
                return
            if not _is_next_verb(sentence, candidate, follows_verb=last_verb == index - 1):
                if sentence[candidate] in NOUN_VERBS_IN_S and not rival:
                    sentence.flag(candidate, "is taken for a noun, but may be the person's verb")
                continue
            if not rival or _returns_to_subject(sentence, candidate, rival):
                _make_plural(sentence, candidate)
            if rival != "another" and rival and word != "," and sentence[candidate] not in _OF_PEOPLE:
                sentence.flag(candidate, "may belong to the person or to what the sentence names in between")
            last_verb, rival = candidate, "" if sentence.edited(candidate) else rival
        elif not rival:
            rival = _new_subject(sentence, index)


def _new_subject(sentence: Sentence, index: int) -> str:
    """Whether another subject takes over here: a "relative" one such as "which", or "another" of a new clause."""
    word, before, after = sentence[index], sentence[index - 1], sentence[_skip_adverbs(sentence, index + 1)]
    if word == "who":
        return "person"
    if word == "which" or (word == "that" and (is_finite(after) or after in NOUN_VERBS_IN_S or after == "'s")):
        return "relative"
    if word == "it" and (after in VERBS_IN_S or after in NOUN_VERBS_IN_S or after == "'s"):
        return "another"
    if before == "what" or before in OBJECT_STARTS | PLACES:
        return ""
    clause = (
        not SUBORDINATORS.isdisjoint(sentence.words[index - 4 : index]) or "as" in sentence.words[index - 4 : index]
    )
    led = clause and sentence[index - 2] in DETERMINERS and word in NOUN_VERBS_IN_S
    return "another" if word in ("is", "was", "has", "does") or word in VERBS_IN_S or led else ""


def _returns_to_subject(sentence: Sentence, verb: int, rival: str) -> bool:
    """Whether a verb after another subject's is the person's again."""
    word = sentence[verb]
    if rival == "relative":
        return word in _OF_PEOPLE or sentence[verb - 2] == "," or (word == "is" and is_gerund(sentence[verb + 1]))
    return rival == "person" and sentence[verb - 2] == ","


def _is_next_verb(sentence: Sentence, index: int, *, follows_verb: bool) -> bool:
    word, after = sentence[index], sentence[index + 1]
    if word.removesuffix("n't") in ("is", "was", "has", "does"):
        return after not in ("he", "she", "it", "what")
    if not (ends_in_s(word) and is_content(word)) or after in ("are", "were", "have", "of") or after in VERBS:
        return False
    relative = after == "that" and (
        is_finite(sentence[index + 2]) or sentence[index + 2] in VERBS
    )  # "or stairs that are"
    if (
        word in VERBS_IN_S
        or (after in OBJECT_STARTS and not relative)
        or (follows_verb and (word in NOUN_VERBS_IN_S or not is_content(after)))
    ):
        return True
    closed = sentence[index - 2] == "," and "and" in sentence.words[index - 5 : index - 2]  # a list has just ended
    if closed and word in NOUN_VERBS_IN_S:
        return True
    listed = ends_in_s(sentence[index - 2]) or sentence[index - 2] in MASS_NOUNS
    if word not in NOUN_VERBS_IN_S and (listed or word in ANY_PEOPLE or word in ANY_ANIMALS or is_content(after)):
        return False
    if after in ("up", "down", "away", "off", "out", "back", "at", "into", "toward", "towards") or is_adverb(after):
        return True
    if is_content(after) and not is_gerund(after) and not is_participle(after):
        return True  # it has an object: "and drinks coffee"
    # Left open by what follows, as in "a bag and skis" or "a phone and waves".
    return (
        (not listed or after in ("from", "to"))
        and word in _MOSTLY_VERBS
        and (after in PREPOSITIONS or not is_content(after))
    )
