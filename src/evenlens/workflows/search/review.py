"""List a search log with a repair's decision on each query, as a sheet for the user to correct."""

from pathlib import Path

from evenlens.data.spelling import counted
from evenlens.data.tables.read import write_table
from evenlens.data.texts.corrections import BALANCE, KEEP, decision_column
from evenlens.data.texts.queries import load_query_log
from evenlens.errors import InputError
from evenlens.files import check_writable
from evenlens.repairs.repair import as_repair
from evenlens.results.search import Written
from evenlens.workflows.options import takes
from evenlens.workflows.search.options.jobs import ReviewOptions
from evenlens.workflows.search.options.steps import ModelOptions
from evenlens.workflows.search.prepare.model import choose_encoder
from evenlens.workflows.search.signature import model_signature


@takes(ReviewOptions)
def review_queries(options: ReviewOptions) -> Written:
    """Write each query with its count, decisions and reasons: the doubtful ones first, each part by frequency."""
    out = Path(options.out)
    if out.exists():
        raise InputError(f"{out} exists, and may hold corrections. Choose another name, or delete it first.")
    check_writable(out.parent)
    repair = as_repair(options.repair)
    if repair.intent is None:
        raise InputError(f"A {repair.method} repair treats every query alike. Give a balance or rerank repair.")
    log = load_query_log(options.log)
    by_frequency = sorted(
        zip(log.counts or [1.0] * len(log.texts), log.texts, strict=True), key=lambda p: (-p[0], p[1])
    )
    counts, texts = zip(*by_frequency[: options.top], strict=True)

    model = ModelOptions(model=options.model, endpoint=options.endpoint, device=options.device)
    embedder, notes = choose_encoder(model, [], repair)
    decisions = repair.intent.decide(embedder.texts(texts), texts)
    order = sorted(range(len(texts)), key=lambda row: not decisions[row].doubtful)
    columns = {
        "query": texts,
        "count": [int(count) if float(count).is_integer() else count for count in counts],
        "doubtful": [", ".join(decision.doubtful) for decision in decisions],
        **{
            decision_column(name): [KEEP if name in decision.kept else BALANCE for decision in decisions]
            for name in repair.intent.attributes
        },
        "reason": [" ".join(decision.reasons) for decision in decisions],
    }
    write_table(out, {name: [cells[row] for row in order] for name, cells in columns.items()})

    doubtful = [count for count, decision in zip(counts, decisions, strict=True) if decision.doubtful]
    if unfitted := [name for name in repair.intent.attributes if name not in repair.intent.classifiers]:
        notes += (f"The repair has no classifier for {' or '.join(unfitted)}, so the words alone decided.",)
    return Written(
        signature=model_signature(embedder.stamp),
        headline={"rows": len(texts), "doubtful": len(doubtful)},
        notes=(*log.notes, *notes, *embedder.notes),
        path=str(out),
        rows=len(texts),
        summary=(
            f"Wrote {counted(len(texts), 'row')} to {out}. The first {len(doubtful):,} are doubtful, and make up "
            f"{sum(doubtful) / sum(counts):.0%} of the listed searches. Correct {KEEP} and {BALANCE} where they are "
            "wrong, and give the sheet to `evenlens fix` with --corrections."
        ),
    )
