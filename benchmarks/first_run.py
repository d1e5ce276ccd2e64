"""The first `demo` and `fix` with an empty cache, and the rate of encoding, beside the last release that needed torch.

The weights are downloaded beforehand. The release is taken from this repository's history.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import EVENLENS, Row, show
from made_up import MODEL, write_pool

from evenlens.models.weights.names import find_model

ROOT, RELEASE = Path(__file__).resolve().parents[1], "e44b4cd"
ROWS = 3_500
RATES = """
import time
from PIL import Image
from evenlens.models.encoders.embedder import Embedder

embedder, images = Embedder(device="cpu", cached=False), [Image.effect_noise((224, 224), 60) for _ in range(72)]
for encode, items in ((embedder.pictures, images), (embedder.texts, [f"a person aged {n}" for n in range(264)])):
    encode(items[:8])
    start = time.perf_counter()
    encode(items[8:])
    print(len(items[8:]) / (time.perf_counter() - start))
"""


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        sources, (table, vectors) = (ROOT / "src", folder / "src"), write_pool(folder, ROWS)
        fix = ["fix", table, "--vectors", vectors, "--by", "race", "--by", "gender", "--out", folder / "out"]
        jobs = {
            "demo": ["demo"],
            "fix on ready vectors": [*fix, "--model", MODEL],
            "  with a model that has no built-in vectors": [*fix, "--model", altered_copy(MODEL, folder / "model")],
        }
        rows = []
        for work, arguments in jobs.items():
            (wait, ours), (old_wait, old) = (first_run(source, arguments) for source in sources)
            goal, met = ("", None) if work.startswith(" ") else ("0.5", ours <= old / 2)
            rows.append(Row(work, f"{ours:.1f} s", f"{old:.1f} s", f"{ours / old:.2f}", goal, met))
            rows.append(Row("  its first output", f"{wait:.1f} s", f"{old_wait:.1f} s", target="1 s", met=wait <= 1))
        for work, ours, old in zip(("images", "texts"), *map(rates, sources), strict=True):
            rows.append(Row(f"{work} a second", f"{ours:.1f}", f"{old:.1f}", f"{ours / old:.2f}", "about 1"))
    return rows


def first_run(source: Path, arguments: list) -> tuple[float, float]:
    """Seconds to the command's first output, and to its end."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)  # as pip does
    with tempfile.TemporaryDirectory() as cache:
        variables, start = environment(source, cache), time.perf_counter()
        command = [*EVENLENS, *arguments]
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as job:
            output, wait = job.stdout.read(1), time.perf_counter() - start
            output += job.stdout.read()
        if job.returncode:
            raise RuntimeError(output.decode())
        return wait, time.perf_counter() - start


def rates(source: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        printed = subprocess.check_output([sys.executable, "-c", RATES], env=environment(source, cache))
    return [float(rate) for rate in printed.split()]


def environment(source: Path, cache: str) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(source), "EVENLENS_CACHE": cache}


def altered_copy(model: str, folder: Path) -> Path:
    """A line end after its configuration makes it another model, all of whose texts are encoded."""
    folder.mkdir()
    for file in find_model(model).folder.iterdir():
        if file.name == "config.json":
            (folder / file.name).write_text(file.read_text() + "\n")
        else:
            (folder / file.name).symlink_to(file.resolve())
    return folder


if __name__ == "__main__":
    show(run())
