"""Words that stand in the picture, on a sign or a shirt, where the caption gives them without quotation marks."""

import re
from itertools import groupby

from evenlens.captions.en.lexicon import LEXICON
from evenlens.text.document import Sentence
from evenlens.text.en.grammar import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    is_adverb,
    is_finite,
    with_plurals,
    words,
)
from evenlens.text.quotations import lead_ins

BEARS_TEXT = with_plurals(
    words(
        """ad advert advertisement apron arrow awning badge balloon banner bib billboard blackboard board bubble button
        cake cap card chalkboard cover decal display door doormat engraving flag flyer graffiti gravestone hat header
        heading headline headstone hoodie inscription jacket jersey label lettering logo marquee mat meme menu message
        motto mug mural neon note notice onesie overlay patch pennant pillow pin placard plaque plate postcard poster
        ribbon sash screen shirt sign signpost slide slogan stamp sticker subtitle sweater sweatshirt tag tagline tattoo
        tee text title tombstone topper tote tweet whiteboard writing"""
    )
)
# These introduce writing only after something that bears it: a sign says, but so does a person.
_SAYS = words(
    """advertises advertising announces announcing asks declares declaring flashes lists proclaiming proclaims promises
    read reading reads said say saying says states stating urges urging warning warns"""
)
_MARKED = words(
    """captioned carved emblazoned embossed embroidered engraved entitled etched headlined inscribed labeled
    labelled lettered marked painted printed scrawled scribbled signed spelling spells spelt sprayed stamped
    stenciled stencilled stitched tattooed titled typed writes written wrote"""
)
_PLAINLY_MARKED = words(
    """captioned entitled headlined inscribed labeled labelled lettered marked spelling spells titled"""
)
_WORDS = words(
    """caption comment hashtag headline inscription legend lyrics message motto phrase query question quote sentence
    slogan tagline text word words"""
)
_ALWAYS_TEXT = words(
    """banner billboard chalkboard graffiti headline label message note notice placard plaque sign sticker tattoo
    whiteboard"""
)
_HINTS = _ALWAYS_TEXT | _WORDS | _PLAINLY_MARKED | words("carved engraved letters printed says signed written")
_CUES = _SAYS | _MARKED | _WORDS | {":"}
_PRONOUN_LABELS = {("she", "her"), ("he", "him"), ("she", "they"), ("he", "they"), ("her", "hers"), ("him", "his")}
_CAPITALS = re.compile("[A-Z][A-Z]")
_LETTERS = words("block bold capital capitals caps cursive font frosting icing ink lettering letters script type")


def written_words(sentence: Sentence) -> frozenset[int]:
    """The tokens of such writing. It is flagged where only a guess says how far it reaches."""
    found, leads = _in_capitals(sentence), lead_ins(sentence.text)
    for index in (index for index, word in enumerate(sentence.words) if word in _CUES or word == "/"):
        if sentence[index] == "/":
            if (sentence[index - 1], sentence[index + 1]) in _PRONOUN_LABELS:
                found.update((index - 1, index + 1))
        elif any(sentence.spans[index][0] in lead for lead in leads):
            continue
        elif index not in sentence.quoted and (tokens := _cued(sentence, index)) and tokens[0] not in found:
            gendered = [place for place in tokens if sentence[place] in LEXICON and place not in sentence.quoted]
            if any(sentence.written(place).islower() for place in gendered):
                sentence.flag(tokens[0], "is kept as writing in the picture, but has no quotation marks", tokens[-1])
            found.update(tokens)
    return frozenset(found)


def _in_capitals(sentence: Sentence) -> set[int]:
    """Words in capitals amid lower case, unless they only stress a noun, as in "a WOMAN rides a horse"."""
    found: set[int] = set()
    capitals = [i for i in range(len(sentence)) if _shouts(sentence, i)] if _CAPITALS.search(sentence.text) else []
    for around, indices in groupby(capitals, sentence.around):
        written = [sentence.written(place) for place in around if sentence[place].isalpha()]
        cued = any(sentence[place] in BEARS_TEXT or sentence[place] in _CUES for place in around)
        small = sum(not word.isupper() for word in written)
        for index in indices if small else ():
            first = index
            while first > around.start and not any(map(str.islower, sentence.written(first - 1))):
                first -= 1
            alone = not any(_shouts(sentence, index + step) for step in (-1, 1, 2))
            as_noun = sentence[first - 1] in DETERMINERS or (first == around.start and sentence[first] in DETERMINERS)
            stress = (as_noun and (alone or not cued)) or (
                not cued and (first == around.start or 2 * small < len(written))
            )
            label = sentence[index + 1] == ":" and sentence.opens(index)
            if sentence[index + 1] in BEARS_TEXT or not (stress or label):
                found.add(index)
    return found


def _shouts(sentence: Sentence, index: int) -> bool:
    return len(sentence[index]) > 1 and sentence.written(index).isupper()


def may_be_writing(sentence: Sentence, index: int) -> bool:
    """Whether the sentence has spoken of writing before this word, and none was found."""
    around = sentence.around(index)
    earlier = sentence.words[max(around.start, index - 12) : index]
    return not _HINTS.isdisjoint(earlier) and sentence.protected.isdisjoint(around)


def _cued(sentence: Sentence, cue: int) -> range:
    """The writing that this word introduces or follows, if any."""
    word, around = sentence[cue], sentence.around(cue)
    earlier = sentence.words[max(around.start, cue - 7) : cue]
    start = cue + 1 + (sentence[cue + 1] == "out" or (sentence[cue + 1] == "with" and word in _MARKED))
    start += sentence[start] in (":", ",") and word not in _WORDS
    if word == ":":
        label = cue - around.start <= 2 and sentence[cue - 1] not in ("sign", "slogan", "inscription", "subtitle")
        named = sentence[cue - 1] in BEARS_TEXT or sentence[cue - 1] in _WORDS
        listing = sentence[start] in ("a", "an", "one", "two", "the", "he", "she") and sentence.written(start).islower()
        scene = sentence[start] in ("a", "an", "two") and sentence[start + 1] in LEXICON
        named |= (
            cue - around.start > 5 and not scene and sentence.written(start).istitle() and not sentence.titled(around)
        )
        borne = named or (not _ALWAYS_TEXT.isdisjoint(earlier) and not listing)
        return range(start, around.stop if borne and not label else start)
    if word in _MARKED and sentence[cue + 1] in PREPOSITIONS - {"out", "with"}:
        return _before(sentence, cue)
    if start in sentence.quoted or start >= around.stop:
        return range(0)
    capital = sentence.written(start)[0].isupper() and not sentence.titled(around)
    grammar = sentence[start] in PREPOSITIONS | AUXILIARIES or sentence[start] in ("and", "that", "which", "or", "is")
    if word in _SAYS:
        by_thing = next((w in BEARS_TEXT for w in reversed(earlier) if w in BEARS_TEXT or w in LEXICON), False)
        by_thing |= not _ALWAYS_TEXT.isdisjoint(sentence.words[around.start : min(around.start + 3, cue)])
        by_thing &= earlier[-1:] != ["and"] and (word != "reading" or sentence[cue - 1] in BEARS_TEXT)
        introduces = by_thing and (capital or not (grammar or (word == "reading" and sentence[start] in DETERMINERS)))
    elif word in _WORDS:
        named = sentence[cue - 1] == "the" or sentence[cue - 2] == "the"
        introduces = capital or (named and not grammar and not is_finite(sentence[start]) and sentence[start].isalnum())
    else:
        plain = word in _PLAINLY_MARKED or word in (
            "signed",
            "carved",
            "engraved",
            "written",
            "scrawled",
            "scribbled",
            "writes",
            "wrote",
        )
        opening = (
            not grammar
            and sentence[start] not in BEARS_TEXT
            and sentence[start] not in DETERMINERS - {"my", "no", "our", "your"}
        )
        introduces = capital or (
            plain and opening and sentence[cue - 1] not in DETERMINERS and sentence[start].isalnum()
        )
    if not introduces or is_adverb(sentence[start]):
        return range(0)
    return range(start, _end(sentence, start, around.stop))


def _end(sentence: Sentence, start: int, stop: int) -> int:
    """Where writing stops: with its capitals if it has them, or else where the caption's grammar resumes."""
    capitals = [i for i in range(start, min(start + 4, stop)) if sentence.written(i)[0].isupper()]
    if len(capitals) > 1 or (capitals and sentence[start] in LEXICON and sentence[start + 1] in FUNCTION_WORDS | {","}):
        end = start
        for index in range(start, stop):
            if sentence.written(index)[0].isupper():
                end = index + 1
            elif sentence[index].isalpha() and (sentence[index] not in FUNCTION_WORDS or index > end + 1):
                break
        if sentence[start] not in ("he", "she") or end > start + 1:
            return end
    for index in range(start + 1, stop):
        word, after = sentence[index], sentence.words[index + 1 : index + 5]
        new_clause = word == "," and (after[:1] or [""])[0] in (
            "and",
            "but",
            "with",
            "his",
            "her",
            "a",
            "the",
            "though",
        )
        placed = word in ("across", "above", "below", "behind", "beside", "over", "on") and after[:1] in (
            ["his"], ["her"], ["its"], ["the"], ["a"], ["it"],
        )  # fmt: skip
        resumes = word in ("while", "as", "hangs", "stands", "sits") or word in _MARKED
        if new_clause or placed or resumes or (word == "in" and not _LETTERS.isdisjoint(after)):
            return index
    return stop


def _before(sentence: Sentence, cue: int) -> range:
    """As in "a mug with best dad ever printed on it"."""
    for lead in range(cue - 2, max(sentence.around(cue).start, cue - 8) - 1, -1):
        if sentence[lead] in ("with", "has"):
            borne = sentence[lead - 1] in BEARS_TEXT and sentence[lead + 1] not in DETERMINERS | {"two", "three"}
            return range(lead + 1, cue if borne else 0)
    return range(0)
