"""Fitting FairPIVARA, repairing a query, re-ranking, a small audit, and starting up."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import made_up
import numpy as np
from harness import EVENLENS, Row, cost, seconds, show

import evenlens
from evenlens.metrics.vectors import unit
from evenlens.repairs.columns import Removals
from evenlens.repairs.fitting import FitAttribute, FitData
from evenlens.repairs.methods import METHODS


def plain_step(data: FitData) -> np.ndarray:
    """Mean |d| with each column in turn removed from images and words."""
    groups, scores = data.members.T > 0, []
    for column in range(data.width):
        cosines = unit(np.delete(data.images, column, axis=1)) @ unit(np.delete(data.words, column, axis=1)).T
        phi = cosines[:, data.good].mean(axis=1) - cosines[:, ~data.good].mean(axis=1)
        scores.append(np.mean([abs(phi[rows].mean() / phi[rows].std(ddof=1)) for rows in groups]))
    return np.array(scores)


def fairpivara() -> list[Row]:
    data = FitData(
        images=unit(next(made_up.blocks(3500))),
        attributes=(FitAttribute("race", tuple("abcdefg"), made_up.labels(3500)["race"]),),
        words=unit(np.random.default_rng(1).standard_normal((120, made_up.WIDTH), np.float32)),
        good=np.arange(120) < 60,
        encode=np.asarray,
    )
    removals, looped = Removals(data.images, data.members, data.words, data.good), []
    plain, ours = seconds(lambda: looped.append(plain_step(data)), 1), seconds(removals.mean_abs_d, 20)
    same = looped[0].argmin() == removals.mean_abs_d().argmin()
    settings = {"dims": 81, "theta": 0.05, "selection": "greedy", "per_group": False}
    whole = seconds(lambda: METHODS["fairpivara"](data).fit(settings))
    work = f"FairPIVARA, one step on 3,500 × 768 ({'same' if same else 'ANOTHER'} column)"
    return [
        Row(
            work, f"{ours * 1e3:.1f} ms", f"{plain:.2f} s", f"{plain / ours:.0f}×", "300×", same and plain / ours >= 300
        ),
        Row("FairPIVARA, 81 columns, greedy", f"{whole:.2f} s", target="about 2 s", met=whole < 2.5),
    ]


def reranking(repair: evenlens.Repair, query: np.ndarray, candidates: np.ndarray) -> list[Row]:
    labels = {name: np.resize(groups, len(candidates)).tolist() for name, groups in repair.groups.items()}
    sorting, rows = seconds(lambda: np.argsort(-unit(candidates) @ query.astype(np.float32)), 200), []
    for kind, groups in (("unlabelled", None), ("labelled", labels)):
        ours = seconds(
            partial(repair.rerank, query, "a photo of a nurse at work", candidates, groups, people=True), 200
        )
        work, plain = f"rerank, 200 {kind} candidates", f"{sorting * 1e3:.2f} ms to sort them by cosine"
        rows.append(Row(work, f"{ours * 1e3:.2f} ms", plain, f"{ours / sorting:.0f}×", "3 ms", ours < 3e-3))
    return rows


def commands(folder: Path) -> list[Row]:
    table, vectors = made_up.write_pool(folder, 3739)
    options = {"vectors": vectors, "model": made_up.MODEL, "by": ["race", "gender"]}
    repairs = evenlens.fix(table, method=["balance", "rerank"], **options).repairs  # this also caches built-in texts
    repair = repairs["balance"]
    query = np.random.default_rng(0).standard_normal(made_up.WIDTH)
    added = seconds(lambda: [repair.texts(query, "a photo of a nurse at work") for _ in range(200)]) / 200
    index = unit(next(made_up.blocks(3739)))
    searching = seconds(lambda: [index @ index[0] for _ in range(200)]) / 200

    flags = ["--vectors", vectors, "--model", made_up.MODEL, "--by", "race", "--by", "gender", "--out", folder / "out"]
    audit, helping = cost(*EVENLENS, "audit", table, *flags, repeats=3), cost(*EVENLENS, "--help", repeats=5)
    bare = cost(sys.executable, "-c", "", repeats=5)
    return [
        *reranking(repairs["rerank"], query, index[:200]),
        Row(
            "balance, time added to a query",
            f"{added * 1e3:.2f} ms",
            f"{searching * 1e3:.2f} ms to score 3,739 vectors",
            f"{added / searching:.1f}×",
            "1 ms",
            added < 1e-3,
        ),
        Row(
            "audit of 3,739 vectors, with report",
            str(audit),
            "",
            "",
            "about 5 s, 1 GB",
            audit.seconds < 6 and audit.megabytes < 1000,
        ),
        Row(
            "--help", f"{helping.seconds:.2f} s", f"{bare.seconds:.2f} s for Python", "", "0.5 s", helping.seconds < 0.5
        ),
    ]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return fairpivara() + commands(Path(folder))


if __name__ == "__main__":
    show(run())
