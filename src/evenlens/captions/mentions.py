"""Which gendered words of a caption speak of a person, and not of an animal, a name or a thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evenlens.captions.english import (
    ADJECTIVES,
    ANY_ANIMALS,
    ANY_PEOPLE,
    DETERMINERS,
    FUNCTION_WORDS,
    NOUN_VERBS,
    NUMBERS,
    PLACES,
    POSSESSIVES,
    PREPOSITIONS,
    VERBS,
    is_content,
    is_gerund,
    is_participle,
    is_verb,
    with_plurals,
    words,
)
from evenlens.captions.lexicon import BARE_POSSESSIVES, LEXICON, Entry, Gender, Kind, Lexicon
from evenlens.captions.sentence import Sentence

# Set phrases in which the gendered word is no person, matched on lower-case words with hyphens as spaces.
_SET_PHRASES = re.compile(
    r"""\b(?: (?:snow|gingerbread|ginger\ bread|spider|pac|super|x|mega|michelin|burning|aqua|lego)\ m[ae]n
    | (?:iron|ant|he)\ man(?!\ \w+(?:s|ing)\b) | bat\ man | (?:wonder|cat|snow)\ woman | isle\ of\ man | man\ (?:o|of)\ war
    | man\ (?:holes?|caves?|buns?|made(?!\ (?:an?|the|his|her|their|some|it|of|from|out)\b)) | no\ man\ 's\ land
    | lady\ (?:bugs?|birds?|fingers?|slippers?|gaga|liberty) | game\ boys? | po\ (?:'\ )?boys? | la\ z\ boy
    | (?:lazy|poor)\ boy\ (?:chair|recliner|sandwich)\w* | guy\ (?:wires?|ropes?|lines?|fawkes) | daddy\ long\ ?legs
    | (?:burger|lion|drag|dairy|smoothie)\ (?:king|queen) | (?:king|queen)\ of\ (?:hearts|spades|clubs|diamonds)
    | (?:king|queen)\ (?:or|and)\ (?:king|queen)\ (?:size|bed)\w* | (?:king|queen)\ size\w* | mother\ (?:nature|earth)
    | mother\ of\ pearl | mother\ boards? | (?:mother|father)s?\ (?:'s?\ )?day | father\ christmas | granny\ smiths?
    | black\ widows? | uncle\ sam | sister\ (?:city|cities|ships?) | (?:egyptian|wrapped)\ mumm(?:y|ies)
    | (?:fe)?male\ (?:(?:to|and|or)\ (?:fe)?male\ )?(?:\w+\ )?(?:connector|plug|socket|adapter|cable|jack|flower|plant)s?
    )\b""",
    re.VERBOSE,
)
_YOUNG = with_plurals(words("cub calf foal lamb chick duckling gosling piglet pup colt"))
_ANIMALS_OWN = _YOUNG | with_plurals(
    words("antler beak claw feather fur hind hoof hooves horn kennel mane muzzle nest owner paw snout tail trunk tusk")
)
_SPEAKS_OF_A_DOG = words("hot corn chili")
_WRITTEN_ON = words("reads reading read labeled labelled titled marked word words written called named")
_BEARS_TEXT = with_plurals(words("sign shirt poster banner cake mug book label sticker billboard door card that which"))
_DESCRIBES_A_NAME = ADJECTIVES | FUNCTION_WORDS | frozenset(NUMBERS)
_NAMELESS = ANY_PEOPLE | ADJECTIVES | FUNCTION_WORDS | VERBS | NOUN_VERBS | words("tennis baseball soccer")


@dataclass(frozen=True)
class Mention:
    """Tokens `first` to `last` are one gendered word: two tokens in "police man"."""

    first: int
    last: int
    entry: Entry


def gender_words(text: str) -> list[tuple[str, Gender]]:
    """Each word of the text that gives a person's gender, in lower case."""
    if not may_be_gendered(text, LEXICON):
        return []
    sentence = Sentence(text)
    return [(sentence[m.last], m.entry.gender) for m in find_mentions(sentence, LEXICON) if m.entry.gender]


def genders_named(text: str) -> frozenset[Gender]:
    """The genders that a caption's nouns give its people or, where they give none, its pronouns."""
    found = gender_words(text)
    nouns = {gender for word, gender in found if word not in LEXICON or LEXICON[word].kind is not Kind.PRONOUN}
    return frozenset(nouns or {gender for _, gender in found})


def may_be_gendered(text: str, lexicon: Lexicon) -> bool:
    found = re.findall(r"\w+", text.lower())
    return lexicon is not LEXICON or not (
        LEXICON.keys().isdisjoint(found) and BARE_POSSESSIVES.keys().isdisjoint(found)
    )


def find_mentions(sentence: Sentence, lexicon: Lexicon) -> list[Mention]:
    listed = list(_listed(sentence, lexicon))
    spared = _in_set_phrases(sentence) | _in_writing(sentence)
    candidates = [m for m in listed if m.entry.kind is Kind.USER or not (m.last in spared or _is_no_one(sentence, m))]
    animal = next((i for i in range(len(sentence)) if _is_animal(sentence, i)), None)
    if animal is None:
        return candidates
    person = next((i for i, word in enumerate(sentence.words) if _is_person(sentence, i, word)), len(sentence))
    mentions = []
    for mention in candidates:
        animals_only = animal < mention.first <= person
        if mention.entry.kind is Kind.PRONOUN:
            if not _animals_pronoun(sentence, mention.last, animals_only):
                mentions.append(mention)
        elif mention.entry.kind is Kind.USER or not _animals_noun(sentence, mention, animals_only):
            mentions.append(mention)
            person = min(person, mention.first)
    return mentions


def noun_group(sentence: Sentence, start: int) -> range:
    """The run of nouns and adjectives that begins at `start`, up to the first verb."""
    end = start
    while end - start < 8 and (sentence.hyphen(end) or _continues_group(sentence, end)):
        end += 1
    return range(start, end)


def _continues_group(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if sentence.hyphen(index - 1) or sentence.hyphen(index + 1):
        return word.isalnum()
    if word in ("surfing", "skiing", "swimming", "diving", "riding", "skating", "running", "dancing", "boxing"):
        return sentence[index + 1] in ("instructor", "coach", "team", "champion", "partner", "star", "teacher")
    return is_content(word) and not is_verb(word)


def _listed(sentence: Sentence, lexicon: Lexicon) -> Iterator[Mention]:
    phrases = (
        [(Sentence(key).words, entry) for key, entry in lexicon.items() if entry.kind is Kind.USER]
        if (lexicon is not LEXICON)
        else []
    )
    phrases.sort(key=lambda phrase: -len(phrase[0]))
    free = 0
    for index, word in enumerate(sentence.words):
        if index < free:
            continue
        if own := next((p for p in phrases if sentence.words[index : index + len(p[0])] == p[0]), None):
            free = index + len(own[0])
            yield Mention(index, free - 1, own[1])
        elif entry := lexicon.get(BARE_POSSESSIVES.get(word, word)):
            first = index - (2 if sentence.hyphen(index - 1) else 1)
            whole = lexicon.get(sentence[first] + word) if sentence[first] in _FIRST_HALVES and first >= free else None
            free = index + 1
            yield Mention(first, index, whole) if whole else Mention(index, index, entry)


_FIRST_HALVES = words("police fire mail fisher camera base cow grand gentle sales weather stunt sports bats handy bat")


def _in_set_phrases(sentence: Sentence) -> set[int]:
    places = [index for index, word in enumerate(sentence.words) if word != "-"]
    line = " ".join(sentence[index] for index in places)
    spared: set[int] = set()
    for match in _SET_PHRASES.finditer(line):
        first = line.count(" ", 0, match.start())
        spared.update(places[first : first + match[0].count(" ") + 1])
    return spared


def _in_writing(sentence: Sentence) -> set[int]:
    """Quoted words on a sign or a shirt: changing them would misreport the picture."""
    marks = [index for index, word in enumerate(sentence.words) if word in ('"', "“", "”")]
    spared: set[int] = set()
    for opening, closing in zip(marks[::2], marks[1::2], strict=False):
        lead = opening - (2 if sentence[opening - 1] in (",", ":") else 1)
        said = sentence[lead] in ("says", "saying", "say") and sentence[lead - 1] in _BEARS_TEXT
        if said or sentence[lead] in _WRITTEN_ON or sentence[closing + 1] in ("sign", "written", "printed", "poster"):
            spared.update(range(opening, closing))
    return spared


def _is_no_one(sentence: Sentence, mention: Mention) -> bool:
    """Whether the word is a verb, part of a name, or part of a compound for a thing."""
    index, kind = mention.last, mention.entry.kind
    word, before, after = sentence[index], sentence[mention.first - 1], sentence[index + 1]
    if kind is Kind.PRONOUN:
        return sentence.hyphen(index + 1) and word in ("he", "she")
    if word in ("man", "mans") and after in ("a", "an", "the", "their", "his", "her"):
        return word == "mans" or (before in ("to", "who", "they") and sentence[index - 2] not in ("next", "close"))
    if word in ("groom", "grooms") and not (before in DETERMINERS or before in ADJECTIVES or after == "'s"):
        wedding = {"bride", "brides", "newlywed", "wedding", "married"}.intersection(sentence.words)
        return index > 0 and not wedding and before not in NUMBERS
    if word in ("king", "queen", "kings", "queens") and {"chess", "chessboard", "bed", "beds"} & set(sentence.words):
        return True
    if sentence.hyphen(index + 1):
        tail = sentence[index + 2]
        describes = tail in ("like", "sized", "size", "style", "eating") or is_participle(tail)
        if describes or (kind is Kind.ROLE and is_content(tail) and not is_verb(tail) and tail not in LEXICON):
            return True
    return _is_name(sentence, mention) or (kind is Kind.ROLE and _names_a_style(sentence, mention))


def _names_a_style(sentence: Sentence, mention: Mention) -> bool:
    after = sentence[mention.last + 1]
    if mention.entry.many or not is_content(after) or after in LEXICON or after in ANY_PEOPLE:
        return False
    if sentence[mention.last] in ("cowboy", "cowgirl", "king", "queen", "princess", "prince", "hostess", "ballerina"):
        return after in ("dress", "dresses", "themed", "styled") or not (is_verb(after) or after in VERBS)
    return after in _STYLED


_STYLED = with_plurals(words("hat cap helmet costume outfit uniform suit boot toy doll figurine statue cake"))


def _is_name(sentence: Sentence, mention: Mention) -> bool:
    """A capital that the sentence doesn't explain, beside another: "Lady Gaga", "Wonder Woman"."""
    index = mention.last
    if not sentence.written(index).istitle() or sentence.title_case:
        return False
    after = index + (2 if sentence[index + 1] == "'s" else 1)
    if sentence.written(after).istitle() and sentence[after] not in LEXICON and mention.entry.kind is not Kind.SEX:
        return not (sentence[after] in _NAMELESS or is_verb(sentence[after])) or sentence[after] == "scouts"
    before = mention.first - (2 if sentence.hyphen(mention.first - 1) else 1)
    if sentence.written(before).istitle() and not sentence.opens(before):
        known = sentence[before] in _DESCRIBES_A_NAME or sentence[before] in LEXICON
        return not (known or is_verb(sentence[before]) or sentence[before].endswith(("an", "ish", "ese")))
    return (
        sentence[index] in ("guy", "queens", "prince")
        and not sentence.opens(index)
        and not is_gerund(sentence[after])
        and sentence[before] not in _DESCRIBES_A_NAME - PREPOSITIONS
    )


def _is_animal(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if word in ("snowman", "ship"):
        return True
    if word not in ANY_ANIMALS or sentence[index - 1] in _SPEAKS_OF_A_DOG:
        return False
    return sentence[index + 1] not in ANY_PEOPLE or sentence[index + 1] in ("baby", "babies", "couple")


def _is_person(sentence: Sentence, index: int, word: str) -> bool:
    if word in ("someone", "somebody", "parent", "parents", "spouse", "newlywed", "newlyweds") or word in _NEUTRAL_JOBS:
        return sentence[index - 1] != "its" and sentence[index + 1] not in ANY_ANIMALS
    if word not in ANY_PEOPLE or word in _SAID_OF_ANIMALS:
        return False
    return sentence[index + 1] not in ANY_ANIMALS and not (
        word.startswith("owner") and sentence[index - 1] in POSSESSIVES
    )


_SAID_OF_ANIMALS = with_plurals(words("adult baby boxer couple crowd fan figure friend infant team youngster"))
_NEUTRAL_JOBS = frozenset(e.neutral.split()[-1] for e in LEXICON.values() if e.kind is Kind.ROLE)


def _animals_pronoun(sentence: Sentence, index: int, animals_only: bool) -> bool:
    """With a person named earlier, only a paw or a tail decides for the animal: "their" would suit either."""
    word = sentence[index]
    if word in ("his", "her") and (group := noun_group(sentence, index + 1)):
        owned = sentence[group[-1]]
        return animals_only or (
            (owned in _ANIMALS_OWN and owned not in _YOUNG and not owned.startswith("trunk"))
            and any(_is_animal(sentence, i) for i in range(len(sentence)) if i not in group)
        )
    if word == "him":  # "A dog licks him" can't mean the dog
        return animals_only and (
            sentence[index - 1] in PLACES - {"at"} or sum(map(ANY_ANIMALS.__contains__, sentence.words)) > 1
        )
    return animals_only


def _animals_noun(sentence: Sentence, mention: Mention, animals_only: bool) -> bool:
    index, kind = mention.last, mention.entry.kind
    if kind is Kind.ROLE or sentence[index] in ("man", "men", "woman", "women"):
        return False
    following = index + 1
    if sentence[following] in ("and", "&", "or", ",", "/"):  # "a mother and her baby elephant", "male and female lions"
        following += 2 if sentence[following + 1] in DETERMINERS else 1
        group = [sentence[i] for i in noun_group(sentence, following)]
        if kind is not Kind.PLAIN and group and group[-1] in ANY_ANIMALS:
            family = any(w in LEXICON or w in ("baby", "child", "young") for w in group[:-1])
            if family or (kind is Kind.KIN and group[-1] in _YOUNG):
                return True
    elif group := [sentence[i] for i in noun_group(sentence, following)]:
        if mention.entry.many:
            return False
        if kind is Kind.SEX or group[0] in ANY_ANIMALS or kind is Kind.KIN:
            return group[-1] not in ANY_PEOPLE and not ANY_ANIMALS.isdisjoint(group)
    if kind is Kind.KIN and sentence[index + 1] == "with" and sentence[index + 3] in _YOUNG:
        return True
    return animals_only and kind is not Kind.PLAIN and _stands_for_animal(sentence, mention)


def _stands_for_animal(sentence: Sentence, mention: Mention) -> bool:
    """After animals and no person: "a calf and its mother", "two lions, a male and a female"."""
    lead = mention.first - 1
    while sentence[lead] in ADJECTIVES:
        lead -= 1
    if sentence[lead] in ("a", "an", "one", "two"):
        return sentence[lead - 1] in (",", ":", "-", "(", "is", "are") or (
            sentence[lead - 1] == "and" and sentence[lead - 2] in LEXICON
        )
    return mention.entry.kind is Kind.KIN or sentence[lead] in ("the", "is", "are", ",", "and", "(")
