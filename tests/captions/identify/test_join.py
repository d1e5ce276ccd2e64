import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens.captions.gender import gender_words
from evenlens.captions.identify.identify import Person, Verdict
from evenlens.captions.identify.join import join
from evenlens.captions.neutral import neutralize
from evenlens.data.images.boxes import PersonBox

VERDICTS = {
    "man": Verdict("man", 0.99, False),
    "woman": Verdict("woman", 0.99, False),
    "boy": Verdict("man", 0.99, True),
    "girl": Verdict("woman", 0.99, True),
    "?": Verdict(None, 0.6),
}


def genders(text):
    return [found[:2] for found in gender_words(text)]


def people(words):
    """ "man woman:0.2" is a man, and a woman whose box has a fifth of the area."""
    found = [word.partition(":") for word in words.split()]
    return [Person(PersonBox(0, 0, 100 * float(size or 1), 100), VERDICTS[noun]) for noun, _, size in found]


NAMED = [
    ("A person rides their bike.", "woman", "A woman rides her bike."),
    ("A man rides his bike.", "woman", "A woman rides her bike."),
    ("A PERSON RIDES THEIR BIKE", "man", "A MAN RIDES HIS BIKE"),
    ("A person's hand holds a cup.", "woman", "A woman's hand holds a cup."),
    ("A person takes a photo of themselves.", "man", "A man takes a photo of himself."),
    ("A person smiles as they ride a horse.", "woman", "A woman smiles as she rides a horse."),
    ("A person smiles. They are wet and have a towel.", "man", "A man smiles. He is wet and has a towel."),
    ("A person waits while they're on the phone.", "woman", "A woman waits while she's on the phone."),
    ("A woman grins as she sits, reads and eats.", "man", "A man grins as he sits, reads and eats."),
    ("A person laughs as they try to sit and read.", "man", "A man laughs as he tries to sit and read."),
    ("A person knows they can swim and dive.", "man", "A man knows he can swim and dive."),
    ("A person slipped as they jumped.", "man", "A man slipped as he jumped."),
    ("A person stops because they don't see it.", "woman", "A woman stops because she doesn't see it."),
    ("A person with a wall behind them.", "woman", "A woman with a wall behind her."),
    ("A person with skis on their feet.", "man", "A man with skis on his feet."),
    ("A person and their dog.", "man", "A man and his dog."),
    ("A person runs. The person is tall.", "woman", "A woman runs. The woman is tall."),
    ("A person dressed as a clown.", "man", "A man dressed as a clown."),
    ("A person next to a fan and a baby elephant.", "man", "A man next to a fan and a baby elephant."),
    ("An adult on a bench.", "woman", "A woman on a bench."),
    ("A female surfer rides her board.", "man", "A surfer rides his board."),
    # Children
    ("A child flies a kite.", "man", "A boy flies a kite."),
    ("A person flies a kite.", "boy", "A boy flies a kite."),
    ("A little boy flies his kite.", "girl", "A little girl flies her kite."),
    ("An old person flies a kite.", "boy", "An old man flies a kite."),
    ("A child flies a kite.", "man girl:0.3", "A girl flies a kite."),
    ("A person holds a child.", "man girl:0.3", "A man holds a girl."),
    ("A person holds their baby.", "woman boy:0.3", "A woman holds her baby."),
    ("Two children play.", "girl girl", "Two girls play."),
    ("The two children's toys.", "boy boy", "The two boys' toys."),
    ("Two kids play.", "girl boy", "A boy and a girl play."),
    # Groups
    ("Two people are riding their bikes.", "woman man", "A man and a woman are riding their bikes."),
    ("Two men sit.", "woman woman:0.4", "Two women sit."),
    ("2 people sit.", "woman man", "A man and a woman sit."),
    ("A dog and two old people.", "woman man", "A dog and an old man and an old woman."),
    ("The two people sit.", "woman man", "The man and the woman sit."),
    ("A couple of people sit.", "woman man", "A man and a woman sit."),
    ("Three people sit.", "woman man woman", "A man and two women sit."),
    ("Three people sit.", "woman man girl", "A man, a woman and a girl sit."),
    ("A group of people sit.", "man man man:0.4", "A group of men sit."),
    ("A person talks to another person.", "woman woman", "A woman talks to another woman."),
    ("A person surfs.", "woman man:0.2", "A woman surfs."),
    ("A person surfs.", "woman woman", "A woman surfs."),
    # Pronouns that are not the person's
    ("A person buys apples and eats them.", "man", "A man buys apples and eats them."),
    ("A person feeds two dogs in their pen.", "man", "A man feeds two dogs in their pen."),
    ("A person and a dog on their walk.", "man", "A man and a dog on their walk."),
    ("A person watches cows as they graze.", "woman", "A woman watches cows as they graze."),
]


# A woman is in the only box. Each text is as the captioner wrote it, with what it must become in brackets.
LONG = [
    "The image shows a {man|woman} on a bench. {He|She} holds {his|her} hat. The {man|woman} is smiling.",
    "This is a black and white photo of a {man|woman}. In the picture, {he|she} sits.",
    "A surfer rides a wave. The {man|woman} bends {his|her} knees.",
    "A {man|woman} is painting a fence. {His|Her} shirt is red.",
    "A {man|woman} stands under two trees. Their leaves are red, and {he|she} looks up at them.",
    "A {person|woman} stands under two trees. Their leaves are red.",
    "A {woman|woman} stands by a statue of a {man|person}. {He holds|They hold} a sword.",
    "A {man|woman} stands by a statue of a {man|person}. {He holds|They hold} a sword. The {man|person} is tall.",
    "A {man|woman} stands by a bronze statue. {His|Their} arm is raised.",
    "A {woman|woman} looks at a mural. The {man|person} in it wears {his|their} crown.",
    "A {woman|woman} sits on a sofa. On the wall is a painting. It shows a {boy|child} with {his|their} dog.",
    "A {man|woman} holds a framed photo of a {man|person}.",
    "A {man|woman} holds a drawing that shows a smiling {girl|child}.",
    "A {woman|woman} watches a {man|person} on a TV screen.",
    "A {woman|woman} wears a shirt featuring a {man|person} with a guitar.",
    "A {man|woman} stands before a poster of Elvis. {He is|They are} singing.",
    "The image depicts a {man|woman}. {He|She} holds a vase depicting a {man|person}.",
    "Several players run. Another {man|person} sits on the grass with {his|their} dog.",
    "A bronze {man|person} sits on a bench with {his|their} newspaper.",
    "A statue stands in a park. The {man|person} holds a sword in {his|their} hand.",
    "A {woman|woman} reads. In the background, a {man|person} walks {his|their} dog.",
    "A {man|woman} reads. A {man|person} walks by in the distance. {He carries|They carry} a bag.",
    "A {woman|person} sits at a table. The {man|person} waves {his|their} hand.",
    "A {man|person} sits at a table. The {man|person} behind {him|them} waves.",
    "{She smiles|They smile} as a {man|person} walks by.",
    'A {man|woman} holds a sign that says "A person and their dog".',
]


@pytest.mark.parametrize("text", LONG)
def test_a_likeness_or_a_bystander_never_gets_the_gender_of_the_person_in_the_box(text):
    caption, expected = (re.sub(r"\{(.*?)\|(.*?)\}", side, text) for side in (r"\1", r"\2"))
    assert genders(join(caption, people("woman")).text) == genders(expected)


def test_a_statue_that_the_detector_found_does_not_decide_for_the_person():
    caption = "A person stands by a statue of a person."
    assert join(caption, people("man woman:0.3")).text == caption
    assert join(caption, people("woman woman:0.3")).text == "A woman stands by a statue of a person."


@pytest.mark.parametrize(("caption", "found", "expected"), NAMED)
def test_names_whom_the_verdicts_fit(caption, found, expected):
    assert join(caption, people(found)).text == expected


@pytest.mark.parametrize(
    ("caption", "found", "reason"),
    [
        ("A man rides his bike.", "", "no person was found"),
        ("A man rides his bike.", "?", "the person is unclear"),
        ("A person surfs.", "man woman:0.8", "differ in perceived gender"),
        ("A person surfs.", "man ?:0.8", "a person it may mean is unclear"),
        ("A person surfs.", "man boy", "a child or an adult"),
        ("A person hands a cup to another person.", "man woman:0.3", "differ in perceived gender"),
        ("A person watches a skier.", "man", "more people than the 1 found"),
        ("Two people sit.", "man", "more people than the 1 found"),
        ("Two people sit.", "man woman man", "differ in perceived gender"),
        ("Two people sit.", "man ?", "unclear"),
        ("People sit.", "man man woman:0.2", "differ in perceived gender"),
        ("These two people sit.", "man woman", "can't be made a list"),
        ("Two people's bags.", "man woman", "can't be made a list"),
    ],
)
def test_stays_neutral_and_says_why(caption, found, reason):
    joined = join(caption, people(found))
    assert joined.text == joined.neutral == neutralize(caption)
    assert joined.decisions[0].named is None
    assert reason in joined.decisions[0].reason


@pytest.mark.parametrize(
    "caption",
    [
        "A two-person tent.",
        "A two person tent.",
        "A child seat in a car.",
        "A children's book.",
        "A meeting in person.",
        "Two dogs chase their ball.",
        "A copy of People Magazine.",
        "A skier on their way down.",
        "",
    ],
)
def test_leaves_words_that_mean_no_one_in_the_picture(caption):
    assert join(caption, people("woman")).text == caption


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(sorted({word for caption, _, _ in NAMED for word in caption.split()})), max_size=12),
    st.lists(st.sampled_from(["woman", "girl", "?"]), max_size=3),
)
def test_never_names_a_gender_that_was_not_found(words, found):
    joined = join(" ".join(words), people(" ".join(found)))
    added = set(genders(joined.text)) - set(genders(joined.neutral))
    assert {gender for _, gender in added} <= {"woman"}
    if set(found) <= {"?"}:
        assert joined.text == joined.neutral
