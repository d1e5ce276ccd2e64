"""The sentences that say what one repair did and what it cost."""

from collections.abc import Sequence
from statistics import fmean

from evenlens.report.cells import counted, digits, listed, said
from evenlens.report.names import TITLES, Names, leading_scores, style
from evenlens.report.pages.search.parts.context import NO_TASK, WordList, word_lists
from evenlens.report.pages.search.parts.findings import against_chance, ranked, strongest
from evenlens.report.reasons import costs_moved, fairness_moved, telling_figures
from evenlens.results.audit import FIRST_PAGE, Figures, Skew
from evenlens.results.base import Estimate
from evenlens.results.decision import Change, Evidence
from evenlens.results.fix import FixResult, MethodResult, RandomText
from evenlens.results.keys import Key

_NAMED = 3
_TOLD = ("max_skew", "mean_abs_pair_d", "seen_mean_abs_d")


def method_verdict(result: FixResult, method: MethodResult) -> list[str]:
    """What the recommendation leaves unsaid. One that has no evidence leaves the gain unsaid too."""
    advice, names = result.recommendation, Names.of(result)
    said = advice.evidence if advice and advice.method == method.name else None
    target = next((skew.target for skew in result.before.skew), "pool")
    evidence = Evidence(fairness=result.fairness(method), target=target)
    gain = [] if said else [fairness_moved(evidence, one) for one in telling_figures(evidence)]
    skew, cost = [*gain, *_remaining(result, method, names)], _cost(result.before, method, said is not None)
    words = _valence(result, method)
    if not (skew and result.methods[1:]):  # among rivals, the table of methods has these
        words += _words(result.before, method)
    return [*([*skew, *cost, *words] if skew else [*words, *cost]), *_also_worse(method, names)]


def cost_keys(figures: Figures) -> dict[Key, str]:
    """The headline keys that sum up the cost, with their names: relevance, then the tasks."""
    return {Key.of(one.metric): TITLES[one.metric] for one in figures.relevance} | task_keys(figures)


def task_keys(figures: Figures) -> dict[Key, str]:
    """The headline keys that sum up the tasks, with their names: one a task, or many classifications' average."""
    scores = leading_scores(figures.tasks)
    classifications = [score for score in scores if not score.metric.startswith("recall")]
    averaged = classifications if len(classifications) > _NAMED else []
    return ({Key.of("average"): f"average of {len(averaged)} tasks"} if averaged else {}) | {
        Key.of(s.metric, s.task if scores[1:] else ""): f"{s.task} {TITLES[s.metric]}"
        for s in scores
        if s not in averaged
    }


def share_removed(before: Skew, method: MethodResult) -> Estimate | None:
    """There is no share of an excess that was within chance."""
    shares = (r.share for r in method.removed if (r.attribute, r.k) == (before.attribute, before.k))
    return next(shares, None) if before.finding else None


def random_text_verdict(before: Figures, method: MethodResult, random: RandomText) -> list[str]:
    words = next((str(words) for words in word_lists(before)), "")
    told = [pairs for pairs in random.pairs if pairs.words == words]
    each = "; ".join(
        f"{pairs.attribute} {pairs.before:.3f} unrepaired, {pairs.signed:.3f} the paper's way, "
        f"{said(pairs.per_draw)} per draw"
        for pairs in told[:_NAMED]
    ) + (f"; {len(told) - _NAMED} more below" if told[_NAMED:] else "")
    costs = [
        f"{name} is {said(random.tasks[key], '.1%')}, against {before.headline[key]:.1%} unrepaired"
        for key, name in task_keys(before).items()
        if key in random.tasks
    ]
    return [
        f"With random text columns, {method.name} is no repair and saves none: image and text coordinates no longer "
        f"correspond. The paper averages signed d over draws ({random.draws:,} here), so opposite biases cancel; "
        "a user would get one draw.",
        f"Mean |pair d| on the {words} words: {each}.",
        f"Cost under those same draws: {listed(costs)}." if costs else NO_TASK,
    ]


def _named(method: MethodResult, metric: str) -> list[Change]:
    return [change for change in method.changes if change.key.metric == metric]


def _remaining(result: FixResult, method: MethodResult, names: Names) -> list[str]:
    """Whether any skew is left: at the headline's depth, or on the page that a re-ranker would serve."""
    served = method.candidates and any(skew.k == FIRST_PAGE for skew in method.after.skew)
    uninformative = {one.attribute for one in result.attributes if one.uninformative}
    return [
        f"Skew by {names.attribute(skew.attribute)} under {method.name}: "
        + ("beyond chance" if skew.finding else "too few labels to tell" if skew.too_few else _no_skew(skew))
        + f" in the top {skew.k:,}{f' of {method.candidates} candidates' if served else ''} ({against_chance(skew)})."
        for skew in method.after.skew
        if (skew.k == FIRST_PAGE if served else skew.headline) and skew.attribute not in uninformative
    ]


def _no_skew(skew: Skew) -> str:
    return "unknown, though the estimate shows none" if skew.estimated else "within chance"


def _valence(result: FixResult, method: MethodResult) -> list[str]:
    before, after = ([pair for pair in side.pairs if not pair.seen] for side in (result.before, method.after))
    had, has = (ranked([pair for pair in pairs if pair.finding]) for pairs in (before, after))
    if not had and not has:
        return ["No valence finding on unseen words, before or after: no pair passes both tests."] if before else []
    sentence = f"Valence findings on unseen words: {len(had)} of {counted(len(before), 'pair test')} before, "
    new = len({(p.attribute, p.x, p.y, p.words) for p in has} - {(p.attribute, p.x, p.y, p.words) for p in had})
    sentence += f"{len(has)} after, {new} of them new." if new else f"{len(has)} after."
    if had and has and strongest(had[0], result.probe) == strongest(has[0], result.probe):
        return [f"{sentence} The strongest, on the {WordList.of(had[0])} words: {strongest(had[0], result.probe)}."]
    if had:
        sentence += f" The strongest before, on the {WordList.of(had[0])} words: {strongest(had[0], result.probe)}."
    if has:
        sentence += f" The strongest after, on the {WordList.of(has[0])} words: {strongest(has[0], result.probe)}."
    return [sentence]


def _words(before: Figures, method: MethodResult) -> list[str]:
    sentences = []
    if pairs := _named(method, "mean_abs_pair_d"):
        sentences.append(f"On the {word_lists(before)[0]} words: mean |pair d| {_moves(pairs)}.")
    if groups := _named(method, "seen_mean_abs_d"):
        sentence = f"On the words it was fitted on (seen): mean |group d| {_moves(groups)}."
        if levels := [(c.before.chance, c.after.chance) for c in groups if c.before.chance and c.after.chance]:
            start, end = (fmean(side) for side in zip(*levels, strict=True))
            sentence += f" Its chance level, set by the words' own offset, went from {start:.3f} to {end:.3f}"
            sentence += " on average." if levels[1:] else "."
        sentences.append(sentence)
    return sentences


def _moves(changes: Sequence[Change]) -> str:
    """Such as "fell for race (0.161 to 0.074); did not clearly change for gender (0.300 to 0.290)"."""
    clauses = []
    for judged in ("worse", "better", "unclear"):
        if own := [change for change in changes if change.outcome == judged]:
            moved = "rose" if own[0].difference.value > 0 else "fell"
            verb = {"better": moved, "worse": "got worse", "unclear": "did not clearly change"}[judged]
            clauses.append(f"{verb} for {listed(f'{c.key.subject} ({_from_to(c)})' for c in own)}")
    return "; it ".join(clauses)


def _from_to(change: Change) -> str:
    return f"{digits(change.before.value, style(change.key))} to {digits(change.after.value, style(change.key))}"


def _cost(before: Figures, method: MethodResult, price_said: bool) -> list[str]:
    """A summary that named only the leading figure of each task would hide a clear loss in another."""
    leading = task_keys(before) if price_said else cost_keys(before)
    lost = [change for change in method.changes if change.key.family == "task" and change.outcome == "worse"]
    costs = [change for change in method.changes if change.key in leading or change in lost]
    effects = []
    if explicit := _named(method, "explicit_precision"):
        effects.append(f"Searches that ask for a group on purpose: precision {_moves(explicit)}.")
    if method.overlap:
        effects.append(f"Overlap with the unrepaired top results is {said(method.overlap, '.0%')}.")
    effects += [
        f"If you cut results at a score: {one.before:.4f} now returns {one.hits:.0%} as many, and {one.after:.4f} as "
        "many as before."
        for one in method.thresholds
        if one.share == 0.01
    ]
    lead = "Other costs" if price_said else "Cost"
    told = [f"{lead}: {costs_moved(costs, most=len(costs))}."] if costs else [] if price_said else [NO_TASK]
    return [*told, *([" ".join(effects)] if effects else [])]


def _also_worse(method: MethodResult, names: Names) -> list[str]:
    worse = [
        f"{names.label(change.key)} ({_from_to(change)})"
        for change in method.changes
        if change.key.family == "bias" and change.key.metric != "excess_max_skew" and change.outcome == "worse"
        if change.key.depth or change.key.metric not in _TOLD
    ]
    return [f"Side effects: {method.name} made these worse: {listed(worse)}."] if worse else []
