"""The repair to prefer among those that `fix` judged, whether to ship it, and the next command."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from evenlens.data.spelling import column_key
from evenlens.measure.decision import assess
from evenlens.repairs.methods import METHODS
from evenlens.repairs.repair import Repair
from evenlens.report import reasons
from evenlens.results.decision import CostObstacle, Coverage, Evidence, Obstacle, Recommendation
from evenlens.results.fix import FixResult, MethodResult, SweepPoint
from evenlens.workflows.options import command_line
from evenlens.workflows.search.options.jobs import FixOptions

_DECISIONS = ("ship", "unknown", "dont_ship")
_NEEDS_ANSWERS = ("estimated", "few labels", *(name for name in get_args(CostObstacle) if name != "cost"))
_PROVE_TAKES = ("data", "images", "vectors", "id_column", "model", "endpoint", "queries", "rankings", "max_cost")


def recommendation(evidence: Evidence, method: str, next_command: str, strength: float | None = None) -> Recommendation:
    """What `evidence` says of one repair, in words."""
    verdict = assess(evidence)
    said = reasons.reasons(evidence, verdict)
    does = METHODS[method].description if method in METHODS else ""
    return Recommendation(verdict.decision, method, said, next_command, strength, verdict.obstacle, evidence, does)


def recommend(
    result: FixResult, unproven: Sequence[str], unmeasured: Sequence[str], options: FixOptions, *, has_images: bool
) -> Recommendation:
    """`unproven` are the keys of the unrepaired figures that can pass no gate, and `unmeasured` groups with none."""
    saved = [method for method in result.methods if method.name in result.repairs]
    if result.probe or not saved:
        line = "evenlens fix fairface --by race --by gender" if result.probe else _again(options, text_dims="same")
        why = reasons.nothing_to_judge(result.probe)
        return Recommendation("unknown", saved[0].name if saved else None, (why,), line)

    def evidence(side: MethodResult | SweepPoint) -> Evidence:
        return _evidence(result, side, unproven, (*unmeasured, *_without_figures(result)), options)

    def standing(side: MethodResult | SweepPoint) -> tuple[int, float]:
        own = evidence(side)
        return _DECISIONS.index(assess(own).decision), -fmean([own.removed(one) for one in own.fairness] or [0])

    best = min(saved, key=standing)
    obstacle, more = assess(evidence(best)).obstacle, []
    shipping = [point for method in saved for point in method.strengths if obstacle and not standing(point)[0]]
    if other := min(shipping, key=lambda point: (point.method != best.name, standing(point)), default=None):
        strength = float(other.settings["strength"] or 0)
        more.append(reasons.other_strength(other.method, strength, evidence(other)))
        line = _again(options, method=other.method, strength=strength)
    else:
        line = _next(obstacle, best.name, result, options, has_images)
    more += reasons.fairness_price(best)
    if obstacle and best.with_labels and not standing(best.with_labels)[0]:
        more.append(reasons.with_labels(best.name))
    rivals = [method for method in saved if method is not best and len(saved) == 2]
    more += [reasons.rival(method.name, assess(evidence(method)).obstacle, obstacle) for method in rivals]
    chosen = best.settings.get("strength")
    advice = recommendation(evidence(best), best.name, line, None if chosen is None else float(chosen))
    return replace(advice, reasons=(*advice.reasons, *more))


def _evidence(
    result: FixResult,
    side: MethodResult | SweepPoint,
    unproven: Sequence[str],
    unmeasured: tuple[str, ...],
    options: FixOptions,
) -> Evidence:
    """Relevance over all the judged searches is one more cost: the searches that were left alone dilute it."""
    costs = tuple(change for change in side.changes if change.key.is_cost)
    return Evidence(
        fairness=result.fairness(side),
        relevance=side.changed_relevance,
        n_changed=side.n_changed,
        coverage=side.coverage or Coverage(),
        other_costs=costs,
        thin=tuple(cost.key for cost in costs if cost.key in unproven and cost.key.family != "relevance"),
        max_cost=options.max_cost,
        target=options.target,
        unmeasured=unmeasured,
    )


def _without_figures(result: FixResult) -> list[str]:
    """Attributes with no skew at all: every search asks for one of their groups, say."""
    measured = {column_key(skew.attribute) for skew in result.before.skew}
    asked = [one.attribute for one in result.attributes] + [one.attribute for one in result.estimated]
    return [name for name in asked if column_key(name) not in measured]


def _next(obstacle: Obstacle | None, method: str, result: FixResult, options: FixOptions, has_images: bool) -> str:
    """Each step adds something new, so that following them never leads back to the same run."""
    if obstacle is None or obstacle in _NEEDS_ANSWERS:
        out = options.out or unused("out")
        file = str(Path(out) / f"{method}.safetensors")
        line = _prove(file, options, has_images) if obstacle else shipping_command(file, result.repairs[method])
        return line if options.out else f"{_again(options)} && {line}"
    if obstacle == "uninformative labels":
        return _again(options, **{"test_labels" if options.has_test else "labels": "CHECKED-LABELS.csv"})
    if obstacle in ("no skew", "no queries"):
        return _again(options, queries="MORE-QUERIES.txt")
    if obstacle != "cost" and options.strength not in (None, 1):
        return _again(options, strength=None)
    labelled = not result.estimated and result.n_fit_labelled != 0 and not options.groups
    for wider in (options.default_methods(), [name for name in METHODS if labelled]):
        if any(name not in result.repairs for name in wider):
            return _again(
                options, method="all" if len(wider) == len(METHODS) else [*{**result.repairs, **dict.fromkeys(wider)}]
            )
    return _again(options, model="ANOTHER-MODEL", vectors=options.vectors and "ITS-VECTORS")


def shipping_command(file: str, repair: Repair) -> str:
    if repair.changes_images:
        return f"evenlens apply {shlex.quote(file)} VECTORS --side image --out repaired.parquet"
    return f"evenlens serve {shlex.quote(file)}"


def _prove(repair: str, options: FixOptions, has_images: bool) -> str:
    """On the held-out pictures, where there is a set of them."""
    if options.has_test:
        options = replace(options, data=options.test, images=options.test_images, vectors=options.test_vectors)
    line = command_line("prove", options if has_images else replace(options, images="PHOTOS"), _PROVE_TAKES)
    target = ["--target", "uniform"] if options.target == "uniform" else []
    return f"{line} {shlex.join([*target, '--repair', repair, '--answers', 'answers.csv', '--out', unused('proof')])}"


def _again(options: FixOptions, **changes: Any) -> str:
    """The same command with these changes, writing to a new folder so that this run's report stays."""
    out = unused(f"{Path(options.out).absolute().name}", Path(options.out)) if options.out else unused("out")
    return command_line("fix", replace(options, out=out, **changes))


def unused(name: str, taken: Path | None = None) -> str:
    """A folder that does not exist yet: `name`, or with a number after it; beside `taken`, and never that one."""
    parent = Path() if taken is None or not taken.name else taken.parent
    folders = (parent / (name if number == 1 else f"{name}-{number}") for number in count(2 if taken else 1))
    return str(next(folder for folder in folders if not folder.exists()))
