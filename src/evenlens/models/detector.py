"""Finding people with DETR, or with any object detector of transformers that has a "person" class."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from PIL.Image import Image

from evenlens.data.images.boxes import PersonBox
from evenlens.files import StrPath
from evenlens.models.cache.outputs import recall
from evenlens.models.cache.store import Store
from evenlens.models.devices import ShrinkingBatch, choose_device
from evenlens.models.precision import HalfPrecision
from evenlens.models.weights.folders import ModelFolder

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
LEAST_SCORE = 0.7
# DETR's own 800 px costs nearly three times as much, and what it finds besides is too small to judge.
_SIZE = {"shortest_edge": 480, "longest_edge": 800}
_GPU_BATCH = 16
_TWINS = 0.75  # two boxes that overlap this much are one person, who would otherwise be counted twice


class PersonDetector:
    def __init__(self, model: StrPath | None = None, device: str | None = None) -> None:
        cure = f"an object detector of transformers that finds people, such as {DEFAULT_DETECTOR}"
        self._folder = ModelFolder(model or DEFAULT_DETECTOR, "--detector", cure)
        self._half = HalfPrecision(choose_device(device))
        self._batches = ShrinkingBatch(1 if self._half.device.type == "cpu" else _GPU_BATCH)
        self._store = Store.of_vectors(f"people-{self._folder.key(self._half.name, _SIZE, LEAST_SCORE)}")
        self.name, self.precision = self._folder.name, self._half.name
        self.revision = self._folder.weights_hash

    def detect(self, images: Sequence[Image]) -> list[list[PersonBox]]:
        return [_without_twins(boxes) for boxes in recall(self._store, images, self._detect_new, list[PersonBox])]

    def _detect_new(self, images: list[Image]) -> list[list[PersonBox]]:
        """Only images of one size share a batch, since padding would make the boxes depend on the neighbours."""
        boxes_by_row: dict[int, list[PersonBox]] = {}
        for size in {image.size for image in images}:
            rows = [row for row, image in enumerate(images) if image.size == size]
            outputs = self._batches.map(self._forward, [images[row] for row in rows])
            boxes_by_row.update(zip(rows, (boxes for batch in outputs for boxes in batch), strict=True))
        return [boxes_by_row[row] for row in range(len(images))]

    @torch.inference_mode()
    def _forward(self, images: Sequence[Image]) -> list[list[PersonBox]]:
        model, processor, person = self._loaded
        width, height = images[0].size
        resize = {"size": _SIZE} if processor.size.get("shortest_edge") else {}
        if min(width, height) * _SIZE["longest_edge"] < max(width, height):  # would shrink to no pixels at all
            return [[] for _ in images]
        images = [image.reduce(1 + max(image.size) // 5000) for image in images]  # processors copy a poster in floats
        pixels = processor(images=images, return_tensors="pt", **resize)["pixel_values"]
        outputs = model(pixel_values=self._half.send(pixels).contiguous(memory_format=torch.channels_last))
        outputs.pred_boxes = self._half.require_finite(outputs.pred_boxes.float(), self.name)
        outputs.logits = outputs.logits.float()
        self._half.require_finite(outputs.logits.amax(dim=-1), self.name)
        results = processor.post_process_object_detection(outputs, LEAST_SCORE, [(height, width)] * len(images))
        return [[box.clipped(width, height) for box in _of_class(result, person)] for result in results]

    @cached_property
    def _loaded(self) -> tuple[Any, Any, int]:
        with self._folder.loading():
            from transformers import AutoImageProcessor, AutoModelForObjectDetection

        model = self._folder.model(AutoModelForObjectDetection, self._half.name)
        classes = {name.lower(): number for number, name in model.config.id2label.items()}
        if "person" not in classes:
            raise self._folder.refusal('it has no class called "person"')
        model.to(self._half.device, memory_format=torch.channels_last)
        return model, self._folder.part(AutoImageProcessor), classes["person"]


def _of_class(result: dict[str, torch.Tensor], label: int) -> list[PersonBox]:
    kept = result["labels"] == label
    rows = zip(result["boxes"][kept].tolist(), result["scores"][kept].tolist(), strict=True)
    return [PersonBox(left, top, right, bottom, score) for (left, top, right, bottom), score in rows]


def _without_twins(boxes: list[PersonBox]) -> list[PersonBox]:
    kept: list[PersonBox] = []
    for box in sorted(boxes, key=lambda box: -(box.score or 0)):
        if all(box.overlap(other) < _TWINS for other in kept):
            kept.append(box)
    return kept
