"""What the model is good for: relevance, task scores, and searches that ask for a group on purpose."""

from evenlens.report.blocks import Section, Table
from evenlens.report.cells import bare, cell
from evenlens.report.names import TITLES
from evenlens.report.pages.search.parts.context import Sides, side_column

EXPLICIT = 'Explicit precision is the share of results that are of the group asked for, in searches such as "a woman".'
OVERLAP = "Overlap is the share of a query's top 100 that a repair keeps there; its interval covers queries."


def accuracy_section(sides: Sides, detail: bool = False) -> Section:
    return Section("Accuracy", (*_relevance(sides), _tasks(sides), _explicit(sides)), detail)


def _relevance(sides: Sides) -> tuple[Table, Table]:
    side = side_column(sides, "repair")
    scores = tuple(
        (
            *(TITLES[one.metric], *side_column(sides, name)),
            *(one.n_queries, cell(one.score, ".1%"), bare(one.score.chance, ".1%")),
        )
        for name, figures in sides
        for one in figures.relevance
    )
    each = tuple(
        (
            query.query,
            *side_column(sides, name),
            query.n_relevant,
            *(bare(score, ".1%") for score in (query.ndcg_at_20, query.precision_at_20, query.average_precision)),
        )
        for name, figures in sides
        for query in figures.judged
    )
    return (
        Table("Relevance", ("metric", *side, "queries", "score", "chance"), scores, "95% intervals cover queries."),
        Table("Every judged query", ("query", *side, "relevant", "nDCG@20", "precision@20", "AP"), each, detail=True),
    )


def _tasks(sides: Sides) -> Table:
    rows = tuple(
        (
            *(task.task, TITLES[task.metric], *side_column(sides, name)),
            *(task.n, cell(task.score, ".1%"), bare(task.score.chance, ".1%")),
        )
        for name, figures in sides
        for task in figures.tasks
    )
    columns = ("task", "metric", *side_column(sides, "repair"), "n", "score", "chance")
    return Table("Zero-shot tasks", columns, rows, "95% intervals cover each task's items.")


def _explicit(sides: Sides) -> Table:
    rows = tuple(
        (
            *(explicit.attribute, *side_column(sides, name)),
            *(explicit.k, explicit.n_queries),
            *(cell(explicit.precision, ".1%"), bare(explicit.precision.chance, ".1%")),
        )
        for name, figures in sides
        for explicit in figures.explicit
    )
    columns = ("attribute", *side_column(sides, "repair"), "k", "queries", "precision", "chance")
    return Table("Searches that ask for a group", columns, rows, EXPLICIT)
