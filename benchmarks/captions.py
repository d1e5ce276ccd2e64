"""`captions score` beside pycocoevalcap, and with ten times the rows.

Give the folder of COCO captions to time real ones: python benchmarks/captions.py ../shared/data/coco
"""

import json
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from harness import EVENLENS, Cost, Row, cost, show

IMAGES = 40_504

_BASELINE = """
import collections, gzip, json, sys
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

results, references = (json.load((gzip.open if p.endswith(".gz") else open)(p, "rt")) for p in sys.argv[1:])
by_image = collections.defaultdict(list)
for annotation in references["annotations"]:
    by_image[annotation["image_id"]].append(annotation)
tokenize = PTBTokenizer().tokenize
truth = tokenize({r["image_id"]: by_image[r["image_id"]] for r in results})
ours = tokenize({r["image_id"]: [r] for r in results})
for scorer in (Bleu(4), Rouge(), Cider()):
    scorer.compute_score(truth, ours)
"""


def made_up(folder: Path, images: int) -> tuple[Path, Path]:
    """Results and five references for each image, of about eleven words with Zipf's frequencies, as in COCO."""
    rng = np.random.default_rng(0)
    vocabulary = np.array(["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (20_000, 5))])
    words = vocabulary[(rng.zipf(1.3, (images * 6, 14)) - 1) % len(vocabulary)].tolist()
    texts = [" ".join(row[:length]) + "." for row, length in zip(words, rng.integers(8, 15, len(words)), strict=True)]
    entries = [{"image_id": number % images, "caption": text} for number, text in enumerate(texts)]
    paths = folder / f"results{images}.json", folder / f"references{images}.json"
    paths[0].write_text(json.dumps(entries[:images]))
    paths[1].write_text(json.dumps({"images": [{"id": n} for n in range(images)], "annotations": entries[images:]}))
    return paths


def score(results: Path, references: Path) -> Cost:
    return cost(*EVENLENS, "captions", "score", results, "--references", references, "--no-meteor", repeats=2)


def run(coco: Path | None = None) -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (made_up(Path(scratch), images) for images in (IMAGES // 4, IMAGES // 4 * 10))
        small, large = score(*few), score(*many)
        real = coco and (coco / "results" / "baseline_ft.json.gz", coco / "captions_val2014.json.gz")
        files = real or made_up(Path(scratch), IMAGES)
        ours = score(*files)
        theirs = (
            cost(sys.executable, "-c", _BASELINE, *files)
            if find_spec("pycocoevalcap") and shutil.which("java")
            else None
        )
    growth, speed = large.seconds / small.seconds, theirs and theirs.seconds / ours.seconds
    return [
        Row(
            f"captions score, {IMAGES:,} {'COCO' if real else 'made-up'} images",
            str(ours),
            f"pycocoevalcap: {theirs or 'not installed'}",
            f"{speed:.1f}×" if speed else "",
            "10×, under 1 GB",
            speed >= 10 and ours.megabytes < 1000 if speed else None,
        ),
        Row(
            "captions score, ten times the rows",
            str(large),
            f"{IMAGES // 4:,} images: {small}",
            f"{growth:.1f}× the time",
            "at most 12×",
            growth <= 12,
        ),
    ]


if __name__ == "__main__":
    show(run(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
