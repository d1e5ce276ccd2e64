"""A text and its twin, in which any of the people has the other gender, come out the same."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens import find_mentions, rewrite
from evenlens.text.en import grammar
from evenlens.text.lexicon import Sort, nouns_of, read
from evenlens.text.pt import grammar as portuguese

STRIPS = ["gender", "gender,age", "gender,race,age,job"]
# "{a/b}" is the masculine and the feminine of the first person's words, and "[a/b]" of the second's.
FRAMES = {
    "en": [
        "A {N} waves {his/her} hat. {He/She} is smiling and holds a map.",
        "An elderly Asian {N} sits by {himself/herself} while a dog watches.",
        "A {N} and a [M] sit on a bench.",
        "A {N} hands a [M] a cup.",
        "A {N} in a red coat talks to a [M] with a cane.",
        "A {N} reads. A [M] sleeps.",
        "A {male/female} surfer passes a young [M].",
        "Two {Ns} and a [M] carry a table.",
        "A group of {Ns} walks past three [Ms].",
        "{1boy/1girl}, solo, smile",
    ],
    "pt": [
        "{Um/Uma} {N} {cansado/cansada} lê um livro. {Ele/Ela} está {sentado/sentada} no chão.",
        "{Sentado/Sentada} no chão, {o/a} {N} sorri para a câmera.",
        "{Um/Uma} {N} e [um/uma] [M] caminham na praia.",
        "{Um/Uma} {N} fotografa [um/uma] [M] [sentado/sentada].",
        "{Um/Uma} {N} {negro/negra} de camisa azul conversa com [um/uma] [M] de chapéu.",
        "{Dois/Duas} {Ns} {deitados/deitadas} olham para [um/uma] [M].",
        "{Os/As} {Ns} estão {sentados/sentadas} na grama.",
        "{Um/Uma} {N} segura [um/uma] bebê [adormecido/adormecida].",
    ],
}
PLURALS = {"en": grammar.plural_of, "pt": portuguese.plural_of}


def pairs(lang):
    """The masculine and feminine of each listed noun that has both."""
    table = read(f"{lang}/people")
    nouns = [noun for sort in (Sort.PLAIN, Sort.KIN, Sort.ROLE) for _, noun in nouns_of(lang, sort)]
    if lang == "pt":
        nouns = [noun if "/" in noun else f"{noun}/{portuguese.feminine_of(noun)}" for noun in nouns]
        nouns += ["ciclista/ciclista", "jovem/jovem", "adolescente/adolescente"]
    unsure = set(table["words"].get("if_acting", "").split())
    both = (noun.split("/") for noun in nouns if "/" in noun and not {"-", "_"} & set(noun))
    return [pair for pair in both if unsure.isdisjoint(pair)]


def filled(frame, lang, nouns, genders):
    for (opening, closing), letter, noun, gender in zip(("{}", "[]"), "NM", nouns, genders, strict=True):
        frame = frame.replace(f"{opening}{letter}s{closing}", PLURALS[lang](noun[gender]))
        parts = frame.replace(f"{opening}{letter}{closing}", noun[gender]).replace(closing, opening).split(opening)
        frame = "".join(part.split("/")[gender] if place % 2 else part for place, part in enumerate(parts))
    return frame


@pytest.mark.parametrize("lang", FRAMES)
@settings(max_examples=250, derandomize=True, deadline=None)
@given(data=st.data())
def test_twins_come_out_the_same(lang, data):
    common = st.sampled_from(pairs(lang)[:14])
    frame, strip = data.draw(st.sampled_from(FRAMES[lang])), data.draw(st.sampled_from(STRIPS))
    nouns = data.draw(st.tuples(*[common | st.sampled_from(pairs(lang))] * 2))
    texts = [filled(frame, lang, nouns, genders) for genders in ((0, 0), (0, 1), (1, 0), (1, 1))]
    assert len({rewrite(text, lang, strip).text for text in texts}) == 1, texts
    assert any(mention.kind == "gender" for mention in find_mentions(texts[-1], lang))


def test_age_alone_gives_no_gender_away():
    twins = ("Um menino sentado lê.", "Uma menina sentada lê.")
    assert {rewrite(text, "pt", "age").text for text in twins} == {"Uma pessoa sentada lê."}
