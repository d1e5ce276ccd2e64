"""An English text, with the words that stand in the picture protected though they have no quotation marks."""

import re
from functools import cached_property
from itertools import groupby

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.quotations import SCREENSHOT, lead_ins

_BEARS_TEXT, _SAYS, _MARKED, _WORDS = g.listed("bears_text says marked writing")
BEARS_TEXT = g.with_plurals(_BEARS_TEXT)
_PLAINLY_MARKED, _ALWAYS_TEXT, _LETTERS = g.lists("document", "plainly_marked always_text letters")
_HINTS = _ALWAYS_TEXT | _WORDS | _PLAINLY_MARKED | g.words("carved engraved letters printed says signed written")
_CUES = _SAYS | _MARKED | _WORDS | {":"}
_CUES_AND_SLASH = _CUES | {"/"}
_PRONOUN_LABELS = {("she", "her"), ("he", "him"), ("she", "they"), ("he", "they"), ("her", "hers"), ("him", "his")}
_BY_HAND, _NEW_CLAUSE, _PLACED = g.lists("document", "by_hand new_clause placed")
_CAPITALS = re.compile("[A-Z][A-Z]")


class EnglishDoc(Doc):
    lang, function_words = "en", g.FUNCTION_WORDS

    @cached_property
    def protected(self) -> frozenset[int]:
        return self.quoted | self.kept | written_words(self)

    def mend_before(self, index: int, word: str) -> None:
        article = g.article_for(word.lower() if word.isupper() and self.shouted(index) else word.split(" ")[0] or word)
        if self[index - 1] in ("a", "an") and self[index - 1] != article:
            self.replace(index - 1, article)


def written_words(doc: Doc) -> frozenset[int]:
    """The tokens of such writing. It is flagged where only a guess says how far it reaches."""
    found, leads = _in_capitals(doc), lead_ins(doc.text)
    for index in doc.places(_CUES_AND_SLASH):
        if doc[index] == "/":
            if (doc[index - 1], doc[index + 1]) in _PRONOUN_LABELS:
                found.update((index - 1, index + 1))
        elif any(doc.spans[index][0] in lead for lead in leads):
            continue
        elif index not in doc.quoted and (tokens := _cued(doc, index)) and tokens[0] not in found:
            gendered = [place for place in tokens if doc[place] in g.LEXICON and place not in doc.quoted]
            if doc[index - 1] in ("text", "message") and doc[index + 1] == ":" and SCREENSHOT.match(doc.text):
                gendered = [place for place in gendered if doc[place] not in g.FUNCTION_WORDS]  # pronouns are its own
            if unsure := [at for at in gendered if doc.written(at).islower() or at not in doc.around(index)]:
                doc.flag(unsure[0], "is kept as writing in the picture, which has no quotation marks to show its end")
            found.update(tokens)
    return frozenset(found)


def _in_capitals(doc: Doc) -> set[int]:
    """Words in capitals amid lower case, unless they only stress a noun, as in "a WOMAN rides a horse"."""
    found: set[int] = set()
    capitals = [i for i in range(len(doc)) if _shouts(doc, i)] if _CAPITALS.search(doc.text) else []
    for around, indices in groupby(capitals, doc.around):
        written = [doc.written(place) for place in around if doc[place].isalpha()]
        cued = any(doc[place] in BEARS_TEXT or doc[place] in _CUES for place in around)
        small = sum(not word.isupper() for word in written)
        for index in indices if small else ():
            first = index
            while first > around.start and not any(map(str.islower, doc.written(first - 1))):
                first -= 1
            alone = not any(_shouts(doc, index + step) for step in (-1, 1, 2))
            as_noun = doc[first - 1] in g.DETERMINERS or (first == around.start and doc[first] in g.DETERMINERS)
            stress = (as_noun and (alone or not cued)) or (
                not cued and (first == around.start or 2 * small < len(written))
            )
            label = doc[index + 1] == ":" and doc.opens(index)
            if doc[index + 1] in BEARS_TEXT or not (stress or label):
                found.add(index)
    return found


def _shouts(doc: Doc, index: int) -> bool:
    return len(doc[index]) > 1 and doc.written(index).isupper()


def may_be_writing(doc: Doc, index: int) -> bool:
    """Whether the sentence has spoken of writing before this word, and none was found."""
    around = doc.around(index)
    earlier = doc.words[max(around.start, index - 12) : index]
    return not _HINTS.isdisjoint(earlier) and doc.protected.isdisjoint(around)


def _cued(doc: Doc, cue: int) -> range:
    """The writing that this word introduces or follows, if any."""
    word, around = doc[cue], doc.around(cue)
    earlier = doc.words[max(around.start, cue - 7) : cue]
    start = cue + 1 + (doc[cue + 1] == "out" or (doc[cue + 1] == "with" and word in _MARKED))
    start += doc[start] in (":", ",") and word not in _WORDS
    if word == ":":
        label = cue - around.start <= 2 and doc[cue - 1] not in ("sign", "slogan", "inscription", "subtitle")
        named = doc[cue - 1] in BEARS_TEXT or doc[cue - 1] in _WORDS
        listing = doc[start] in ("a", "an", "one", "two", "the", "he", "she") and doc.written(start).islower()
        scene = doc[start] in ("a", "an", "two") and doc[start + 1] in g.LEXICON
        named |= cue - around.start > 5 and not scene and doc.written(start).istitle() and not doc.titled(around)
        borne = named or (not _ALWAYS_TEXT.isdisjoint(earlier) and not listing)
        return range(start, around.stop if borne and not label else start)
    if word in _MARKED and doc[cue + 1] in g.PREPOSITIONS - {"out", "with"}:
        return _before(doc, cue)
    if start in doc.quoted or start >= around.stop:
        return range(0)
    capital = doc.written(start)[0].isupper() and not doc.titled(around)
    grammar = doc[start] in g.PREPOSITIONS | g.AUXILIARIES or doc[start] in ("and", "that", "which", "or", "is")
    if word in _SAYS:
        by_thing = next((w in BEARS_TEXT for w in reversed(earlier) if w in BEARS_TEXT or w in g.LEXICON), False)
        by_thing |= not _ALWAYS_TEXT.isdisjoint(doc.words[around.start : min(around.start + 3, cue)])
        by_thing &= earlier[-1:] != ["and"] and (word != "reading" or doc[cue - 1] in BEARS_TEXT)
        introduces = by_thing and (capital or not (grammar or (word == "reading" and doc[start] in g.DETERMINERS)))
    elif word in _WORDS:
        named = doc[cue - 1] == "the" or doc[cue - 2] == "the"
        introduces = capital or (named and not grammar and not g.is_finite(doc[start]) and doc[start].isalnum())
    else:
        plain = word in _PLAINLY_MARKED or word in _BY_HAND
        determiner = doc[start] in g.DETERMINERS - {"my", "no", "our", "your"}
        opening = not (grammar or determiner or doc[start] in BEARS_TEXT)
        introduces = capital or (plain and opening and doc[cue - 1] not in g.DETERMINERS and doc[start].isalnum())
    if not introduces or g.is_adverb(doc[start]):
        return range(0)
    shown = doc[cue - 1] in ("text", "message") or g.LEXICON.keys().isdisjoint(doc.words[:cue])
    if word in _SAYS and doc[start - 1] == ":" and shown:
        return range(start, len(doc))  # a screenshot's text may run to many sentences
    return range(start, _end(doc, start, around.stop))


def _end(doc: Doc, start: int, stop: int) -> int:
    """Where writing stops: with its capitals if it has them, or else where the caption's grammar resumes."""
    capitals = [i for i in range(start, min(start + 4, stop)) if doc.written(i)[0].isupper()]
    if len(capitals) > 1 or (capitals and doc[start] in g.LEXICON and doc[start + 1] in g.FUNCTION_WORDS | {","}):
        end = start
        for index in range(start, stop):
            if doc.written(index)[0].isupper():
                end = index + 1
            elif doc[index].isalpha() and (doc[index] not in g.FUNCTION_WORDS or index > end + 1):
                break
        if doc[start] not in ("he", "she") or end > start + 1:
            return end
    for index in range(start + 1, stop):
        word, after = doc[index], doc.words[index + 1 : index + 5]
        new_clause = word == "," and doc[index + 1] in _NEW_CLAUSE
        placed = word in _PLACED and doc[index + 1] in ("his", "her", "its", "the", "a", "it")
        resumes = word in ("while", "as", "hangs", "stands", "sits") or word in _MARKED
        if new_clause or placed or resumes or (word == "in" and not _LETTERS.isdisjoint(after)):
            return index
    return stop


def _before(doc: Doc, cue: int) -> range:
    """As in "a mug with best dad ever printed on it"."""
    for lead in range(cue - 2, max(doc.around(cue).start, cue - 8) - 1, -1):
        if doc[lead] in ("with", "has"):
            borne = doc[lead - 1] in BEARS_TEXT and doc[lead + 1] not in g.DETERMINERS | {"two", "three"}
            return range(lead + 1, cue if borne else 0)
    return range(0)
