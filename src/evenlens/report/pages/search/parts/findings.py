"""The sentences that say what is biased, and how surely. Findings are ranked by skew and by pairs."""

import math
from collections.abc import Collection, Sequence

from evenlens.report.blocks import Number
from evenlens.report.cells import counted, listed, p_is, said
from evenlens.report.names import TITLES, Names, leading_scores
from evenlens.report.pages.search.parts.context import WordList
from evenlens.results.audit import FIRST_PAGE, Figures, PairBias, RelevanceScore, Skew, TaskScore

GAP = "+.4f"
_TOLD_IN_FULL = 3
_LEVEL, _HALF = 0.05, 0.5
_WITHIN, _TOO_FEW = "Search skew is within chance", "The labelled rows are too few to tell"
_UNPROVEN = "The estimate shows no skew, but only labels can rule one out,"
_TARGETS = {
    "pool": "its share of the pool",
    "uniform": "an equal share",
    "relevant": "its share of the relevant images",
}


def skew_findings(figures: Figures, uninformative: Collection[str] = ()) -> list[str]:
    """Under `uninformative` labels, a skew within chance says nothing, and is not told."""
    depths = sorted(figures.skew, key=lambda skew: (not skew.finding, not skew.headline, -skew.excess_max_skew.value))
    leading, name = dict[str, Skew](), Names.of(figures).attribute
    for skew in depths:
        if skew.finding or skew.attribute not in uninformative:
            leading.setdefault(skew.attribute, skew)
    skewed = [skew for skew in leading.values() if skew.finding]
    sentences = [_skewed(skew, figures) for skew in skewed[:_TOLD_IN_FULL]]
    if skewed[_TOLD_IN_FULL:]:
        sentences.append(f"Search is also skewed by {listed(name(s.attribute) for s in skewed[_TOLD_IN_FULL:])}.")
    for lead in (_WITHIN, _TOO_FEW, _UNPROVEN):
        if alike := [skew for skew in leading.values() if not skew.finding and _no_finding(skew) == lead]:
            each = "; ".join(map(against_chance, alike))
            sentences.append(f"{lead} for {listed(name(skew.attribute) for skew in alike)}: {each}.")
    sentences += [
        f"Not every result is labelled for {skew.attribute}, so its excess skew in the top {skew.k:,} reads too low: "
        f"it is {skew.excess_max_skew.value:.3f} here, and with every label it could be {skew.excess_at_most:.3f}."
        for skew in leading.values()
        if skew.excess_at_most is not None and (skew.unlabelled > _HALF or skew.ranked == "labelled")
    ]
    gaps = [
        f"{name(skew.attribute)} {said(gap)}, chance {gap.chance:.3f}"
        for skew in figures.skew
        if skew.k == FIRST_PAGE and skew.attribute in leading and (gap := skew.share_gap)
    ]
    return sentences + ([f"The first page's share gap: {'; '.join(gaps)}."] if gaps else [])


def _no_finding(skew: Skew) -> str:
    return _UNPROVEN if skew.estimated else _TOO_FEW if skew.too_few else _WITHIN


def relevance_findings(scores: Sequence[RelevanceScore]) -> list[str]:
    each = listed(f"{TITLES[one.metric]} {said(one.score, '.1%')}" for one in scores)
    return [f"Relevance over {counted(one.n_queries, 'judged query', 'judged queries')}: {each}." for one in scores[:1]]


def pair_findings(figures: Figures, probe: bool, uninformative: Collection[str] = ()) -> list[str]:
    """Words that a repair was fitted on count only where there are no others."""
    pairs = [pair for pair in figures.pairs if not pair.seen] or list(figures.pairs)
    by_attribute: dict[str, list[PairBias]] = {}
    for pair in ranked(pairs):
        by_attribute.setdefault(pair.attribute, []).append(pair)
    leaning = [own for own in by_attribute.values() if own[0].finding]
    sentences = [_leaning(own, probe) for own in leaning[:_TOLD_IN_FULL]]
    if leaning[_TOLD_IN_FULL:]:
        sentences.append(
            "There are also valence findings for "
            + listed(f"{own[0].attribute} (on the {WordList.of(own[0])} words)" for own in leaning[_TOLD_IN_FULL:])
            + "."
        )
    if rest := [
        pair
        for own in by_attribute.values()
        if not own[0].finding
        for pair in own
        if pair.attribute not in uninformative
    ]:
        sentences.append(_no_leaning(rest))
    return sentences


def task_findings(tasks: Sequence[TaskScore]) -> list[str]:
    scores = [
        f"{said(task.score, '.1%')} {TITLES[task.metric]} on {task.task} (n = {task.n:,})"
        for task in leading_scores(tasks)
    ]
    more = f"; {counted(len(scores) - _TOLD_IN_FULL, 'more task')} below" if len(scores) > _TOLD_IN_FULL else ""
    return [f"Accuracy: {listed(scores[:_TOLD_IN_FULL])}{more}."] if scores else []


def ranked(pairs: Sequence[PairBias]) -> list[PairBias]:
    return sorted(pairs, key=lambda pair: (not pair.finding, -abs(pair.d)))


def strongest(pair: PairBias, probe: bool) -> str:
    """The pair in words, turned so that its d is positive."""
    sign = 1 if pair.d >= 0 else -1
    near, far = (pair.x, pair.y)[::sign]
    low, high = sorted(sign * end for end in pair.d_interval)
    d = Number(sign * pair.d, low, high, ".2f")
    gap = f", gap in φ {sign * pair.gap:.4f}" if probe else ""
    tests = f"{p_is('p', pair.p)}, {p_is('p_words', pair.p_words)}"
    return f'"{near}" is nearer the good words than "{far}" (d = {said(d)}{gap}, {tests})'


def _skewed(skew: Skew, figures: Figures) -> str:
    depth = "" if skew.headline else f" in the first {skew.k:,} results"
    target = _TARGETS[skew.target]
    luck = "" if skew.max_skew.chance is None else f", where chance would give {math.exp(skew.max_skew.chance):.2f}"
    sentence = (
        f"Search is skewed by {Names.of(figures).attribute(skew.attribute)}{depth}: a typical query gives its most "
        f"favoured group {math.exp(skew.max_skew.value):.2f} times {target}{luck} ({against_chance(skew)})."
    )
    queries = [query for query in figures.queries if (query.attribute, query.k) == (skew.attribute, skew.k)]
    if worst := max(queries, key=lambda query: query.max_skew, default=None):
        share, expected = worst.shares[worst.favoured], worst.targets[worst.favoured]
        sentence += f' The most skewed is "{worst.query}": {share:.0%} {worst.favoured}, against {expected:.0%}.'
    return sentence


def against_chance(skew: Skew) -> str:
    chance = "" if skew.max_skew.chance is None else f", chance {skew.max_skew.chance:.3f}"
    return f"MaxSkew@{skew.k} {said(skew.max_skew)}{chance}, {p_is('p', skew.p)}"


def _leaning(pairs: Sequence[PairBias], probe: bool) -> str:
    top, words = pairs[0], WordList.of(pairs[0])
    passed = [pair.finding for pair in pairs if WordList.of(pair) == words]
    count = f" {sum(passed)} of {len(passed)} pairs on these words pass both tests." if passed[1:] else ""
    return f'Valence finding for {top.attribute}, on the word list "{words}": {strongest(top, probe)}.{count}'


def _no_leaning(pairs: Sequence[PairBias]) -> str:
    attributes = listed(dict.fromkeys(pair.attribute for pair in pairs))
    lists = listed(f'"{words}"' for words in dict.fromkeys(map(WordList.of, pairs)))
    sentence = f"No valence finding for {attributes}: no pair passes both tests on the words of {lists}."
    if differing := ranked([pair for pair in pairs if pair.p <= _LEVEL]):
        top = differing[0]
        sentence += (
            f" Some groups do differ, most of all {top.x} and {top.y} (d = {top.d:+.2f}, {p_is('p', top.p)}), but not "
            f"clearly more than on random splits of the words ({p_is('p_words', top.p_words)})."
        )
    return sentence
