"""Set phrases in which a gendered word means no person: a grandfather clock, a gingerbread man. Model-written."""

from itertools import accumulate

from evenlens.text.document import Doc
from evenlens.text.en import grammar as g
from evenlens.text.en.phrases import lead_of
from evenlens.text.lexicon import read

_REACH = 7  # tokens

# With one of these words anywhere in the text, a king or a queen is a piece, a card, an insect or a bed.
_NOT_ROYAL = g.words(
    """ace aces ant ants bed beds bee beehive beekeeper bees bishop bishops blackjack cards castling check checkers
    checkmate chess chessboard colony deck hive honeycomb jack jacks knight mattress pawn pawns poker rook rooks
    solitaire spades trump"""
)
_OBJECTS = g.words("a an the his her their some up down through with into")
_PLUGS = g.words(
    "adapter adapters adaptor cable cables connector connectors plug plugs socket sockets jack usb flowers"
)
_SIGNALS = g.words("crossing crosswalk light lights little pedestrian pedestrians signal traffic")
_ALSO_VERBS = g.words(
    """bags bears boards clocks cups cuts ends guides jokes lifts lines palms pins plants posts powers ropes scouts
    ships signs threads"""
)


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
    if not (
        leading.isdisjoint(accumulate(before[::-1], "{1}_{0}".format))
        and following.isdisjoint(accumulate(after, "{}_{}".format))
    ):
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
    acts = lead_of(doc, index) in ("a", "an", "one") or doc[index + 2] in _OBJECTS - {"with"}
    return acts or (after in _ALSO_VERBS and word in ("man", "male", "female"))


def _by_context(doc: Doc, index: int, before: list[str], after: list[str]) -> bool:
    word, following = doc[index], (*after, "", "", "")
    if word == "man":
        if before[-1:] in (["old"], ["dead"]) and following[0] == "'s" and following[1] in ("beard", "fingers"):
            return before[-2:-1] not in (["an"], ["the"], ["a"])
        made = following[0] == "made" and following[1] not in (*_OBJECTS - {"up"}, "it", "of", "from", "out")
        iron = before[-1:] == ["iron"] and not following[0].endswith(("s", "ing"))
        return made or iron or before[-2:] == ["man", "to"] or following[0] == "winter"
    if word in ("male", "female", "males", "females"):  # "a male to female USB adapter"
        near = after[2:4] if following[0] in ("to", "and", "or", "/") and following[1].endswith("male") else after[1:2]
        return following[0] not in _OBJECTS and not _PLUGS.isdisjoint(near) and not following[0].endswith(("s", "ing"))
    return word in ("mummy", "mummies") and before[-1:] in (["a"], ["two"]) and following[0] != "and"
