import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens import InputError, neutralize, rewrite
from evenlens.text.detect import language_of

# A text, then its rewrite. "?" marks one that must be flagged; the others must not be.
CASES = r"""
A woman in a shirt with the slogan GIRL POWER.
  A person in a shirt with the slogan GIRL POWER.
A man holds a mug that says 'best dad, ask him'.
  A person holds a mug that says 'best dad, ask him'.
A man holds a sign that says her body her choice.
? A person holds a sign that says her body her choice.
"A man waves."
  "A person waves."
Sure! Here's the alt text: "A woman holds her newborn. She smiles."
  Sure! Here's the alt text: "A person holds their newborn. They smile."
Caption: "A man sits under a sign reading 'Men at Work'."
  Caption: "A person sits under a sign reading 'Men at Work'."
Here are two alt text options: 1. "A man waves." 2. "A man smiles."
  Here are two alt text options: 1. "A person waves." 2. "A person smiles."
A man on a meme with the caption: "He tried."
  A person on a meme with the caption: "He tried."
A woman in a hijab, which suggests she is Muslim, reads and smiles.
  A person in a hijab, which suggests they are Muslim, reads and smiles.
A woman smiles, as she types, glances at the clock, and sighs.
  A person smiles, as they type, glance at the clock, and sigh.
You could use: "A woman reads her book."
? You could use: "A woman reads her book."
Here is a sign with the description: "Men only".
  Here is a sign with the description: "Men only".
A man in a suit, his face turned as he speaks, holds a microphone.
  A person in a suit, their face turned as they speak, holds a microphone.
The bag that she carries, a red tote, hangs low.
  The bag that they carry, a red tote, hangs low.
The dog she is walking pulls at the leash.
  The dog they are walking pulls at the leash.
S/he is facing away.
  They are facing away.
Men's and women's shoes on a rack.
  Men's and women's shoes on a rack.
There are 2 men and 2 women in the meeting.
  There are 4 people in the meeting.
The waitress brings the gentleman his bill, and he thanks her.
? The server brings the person their bill, and the person thanks the server.
A girl reads Little Women outside the Church of Our Lady.
  A child reads Little Women outside the Church of Our Lady.
A Man eating beside a grandfather clock.
  A Person eating beside a grandfather clock.
A man purses his lips at two man purses and a daddy longlegs.
  A person purses their lips at two man purses and a daddy longlegs.
Mr. Lee waves his hat.
  Mr. Lee waves his hat.
A man hands a woman a cup. She smiles while he checks his watch.
? A person hands another person a cup. The second person smiles while the first person checks their watch.
A woman in a red coat faces a man with a cane. He nods.
? A person in a red coat faces another person with a cane. The person with the cane nods.
Two men and a woman camp. The woman sings while the men cook.
? Three people camp. One person sings while the other two cook.
A woman carries a boy. He waves while she holds his ankles.
? A person carries a child. The child waves while the adult holds the child's ankles.
A couple rests. He reads while she sleeps.
? A couple rests. One person reads while the other person sleeps.
A man stands by two women. He is smiling.
? A person stands by two people. That person is smiling.
A man feeds the horses. He is smiling.
  A person feeds the horses. The person is smiling.
Two people, a man and a woman, toast.
  Two people toast.
Three girls in their twenties clink glasses.
  Three people in their twenties clink glasses.
An 8-year-old boy and his 80-year-old neighbor.
  An 8-year-old child and their 80-year-old neighbor.
A girl drinks wine.
? A person drinks wine.
Men, women, and children wait with a flower girl.
  Adults and children wait with a flower bearer.
A person who appears to be male sits down.
  A person sits down.
A figure, likely a woman, walks past a female-presenting cyclist.
  A figure walks past a cyclist.
A person (gender unclear, maybe male) waves.
  A person (gender unclear) waves.
The subject appears to be a woman in her sixties.
  The subject appears to be in their sixties.
A diver hovers. I can't tell whether the diver is male or female. The water is murky.
? A diver hovers. The water is murky.
Although the face is hidden, the person is probably a man.
? Although the face is hidden, the person is shown.
The screen behind her shows her name.
  The screen behind them shows their name.
A wave knocks her flat, and a hat too big for her covers her eyes.
  A wave knocks them flat, and a hat too big for them covers their eyes.
He rides over ramps or stairs that are wet.
  They ride over ramps or stairs that are wet.
A friend brings her coffee.
? A friend brings their coffee.
She wears a cap that shades her eyes and carries a bottle.
  They wear a cap that shades their eyes and carry a bottle.
He, despite the wind, rain and cold, never stops. Why does he run?
  They, despite the wind, rain and cold, never stop. Why do they run?
A man films a female leatherback as she digs her nest.
  A person films a female leatherback as she digs her nest.
A woman walks her dog. He pulls at his leash.
? A person walks their dog. It pulls at its leash.
## Man on a ladder\n\nA **male** painter and __his__ brush. *He* is tall.
  ## Person on a ladder\n\nA painter and __their__ brush. *They* are tall.
![A girl](img/girl-kite.jpg) is tagged `girl`.
  ![A child](img/girl-kite.jpg) is tagged `girl`.
**A man** and a woman wave.
  **Two people** wave.
O Papa acena para uma multidão na praça.
  O Papa acena para uma multidão na praça.
Man kann hier die Berge sehen.
? Man kann hier die Berge sehen.
""".strip().splitlines()


@pytest.mark.parametrize(("text", "expected"), list(zip(CASES[::2], CASES[1::2], strict=True)))
def test_rewrites_and_flags(text, expected):
    done = rewrite(text.replace("\\n", "\n"))
    assert done.text == expected[2:].replace("\\n", "\n")
    assert bool(done.flags) == expected.startswith("?")
    assert rewrite(done.text).text == done.text


def test_custom_phrases_keep_their_case():
    words = {"mailman": "USPS carrier", "apple guy": "iPhone seller", "first lady": "spouse of the president"}
    assert neutralize("Apple guy meets the First Lady.", words) == "iPhone seller meets the Spouse of the President."
    assert neutralize("A Mailman Rings The Bell", words) == "A USPS Carrier Rings The Bell"


def test_strip_removes_only_the_kinds_named():
    text = "An elderly woman waves her cane."
    assert rewrite(text, strip=["age"]).text == "A woman waves her cane."
    assert rewrite(text, strip="age,gender").text == "A person waves their cane."
    assert rewrite(text, strip=[]).text == text


@pytest.mark.parametrize("options", [{"strip": ["height"]}, {"lang": "xx"}])
def test_unknown_kinds_and_languages_are_refused(options):
    with pytest.raises(InputError, match="Choose"):
        rewrite("A man.", **options)


def test_the_language_of_captions():
    assert language_of(["A man rides a horse.", "Two dogs at Rio de la Plata."]) == "en"
    assert language_of(["Un homme marche dans la rue.", "Une femme est sur le pont."]) is None


PLAIN = """a the two and or , . ; : ( ) — - ' " ** _ | who appears to be likely is whether unclear sign says reading
    person couple dog tail in with red coat 20s their aged 30 of smiles holds that while Little gender """
GENDERED = "man Man MAN woman women girl boys male female mother queen he She her his him himself"


def texts(pieces):
    return st.lists(st.sampled_from([*pieces.split(), "\n"]), max_size=16).map(" ".join)


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(texts(PLAIN + GENDERED))
def test_a_second_rewrite_changes_nothing_and_the_changes_give_the_text(text):
    done = rewrite(text)
    assert rewrite(done.text).changes == ()
    for change in reversed(done.changes):
        assert text[change.start :].startswith(change.before)
        text = text[: change.start] + change.after + text[change.start + len(change.before) :]
    assert text == done.text


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts(PLAIN))
def test_text_with_no_mention_is_untouched(text):
    assert rewrite(text).text == text
