"""The answers of `prove`, read as labels or as judgments. Most rows were asked because a repair moved them, which
would tilt any figure, so each use takes only the rows that are a fair sample for it."""

from evenlens.data.spelling import column_key, counted, label_key
from evenlens.data.tables.columns import Table
from evenlens.data.tables.read import read_table
from evenlens.errors import InputError

QUERY, FILE, RELEVANT, ADDRESS, DRAWN = "query", "file", "relevant", "address", "drawn_as"
PENDING, CHANGED, WHOLE_PAGE, RANDOM = "pending", "changed", "whole page", "random"
YES = ("true", "yes", "y", "relevant", "sim", "verdadeiro")
NO = ("false", "no", "n", "not relevant", "irrelevant", "não", "nao", "falso")
_RELEVANCE = dict.fromkeys((*YES, "1"), "yes") | dict.fromkeys((*NO, "0"), "no") | {"can't tell": "can't tell"}


class PageGrades(dict[str, float]):
    """One search's grades, where a file with none was never asked about. `chance` is a random picture's grade."""

    def __init__(self, chance: float) -> None:
        super().__init__()
        self.chance = chance


def relevance_of(text: str) -> str | None:
    """Which of yes, no and can't tell a cell means, if any."""
    return _RELEVANCE.get(label_key(text))


def is_answers(table: Table) -> bool:
    return all(map(table.find, (DRAWN, QUERY, FILE, RELEVANT)))


def as_labels(table: Table) -> Table:
    """The groups of the random pictures."""
    files = table.strings(FILE)
    rows = list({files[row]: row for row in _drawn_as(table, RANDOM)}.values())
    others = set(map(column_key, (QUERY, RELEVANT, ADDRESS, DRAWN)))
    cells = {name: table.array(name).take(rows) for name in table.columns if column_key(name) not in others}
    note = (
        f"Of the {counted(len(set(files)), 'picture')} in {table.name}, the {len(rows):,} that were drawn at random "
        "count as labels. The others were asked because a search found them, and would tilt the groups' shares."
    )
    sample = read_table(cells, name=table.name)
    return Table(table.name, sample.headers, len(rows), sample.load, places=_places(table, rows), notes=(note,))


def as_judgments(table: Table) -> dict[str, dict[str, float]]:
    """The grades of the searches whose whole first pages were answered. "Can't tell" is not relevant."""
    queries, files, cells = map(table.strings, (QUERY, FILE, RELEVANT))
    whole = {label_key(queries[row]): queries[row] for row in _drawn_as(table, WHOLE_PAGE)}
    random = [relevance_of(cells[row]) == "yes" for row in _drawn_as(table, RANDOM)]
    judged: dict[str, dict[str, float]] = {
        query: PageGrades(sum(random) / len(random)) for query in sorted(whole.values())
    }
    for query, file, cell in zip(queries, files, map(relevance_of, cells), strict=True):
        if cell and label_key(query) in whole:
            judged[whole[label_key(query)]].setdefault(file, float(cell == "yes"))
    return judged


def _drawn_as(table: Table, mark: str) -> list[int]:
    if rows := [row for row, cell in enumerate(table.strings(DRAWN)) if label_key(cell) == mark]:
        return rows
    raise InputError(f"{table.name} has no finished batch. Fill in its blank cells, and run `evenlens prove` again.")


def _places(table: Table, rows: list[int]) -> list[str]:
    return [table.where(row).removeprefix(f"{table.name}, ") for row in rows]
