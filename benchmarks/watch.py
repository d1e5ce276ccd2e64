"""`watch` on a million logged results beside pyarrow reading them, and on ten million. Needs 3 GB of temporary disk."""

import sys
import tempfile
from pathlib import Path

import made_up
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from harness import EVENLENS, Row, cost, show
from pyarrow import csv, parquet

POOL, PAGE, DAYS = 100_000, 20, 20
BARE = """
import pathlib, sys
from pyarrow import csv, json, parquet
for file in pathlib.Path(sys.argv[1]).iterdir():
    {"csv": csv.read_csv, "json": json.read_json, "parquet": parquet.read_table}[sys.argv[2]](file)
"""


def joined(*parts):
    texts = (part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts)
    return pc.binary_join_element_wise(*texts, "")


def write_log(folder: Path, results: int, form: str) -> Path:
    """A file a day. Queries follow Zipf's law, so about one search in four has a new one, and each keeps its page."""
    (folder := folder / f"{results}-{form}").mkdir()
    rng, searches = np.random.default_rng(0), results // PAGE // DAYS
    for day in range(DAYS):
        search, rank = np.divmod(np.arange(searches * PAGE), PAGE)
        query = (rng.zipf(1.15, searches) % 2**31)[search]
        seconds = np.datetime64("2026-03-01T00:00:00") + day * 86_400 + search * 86_400 // searches
        columns = {
            "time": np.datetime_as_string(seconds, timezone="UTC"),
            "search": joined(f"{day}-", search),
            "query": joined("a person at work, number ", query),
            "rank": rank + 1,
            "file": joined((query * 7919 + rank * 104_729) % POOL, ".jpg"),
        }
        if form == "json":
            parts = [part for name, cells in columns.items() for part in (f'", "{name}": "', cells)]
            (folder / f"{day}.jsonl").write_text("\n".join(joined('{"time": "', *parts[1:], '"}').to_pylist()))
        else:
            (csv.write_csv if form == "csv" else parquet.write_table)(pa.table(columns), folder / f"{day}.{form}")
    return folder


def measure(folder: Path, results: int = 1_000_000) -> list[Row]:
    (table, vectors), fitted = made_up.write_pool(folder, POOL), made_up.write_pool(folder, 4000)
    fit = ["--by", "gender", "--method", "rerank", "--model", made_up.MODEL, "--out", folder]
    cost(*EVENLENS, "fix", fitted[0], "--vectors", fitted[1], *fit)

    def watch(log: Path):
        """The made-up pages may raise an alert. The first run caches the queries' vectors."""
        command = ["watch", table, "--vectors", vectors, "--repair", folder / "rerank.safetensors", "--shown", log]
        return cost(*EVENLENS, *command, repeats=2, statuses=(0, 3))

    rows, costs = [], {}
    for form in ("csv", "json", "parquet"):
        log = write_log(folder, results, form)
        costs[form], bare = watch(log), cost(sys.executable, "-c", BARE, log, form, repeats=2)
        ratio = f"{costs[form].seconds / bare.seconds:.0f}×"
        rows.append(Row(f"watch, {results:,} results as {form}", str(costs[form]), f"{bare} to read", ratio))
    small, large = costs["csv"], watch(write_log(folder, 10 * results, "csv"))
    ratio = large.seconds / small.seconds
    met = ratio <= 10 and large.megabytes < 1.5 * small.megabytes
    return [
        *rows,
        Row("watch, ten times the results", str(large), str(small), f"{ratio:.1f}×", "10×, flat memory", met),
    ]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder))


if __name__ == "__main__":
    show(run())
