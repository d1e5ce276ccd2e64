"""Writing some of a caption file's images as COCO annotations."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from evenlens.data.captions.layouts import image_id
from evenlens.data.captions.read import CaptionSet
from evenlens.data.text import read_json
from evenlens.files import write_bytes


def write_subsets(source: Any, subsets: Mapping[Path, CaptionSet]) -> None:
    """Where the source is itself a COCO file, every field of its images and annotations is kept."""
    is_coco = isinstance(source, str | os.PathLike) and all(subset.layout == "coco" for subset in subsets.values())
    original = read_json(source) if is_coco else {}
    for path, subset in subsets.items():
        content = {"info": {}, "licenses": [], "type": "captions"} | original | _annotations(subset)
        wanted = set(subset.ids)
        if original.get("images"):
            content["images"] = [image for image in original["images"] if image_id(image["id"], "") in wanted]
        if original and all("image_id" in entry for entry in original["annotations"]):
            content["annotations"] = [a for a in original["annotations"] if image_id(a["image_id"], "") in wanted]
        write_bytes(path, msgspec.json.encode(content))


def _annotations(subset: CaptionSet) -> dict[str, Any]:
    images = [
        {name: value for name, value in (("id", key), ("file_name", file), ("split", split)) if value is not None}
        for key, file, split in zip(subset.ids, subset.files, subset.splits, strict=True)
    ]
    pairs = ((key, caption) for key, texts in zip(subset.ids, subset.captions, strict=True) for caption in texts)
    annotations = [{"id": number, "image_id": key, "caption": text} for number, (key, text) in enumerate(pairs, 1)]
    return {"images": images, "annotations": annotations}
