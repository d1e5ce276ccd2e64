"""An index of OpenSearch or Elasticsearch: live, by one scroll, or from a dump."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

import numpy as np

from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.exports import hit_record, hits_of, is_response
from evenlens.data.tables.read import format_suffix, is_json_lines
from evenlens.data.text import first_bytes, json_lines, read_json
from evenlens.data.vectors.shards import FEWEST_NUMBERS, VECTOR_COLUMNS, choose_vector_field
from evenlens.data.vectors.snapshot import Snapshot
from evenlens.errors import InputError
from evenlens.progress import progress

SCHEME = r"(?:(?:opensearch|elasticsearch)(?:\+https?)?|https?)://"
_ADDRESS = re.compile(
    r"(?P<engine>opensearch|elasticsearch)?\+?(?P<protocol>https?)?://(?:(?P<user>[^:@/]*)(?::(?P<password>[^@]*))?@)?"
    r"(?P<host>[\w.-]+|\[[\w:]+\])(?P<port>:\d{1,5})?(?P<prefix>(?:/[\w-]+)*?)/(?P<index>[^/?@_][^/?@]*)/?"
    r"(?:\?(?P<query>.*))?",
    re.IGNORECASE,
)
_FORM = (
    "Write it as opensearch://HOST:9200/INDEX or opensearch+https://USER@HOST:9200/INDEX, with the password in "
    "OPENSEARCH_PASSWORD; or with elasticsearch, and a key in ELASTIC_API_KEY. A file must be downloaded first."
)
_CAUSES = {
    "SSLError": "it speaks no TLS, or its certificate is not trusted (name its authority's in REQUESTS_CA_BUNDLE)",
    "RetryError": "it keeps answering 429, too many requests",
}
_PAGE = 500
_KEEP = "5m"  # how long the server keeps the scroll between two pages
_TIMEOUT_SECONDS = 60

Records = list[dict[str, Any]]


def read_index(address: str) -> Snapshot:
    """Every document that has a vector, with its other fields, as they were at one moment."""
    import requests
    from urllib3 import Retry

    parts = _ADDRESS.fullmatch(address)
    options = dict(parse_qsl(parts["query"] or "")) if parts else {}
    is_file = parts and not parts["engine"] and re.search(r"\.(zip|tar|gz|npy|csv|tsv|jsonl?|parquet)$", parts["index"])
    if parts is None or is_file or options.keys() - {"vector"}:
        raise InputError(f"The address is not that of a search index. {_FORM}")
    port = parts["port"] or ("" if parts["protocol"] else ":9200")
    server = f"{(parts['protocol'] or 'http').lower()}://{parts['host']}{port}{parts['prefix']}"
    name = f"{server}/{parts['index']}"
    with requests.Session() as session:
        waits = Retry(12, connect=0, read=0, other=0, status_forcelist=[429], allowed_methods=None, backoff_factor=0.25)
        session.mount(server, requests.adapters.HTTPAdapter(max_retries=waits))
        if parts["user"]:
            password = unquote(parts["password"] or "") or os.environ.get("OPENSEARCH_PASSWORD", "")
            session.auth = unquote(parts["user"]).encode(), password.encode()  # type: ignore[assignment]
        elif (parts["engine"] or "").lower() == "elasticsearch" and (
            key := os.environ.get("ELASTIC_API_KEY", "").strip()
        ):
            session.headers["Authorization"] = f"ApiKey {key}"

        def ask(path: str, body: Any, method: str = "POST") -> dict[str, Any]:
            try:
                response = session.request(
                    method, server + path, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False
                )
            except requests.RequestException as error:
                cause = _CAUSES.get(type(error).__name__, "it does not answer")
                raise InputError(f"Can't read {name}: {cause}. No document was used. {_FORM}") from None
            with suppress(ValueError):
                if response.ok and isinstance(answer := response.json(), dict):
                    return answer
            reason = re.search(r'"reason" ?: ?"([^"]*)', response.text)
            said = f"it answers {response.status_code}, {quoted(reason[1] if reason else response.text, 200)}"
            raise InputError(f"Can't read {name}: {said}. No document was used. Check the address and your access.")

        return _scroll(ask, name, parts["index"], options.get("vector"))


def _scroll(ask: Callable[..., dict[str, Any]], name: str, index: str, asked: str | None) -> Snapshot:
    types = {
        path: kind
        for one in ask(f"/{index}/_mapping", None, "GET").values()
        for path, kind in _mapped_types(one.get("mappings", {}) if isinstance(one, dict) else {})
    }
    declared = [path for path, kind in types.items() if kind in ("knn_vector", "dense_vector")]
    numeric = [path for path, kind in types.items() if kind in ("float", "half_float", "double")]
    filled = [{"exists": {"field": path}} for path in ([asked] if asked in types else declared or numeric)]
    sample = hits_of(ask(f"/{index}/_search", {"size": 20, "query": {"bool": {"should": filled}}}), name)
    stored = _vector_fields(sample)
    field = choose_vector_field(list(dict.fromkeys(declared + stored)) if asked else declared or stored, asked, name)
    if field is None:
        raise InputError(f"{name} has no field of vectors. Its fields are: {listed(types, 40)}.")
    search = {"size": _PAGE, "sort": ["_doc"], "track_total_hits": True}
    if field not in stored:  # newer releases keep vectors out of _source
        search["fields"] = [field]
    response = ask(f"/{index}/_search?scroll={_KEEP}", search)
    snapshot, total = Snapshot(name, "_id"), response["hits"]["total"]["value"]
    try:
        with progress(f"Reading {index}", total, "documents") as bar:
            while records := hits_of(response, f"A page of {name}"):
                _add(records, field, snapshot)
                bar.update(len(records))
                response = ask("/_search/scroll", {"scroll": _KEEP, "scroll_id": response["_scroll_id"]})
    finally:
        with suppress(InputError):
            ask("/_search/scroll", {"scroll_id": response.get("_scroll_id")}, "DELETE")
    if snapshot.seen != total:
        raise InputError(f"{name} has {total:,} documents and gave {snapshot.seen:,}. None was used. Try again.")
    return snapshot


def _mapped_types(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, field in mapping.get("properties", {}).items():
        yield from (
            _mapped_types(field, f"{prefix}{name}.") if "properties" in field else [(prefix + name, field["type"])]
        )


def read_dump(path: Path, asked: str | None) -> Snapshot | None:
    """The documents of a file of hits, of responses or of bulk requests. None for any other, or if it has no vector."""
    is_json = path.is_file() and (format_suffix(path) in (".json", ".jsonl", ".ndjson") or is_json_lines(path))
    if not is_json or not re.search(rb'"_source"\s*:|^\W*\{\s*"(index|create)"\s*:\s*\{', first_bytes(path, 2**16)):
        return None
    batches, start, fields = _dumped(path), [], list[str]()
    for records in batches:
        start.append(records)
        if (fields := _vector_fields(records)) or len(start) > 8:
            break
    if (field := choose_vector_field(fields, asked, str(path))) is None:
        return None
    snapshot = Snapshot(str(path), "_id" if "_id" in start[-1][0] else None)
    for records in chain(start, batches):
        _add(records, field, snapshot)
    return snapshot


def _dumped(path: Path) -> Iterator[Records]:
    batches: Iterable[Any] = (
        (batch.values() for batch in json_lines(path)) if is_json_lines(path) else [read_json(path)]
    )
    action: dict[str, Any] = {}
    total = count = 0
    for batch in batches:
        records: Records = []
        for item in [batch] if isinstance(batch, dict) else batch:
            if not isinstance(item, dict):
                raise InputError(f"{path} holds {quoted(item)} among its documents. Export it again.")
            if is_response(item):
                records += hits_of(item, str(path))
                stated = item["hits"].get("total")
                total = stated.get("value", 0) if isinstance(stated, dict) else stated or 0
            elif len(item) == 1 and isinstance(head := item.get("index", item.get("create")), dict):
                action = head
            else:
                records.append(hit_record(item if "_source" in item else action | {"_source": item}))
        count += len(records)
        yield records
    if count < total:
        raise InputError(
            f"{path} has {count:,} of the {total:,} documents that its search found. Dump the whole index, or give "
            "its opensearch:// address. Results of searches go in --rankings."
        )


def _vector_fields(records: Records) -> list[str]:
    """The dotted names of the fields that hold a list of numbers: a long one, or under a usual name."""

    def walk(record: Mapping[str, Any], prefix: str) -> Iterator[str]:
        for key, value in record.items():
            if isinstance(value, dict):
                yield from walk(value, f"{prefix}{key}.")
            elif isinstance(value, list) and value:
                is_long = len(value) >= FEWEST_NUMBERS and isinstance(value[0], int | float)
                yield from [prefix + key] if is_long or key.rpartition(".")[2] in VECTOR_COLUMNS else ()

    return list(dict.fromkeys(path for record in records for path in walk(record, "")))


def _add(records: Records, field: str, snapshot: Snapshot) -> None:
    others = [path for path in _vector_fields(records[:1]) if path != field]
    pairs = [(vector, record) for record in records if (vector := _pop(record, field))]
    for _, record in pairs:
        record.pop("_score", None)
        for path in others:
            _pop(record, path)
    snapshot.without_vector += len(records) - len(pairs)
    if not pairs:
        return
    try:
        vectors = np.array([vector for vector, _ in pairs], np.float32)
    except (TypeError, ValueError):
        vectors = np.zeros(0, np.float32)
    if vectors.ndim != 2:
        raise InputError(f"{snapshot.name}: {quoted(field)} must hold one list of numbers, as long in each document.")
    snapshot.add(vectors, [record for _, record in pairs])


def _pop(record: dict[str, Any], path: str) -> Any:
    """Take a field out of a document, whose own keys may hold dots too."""
    if path in record:
        return record.pop(path)
    for key, value in record.items():
        if path.startswith(f"{key}.") and isinstance(value, dict):
            return _pop(value, path[len(key) + 1 :])
    return None
