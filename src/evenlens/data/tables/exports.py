"""What search engines and labelling tools write as JSON, as one plain record for each picture."""

from collections.abc import Mapping
from typing import Any

from evenlens.data.spelling import quoted
from evenlens.errors import InputError


def is_response(content: Any) -> bool:
    """Whether this is what OpenSearch or Elasticsearch answers to one search."""
    if not isinstance(content, Mapping):
        return False
    hits = content.get("hits")
    return (isinstance(hits, Mapping) and not {"hits", "total"}.isdisjoint(hits)) or (
        isinstance(content.get("error"), Mapping) and "status" in content
    )


def hits_of(response: Any, place: str) -> list[dict[str, Any]]:
    """The hits of a search response, which must be whole. `fields` join `_source`, as single values where they are."""
    if not is_response(response):
        raise InputError(f"{place} has no hits. Save the engine's response as it comes.")
    if error := response.get("error"):
        reason = error.get("reason") if isinstance(error, Mapping) else error
        raise InputError(f"{place} is an error, not a result: {quoted(reason, 200)}. Search again.")
    if response.get("timed_out") or response.get("terminated_early") or (response.get("_shards") or {}).get("failed"):
        raise InputError(f"{place} is a partial result: the search timed out, or a shard failed. Search again.")
    hits = response["hits"].get("hits", [])
    if not isinstance(hits, list) or not all(isinstance(hit, Mapping) for hit in hits):
        raise InputError(f"{place}: hits.hits must be a list of objects. Save the engine's response as it comes.")
    return [
        {key: hit[key] for key in ("_id", "_score") if key in hit}
        | {"_source": {key: _single(values) for key, values in hit.get("fields", {}).items()} | hit.get("_source", {})}
        for hit in hits
    ]


def _single(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values
