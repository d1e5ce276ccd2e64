"""Set phrases in which a gendered word means no person: a grandfather clock, a gingerbread man. Model-written."""

from itertools import accumulate

from evenlens.text.document import Sentence
from evenlens.text.en.grammar import ends_in_s, plural_of, without_s, words
from evenlens.text.en.phrases import lead_of

# Each entry is: the gendered words | what may come before them | what may come after. "_" joins the words of a phrase.
_TABLE = """
man | snow gingerbread ginger_bread spider pac super x mega michelin aqua lego bat ant he isle_of burning vitruvian
    green red stick straw tin chess oh muffin marlboro plastic_army toy_army
    | hole cave bun bag purse hour o of_war of_steel 's_land 's_switch
    's_best_friend of_the_woods in_the_moon lift basket door overboard eater city united
    utd to_man;
woman | wonder cat snow gingerbread spider lego bat super stick | ;
lady | pink painted | bug bird beetle finger slipper 's_slipper 's_mantle gaga liberty justice luck fern
    palm apple of_the_night 's_finger 's_smock 's_bedstraw 's_thumb chapel peas;
ladies | | fingers '_fingers '_tresses;
guy | | wire rope line fawkes;
boy | game po po_' la_z oh | band scout short shorts;
girl | american | scout guide power band group;
boyfriend | | jeans cardigan blazer fit cut shirt;
dad daddy | sugar | longlegs long_legs joke bod hat cap shoes sneakers jeans;
mom mum | yellow white potted purple orange | jeans plant and_pop;
mother | sourdough vinegar kombucha | nature earth of_pearl board ship lode tongue goose of_thousands of_vinegar dough
    starter culture sauce plant tree in_law_'s_tongue 's_day '_day day in_law_suite;
father | | 's_day '_day day christmas time;
mama papa | | bear john;
grandfather grandmother granddaughter | | clock clause collar shirt chair;
granny grandma | | 's_bonnet pants panties annex smith square flat knot glasses cart;
sister | | joist city ship school company site store restaurant species hotel;
wife | | beater;
brother | | printer sewing_machine;
daughter | | cell board card company plant;
uncle | | sam;
widow | black brown false | 's_peak 's_walk spider;
nun | | chuck chuk;
bridesmaid | | dress gown;
maid | | of_the_mist costume outfit uniform;
dude | | ranch;
fireman | | 's_pole 's_carry 's_lift 's_axe;
hostess | | stand trolley gift cupcake station;
waiter | dumb | 's_corkscrew 's_friend;
monk | | 's_hood 's_cloth fish seal fruit strap parakeet;
king | burger lion smoothie drag california chess a_la | size sized of_hearts of_spades of_clubs of_diamonds bed
    mattress suite room crab cobra penguin prawn salmon oyster cake snake
    post pin vulture eider parrot trumpet mackerel tide pillow duvet comforter protea charles kong or_queen_size
    and_queen_size piece;
queen | dairy drag chess | size sized of_hearts of_spades of_clubs of_diamonds bed mattress suite room bee ant wasp
    termite cell cup cage excluder olive post pillow duvet comforter
    anne conch palm of_the_night or_king_size and_king_size 's_gambit piece;
prince | | of_wales_check;
princess | | cut_diamond cut_ring cake seam;
emperor | purple | penguin moth tamarin scorpion angelfish butterfly dragonfly;
duchess | | potatoes satin;
goddess | green | ;
fisherman | | 's_sweater 's_knit 's_knot 's_wharf 's_pie sweater sandals knit beanie cap hat;
shepherdess milkmaid | | braid dress;
newsboy paperboy | | cap hat;
ballerina | | flat bun slipper pump;
cowboy cowgirl | | boots hat;
gentleman | | 's_club 's_agreement;
mummy | egyptian wrapped ancient bandaged | costume bag case;
male female | | connector plug socket adapter adaptor cable jack flower plant cone end thread fitting port header pin
    usb coupling symbol sign catkin blossom screw nut pattern_baldness;
his | | majesty highness holiness excellency royal_highness honor_judge;
her | | majesty highness excellency royal_highness ladyship
"""
_REACH = 7  # tokens

# With one of these words anywhere in the text, a king or a queen is a piece, a card, an insect or a bed.
_NOT_ROYAL = words(
    """ace aces ant ants bed beds bee beehive beekeeper bees bishop bishops blackjack cards castling check checkers
    checkmate chess chessboard colony deck hive honeycomb jack jacks knight mattress pawn pawns poker rook rooks
    solitaire spades trump"""
)
_OBJECTS = words("a an the his her their some up down through with into")
_PLUGS = words("adapter adapters adaptor cable cables connector connectors plug plugs socket sockets jack usb flowers")
_SIGNALS = words("crossing crosswalk light lights little pedestrian pedestrians signal traffic")
_ALSO_VERBS = words(
    """bags bears boards clocks cups cuts ends guides jokes lifts lines palms pins plants posts powers ropes scouts
    ships signs threads"""
)


def _phrases() -> dict[str, tuple[set[str], set[str]]]:
    found: dict[str, tuple[set[str], set[str]]] = {}
    for entry in _TABLE.split(";"):
        names, before, after = (part.split() for part in entry.split("|"))
        for name in (*names, *map(plural_of, names)):
            leading, following = found.setdefault(name, (set(), set()))
            leading.update(before)
            following.update(after, map(plural_of, after) if name in names else ())
    return found


_PHRASES = _phrases()


def in_set_phrase(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if word in ("king", "kings", "queen", "queens") and _is_a_piece(sentence, index):
        return True
    if word not in _PHRASES:
        return False
    before = [w for w in sentence.words[max(index - 4, 0) : index] if w != "-"]
    after = [w for w in sentence.words[index + 1 : index + _REACH] if w != "-"]
    leading, following = _PHRASES[word]
    if _only_looks_like_one(sentence, index):
        return False
    if not (
        leading.isdisjoint(accumulate(before[::-1], "{1}_{0}".format))
        and following.isdisjoint(accumulate(after, "{}_{}".format))
    ):
        return True
    return _by_context(sentence, index, before, after)


def _is_a_piece(sentence: Sentence, index: int) -> bool:
    coloured = sentence[index - 1] in ("black", "white") and sentence.written(index - 1).islower()
    return coloured or not _NOT_ROYAL.isdisjoint(sentence.words) or ("board" in sentence.words)


def _only_looks_like_one(sentence: Sentence, index: int) -> bool:
    """As in "the man powers through" and "an American girl smiles"."""
    word, before, after = sentence[index], sentence[index - 1], sentence[index + 1]
    if before in ("red", "green") and word in ("man", "men"):
        return _SIGNALS.isdisjoint(sentence.words)
    if before == "american":
        return not after.startswith("doll") and not sentence.written(index).istitle()
    if after in ("city", "united") and word != "sister":
        return not sentence.written(index + 1).istitle()
    if not ends_in_s(after) or without_s(after) not in _PHRASES[word][1] or before in _PHRASES[word][0]:
        return False
    acts = lead_of(sentence, index) in ("a", "an", "one") or sentence[index + 2] in _OBJECTS - {"with"}
    return acts or (after in _ALSO_VERBS and word in ("man", "male", "female"))


def _by_context(sentence: Sentence, index: int, before: list[str], after: list[str]) -> bool:
    word, following = sentence[index], (*after, "", "", "")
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
