"""Gendered words that speak of no one: names, titles of works, set phrases, verbs, and sorts of things."""

from itertools import accumulate

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.document import BEARS_TEXT
from evenlens.text.en.phrases import lead_of, phrase_start, words_of_group
from evenlens.text.lexicon import GenderWord, Sort, read

_STYLES, _OF_PEOPLE, _LINKS, _NOT_ROYAL = g.lists("no_one", "styles of_people links not_royal")
_OBJECT_STARTS, _PLUGS, _SIGNALS, _ALSO_VERBS = g.lists("no_one", "object_starts plugs signals also_verbs")
_DESCRIBES = g.ADJECTIVES | g.FUNCTION_WORDS | frozenset(g.NUMBERS)
_NAMELESS = g.ANY_PEOPLE | _DESCRIBES | g.ANY_VERBS | g.words("tennis baseball soccer")
_THINGS = g.with_plurals(g.THINGS).union(g.OBJECTS)
_HUMAN = g.ANY_PEOPLE - {"adult", "adults"} | g.LEXICON.keys() - {"male", "female"} | g.words("nude torso silhouette")
_SEEMING = g.HEDGES | g.words("be looks")
_SORTS, _GOODS = {*g.LEXICON, *g.BARE_POSSESSIVES, "children"}, _THINGS | g.WORN
_WORKS = BEARS_TEXT.union(*g.lists("no_one", "works", plural=True))
_REACH = 7  # tokens


def is_no_one(doc: Doc, mention: GenderWord) -> bool:
    index = mention.last
    paired = doc[index - 1] == "and" and doc[index - 2] in g.LEXICON and doc[index + 1] in g.ANY_VERBS
    if paired and doc.written(index).islower():
        return False  # "the king and queen wave"
    if mention.first == index and in_set_phrase(doc, index):
        return True
    if doc.written(index).istitle() and _is_name(doc, mention):
        return True
    if mention.entry.sort is Sort.PRONOUN:
        return doc.hyphen(index + 1) and doc[index] in ("he", "she")
    if mention.entry.sort is Sort.SEX:
        return _is_a_creature(doc, mention)
    return _is_a_verb(doc, index) or _describes_a_thing(doc, mention) or _says_whom_it_is_for(doc, mention)


def _says_whom_it_is_for(doc: Doc, mention: GenderWord) -> bool:
    """As in "women's shirts", "the men's final", "a nun's habit" and "shoes for boys"."""
    index, entry, lead = mention.last, mention.entry, lead_of(doc, mention.first)
    marked = doc[index + 1] in ("'s", "'") and doc.joined(index + 1)
    noun = index + 1 + marked
    if not (entry.many or marked or entry.sort is Sort.KIN or doc[index] in g.BARE_POSSESSIVES):
        return False
    if doc[noun] in ("and", "&", "or", "/") and doc[noun + 1] in _SORTS:
        marked |= doc[noun + 2] in ("'s", "'")
        noun += 2 + (doc[noun + 2] in ("'s", "'"))
    thing, group = doc[noun], words_of_group(doc, noun)
    if entry.sort is Sort.KIN:
        return doc[mention.first - 1] == "its"
    if not entry.many and doc[index] not in ("mens", "womens"):
        bare = doc.opens(mention.first) or (entry.sort is Sort.ROLE and lead not in g.DETERMINERS)
        return marked and bare and (thing in ("habit", "costume") or (thing in g.WORN and "size" in doc.words))
    counted = lead in (*g.NUMBERS[2:], "both", "these", "those", "several")
    if entry.sort is not Sort.PLAIN or thing in g.OUTINGS or counted:
        return False
    if not marked and doc[index] not in ("mens", "womens"):
        named = thing in g.CATEGORIES or (doc[index] == "ladies" and thing in ("tresses", *g.WORN))
        meant = doc[index - 1] == "for" and not (
            g.is_verb(doc[index - 2]) or g.is_verb(thing) or thing in ("to", "who")
        )
        return (
            (named and doc[noun + 1] not in g.DETERMINERS) or thing == "only" or (meant and thing not in ("in", "with"))
        )
    owned = not g.OWNED.difference(g.WORN, ("bike", "bikes")).isdisjoint(group[-1:] or [thing])
    sorted_by = not g.CATEGORIES.isdisjoint(group or [thing]) or noun in doc.capitals or not thing.isalpha()
    owned |= lead == "the" and not (sorted_by or thing in g.NUMBERS)
    return not owned and (g.is_content(thing) or thing in g.NUMBERS or doc.opens(mention.first))


def _is_a_creature(doc: Doc, mention: GenderWord) -> bool:
    """Whether "male" or "female" is said of an animal, a plant or a thing. The names of species are an open set."""
    index, end = mention.last, mention.last + 1
    if doc[end + doc.hyphen(end)] in ("presenting", "looking", "appearing") or doc[index - 1] in _SEEMING:
        return False
    while end < index + 5 and (g.is_content(doc[end]) or doc.hyphen(end)) and not g.is_finite(doc[end]):
        if g.is_gerund(doc[end]) or (g.is_participle(doc[end]) and not g.is_content(doc[end + 1])):
            break
        end += 1
    group, words = doc.words[index + 1 : end], set(doc.words)
    if any(word in _HUMAN for word in group) or doc[index + 1] == "focus":
        return False
    if not g.ANY_ANIMALS.isdisjoint(group) and not (mention.entry.many or g.ends_in_s(group[0])):
        return group[-1] in g.ANY_ANIMALS or not group[-1].endswith(("er", "ers"))
    worn = not (g.WORN.isdisjoint(words) and _OF_PEOPLE.isdisjoint(words))
    if not worn and (not g.OF_BEASTS.isdisjoint(words) or (group and group[-1] in _GOODS and group[-1] != "statue")):
        return True
    others = words.difference(("male", "female", "males", "females", "adult", "adults"))
    shown = any(word in _HUMAN or word in g.OBJECTS or word in g.PRONOUNS for word in others)
    alone = not group or g.ends_in_s(group[0])
    if worn or (shown and alone) or not g.ANY_ANIMALS.isdisjoint(words):
        return False
    if alone and any(map(g.is_verb, others)):
        doc.flag(index, "is taken for a person, but may be an animal")
        return False
    if group and group[-1].removesuffix("s").endswith(("er", "or", "ist", "ian", "ant")):
        return False
    doc.flag(index, "is kept, since it may be said of no person", end - 1)
    return True


def _is_a_verb(doc: Doc, index: int) -> bool:
    """As in "to man the boat" and "a cat grooms itself"."""
    word, before, after = doc[index], doc[index - 1], doc[index + 1]
    if word in ("man", "mans") and after in ("a", "an", "the", "their", "his", "her"):
        subject = before in ("who", "they", "men", "women", "people") or (before in g.ANY_PEOPLE and before[-1] == "s")
        return word == "mans" or subject or (before == "to" and doc[index - 2] not in ("next", "close"))
    if word not in ("groom", "grooms") or index == 0 or after == "'s" or after in g.AUXILIARIES:
        return False
    if before in g.DETERMINERS or before in g.ADJECTIVES or before in g.NUMBERS or before in g.PLACES - {"to"}:
        return False
    return {"bride", "brides", "newlywed", "wedding", "married"}.isdisjoint(doc.words)


def _describes_a_thing(doc: Doc, mention: GenderWord) -> bool:
    """As in "man-sized" and "a cowboy hat"."""
    index = mention.last
    hyphen = doc.hyphen(index + 1)
    after = doc[index + 1 + hyphen]
    if hyphen and (after in ("like", "size", "style", "eating") or g.is_participle(after)):
        return True
    if (doc[index] not in _STYLES and doc[mention.first] != "cow") or mention.entry.many:
        return False
    if not g.is_content(after) or after in g.LEXICON or after in g.ANY_PEOPLE:
        return False
    if g.ends_in_s(after) and doc[phrase_start(doc, mention.first) - 1] in ("a", "an", "one"):
        return False
    return after in ("dresses", "themed", "styled") or not (g.is_verb(after) or after in g.VERBS)


def _is_name(doc: Doc, mention: GenderWord) -> bool:
    """Whether the word's capital makes it part of a name or a title: "Lady Gaga", "Little Women"."""
    index, around = mention.last, doc.around(mention.last)
    if doc.written(index + 1) in ("Scout", "Scouts", "Guides") or _follows_title(doc, index):
        return True
    if doc.titled(around) or (mention.entry.sort is Sort.SEX and (doc.opens(index) or not _capital(doc, index + 1))):
        return False
    run = _capitalised_run(doc, mention)
    others = [i for i in run if _capital(doc, i) and not mention.first <= i <= index and not doc.opens(i)]
    if mention.entry.sort is Sort.PRONOUN:
        if doc.opens(index):  # "She Wolf plays", but not "His Nikon lies"
            return len(others) > 1 and all(doc[i] in _NAMELESS for i in others)
        return bool(others) or (
            doc[index - 1].isalpha() and not g.is_content(doc[index + 1]) and _has_work(doc, around)
        )
    if doc.opens(mention.first):
        return _opens_a_name(doc, index, others)
    lead = phrase_start(doc, mention.first) - 1
    if doc[lead] in ("and", ",") and doc[lead - 1] in g.LEXICON and doc.opens(lead - 1) and not others:
        return False
    counted = not {doc[lead - step] for step in range(3)}.isdisjoint(g.NUMBERS) or doc[lead] in ("a", "an", "another")
    counted &= lead not in others or doc[lead] not in g.NUMBERS  # "at Five Guys"
    before_noun = g.is_content(doc[index + 2]) and not (g.is_verb(doc[index + 1]) or g.is_verb(doc[index + 2]))
    if index + 1 in others and index + 2 not in others and before_noun:
        return True  # "a Lady Grey teapot"
    described = all(_describes_people(doc, i) for i in others)
    if described and (doc[index + 1] not in _WORKS) and (counted or (doc.opens(lead) and len(others) < 2)):
        return False  # a stray capital: "a Man rides", "an Asian Woman"
    if counted and lead == around.start and not _capital(doc, index + 1) and lead + 1 == mention.first:
        return False
    if not others and not (doc.opens(index - 1) and _capital(doc, index - 1)):
        determined = doc[lead] in g.DETERMINERS or doc[lead] == "and" or g.is_gerund(doc[index + 1])
        if determined and not _has_work(doc, around) and doc[index] not in ("guy", "queens", "prince"):
            return False
        doc.flag(index, "is kept as a name, because of its capital")
    elif not others:  # "Burger King", but not "Young Man"
        named = not _describes_people(doc, index - 1) or _has_work(doc, around)
        if named and mention.entry.sort is Sort.PLAIN:
            doc.flag(index - 1, "is kept as a name, because of its capitals", index)
        return named
    return True


def _follows_title(doc: Doc, index: int) -> bool:
    before = index - 1 - (doc[index - 1] == ".")
    return (doc[before] in g.TITLES or doc[before] == "dr") and _capital(doc, before)


def _capital(doc: Doc, index: int) -> bool:
    return doc.written(index)[:1].isupper()


def _has_work(doc: Doc, around: range) -> bool:
    return any(doc[index] in _WORKS for index in around)


def _describes_people(doc: Doc, index: int) -> bool:
    word = doc[index]
    return word in _NAMELESS or word in g.LEXICON or g.is_verb(word) or word.endswith(("ian", "can", "ish", "ese"))


def _capitalised_run(doc: Doc, mention: GenderWord) -> range:
    """The capitalised words around this one, with the small words that link them."""
    ends = []
    for edge, step in ((mention.first, -1), (mention.last, 1)):
        index = edge + step
        while abs(index - edge) <= 3 and (_capital(doc, index) or doc[index] in _LINKS):
            edge = index if _capital(doc, index) else edge
            index += step
        ends.append(edge)
    return range(ends[0], ends[1] + 1)


def _opens_a_name(doc: Doc, index: int, others: list[int]) -> bool:
    """Here the word's capital says nothing, so those after it decide: "King Charles", but not "Man in Paris"."""
    after = index + (2 if doc[index + 1] in ("'s", "'", "-") else 1)
    if len(others) > 1 and (doc[after] == "who" or (doc[after] == "and" and doc[after + 1] in g.LEXICON)):
        return True  # "Girls Who Code", "Boys and Girls Club"
    if after in others and doc[after] not in g.LEXICON:
        return (doc[after] not in _NAMELESS and not g.is_verb(doc[after])) or (
            g.is_finite(doc[after + 1]) and doc[after] not in g.ANY_PEOPLE
        )
    if doc[index] in _STYLES and doc[after] == "of":
        return after + 1 in others
    if others and g.LEXICON.get(doc[index], g.LEXICON["man"]).many and doc[others[-1] + 1] in g.VERBS_IN_S:
        return True  # "Men in Black plays" is one thing
    if others and doc[index + 1] == "and" and doc[others[-1] + 1] in g.VERBS_IN_S:
        return True  # so is "Lady and the Tramp"
    following = doc[others[-1] + 1] if len(others) > 1 else ""  # "Girl with a Pearl Earring hangs in a gallery"
    if following in ("by", "hangs") or (g.is_finite(following) and _has_work(doc, doc.around(index))):
        doc.flag(index, "is kept as a title", others[-1])
        return True
    return False


def _phrases() -> dict[str, tuple[set[str], set[str]]]:
    found: dict[str, tuple[set[str], set[str]]] = {}
    for entry in read("en/people")["words"]["set_phrases"].split(";"):
        names, before, after = (part.split() for part in entry.split("|"))
        for name in (*names, *map(g.plural_of, names)):
            leading, following = found.setdefault(name, (set(), set()))
            leading.update(before)
            following.update(after, map(g.plural_of, after) if name in names else ())
    return found


_PHRASES = _phrases()


def in_set_phrase(doc: Doc, index: int) -> bool:
    word = doc[index]
    if word in ("king", "kings", "queen", "queens") and _is_a_piece(doc, index):
        return True
    if word not in _PHRASES:
        return False
    before = [w for w in doc.words[max(index - 4, 0) : index] if w != "-"]
    after = [w for w in doc.words[index + 1 : index + _REACH] if w != "-"]
    leading, following = _PHRASES[word]
    if _only_looks_like_one(doc, index):
        return False
    led = not leading.isdisjoint(accumulate(before[::-1], "{1}_{0}".format))
    if led or not following.isdisjoint(accumulate(after, "{}_{}".format)):
        return True
    return _by_context(doc, index, before, after)


def _is_a_piece(doc: Doc, index: int) -> bool:
    coloured = doc[index - 1] in ("black", "white") and doc.written(index - 1).islower()
    return coloured or not _NOT_ROYAL.isdisjoint(doc.words) or ("board" in doc.words)


def _only_looks_like_one(doc: Doc, index: int) -> bool:
    """As in "the man powers through" and "an American girl smiles"."""
    word, before, after = doc[index], doc[index - 1], doc[index + 1]
    if before in ("red", "green") and word in ("man", "men"):
        return _SIGNALS.isdisjoint(doc.words)
    if before == "american":
        return not after.startswith("doll") and not doc.written(index).istitle()
    if after in ("city", "united") and word != "sister":
        return not doc.written(index + 1).istitle()
    if not g.ends_in_s(after) or g.without_s(after) not in _PHRASES[word][1] or before in _PHRASES[word][0]:
        return False
    acts = lead_of(doc, index) in ("a", "an", "one") or doc[index + 2] in _OBJECT_STARTS - {"with"}
    return acts or (after in _ALSO_VERBS and word in ("man", "male", "female"))


def _by_context(doc: Doc, index: int, before: list[str], after: list[str]) -> bool:
    word, following = doc[index], (*after, "", "", "")
    if word == "man":
        if before[-1:] in (["old"], ["dead"]) and following[0] == "'s" and following[1] in ("beard", "fingers"):
            return before[-2:-1] not in (["an"], ["the"], ["a"])
        made = following[0] == "made" and following[1] not in (*_OBJECT_STARTS - {"up"}, "it", "of", "from", "out")
        iron = before[-1:] == ["iron"] and not following[0].endswith(("s", "ing"))
        return made or iron or before[-2:] == ["man", "to"] or following[0] == "winter"
    if word in ("male", "female", "males", "females"):  # "a male to female USB adapter"
        near = after[2:4] if following[0] in ("to", "and", "or", "/") and following[1].endswith("male") else after[1:2]
        return not (following[0] in _OBJECT_STARTS or _PLUGS.isdisjoint(near) or following[0].endswith(("s", "ing")))
    return word in ("mummy", "mummies") and before[-1:] in (["a"], ["two"]) and following[0] != "and"
