"""What /docs says of the repair that is served: its use, and for each route an example that works as it stands."""

import re
from typing import Any

import numpy as np

from evenlens.server.router import request_example
from evenlens.server.schemas import encode
from evenlens.workflows.search.service import Service

_QUERY, _CANDIDATES = "a nurse", 3


def description(service: Service) -> str:
    """In Markdown."""
    repair = service.repair
    groups = "; ".join(f"{_code(name)} ({', '.join(map(_code, names))})" for name, names in repair.groups.items())
    query = "Get the query's vector from `/v1/embeddings`" if service.embedder else "Encode the query with that model"
    if repair.reorders:
        use = (
            f"It changes no vector, only the order of results. {query}, and search as you do now. Send your engine's "
            f"best {repair.candidates_for(1)} results to `/v1/rerank`, and show them in the `order` that comes back."
        )
    else:
        use = f"It changes query vectors. {query}{'' if service.embedder else ', send it to `/v1/repair`'}, and search"
        use += " an index that `evenlens apply` has rewritten." if repair.changes_images else " your index as it is."
    return (
        f"The **{repair.method}** repair `{repair.identity}`, for vectors of width **{repair.width}** from "
        f"{_code(service.model)}. Its groups: {groups or 'not recorded'}.\n\n{use}\n\n"
        "The examples' vectors are made up, and given as base64 of little-endian float32. Lists of numbers work too."
    )


def examples(service: Service) -> dict[str, dict[str, Any]]:
    """By route, the part of its OpenAPI description that holds its example."""
    repair = service.repair
    query, *images = (
        encode(row, "base64") for row in np.random.default_rng(0).normal(size=(_CANDIDATES + 1, repair.width))
    )
    text, vector = {"text": _QUERY}, {} if service.embedder else {"vector": query}
    labels = {name: [names[0], names[-1], None] for name, names in repair.groups.items() if repair.takes_labels}
    ranking = {"scores": [12.5, 9.0, 7.25]} | ({"groups": labels} if labels else {})
    bodies = {
        "embeddings": {"input": _QUERY},
        "repair": {"texts": [_QUERY], "vectors": [query]},
        "rerank": text | ranking | vector | {"candidates": images},
        "explain": text | vector,
    }
    return {route: request_example(body) for route, body in bodies.items()}


def _code(name: str) -> str:
    """A user's name, which Markdown must not interpret."""
    return "`" + re.sub(r"[`\s]+", " ", name) + "`"
