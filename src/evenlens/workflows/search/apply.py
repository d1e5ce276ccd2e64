"""Repair stored vectors, a chunk at a time."""

from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from evenlens.data.tables.columns import as_text
from evenlens.data.texts.queries import QUERY_COLUMNS
from evenlens.data.vectors.read import Vectors, open_vectors
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.data.vectors.write import VectorWriter
from evenlens.errors import InputError
from evenlens.models.encoders.embedder import Embedder
from evenlens.progress import progress
from evenlens.repairs.repair import Repair, as_repair
from evenlens.results.base import Signature
from evenlens.results.search import Written
from evenlens.workflows.options import takes
from evenlens.workflows.search.options.jobs import ApplyOptions
from evenlens.workflows.search.prepare.model import check_repair, check_same_model, unknown_model


@takes(ApplyOptions)
def apply(options: ApplyOptions) -> Written:
    """Write `vectors` under the repair to `out`, as Parquet with their other columns or as .npy."""
    side, out, keep = options.side, options.out, options.keep
    opened = as_repair(options.repair)
    source = open_vectors(options.vectors, side=side)
    if isinstance(options.vectors, str | PathLike) and Path(options.vectors).resolve() in Path(out).resolve().parents:
        raise InputError(f"{out} lies among the shards of {source.name}, which it would spoil. Choose another place.")
    if not opened.changes_vectors:
        raise InputError(f"A {opened.method} repair changes no vector. Use it on results, with Repair.rerank or serve.")
    if source.repair:
        raise InputError(f"{source.name} has already been through a {source.repair} repair. Give the original vectors.")
    stamp = _model_of(source, opened, options.model)
    notes = check_repair(opened, stamp, source.width, allow_other_model=options.allow_other_model)
    column = _text_column(source, opened, options.text_column, keep) if side == "text" else None
    changes = opened.changes_images if side == "image" else opened.changes_texts
    if not changes:
        notes += (f"A {opened.method} repair leaves {side} vectors as they are: these were only scaled to length one.",)

    with (
        VectorWriter(out, stamp, opened.method if changes else None) as writer,
        progress("Repairing", source.rows, "vectors") as bar,
    ):
        for _, block, columns in source.chunks_with_columns():
            rows = opened.images(block) if side == "image" else opened.texts(block, _texts(columns, column), keep=keep)
            writer.write(rows, columns)
            bar.update(len(block))
    return Written(
        signature=Signature(model=stamp.name, revision=stamp.revision, settings={"repair": opened.method}),
        headline={"rows": source.rows},
        notes=(*source.notes, *notes),
        path=str(out),
        rows=source.rows,
        summary=f"Wrote {source.rows:,} {side} vectors under the {opened.method} repair to {out}.",
    )


def _model_of(source: Vectors, repair: Repair, model: Any) -> ModelStamp:
    """No model is fetched where a name settles it."""
    known = [stamp for stamp in (source.model, repair.model and ModelStamp(repair.model, repair.revision)) if stamp]
    if model is None:
        if source.model is None:
            raise unknown_model(source)
        return source.model
    stamp = next((stamp for stamp in known if stamp.name == model), None) or Embedder(model).stamp
    check_same_model(source, stamp)
    return source.model or stamp


def _text_column(source: Vectors, repair: Repair, asked: str | None, keep: object) -> str | None:
    if asked and source.table is not None:
        return source.table.require(asked) if repair.needs_text else None
    found = None if source.table is None else source.table.find(*QUERY_COLUMNS, "caption")
    if repair.needs_text and found is None and keep is None:
        raise InputError(
            f"A {repair.method} repair needs each query's text, to keep the groups that it asks for, and {source.name} "
            "has no column of texts. Give a table with the vectors and name the column with --text-column, or "
            "balance every attribute regardless with --keep none."
        )
    return found if repair.needs_text else None


def _texts(columns: pa.Table | None, column: str | None) -> list[str] | None:
    if columns is None or column is None:
        return None
    return as_text(columns.column([name.strip() for name in columns.column_names].index(column))).to_pylist()
