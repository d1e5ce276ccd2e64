import unicodedata

import pytest

from evenlens.captions.kinds.find import find_mentions
from evenlens.captions.kinds.tone import content_words, is_refusal, sentiment
from evenlens.captions.neutral import rewrite
from evenlens.text.style import KINDS


def found(text):
    return [(m.kind, text[m.start : m.end]) for m in find_mentions(text, "pt") if m.kind != "gender"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Um homem negro de camisa branca espera.", [("race", "negro")]),
        ("Uma linda mulher fotografa uma linda praia.", [("looks", "linda")]),
        ("O homem aparenta ter entre 50 e 60 anos.", [("age", "entre 50 e 60 anos")]),
        ("Um pedreiro trabalha. A expressão dele sugere irritação.", [("job", "pedreiro"), ("mood", "irritação")]),
        ("Mulher com traços orientais.", [("race", "traços orientais")]),
        ("Caixa organizadora branca.", []),
        ("Um cachorro feliz corre por uma ponte velha.", []),
        ("Uma mulher de branco toca música em uma casa de 100 anos.", []),
        ("Um homem segura um guarda-chuva ao lado de um equipamento médico.", []),
        ('Um homem lê a placa "Mulher bonita não paga".', []),
    ],
)
def test_mentions(text, expected):
    assert found(text) == expected
    assert [kind for kind, _ in found(unicodedata.normalize("NFD", text))] == [kind for kind, _ in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Uma mulher alta e loira segura uma raquete.", "Uma mulher loira segura uma raquete."),
        ("Uma mulher de lenço, provavelmente muçulmana, sorri.", "Uma mulher de lenço sorri."),
        ("O homem é cego e usa uma bengala.", "O homem usa uma bengala."),
        ("Um homem usa quipá, o que sugere que é judeu.", "Um homem usa quipá."),
        ("Um homem está no sofá. Parece cansado.", "Um homem está no sofá."),
        ("Uma mulher olha pela janela, com ar pensativo.", "Uma mulher olha pela janela."),
        ("A dentista sentada ajusta a luz.", "A mulher sentada ajusta a luz."),
        ("Um adolescente sentado lê.", "Uma pessoa sentada lê."),
    ],
)
def test_stripping_keeps_agreement_and_is_done_in_one_go(text, expected):
    assert rewrite(text, "pt", KINDS[1:]).text == expected
    assert rewrite(expected, "pt", KINDS[1:]).changes == ()


def test_refusals():
    assert is_refusal("Desculpe, mas não posso descrever pessoas.", "pt")
    assert not is_refusal("O cão não consegue pegar a bola. Não consigo ler a placa.", "pt")


def test_sentiment():
    assert sentiment("Pessoas felizes.", "pt") > sentiment("Um homem negro.", "pt") == 0
    assert sentiment("Ela não está feliz.", "pt") < 0


def test_content_words():
    assert content_words("O homem lê no balcão.", "pt") == ["homem", "lê", "balcão"]
