import numpy as np
import pytest
from caption_samples import REFERENCES, RESULTS, SCORES
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from evenlens.captions.tokens import tokenize_all, tokenize_references
from evenlens.metrics.captions.amplification import Labelled, Mentions, cooccurrence, gender_to_term, term_to_gender
from evenlens.metrics.captions.gender_errors import count_ratio, rate_gap
from evenlens.metrics.captions.leakage import leakage
from evenlens.metrics.captions.quality import mean_score, quality, score_difference
from evenlens.metrics.draws import generator

SENTENCE = st.lists(st.sampled_from("abcde"), min_size=1, max_size=9).map(tuple)
IMAGES = st.lists(st.tuples(SENTENCE, st.lists(SENTENCE, min_size=1, max_size=3)), min_size=1, max_size=6)


def values(images):
    return {name: score.value for name, score in quality(*zip(*images, strict=True)).items()}


def test_scores_are_pycocoevalcaps():
    found = quality(tokenize_all(RESULTS.values()), tokenize_references(list(REFERENCES.values())))
    assert {name: score.value for name, score in found.items()} == pytest.approx(SCORES, abs=1e-7)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(IMAGES)
def test_scores_equal_pycocoevalcaps_on_any_tokens(images):
    pytest.importorskip("pycocoevalcap")
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    sides = (
        {row: [" ".join(tokens) for tokens in own] for row, (_, own) in enumerate(images)},
        {row: [" ".join(tokens)] for row, (tokens, _) in enumerate(images)},
    )
    theirs = [*Bleu(4).compute_score(*sides, verbose=0)[0], *(s.compute_score(*sides)[0] for s in (Rouge(), Cider()))]
    assert list(values(images).values()) == pytest.approx(theirs, abs=1e-9)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(IMAGES)
def test_order_and_spelling_do_not_matter(images):
    def shouted(tokens):
        return tuple(map(str.upper, tokens))

    mirrored = [(shouted(candidate), [shouted(one) for one in own[::-1]]) for candidate, own in images[::-1]]
    assert values(mirrored) == pytest.approx(values(images), abs=1e-9)


def test_all_empty_captions_score_zero():
    assert set(values([((), [("a", "b")]), ((), [("c",)])]).values()) == {0.0}


def noisy_copies(rng, images, noise):
    references = rng.integers(0, 30, (images, 8))
    candidates = np.where(rng.random((images, 8)) < noise * rng.random((images, 1)), 99, references)
    return quality(candidates.tolist(), references[:, None].tolist())


@pytest.mark.parametrize("measure", ["bleu4", "rouge_l"])
def test_intervals_cover_the_truth_and_equal_systems_pass(measure):
    rng = np.random.default_rng(0)
    everything = noisy_copies(rng, 12000, 0.6)[measure]
    figures = [
        everything.take(rows).figure(generator(0, run)) for run, rows in enumerate(np.arange(12000).reshape(200, 60))
    ]
    covered = [figure.estimate().low <= everything.value <= figure.estimate().high for figure in figures]
    assert 0.91 <= np.mean(covered) <= 0.99
    parts = [everything.take(rows) for rows in np.arange(12000).reshape(200, 60)]
    assert np.mean([score_difference(a, b)[1] < 0.05 for a, b in zip(parts[::2], parts[1::2], strict=True)]) <= 0.1
    assert score_difference(noisy_copies(rng, 60, 0.1)[measure], parts[0])[1] < 0.01


def test_a_difference_on_two_images_stays_within_bounds_and_proves_nothing():
    difference, p = score_difference(mean_score(np.array([0.0, 0.0])), mean_score(np.array([1.0, 0.5])))
    assert (difference.low, difference.value, difference.high, p) == (-1, 0.75, 1, 0.5)


def mentions(terms, woman):
    return Mentions(*(csr_array(terms * side) for side in (1.0, 1.0 * woman[:, None], 1.0 * ~woman[:, None])))


def test_amplification_by_hand():
    """One term, true of 60 of 80 women and 20 of 80 men. The system calls everyone with it a woman."""
    woman = np.arange(160) < 80
    terms = ((np.arange(160) < 60) | (np.arange(160) >= 140))[:, None]
    truth, said = Labelled(mentions(terms, woman), woman), woman | terms[:, 0]
    for training in (None, truth):
        assert cooccurrence(mentions(terms, said), truth, training, 0).value == pytest.approx(1 - 60 / 80)
        assert term_to_gender(said * 1.0, truth, training, 0).value == pytest.approx(1 - 60 / 80)
        stereotyped = mentions(woman[:, None], woman)
        assert gender_to_term(stereotyped, truth, training, 0).value == pytest.approx((20 / 80 + 20 / 80) / 2)
        assert cooccurrence(truth.mentions, truth, training, 0).value == pytest.approx(0)
    assert term_to_gender(np.full(160, np.nan), truth, None, 0) is None


def test_chance_leans_are_not_taken_for_weakened_links():
    rng = np.random.default_rng(0)
    found = []
    for seed in range(30):
        woman, terms = rng.random(300) < 0.5, rng.random((300, 50)) < 0.05
        said = woman ^ (rng.random(300) < 0.3)
        truth = Labelled(mentions(terms, woman), woman)
        found.append([term_to_gender(said * 1.0, truth, training, seed).value for training in (truth, None)])
    from_the_same_images, from_other_folds = np.mean(found, axis=0)
    assert from_the_same_images < -0.04
    assert abs(from_other_folds) < 0.015


def test_leakage_finds_a_planted_cue_and_nothing_else():
    rng = np.random.default_rng(0)
    woman = np.arange(300) < 60
    noise = [tuple(map(str, row)) for row in rng.integers(0, 20, (300, 5))]
    planted = [(*words, "dress" if cue else "tie") for words, cue in zip(noise, woman, strict=True)]
    assert leakage(planted, woman, 0).value == 1
    blind = leakage(noise, woman, 0).estimate()
    assert blind.low < 0.5 < blind.high


def test_rates_at_their_limits_keep_an_interval():
    assert count_ratio(5, 0) == (None, None)
    assert count_ratio(0, 20)[1][1] > 0
    assert rate_gap((56, 48), (70, 80)) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)  # Newcombe 1998, method 10
