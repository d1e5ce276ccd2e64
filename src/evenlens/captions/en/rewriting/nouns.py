"""Neutral nouns: number, possessives, gender words that only describe the next noun, and what to flag."""

from evenlens.text.document import OPAQUE, Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.document import may_be_writing
from evenlens.text.en.phrases import lead_of, noun_group, phrase_start
from evenlens.text.lexicon import GenderWord, Sort
from evenlens.text.names import cast_of

_AGES, _AFTER_A_NOUN, _PERSON, _RANKS, _YOUNG = g.lists("nouns", "ages after_a_noun person ranks young")
(_LINKING,) = g.lists("nouns", "linking")
_ONE = ("a", "an", "one", "another")


def described_noun(doc: Doc, mention: GenderWord) -> int | None:
    """Where the word is an adjective, as in "a female surfer" or "women players", the noun that it describes."""
    sort, index, many = mention.entry.sort, mention.last, mention.entry.many
    if sort not in (Sort.SEX, Sort.PLAIN) or doc[index] in g.BARE_POSSESSIVES or doc.hyphen(index + 1):
        return None
    if doc.hyphen(index - 1) and doc[index - 2] in g.NUMBERS:  # "a one-man band"
        return None
    group, after = noun_group(doc, index + 1), doc[index + 1]
    people = [place for place in group if doc[place] in g.ANY_PEOPLE or doc[place] in g.LEXICON]
    if sort is Sort.SEX and not people:
        if not many and g.ends_in_s(after) and after in g.OWNED and lead_of(doc, mention.first) not in (*_ONE, "the"):
            return index + 1  # "two male faces"
        acts = len(group) == 1 and g.ends_in_s(after) and lead_of(doc, mention.first) in _ONE
        return None if not group or many or acts or after in g.VERBS or after in g.ADJECTIVES else group[0]
    if not people or sort is Sort.SEX:
        return people[-1] if people else None
    listed = after in g.LEXICON or after in g.ADJECTIVES or after == "children"  # commas left out: "men women and kids"
    acts = many and (after in g.VERBS or not g.ends_in_s(doc[people[-1]]))
    acts |= doc[people[-1] + 1] in g.DETERMINERS or (g.ends_in_s(after) and lead_of(doc, mention.first) in _ONE)
    return None if listed or acts else people[-1]


def drop_adjective(doc: Doc, mention: GenderWord, noun: int) -> None:
    index, word = mention.last, doc[noun]
    if not (
        word in g.ANY_PEOPLE or word in g.LEXICON or word.removesuffix("s").endswith(("er", "or", "ist", "ian", "ant"))
    ):
        doc.flag(index, "lost its first word, though it may not be a person", noun)
    if doc.hyphen(index - 1) and doc[index - 2] == "all":
        doc.replace(index - 2, "single")
        doc.replace(index, "gender")
    else:
        joined = doc.hyphen(index - 1) or (doc[index - 1] == "," and doc[index - 2] in g.ADJECTIVES)
        hedged = doc[index - 1] in g.HEDGES
        doc.remove(index - (joined or hedged) - (hedged and doc[index - 2] == ","), index)


def drop_adjective_pair(doc: Doc, left: GenderWord, right: GenderWord, noun: int) -> None:
    """Male and female skiers are skiers, and a male and a female skier are two."""
    doc.remove(left.first, right.last)
    lead = phrase_start(doc, left.first) - 1
    if doc[left.last + 1] in ("and", "&") and doc[noun] in g.PEOPLE and doc[lead] in _ONE:
        doc.replace(lead, "two")
        doc.replace(noun, g.plural_of(doc[noun]))


def is_plural(doc: Doc, mention: GenderWord) -> bool:
    """The number that the writer meant: "a women" is one person, and "two man" are two."""
    word, after = doc[mention.last], doc[mention.last + 1]
    start = phrase_start(doc, mention.first)
    lead, further = doc[start - 1], doc[start - 2]
    if mention.entry.many:
        return lead not in _ONE or not word.endswith("men") or after in ("'", "'s")
    if word not in ("man", "woman", "gentleman", "policeman", "male", "female") or doc.hyphen(mention.first - 1):
        return False
    if lead == "of":
        return further in ("group", "couple", "bunch", "pair")
    measures = "year" in doc.words[start : mention.first] or further in ("a", "an", "number", "or")  # a two man tent
    return lead in (*g.NUMBERS[2:], "several", "many", "2", "3", "4") and not measures


def rewrite_noun(doc: Doc, mention: GenderWord) -> None:
    index, custom = mention.last, mention.entry.sort is Sort.USER
    if not custom and _rewrite_with_age(doc, mention):
        return
    new = mention.entry.neutral if custom else _neutral_noun(doc, mention)
    if mention.first < index and doc.written(index).istitle() and doc.written(mention.first).istitle():
        new = doc.capitalized(new, every_word=True)
    doc.remove(mention.first + 1, index)
    doc.replace(mention.first, new)
    mend_possessive(doc, index, new)
    if not custom:
        flag_noun(doc, mention)


def _neutral_noun(doc: Doc, mention: GenderWord) -> str:
    entry, index = mention.entry, mention.last
    lead = lead_of(doc, mention.first)
    if _lacks_apostrophe(doc, mention):
        owned = doc[index + 1]
        one = lead in _ONE or not entry.many or (owned in g.OWNED and not g.ends_in_s(owned))
        new = entry.singular if one else entry.plural
        return new + ("'" if new.endswith("s") else "'s")
    if doc[index] in g.BARE_POSSESSIVES:
        return entry.singular if lead in _ONE or doc[index + 1] in ("'", "'s") else entry.plural
    verb = doc[index - (2 if doc[index - 1] in ("all", "both", "also", "not", "mostly") else 1)]
    if entry.sort is Sort.SEX and verb in ("is", "was", "are", "were", "'s", "'re"):
        return entry.plural if verb in ("are", "were", "'re") else f"a {entry.singular}"
    if entry.singular == "newlywed" and lead in g.POSSESSIVES and not entry.many:
        return "spouse" if doc[index - 1] == "new" else "new spouse"
    if entry.singular in ("sibling", "spouse", "relative") and lead not in g.POSSESSIVES and _has_one(doc, mention):
        return "person"
    if doc.words[index + 1 : index + 4] == ["of", "the", "match"]:
        return "player"
    if entry.singular == "person" and _beside_children(doc, mention):
        return "adults"
    return entry.plural if is_plural(doc, mention) else entry.singular


def _beside_children(doc: Doc, mention: GenderWord) -> bool:
    """In "women and children", "people" would take in the children."""
    after = mention.last + 1 + (doc[mention.last + 1] == ",")
    before = phrase_start(doc, mention.first) - 1
    neighbours = (doc[after + 1] * (doc[after] == "and"), doc[before - 1] * (doc[before] == "and"))
    return mention.entry.many and not {"children", "kids", "boys", "girls"}.isdisjoint(neighbours)


def _has_one(doc: Doc, mention: GenderWord) -> bool:
    """A brother and his sister are a person and their sibling."""
    later = (index for index in range(mention.last + 1, len(doc)) if doc[index] in g.LEXICON)
    same = (index for index in later if g.LEXICON[doc[index]].singular == mention.entry.singular)
    return not mention.entry.many and any(lead_of(doc, index) in ("his", "her") for index in same)


def _lacks_apostrophe(doc: Doc, mention: GenderWord) -> bool:
    """As in "a womans hand" and "the boys face"."""
    word, after = doc[mention.last], doc[mention.last + 1]
    if not g.is_content(after) or g.is_gerund(after):
        return False
    if word in g.BARE_POSSESSIVES:
        return True
    if not (mention.entry.many and word.endswith("s")) or (g.is_verb(after) and after not in g.OWNED):
        return False
    owned = after in g.OWNED and doc[mention.last + 2] not in g.DETERMINERS
    return owned or lead_of(doc, mention.first) in ("a", "an")


def mend_possessive(doc: Doc, index: int, new: str) -> None:
    """Ladies' hats are people's hats, and a firemen's truck is a firefighters' truck."""
    mark, old = doc[index + 1], doc[index]
    if not doc.joined(index + 1):
        return
    opened = any(word == "'" and not doc.joined(i) for i, word in enumerate(doc.words[:index]))
    if mark == "'" and old.endswith("s") and not new.endswith("s") and not opened:
        doc.replace(index + 1, "'S" if doc.written(index).isupper() else "'s")
    elif mark == "'s" and new.endswith("s"):
        doc.replace(index + 1, "'")


def age_noun(doc: Doc, mention: GenderWord) -> str | None:
    """The noun that says it all for "a baby girl", "teenage boys" or "an adult male"."""
    entry, age = mention.entry, doc[mention.first - 1]
    young = entry.singular in ("child", "teenager")
    if entry.sort is Sort.KIN:
        return age if age == "twin" or (young and age in ("baby", "infant", "newborn", "toddler")) else None
    if entry.sort is Sort.ROLE or age in ("teenage", "teenaged"):
        return None if entry.sort is Sort.ROLE else "teenager"
    if age == "human" and entry.singular == "person":
        return age
    twins = age == "twin" and doc[mention.first - 2] in _AGES
    says_all = twins or (age in _AGES and (young or entry.sort is Sort.SEX)) or (age == "adult" and not young)
    return age if says_all else None


def _rewrite_with_age(doc: Doc, mention: GenderWord) -> bool:
    index, age = mention.first, age_noun(doc, mention)
    if age is None or doc.edited(index - 1):
        return False
    new = g.plural_of(age) if mention.entry.many else age
    doc.replace(index - 1, new)
    doc.remove(index)
    mend_possessive(doc, index, new)
    return True


def flag_noun(doc: Doc, mention: GenderWord) -> None:
    index, before, entry = mention.last, doc[mention.first - 1], mention.entry
    earlier = doc.words[max(index - 5, doc.around(index).start) : index - 1]
    hedged = not g.HEDGES.isdisjoint(earlier) or (earlier[-1:] == ["like"] and not _LINKING.isdisjoint(earlier))
    predicate = before in _LINKING or before in g.HEDGES or (before == ":" and not g.is_content(doc[index + 1]))
    predicate &= before != "as" or not g.is_verb(doc[index + 1])
    predicate |= before in ("mostly", "mainly", "predominantly")
    predicate |= before in ("all", "both") and earlier[-1:] == [","]
    predicate |= before == "a" and (
        earlier[-2:] in (["those", "of"], ["that", "of"], ["it", "'s"], ["it", "is"], ["to", "be"])
        or (earlier[-1:] == ["is"] and not _PERSON.isdisjoint(earlier[-2:]))
    )
    if lead_of(doc, mention.first) not in g.DETERMINERS - {"my", "your"} and may_be_writing(doc, index):
        doc.flag(index, "may be part of writing in the picture")
    elif doc.written(index).istitle() and not doc.titled(doc.around(index)) and _before_capitals(doc, index):
        doc.flag(index, "may be part of a name or a title")
    elif entry.singular == "person" and ((hedged and before in ("a", "or", *g.NUMBERS)) or predicate):
        doc.flag(index, "may be a guess at gender, which now says nothing")
    elif entry.singular == "little one" or (hedged and before == "a" and not _YOUNG.isdisjoint(doc.words[:index])):
        doc.flag(mention.first, "may have gained or lost something about age", index)
    elif before == "good" and entry.singular == "child":
        doc.flag(index - 1, "may be said of an animal", index)
    elif entry.singular == "monarch" and before in ("his", "her", "their"):
        doc.flag(index, "may be a chess piece or a card")
    elif entry.singular in _RANKS and (lead_of(doc, index) in ("the", "this") or cast_of(doc).names):
        doc.flag(index, "may be a title, and so a known fact")
    elif cast_of(doc).may_name(entry.gender) or (entry.many and before == "the" and cast_of(doc).names):
        doc.flag(index, "may be someone whom the text names")
    elif entry.sort is Sort.KIN and cast_of(doc).names:
        doc.flag(index, "may be kin of someone whom the text names")
    elif index in doc.capitals and not doc.opens(mention.first) and not doc.shouted(index) and len(doc.capitals) > 2:
        doc.flag(index, "may be part of a name or a title")
    elif entry.sort is Sort.ROLE and doc[index + 1] == "'s" and before in ("a", "an") and doc[index + 2] not in g.OWNED:
        doc.flag(index, "may name a kind of thing", index + 1)
    elif "style of" in " ".join(earlier):
        doc.flag(index, "may name a style")
    elif _may_be_a_compound(doc, mention):
        doc.flag(index, "may be a set phrase that means no person", index + 1 + doc.hyphen(index + 1))


def _before_capitals(doc: Doc, index: int) -> bool:
    following = range(index + 1, min(index + 4, doc.around(index).stop))
    return any(
        doc.written(i).istitle() and not (doc.written(i + 1).islower() and g.is_content(doc[i + 1])) for i in following
    )


def _may_be_a_compound(doc: Doc, mention: GenderWord) -> bool:
    after = doc[mention.last + 1]
    if doc.hyphen(mention.last + 1):
        return doc[mention.last + 2] not in g.LEXICON and doc[mention.last + 2] not in ("in", "to", "and")
    known = g.is_verb(after) or after in g.ANY_VERBS or after in g.ADJECTIVES or after in g.NUMBERS
    acts = g.ends_in_s(after) and (mention.entry.sort is Sort.PLAIN or lead_of(doc, mention.first) != "the")
    plain = mention.entry.many or known or acts or after in _AFTER_A_NOUN
    return g.is_content(after) and after != OPAQUE and not plain
