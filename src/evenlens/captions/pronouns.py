"""Turning he and she into they, with the verbs that must agree."""

from evenlens.captions.english import (
    ANY_ANIMALS,
    ANY_PEOPLE,
    ARTICLES,
    AUXILIARIES,
    COORDINATORS,
    DETERMINERS,
    NOUN_VERBS,
    NOUN_VERBS_IN_S,
    PLACES,
    PREPOSITIONS,
    PRONOUNS,
    SUBORDINATORS,
    VERBS,
    VERBS_IN_S,
    ends_in_s,
    is_adverb,
    is_content,
    is_gerund,
    is_participle,
    without_s,
    words,
)
from evenlens.captions.lexicon import LEXICON
from evenlens.captions.mentions import Mention, noun_group
from evenlens.captions.sentence import STOPS, Sentence

_AUXILIARY_PAIRS = (("is", "are"), ("was", "were"), ("has", "have"), ("does", "do"))
_OBJECTS = DETERMINERS | PRONOUNS

# Words in -ing that name or describe a thing: "her wedding", "her riding boots".
_THINGS_IN_ING = words("belonging building ceiling clothing darling drawing earring evening morning offspring sibling")
_THINGS_IN_ING |= words("painting wedding stocking legging bedding pudding duckling")
_DESCRIBING_ING = words(
    """baking bathing boarding bowling boxing camping climbing coloring cooking crying cycling dancing dining diving
    dressing drinking fishing flowing hearing hiking ironing jogging knitting living matching missing moving parking
    pitching racing reading riding rocking rolling running sewing shaving shopping skating skiing sleeping smiling
    snowboarding surfing swimming training walking washing working writing"""
)
_GIVES = words("give gives giving gave given hand hands handing handed offer offers offering offered buys bought sends")
_GIVES |= words("send sent sending teach teaches teaching taught tell tells telling told ask asks asked asking")
_GIVEN = words("advice cake candy coffee food ice medicine milk money pizza tea tennis water wine change help")
_HAS_DO = words("help helps helping helped let lets letting make makes making made watch watches watching watched")
_HAS_DO |= words("see sees seeing saw hear hears heard")
_LEAVES_AS = words(
    "keep keeps keeping kept make makes making made leave leaves left find finds found hold holds holding"
)
_STATES = words("angry awake busy calm close comfortable company cool dry happy sad safe steady tight upright warm")
_ESCORTS = words("take takes taking took walk walks walking walked drive drives driving drove bring brings brought")
_RETURNS = words("call calls called kiss kisses kissed hug hugs hugged hold holds holding held pull pulls pulling push")
_AFTER_AN_OBJECT = words("forward forwards backward backwards upside goodbye upstairs downstairs closer")


def rewrite_pronoun(sentence: Sentence, mention: Mention) -> None:
    index = mention.last
    if sentence.edited(index):
        return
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
        sentence.replace(index, "their" if _before_noun(sentence, last) else "theirs")
    elif word == "her" and sentence[last] == "her":
        sentence.replace(index, "their" if _owns(sentence, index) else "them")
    else:
        sentence.replace(index, mention.entry.plural)
    if word in ("he", "she"):
        _agree(sentence, index, last)


def _drop_twin(sentence: Sentence, index: int) -> int:
    """Make one pronoun of "he or she" and "his/her". Returns the last token of the pair."""
    twins = ({"he", "she"}, {"him", "her"}, {"his", "her"}, {"his", "hers"}, {"himself", "herself"})
    if sentence[index + 1] in ("or", "/", "and", "&") and {sentence[index], sentence[index + 2]} in twins:
        if sentence[index] == "her" and sentence[index + 1] in ("and", "&") and sentence[index + 2] == "his":
            return index  # "looks at her and his dog"
        if sentence[index] != "him" or not _owns(sentence, index + 2):
            sentence.remove(index + 1, index + 2)
            return index + 2
    return index


def _before_noun(sentence: Sentence, index: int) -> bool:
    after = sentence[index + 1]
    if after in ('"', "“", "'", "(", "$"):
        return not sentence.joined(index + 1) and sentence.joined(index + 2)
    if sentence.hyphen(index + 2) or after in ("every", "being", "will", "might"):
        return after not in ("will", "might") or not is_content(sentence[index + 2])
    if after in ("down", "inside", "outside", "next", "up", "off", "opposite", "can", "still", "now", "then"):
        following = sentence[index + 2]
        return (
            (after in ("next", "down") or sentence[index] == "his")
            and is_content(following)
            and not is_gerund(following)
        )
    if is_adverb(after):  # "her brightly colored kite"
        return (is_participle(sentence[index + 2]) and is_content(sentence[index + 3])) or sentence[index + 2] == "new"
    return is_content(after)


def _owns(sentence: Sentence, index: int) -> bool:
    """Whether this "her" is the possessive."""
    before, after, beyond = sentence[index - 1], sentence[index + 1], sentence[index + 2]
    if not _before_noun(sentence, index) or after in _AFTER_AN_OBJECT:
        return False
    if sentence.opens(index) or sentence.hyphen(index + 2):
        return True
    ends = not is_content(beyond)
    if is_gerund(after) and after.removesuffix("s") not in _THINGS_IN_ING:
        if ends:
            return after in ("cooking", "knitting", "shopping", "sewing", "writing") and beyond not in _OBJECTS
        return after in _DESCRIBING_ING and not (
            before in ("behind", "beside", "watches", "watching") and ends_in_s(beyond)
        )
    if is_participle(after) and after != "saw":
        return not ends or (beyond in (",", "and") and is_content(sentence[index + 3]) and before not in PLACES)
    if after in VERBS_IN_S and (before in PLACES or beyond in ARTICLES):
        return before in ("with", "on", "in", "at", "from") and beyond not in ARTICLES
    if before in _HAS_DO and (after in VERBS or after in NOUN_VERBS):
        possessed = after in NOUN_VERBS and after not in ("dance", "cook", "ski", "surf", "skate", "swing", "fly")
        return beyond not in _OBJECTS and (possessed or (after == "pet" and not ends))
    if ends and ((before in _LEAVES_AS and after in _STATES) or (before in _ESCORTS and after == "home")):
        return False
    if ends and after == "back" and before in _RETURNS:
        return False
    return not (before in _GIVES and _is_gift(sentence, index + 1))


def _is_gift(sentence: Sentence, start: int) -> bool:
    """ "gives her flowers", but not "gives her dog a bone" or "hands her keys to a valet"."""
    group = noun_group(sentence, start) or range(start, start + 1)
    named = [sentence[index] for index in group]
    if any(word in ANY_PEOPLE or word in ANY_ANIMALS or word in LEXICON for word in named):
        return False
    following = sentence[group.stop]
    return (
        following not in ("to", "away") and following not in _OBJECTS and (ends_in_s(named[-1]) or named[0] in _GIVEN)
    )


def _agree(sentence: Sentence, first: int, last: int) -> None:
    if _is_question(sentence, first):
        _make_plural(sentence, first - 1)
        return
    verb = _skip_adverbs(sentence, last + 1)
    if sentence[verb] == "," and sentence[closing := _aside_end(sentence, verb)] == ",":
        verb = _skip_adverbs(sentence, closing + 1)
    if sentence[verb] == "'s":
        sentence.replace(verb, "'ve" if _means_has(sentence, verb) else "'re")
    elif sentence[verb] in COORDINATORS or (sentence[first - 1] == "and" and sentence[verb] in ("are", "were", "have")):
        return
    else:
        _make_plural(sentence, verb)
    _agree_later_verbs(sentence, verb)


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
        or lead in (",", "neither", "as")
        or ("?" in sentence.words[index:])
    )


def _aside_end(sentence: Sentence, comma: int) -> int:
    return next((index for index in range(comma + 1, comma + 9) if sentence[index] == ","), -1)


def _skip_adverbs(sentence: Sentence, index: int) -> int:
    while is_adverb(word := sentence[index]) or word in ("himself", "herself", "then", "only", "first", "very", "both"):
        index += 1
        if sentence[index] == "and" and sentence[index + 1].endswith("ly"):
            index += 1
    return index + 2 if (sentence[index], sentence[index + 1]) == ("no", "longer") else index


def _means_has(sentence: Sentence, index: int) -> bool:
    verb = _skip_adverbs(sentence, index + 1)
    always = ("got", "gotten", "been", "had", "fallen", "become", "come", "arrived")
    return sentence[verb] in always or (is_participle(sentence[verb]) and sentence[verb + 1] in _OBJECTS)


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


def _agree_later_verbs(sentence: Sentence, verb: int) -> None:
    """ "she sits, reads and smiles": follow the clause until another subject takes over."""
    last_verb = verb
    for index in range(verb + 1, len(sentence)):
        word = sentence[index]
        if index <= last_verb:
            continue
        if word in STOPS or word in ("who", "which", "that", "he", "she", "it", "they"):
            return
        if word in COORDINATORS or word == ",":
            candidate = _skip_adverbs(sentence, index + 1)
            if _is_next_verb(sentence, candidate, follows_verb=last_verb == index - 1):
                _make_plural(sentence, candidate)
                last_verb = candidate
        elif word in ("is", "was", "has", "does") or (
            word in VERBS_IN_S and sentence[index - 1] not in _OBJECTS | PLACES
        ):
            return


def _is_next_verb(sentence: Sentence, index: int, *, follows_verb: bool) -> bool:
    word, after = sentence[index], sentence[index + 1]
    if word.removesuffix("n't") in ("is", "was", "has", "does"):
        return after not in ("he", "she", "it")
    if not (ends_in_s(word) and is_content(word)) or after in ("are", "were", "have", "of") or after in VERBS:
        return False
    if word in VERBS_IN_S or after in _OBJECTS or (follows_verb and word in NOUN_VERBS_IN_S):
        return True
    if word not in NOUN_VERBS_IN_S:
        return False
    if after in ("up", "down", "away", "off", "out", "back", "at", "into", "toward", "towards") or is_adverb(after):
        return True
    if is_content(after) and not is_gerund(after) and not is_participle(after):
        return True  # it has an object: "and drinks coffee"
    # Left open by what follows, as in "a bag and skis" or "a phone and waves".
    listed = ends_in_s(sentence[index - 2]) or sentence[index - 2] in _GIVEN
    return not listed and word in _ACTS and (after in PREPOSITIONS or not is_content(after))


_ACTS = words(
    "waves dances points swings surfs skates slides cooks watches poses gestures paddles splashes steps drinks"
)
