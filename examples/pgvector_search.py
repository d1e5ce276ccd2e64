"""A fairer search in PostgreSQL: an HNSW index, a filter, `rerank`, paging, and the log that `watch` reads.

    evenlens embed photos.csv --images photos/ --out photos.parquet
    evenlens fix photos.parquet --by gender --out out
    evenlens serve out/rerank.safetensors &
    export DATABASE_URL=postgresql://localhost/shop
    python examples/pgvector_search.py load photos.parquet
    python examples/pgvector_search.py search "a nurse" "a pilot" --pages 2
    evenlens watch "$DATABASE_URL?table=example_photos" --repair out/rerank.safetensors --shown shown.jsonl

The database needs pgvector 0.8, and gets a new table, `example_photos`. Photos whose `published` column is false are
never shown. EVENLENS_URL names another server, and REPAIR=off shows the engine's own order. It takes the
`pgvector` extra.
"""

import argparse
import json
import os
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import requests
from pyarrow import parquet

PAGE, CANDIDATES = 20, 200
# By default the index gives 40 rows whatever the LIMIT, and the filter then takes from those.
SETTINGS = f"SET hnsw.ef_search = {CANDIDATES}; SET hnsw.iterative_scan = strict_order"
NEAREST = """
    SELECT file, embedding::real[], 1 - (embedding <=> %(query)s::vector) FROM example_photos
    WHERE published ORDER BY embedding <=> %(query)s::vector LIMIT %(count)s
"""


def load(database, file):
    photos = parquet.read_table(file).to_pylist()
    columns = f"file text PRIMARY KEY, published boolean, embedding vector({len(photos[0]['vector'])})"
    database.execute(f"CREATE TABLE example_photos ({columns})")
    with database.cursor().copy("COPY example_photos FROM STDIN") as copy:
        for photo in photos:
            copy.write_row((photo["file"], photo.get("published", True), json.dumps(photo["vector"])))
    database.execute("CREATE INDEX ON example_photos USING hnsw (embedding vector_cosine_ops)")


def evenlens(route, **body):
    address = os.environ.get("EVENLENS_URL", "http://127.0.0.1:8000")
    key = {"Authorization": f"Bearer {os.environ.get('EVENLENS_API_KEY', 'none')}"}
    answer = requests.post(f"{address}/v1/{route}", json=body, headers=key, timeout=30)
    if not answer.ok:
        raise RuntimeError(answer.json()["error"]["message"])
    return answer.json()


def search(database, text, page):
    """One page's files. Every page sends the same candidates, so none repeats or skips a result."""
    vector = evenlens("embeddings", input=text)["data"][0]["embedding"]
    rows = database.execute(NEAREST, {"query": json.dumps(vector), "count": CANDIDATES}, binary=True).fetchall()
    files, candidates, scores = ([row[column] for row in rows] for column in range(3))
    if os.environ.get("REPAIR") != "off":
        answer = evenlens("rerank", text=text, vector=vector, candidates=candidates, scores=scores, k=page * PAGE)
        sys.stderr.writelines(f"{warning}\n" for warning in answer["warnings"])
        files = [files[index] for index in answer["order"]]
    return files[(page - 1) * PAGE : page * PAGE]


def log(search_id, text, page, files):
    """A row for each result shown, and nothing about the user. Page 2 goes on from rank 21."""
    row = {"time": datetime.now(UTC).isoformat(), "search": search_id, "query": text}
    with Path("shown.jsonl").open("a", encoding="utf-8") as shown:
        for rank, file in enumerate(files, (page - 1) * PAGE + 1):
            print(json.dumps(row | {"rank": rank, "file": file}), file=shown)


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["load", "search"])
    parser.add_argument("inputs", nargs="+", help="the file of vectors, or the queries")
    parser.add_argument("--pages", type=int, default=1)
    given = parser.parse_args(arguments)
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as database:
        if given.command == "load":
            load(database, given.inputs[0])
            return
        database.execute(SETTINGS)
        for text in given.inputs:
            search_id = uuid.uuid4().hex
            for page in range(1, given.pages + 1):
                files = search(database, text, page)
                log(search_id, text, page, files)
                print(f"{text}, page {page}:", *files)


if __name__ == "__main__":
    main(sys.argv[1:])
