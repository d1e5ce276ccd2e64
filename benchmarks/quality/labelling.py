"""The labelling page's order and weights, and labels from text. Usage: python benchmarks/quality/labelling.py DATA

DATA is as CONTRIBUTING.md describes. Flickr8k's judging half gives the answers that a person would.
"""

import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from labelled import MODEL, Labelled, read_rows

from evenlens.captions.gender import gender_rules
from evenlens.captions.neutral import neutralize
from evenlens.data.captions.read import read_references
from evenlens.data.collections.collection import load_collection
from evenlens.data.text import read_json
from evenlens.models.encoders.embedder import Embedder
from evenlens.text.language import language
from evenlens.workflows.search.label.from_text import label_from_text
from evenlens.workflows.search.label.order import OnePersonPriorities, draw_order, sample_weights

DRAWS, STOPS = 2000, (25, 100, 400, 2000)


def _holds_one_person(captions):
    """Four of the five captions speak of exactly one person."""
    english = language("en")
    phrases = (gender_rules("en").naming.find_phrases(english.doc(neutralize(caption))) for caption in captions)
    return sum(sum(phrase.count or 2 for phrase in found if not phrase.repeats) == 1 for found in phrases) >= 4


def order(folder):
    judge, references = Labelled.read(folder / "judge.csv", "gender"), read_references(folder / "captions.json.gz")
    captions, rows = dict(zip(references.files, references.captions, strict=True)), np.arange(len(judge.files))
    one = np.array([_holds_one_person(captions[file]) for file in judge.files])
    embedder, collection = Embedder(MODEL), load_collection(folder / "judge.csv", vectors=folder / "judge.siglip.npy")
    priorities = OnePersonPriorities.of(collection, embedder, "en")(rows)
    codes, woman = judge.codes["gender"], judge.codes["gender"] == judge.groups["gender"].index("woman")
    scores = judge.images @ embedder.texts(["a crowd of people"])[0]
    figures = {  # what is averaged, and over which pictures
        "pictures with one person": (one, rows >= 0),
        "women among the labelled": (woman, codes >= 0),
        "labelled in the top quarter for 'a crowd of people'": (scores > np.quantile(scores, 0.75), codes >= 0),
    }
    orders = [
        [row for row, _ in islice(draw_order(rows, rows >= 0, priorities.__getitem__, seed), max(STOPS))]
        for seed in range(DRAWS)
    ]
    for stop in STOPS:
        samples = [(first := np.array(drawn[:stop]), sample_weights(priorities[first], len(rows))) for drawn in orders]
        effective = np.mean([(w @ one[s]) ** 2 / (w**2 @ one[s]) for s, w in samples])
        print(f"{stop} answers are worth {effective:.0f} pictures of one person ({stop * one.mean():.0f} at random)")
        for name, (values, among) in figures.items():
            plain = np.mean([values[s][among[s]].mean() for s, _ in samples])
            weighted = [np.average(values[s], weights=w * among[s]) for s, w in samples]
            mean, error = np.mean(weighted), 1.96 * np.std(weighted) / DRAWS**0.5
            print(f"  {name}: true {values[among].mean():.3f}, plain {plain:.3f}, weighted {mean:.3f} ± {error:.3f}")


def boxes(folder):
    """The same share on other pictures, where COCO's annotators drew exactly one person."""
    collection = load_collection(folder / "sample.zip", need_groups=False)
    drawn = read_json(folder / "sample_persons.json.gz")
    people = Counter(box["image_id"] for box in drawn["annotations"])
    counts = {image["file_name"]: people[image["id"]] for image in drawn["images"]}
    one = np.array([counts[Path(image.name).name] == 1 for image in collection.images])
    rows = np.arange(collection.rows)
    priorities = OnePersonPriorities.of(collection, Embedder(MODEL), "en")(rows)
    orders = (islice(draw_order(rows, rows >= 0, priorities.__getitem__, seed), 100) for seed in range(200))
    share = np.mean([one[row] for drawn in orders for row, _ in drawn])
    print(f"COCO: {share:.3f} of the first 100 pictures hold one person, and {one.mean():.3f} of all.")


def from_text(folder):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "labels.csv"
        result = label_from_text(
            folder / "judge.csv", groups="gender=woman,man", out=out, from_text=folder / "captions.json.gz"
        )
        found = {row["file"]: row["gender"] for row in read_rows(out)}
    known = {row["file"]: row["gender"] for row in read_rows(folder / "judge.csv") if row["gender"]}
    same = [found[file] == gender for file, gender in known.items() if file in found]
    print(result.summary)
    print(f"Of judge.csv's {len(known):,} labels, {sum(same):,} are found and {same.count(False):,} contradicted.")


if __name__ == "__main__":
    for part, name in ((from_text, "flickr8k"), (order, "flickr8k"), (boxes, "coco")):
        part(Path(sys.argv[1]) / name)
