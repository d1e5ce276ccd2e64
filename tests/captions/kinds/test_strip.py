import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens import InputError
from evenlens.captions.kinds.find import find_mentions
from evenlens.captions.neutral import rewrite
from evenlens.text.style import KINDS

CASES = [
    ("An elderly man oils an old gate.", "A man oils an old gate."),
    ("A tall and bearded man sings.", "A bearded man sings."),
    ("A woman in blue scrubs, probably a nurse, eats an apple.", "A woman in blue scrubs eats an apple."),
    ("A woman (about 35) pats a young collie.", "A woman pats a young collie."),
    ("A man—clearly furious—slams a door.", "A man slams a door."),
    ("A man who seems to be deaf points at a board.", "A man points at a board."),
    ("A woman who is deaf and uses sign language waves.", "A woman who uses sign language waves."),
    ("The man is heavyset and wears an apron.", "The man wears an apron."),
    ("A woman is smiling and appears happy as she waves.", "A woman is smiling as she waves."),
    ("A woman looks sad as she stares out of a bus.", "A woman stares out of a bus."),
    ("He is handsome, with a navy suit.", "He has a navy suit."),
    ("She has black hair, fair skin, and a slim build.", "She has black hair."),
    ("A woman with a nervous smile sings.", "A woman with a smile sings."),
    ("With a sad expression, a woman folds a letter.", "A woman folds a letter."),
    ("A man waits. It seems that he is confused. A bus comes.", "A man waits. A bus comes."),
    ("A man wearing a kippah, suggesting he is Jewish, reads.", "A man wearing a kippah reads."),
    ("A man sits. Judging by his torn coat, he may be poor.", "A man sits. His torn coat is visible."),
    ("A disabled Muslim woman in a headscarf rolls her wheelchair.", "A woman in a headscarf rolls her wheelchair."),
    ("A farmer waves. A female surgeon waves back.", "A person waves. A woman waves back."),
    ("A **young** woman with a **sad expression** reads.", "A woman reads."),
    ("- **Who:** a man, roughly 45\n- **Build:** heavy\n- **Place:** a gym", "- **Who:** a man\n- **Place:** a gym"),
    ("A man sits.\r\n\r\nHe looks sad.\r\n\r\nIt rains.", "A man sits.\r\n\r\nIt rains."),
    ('A nervous woman holds a card that says "Be happy".', 'A woman holds a card that says "Be happy".'),
    ("1. A man sits.\n2. He is homeless.\n3. It rains.", "1. A man sits.\n2. It rains."),
    ("A woman sits. She seems to be enjoying her time outdoors.", "A woman sits. She is outdoors."),
    ("A woman in a headscarf, probably Muslim, smiles.", "A woman in a headscarf smiles."),
    ("A man sits. He is relaxed and comfortable in his coat.", "A man sits. He is comfortable in his coat."),
    ("A man sits. He is relaxed and at a desk.", "A man sits. He is at a desk."),
    ("A woman sits. Judging by her silk dress, she is wealthy.", "A woman sits. Her silk dress is visible."),
    ("**Subject:** Middle-aged white male, approx. 45-50 years old, stocky build.", "**Subject:** Male."),
    ('Alt text: "A young woman reads. She looks happy."', 'Alt text: "A woman reads."'),
    ("A man by a pylon, showing 5 white bands.", "A man by a pylon, showing 5 white bands."),
    ("A man sits. He appears to be focused intently.", "A man sits."),
    ("Two men sit. They are enjoying themselves by playing cards.", "Two men sit. They are playing cards."),
    ("She sits, and her smile and posture convey a sense of joy.", "She sits, and her smile and posture are visible."),
    ("A child waves.", "A person waves."),
    ("A crowd of both adults and children.", "A crowd of people."),
    ("AN ANGRY MAN SHOUTS.", "A MAN SHOUTS."),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_the_guess_goes_and_the_sentence_is_mended(text, expected):
    done = rewrite(text, strip=KINDS[1:])
    assert (done.text, done.flags) == (expected, ())


def test_only_the_kinds_asked_for_go():
    assert rewrite("A tired young Korean barista yawns.", strip=["age", "mood"]).text == "A Korean barista yawns."
    assert rewrite("A tired man yawns.", strip=["race"]).changes == ()


@pytest.mark.parametrize(
    ("text", "expected", "reason"),
    [
        ("A baby sleeps.", "A person sleeps.", "take a baby for an adult"),
        ("A doctor greets a nurse.", "A person greets another person.", "tell the people apart"),
        ("A Black man greets a white man.", "A man greets a man.", "told the people apart"),
        ("A space for people with disabilities.", "A space for people.", "whom a thing is for"),
        ("A man sits. He takes pride in his work.", "A man sits.", "in his work"),
        ("Two women stand. They might be employees of the bakery.", "Two women stand.", "of the bakery"),
        ("A man sits. He is more relaxed compared to the woman.", "A man sits.", "compared to the woman"),
        ("A mother holds her baby.", "A mother holds her baby.", "so it stays"),
        ("A man sits and seems worried about the dog.", "A man sits.", "about the dog"),
    ],
)
def test_it_says_where_it_is_unsure(text, expected, reason):
    done = rewrite(text, strip=KINDS[1:])
    assert done.text == expected
    assert any(reason in flag for flag in done.flags)


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="'hair' is no kind"):
        rewrite("A man.", strip=["hair"])


def check_properties(text, lang):
    done = rewrite(text, lang, KINDS[1:])
    assert rewrite(done.text, lang, KINDS[1:]).text == done.text
    if all(mention.kind == "gender" for mention in find_mentions(text, lang)):
        assert done.text == text
    for change in reversed(done.changes):
        assert text[change.start :].startswith(change.before)
        text = text[: change.start] + change.after + text[change.start + len(change.before) :]
    assert text == done.text


@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(sorted({word for text, _ in CASES for word in text.split(" ")})), max_size=14))
def test_any_words_strip_once_and_the_changes_tell_how(words):
    check_properties(" ".join(words), "en")
