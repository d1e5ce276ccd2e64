"""`fix`, `prove` and `watch` on ten million narrow made-up vectors, and a sampled fit beside a whole one.

Usage: python benchmarks/ten_million.py [ROWS]. Needs 2 GB of temporary disk.
"""

import json
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import Row, cost, show
from pyarrow import csv, parquet
from watch import joined, write_log

import evenlens
from evenlens.data.texts.tuning import load_tuning_texts
from evenlens.measure import fit_data

WIDTH, BLOCK, LABELLED, SEARCHES = 32, 500_000, 5000, 40
PERSON, GENDER = np.eye(WIDTH, dtype=np.float32)[:2]
THINGS = set(load_tuning_texts("en").things)
QUERIES = [f"a person at work, number {number}" for number in range(SEARCHES)]


class NarrowEncoder:
    """A text's vector is random but fixed, and leans toward a gender."""

    name = "narrow"

    def encode_images(self, images):
        raise NotImplementedError

    def encode_texts(self, texts):
        return np.array([self._text(text) for text in texts])

    def _text(self, text):
        vector, words = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(WIDTH), text.split()
        vector[0] = -3 if text in THINGS else 3
        return vector + 8 * (("woman" in words) - ("man" in words)) * GENDER


def write_pool(folder: Path, rows: int) -> None:
    """Every row's file, gender and vector, a few rows' labels, and the pictures that answer each search."""
    rng, names = np.random.default_rng(0), np.random.default_rng(1).permutation(rows)
    schema = pa.schema({"file": pa.string(), "gender": pa.string(), "vector": pa.list_(pa.float32(), WIDTH)})
    queries, judged = NarrowEncoder().encode_texts(QUERIES)[:, 2:].astype(np.float32), []
    with parquet.ParquetWriter(folder / "pool.parquet", schema) as writer:
        for start in range(0, rows, BLOCK):
            files = joined(names[start : start + BLOCK], ".jpg")
            woman = rng.random(len(files)) < 0.4
            vectors = rng.standard_normal((len(files), WIDTH), np.float32) + 3 * PERSON
            vectors[:, 1] = vectors[:, 1] / 2 + np.where(woman, 0.8, -0.8)
            genders, flat = pa.array(["man", "woman"]).take(woman.astype(int)), pa.array(vectors.ravel())
            table = pa.table([files, genders, pa.FixedSizeListArray.from_arrays(flat, WIDTH)], schema=schema)
            writer.write_table(table, row_group_size=50_000)
            if not start:
                csv.write_csv(table.select(["file", "gender"]).slice(0, LABELLED), folder / "few.csv")
            for text, query in zip(QUERIES, queries, strict=True):
                best = np.argpartition(-vectors[:, 2:] @ query, most := max(200 * len(files) // rows, 1))[:most]
                judged += [{"query": text, "file": file} for file in files.take(best).to_pylist()]
    csv.write_csv(pa.Table.from_pylist(judged), folder / "judgments.csv")


def job(name: str, folder: Path) -> None:
    common = {"data": folder / "pool.parquet", "model": NarrowEncoder()}
    repair, judged = folder / "rerank.safetensors", {"judgments": folder / "judgments.csv", **common}
    if name == "prove":
        evenlens.prove(**common, repair=repair, queries=QUERIES, answers=folder / "answers.csv", sheet=True)
    elif name == "watch":
        evenlens.watch(**common, repair=repair, shown=write_log(folder, 100_000, "csv"), by="gender")
    elif name == "fix, 5,000 labelled":
        evenlens.fix(**judged, labels=folder / "few.csv", by="gender")
    elif name == "fix, no labels":
        evenlens.fix(**judged, groups="gender=woman,man")
    else:
        if name == "whole fit":
            fit_data.MOST_FITTED = sys.maxsize
        result = evenlens.fix(**judged, by="gender", out=folder)
        figures = {f"{one.name}: {key}": value for one in result.methods for key, value in one.after.headline.items()}
        (folder / f"{name}.json").write_text(json.dumps({"fitted": result.n_fit, **figures}))


def memory(folder: Path, rows: int) -> list[Row]:
    write_pool(folder, rows)
    names = ("fix, all labelled", "fix, 5,000 labelled", "fix, no labels", "prove", "watch")
    costs = {name: cost(sys.executable, __file__, name, folder) for name in names}
    held = f"{rows * WIDTH * 4 / 2**20:,.0f} MB of vectors"
    return [Row(f"{name}, {rows:,} rows", str(c), held, "", "2 GB", c.megabytes < 2000) for name, c in costs.items()]


def agreement(folder: Path, rows: int = 100_000) -> list[Row]:
    write_pool(folder, rows)
    for name in ("sampled fit", "whole fit"):
        cost(sys.executable, __file__, name, folder)
    ours, whole = (json.loads((folder / f"{name} fit.json").read_text()) for name in ("sampled", "whole"))
    keys = [key for key in ours if key.endswith((".excess_max_skew", ".share_gap_at_20", ".ndcg_at_20"))]
    return [
        Row(
            f"{key}, fitted on {ours['fitted']:,}",
            f"{ours[key]:.3f}",
            f"{whole[key]:.3f} fitted on {whole['fitted']:,}",
            target="within 0.02",
            met=abs(ours[key] - whole[key]) < 0.02,
        )
        for key in keys
    ]


def run(rows: int = 10_000_000) -> list[Row]:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        return agreement(Path(small)) + memory(Path(large), rows)


if __name__ == "__main__":
    if sys.argv[2:]:
        job(sys.argv[1], Path(sys.argv[2]))
    else:
        show(run(*map(int, sys.argv[1:])))
