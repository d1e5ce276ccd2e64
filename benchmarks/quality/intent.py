"""The published figures of docs/results.md. Usage: python benchmarks/quality/intent.py DATA [QUERIES.csv]

DATA holds fairface/ (tables with SigLIP vectors) and flickr8k/queries.txt. texts/intent_test.csv, the default, is for
scoring alone; develop on intent_queries.csv. Both are model-written and model-labelled, without sight of the rules.
"""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import evenlens
from evenlens.data.texts.queries import load_query_log
from evenlens.metrics.draws import proportion
from evenlens.metrics.vectors import unit
from evenlens.models.encoders.embedder import Embedder
from evenlens.repairs.intent.fit import intent_texts
from evenlens.repairs.intent.grammar import Odds

MODEL = "google/siglip-base-patch16-224"
ASIAN = ("East Asian", "Southeast Asian")
SEARCHES = {
    "asian man suit": lambda face: face["gender"] == "Male" and face["race"] in ASIAN,
    "frau": lambda face: face["gender"] == "Female",
}


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def share(flags):
    estimate = proportion(int(np.sum(flags)), len(flags))
    return f"{estimate.value:.1%} [{estimate.low:.1%}, {estimate.high:.1%}] ({np.sum(flags)} of {len(flags)})"


def asks(decisions, attribute):
    """A query that is not about people is left as it is, and asks for no group. A name asks for a gender alone."""
    reasons = ([r for r in d.reasons if attribute == "gender" or "one person" not in r] for d in decisions)
    return np.array([any(r.startswith(f"{attribute} is left alone") for r in own) for own in reasons])


def recognition(intent, rows, vectors):
    texts = [row["query"] for row in rows]
    joined, by_rules = intent.decide(vectors, texts), replace(intent, classifiers={}).decide(vectors, texts)
    for name in intent.attributes:
        truth = np.array([row[name] == "1" for row in rows])
        by_vector = np.array(intent.classifiers[name].odds(vectors)) == Odds.SURE
        for way, said in (("both", asks(joined, name)), ("words", asks(by_rules, name)), ("vector", by_vector)):
            print(f"{name}, {way}: recall {share(said[truth])}, precision {share(truth[said])}")
        doubtful = np.array([name in decision.doubtful for decision in joined])
        print(f"{name}, doubtful: {share(doubtful)}; of the mistakes, {share(doubtful[asks(joined, name) != truth])}")


def precision(repair, embedder, folder):
    faces, images = rows_of(folder / "val.csv"), unit(np.load(folder / "val.siglip.npy").astype(np.float32))
    for text, is_wanted in SEARCHES.items():
        wanted, query = np.array([is_wanted(face) for face in faces]), embedder.texts([text])[0]
        ways = {"unrepaired": query, "repaired": repair.texts(query, text), "if missed": repair.texts(query, keep=[])}
        print(text, {way: float(wanted[np.argsort(-images @ vector)[:100]].mean()) for way, vector in ways.items()})


def main(data, queries):
    folder, embedder, rows = data / "fairface", Embedder(MODEL), rows_of(queries)
    fitted = evenlens.fix(
        folder / "train.csv",
        vectors=folder / "train.siglip.npy",
        test=folder / "val.csv",
        test_vectors=folder / "val.siglip.npy",
        by=["gender", "race"],
        model=MODEL,
        method="balance",
    )
    repair = fitted.repairs["balance"]
    examples = {text.casefold() for text in intent_texts({})}
    print(
        "Also among the classifier's examples:", [row["query"] for row in rows if row["query"].casefold() in examples]
    )
    recognition(repair.intent, rows, embedder.texts([row["query"] for row in rows]))
    neutral = {
        "labelled": [row["query"] for row in rows if row.get("kind") == "neutral"],
        "built-in": load_query_log().texts,
        "Flickr8k": load_query_log(data / "flickr8k/queries.txt").texts,
    }
    for name, texts in neutral.items():
        if texts:
            decisions = repair.intent.decide(embedder.texts(texts), texts)
            print(f"{name} neutral queries held back: {share([bool(decision.kept) for decision in decisions])}")
    precision(repair, embedder, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).parent / "texts/intent_test.csv")
