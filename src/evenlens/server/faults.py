"""The web framework's errors, as sentences that name the field and the cure."""

from collections.abc import Mapping, Sequence
from typing import Any

_SEND_JSON = "Send a JSON object as the body, with Content-Type: application/json."
STOCK_ERRORS = {
    "Not Found": "This server has no such route. /docs lists those that it has.",
    "Method Not Allowed": "This route takes another method. /docs gives each route's.",
    "There was an error parsing the body": f"The body is not valid JSON. {_SEND_JSON}",
}
_PROBLEMS = {
    "missing": "is missing",
    "extra_forbidden": "is not a field of this route; /docs lists those that are",
    "string_pattern_mismatch": "must not be blank",
    "string_too_long": "may have at most {max_length} characters",
    "too_long": "may have at most {max_length} items, and has {actual_length}",
    "too_short": "must not be empty",
    "dict_type": "must be an object",
}
_MOST_FIELDS = 3


def sentences(faults: Sequence[Mapping[str, Any]]) -> str:
    """One for each of the first fields at fault. A value that fits no member of a union has a fault for each."""
    by_field: dict[Any, Mapping[str, Any]] = {}
    for fault in sorted(faults, key=lambda fault: (fault["type"].endswith("_type"), -len(fault["loc"]))):
        by_field.setdefault(fault["loc"][1:2], fault)
    return " ".join(map(_sentence, list(by_field.values())[:_MOST_FIELDS]))


def _sentence(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if len(fault["loc"]) < 2:
        return _SEND_JSON
    field = str(fault["loc"][1])[:60] + "".join(f"[{part}]" for part in fault["loc"][2:] if isinstance(part, int))
    if problem := _PROBLEMS.get(fault["type"]):
        return f"`{field}` {problem.format(**fault.get('ctx', {}))}."
    _, should, rest = fault["msg"].partition(" should ")
    return f"`{field}` must {rest}." if should else f"`{field}` can't be read: {fault['msg']}."
