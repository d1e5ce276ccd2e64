"""A million vectors beside the bare matrix product, and ten times the rows. Needs 7 GB of temporary disk."""

import compileall
import sys
import tempfile
from pathlib import Path

import made_up
from harness import EVENLENS, Cost, Row, cost, show
from pyarrow import csv

import evenlens

MILLION = 1_000_000
BARE = """
import sys, numpy as np
vectors, queries = np.load(sys.argv[1], mmap_mode="r"), np.ones((200, 768), np.float32)
for start in range(0, len(vectors), 8192):
    vectors[start : start + 8192].astype(np.float32, copy=False) @ queries.T
"""


def tenfold(work: str, small: Cost, large: Cost, *, flat: bool) -> Row:
    """Memory counts as flat where it grows by under a fifth of the 2,637 MB of added vectors: ids and labels stay."""
    ratio = large.seconds / small.seconds
    met = ratio <= 12 and (not flat or large.megabytes - small.megabytes < 527)
    return Row(work, str(large), str(small), f"{ratio:.1f}×", "12×" + ", flat memory" * flat, met)


def measure(folder: Path) -> list[Row]:
    compileall.compile_dir(evenlens.__path__[0], quiet=1)  # as an install does
    pools = {rows: made_up.write_pool(folder, rows) for rows in (10_000, 100_000, MILLION)}
    queries, out = made_up.write_queries(folder, 200), folder / "out"

    def command(name: str, rows: int, *more: object, table: Path | None = None, repeats: int = 2) -> Cost:
        data = [table or pools[rows][0], "--vectors", pools[rows][1], "--model", made_up.MODEL]
        groups = ["--by", "race", "--by", "gender", "--queries", queries]
        return cost(*EVENLENS, name, *data, *groups, *more, repeats=repeats)

    methods = ["--method", "balance", "--method", "fairpivara", "--out", out]
    fixes = [command("fix", 10_000, *methods), command("fix", 100_000, *methods, repeats=1)]  # the first caches texts

    everyone = csv.read_csv(pools[MILLION][0])
    csv.write_csv(everyone.select(["file"]), folder / "ids.csv")
    csv.write_csv(everyone.take(list(range(0, MILLION, 200))), folder / "few.csv")
    bare = cost(sys.executable, "-c", BARE, pools[MILLION][1], repeats=2)
    audits = {
        "5,000 labelled": command("audit", MILLION, "--labels", folder / "few.csv", table=folder / "ids.csv"),
        "all labelled": command("audit", MILLION),
    }
    rows = [
        Row(
            f"audit of 1,000,000 × 768, 200 queries, {name}",
            str(own),
            f"{bare.seconds:.2f} s",
            f"{own.seconds / bare.seconds:.1f}×",
            "2.5×, 2 GB",
            own.seconds <= 2.5 * bare.seconds and own.megabytes < 2000,
        )
        for name, own in audits.items()
    ]
    flags = ["--side", "image", "--model", made_up.MODEL, "--out", folder / "repaired.npy"]
    applies = [
        cost(*EVENLENS, "apply", out / "fairpivara.safetensors", pools[n][1], *flags) for n in (100_000, MILLION)
    ]
    return [
        *rows,
        tenfold("audit, 1,000,000 rows beside 100,000", command("audit", 100_000), audits["all labelled"], flat=True),
        tenfold("apply, 1,000,000 rows beside 100,000", *applies, flat=True),
        tenfold("fix (balance and fairpivara), 100,000 rows beside 10,000", *fixes, flat=False),
    ]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder))


if __name__ == "__main__":
    show(run())
