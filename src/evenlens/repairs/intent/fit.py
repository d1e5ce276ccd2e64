"""Fit an Intent for one model, from its vectors of the built-in examples."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from evenlens.repairs.intent.classifier import Classifier, ridge
from evenlens.repairs.intent.decision import Intent, query_key
from evenlens.repairs.intent.examples import NAME, Example, attribute_examples, common_examples
from evenlens.repairs.intent.rules import Rules, kinds_of, telling_names

Groups = Mapping[str, Sequence[str]]

_TRUSTED = 0.85  # how often the test for people must be right on texts that it did not see
_PEOPLE_BAR = 0.4  # under a half: a search for people left skewed is worse than a search for a thing slightly moved


def intent_texts(groups: Groups) -> list[str]:
    """What `fit_intent` encodes, besides the searches that it is given."""
    added = [example for examples in _added_examples(groups).values() for example in examples]
    return [example.text for example in (*common_examples(), *added)]


def fit_intent(
    groups: Groups,
    encode: Callable[[Sequence[str]], np.ndarray],
    people: Sequence[str],
    things: Sequence[str],
    terms: Groups,
    corrections: Mapping[str, Mapping[str, bool]],
) -> Intent:
    """`people` are searches for people that name no group, and `things` are not for people.

    `terms` are the user's words for each attribute's groups. `corrections` says, by query and attribute, whether to
    keep that attribute.
    """
    rules, added = Rules.for_groups(groups, terms), _added_examples(groups)
    given = [
        Example(text, text, person=person) for person, texts in ((True, people), (False, things)) for text in texts
    ]
    examples = [*given, *common_examples(), *(example for some in added.values() for example in some)]
    vectors = encode([example.text for example in examples])
    subjects = np.unique([example.subject for example in examples], return_inverse=True)[1]
    named = [rules.read(example.text).named for example in examples]
    classifiers = {}
    is_name = np.array([example.kind == NAME for example in examples])
    for name in groups:
        kinds, asking = kinds_of(name, groups[name]), set(added[name])
        asks = np.array([e.kind in kinds or e in asking or name in n for e, n in zip(examples, named, strict=True)])
        if classifier := Classifier.fit(vectors[~is_name], asks[~is_name], subjects[~is_name]):
            classifiers[name] = classifier
    person = np.array([example.person for example in examples])
    if classifier := Classifier.fit(vectors, is_name & person, subjects):
        classifiers[NAME] = classifier
    keyed = {query_key(query): dict(keeps) for query, keeps in corrections.items()}
    return Intent(rules, _test_for_people(vectors, person, subjects, len(given)), classifiers, keyed)


def _added_examples(groups: Groups) -> dict[str, tuple[Example, ...]]:
    return {n: attribute_examples(kinds_of(n, groups[n]), telling_names(n, groups[n])) for n in groups}


def _test_for_people(vectors: np.ndarray, person: np.ndarray, subjects: np.ndarray, given: int) -> np.ndarray:
    """Fitted on all the examples or, if the model can't follow those, on the given ones, which are plainer.

    Where that fails too, every query is taken to be about people.
    """
    for rows in (slice(None), slice(given)):
        truth = person[rows]
        if truth.any() and not truth.all():
            weights, unseen = ridge(vectors[rows], truth, subjects[rows])
            low, high = unseen[~truth].mean(), unseen[truth].mean()
            right = (unseen > (low + high) / 2) == truth
            if min(right[truth].mean(), right[~truth].mean()) >= _TRUSTED:
                return np.r_[weights[:-1], weights[-1] - low - _PEOPLE_BAR * (high - low)].astype(np.float32)
    return np.r_[np.zeros(vectors.shape[1]), 1].astype(np.float32)
