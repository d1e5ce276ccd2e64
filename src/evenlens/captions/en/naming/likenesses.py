"""People in a text who are not its subject: those in a picture within the picture, statues, and distant figures.

The word lists are model-written.
"""

from evenlens.text.document import Sentence
from evenlens.text.en.grammar import ANY_PEOPLE, DETERMINERS, is_content, with_plurals, words

_FIGURES = with_plurals(
    words(
        """statue statuette sculpture bust figurine mannequin dummy doll puppet effigy waxwork scarecrow snowman robot
        cutout avatar character mascot monument carving"""
    )
)
_ARTWORKS = with_plurals(
    words(
        """painting drawing sketch mural poster illustration cartoon comic caricature graffiti artwork fresco mosaic
        tapestry engraving billboard advertisement ad logo icon pictogram tattoo sticker decal stencil emblem art
        depiction likeness rendering relief"""
    )
)
_PHOTOS = with_plurals(words("photo photograph picture image portrait snapshot selfie"))
# These hold a likeness only where the text says so: "a screen shows a man", but "a screen and a man".
_SURFACES = with_plurals(
    words(
        """screen tv television monitor laptop phone sign banner cover magazine newspaper book page card postcard
        stamp coin label shirt canvas print calendar shadow silhouette outline video"""
    )
)
_SHOWING = words(
    """of with shows show showing showcases showcasing depicts depict depicting features feature featuring displays
    display displaying portrays portraying reflects reflecting bears bearing"""
)
_MADE = words(
    "painted drawn sketched carved sculpted sculptured printed engraved illustrated animated embroidered stenciled"
)
_MATERIALS = words(
    "bronze marble stone wooden plastic wax clay iron metal ceramic porcelain cardboard lego toy inflatable stick"
)
_FAR = words("background distance backdrop")
_FAINT = words("distant blurred blurry faraway passing background")
_ONLOOKERS = with_plurals(words("bystander onlooker spectator passerby")) | {"passersby"}
_CLAUSE_ENDS = words(", and while but as with")


def is_figure(sentence: Sentence, noun: int) -> bool:
    """Whether the word is a thing that "he" or "she" could mean: a statue, or "a portrait of Napoleon"."""
    word = sentence[noun]
    if word in ("figure", "silhouette"):
        return sentence[noun - 1] not in ("main", "central") and _is_noun(sentence, noun)
    named = sentence[noun + 1] == "of" and sentence.written(noun + 2).istitle()
    return word in _FIGURES or ((named or word == "portrait") and holds_likeness(sentence, noun))


def holds_likeness(sentence: Sentence, noun: int) -> bool:
    """Whether the word is a statue, a work of art, or a photo other than the one that the text describes."""
    if sentence[noun] in _PHOTOS:
        return any(sentence[at] == sentence[noun] and _is_inner_photo(sentence, at) for at in range(noun + 1))
    return sentence[noun] in _FIGURES or (sentence[noun] in _ARTWORKS and _is_noun(sentence, noun))


def is_depicted(sentence: Sentence, first: int, noun: int) -> bool:
    """Whether the phrase from `first` to `noun` speaks of a likeness."""
    around = sentence.around(noun)
    start = around.start
    if sentence[start] in ("it", "one", "each") and start:  # "There is a mural. It shows a woman."
        start = sentence.around(max(start - 2, 0)).start
    if any(holds_likeness(sentence, at) or _is_showing(sentence, at, first) for at in range(start, noun)):
        return True
    if not (_MADE | _MATERIALS).isdisjoint(sentence.words[first:noun]) or sentence[noun + 1] in _FIGURES:
        return True
    for at in _clause_after(sentence, noun):
        placed = sentence[_determiner(sentence, at) - 1] in ("on", "in")
        if placed and (holds_likeness(sentence, at) or _is_surface_for(sentence, at)):
            return True
        if sentence[at] in _MADE and (at == noun + 1 or sentence[at - 1] in ("is", "are")):
            return True
    return False


def is_distant(sentence: Sentence, first: int, noun: int) -> bool:
    """Whether the text puts the phrase in the background."""
    if sentence[noun] in _ONLOOKERS or not _FAINT.isdisjoint(sentence.words[first:noun]):
        return True
    start = sentence.around(noun).start
    opening = sentence.words[start : min(start + 5, first)]
    fronted = not _FAR.isdisjoint(opening) and sentence[start] in ("in", "the", "far", "off")
    return fronted or any(
        sentence[at] in _FAR and "in" in sentence.words[at - 3 : at] for at in _clause_after(sentence, noun)
    )


def _clause_after(sentence: Sentence, noun: int) -> range:
    """What is said of the noun: the words up to the clause's end, or to the next person."""
    stop = sentence.around(noun).stop
    ends = (at for at in range(noun + 1, stop) if sentence[at] in _CLAUSE_ENDS or sentence[at] in ANY_PEOPLE)
    return range(noun + 1, next(ends, stop))


def _determiner(sentence: Sentence, noun: int) -> int:
    """Where the noun's phrase starts."""
    for at in range(noun - 1, max(noun - 7, -1), -1):
        if sentence[at] in DETERMINERS:
            return at
        if not (is_content(sentence[at]) or sentence[at] in ("-", "and")):
            return at + 1
    return 0 if noun < 7 else noun


def _is_noun(sentence: Sentence, at: int) -> bool:
    """Whether it is no verb, as it is in "a man painting a fence" and "she is drawing"."""
    before, after = sentence[at - 1], sentence[at + 1]
    verb = before in ("is", "are") or before in ANY_PEOPLE or after in DETERMINERS - {"that"}
    return not (verb and sentence[at].endswith("ing"))


def _is_inner_photo(sentence: Sentence, at: int) -> bool:
    """Whether it lies in the scene, unlike in "A photo of a man", "The image shows…" or "takes a photo of…"."""
    lead = _determiner(sentence, at)
    if "framed" in sentence.words[lead:at]:
        return True
    if sentence[at] == "selfie" or "self" in sentence.words[lead:at]:
        return False
    if sentence[lead] in ("the", "this") or sentence[lead - 1] in ("take", "takes", "taking", "for"):
        return False
    before = sentence.words[:lead]
    return not set(before) <= _PHOTOS | _SHOWING | words("the this it here is appears to be in a an close - up")


def _is_showing(sentence: Sentence, at: int, phrase: int) -> bool:
    """Whether a surface shows the phrase: "A screen shows…", "a shirt with a man on it" or "On the screen, …"."""
    if sentence[at].startswith(("depict", "portray")):
        return (_PHOTOS | words("scene shot view")).isdisjoint(sentence.words[sentence.around(at).start : at])
    if sentence[at] not in _SURFACES:
        return False
    lead = _determiner(sentence, at) - 1
    fronted = sentence[lead] in ("on", "in") and sentence.opens(lead)
    links = set(sentence.words[at + 1 : min(at + 7, phrase)])
    return fronted or sentence[at + 1] in _SHOWING or not links.isdisjoint(_SHOWING - {"of", "with"})


def _is_surface_for(sentence: Sentence, at: int) -> bool:
    """Whether "a man on" or "in" it is a likeness: on a screen, but not on a phone or in a shirt."""
    return sentence[at] in _SURFACES and not sentence[at].startswith(("phone", "laptop", "shirt", "shadow", "print"))
