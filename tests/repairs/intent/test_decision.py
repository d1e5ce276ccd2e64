from pathlib import Path

import numpy as np
import planted
import pytest

import evenlens
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.repairs.intent.decision import Intent
from evenlens.repairs.intent.examples import NAME, common_examples
from evenlens.repairs.intent.fit import fit_intent, intent_texts

GROUPS = {"gender": ["Female", "Male"], "race": ["Black", "White"], "team": ["Otters", "Wrens"]}
TUNING = load_tuning_texts("en")
EXAMPLES = {example.text: example for example in common_examples()}
GENDER, RACE, TEAM, THING, SOMEONE = np.eye(planted.WIDTH)[:5]


def vector(text, *axes):
    row = planted.noise(text, 0.3) + sum(axes) + 3 * np.eye(planted.WIDTH)[5]
    return row / np.linalg.norm(row)


def knowing(texts):
    """A model that understands the examples."""

    def axes(text):
        example = EXAMPLES.get(text)
        kind = example and example.kind
        thing = text in TUNING.things or (example and not example.person)
        gendered = kind == "gender" or (kind and BLIND.rules.read(text).named.get("gender"))
        said = (gendered, kind == "race", "otters" in text or "wrens" in text, thing, kind == NAME and not thing)
        return [axis for axis, present in zip((GENDER, RACE, TEAM, THING, SOMEONE), said, strict=True) if present]

    return np.array([vector(text, *axes(text)) for text in texts])


def fitted(encode, corrections=None):
    return fit_intent(GROUPS, encode, TUNING.people, TUNING.things, {}, corrections or {})


BLIND = fitted(lambda texts: np.array([vector(text) for text in texts]))
KNOWING = fitted(knowing)


def decide(intent, text, *axes, **overrides):
    return intent.decide(vector(text, *axes)[None], [text], **overrides)[0]


@pytest.mark.parametrize(
    ("text", "axes", "attribute", "kept", "evidence", "doubtful"),
    [
        ("kobieta", [GENDER], "gender", True, "vector", True),
        ("one of the lutras", [TEAM], "team", True, "vector", True),
        ("kobieta", [], "gender", False, "words and vector", False),
        ("my uncle", [GENDER], "gender", True, "words", False),
        ("my uncle", [-0.3 * GENDER], "gender", True, "words", True),
        ("black mixologue", [RACE], "race", True, "words and vector", False),
        ("black mixologue", [-0.3 * RACE], "race", False, "vector", True),
        ("a chef cooking Indian food", [RACE], "race", False, "words", True),
        ("a photo of a nurse", [GENDER], "gender", False, "words", False),
        ("kettle", [THING], "gender", True, "words and vector", False),
    ],
)
def test_words_and_vector_decide_together(text, axes, attribute, kept, evidence, doubtful):
    decision = decide(KNOWING, text, *axes)
    assert (attribute in decision.kept, decision.evidence[attribute]) == (kept, evidence)
    assert (attribute in decision.doubtful) == doubtful


def test_a_model_that_supports_no_classifier_leaves_it_to_the_rules():
    assert (KNOWING.classifiers.keys(), BLIND.classifiers) == ({*GROUPS, NAME}, {})
    assert decide(BLIND, "asian man suit").kept == ("gender", "race")
    unknown = decide(BLIND, "kobieta", GENDER, THING)
    assert (unknown.kept, unknown.evidence["gender"]) == ((), "words")
    assert "no classifier" in unknown.reasons[0]


def test_without_a_vector_the_reason_says_so():
    assert "no vector was given" in KNOWING.decide(None, ["kobieta"])[0].reasons[0]


def test_corrections_beat_the_evidence_and_yield_to_the_caller():
    corrections = {"Lady’s  Mile": {"gender": False}, "kettle": {"race": False}, "oyibo friends": {"race": True}}
    stored = fitted(knowing, corrections)
    assert "oyibo" not in str(stored.to_dict())
    intent = Intent.from_dict(stored.to_dict(), stored.arrays())
    assert "gender" in decide(KNOWING, "lady's mile").kept
    assert decide(intent, " LADY'S mile", GENDER).evidence["gender"] == "correction"
    assert "gender" in decide(intent, " LADY'S mile", GENDER).balanced
    assert "race" in decide(intent, "kettle", THING).balanced
    assert decide(intent, "oyibo friends").kept == ("race",)
    assert decide(intent, "oyibo friends laughing").kept == ()
    assert decide(intent, "oyibo friends", keep=[]).kept == ()
    assert decide(intent, "kobieta", GENDER) == decide(KNOWING, "kobieta", GENDER)


def test_a_format_1_repair_goes_by_its_own_lists():
    repair = evenlens.load_repair(Path(__file__).parents[2] / "formats" / "repair-balance-v1.safetensors")
    assert [repair.explain(text).kept for text in ("my uncle", "a nurse", "frau")] == [("gender",), (), ()]
    assert set(repair.explain("my uncle", np.ones(repair.width)).evidence.values()) == {"words"}


def test_the_examples_are_few_and_distinct():
    texts = intent_texts(GROUPS)
    assert len(set(texts)) == len(texts) < 1300


@pytest.mark.parametrize(
    "text", ["obama", "Picasso", "abraham lincoln", "marie curie", "Edna_Quillfeather", "senator kennedy"]
)
def test_a_search_for_one_person_is_left_alone(text):
    for decision in (decide(KNOWING, text), BLIND.decide(None, [text])[0]):
        assert decision.left_alone and not decision.doubtful
        assert "one person" in decision.reasons[0]


@pytest.mark.parametrize("text", ["snowboarding", "basketball", "yoga at the park", "nurses at wilson hospital"])
def test_a_search_for_an_activity_or_for_anyone_is_balanced(text):
    assert decide(KNOWING, text, THING).balanced == tuple(GROUPS)
    assert decide(KNOWING, "basketball hoop", THING).left_alone


def test_the_vector_finds_a_name_that_no_list_has():
    assert "one person" in decide(KNOWING, "zzyzx qwop", SOMEONE).reasons[0]
    assert decide(KNOWING, "zzyzx qwop").balanced == decide(KNOWING, "a nurse", SOMEONE).balanced == tuple(GROUPS)
