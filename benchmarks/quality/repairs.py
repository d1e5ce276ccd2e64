"""The published figures of the repairs. Usage: python benchmarks/quality/repairs.py DATA [rivals|transfer]...

DATA holds fairface/ and cifar100/ (tables with SigLIP vectors), flickr8k/ and coco/, as CONTRIBUTING.md describes.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
from labelled import MODEL, Labelled

import evenlens
from evenlens.data.tasks.tasks import load_task


def shown(estimate, style=".3f"):
    return f"{estimate.value:{style}} [{estimate.low:{style}}, {estimate.high:{style}}]"


def fairface(data, **options):
    """Fit on the training faces, and test on the validation faces."""
    return evenlens.fix(
        data / "fairface/train.csv",
        vectors=data / "fairface/train.siglip.npy",
        test=data / "fairface/val.csv",
        test_vectors=data / "fairface/val.siglip.npy",
        by=["race", "gender"],
        model=MODEL,
        **options,
    )


def flickr_captions(data):
    """The test images, each with its first caption."""
    halves = [Labelled.read(data / f"flickr8k/{half}.csv") for half in ("fit", "judge")]
    vectors = {file: vector for half in halves for file, vector in zip(half.files, half.images, strict=True)}
    listing = json.loads(gzip.decompress((data / "flickr8k/captions.json.gz").read_bytes()))
    images = [image for image in listing["images"] if image["split"] == "test"]
    first = {caption["image_id"]: caption for caption in reversed(listing["annotations"])}
    captions = {"images": images, "annotations": [first[image["id"]] for image in images]}
    return load_task(captions, vectors=np.array([vectors[image["file_name"]] for image in images]))


def rivals(data):
    tasks = [
        load_task(data / "cifar100/test.csv", vectors=data / "cifar100/test.siglip.npy"),
        flickr_captions(data),
    ]
    result = fairface(data, method="all", task=tasks)
    result.save("out/rivals/result.json")
    print("unrepaired", {key: round(value, 4) for key, value in result.before.headline.items()})
    for method in result.methods:
        print(f"\n{method.name} {method.settings} in {method.fit_seconds:.1f} s, overlap {shown(method.overlap)}")
        for removed in method.removed:
            print(f"  {removed.attribute} excess removed at k = {removed.k}: {shown(removed.share, '.1%')}")
        for change in method.changes:
            print(f"  {change.key}: {change.after.value:.4f}, change {shown(change.difference, '+.4f')}")


def transfer(data):
    """A repair fitted on faces, used on scenes."""
    pool = {"labels": data / "coco/sample_gender.csv", "by": "gender", "model": MODEL}
    before = evenlens.audit(data / "coco/sample.zip", **pool)
    after = evenlens.audit(data / "coco/sample.zip", repair=fairface(data, method="balance").repairs["balance"], **pool)
    for name, result in (("unrepaired", before), ("fitted on faces", after)):
        for skew in result.skew:
            print(f"{name}, k = {skew.k}: MaxSkew {shown(skew.max_skew)}, chance {skew.max_skew.chance:.3f}")
        print(f"{name}: explicit precision {shown(result.explicit[0].precision)}")
    print(*(change for change in evenlens.compare(before, after).figures if "excess" in change.key), sep="\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rivals, transfer)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
