"""The default model's vectors of the built-in texts, which come with evenlens so that a first run need not encode them.

`make vectors` writes the file. A text that it lacks, and any other model, is encoded as usual.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from evenlens.files import write_bytes
from evenlens.models.cache.digests import files_digest
from evenlens.models.weights.checkpoints import Checkpoint, weights_hash

FILE = Path(__file__).with_suffix(".safetensors")


def built_in_vectors(checkpoint: Checkpoint) -> dict[str, np.ndarray]:
    """Float16 vectors by text, or none if they are not this model's."""
    model, vectors = _read()
    return vectors if model == _identity(checkpoint) else {}


def save_built_in_vectors(checkpoint: Checkpoint, texts: list[str], vectors: np.ndarray) -> None:
    about = json.dumps({"model": _identity(checkpoint), "texts": texts}, ensure_ascii=False)
    write_bytes(FILE, save({"vectors": vectors.astype(np.float16)}, {"evenlens": about}))


@cache
def _read() -> tuple[str, dict[str, np.ndarray]]:
    with safe_open(FILE, "numpy") as file:
        about = json.loads(file.metadata()["evenlens"])
        return about["model"], dict(zip(about["texts"], file.get_tensor("vectors"), strict=True))


def _identity(checkpoint: Checkpoint) -> str:
    """A hash of the weights and of the files that say how to run them on a text, wherever they lie."""
    names = ("config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "spiece.model")
    files = [file for name in names if (file := checkpoint.folder / name).is_file()]
    return f"{weights_hash(checkpoint.revision)} {files_digest(files)}"
