import pytest

from evenlens.captions.tokens import tokenize_all

# The right-hand sides are what pycocoevalcap 1.2's PTBTokenizer gives.
PINNED = [
    (
        "A man's dog can't run, won't sit & cannot; gonna rest.",
        "a man 's dog ca n't run wo n't sit & can not gon na rest",
    ),
    (
        "The dogs' bowls say 'hello', \"sit\" (twice) [or] {not}",
        "the dogs bowls say hello sit -lrb- twice -rrb- -lsb- or -rsb- -lcb- not -rcb-",
    ),
    (
        "St. Louis, Mr. Lee and a U.S. flag at 5 p.m. by a T.V. etc.",
        "st. louis mr. lee and a u.s. flag at 5 p.m. by a t.v. etc.",
    ),
    (
        "3.5 or 1,000 at 10:30 for $5, 5% off, #1 in the '90s and 80's",
        "3.5 or 1,000 at 10:30 for $ 5 5 % off # 1 in the '90s and 80 's",
    ),
    ("black/white w/ a b&w or B&W photo of M&M's", "black/white w / a b & w or b&w photo of m&m 's"),
    ("a man.The dog,the cat;the end!", "a man.the dog the cat the end"),
    ("a well-known 3-year-old -- fast - slow ... wow!! ?", "a well-known 3-year-old fast slow wow !!"),
    (
        "5 o'clock, hors d'oeuvres, rock'n'roll, I'm sure they've, IT'S",
        "5 o'clock hors d'oeuvres rock 'n' roll i 'm sure they 've it 's",
    ),
    ("A café “menu” it’s — here… for £5 and ½ off", "a café menu it 's here for # 5 and 1/2 off"),
    ("a 2.5-inch 4x4 at 12:30pm :) see photo.jpg", "a 2.5-inch 4x4 at 12:30 pm :-rrb- see photo.jpg"),
    ("salt &amp; pepper", "salt & pepper"),
    ("a dog 's bowl does n't move .", "a dog 's bowl does n't move"),
]


@pytest.mark.parametrize(("text", "tokens"), PINNED)
def test_tokens_are_the_coco_evaluations(text, tokens):
    assert " ".join(tokenize_all([text])[0]) == tokens


@pytest.mark.parametrize("text", ["", "  \n", "...", '"!"'])
def test_no_word_gives_no_token(text):
    assert tokenize_all([text])[0] == ()
