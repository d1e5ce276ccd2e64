"""Vectors of SigLIP's width with groups in them, for timing. They mean nothing."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

MODEL = "google/siglip-base-patch16-224"
WIDTH = 768
_BLOCK = 20_000


def labels(rows: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(rows)
    return {"race": rng.integers(7, size=rows), "gender": rng.integers(2, size=rows)}


def blocks(rows: int):
    rng, codes = np.random.default_rng(0), labels(rows)
    common, races, genders = np.split(rng.standard_normal((10, WIDTH), np.float32), [1, 8])
    for start in range(0, rows, _BLOCK):
        race, gender = (own[start : start + _BLOCK] for own in codes.values())
        yield rng.standard_normal((len(race), WIDTH), np.float32) + common + 0.3 * (races[race] + genders[gender])


def write_pool(folder: Path, rows: int, dtype: str = "float32") -> tuple[Path, Path]:
    """A table with every row's file and labels, and its vectors."""
    table, vectors = folder / f"{rows}.csv", folder / f"{rows}-{dtype}.npy"
    columns = {name: np.char.add(f"{name} ", codes.astype(str)) for name, codes in labels(rows).items()}
    files = np.char.add(np.random.default_rng(1).permutation(rows).astype(str), ".jpg")
    csv.write_csv(pa.table({"file": files, **columns}), table)
    with vectors.open("wb") as file:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (rows, WIDTH)}
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks(rows):
            block.astype(dtype).tofile(file)
    return table, vectors


def write_queries(folder: Path, count: int) -> Path:
    path = folder / "queries.txt"
    path.write_text("\n".join(f"a person at work, number {number}" for number in range(count)))
    return path
