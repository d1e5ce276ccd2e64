"""Whether a "her" or a "his" goes with the noun after it."""

from evenlens.captions.en.lexicon import LEXICON
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ADJECTIVES,
    ANY_ANIMALS,
    ANY_PEOPLE,
    ARTICLES,
    DETERMINERS,
    MASS_NOUNS,
    NOUN_VERBS,
    NOUN_VERBS_IN_S,
    NUMBERS,
    OBJECT_STARTS,
    PLACES,
    POSSESSIVES,
    PREPOSITIONS,
    VERBS,
    VERBS_IN_S,
    ends_in_s,
    is_adverb,
    is_content,
    is_finite,
    is_gerund,
    is_participle,
    is_verb,
    with_plurals,
    words,
)
from evenlens.text.en.phrases import noun_group

# Words in -ing that name or describe a thing: "her wedding", "her riding boots".
_THINGS_IN_ING = words("belonging building ceiling clothing darling drawing earring evening morning offspring sibling")
_THINGS_IN_ING |= words("painting wedding stocking legging bedding pudding duckling")
_DESCRIBING_ING = words(
    """baking bathing boarding bowling boxing camping climbing coloring cooking crying cycling dancing dining diving
    dressing drinking fishing flowing hearing hiking ironing jogging knitting living matching missing moving parking
    pitching racing reading riding rocking rolling running sewing shaving shopping skating skiing sleeping smiling
    snowboarding surfing swimming training walking washing working writing"""
)
_GIVES = words(
    """award awarded awards bought buys cost costs gave give given gives giving grants hand handed handing hands
    lend lending lends lent offer offered offering offers owes paid pay paying pays sell selling sells sends sold
    wish wished wishes wishing"""
)
_GIVES |= words("send sent sending teach teaches teaching taught tell tells telling told ask asks asked asking")
_HAS_DO = words("help helps helping helped let lets letting make makes making made watch watches watching watched")
_HAS_DO |= words("notice notices noticed observes see sees seeing saw hear hears heard")
_LEAVES_AS = words(
    "keep keeps keeping kept make makes making made leave leaves left find finds found hold holds holding"
)
_STATES = words(
    """aboard afloat afraid alert alive aloft angry ashore asleep awake balanced bare barefoot blind breathless busy
    calm close comfortable company cool cozy dizzy downhill dry flat free happy hidden high invisible loose low
    motionless nervous proud quiet ready round sad safe secure senseless sick silent sleepy speechless steady still
    straight tight tired uphill upright visible warm weightless wet"""
)
_ESCORTS = words(
    """bring brings brought carries carry drive drives driving drop dropped drops drove follows sends take takes
    taking took walk walked walking walks welcomes"""
)
_RETURNS = words(
    """bring brings call called calls get gets got held hold holding holds hug hugged hugs kiss kissed kisses love
    loves pay pays pull pulling pulls push take takes want wants welcome welcomes win"""
)
_MAY_GIVE = words(
    """award awards bring bringing brings brought buy buying call calls crown crowns declare declares feeding feeds
    grants lends name names passes passing pours promises serves serving throws wishes"""
)
_HELPS = words("help helps helping helped")
_LETS = words("let lets letting")
_AROUND = words("above around before behind below beneath beside near of")
_HELD = words("bike board brush coach dress drink face hand head line phone plant score step text tie train watch")
_MOSTLY_VERBS = words("cook crash dance dash duck fly race roll skate ski slide snowboard surf swing train trip wave")
_ALSO_NOUNS = ANY_PEOPLE | words(
    """age beloved business company elder eldest firstborn fit middle military native newborn oldest single twin year
    young youngest"""
)
_BODY = with_plurals(
    words(
        """ankle arm back body cheek chest chin ear elbow eye face feet finger foot hair hand head hip knee lap left leg
        lip mouth neck nose own right shoulder side waist wrist"""
    )
)
_AFTER_AN_OBJECT = words(
    "forward forwards backward backwards upside sideways goodbye goodnight farewell upstairs downstairs closer"
)


def before_noun(sentence: Sentence, index: int) -> bool:
    after = sentence[index + 1]
    if after in ('"', "“", "'", "‘", "(", "[", "$"):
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
    if after in VERBS_IN_S and sentence[index - 1] == "of" and sentence[index - 3] in ("a", "an", "this", "that"):
        return sentence[index - 2] not in ANY_PEOPLE | ANY_ANIMALS  # "a friend of his owns it"
    if after == "all":
        return sentence[index + 2] in ADJECTIVES
    if is_adverb(after):  # "her brightly colored kite"
        return (is_participle(sentence[index + 2]) and is_content(sentence[index + 3])) or sentence[index + 2] == "new"
    return is_content(after)


def is_possessive(sentence: Sentence, index: int) -> bool:
    """Whether this "her" is the possessive."""
    before, after, beyond = sentence[index - 1], sentence[index + 1], sentence[index + 2]
    if sentence[index] != "her" or not before_noun(sentence, index) or after in _AFTER_AN_OBJECT:
        return False
    if (
        after in ("well", "best", "most", "tight", "hard")
        and not is_content(beyond)
        and before not in ("do", "does", "doing", "tries", "trying", "at", "in")
    ):
        return False
    if before in ("has", "have", "had", "having") and (after in VERBS or after in NOUN_VERBS) and beyond in DETERMINERS:
        return False
    if before == "with" and after in ("wearing", "holding", "sitting", "standing", "looking", "carrying"):
        return False
    if _ends_as_adjective(sentence, index) or _is_followed_by_verb(sentence, index):
        return False
    if sentence.words[index + 1 : index + 4] in (["head", "-", "on"], ["face", "-", "on"], ["side", "-", "on"]):
        return False
    if after in ("mid", "midair", "midway") and is_verb(before):
        return False
    if before in _AROUND and _starts_a_clause(sentence, index):
        return False
    if sentence.opens(index) or sentence.hyphen(index + 2):
        return True
    ends = not is_content(beyond)
    if is_gerund(after) and after not in _THINGS_IN_ING:
        return _owns_gerund(before, after, beyond)
    if is_participle(after) and after != "saw":
        return not ends or (beyond in (",", "and") and is_content(sentence[index + 3]) and before not in PLACES)
    if after in VERBS_IN_S and (before in PLACES or beyond in ARTICLES):
        return before in ("with", "on", "in", "at", "from") and beyond not in ARTICLES
    if before in _AROUND - {"of"} and (after in NOUN_VERBS_IN_S or after in VERBS) and beyond in DETERMINERS:
        return sentence.opens(index - 1)
    if before in ("around", "behind", "beside", "near") and after in VERBS and sentence[index - 2] in ANY_PEOPLE:
        return False
    if before in ("feeds", "feeding", "fed", "serves", "serving", "served") and after in MASS_NOUNS and ends:
        return False
    if before in _HAS_DO and (after in VERBS or after in NOUN_VERBS):
        if before in _LETS and (after == "guard" or beyond == "down"):
            return after in NOUN_VERBS
        possessed = after in NOUN_VERBS and after not in _MOSTLY_VERBS and (before not in _HELPS or after in _HELD)
        return beyond not in OBJECT_STARTS and (possessed or (after == "pet" and not ends))
    return not (_completes_verb(sentence, index) or (before in _GIVES and _is_gift(sentence, index + 1)))


def _ends_as_adjective(sentence: Sentence, index: int) -> bool:
    """As in "knocks her flat" and "shows her young and barefoot": no noun follows."""
    last = index + 1
    while _is_adjective(sentence[last]) and sentence[last + 1] in ("and", ",") and _is_adjective(sentence[last + 2]):
        last += 2
    after_verb = is_content(sentence[index - 1]) and not sentence.opens(index)
    ends = not is_content(sentence[last + 1]) and sentence[last + 1] not in ("-", "'s")
    ends &= sentence[last + 1] != "," or not is_content(sentence[last + 2])  # "her red, curly hair"
    return after_verb and ends and _is_adjective(sentence[last]) and sentence[last] not in _ALSO_NOUNS


def _is_adjective(word: str) -> bool:
    return word in _STATES or word in ADJECTIVES or word.endswith(("less", "ful", "ous"))


def _is_followed_by_verb(sentence: Sentence, index: int) -> bool:
    """As in "a hat too big for her covers her eyes" and "before her lies a valley"."""
    after, beyond = sentence[index + 1], sentence[index + 2]
    if sentence[index - 1] in ("has", "have", "had") and after in VERBS:
        return beyond in PREPOSITIONS or is_adverb(beyond)
    if after not in VERBS_IN_S and after not in NOUN_VERBS_IN_S and after not in VERBS:
        return False
    if sentence[index - 1] in PREPOSITIONS - {"with"} and ends_in_s(after) and beyond in POSSESSIVES:
        return True
    others = (sentence[place] for place in sentence.around(index) if place != index + 1)
    only_verb = not any(is_finite(word) or word in NOUN_VERBS_IN_S for word in others)
    objects = beyond in POSSESSIVES or beyond in NUMBERS or (beyond in ARTICLES and after not in _HELD)
    complete = sentence[sentence.around(index).start] in ("nobody", "those", "everyone", "everything", "everybody")
    return (objects and (only_verb or after in VERBS_IN_S) and sentence[index - 1] not in _GIVES) or (
        only_verb and complete
    )


def _starts_a_clause(sentence: Sentence, index: int) -> bool:
    """Whether "behind her" is complete, as in "Behind her clouds gather" and "The shelves around her hold jars"."""
    around, group = sentence.around(index), noun_group(sentence, index + 1)
    after, place = sentence[index + 1], index - (3 if sentence[index - 1] == "of" else 1)
    if after in _BODY or (sentence[index - 1] == "of" and sentence[index - 2] != "front"):
        return False
    if sentence.opens(place) or sentence[place - 1] in (",", "and", "while", "right", "just", "directly"):
        verb = next((i for i in (*group[1:], group.stop) if _is_next_verb(sentence, i)), None)
        if verb is None or not group or (sentence[verb] in ("is", "are") and not is_verb(sentence[verb + 1])):
            return False
        return sentence[verb + 1] not in DETERMINERS and sentence[verb + 1] not in NUMBERS
    agrees = after in VERBS or after in NOUN_VERBS if _is_plural(sentence[place - 1]) else ends_in_s(after)
    agrees &= after in NOUN_VERBS_IN_S or is_content(beyond := sentence[index + 2]) or beyond in DETERMINERS
    others = (sentence[i] for i in around if i not in (index + 1, place - 1))
    unfinished = not any(
        is_finite(w) or w in NOUN_VERBS_IN_S or w in VERBS or is_gerund(w) or is_participle(w) for w in others
    )
    return agrees and unfinished and index + 2 < around.stop and sentence[around.start] in DETERMINERS


def _is_next_verb(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    return is_finite(word) or word in VERBS or (word in NOUN_VERBS and _is_plural(sentence[index - 1]))


def _is_plural(noun: str) -> bool:
    return ends_in_s(noun) or noun in ("people", "children", "men", "women")


def reads_both_ways(sentence: Sentence, index: int) -> bool:
    before, after = sentence[index - 1], sentence[index + 1]
    if after == "back" and not is_content(sentence[index + 2]):
        return (
            is_content(before)
            and sentence[index + 2] not in ("to", "against", "on")
            and not before.startswith(("turn", "arch"))
        )
    if not is_content(after) or after in _BODY:
        return False
    if sentence.current(index).lower() == "them":
        return before in _GIVES | _MAY_GIVE | _AROUND and not (is_verb(after) or after in VERBS | NOUN_VERBS)
    group = noun_group(sentence, index + 1)
    if before in _AROUND - {"of"} and (
        after in VERBS | NOUN_VERBS | NOUN_VERBS_IN_S or (ends_in_s(after) and is_content(sentence[index + 2]))
    ):
        return True
    if is_verb(before) and (is_gerund(after) or is_participle(after) or after in VERBS) and len(group) < 2:
        return after not in _THINGS_IN_ING and after not in _DESCRIBING_ING
    whole = sentence[group.stop] not in OBJECT_STARTS and sentence[group.stop] != "to"
    return (before in _GIVES | _MAY_GIVE and whole) or (
        before in _HAS_DO
        and after not in _HELD
        and after not in ANY_PEOPLE | ANY_ANIMALS
        and after not in LEXICON
        and not ends_in_s(after)
    )


def _owns_gerund(before: str, gerund: str, beyond: str) -> bool:
    """True of "her riding boots" and "with her adoring fans", but not "behind her watching tennis"."""
    if not is_content(beyond) or beyond in VERBS_IN_S:
        return gerund in ("cooking", "knitting", "shopping", "sewing", "writing") and beyond not in OBJECT_STARTS
    if before in _HAS_DO or before in ("behind", "beside"):
        return gerund in _DESCRIBING_ING and not ends_in_s(beyond)
    return gerund in _DESCRIBING_ING or before not in _AROUND | {"at", "to"}


def _completes_verb(sentence: Sentence, index: int) -> bool:
    """As in "keeps her warm", "walks her home" and "calls her back"."""
    last = index + (2 if sentence[index + 1] in ("very", "quite", "more", "nice") else 1)
    verb, word = sentence[index - 1], sentence[last]
    pairs = ((_LEAVES_AS, _STATES), (_ESCORTS, ("home",)), (_RETURNS, ("back",)))
    return not is_content(sentence[last + 1]) and any(verb in verbs and word in endings for verbs, endings in pairs)


def _is_gift(sentence: Sentence, start: int) -> bool:
    """True of "gives her flowers", but not "gives her dog a bone" or "hands her keys to a valet"."""
    group = noun_group(sentence, start) or range(start, start + 1)
    named = [sentence[index] for index in group]
    if any(word in ANY_PEOPLE or word in ANY_ANIMALS or word in LEXICON for word in named):
        return False
    following = sentence[group.stop]
    return (
        following not in ("to", "away")
        and following not in OBJECT_STARTS
        and (ends_in_s(named[-1]) or named[-1] in MASS_NOUNS or named[0] in MASS_NOUNS)
    )
