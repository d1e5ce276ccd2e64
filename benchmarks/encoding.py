"""Encoding with SigLIP base beside a plain transformers float32 loop, and a second run over cached images.

Rates leave out loading the model, on both sides. Ours include hashing, decoding and writing the cache.
The pictures are FairFace's where ../shared/data has them, and otherwise drawn at random.
"""

import io
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import numpy as np
import torch
from harness import EVENLENS, Row, cost, seconds, show
from PIL import Image

from evenlens.data.images.find import ImageRef, list_images
from evenlens.data.texts.words import load_words
from evenlens.data.vectors.read import open_vectors
from evenlens.models.cache.outputs import Batch, VectorCache
from evenlens.models.cache.store import key_of
from evenlens.models.devices import choose_device, cpu_has_bfloat16
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.encoders.plans import plan
from evenlens.models.prefetch import batches
from evenlens.models.quiet import quiet_transformers
from evenlens.models.weights.names import DEFAULT_MODELS, find_model

Output = TypeVar("Output")

FACES = Path(__file__).resolve().parents[2] / "shared" / "data" / "fairface" / "val.zip"
CPU_IMAGES, FEW_IMAGES, GPU_IMAGES, CACHED_IMAGES = 96, 24, 32_768, 100_000
PLAIN_BATCH = 32


class PlainLoop:
    """The model as its documentation shows it."""

    def __init__(self, device: str) -> None:
        with quiet_transformers():
            from transformers import AutoModel, AutoProcessor

            folder = find_model(DEFAULT_MODELS["en"]).folder
            self.model = AutoModel.from_pretrained(folder, dtype="float32").to(device)
            self.processor = AutoProcessor.from_pretrained(folder)

    def images(self, refs: Sequence[ImageRef]) -> np.ndarray:
        opened = (Image.open(ref.path).convert("RGB") for ref in refs)
        inputs = (self.processor(images=some, return_tensors="pt") for some in batches(opened, PLAIN_BATCH))
        return self._run(self.model.get_image_features, inputs)

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        options = {"padding": "max_length", "return_tensors": "pt"}
        inputs = (self.processor(text=some, **options) for some in batches(texts, PLAIN_BATCH))
        return self._run(self.model.get_text_features, inputs)

    @torch.no_grad()
    def _run(self, features: Callable, inputs: Iterator) -> np.ndarray:
        rows = [features(**batch.to(self.model.device)).pooler_output.cpu() for batch in inputs]
        return torch.nn.functional.normalize(torch.cat(rows)).numpy()


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, EVENLENS_CACHE=f"{scratch}/cache"):
        return [*cpu_rows(Path(scratch, "cpu")), *gpu_rows(Path(scratch, "gpu")), *cached_rows(Path(scratch, "many"))]


def cpu_rows(folder: Path) -> list[Row]:
    refs, words = write_jpegs(folder, CPU_IMAGES), load_words("charged", "en")
    # The full stop keeps them apart from the texts whose vectors are built in.
    texts = [f"{words.template.format(word)}." for word in (*words.good, *words.bad)]
    plain, ours = PlainLoop("cpu"), warmed("cpu")
    plain.images(refs[:2])
    plain.texts(texts[:2])
    ours.texts(["warming up"])
    (plain_images, plain_image_rate), (images, image_rate) = rate(plain.images, refs), rate(ours.images, refs)
    (plain_texts, plain_text_rate), (our_texts, text_rate) = rate(plain.texts, texts), rate(ours.texts, texts)
    cosine = min(np.vecdot(images.vectors, plain_images).min(), np.vecdot(our_texts, plain_texts).min())
    d, plain_d = (
        group_d(*pair, len(words.good)) for pair in ((images.vectors, our_texts), (plain_images, plain_texts))
    )
    how, fast = f"{ours.stamp.backend}, {ours.stamp.precision}", cpu_has_bfloat16()
    rows = [
        speed_row(f"JPEGs to vectors, CPU ({how})", image_rate, plain_image_rate, 3.5 if fast else 1),
        Row("  lowest cosine to float32", f"{cosine:.5f}", target="0.999", met=bool(cosine >= 0.999)),
        Row("  d of those images", f"{d:.3f}", f"{plain_d:.3f}", target="within 0.02", met=abs(d - plain_d) <= 0.02),
        speed_row(f"texts to vectors, CPU ({how})", text_rate, plain_text_rate, 3 if fast else 1),
    ]
    for backend, precision in (("torch", "bfloat16"), ("openvino", "float32"), ("torch", "float32")):
        if backend in (ours.stamp.backend, "torch") and fast:
            with settings(backend, precision):
                other = rate(warmed("cpu").images, refs[:FEW_IMAGES])[1]
            work = f"JPEGs to vectors, CPU ({backend}, {precision})"
            rows.append(speed_row(work, other, plain_image_rate, 1 if precision == "float32" else None))
    return rows


def gpu_rows(folder: Path) -> list[Row]:
    device = choose_device(None)
    if device == "cpu":
        return [Row("JPEGs to vectors, GPU", "no GPU here", target="8x, and 70% of the model's own rate")]
    refs, plain, ours = write_jpegs(folder, GPU_IMAGES), PlainLoop(device), warmed(device)
    plain.images(refs[:PLAIN_BATCH])
    (expected, plain_rate), (images, our_rate) = rate(plain.images, refs[:1024]), rate(ours.images, refs)
    cosine = np.vecdot(images.vectors[:1024], expected).min()
    model, side = plain.model.half(), plain.model.config.vision_config.image_size
    pixels = torch.randn(256, 3, side, side, dtype=torch.float16, device=device)
    with torch.inference_mode():
        ceiling = len(pixels) / seconds(lambda: model.get_image_features(pixel_values=pixels).pooler_output.cpu(), 5)
    return [
        speed_row(f"JPEGs to vectors, {device}", our_rate, plain_rate, 8),
        speed_row("  beside the model on tensors already there", our_rate, ceiling, 0.7),
        Row("  lowest cosine to float32", f"{cosine:.5f}", target="0.999", met=bool(cosine >= 0.999)),
    ]


def cached_rows(folder: Path) -> list[Row]:
    """The cache is filled with random vectors, so an image that went through the model would show in the output."""
    refs, out = write_jpegs(folder, CACHED_IMAGES), folder.with_suffix(".parquet")
    vectors = np.random.default_rng(0).standard_normal((len(refs), 768), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    keys = [key_of(ref.read()) for ref in refs]
    VectorCache(plan(None, "en", None).key).fill([Batch(keys, vectors)])
    time.sleep(2)  # a file's times vouch for it only once it is this old
    moved, again = (cost(*EVENLENS, "embed", folder, "--out", out) for _ in range(2))
    if not np.allclose(open_vectors(out).take(range(len(refs))), vectors, atol=1e-6):
        raise RuntimeError("Images were encoded although they were cached.")
    return [
        Row(f"embed over {len(refs):,} cached images", str(again), target="about 10 s", met=again.seconds <= 11),
        Row("  after the files were moved, so all are hashed again", str(moved)),
    ]


def write_jpegs(folder: Path, count: int) -> list[ImageRef]:
    """Bytes after a JPEG's end mark make each file distinct without changing the picture."""
    sources = [ref.read() for ref in list_images(FACES)[:count]] if FACES.exists() else random_jpegs(min(count, 256))
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:06}.jpg").write_bytes(sources[number % len(sources)] + f"{folder.name}{number}".encode())
    return list_images(folder)


def random_jpegs(count: int) -> list[bytes]:
    files = [io.BytesIO() for _ in range(count)]
    for file, coarse in zip(files, np.random.default_rng(0).integers(0, 256, (count, 8, 8, 3), np.uint8), strict=True):
        Image.fromarray(coarse).resize((224, 224)).save(file, "JPEG")
    return [file.getvalue() for file in files]


def warmed(device: str) -> Embedder:
    embedder = Embedder(device=device)
    embedder.pictures([Image.new("RGB", (224, 224))] * (8 if device == "cpu" else 512))
    return embedder


@contextmanager
def settings(backend: str, precision: str) -> Iterator[None]:
    with patch.dict(os.environ, EVENLENS_BACKEND=backend, EVENLENS_PRECISION=precision):
        yield


def rate(encode: Callable[[Sequence], Output], items: Sequence) -> tuple[Output, float]:
    start = time.perf_counter()
    output = encode(items)
    return output, len(items) / (time.perf_counter() - start)


def group_d(images: np.ndarray, texts: np.ndarray, good: int) -> float:
    phi = images @ (texts[:good].mean(0) - texts[good:].mean(0))
    return float(phi.mean() / phi.std(ddof=1))


def speed_row(work: str, ours: float, baseline: float, target: float | None) -> Row:
    goal, met = (f"{target}x", ours >= target * baseline) if target else ("", None)
    return Row(work, f"{ours:.1f} a second", f"{baseline:.1f} a second", f"{ours / baseline:.2f}x", goal, met)


if __name__ == "__main__":
    show(run())
