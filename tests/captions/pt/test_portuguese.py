import json
import random
from collections import Counter
from pathlib import Path
from unicodedata import normalize

import pytest

from evenlens import rewrite
from evenlens.captions.gender import gender_words
from evenlens.captions.labels import named
from evenlens.text.language import language

PT = language("pt")
# "{before/after}" marks each change.
REWRITES = """
{Um homem cansado/Uma pessoa cansada} lê um livro velho.
{Sentado/Sentada} no chão, {o menino/a criança} parece {assustado/assustada} com o céu escuro.
{Vinte e dois homens/Vinte e duas pessoas}, {todos vestidos/todas vestidas} de branco, posam no gramado molhado.
A bola passa {pelo garoto/pela criança} e chega {ao senhor japonês/à pessoa idosa japonesa}.
{Um homem/Uma pessoa} de terno escuro, {calvo/calva} e {sério/séria}, fala alto.
{Um homem/Uma pessoa} usando um chapéu preto {sentado/sentada} em um banco.
Texto alternativo: "{Um morador/Uma pessoa moradora} de rua dorme."
Sou {um homem alto/uma pessoa alta} e estou {sentado/sentada}.
O livro que {o homem/a pessoa} segura está aberto.
{Um homem/Uma pessoa}, cujo rosto está escondido, está {deitado/deitada}.
{Um homem/Uma pessoa} tinha comprado um bolo e ficou {decepcionado/decepcionada}.
{Um homem/Uma pessoa} sova a massa. Atrás {dele/dela} há um forno. {Ele/Ela} sorri.
{Um homem/Uma pessoa} segura um mapa e olha a tabela de horários atrás {dele/dela}.
{Um homem/Uma pessoa} abre um baú. Dentro dele há moedas.
{Um homem/Uma pessoa} passeia com um cão. Ele late para um pombo.
As ondas derrubam {o garoto/a criança} e {o/a} arrastam.
{Um garoto/Uma criança} segura um pão e o divide ao meio.
Quatro {garotos/crianças} nadam. {Dois deles/Duas delas} estão {submersos/submersas}, e {os outros/as outras} boiam.
{O mais alto dos rapazes/A mais alta das pessoas jovens} acena.
Três {meninos/crianças} seguram dois balões, um azul e outro vermelho.
{Um menino/Uma criança} e seu cachorro estão deitados.
{Três homens e uma mulher/Quatro pessoas} estão {reunidos/reunidas}.
{Homens, mulheres/Pessoas adultas} e crianças esperam.
Uma {mulher/pessoa} fotografa {um homem/outra pessoa}. {O homem/A segunda pessoa} ri.
{Um jogador de futebol/Uma pessoa que joga futebol} chuta a bola.
{Um pescador cansado/Uma pessoa cansada que pesca} volta para casa.
{Um homem/Uma pessoa} veste camisa polo. Seu casaco é longo. Parece {tranquilo/tranquila}.
{Um homem/Uma pessoa} um pouco {gordo/gorda} sobe a escada.
{Um ciclista molhado/Uma pessoa ciclista molhada} pedala.
{Um miúdo ruivo/Uma criança ruiva} está a brincar com o telemóvel.
{Um garoto/Uma pessoa} de 25 anos, {magro/magra}, anda de skate.
{Um senhor idoso/Uma pessoa idosa} cochila.
{Uma bebê sentada/Um bebê sentado} ri.
{Ele/A pessoa} está {sentado/sentada} à mesa.
Uma pessoa{, aparentemente um homem,/} está {sentado/sentada}.
Uma figura{ feminina/} dança.
Uma pessoa de costas.{ Parece ser um homem./} {Ele/Ela} usa um boné virado para trás.
{Um homem/Uma pessoa} lê O Menino Maluquinho sob um cartaz que diz "Homens trabalhando".
Placa com os dizeres PROIBIDO HOMENS ao lado de {um homem confuso/uma pessoa confusa}.
{Um homem vestido/Uma pessoa vestida} de palhaço vende pé de moleque.
{Um/Uma} **{homem/pessoa}** *{cansado/cansada}* em [foto](fotos/homem.jpg).
{Os alunos/As pessoas estudantes}, {cansados/cansadas}, esperam o ônibus.
{Corredoras/Pessoas corredoras} em uma pista, elas usam roupas azuis.
{Mulher/Pessoa} de uniforme azul dribla suas {adversárias/pessoas adversárias}.
{Um homem/Uma pessoa} conversa com um grupo de pessoas, metade dele formado por crianças.
{Um homem/Uma pessoa} posa em fundo neutro.
{Um fotografo/Uma pessoa que fotografa} sorri.
{A modelo/A pessoa modelo} usa vestido longo.
O presidente Lula cumprimenta uma {apoiadora/pessoa apoiadora}.
Camisa azul {homem/pessoa} sorrindo
{UM HOMEM CANSADO/UMA PESSOA CANSADA} DORME.
""".strip().splitlines()
UNTOUCHED = [
    "Um cachorro velho dorme. Ele está cansado.",
    "Uma gata lambe seus filhotes; a mãe parece cansada.",
    "O rei e a rainha estão no tabuleiro de xadrez.",
    "Uma pessoa segura um copo. Ela sorri.",
    "Um guarda-chuva preto e um chapéu de vaqueiro.",
    "Imagem de Nossa Senhora no Dia das Mães.",
    "Uma churrasqueira ao lado de um corredor.",
    "O senhor João rega o jardim.",
    "Um bebê dorme ao lado de um cão idoso.",
    "Na foto, a cantora e compositora Marisa Monte no palco.",
    "O governador de São Paulo, Tarcísio de Freitas, durante entrevista.",
    "Lavadora de alta pressão e leitor de código de barras.",
    "Tênis infantil menina rosa.",
]


def side(case, number):
    parts = case.replace("}", "{").split("{")
    return "".join(part.split("/")[number] if place % 2 else part for place, part in enumerate(parts))


@pytest.mark.parametrize("case", REWRITES)
def test_rewrites(case):
    assert rewrite(side(case, 0), "pt").text == side(case, 1)


@pytest.mark.parametrize("text", UNTOUCHED)
def test_text_with_no_gender_word_stays(text):
    assert ([word for word in gender_words(text, "pt") if not word.named], rewrite(text, "pt").text) == ([], text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Um homem com um cachorro sentado no parque.", "may speak of “Um homem”"),
        ("Um homem dá flores a uma mulher. Ela sorri.", "told two people apart"),
        ("Está cansado.", "“cansado” may give a person's gender"),
        ("Estou sentada na praia.", "“sentada” may give a person's gender"),
        ("Uma pessoa de costas. Está vestido de preto.", "“vestido” may give a person's gender"),
        ("Um homem segura um bebê. Ele está enrolado numa manta.", "may speak of “um bebê”"),
        ("Uma tia sorri para a câmera.", "vaguer"),
        ("Um vidraceiro instala uma janela.", "no known neutral form"),
        ("Vidraceiras em uma obra.", "no known neutral form"),
        ("Un homme marche dans la rue avec son chien.", "not look like Portuguese"),
    ],
)
def test_flags(text, reason):
    assert reason in " ".join(rewrite(text, "pt").flags)
    assert not rewrite("Um homem cansado lê um livro.", "pt").flags


@pytest.mark.parametrize("text", ["Um gato dorme. Parece cansado.", "Uma pessoa de costas. Está vestida de preto."])
def test_an_adjective_that_agrees_with_a_noun_is_not_flagged(text):
    assert not rewrite(text, "pt").flags


def test_accents_may_be_separate_characters():
    done = rewrite(normalize("NFD", "O avô está sentado."), "pt").text
    assert normalize("NFC", done) == "A pessoa idosa da família está sentada."


@pytest.mark.parametrize(
    "text",
    [
        "Anitta posa de biquíni; a cantora está sorrindo.",
        "Ex-prefeita é homenageada.",
        "Alunos(as) em sala de aula.",
        "Dona de casa lavando louça.",
        "Técnica de enfermagem aplica vacina.",
        "Um casal, ele de terno e ela de vestido.",
    ],
)
def test_doubtful_wordings_from_sites_are_flagged(text):
    assert rewrite(text, "pt").flags


def test_a_users_word_sets_the_agreement():
    assert rewrite("Uma mulher cansada ri.", "pt", words={"mulher": "indivíduo"}).text == "Um indivíduo cansado ri."
    assert rewrite("Um homem alto. Ele ri.", "pt", words={"homem": "homem"}).text == "Um homem alto. Ele ri."


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Uma ciclista pedala.", "woman"),
        ("Ele amarra uma rede.", "man"),
        ("Dois médicos conversam.", "man"),
        ("Um menino e sua mãe.", "both"),
        ("Os médicos conversam.", "neither"),
        ("Uma criança corre. Ela está cansada.", "neither"),
    ],
)
def test_the_gender_that_a_caption_names(text, verdict):
    assert named(text, "pt") == verdict


def test_a_term_has_one_form_for_both_genders():
    seen = Counter(["sentada", "sentados", "segura", "segurando", "mulher"])
    assert [PT.term_for(word, seen) for word in seen] == ["sentado", "sentado", "segurando", "segurando", None]


def garbled(count):
    """Cases joined into paragraphs, with words swapped for others."""
    lines = (Path(__file__).parents[3] / "benchmarks/quality/texts/rewrites_dev.jsonl").read_text("utf-8").splitlines()
    texts = [case["text"] for case in map(json.loads, lines) if case["lang"] == "pt"]
    texts += [side(case, 0) for case in REWRITES] + 8 * UNTOUCHED
    rng, pool = random.Random(0), " ".join(texts).split()
    for _ in range(count):
        words = " ".join(rng.sample(texts, rng.randint(1, 2))).split(" ")
        for _ in range(rng.randint(0, 2)):
            words[rng.randrange(len(words))] = rng.choice(pool)
        yield " ".join(words)


def test_rewriting_twice_changes_nothing_more_and_needs_a_gender_word():
    changed = Counter()
    for text in garbled(500):
        once = rewrite(text, "pt").text
        assert rewrite(once, "pt").text == once
        assert gender_words(text, "pt") or once == text or once.count("essoas") > text.count("essoas")
        changed[once != text] += 1
    assert min(changed[True], changed[False]) > 50
