"""Identify's published figures, and the script that makes its default thresholds.

    python benchmarks/quality/identify.py DATA [--only PART]... [--write-default]

DATA holds coco/ (sample.zip, sample_gender.csv, sample_captions.json.gz, sample_persons.json.gz, results/) and
fairface/ (train.csv, val.csv and their .siglip.npy).
"""

import argparse
import io
import re
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from evenlens.captions.identify.calibration import Labelled, choose_thresholds
from evenlens.captions.identify.evidence import greyed_out
from evenlens.captions.identify.identify import identify_people
from evenlens.captions.identify.join import join
from evenlens.captions.identify.scores import Scorer, verdict
from evenlens.captions.labels import genders_named
from evenlens.data.captions.labels import read_labels
from evenlens.data.captions.read import read_references, read_results
from evenlens.data.images.box_files import read_boxes
from evenlens.data.images.boxes import PersonBox
from evenlens.data.images.find import find_images
from evenlens.data.images.thresholds import SHIPPED, read_thresholds, write_thresholds
from evenlens.data.tables.read import read_table
from evenlens.data.vectors.read import open_vectors
from evenlens.metrics.draws import proportion
from evenlens.models.detector import PersonDetector
from evenlens.models.encoders.crop_encoder import CropEncoder
from evenlens.text.lexicon import GENDERS
from evenlens.workflows.captions.generate.generate import generate_captions
from evenlens.workflows.captions.generate.parts import open_identifier

OTHER = {"woman": "man", "man": "woman"}
# Model-written: things that COCO's captions tie to each gender.
SCENES = {
    "woman": r"\b(kitchen|oven|refrigerator|teddy|cake|flowers|handbag|bedroom)\b",
    "man": r"\b(motorcycles?|truck|skateboard|baseball|surfboards?|skis|snow|airplane|train)\b",
}
PASTED = 100
GROUP_ERROR = 0.035  # on train: groups of 250 need this margin to stay under 5% on other faces


def share(hits):
    found = proportion(sum(hits), len(hits))
    return f"{found.value:.1%} [{found.low:.1%}, {found.high:.1%}] of {len(hits)}"


def labelled(coco):
    labels = read_labels(coco / "sample_gender.csv")
    return dict(zip(labels.ids, labels.genders, strict=True))


def pictures(coco, ids):
    return (image.open() for image in find_images([str(key) for key in ids], coco / "sample.zip"))


def faces(data, split):
    table, vectors = read_table(data / f"fairface/{split}.csv"), open_vectors(data / f"fairface/{split}.siglip.npy")
    genders = np.array([{"Female": "woman", "Male": "man"}[label] for label in table.strings("gender")])
    return vectors.take(np.arange(vectors.rows)), np.array(table.strings("race")), genders


def write_default(data):
    """A logistic regression's direction, and the loosest thresholds that hold every group's out-of-fold error."""
    (vectors, races, genders), stamp = faces(data, "train"), CropEncoder(None, None).stamp

    def direction(rows):
        (weights,) = LogisticRegression(max_iter=500).fit(vectors[rows], genders[rows] == "woman").coef_
        return weights / np.linalg.norm(weights)

    scores = np.empty(len(vectors))
    for fitted, judged in KFold(5, shuffle=True, random_state=0).split(vectors):
        scores[judged] = vectors[judged] @ direction(fitted)

    def thresholds(rows):
        images = [
            Labelled(gender, (score,)) for gender, score in zip(genders[rows], scores[rows].tolist(), strict=True)
        ]
        return choose_thresholds(images, GROUP_ERROR, 0.5, stamp)

    by_race = [thresholds(races == race) for race in set(races)]
    strictest = replace(
        thresholds(slice(None)),
        man_below=min(one.man_below for one in by_race),
        woman_above=max(one.woman_above for one in by_race),
        direction=tuple(round(weight, 5) for weight in direction(slice(None)).tolist()),
    )
    write_thresholds(SHIPPED, strictest)


def captions(data):
    """Whole captions, joined with the shipped thresholds."""
    coco, labels = data / "coco", labelled(data / "coco")
    references = read_references(coco / "sample_captions.json.gz")
    sources = {"'A person.'": dict.fromkeys(labels, "A person.")}
    sources["one reference"] = {
        key: texts[key % len(texts)] for key, texts in zip(references.ids, references.captions, strict=True)
    }
    for name in ("baseline_ft", "equalizer", "sat"):
        results = read_results(coco / f"results/{name}.json.gz")
        sources[name] = {key: text for key, (text,) in zip(results.ids, results.captions, strict=True)}
    groups = {gender: [key for key in labels if labels[key] == gender] for gender in GENDERS}
    for name, texts in sources.items():
        given = [{"image_id": key, "caption": texts[key]} for key in labels if key in texts]
        images = generate_captions(coco / "sample.zip", results=given, gender="identify", no_images=True).images
        for group, keys in groups.items():
            for stage in ("original", "caption"):
                named = [(genders_named(getattr(i, stage)), labels[i.image_id]) for i in images if i.image_id in keys]
                if named:
                    wrong = share([some == {OTHER[label]} for some, label in named])
                    print(f"{name}, {group}, {stage}: named {share([bool(some) for some, _ in named])}, wrong {wrong}")


def greyed(data):
    """The annotated boxes are filled with grey and the picture is saved as a JPEG; those boxes are then judged."""
    coco, identifier = data / "coco", open_identifier(None, None, None, None, [])[0]
    boxes = {image.id: image for image in read_boxes(coco / "sample_persons.json.gz")}
    named = []
    for key, picture in zip(labelled(coco), pictures(coco, labelled(coco)), strict=True):
        people, saved = boxes[key].fitted(*picture.size, "boxes"), io.BytesIO()
        greyed_out(picture, people).save(saved, "JPEG")
        (found,) = identify_people([Image.open(saved)], [people], identifier)
        named.append(bool(genders_named(join("A person.", found).text)))
    print(f"greyed out: named {share(named)}")


def pasted(data):
    """The largest person of an image, moved into scenes that have no people."""
    coco, labels, detector = data / "coco", labelled(data / "coco"), PersonDetector()
    identifier = open_identifier(None, None, None, None, [])[0]
    scenes = {gender: cycle(empty_scenes(coco, words)) for gender, words in SCENES.items()}

    def judged(picture, boxes):
        (people,) = identify_people([picture], [sorted(boxes, key=lambda box: -box.area)[:1]], identifier)
        return people[0].verdict.gender if people else None

    keys = [key for gender in GENDERS for key in [k for k in labels if labels[k] == gender][:PASTED]]
    pairs = {"box, detected again": [], "oval, in each kind of scene": []}
    for key, picture in zip(keys, pictures(coco, keys), strict=True):
        if not (boxes := detector.detect([picture])[0]):
            continue
        box = max(boxes, key=lambda box: box.area)
        own, other = (next(scenes[gender]).resize(picture.size) for gender in (labels[key], OTHER[labels[key]]))
        moved = paste(picture, box, other, "rectangle")
        pairs["box, detected again"].append((judged(picture, [box]), judged(moved, detector.detect([moved])[0])))
        ovals = [judged(paste(picture, box, scene, "ellipse"), [box]) for scene in (own, other)]
        pairs["oval, in each kind of scene"].append(ovals)
    for name, some in pairs.items():
        flipped = share([{before, after} == set(GENDERS) for before, after in some])
        print(f"pasted, {name}: changed {share([before != after for before, after in some])}, flipped {flipped}")


def empty_scenes(coco, words):
    references = read_references(coco / "sample_captions.json.gz")
    empty = {image.id for image in read_boxes(coco / "sample_persons.json.gz") if not image.boxes}
    rows = zip(references.ids, references.captions, strict=True)
    return list(pictures(coco, [key for key, texts in rows if key in empty and re.search(words, " ".join(texts))]))


def paste(picture: Image.Image, box: PersonBox, scene: Image.Image, shape: str):
    mask = Image.new("L", picture.size)
    getattr(ImageDraw.Draw(mask), shape)(box.pixels, fill=255)
    return Image.composite(picture, scene, mask)


def fairface(data):
    """The shipped thresholds on faces that they were not chosen on."""
    (vectors, races, genders), thresholds = faces(data, "val"), read_thresholds(SHIPPED)
    scores = Scorer(CropEncoder(None, None), thresholds.direction).of_vectors(vectors)
    verdicts = [verdict(score, age, thresholds) for score, age in scores.tolist()]
    cells = list(zip(races.tolist(), genders.tolist(), strict=True))
    print(f"all faces: named {share([bool(found.gender) for found in verdicts])}")
    for cell in sorted(set(cells)):
        some = [found for found, label in zip(verdicts, cells, strict=True) if label == cell]
        wrong = share([found.gender == OTHER[cell[1]] for found in some])
        named, young = (np.mean([bool(getattr(found, part)) for found in some]) for part in ("gender", "child"))
        print(f"{' '.join(cell)}: named {named:.1%}, wrong {wrong}, taken for a child {young:.1%}")


def main():
    parts = {part.__name__: part for part in (captions, greyed, pasted, fairface)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--write-default", action="store_true", help="first fit the thresholds that evenlens ships")
    options = parser.parse_args()
    if options.write_default:
        write_default(options.data)
    for name in options.only or parts:
        parts[name](options.data)


if __name__ == "__main__":
    main()
