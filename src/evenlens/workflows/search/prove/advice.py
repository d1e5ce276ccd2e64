"""A proof's recommendation in words, and the command to run next."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from evenlens.data.spelling import counted
from evenlens.measure.decision import assess
from evenlens.measure.proof import Standing
from evenlens.results.audit import FIRST_PAGE
from evenlens.results.decision import FEWEST_CHANGED, Obstacle, Recommendation
from evenlens.workflows.options import command_line, declared
from evenlens.workflows.search.options.jobs import FixOptions
from evenlens.workflows.search.prove.options import ProveOptions
from evenlens.workflows.search.prove.pages import Pages
from evenlens.workflows.search.recommend import recommendation, shipping_command, unused

_FIX_TAKES = {option.name for option in declared(FixOptions)} - {"groups", "out", "seed"}
_WEAKEST = 0.25
_DEAD_ENDS = {
    "nothing relevant": "This collection can't settle the question: the results are hardly better than random.",
    "no people": "These searches can't settle the question: their first pages show one of the groups at most.",
    "stray labels": "These answers can't settle the question. Was one column sorted without the others?",
    "exhausted": "This log can't settle the question: more answers about its searches would not decide.",
}


def advise(pages: Pages, standing: Standing, needed: int | None, options: ProveOptions) -> Recommendation:
    """`needed` counts the rows that a decision is expected to take."""
    method, strength = pages.repair.method, pages.repair.settings.get("strength")
    strength = None if strength is None else float(strength)
    if standing.dead_end == "few changed":
        return _few_changed(pages, strength, options)
    if standing.evidence is None:
        why = "Nothing is known until the first batch is answered.", outlook(standing, needed)
        return Recommendation("unknown", method, why, _again(options), strength, "no judgments")
    evidence, verdict = standing.evidence, assess(standing.evidence)
    if verdict.decision != "unknown":
        return recommendation(evidence, method, _after(verdict.obstacle, pages, strength, options), strength)
    if standing.dead_end == "stray labels":
        line = _again(options, answers="CHECKED-ANSWERS.csv")
    elif standing.dead_end == "exhausted" and any(cost.difference.value < -options.max_cost for cost in verdict.costs):
        line = _after("cost", pages, strength, options)
    else:
        line = _again(options, **_more_searches(options) if standing.dead_end else {})
    advice = recommendation(evidence, method, line, strength)
    said = advice.reasons if evidence.fairness else advice.reasons[1:]  # the first would blame the searches' words
    return replace(advice, reasons=(outlook(standing, needed), *said))


def outlook(standing: Standing, needed: int | None) -> str:
    if standing.dead_end:
        return _DEAD_ENDS[standing.dead_end]
    if needed is None:
        return "If the figures stay as they are, this log can't settle the question. More answers may still move them."
    basis = "as a first guess" if standing.guessed else "if the figures stay as they are"
    return f"A decision will take about {counted(needed, 'more picture')}, {basis}."


def _few_changed(pages: Pages, strength: float | None, options: ProveOptions) -> Recommendation:
    plan, method = pages.proof.plan, pages.repair.method
    searches, changed = len(pages.searches), int(plan.changed.sum())
    if len(pages.pool) <= FIRST_PAGE:
        why = "This collection can't settle the question: all of it fits on the first page."
        return Recommendation("unknown", method, (why,), _again(options, data="MORE-PHOTOS"), strength, "few changed")
    if searches >= FEWEST_CHANGED and not changed and options.rankings is None:
        why = f"It changes no first page of the {searches:,} searches that were drawn, so it can't help."
        return Recommendation("dont_ship", method, (why,), _after("no help", pages, None, options), strength, "no help")
    why = (
        f"This log can't settle the question, so there is nothing to ask. The repair acts on {searches:,} of its "
        f"searches and changes the first page of {changed:,}. It takes {FEWEST_CHANGED} that are about as common."
    )
    line = _again(options, **_more_searches(options))
    return Recommendation("unknown", method, (why,), line, strength, "few changed")


def _after(obstacle: Obstacle | None, pages: Pages, strength: float | None, options: ProveOptions) -> str:
    """A costly repair is only ever weakened, and a weak one never strengthened, so the steps come to an end."""
    if obstacle is None:
        file = os.fspath(options.repair) if isinstance(options.repair, str | os.PathLike) else "REPAIR"
        return shipping_command(file, pages.repair)
    if obstacle == "no skew":
        return _again(options, **_more_searches(options))
    groups = [word for name, names in pages.groups.items() for word in ("--groups", f"{name}={','.join(names)}")]
    if obstacle == "cost" and strength and strength > _WEAKEST:
        words = ["--method", pages.repair.method, "--strength", f"{strength / 2:g}"]
    else:
        vectors = None if options.vectors is None else "ITS-VECTORS"
        words, options = [], replace(options, model="ANOTHER-MODEL", vectors=vectors)
    return f"{command_line('fix', options, _FIX_TAKES)} {shlex.join([*groups, *words, '--out', unused('out')])}"


def _more_searches(options: ProveOptions) -> dict[str, str]:
    logged = {"queries": "MORE-QUERIES.csv"} if options.queries is not None or options.rankings is None else {}
    return logged | ({} if options.rankings is None else {"rankings": "MORE-RANKINGS.csv"})


def _again(options: ProveOptions, **changes: str) -> str:
    """The same command with these changes, writing to a new folder so that this report stays."""
    if options.out is not None:
        changes["out"] = unused(Path(options.out).absolute().name, Path(options.out))
    return command_line("prove", replace(options, **changes))  # type: ignore[arg-type]
