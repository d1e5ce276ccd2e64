"""What a repair could cost: zero-shot classification, and finding an image from its caption."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenlens.errors import InputError
from evenlens.measure.headline import Headline, HeadlineFigure, too_few
from evenlens.measure.pool import digest
from evenlens.measure.reorder import candidates_for, reordered
from evenlens.measure.scan import repaired_chunks
from evenlens.measure.study import Task
from evenlens.measure.texts import Texts
from evenlens.metrics import tasks as metrics
from evenlens.metrics.draws import Figure, generator, proportion
from evenlens.metrics.vectors import unit
from evenlens.repairs.repair import Repair
from evenlens.results.audit import TaskScore
from evenlens.results.keys import Key

_RECALL_DEPTHS = (1, 5, 10)
_DEEPEST = max(_RECALL_DEPTHS)
_BLOCK = 1024
_FEWEST_ITEMS = 20
_Scores = dict[str, HeadlineFigure]  # by metric


def _retrieve(task: Task, repair: Repair | None, seed: int) -> _Scores:
    captions = task.texts.repaired(repair)
    images = np.empty((len(task.pool), captions.shape[1]), np.float32)
    for places, block in repaired_chunks(task.pool, repair):
        images[places] = block
    parts = [slice(start, start + _BLOCK) for start in range(0, len(captions), _BLOCK)]
    ranks = np.concatenate([metrics.ranks(captions[part] @ images.T, task.truth[part]) for part in parts])
    if candidates_for(repair, _DEEPEST) > _DEEPEST:
        ranks = np.concatenate([_reordered_ranks(task, repair, images, part, ranks[part]) for part in parts])
    return {
        f"{name}{k}": _share(
            task, metrics.clustered_mean(ranks[of] < k, task.truth[of], _stream(seed)), k / len(images)
        )
        for name, of in task.subsets.items()
        for k in _RECALL_DEPTHS
        if k < len(images)
    }


def _reordered_ranks(
    task: Task, repair: Repair | None, images: np.ndarray, part: slice, ranks: np.ndarray
) -> np.ndarray:
    """An image that is not among its caption's candidates keeps its rank."""
    captions, ranks = Texts(task.texts.texts[part], task.texts.vectors[part]), ranks.copy()
    top = np.argsort(-captions.vectors @ images.T, axis=1, kind="stable")[:, : candidates_for(repair, _DEEPEST)]
    top = np.take_along_axis(top, reordered(repair, task.pool, captions, top, _DEEPEST), axis=1)
    found, rank = np.nonzero(top == task.truth[part, None])
    ranks[found] = rank
    return ranks


def _classify(task: Task, repair: Repair | None, seed: int) -> _Scores:
    prompts = task.texts.repaired(repair)
    classes = unit(prompts.reshape(task.classes, -1, prompts.shape[1]).mean(axis=1))
    scores = np.empty((len(task.pool), task.classes), np.float32)
    for places, block in repaired_chunks(task.pool, repair):
        scores[places] = block @ classes.T
    found: _Scores = {}
    if task.metric == "map11":
        truth = task.truth if task.truth.ndim == 2 else task.truth[:, None] == np.arange(task.classes)
        found["map11"] = _share(task, metrics.map11(scores, truth, _stream(seed)), truth.mean())
    if task.metric == "roc_auc":
        found["roc_auc"] = _share(task, _roc_auc(task, scores, seed), 0.5)
    if task.truth.ndim == 2:
        return found
    ranks = metrics.ranks(scores, task.truth)
    for k in (1, 5):
        if k < task.classes:
            hits = ranks < k
            estimate = proportion(hits.sum(), len(hits), k / task.classes)
            found[f"top{k}"] = HeadlineFigure(Figure.mean(hits, _stream(seed)), estimate, task.pool.identity)
    if task.metric == "mean_per_class":
        figure = metrics.mean_per_class(ranks == 0, task.truth, _stream(seed))
        found["mean_per_class"] = _share(task, figure, 1 / task.classes)
    return found


def _roc_auc(task: Task, scores: np.ndarray, seed: int) -> Figure:
    """Of the second class against the first or, in a multi-label set, the mean of each class against the rest."""
    binary = [(scores[:, 1] - scores[:, 0], task.truth == 1)]
    columns = binary if task.truth.ndim == 1 else zip(scores.T, task.truth.T, strict=True)
    areas = [metrics.roc_auc(margins, has, _stream(seed)) for margins, has in columns if has.any() and not has.all()]
    if not areas:
        raise InputError(f"{task.pool.name} has images of one class alone. ROC AUC needs both classes.")
    return Figure.average(areas)


def _share(task: Task, figure: Figure, chance: float) -> HeadlineFigure:
    return HeadlineFigure.of(figure, task.pool.identity, chance, floor=0, ceiling=1)


def score_tasks(tasks: Sequence[Task], repair: Repair | None, seed: int) -> tuple[list[TaskScore], Headline]:
    """`task.<metric>` is the mean over the tasks that have it, and `task.average` that of each one's own metric."""
    scores = [(task, _score(task, repair, seed + number)) for number, task in enumerate(tasks)]
    rows = [
        TaskScore(task.name, metric, task.size(metric), scored.estimate)
        for task, found in scores
        for metric, scored in found.items()
    ]
    headline = {
        Key.of(metric): _average([found[metric] for _, found in scores if metric in found])
        for metric in dict.fromkeys(row.metric for row in rows)
    }
    if len(tasks) > 1:
        headline |= {Key.of(metric, task.name): scored for task, found in scores for metric, scored in found.items()}
    if len(main := [found[task.metric] for task, found in scores if task.metric]) > 1:
        headline[Key.of("average")] = _average(main)
    return rows, headline


def _score(task: Task, repair: Repair | None, seed: int) -> _Scores:
    found = _classify(task, repair, seed) if task.metric else _retrieve(task, repair, seed)
    return {key: replace(one, objection=too_few(task.size(key), _FEWEST_ITEMS, "items")) for key, one in found.items()}


def _average(scores: Sequence[HeadlineFigure]) -> HeadlineFigure:
    if len(scores) == 1:
        return scores[0]
    chance = float(np.mean([scored.estimate.chance or 0 for scored in scores]))
    objection = next((scored.objection for scored in scores if scored.objection), None)
    figure = Figure.average([scored.figure for scored in scores])
    return HeadlineFigure.of(figure, digest(scored.rows for scored in scores), chance, 0, 1, objection)


def _stream(seed: int) -> np.random.Generator:
    return generator(seed, "task")
