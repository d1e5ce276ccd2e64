"""Neutral nouns: number, possessives, and gender words that only describe the next noun."""

from evenlens.captions.english import (
    ADJECTIVES,
    ANY_PEOPLE,
    AUXILIARIES,
    DETERMINERS,
    NUMBERS,
    PEOPLE,
    VERBS,
    ends_in_s,
    is_content,
    is_participle,
    is_verb,
    plural_of,
    with_plurals,
    words,
)
from evenlens.captions.lexicon import BARE_POSSESSIVES, LEXICON, Kind
from evenlens.captions.mentions import Mention, noun_group
from evenlens.captions.sentence import Sentence

_TOILETS = with_plurals(words("bathroom restroom washroom toilet lavatory locker"))
_EVENTS = words("team match game tournament soccer tennis basketball volleyball softball doubles singles rest bath")
_OWNED = with_plurals(words("face head hand hair arm leg foot feet lap mouth neck shoulder shirt tie bike bedroom"))
_AGES = words("baby toddler infant teen adolescent child")


def phrase_start(sentence: Sentence, noun: int) -> int:
    """The first of the adjectives that stand before a noun, or the noun itself."""
    start = noun
    while True:
        if sentence.hyphen(start - 2):
            start -= 3 if sentence[start - 4] in ("", *DETERMINERS, *ADJECTIVES, *NUMBERS) else 0
            if not sentence.hyphen(start + 1):
                return start
        elif sentence[start - 1] in ADJECTIVES or (
            sentence[start - 1].endswith("ed") and _in_phrase(sentence, start - 2)
        ):
            start -= 1
        else:
            return start


def _in_phrase(sentence: Sentence, index: int) -> bool:
    return sentence[index] in DETERMINERS or sentence[index] in ADJECTIVES or sentence[index] in NUMBERS


def described_noun(sentence: Sentence, mention: Mention) -> int | None:
    """Where the word is an adjective, as in "a female surfer" or "women players", the noun that it describes."""
    kind, index = mention.entry.kind, mention.last
    if kind not in (Kind.SEX, Kind.PLAIN) or sentence[index] in BARE_POSSESSIVES:
        return None
    group = noun_group(sentence, index + 1)
    if not group or sentence.hyphen(index + 1):
        return None
    people = [i for i in group if sentence[i] in ANY_PEOPLE or sentence[i] in LEXICON]
    if people and kind is Kind.SEX:
        return people[-1]
    if people:
        verb = mention.entry.many and (sentence[index + 1] in VERBS or not ends_in_s(sentence[people[-1]]))
        listed = sentence[index + 1] in LEXICON or (sentence[people[-1] + 1] == "and" and sentence[index + 1] in _AGES)
        plural_child = mention.entry.many and sentence[index + 1] == "children"
        return None if verb or listed or plural_child or sentence[index + 1] in ADJECTIVES else people[-1]
    if kind is Kind.PLAIN or mention.entry.many or sentence[index + 1] in VERBS or sentence[index + 1] in ADJECTIVES:
        return None
    singular = sentence[phrase_start(sentence, mention.first) - 1] in ("a", "an", "one", "this")
    acts = ends_in_s(sentence[group[-1]]) and singular and len(group) == 1
    return (
        None
        if acts or (len(group) == 1 and is_verb(sentence[group.stop]) and len(sentence[index + 1]) < 5)
        else group[0]
    )


def drop_adjective(sentence: Sentence, mention: Mention) -> None:
    index = mention.last
    sentence.remove(index - 1 if sentence[index - 1] == "," and sentence[index - 2] in ADJECTIVES else index, index)


def drop_adjective_pair(sentence: Sentence, left: Mention, right: Mention, noun: int) -> None:
    """ "male and female skiers" are skiers, and "a male and a female skier" are two."""
    sentence.remove(left.first, right.last)
    lead = phrase_start(sentence, left.first) - 1
    if sentence[left.last + 1] in ("and", "&") and sentence[noun] in PEOPLE and sentence[lead] in ("a", "an", "one"):
        sentence.replace(lead, "two")
        sentence.replace(noun, plural_of(sentence[noun]))


def is_plural(sentence: Sentence, mention: Mention) -> bool:
    """The number that the writer meant: "a women" is one person, and "two man" are two."""
    lead = sentence[phrase_start(sentence, mention.first) - 1]
    after = sentence[mention.last + 1]
    if mention.entry.many:
        several = (
            sentence[mention.first - 1] in ("other", "single")
            or after in ("'", "'s", "are")
            or (ends_in_s(sentence[mention.last]) and not _bare_possessive(sentence, mention))
        )
        return several or lead not in ("a", "an", "one", "another")
    counted = (
        lead in NUMBERS[2:]
        or lead in ("several", "many", "2", "3", "4")
        or (
            lead == "of" and sentence[phrase_start(sentence, mention.first) - 2] in ("group", "couple", "bunch", "pair")
        )
    )
    aged = "year" in sentence.words[phrase_start(sentence, mention.first) : mention.first]
    unit = sentence[phrase_start(sentence, mention.first) - 2] in ("a", "an", "number") and lead != "of"
    return (
        counted and not (aged or unit or sentence.hyphen(mention.first - 1)) and sentence[mention.last].endswith("man")
    )


def _bare_possessive(sentence: Sentence, mention: Mention) -> bool:
    """ "a womans hand", "the boys face"."""
    word, after = sentence[mention.last], sentence[mention.last + 1]
    if word in BARE_POSSESSIVES:
        return is_content(after) and not (is_verb(after) and after not in _OWNED and "ing" in after)
    singular = sentence[phrase_start(sentence, mention.first) - 1] in ("a", "an")
    return (
        word.endswith("s")
        and mention.entry.many
        and is_content(after)
        and not is_verb(after)
        and (singular or (after in _OWNED and sentence[mention.last + 2] not in DETERMINERS))
    )


def rewrite_noun(sentence: Sentence, mention: Mention) -> None:
    index, entry = mention.last, mention.entry
    if entry.kind is not Kind.USER and (_rewrite_label(sentence, mention) or _rewrite_with_age(sentence, mention)):
        return
    new = entry.plural if is_plural(sentence, mention) else entry.singular
    if entry.kind is Kind.USER:
        pass
    elif sentence[index] in BARE_POSSESSIVES and not _bare_possessive(sentence, mention):
        new = entry.plural if sentence[phrase_start(sentence, index) - 1] not in ("a", "an") else entry.singular
    elif sentence[index] in BARE_POSSESSIVES or _bare_possessive(sentence, mention):
        one = sentence[phrase_start(sentence, mention.first) - 1] in ("a", "an") or sentence[index + 1] in _OWNED
        new = entry.singular if (one and not ends_in_s(sentence[index + 1])) or not entry.many else entry.plural
        new += "'" if new.endswith("s") else "'s"
    elif entry.kind is Kind.SEX and sentence[index - 1] in AUXILIARIES and sentence[index - 2] != "there":
        new = entry.plural if sentence[index - 1] in ("are", "were") else f"a {entry.singular}"
    sentence.remove(mention.first + 1, index)
    sentence.replace(mention.first, new)
    mend_possessive(sentence, index, new)


def mend_possessive(sentence: Sentence, index: int, new: str) -> None:
    """ "ladies' " becomes "people's", and "firemen's" becomes "firefighters' "."""
    mark, old = sentence[index + 1], sentence[index]
    if not sentence.joined(index + 1):
        return
    opened = any(word == "'" and not sentence.joined(i) for i, word in enumerate(sentence.words[:index]))
    if mark == "'" and old.endswith("s") and not new.endswith("s") and not opened:
        sentence.replace(index + 1, "'S" if sentence.written(index).isupper() else "'s")
    elif mark == "'s" and new.endswith("s"):
        sentence.replace(index + 1, "'")


def _rewrite_label(sentence: Sentence, mention: Mention) -> bool:
    """ "a men's restroom" and "a women's match" say whom a thing is for, which "people's" would not."""
    index = mention.last
    if not (mention.entry.many and mention.entry.singular == "person"):
        return False
    noun = index + (2 if sentence[index + 1] in ("'s", "'") else 1)
    possessive = noun > index + 1 or sentence[index] in BARE_POSSESSIVES or sentence[index] == "ladies"
    singular = sentence[phrase_start(sentence, index) - 1] in ("a", "an") and sentence[noun] not in _OWNED
    kind_of = sentence[noun] in _TOILETS or sentence[noun] in _EVENTS or sentence[noun] in ("room", "rooms")
    if not (
        possessive and (kind_of or (singular and is_content(sentence[noun]) and not is_participle(sentence[noun])))
    ):
        return False
    if not kind_of and is_verb(sentence[noun]) and noun == index + 1:
        return False
    sentence.remove(index, noun - 1)
    if sentence[noun] in ("room", "rooms"):
        sentence.replace(noun, f"rest{sentence[noun]}")
    return True


def _rewrite_with_age(sentence: Sentence, mention: Mention) -> bool:
    """ "a baby girl" is a baby, "teenage boys" are teenagers, and "an adult male" is an adult."""
    index, age = mention.first, sentence[mention.first - 1]
    if mention.entry.kind not in (Kind.PLAIN, Kind.SEX) or sentence.edited(index - 1):
        return False
    if age in ("teenage", "teenaged"):
        age = "teenager"
    elif not (age in _AGES and mention.entry.singular == "child") and (age, mention.entry.kind) != ("adult", Kind.SEX):
        return False
    new = plural_of(age) if mention.entry.many else age
    sentence.replace(index - 1, new)
    sentence.remove(index)
    mend_possessive(sentence, index, new)
    return True
