"""Neutral nouns: number, possessives, and gender words that only describe the next noun."""

from evenlens.captions.en.lexicon import BARE_POSSESSIVES, LEXICON
from evenlens.captions.en.rewriting.doubts import HEDGES, flag_noun
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    ADJECTIVES,
    ANY_PEOPLE,
    DETERMINERS,
    NUMBERS,
    PEOPLE,
    POSSESSIVES,
    VERBS,
    ends_in_s,
    is_content,
    is_gerund,
    is_participle,
    is_verb,
    plural_of,
    with_plurals,
    words,
)
from evenlens.text.en.phrases import lead_of, noun_group, phrase_start, words_of_group
from evenlens.text.lexicon import GenderWord, Kind

_FOR_ONE_GENDER = with_plurals(words("bathroom restroom washroom toilet lavatory locker room team match tournament"))
_SPORTS = words("soccer tennis baseball basketball volleyball softball lacrosse doubles singles")
_FOR_ONE_GENDER |= _SPORTS | words("game rest bath final league championship section department wear apparel fashion")
_OWNED = with_plurals(words("face head hand hair arm leg foot feet lap mouth neck shoulder shirt tie bike bedroom"))
_CLOTHES = with_plurals(words("shirt tie bike"))
_AGES = words("baby toddler infant newborn preteen teen teenager adolescent child kid")
_ONE = ("a", "an", "one", "another")


def described_noun(sentence: Sentence, mention: GenderWord) -> int | None:
    """Where the word is an adjective, as in "a female surfer" or "women players", the noun that it describes."""
    kind, index, many = mention.entry.kind, mention.last, mention.entry.many
    if kind not in (Kind.SEX, Kind.PLAIN) or sentence[index] in BARE_POSSESSIVES or sentence.hyphen(index + 1):
        return None
    if sentence.hyphen(index - 1) and sentence[index - 2] in NUMBERS:  # "a one-man band"
        return None
    group, after = noun_group(sentence, index + 1), sentence[index + 1]
    people = [place for place in group if sentence[place] in ANY_PEOPLE or sentence[place] in LEXICON]
    if kind is Kind.SEX and not people:
        acts = len(group) == 1 and ends_in_s(after) and lead_of(sentence, mention.first) in _ONE
        return None if not group or many or acts or after in VERBS or after in ADJECTIVES else group[0]
    if not people or kind is Kind.SEX:
        return people[-1] if people else None
    listed = after in LEXICON or after in ADJECTIVES or after == "children"  # commas left out: "men women and kids"
    acts = many and (after in VERBS or not ends_in_s(sentence[people[-1]]))
    acts |= sentence[people[-1] + 1] in DETERMINERS or (ends_in_s(after) and lead_of(sentence, mention.first) in _ONE)
    return None if listed or acts else people[-1]


def drop_adjective(sentence: Sentence, mention: GenderWord, noun: int) -> None:
    index, word = mention.last, sentence[noun]
    if not (
        word in ANY_PEOPLE or word in LEXICON or word.removesuffix("s").endswith(("er", "or", "ist", "ian", "ant"))
    ):
        sentence.flag(index, "lost its first word, though it may not be a person", noun)
    if sentence.hyphen(index - 1) and sentence[index - 2] == "all":
        sentence.replace(index - 2, "single")
        sentence.replace(index, "gender")
    else:
        joined = sentence.hyphen(index - 1) or (sentence[index - 1] == "," and sentence[index - 2] in ADJECTIVES)
        hedged = sentence[index - 1] in HEDGES
        sentence.remove(index - (joined or hedged) - (hedged and sentence[index - 2] == ","), index)


def drop_adjective_pair(sentence: Sentence, left: GenderWord, right: GenderWord, noun: int) -> None:
    """Male and female skiers are skiers, and a male and a female skier are two."""
    sentence.remove(left.first, right.last)
    lead = phrase_start(sentence, left.first) - 1
    if sentence[left.last + 1] in ("and", "&") and sentence[noun] in PEOPLE and sentence[lead] in _ONE:
        sentence.replace(lead, "two")
        sentence.replace(noun, plural_of(sentence[noun]))


def is_plural(sentence: Sentence, mention: GenderWord) -> bool:
    """The number that the writer meant: "a women" is one person, and "two man" are two."""
    word, after = sentence[mention.last], sentence[mention.last + 1]
    start = phrase_start(sentence, mention.first)
    lead, further = sentence[start - 1], sentence[start - 2]
    if mention.entry.many:
        return lead not in _ONE or not word.endswith("men") or after in ("'", "'s")
    if word not in ("man", "woman", "gentleman", "policeman", "male", "female") or sentence.hyphen(mention.first - 1):
        return False
    if lead == "of":
        return further in ("group", "couple", "bunch", "pair")
    measures = "year" in sentence.words[start : mention.first] or further in (
        "a",
        "an",
        "number",
        "or",
    )  # a two man tent
    return lead in (*NUMBERS[2:], "several", "many", "2", "3", "4") and not measures


def rewrite_noun(sentence: Sentence, mention: GenderWord) -> None:
    index, custom = mention.last, mention.entry.kind is Kind.USER
    if not custom and (_rewrite_label(sentence, mention) or _rewrite_with_age(sentence, mention)):
        return
    new = mention.entry.neutral if custom else _neutral_noun(sentence, mention)
    if mention.first < index and sentence.written(index).istitle() and sentence.written(mention.first).istitle():
        new = sentence.capitalized(new, every_word=True)
    sentence.remove(mention.first + 1, index)
    sentence.replace(mention.first, new)
    mend_possessive(sentence, index, new)
    if not custom:
        flag_noun(sentence, mention)


def _neutral_noun(sentence: Sentence, mention: GenderWord) -> str:
    entry, index = mention.entry, mention.last
    lead = lead_of(sentence, mention.first)
    if _lacks_apostrophe(sentence, mention):
        owned = sentence[index + 1]
        one = (lead in _ONE and owned not in _SPORTS) or not entry.many or (owned in _OWNED and not ends_in_s(owned))
        new = entry.singular if one else entry.plural
        return new + ("'" if new.endswith("s") else "'s")
    if sentence[index] in BARE_POSSESSIVES:
        return entry.singular if lead in _ONE or sentence[index + 1] in ("'", "'s") else entry.plural
    verb = sentence[index - (2 if sentence[index - 1] in ("all", "both", "also", "not", "mostly") else 1)]
    if entry.kind is Kind.SEX and verb in ("is", "was", "are", "were", "'s", "'re"):
        return entry.plural if verb in ("are", "were", "'re") else f"a {entry.singular}"
    if entry.singular == "newlywed" and lead in POSSESSIVES and not entry.many:
        return "spouse" if sentence[index - 1] == "new" else "new spouse"
    if entry.singular in ("sibling", "spouse", "relative") and lead not in POSSESSIVES and _has_one(sentence, mention):
        return "person"
    if sentence.words[index + 1 : index + 4] == ["of", "the", "match"]:
        return "player"
    if entry.singular == "person" and _beside_children(sentence, mention):
        return "adults"
    return entry.plural if is_plural(sentence, mention) else entry.singular


def _beside_children(sentence: Sentence, mention: GenderWord) -> bool:
    """In "women and children", "people" would take in the children."""
    after = mention.last + 1 + (sentence[mention.last + 1] == ",")
    before = phrase_start(sentence, mention.first) - 1
    neighbours = (sentence[after + 1] * (sentence[after] == "and"), sentence[before - 1] * (sentence[before] == "and"))
    return mention.entry.many and not {"children", "kids", "boys", "girls"}.isdisjoint(neighbours)


def _has_one(sentence: Sentence, mention: GenderWord) -> bool:
    """A brother and his sister are a person and their sibling."""
    later = (index for index in range(mention.last + 1, len(sentence)) if sentence[index] in LEXICON)
    return not mention.entry.many and any(
        LEXICON[sentence[index]].singular == mention.entry.singular and lead_of(sentence, index) in ("his", "her")
        for index in later
    )


def _lacks_apostrophe(sentence: Sentence, mention: GenderWord) -> bool:
    """As in "a womans hand" and "the boys face"."""
    word, after = sentence[mention.last], sentence[mention.last + 1]
    if not is_content(after) or is_gerund(after):
        return False
    if word in BARE_POSSESSIVES:
        return True
    if not (mention.entry.many and word.endswith("s")) or (is_verb(after) and after not in _OWNED):
        return False
    owned = after in _OWNED or (
        after in _SPORTS | {"bathroom", "restroom", "room"} and sentence[mention.first - 1] not in NUMBERS
    )
    owned &= sentence[mention.last + 2] not in DETERMINERS
    return owned or lead_of(sentence, mention.first) in ("a", "an")


def mend_possessive(sentence: Sentence, index: int, new: str) -> None:
    """Ladies' hats are people's hats, and a firemen's truck is a firefighters' truck."""
    mark, old = sentence[index + 1], sentence[index]
    if not sentence.joined(index + 1):
        return
    opened = any(word == "'" and not sentence.joined(i) for i, word in enumerate(sentence.words[:index]))
    if mark == "'" and old.endswith("s") and not new.endswith("s") and not opened:
        sentence.replace(index + 1, "'S" if sentence.written(index).isupper() else "'s")
    elif mark == "'s" and new.endswith("s"):
        sentence.replace(index + 1, "'")


def _rewrite_label(sentence: Sentence, mention: GenderWord) -> bool:
    """In "a men's restroom" and "a women's match" the word says whom a thing is for, which "people's" would not."""
    index = mention.last
    if not (mention.entry.many and mention.entry.singular == "person"):
        return False
    noun = index + (2 if sentence[index + 1] in ("'s", "'") else 1)
    thing = sentence[noun]
    if noun == index + 1 and sentence[index] not in (*BARE_POSSESSIVES, "ladies"):
        return False
    category = (
        sentence[mention.first - 1] in ("of", "for", "in", "with")
        and thing not in _OWNED - _CLOTHES
        and is_content(thing)
    )
    if not category and _FOR_ONE_GENDER.isdisjoint((thing, *words_of_group(sentence, noun))):
        named = is_content(thing) and not is_participle(thing) and not (is_verb(thing) and noun == index + 1)
        if not named or thing in _OWNED or lead_of(sentence, index) not in ("a", "an"):
            return False
    sentence.flag(index, "says whom a thing is for, and that was dropped", noun)
    sentence.remove(index, noun - 1)
    if thing in ("room", "rooms"):
        sentence.replace(noun, f"rest{thing}")
    return True


def age_noun(sentence: Sentence, mention: GenderWord) -> str | None:
    """The noun that says it all for "a baby girl", "teenage boys" or "an adult male"."""
    entry, age = mention.entry, sentence[mention.first - 1]
    young = entry.singular in ("child", "teenager")
    if entry.kind is Kind.KIN:
        return age if age == "twin" or (young and age in ("baby", "infant", "newborn", "toddler")) else None
    if entry.kind is Kind.ROLE or age in ("teenage", "teenaged"):
        return None if entry.kind is Kind.ROLE else "teenager"
    if age == "human" and entry.singular == "person":
        return age
    twins = age == "twin" and sentence[mention.first - 2] in _AGES
    return (
        age if twins or (age in _AGES and (young or entry.kind is Kind.SEX)) or (age == "adult" and not young) else None
    )


def _rewrite_with_age(sentence: Sentence, mention: GenderWord) -> bool:
    index, age = mention.first, age_noun(sentence, mention)
    if age is None or sentence.edited(index - 1):
        return False
    new = plural_of(age) if mention.entry.many else age
    sentence.replace(index - 1, new)
    sentence.remove(index)
    mend_possessive(sentence, index, new)
    return True
