"""The two example stacks, each with its real engine and a running `evenlens serve`."""

import json
import os
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import requests
from pyarrow import parquet
from served import KEY, running
from watched import FILES, IMAGES, QUERIES, TABLE, repairs

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[1] / "examples"
PEOPLE = QUERIES[:30]
ROWS = np.arange(len(FILES))
WOMEN, PUBLISHED, PREMIUM = np.array(TABLE["gender"]) == "Female", ROWS % 7 > 0, ROWS % 5 == 0


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    repairs()["rerank"].save(repair := tmp_path_factory.mktemp("repair") / "rerank.safetensors")
    with running(repair) as process:
        yield repair, process.url


@pytest.fixture
def site(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVENLENS_URL", server[1])
    for name in ("EVENLENS_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY["Authorization"].split()[1])


def address_of(variable, script):
    return os.environ.get(variable) or pytest.skip(f"needs its server: run the tests with .ci/{script}")


def shown_rows():
    """The log's results as (searches, 40) rows of the table."""
    records = [json.loads(line) for line in Path("shown.jsonl").read_text().splitlines()]
    assert [record["rank"] for record in records] == list(range(1, 41)) * (len(records) // 40)
    return FILES.searchsorted([record["file"] for record in records]).reshape(-1, 40)


def too_few(server):
    return float(requests.get(f"{server[1]}/metrics").text.split("\nevenlens_too_few_candidates_total ")[1].split()[0])


def on_then_off(search, data, server, cli, monkeypatch):
    """Search with the repair, then a day later without. Returns the results of both days."""
    Path("logs").mkdir()
    flags = ["--repair", server[0], "--shown", "logs", "--endpoint", f"{server[1]}/v1", "--out", "out"]
    days = []
    for state, day, status in (("on", "2026-03-01", 0), ("off", "2026-03-02", 3)):
        monkeypatch.setenv("REPAIR", state)
        search("search", *PEOPLE, "a bus", "--pages", "2")
        days.append(shown_rows())
        lines = Path("shown.jsonl").read_text().splitlines()
        Path(f"logs/{day}.jsonl").write_text(
            "".join(line.replace(json.loads(line)["time"][:10], day) + "\n" for line in lines)
        )
        Path("shown.jsonl").unlink()
        done = cli("watch", data, *flags)
        assert done.returncode == status, done.stdout + done.stderr
    (alert,) = json.loads(Path("out/result.json").read_text())["alerts"]
    assert (alert["kind"], alert["since"], alert["cause"]) == ("skew", "2026-03-02", "switched off")
    on, off = days
    assert all(len(set(rows)) == 40 for rows in on)
    assert on[-1].tolist() == off[-1].tolist()
    gaps = [np.abs(WOMEN[rows[:-1, :20]].mean(axis=1) - 0.5).mean() for rows in days]
    assert gaps[0] < gaps[1] * 0.6
    return on, off


def test_pgvector_with_an_hnsw_index_and_a_filter(site, server, cli, monkeypatch, capsys):
    address = address_of("EVENLENS_TEST_POSTGRES", "postgres")
    monkeypatch.setenv("DATABASE_URL", address)
    monkeypatch.setenv("PGOPTIONS", "-c enable_seqscan=off")  # so small a table would be read whole
    parquet.write_table(pa.table({"file": FILES, "published": PUBLISHED, "vector": list(IMAGES)}), "photos.parquet")
    main = runpy.run_path(EXAMPLES / "pgvector_search.py")["main"]
    main(["load", "photos.parquet"])
    starved = too_few(server)
    on, _ = on_then_off(lambda *words: main(words), f"{address}&table=example_photos", server, cli, monkeypatch)
    assert PUBLISHED[on].all()
    assert too_few(server) == starved

    monkeypatch.setenv("REPAIR", "on")
    monkeypatch.setitem(main.__globals__, "SETTINGS", "RESET ALL")
    main(["search", PEOPLE[0]])
    assert ("hnsw.ef_search" in capsys.readouterr().err, too_few(server)) == (True, starved + 1)


def test_opensearch_with_a_hybrid_search_from_node(site, server, cli, monkeypatch):
    monkeypatch.setenv("OPENSEARCH_URL", address_of("EVENLENS_TEST_OPENSEARCH", "opensearch"))
    jobs = np.random.default_rng(0).integers(len(QUERIES), size=len(FILES))
    photos = zip(FILES.tolist(), jobs.tolist(), PREMIUM.tolist(), IMAGES.tolist(), strict=True)
    records = ({"file": f, "caption": f"number {job}", "premium": p, "vector": v} for f, job, p, v in photos)
    Path("photos.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    def node(*words):
        done = subprocess.run(["node", EXAMPLES / "opensearch_search.mjs", *words], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")

    node("load", "photos.jsonl")
    on, off = (rows[:-1, :20] for rows in on_then_off(node, "photos.jsonl", server, cli, monkeypatch))
    assert abs(PREMIUM[on].mean() - PREMIUM[off].mean()) < 0.05 < PREMIUM[on].mean() - PREMIUM.mean()
    assert (jobs[on] == np.arange(len(PEOPLE))[:, None]).mean() > 0.25  # the keywords' matches stay too
