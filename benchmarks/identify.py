"""What `--gender identify` adds to each image, beside DETR and SigLIP in a plain transformers float32 loop.

Times leave out loading the models and start from an empty cache. The pictures are from the COCO sample in ../shared.
"""

import os
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import torch
from harness import Row, seconds, show
from PIL.Image import Image

from evenlens.captions.identify.identify import crops_of, identify_people
from evenlens.captions.identify.join import join
from evenlens.data.captions.labels import read_labels
from evenlens.data.images.boxes import PersonBox
from evenlens.data.images.find import find_images
from evenlens.models.detector import DEFAULT_DETECTOR, PersonDetector
from evenlens.models.prefetch import batches
from evenlens.models.quiet import quiet_transformers
from evenlens.models.weights.names import DEFAULT_MODELS, find_model
from evenlens.workflows.captions.generate.files import CHUNK
from evenlens.workflows.captions.generate.parts import open_identifier

COCO = Path(__file__).resolve().parents[2] / "shared" / "data" / "coco"
IMAGES, PLAIN_IMAGES = 32, 6
TARGET = 0.7
WORK = "Identify and Join, each image of people"


def ours(first: Image, pictures: list[Image]) -> tuple[float, list[list[PersonBox]]]:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, EVENLENS_CACHE=cache):
        detector, identifier = PersonDetector(device="cpu"), open_identifier(None, None, None, "cpu", [])[0]
        detector.detect([first])
        identifier.identify([first])
        start, boxes = time.perf_counter(), []
        for chunk in batches(pictures, CHUNK):
            found = detector.detect(chunk)
            for people in identify_people(chunk, found, identifier):
                join("A person rides their bike.", people)
            boxes += found
        return (time.perf_counter() - start) / len(pictures), boxes


def plain(pictures: list[Image], boxes: list[list[PersonBox]]) -> float:
    """Each model as its documentation shows it, on the crops that evenlens judges."""
    with quiet_transformers():
        from transformers import AutoImageProcessor, AutoModel, AutoModelForObjectDetection

        folder = find_model(DEFAULT_MODELS["en"]).folder
        detr, siglip = AutoModelForObjectDetection.from_pretrained(DEFAULT_DETECTOR), AutoModel.from_pretrained(folder)
        for_detr, for_siglip = map(AutoImageProcessor.from_pretrained, (DEFAULT_DETECTOR, folder))

    @torch.inference_mode()
    def loop() -> None:
        for picture, some in zip(pictures, boxes, strict=True):
            detr(**for_detr(images=picture, return_tensors="pt"))
            if crops := [crop for _, crop in crops_of(picture, some) if isinstance(crop, Image)]:
                siglip.get_image_features(**for_siglip(images=crops, return_tensors="pt"))

    return seconds(loop, repeats=1) / len(pictures)


def run() -> list[Row]:
    if not COCO.is_dir():
        return [Row(WORK, "not run: needs ../shared/data/coco", target=f"{TARGET} s")]
    ids = [str(key) for key in read_labels(COCO / "sample_gender.csv").ids[: IMAGES + 1]]
    first, *pictures = (image.open() for image in find_images(ids, COCO / "sample.zip"))
    cost, boxes = ours(first, pictures)
    baseline = plain(pictures[:PLAIN_IMAGES], boxes[:PLAIN_IMAGES])
    return [Row(WORK, f"{cost:.2f} s", f"{baseline:.2f} s", f"{baseline / cost:.2f}x", f"{TARGET} s", cost <= TARGET)]


if __name__ == "__main__":
    show(run())
