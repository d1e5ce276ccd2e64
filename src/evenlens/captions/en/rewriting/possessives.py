"""Whether a "her" or a "his" goes with the noun after it."""

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import noun_group

_DESCRIBING_ING, _LEAVES_AS, _STATES, _ESCORTS = g.lists("possessives", "describing_ing leaves_as states escorts")
_RETURNS, _MAY_GIVE, _HELPS, _LETS, _AROUND, _HELD = g.lists("possessives", "returns may_give helps lets around held")
_MOSTLY_VERBS, _AFTER_AN_OBJECT = g.lists("possessives", "mostly_verbs after_an_object")
_THINGS_IN_ING, _GIVES, _CAUSATIVE_VERBS = g.lists("possessives", "things_in_ing gives causative_verbs")
_ALSO_NOUNS = g.ANY_PEOPLE.union(*g.lists("possessives", "also_nouns"))
(_BODY,) = g.lists("possessives", "body", plural=True)


def before_noun(doc: Doc, index: int) -> bool:
    after = doc[index + 1]
    if after in ('"', "“", "'", "‘", "(", "[", "$"):
        return not doc.joined(index + 1) and doc.joined(index + 2)
    if doc.hyphen(index + 2) or after in ("every", "being", "will", "might"):
        return after not in ("will", "might") or not g.is_content(doc[index + 2])
    if after in ("down", "inside", "outside", "next", "up", "off", "opposite", "can", "still", "now", "then"):
        following = doc[index + 2]
        noun = g.is_content(following) and not g.is_gerund(following)
        return noun and (after in ("next", "down") or doc[index] == "his")
    if after in g.VERBS_IN_S and doc[index - 1] == "of" and doc[index - 3] in ("a", "an", "this", "that"):
        return doc[index - 2] not in g.ANY_PEOPLE | g.ANY_ANIMALS  # "a friend of his owns it"
    if after == "all":
        return doc[index + 2] in g.ADJECTIVES
    if g.is_adverb(after):  # "her brightly colored kite"
        return (g.is_participle(doc[index + 2]) and g.is_content(doc[index + 3])) or doc[index + 2] == "new"
    return g.is_content(after)


def is_possessive(doc: Doc, index: int) -> bool:
    """Whether this "her" is the possessive."""
    before, after, beyond = doc[index - 1], doc[index + 1], doc[index + 2]
    if doc[index] != "her" or not before_noun(doc, index) or after in _AFTER_AN_OBJECT:
        return False
    adverb = after in ("well", "best", "most", "tight", "hard") and not g.is_content(beyond)
    if adverb and before not in ("do", "does", "doing", "tries", "trying", "at", "in"):
        return False
    if before in ("has", "have", "had", "having") and (after in g.ANY_VERBS) and beyond in g.DETERMINERS:
        return False
    if before == "with" and after in ("wearing", "holding", "sitting", "standing", "looking", "carrying"):
        return False
    if _ends_as_adjective(doc, index) or _is_followed_by_verb(doc, index):
        return False
    if doc.words[index + 1 : index + 4] in (["head", "-", "on"], ["face", "-", "on"], ["side", "-", "on"]):
        return False
    if after in ("mid", "midair", "midway") and g.is_verb(before):
        return False
    if before in _AROUND and _starts_a_clause(doc, index):
        return False
    if doc.opens(index) or doc.hyphen(index + 2):
        return True
    ends = not g.is_content(beyond)
    if g.is_gerund(after) and after not in _THINGS_IN_ING:
        return _owns_gerund(before, after, beyond)
    if g.is_participle(after) and after != "saw":
        return not ends or (beyond in (",", "and") and g.is_content(doc[index + 3]) and before not in g.PLACES)
    if after in g.VERBS_IN_S and (before in g.PLACES or beyond in g.ARTICLES):
        return before in ("with", "on", "in", "at", "from") and beyond not in g.ARTICLES
    if before in _AROUND - {"of"} and (after in g.NOUN_VERBS_IN_S or after in g.VERBS) and beyond in g.DETERMINERS:
        return doc.opens(index - 1)
    if before in ("around", "behind", "beside", "near") and after in g.VERBS and doc[index - 2] in g.ANY_PEOPLE:
        return False
    if before in ("feeds", "feeding", "fed", "serves", "serving", "served") and after in g.MASS_NOUNS and ends:
        return False
    if before in _CAUSATIVE_VERBS and (after in g.ANY_VERBS):
        if before in _LETS and (after == "guard" or beyond == "down"):
            return after in g.NOUN_VERBS
        possessed = after in g.NOUN_VERBS and after not in _MOSTLY_VERBS and (before not in _HELPS or after in _HELD)
        return beyond not in g.OBJECT_STARTS and (possessed or (after == "pet" and not ends))
    return not (_completes_verb(doc, index) or (before in _GIVES and _is_gift(doc, index + 1)))


def _ends_as_adjective(doc: Doc, index: int) -> bool:
    """As in "knocks her flat" and "shows her young and barefoot": no noun follows."""
    last = index + 1
    while _is_adjective(doc[last]) and doc[last + 1] in ("and", ",") and _is_adjective(doc[last + 2]):
        last += 2
    after_verb = g.is_content(doc[index - 1]) and not doc.opens(index)
    ends = not g.is_content(doc[last + 1]) and doc[last + 1] not in ("-", "'s")
    ends &= doc[last + 1] != "," or not g.is_content(doc[last + 2])  # "her red, curly hair"
    return after_verb and ends and _is_adjective(doc[last]) and doc[last] not in _ALSO_NOUNS


def _is_adjective(word: str) -> bool:
    return word in _STATES or word in g.ADJECTIVES or word.endswith(("less", "ful", "ous"))


def _is_followed_by_verb(doc: Doc, index: int) -> bool:
    """As in "a hat too big for her covers her eyes" and "before her lies a valley"."""
    after, beyond = doc[index + 1], doc[index + 2]
    if doc[index - 1] in ("has", "have", "had") and after in g.VERBS:
        return beyond in g.PREPOSITIONS or g.is_adverb(beyond)
    if after not in g.VERBS_IN_S and after not in g.NOUN_VERBS_IN_S and after not in g.VERBS:
        return False
    if doc[index - 1] in g.PREPOSITIONS - {"with"} and g.ends_in_s(after) and beyond in g.POSSESSIVES:
        return True
    others = (doc[place] for place in doc.around(index) if place != index + 1)
    only_verb = not any(g.is_finite(word) or word in g.NOUN_VERBS_IN_S for word in others)
    objects = beyond in g.POSSESSIVES or beyond in g.NUMBERS or (beyond in g.ARTICLES and after not in _HELD)
    complete = doc[doc.around(index).start] in ("nobody", "those", "everyone", "everything", "everybody")
    return (objects and (only_verb or after in g.VERBS_IN_S) and doc[index - 1] not in _GIVES) or (
        only_verb and complete
    )


def _starts_a_clause(doc: Doc, index: int) -> bool:
    """Whether "behind her" is complete, as in "Behind her clouds gather" and "The shelves around her hold jars"."""
    around, group = doc.around(index), noun_group(doc, index + 1)
    after, place = doc[index + 1], index - (3 if doc[index - 1] == "of" else 1)
    if after in _BODY or (doc[index - 1] == "of" and doc[index - 2] != "front"):
        return False
    if doc.opens(place) or doc[place - 1] in (",", "and", "while", "right", "just", "directly"):
        verb = next((i for i in (*group[1:], group.stop) if _is_next_verb(doc, i)), None)
        if verb is None or not group or (doc[verb] in ("is", "are") and not g.is_verb(doc[verb + 1])):
            return False
        return doc[verb + 1] not in g.DETERMINERS and doc[verb + 1] not in g.NUMBERS
    agrees = after in g.ANY_VERBS if _is_plural(doc[place - 1]) else g.ends_in_s(after)
    agrees &= after in g.NOUN_VERBS_IN_S or g.is_content(beyond := doc[index + 2]) or beyond in g.DETERMINERS
    others = (doc[i] for i in around if i not in (index + 1, place - 1))
    unfinished = not any(
        g.is_finite(w) or w in g.NOUN_VERBS_IN_S or w in g.VERBS or g.is_gerund(w) or g.is_participle(w) for w in others
    )
    return agrees and unfinished and index + 2 < around.stop and doc[around.start] in g.DETERMINERS


def _is_next_verb(doc: Doc, index: int) -> bool:
    word = doc[index]
    return g.is_finite(word) or word in g.VERBS or (word in g.NOUN_VERBS and _is_plural(doc[index - 1]))


def _is_plural(noun: str) -> bool:
    return g.ends_in_s(noun) or noun in ("people", "children", "men", "women")


def reads_both_ways(doc: Doc, index: int) -> bool:
    before, after = doc[index - 1], doc[index + 1]
    if after == "back" and not g.is_content(doc[index + 2]):
        body = doc[index + 2] in ("to", "against", "on") or before.startswith(("turn", "arch"))
        return g.is_content(before) and not body
    if not g.is_content(after) or after in _BODY:
        return False
    if doc.current(index).lower() == "them":
        return before in _GIVES | _MAY_GIVE | _AROUND and not (g.is_verb(after) or after in g.ANY_VERBS)
    group = noun_group(doc, index + 1)
    if before in _AROUND - {"of"} and (
        after in g.ANY_VERBS | g.NOUN_VERBS_IN_S or (g.ends_in_s(after) and g.is_content(doc[index + 2]))
    ):
        return True
    if g.is_verb(before) and (g.is_gerund(after) or g.is_participle(after) or after in g.VERBS) and len(group) < 2:
        return after not in _THINGS_IN_ING and after not in _DESCRIBING_ING
    whole = doc[group.stop] not in g.OBJECT_STARTS and doc[group.stop] != "to"
    noun = any(after in nouns for nouns in (_HELD, g.ANY_PEOPLE, g.ANY_ANIMALS, g.LEXICON)) or g.ends_in_s(after)
    return (before in _GIVES | _MAY_GIVE and whole) or (before in _CAUSATIVE_VERBS and not noun)


def _owns_gerund(before: str, gerund: str, beyond: str) -> bool:
    """True of "her riding boots" and "with her adoring fans", but not "behind her watching tennis"."""
    if not g.is_content(beyond) or beyond in g.VERBS_IN_S:
        return gerund in ("cooking", "knitting", "shopping", "sewing", "writing") and beyond not in g.OBJECT_STARTS
    if before in _CAUSATIVE_VERBS or before in ("behind", "beside"):
        return gerund in _DESCRIBING_ING and not g.ends_in_s(beyond)
    return gerund in _DESCRIBING_ING or before not in _AROUND | {"at", "to"}


def _completes_verb(doc: Doc, index: int) -> bool:
    """As in "keeps her warm", "walks her home" and "calls her back"."""
    last = index + (2 if doc[index + 1] in ("very", "quite", "more", "nice") else 1)
    verb, word = doc[index - 1], doc[last]
    pairs = ((_LEAVES_AS, _STATES), (_ESCORTS, ("home",)), (_RETURNS, ("back",)))
    return not g.is_content(doc[last + 1]) and any(verb in verbs and word in endings for verbs, endings in pairs)


def _is_gift(doc: Doc, start: int) -> bool:
    """True of "gives her flowers", but not "gives her dog a bone" or "hands her keys to a valet"."""
    group = noun_group(doc, start) or range(start, start + 1)
    named = [doc[index] for index in group]
    if any(word in g.ANY_PEOPLE or word in g.ANY_ANIMALS or word in g.LEXICON for word in named):
        return False
    following = doc[group.stop]
    needs_no_article = g.ends_in_s(named[-1]) or named[-1] in g.MASS_NOUNS or named[0] in g.MASS_NOUNS
    return needs_no_article and following not in ("to", "away") and following not in g.OBJECT_STARTS
