"""Which columns of a table of search results say what comes first."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from evenlens.data.collections.groups import USUAL_ATTRIBUTES
from evenlens.data.spelling import column_key, listed, quoted
from evenlens.data.tables.columns import Table, is_list
from evenlens.errors import InputError

ORDER_COLUMNS = ("rank", "position", "posição", "score", "similarity", "relevance", "distance")
_RANK = r"rank|position|posição|posicao|^(result|sort|display)?order$|^ordem$|^pos$"
_SCORE = r"score|(?<!dis)similari|relev[aâ]nc|^(cos|cosine)?sim$|certainty|confidence|pontuação"
_DISTANCE = r"dist[aâ]nc|dissimilari|dist$"
_DESCRIBES_THE_ITEM = r"(id|width|height|size|bytes|year|date|time|timestamp|page|query|topic|label|class)$"
_CURE = "Rename the one that orders the results 'rank' (1 is best), 'score' (high is best) or 'distance' (low is best)"


def sort_keys(
    table: Table, queries: Sequence[str], ids: Sequence[str], notes: list[str]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Keys that sort a query's results best first, and the columns that may be the engine's scores, high being good.

    The keys are the rank, else the score or distance, else the row's position.
    """
    numeric = table.numeric_columns()
    columns = [
        name for name in table.columns if name not in ids and (name in numeric or _is_meant_to_order(table, name))
    ]
    kinds = {name: _kind(table, name) for name in columns}
    ranks, scores = (
        [name for name in columns if kinds[name] in wanted] for wanted in (["rank"], ["score", "distance"])
    )
    if not ranks and not scores:
        _check_file_order(table, queries, columns, notes)
        return [np.arange(len(table))], []
    usual = [name for name in map(table.find, ORDER_COLUMNS) if name in (ranks or scores)]
    chosen = (usual or ranks or scores)[0]
    keys = {}
    for name in (*ranks, *scores):
        with suppress(
            *(() if name == chosen or not usual else (InputError,))
        ):  # beside a plain name, others only advise
            keys[name] = table.numbers(name) * (-1 if kinds[name] == "score" else 1)
    if np.isnan(keys[chosen]).any():
        raise InputError(f"{table.where(int(np.isnan(keys[chosen]).argmax()))} has no {chosen}. Fill it in.")
    pages = [table.numbers("page")] if ranks and table.find("page") in numeric else []
    rivals = [name for name in keys if name != chosen and not pages and disagree(queries, keys[chosen], keys[name])]
    if not usual and (unsettled := [name for name in rivals if name in (ranks or scores)]):
        raise InputError(
            f"{table.name}: columns {listed([chosen, *unsettled])} order the results differently. {_CURE}."
        )
    if rivals or not usual:
        first = "highest" if kinds[chosen] == "score" else "lowest"
        unused = f", and not by {listed(rivals)}, which disagrees" if rivals else ""
        notes.append(f"The results of {table.name} were ordered by {quoted(chosen)}, {first} first{unused}.")
    tie_breaks = [np.nan_to_num(keys[name]) for name in scores if name != chosen and name in keys]
    plain_first = sorted(scores, key=lambda name: (name != chosen, column_key(name) not in ORDER_COLUMNS))
    return [*pages, keys[chosen], *tie_breaks], [-keys[name] for name in plain_first if name in keys]


def disagree(queries: Sequence[str], first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two keys put some query's results in opposite orders."""
    codes = np.unique(queries, return_inverse=True)[1]
    order = np.lexsort((second, first, codes))
    return bool(((np.diff(second[order]) < 0) & (np.diff(codes[order]) == 0)).any())


def _is_meant_to_order(table: Table, name: str) -> bool:
    """Whether a column has an order's name and is no plain text, so that blank or spoilt cells must be refused."""
    key = column_key(name)
    if key in ORDER_COLUMNS or not key.endswith(ORDER_COLUMNS) or is_list(table.raw(name).type):
        return key in ORDER_COLUMNS
    return re.search(r"\d|^$", "".join(table.strings(name))) is not None


def _kind(table: Table, name: str) -> str | None:
    """Whether a column is a "rank", "score" or "distance", or None where the name leaves the direction open."""
    rank, score, distance = (re.search(pattern, column_key(name)) for pattern in (_RANK, _SCORE, _DISTANCE))
    # Ranks are whole, or halves where ties were averaged. PostgreSQL's ts_rank and a rerank_score are neither.
    if rank and not np.nansum(table.numbers(name) % 0.5):
        if not score or rank.start() > score.start():
            return "rank"
        return "score" if re.match("rerank|ranking", column_key(name)) else None
    return None if bool(score) == bool(distance) else "score" if score else "distance"


def _check_file_order(table: Table, queries: Sequence[str], numeric: Sequence[str], notes: list[str]) -> None:
    """Refuse to take the rows as they come if a column of numbers may say otherwise."""
    attributes, rows = set(map(column_key, USUAL_ATTRIBUTES)), np.arange(len(table))
    for name in numeric:
        if column_key(name) in attributes or re.search(_DESCRIBES_THE_ITEM, column_key(name)):
            continue
        values = table.numbers(name)
        rises, falls = disagree(queries, rows, -values), disagree(queries, rows, values)
        if falls or (rises and np.nansum(values % 1)):
            raise InputError(
                f"{table.name}: column {quoted(name)} may order the results, but its name does not say which end is "
                f"best. {_CURE}, or remove it if the rows are in order."
            )
    if not table.ordered:
        raise InputError(f"{table.name} keeps its rows in no order that you chose. Add a column 'rank' or 'score'.")
    if table.lines is not None or table.parquet:
        notes.append(f"{table.name} has no rank, score or distance, so each query's rows were taken as best first.")
