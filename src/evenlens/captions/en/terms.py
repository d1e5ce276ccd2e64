"""English words for what a scene holds, folded to one form each."""

from collections import Counter

from evenlens.captions.en.lexicon import BARE_POSSESSIVES, LEXICON
from evenlens.text.en.grammar import (
    NUMBERS,
    VERBS,
    VERBS_IN_S,
    ends_in_s,
    is_content,
    is_gerund,
    plural_of,
    without_s,
    words,
)

# COCO's object categories (Lin et al. 2014). After a colon come other words for the same thing.
_OBJECTS = """bicycle:bike, car, motorcycle:motorbike, airplane:plane, bus, train, truck, boat, traffic light,
    fire hydrant:hydrant, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe,
    backpack, umbrella, handbag:purse, tie:necktie, suitcase:luggage, frisbee, skis:ski, snowboard, ball, kite,
    baseball bat:bat, baseball glove:mitt, skateboard:skate board, surfboard:surf board, bottle, wine glass, cup, fork,
    tennis racket:racket:racquet:tennis racquet, knife:knives, spoon, bowl, banana, apple, sandwich, orange, broccoli,
    carrot, hot dog:hotdog, pizza, donut:doughnut, cake, chair, couch:sofa, plant, bed, table, toilet, tv:television,
    laptop, mouse, remote, keyboard, cell phone:phone:cellphone, microwave, oven:stove, toaster, sink, book, clock,
    refrigerator:fridge, vase, scissors, teddy bear, stop sign, hair dryer:hairdryer, toothbrush"""
_THINGS_IN_ING = words("building ceiling clothing dining earring evening frosting icing living morning parking wedding")
_SAYS_NOTHING = words("person people persons n't doing getting going having") | {*LEXICON, *BARE_POSSESSIVES, *NUMBERS}
OBJECTS = {
    form: names[0]
    for names in (entry.strip().split(":") for entry in _OBJECTS.split(","))
    for name in names
    for form in (name, plural_of(name))
}


def is_activity(term: str) -> bool:
    return is_gerund(term) and term not in _THINGS_IN_ING and not term.endswith("thing")


def _is_term(word: str) -> bool:
    return len(word) > 1 and word[0].isalpha() and is_content(word) and word not in _SAYS_NOTHING


def term_for(word: str, seen: Counter[str]) -> str | None:
    """A form is folded only into one that the captions have too."""
    if not _is_term(word):
        return None
    if word in VERBS_IN_S or word in VERBS:
        stem = without_s(word) if word in VERBS_IN_S else word
        gerunds = (stem + stem[-1] + "ing", stem + "ing", stem.removesuffix("e") + "ing")
        return next((form for form in gerunds if form in seen), word)
    singular = without_s(word) if ends_in_s(word) else word
    return singular if seen[singular] > seen[word] and _is_term(singular) else word
