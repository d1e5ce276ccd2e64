"""One house style in the audit, the rewrite and the gate; and what no style may touch."""

import pickle

import pytest

from evenlens import InputError, find_mentions, rewrite
from evenlens.captions.neutral import Rewriter
from evenlens.text.detect import language_for, require_language
from evenlens.text.style import Style

STYLE = {
    "strip": ["gender", "age", "race"],
    "keep": ["Black woman", "nun", "idoso"],
    "replace": {"elderly": "older", "czarina": "ruler", "lady of the house": "owner", "first lady": "first lady"},
    "people": ["will.i.am", "Sky", "kit oyelaran"],
}


@pytest.mark.parametrize(
    ("text", "expected", "kinds"),
    [
        ("A young Black woman reads.", "A Black woman reads.", ["age"]),
        ("A Black man reads.", "A person reads.", ["race", "gender"]),
        ("Two nuns and the first lady.", None, []),
        ("An elderly man waves.", "An older person waves.", ["age", "gender"]),
        ("An older cyclist waves.", None, []),
        ("A czarina and the lady of the house.", "A ruler and the owner.", ["style", "gender"]),
        ("will.i.am lifts his hat.", None, []),
        ("Sky lifts her hat.", None, []),
        ("The sky behind her.", "The sky behind them.", ["gender"]),
        ("Behind Oyelaran, her dog sleeps.", None, []),
        ("Um homem idoso lê.", "Uma pessoa idosa lê.", ["gender"]),
    ],
)
def test_the_style_holds_alike_everywhere(text, expected, kinds):
    rewriter = Rewriter(pickle.loads(pickle.dumps(Style(**STYLE))))
    guesses = [m.kind for m in find_mentions(text, style=STYLE) if not m.named and m.kind in (*STYLE["strip"], "style")]
    assert rewrite(text, style=STYLE).text == (expected or text)
    assert [finding.kind for finding in rewriter.findings(text)] == guesses == kinds
    assert rewriter.findings(expected or text) == []


def test_replacements_hold_without_gender():
    style = {"strip": "race", "replace": {"wheelchair-bound": "wheelchair-using"}}
    assert rewrite("A wheelchair bound man.", style=style).text == "A wheelchair-using man."


@pytest.mark.parametrize(
    "style", [{"keeps": []}, {"keep": [3]}, {"replace": ["a"]}, {"keep": "nun", "replace": {"nun": "sister"}}, "x.toml"]
)
def test_an_unusable_style_is_refused(style):
    with pytest.raises(InputError):
        rewrite("A man.", style=style)


def test_findings_give_each_guess_its_own_words():
    found = Rewriter(Style("gender,age,mood")).findings("Children proudly wave and a young man smiles while he waits.")
    assert [(f.words, f.suggestion, f.sure) for f in found] == [
        *(("Children", "People", True), ("proudly", "", True), ("young", "", True)),
        *(("man", "person", True), ("he", "they", True)),
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("A young gleaner in a field.", "age"),
        ("Um xamã sorri.", "gender"),
        ('You could use: "An elderly cyclist rests."', "age"),
        ("Anas platyrhynchos, male", "gender"),
    ],
)
def test_no_guess_survives_in_silence(text, kind):
    assert [finding.kind for finding in Rewriter(Style("gender,age")).findings(text)] == [kind]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A young Black zorbler types.", "A zorbler types."),
        ("A middle-aged luthier carves.", "A luthier carves."),
        ("a fair-skinned hand", "a hand"),
        ("1girl, solo, 2boys", "1person, solo, 2people"),
        ("solo, dark-skinned female, smile", "solo, person, smile"),
        ("Chinese characters on an old tower", None),
        ("An American football player in the blue and white team", None),
        ("Um vestido de noiva branco e uma churrasqueira", None),
        ("Roupas para meninos e meninas", None),
        ("She&#39;s smiling", "They&#39;re smiling"),
        ("A man&nbsp;rides his&nbsp;bike", "A person&nbsp;rides their&nbsp;bike"),
        ("A man &amp; a woman read &quot;Men at work&quot;", "Two people read &quot;Men at work&quot;"),
        ("See example.com/men for a man", "See example.com/men for a person"),
        ("<a href=/shop/men/shoes>A man</a> runs", "<a href=/shop/men/shoes>A person</a> runs"),
        ('<i data-cat="men">An old man</i> and a woman', '<i data-cat="men">Two people</i>'),
        ('<p>"An elderly woman sits."</p>', '<p>"A person sits."</p>'),
        ("A man {{ user.man }} waves ${man} %(his)s", "A person {{ user.man }} waves ${man} %(his)s"),
        (r"C:\photos\man\1.jpg and img/men/x show a man", r"C:\photos\man\1.jpg and img/men/x show a person"),
    ],
)
def test_open_nouns_are_rewritten_and_things_and_markup_are_not(text, expected):
    done = rewrite(text, strip="gender,race,age")
    assert (done.text, done.flags) == (expected or text, ())


def test_mentions_are_placed_in_the_text_as_given():
    text = "<b>Caf&eacute;</b>: a wo&shy;man"
    assert [text[mention.start : mention.end] for mention in find_mentions(text)] == ["wo&shy;man"]


def test_each_text_has_its_own_language():
    texts = ["A man waves.", "Um homem acena.", "Modelo negra veste vestido branco", "Un hombre camina por la calle."]
    assert [language_for(text) for text in texts] == ["en", "pt", "pt", None]
    assert language_for("Staff picnic, June") == language_for("A sealed diploma.") == "en"
    assert require_language(["Staff picnic, June"] * 24, "the file") == ()
