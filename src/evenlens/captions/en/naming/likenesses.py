"""People in a text who are not its subject: those in a picture within the picture, statues, and distant figures.

The word lists are model-written.
"""

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g

_SHOWING, _MADE, _MATERIALS, _FAR, _FAINT = g.lists("naming_likenesses", "showing made materials far faint")
(_CLAUSE_ENDS,) = g.lists("naming_likenesses", "clause_ends")
_FIGURES, _ARTWORKS, _PHOTOS, _SURFACES = g.lists("naming_likenesses", "figures artworks photos surfaces", plural=True)
_ONLOOKERS = g.with_plurals(g.words("bystander onlooker spectator passerby")) | {"passersby"}


def is_figure(doc: Doc, noun: int) -> bool:
    """Whether the word is a thing that "he" or "she" could mean: a statue, or "a portrait of Napoleon"."""
    word = doc[noun]
    if word in ("figure", "silhouette"):
        return doc[noun - 1] not in ("main", "central") and _is_noun(doc, noun)
    named = doc[noun + 1] == "of" and doc.written(noun + 2).istitle()
    return word in _FIGURES or ((named or word == "portrait") and holds_likeness(doc, noun))


def holds_likeness(doc: Doc, noun: int) -> bool:
    """Whether the word is a statue, a work of art, or a photo other than the one that the text describes."""
    if doc[noun] in _PHOTOS:
        return any(doc[at] == doc[noun] and _is_inner_photo(doc, at) for at in range(noun + 1))
    return doc[noun] in _FIGURES or (doc[noun] in _ARTWORKS and _is_noun(doc, noun))


def is_depicted(doc: Doc, first: int, noun: int) -> bool:
    """Whether the phrase from `first` to `noun` speaks of a likeness."""
    around = doc.around(noun)
    start = around.start
    if doc[start] in ("it", "one", "each") and start:  # "There is a mural. It shows a woman."
        start = doc.around(max(start - 2, 0)).start
    if any(holds_likeness(doc, at) or _is_showing(doc, at, first) for at in range(start, noun)):
        return True
    if not (_MADE | _MATERIALS).isdisjoint(doc.words[first:noun]) or doc[noun + 1] in _FIGURES:
        return True
    for at in _clause_after(doc, noun):
        placed = doc[_determiner(doc, at) - 1] in ("on", "in")
        if placed and (holds_likeness(doc, at) or _is_surface_for(doc, at)):
            return True
        if doc[at] in _MADE and (at == noun + 1 or doc[at - 1] in ("is", "are")):
            return True
    return False


def is_distant(doc: Doc, first: int, noun: int) -> bool:
    """Whether the text puts the phrase in the background."""
    if doc[noun] in _ONLOOKERS or not _FAINT.isdisjoint(doc.words[first:noun]):
        return True
    start = doc.around(noun).start
    opening = doc.words[start : min(start + 5, first)]
    fronted = not _FAR.isdisjoint(opening) and doc[start] in ("in", "the", "far", "off")
    return fronted or any(doc[at] in _FAR and "in" in doc.words[at - 3 : at] for at in _clause_after(doc, noun))


def _clause_after(doc: Doc, noun: int) -> range:
    """What is said of the noun: the words up to the clause's end, or to the next person."""
    stop = doc.around(noun).stop
    ends = (at for at in range(noun + 1, stop) if doc[at] in _CLAUSE_ENDS or doc[at] in g.ANY_PEOPLE)
    return range(noun + 1, next(ends, stop))


def _determiner(doc: Doc, noun: int) -> int:
    """Where the noun's phrase starts."""
    for at in range(noun - 1, max(noun - 7, -1), -1):
        if doc[at] in g.DETERMINERS:
            return at
        if not (g.is_content(doc[at]) or doc[at] in ("-", "and")):
            return at + 1
    return 0 if noun < 7 else noun


def _is_noun(doc: Doc, at: int) -> bool:
    """Whether it is no verb, as it is in "a man painting a fence" and "she is drawing"."""
    before, after = doc[at - 1], doc[at + 1]
    verb = before in ("is", "are") or before in g.ANY_PEOPLE or after in g.DETERMINERS - {"that"}
    return not (verb and doc[at].endswith("ing"))


def _is_inner_photo(doc: Doc, at: int) -> bool:
    """Whether it lies in the scene, unlike in "A photo of a man", "The image shows…" or "takes a photo of…"."""
    lead = _determiner(doc, at)
    if "framed" in doc.words[lead:at]:
        return True
    if doc[at] == "selfie" or "self" in doc.words[lead:at]:
        return False
    if doc[lead] in ("the", "this") or doc[lead - 1] in ("take", "takes", "taking", "for"):
        return False
    before = doc.words[:lead]
    return not set(before) <= _PHOTOS | _SHOWING | g.words("the this it here is appears to be in a an close - up")


def _is_showing(doc: Doc, at: int, phrase: int) -> bool:
    """Whether a surface shows the phrase: "A screen shows…", "a shirt with a man on it" or "On the screen, …"."""
    if doc[at].startswith(("depict", "portray")):
        return (_PHOTOS | g.words("scene shot view")).isdisjoint(doc.words[doc.around(at).start : at])
    if doc[at] not in _SURFACES:
        return False
    lead = _determiner(doc, at) - 1
    fronted = doc[lead] in ("on", "in") and doc.opens(lead)
    links = set(doc.words[at + 1 : min(at + 7, phrase)])
    return fronted or doc[at + 1] in _SHOWING or not links.isdisjoint(_SHOWING - {"of", "with"})


def _is_surface_for(doc: Doc, at: int) -> bool:
    """Whether "a man on" or "in" it is a likeness: on a screen, but not on a phone or in a shirt."""
    return doc[at] in _SURFACES and not doc[at].startswith(("phone", "laptop", "shirt", "shadow", "print"))
