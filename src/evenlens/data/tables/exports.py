"""What search engines and labelling tools write as JSON, as one plain record for each picture."""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evenlens.data.spelling import quoted
from evenlens.data.tables.columns import Table, as_column, cell_text
from evenlens.errors import InputError

_FIFTYONE_LISTS = ("classifications", "detections", "polylines", "keypoints")
_FIFTYONE_OWN = ("label", "tags", "attributes", "bounding_box", "points", "mask", "confidence")


def plain_records(content: Any, name: str) -> tuple[Any, dict[str, str]]:
    """An export's records, and other names for their fields. Any other content comes back as it is."""
    if is_response(content):
        return hits_of(content, name), {}
    if isinstance(content, dict) and _starts_with(content.get("samples"), "filepath"):
        return _fiftyone_samples(content["samples"])
    if isinstance(content, dict) and isinstance(content.get("labels"), dict):
        classes = content["classes"] if isinstance(content.get("classes"), list) else []
        return [_fiftyone_labels(key, value, classes, name) for key, value in content["labels"].items()], {}
    if _starts_with(content, "data", "annotations"):
        return [_label_studio_task(task, name) for task in content], {}
    if _starts_with(content, "annotation_id", "annotator"):  # Label Studio's JSON-MIN
        return [{key: _answers(value) or value for key, value in task.items()} for task in content], {}
    return content, {}


def _starts_with(records: Any, *keys: str) -> bool:
    is_records = isinstance(records, list) and bool(records) and all(isinstance(record, dict) for record in records)
    return is_records and all(key in records[0] for key in keys)


def _label_studio_task(task: dict[str, Any], name: str) -> dict[str, Any]:
    """Each control's answers. A skipped annotation gives none, and neither does a model's prediction."""
    answers: dict[str, list[str]] = {}
    try:
        for annotation in task.get("annotations") or ():
            for result in () if annotation.get("was_cancelled") else annotation.get("result") or ():
                if said := _answers(result.get("value")):
                    answers.setdefault(result["from_name"], []).extend(said)
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{name}: task {task.get('id')} is not as Label Studio writes it. Export it again.") from error
    return {"data": task.get("data"), **answers}


def _answers(value: Any) -> list[str]:
    """The labels in one of Label Studio's values, or in a list of its regions."""
    if isinstance(value, list):
        return [label for region in value if isinstance(region, dict) for label in _answers(region)]
    fields = value.items() if isinstance(value, dict) else ()
    lists = [said for key, said in fields if key.endswith(("choices", "labels", "taxonomy")) and isinstance(said, list)]
    return [str(label[-1] if isinstance(label, list) and label else label) for said in lists for label in said]


def label_studio_table(table: Table) -> Table:
    """Label Studio's CSV writes boxes and several choices as JSON in a cell. Any other table comes back as it is."""
    if not {"annotation_id", "annotator"} <= set(table.columns):
        return table

    def load(position: int) -> Any:
        cells = table.load(position).to_pylist()
        parsed = [_answers_in(cell) for cell in cells]
        if not any(parsed):
            return table.load(position)
        return as_column(
            [said or ([] if cell in ("[]", None) else [cell]) for said, cell in zip(parsed, cells, strict=True)]
        )

    return replace(table, load=load)


def _answers_in(cell: Any) -> list[str]:
    with suppress(ValueError, RecursionError):
        return _answers(json.loads(cell)) if isinstance(cell, str) and cell.startswith(("{", "[")) else []
    return []


def _fiftyone_labels(key: str, value: Any, classes: list[Any], name: str) -> dict[str, Any]:
    """An entry of `labels.json`: a class or its number, an object with one, or a list of either."""
    people = [
        one if isinstance(one, dict) else {"label": one} for one in (value if isinstance(value, list) else [value])
    ]
    labels = [cell_text(person.get("label")) for person in people]
    names = (
        {"": ""} | {cell_text(label): label for label in classes} | {str(n): label for n, label in enumerate(classes)}
    )
    if classes and (unknown := [label for label in labels if label not in names and label.lstrip("-").isdecimal()]):
        raise InputError(f"{name}: {quoted(key)} has the class {unknown[0]}, which 'classes' lacks. Export it again.")
    return {**_attributes(people), "file": key, "label": [cell_text(names.get(label, label)) for label in labels]}


def _fiftyone_samples(samples: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """A field of labels is called as in FiftyOne's app, `gender`, and by its path, `gender.label`."""
    records, aliases = [], {}
    for sample in samples:
        record = {}
        for key, value in sample.items():
            fields = value if isinstance(value, dict) and "_cls" in value else {}
            inner = next((name for name in _FIFTYONE_LISTS if name in fields), None)
            if inner or "label" in fields:
                path = f"{key}.{inner}" if inner else key
                people = [one for one in (fields[inner] or () if inner else [fields]) if isinstance(one, dict)]
                record[key], aliases[f"{path}.label"] = [cell_text(one.get("label")) for one in people], key
                record |= {f"{path}.{name}": values for name, values in _attributes(people).items()}
            elif not key.startswith("_"):
                record[key] = value
        records.append(record)
    columns = {key: key for record in records for key in record}
    ends = Counter(path.rpartition(".")[2] for path in columns | aliases)
    short = {end: key for path, key in (columns | aliases).items() if ends[end := path.rpartition(".")[2]] == 1}
    return records, aliases | short | {f"samples.{path}": key for path, key in (columns | aliases).items()}


def _attributes(people: list[dict[str, Any]]) -> dict[str, list[str]]:
    """What FiftyOne's labels say besides their class, as a list for each attribute."""
    lists: dict[str, list[str]] = {}
    for person in people:
        extra = person.get("attributes")
        for key, value in (person | (extra if isinstance(extra, dict) else {})).items():
            if not key.startswith("_") and key not in _FIFTYONE_OWN:
                lists.setdefault(key, []).append(cell_text(value.get("value") if isinstance(value, dict) else value))
    return lists


def is_response(content: Any) -> bool:
    """Whether this is what OpenSearch or Elasticsearch answers to one search."""
    if not isinstance(content, Mapping):
        return False
    hits = content.get("hits")
    return (isinstance(hits, Mapping) and not {"hits", "total"}.isdisjoint(hits)) or (
        isinstance(content.get("error"), Mapping) and "status" in content
    )


def hits_of(response: Any, where: str) -> list[dict[str, Any]]:
    """The hits of a search response, which must be whole, as records."""
    if not is_response(response):
        raise InputError(f"{where} has no hits. Save the engine's response as it comes.")
    if error := response.get("error"):
        reason = error.get("reason") if isinstance(error, Mapping) else error
        raise InputError(f"{where} is an error, not a result: {quoted(reason, 200)}. Search again.")
    if response.get("timed_out") or response.get("terminated_early") or (response.get("_shards") or {}).get("failed"):
        raise InputError(f"{where} is a partial result: the search timed out, or a shard failed. Search again.")
    hits = response["hits"].get("hits", [])
    if not isinstance(hits, list) or not all(isinstance(hit, Mapping) for hit in hits):
        raise InputError(f"{where}: hits.hits must be a list of objects. Save the engine's response as it comes.")
    return [hit_record(hit) for hit in hits]


def hit_record(hit: Mapping[str, Any]) -> dict[str, Any]:
    """A hit's id and score, and its `_source` and `fields` as columns."""
    fields, source = (dict(hit[key]) if isinstance(hit.get(key), Mapping) else {} for key in ("fields", "_source"))
    own = {key: hit[key] for key in ("_id", "_score") if key in hit}
    return own | {key: _single(values) for key, values in fields.items()} | source


def _single(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values
