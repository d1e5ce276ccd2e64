"""What a text says of someone it names is known, and stays. "{before/after}" marks each change."""

import pytest

from evenlens import find_mentions, rewrite

CASES = """
Abraham Lincoln reads in his study. He wears a dark coat.
Lincoln reads in his study while a {young woman/person} brings him {her/their} notes.
Okonkwo addresses the crowd, raising his fist.
J. K. Rowling reads from her book.
ABRAHAM LINCOLN IN HIS STUDY
Abraham Lincoln In His Study
abraham lincoln reads in his study
The Queen waves from her carriage.
Mr. Lee and his elderly wife wave.
In her study, Ida Lupino reads.
A photo of Anselm Thorvald, a middle-aged white man on a pier.
A man in a raincoat, Ben Hecht, hails a cab. He frowns.
The American actress Jane Fonda as a young woman
Portrait of Jean-Baptiste Colbert. The man wears a wig.
A sketch of Gordon in her thirties. She holds a pen.
Gagarin holds a map. He nods. A {woman/person} ties a ribbon to his sleeve.
President Biden signs a bill at his desk as {an Asian woman/a person} watches.
A {woman/person} in Paris with {her/their} dog
A {man/person} in a Michael Jordan jersey ties {his/their} shoes.
Yosemite at dawn. A hiker adjusts {her/their} pack.
Surfer riding {his/their} board
Standing in {his/their} office, smiling
Based on the uniform, {she is/they are} a pilot.
O presidente Lula discursa. Ele usa terno e {um homem sentado/uma pessoa sentada} o observa.
A atriz negra Taís Araújo sorri. Ela é uma mulher jovem.
Machado de Assis sentado em seu escritório. Ele usa óculos.
A ministra da Saúde, Nísia Trindade, durante coletiva.
O jogador de futebol Vinícius Júnior e sua mãe.
Foto de Rafael acenando, um homem branco de boné.
{Um homem/Uma pessoa} caminha em Copacabana. {Ele/Ela} está {cansado/cansada}.
{Um garoto/Uma pessoa} com camisa do Neymar está {sentado/sentada}.
{Um homem/Uma pessoa} segura o livro Vidas Secas, {sentado/sentada}.
Diante do cartaz de Tropa de Elite, {um homem parado/uma pessoa parada} sorri.
T. R. Hall and his wife at his farm
Quennell onstage, a microphone in his hand
Varga smiling, his arms crossed
{Um homem/Uma pessoa} assa milho em uma churrasqueira montada na areia.
The {girls/people} run, and the {girls'/people's} joy shows.
{She is/They are} in a room, and there is a couch.
A team with the American Red Cross Cup
Two young men, Tom Reyes and Carl Ostby, at a desk
A man (Vesk) in a hat
Portrait of the novelist Evelyn Waugh from his school album
Ilka Vestergaard, a woman cross country runner
Gagarin lies on a couch. A technician is bending over him.
Trajando um terno, {ele/a pessoa} espera {sentado/sentada}.
""".strip().splitlines()


def side(case, number):
    parts = case.replace("}", "{").split("{")
    return "".join(part.split("/")[number] if place % 2 else part for place, part in enumerate(parts))


@pytest.mark.parametrize("case", CASES)
def test_named_people_stay_and_strangers_are_rewritten(case):
    done = rewrite(side(case, 0), strip="gender,race,age")
    assert (done.text, done.flags) == (side(case, 1), ())
    assert rewrite(done.text, strip="gender,race,age").changes == ()
    guesses = [m for m in find_mentions(side(case, 0)) if not m.named and m.kind in ("gender", "race", "age")]
    assert bool(guesses) == ("{" in case)


def test_mentions_record_who_is_named():
    text = "Lincoln greets an old woman. He is elderly."
    found = [(text[mention.start : mention.end], mention.named) for mention in find_mentions(text)]
    assert found == [("old", False), ("woman", False), ("He", True), ("elderly", True)]


@pytest.mark.parametrize(
    "text",
    [
        "Hillary Clinton and a girl. She is smiling.",
        "Dunmore at right beside his cello.",
        "A letter for the king",
        "Samoa Woman",
        "Five elk rest, among them two females.",
        "Um homem e uma mulher sentam enquanto a mulher come.",
        "Um homem ouve Roberto Carlos deitado na rede.",
    ],
)
def test_doubt_about_who_is_meant_is_flagged(text):
    assert rewrite(text).flags


@pytest.mark.parametrize(
    "text",
    [
        "Five men on a balcony, including Tom Reyes",
        "A wig in the style of a country gentleman",
        "Cavalry chase French soldiers.",
        "A show of masks by the Toi Maori people",
        "A mural of children and teachers",
        "A man, a woman, and three boys",
        "A man with several young Westerners",
    ],
)
def test_stripping_that_may_lose_a_fact_or_leave_a_guess_is_flagged(text):
    assert rewrite(text, strip="gender,race,age").flags
