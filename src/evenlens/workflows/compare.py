"""Two results side by side: their figures' differences, and what differs in how they were made."""

from pathlib import Path

import msgspec
import numpy as np

from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.measure.decision import LEAST_COVERAGE
from evenlens.metrics.draws import DRAWS, Figure
from evenlens.results.audit import FIRST_PAGE, AuditResult, Figures
from evenlens.results.base import Estimate, Interval, Result, Signature, short_hash
from evenlens.results.compare import Compared, CompareResult, SignatureDifference, signature_fields
from evenlens.results.decision import TELLING
from evenlens.results.fix import FixResult
from evenlens.results.keys import Key
from evenlens.results.store import load_result

_SKEWS = ("max_skew", "excess_max_skew", "min_skew", "ndkl", "share_gap")
_LIKE_DEPTHS = 1.25  # a pool may grow this much before its headline's k is another measure
_LIKE_CHANCES = 1.25


def compare(
    first: Result | StrPath, second: Result | StrPath, *, names: tuple[str, str] | None = None
) -> CompareResult:
    """Compare the headlines of two results, or of their saved files. The new headline is second − first.

    A difference has a paired interval where both figures were measured on the same rows with the same seed, and
    otherwise one that takes the results to be independent.
    """
    names = names or (_name(first, "first"), _name(second, "second"))
    a, b = (given if isinstance(given, Result) else load_result(given) for given in (first, second))
    if not a.headline.keys() & b.headline.keys():
        has = "; ".join(f"{name} has {', '.join(r.headline) or 'none'}" for name, r in zip(names, (a, b), strict=True))
        raise InputError(f"These results share no figure: {has}. Compare results of one command, on the same labels.")
    figures = tuple(_compared(Key.read(key), a, b, names) for key in a.headline | b.headline)
    return CompareResult(
        signature=Signature(
            data={"first": _fingerprint(a), "second": _fingerprint(b)},
            model=a.signature.model if a.signature.model == b.signature.model else None,
        ),
        headline={str(figure.key): figure.difference for figure in figures if figure.difference is not None},
        ungated={key: why for key in a.headline if key in b.headline and (why := _objection(Key.read(key), a, b))},
        at_most={key: most - a.headline[key] for key, most in b.at_most.items() if key in a.headline},
        names=names,
        figures=figures,
        differences=_differences(a, b),
        notes=_other_depths(_depths(a), _depths(b)),
    )


def _objection(key: Key, a: Result, b: Result) -> str | None:
    """A difference proves nothing where either figure does, where they are unlike, or if no loss could show."""
    if key.metric in _SKEWS:
        depths = [_depths(result).get(key.subject, 1) for result in (a, b)]
        if a.signature.settings.get("target") != b.signature.settings.get("target"):
            return "the two results have different targets. Give both the same --target."
        if not key.depth and max(depths) > _LIKE_DEPTHS * min(depths):
            return f"it is at k = {depths[0]:,} and at k = {depths[1]:,}. Gate on a key that names its depth."
    return b.ungated.get(key) or a.ungated.get(key) or _unlike_chances(key, a, b) or _blind_to_loss(key, a)


def _unlike_chances(key: Key, a: Result, b: Result) -> str | None:
    """More labels lower a skew's noise, which would offset a true rise."""
    chances = [abs(estimate.chance or 0) for result in (a, b) if (estimate := _estimate(result, key))]
    relabelled = a.signature.data.get("labels") != b.signature.data.get("labels")
    if key.metric in _SKEWS and relabelled and chances and max(chances) > _LIKE_CHANCES * min(chances):
        return (
            f"chance alone gives {chances[0]:.3g} in the first and {chances[-1]:.3g} in the second. Give both the same "
            "labels, or gate on excess_max_skew."
        )
    return None


def _blind_to_loss(key: Key, first: Result) -> str | None:
    start, figures = _estimate(first, key), _unrepaired(first)
    chance = start.chance if start and key.is_cost else None
    if start and chance is not None and (start.low <= chance or start.value < chance + min(chance, TELLING)):
        return f"it starts at {start.value:.1%}, where chance gives {chance:.1%}, so it could show no loss."
    for ndcg in figures.relevance if figures and key.family == "relevance" else ():
        # A high nDCG says that the few relevant pictures are on the page, where their loss would show.
        sparse = ndcg.judged is not None and max(ndcg.judged, ndcg.score.value) < LEAST_COVERAGE.page
        if ndcg.metric == f"ndcg_at_{FIRST_PAGE}" and sparse:
            return (
                f"only {ndcg.judged:.0%} of the first pages' results have a judgment, so much of a loss would not "
                "show. Judge more, and list those that are not relevant with grade 0."
            )
    return None


def _estimate(result: Result, key: Key) -> Estimate | None:
    return result.draws[key].estimate if key in result.draws else None


def _unrepaired(result: Result) -> Figures | None:
    return result.before if isinstance(result, FixResult) else result if isinstance(result, AuditResult) else None


def _depths(result: Result) -> dict[str, int]:
    figures = _unrepaired(result)
    return {skew.attribute: skew.k for skew in figures.skew if skew.headline} if figures else {}


def _other_depths(first: dict[str, int], second: dict[str, int]) -> tuple[str, ...]:
    """The headline's k follows the size of the pool, and its keys don't show it."""
    return tuple(
        f"The skew of {name} is at k = {k:,} in the first and k = {second[name]:,} in the second, and skew changes "
        "with k. Compare the keys that name their depth, and give both commands the same --k to add more."
        for name, k in first.items()
        if second.get(name, k) != k
    )


def _name(given: Result | StrPath, default: str) -> str:
    return default if isinstance(given, Result) else str(Path(given))


def _fingerprint(result: Result) -> str:
    return short_hash(msgspec.json.encode((result.signature, result.headline), order="sorted"))


def _compared(key: Key, a: Result, b: Result, names: tuple[str, str]) -> Compared:
    x, y = a.headline.get(key), b.headline.get(key)
    first, second = _figure(a, key, names[0]), _figure(b, key, names[1])
    difference = None if x is None or y is None else y - x
    own = _own_interval(a, key, first), _own_interval(b, key, second)
    if first is None or second is None:
        return Compared(key, x, y, difference, *own)
    paired = a.draws[key].pairing == b.draws[key].pairing
    change = (second if paired else _decoupled(second)) - first
    return Compared(key, x, y, difference, *own, _bounds(change.estimate()), paired)


def _figure(result: Result, key: str, name: str) -> Figure | None:
    if key not in result.headline or key not in result.draws:
        return None
    errors = result.draws[key].errors
    if not errors or len(errors) % (DRAWS * np.dtype(np.float16).itemsize):
        raise InputError(f"{name}: the saved draws of {key!r} are damaged. Give a result.json as evenlens wrote it.")
    return Figure.unpack(result.headline[key], errors)


def _decoupled(figure: Figure) -> Figure:
    """One seed gives two runs the same multipliers, which would correlate errors of unrelated rows; so shift one."""
    under = np.roll(figure.under, 1)
    return Figure(figure.value, under, under if figure.under is figure.over else np.roll(figure.over, 1))


def _own_interval(result: Result, key: str, figure: Figure | None) -> Interval | None:
    return None if figure is None else _bounds(result.draws[key].estimate or figure.estimate())


def _bounds(estimate: Estimate) -> Interval:
    return estimate.low, estimate.high


def _differences(a: Result, b: Result) -> tuple[SignatureDifference, ...]:
    first, second = _fields(a), _fields(b)
    return tuple(
        SignatureDifference(field, first.get(field, "none"), second.get(field, "none"))
        for field in first | second
        if first.get(field) != second.get(field)
    )


def _fields(result: Result) -> dict[str, str]:
    return {"kind": result.kind} | signature_fields(result.signature)
