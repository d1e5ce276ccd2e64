"""A Qdrant collection, on a server or in the folder of its client's local mode."""

import os
import pickle
import re
import shutil
import sqlite3
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

import numpy as np

from evenlens.data.spelling import listed
from evenlens.data.vectors.snapshot import Snapshot
from evenlens.errors import InputError, import_extra
from evenlens.progress import progress

SCHEME = r"qdrant(?:\+https?)?:"
_ADDRESS = re.compile(
    r"qdrant(?:(?:\+(?P<protocol>https?))?://(?P<host>[\w.-]+|\[[\w:]+\])(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<collection>[^/?@]*))?|:(?://(?=/)|(?!//))(?P<folder>[^?]+))(?:\?(?P<query>.*))?",
    re.IGNORECASE,
)
_FORM = (
    "Write it as qdrant://HOST:6333/COLLECTION, qdrant+https://HOST:6333/COLLECTION or "
    "qdrant:FOLDER?collection=NAME, and give any key in QDRANT_API_KEY."
)
_SERVER_PAGE = 512
_LOCAL_PAGE = 8192  # the local mode sorts all points for each page
_TIMEOUT_SECONDS = 60
_MOST_WAITS = 12  # in a row, on a server that limits its rate


def is_qdrant_folder(path: Path) -> bool:
    return os.path.isfile(path / "meta.json") and os.path.isdir(path / "collection")  # noqa: PTH112, PTH113 (never raise)


def read_qdrant(source: str | Path, vector: str | None = None) -> Snapshot:
    """Every point that has a vector, with its id and payload. `source` is an address, or a local mode's folder."""
    parts, options = ({"folder": source}, {}) if isinstance(source, Path) else _parse(source)
    qdrant = import_extra("qdrant_client", "qdrant", "Reading from Qdrant")
    name, key = str(source), os.environ.get("QDRANT_API_KEY", "").strip()
    collection = unquote(str(parts.get("collection") or "")) or options.get("collection")
    try:
        with _local(qdrant, Path(parts["folder"])) if parts["folder"] else _remote(qdrant, parts, key) as client:
            page = _LOCAL_PAGE if parts["folder"] else _SERVER_PAGE
            return _scroll(client, name, collection, options.get("vector", vector), page)
    except InputError:
        raise
    except Exception as error:  # the client passes on the errors of HTTP, SQLite, pickle and pydantic
        reason = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise InputError(
            f"Can't read {name}: {(reason.replace(key, '***') if key else reason)[:300]}. No point was used. "
            "Check the address and your access, then try again."
        ) from None


def _parse(address: str) -> tuple[dict[str, Any], dict[str, str]]:
    """An address that is accepted has no place for a secret, and one that is refused is not quoted."""
    parts = _ADDRESS.fullmatch(address)
    options = dict(parse_qsl(parts["query"] or "", keep_blank_values=True)) if parts else {}
    if parts is None or options.keys() - {"collection", "vector"}:
        raise InputError(f"The Qdrant address can't be read. {_FORM}")
    return parts.groupdict(), options


def _remote(qdrant: Any, parts: dict[str, Any], key: str) -> closing[Any]:
    url = f"{(parts['protocol'] or 'http').lower()}://{parts['host']}:{parts['port'] or 6333}"
    return closing(qdrant.QdrantClient(url, api_key=key or None, timeout=_TIMEOUT_SECONDS, check_compatibility=False))


@contextmanager
def _local(qdrant: Any, folder: Path) -> Iterator[Any]:
    """A client on a copy of the folder, since the local mode locks what it opens and may write to it."""
    if not is_qdrant_folder(folder):
        raise InputError(f"{folder} is not a folder of Qdrant's local mode, which has meta.json and collection/.")
    if _unpickles_freely():
        raise InputError(
            f"{folder} holds pickles, and the installed qdrant-client would run any code in them. "
            "Upgrade it: pip install 'qdrant-client>=1.21'. Or read the collection from a Qdrant server."
        )
    with tempfile.TemporaryDirectory() as copy, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Local mode is not recommended")
        shutil.copyfile(folder / "meta.json", Path(copy, "meta.json"))
        for path in folder.glob("collection/*/*.sqlite"):
            target = Path(copy, path.relative_to(folder))
            target.parent.mkdir(parents=True, exist_ok=True)
            address = f"{path.absolute().as_uri()}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as original, closing(sqlite3.connect(target)) as backup:
                original.backup(backup)
        with closing(qdrant.QdrantClient(path=copy)) as client:
            yield client


def _unpickles_freely() -> bool:
    """Whether the client loads a pickle that names something other than a point, here the harmless `len`."""
    from qdrant_client.local import persistence

    try:
        persistence.load_point(pickle.dumps(len))
    except pickle.UnpicklingError:
        return False
    except AttributeError:  # releases before 1.21 call pickle.loads
        return True
    return True


def _patiently(request: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The answer to a request, after as long as a server that answers 429 asks for."""
    for attempt in range(_MOST_WAITS):
        try:
            return request(*arguments, **options)
        except Exception as error:
            asked = getattr(error, "retry_after_s", None)
            if asked is None and getattr(error, "status_code", None) != 429:
                raise
            time.sleep(min(asked or 2**attempt / 4, _TIMEOUT_SECONDS))
    return request(*arguments, **options)


def _scroll(client: Any, name: str, collection: str | None, vector: str | None, page: int) -> Snapshot:
    if not collection or not _patiently(client.collection_exists, collection):
        present = sorted(one.name for one in _patiently(client.get_collections).collections)
        if collection or len(present) != 1:
            raise InputError(f"Name one of the collections of {name}: {listed(present)}. {_FORM}")
        collection = present[0]
    config = _patiently(client.get_collection, collection).config
    vector = _vector_name(config.params.vectors, vector, name)
    strict = config.strict_mode_config if config.strict_mode_config and config.strict_mode_config.enabled else None
    if strict:  # each point of a page counts as one read of the minute's allowance
        page = min(page, strict.max_query_limit or page, max(1, (strict.read_rate_limit or 2 * page) // 2))
    exact = not strict or strict.search_allow_exact is not False
    expected = _patiently(client.count, collection, exact=exact).count
    snapshot, offset = Snapshot(name, "id"), None
    with progress(f"Reading {collection}", expected, "points") as bar:
        while True:
            points, offset = _patiently(
                client.scroll, collection, limit=page, offset=offset, with_vectors=[vector] if vector else True
            )
            pairs = [(p, v) for p in points if (v := p.vector.get(vector) if isinstance(p.vector, dict) else p.vector)]
            snapshot.without_vector += len(points) - len(pairs)
            if pairs:
                snapshot.add(np.array([v for _, v in pairs], np.float32), [_record(point) for point, _ in pairs])
            bar.update(len(points))
            if offset is None:
                break
    counts = expected, snapshot.seen, _patiently(client.count, collection, exact=exact).count
    if len(set(counts if exact else counts[::2])) > 1:
        raise InputError(
            f"{name} changed while it was read: it had {counts[0]:,} points, gave {counts[1]:,}, and now has "
            f"{counts[2]:,}. No point was used. Try again while nothing writes to it, or on a restored snapshot."
        )
    return snapshot


def _vector_name(configured: Any, asked: str | None, name: str) -> str:
    """The name of the dense vector to read, which is empty for a collection's only, unnamed one."""
    vectors = configured if isinstance(configured, dict) else {"": configured}
    dense = [key for key, settings in vectors.items() if settings and settings.multivector_config is None]
    chosen = [key for key in dense if asked in (None, key)]
    if not dense:
        raise InputError(f"{name} has only sparse vectors or several for each point. Each needs one dense vector.")
    if len(chosen) != 1:
        raise InputError(f"{name} has the vectors {listed(dense)}. Name one with ?vector=NAME. {_FORM}")
    return chosen[0]


def _record(point: Any) -> dict[str, Any]:
    return {"id": point.id} | {"payload.id" if key == "id" else key: v for key, v in (point.payload or {}).items()}
