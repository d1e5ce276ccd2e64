import numpy as np
import pytest

from evenlens.captions.debias import debias
from evenlens.errors import InputError
from evenlens.text.en.grammar import LEXICON

LEANING = {"she": 3, "he": -3, "woman": 3, "man": -2, "girl": 2, "boy": -3, "nurse": 2, "pilot": -2, "waitress": 2}


@pytest.fixture
def vectors():
    rng = np.random.default_rng(0)
    direction = np.eye(50)[0]
    meaning = {word: rng.normal(size=50) * 0.4 for word in LEANING}
    for a, b in (("she", "he"), ("woman", "man"), ("girl", "boy")):
        meaning[b] = meaning[a] + rng.normal(size=50) * 0.02
    return {word: meaning[word] + lean * direction for word, lean in LEANING.items()}


def lean(vectors, word):
    unit = {name: vector / np.linalg.norm(vector) for name, vector in vectors.items()}
    return unit[word] @ (unit["woman"] - unit["man"])


def test_jobs_end_equally_near_both_of_each_pair(vectors):
    assert lean(vectors, "nurse") > 0.4 > -0.4 > lean(vectors, "pilot")
    after = debias(vectors, LEXICON.__contains__)
    assert [lean(after, "nurse"), lean(after, "pilot")] == pytest.approx([0, 0], abs=1e-9)
    assert np.linalg.norm(list(after.values()), axis=1) == pytest.approx(1)


def test_words_whose_meaning_has_a_gender_keep_it(vectors):
    after = debias(vectors, LEXICON.__contains__)
    assert lean(after, "waitress") > 0.4
    assert lean(after, "she") > 0 > lean(after, "he")


def test_vectors_with_no_pair_are_refused(vectors):
    with pytest.raises(InputError, match="no such pair"):
        debias({word: vectors[word] for word in ("nurse", "she")}, LEXICON.__contains__)
